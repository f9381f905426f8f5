package lineage

import "strings"

func using(use Use) *command { return &command{use: &use} }

func (p *parser) use() statement {
	isKind := !p.nextIsAny("", ";", ".")
	switch {
	case isKind && p.atAny("role", "warehouse", "secondary"):
		return p.administrative()
	case isKind && (p.at("catalog") || p.at("database") && p.has(useNamesDatabase)):
		p.next()
		return p.useDatabase()
	case isKind && p.acceptAny("schema", "database", "namespace"):
		return useSchema(p.settingName())
	}
	name := p.settingName()
	if len(name) == 1 && p.has(useNamesDatabase) {
		return using(Use{Database: name[0]})
	}
	return useSchema(name)
}

func (p *parser) useDatabase() statement {
	if name := p.settingName(); name != nil {
		return using(Use{Database: name[0]})
	}
	return &command{}
}

func useSchema(name Name) statement {
	if name == nil {
		return &command{}
	}
	use := Use{SearchPath: name[len(name)-1:]}
	if len(name) > 1 {
		use.Database = name[len(name)-2]
	}
	return using(use)
}

// settingName reads a name that may be given as a string. It is nil if unknown.
func (p *parser) settingName() Name {
	if names := p.settingNames(); len(names) > 0 {
		return names[0]
	}
	return nil
}

func (p *parser) settingNames() (names []Name) {
	literal := p.tok
	if !p.acceptLiteral() {
		if name := p.tableName(); name != nil {
			names = append(names, name)
		}
		return names
	}
	isKnown := literal.kind == tokenString && p.dialect.schemasInString(p.written(literal), func(text string, quoted bool) {
		if quoted {
			names = append(names, Name{text})
		} else if name, err := p.dialect.ParseName(text); err == nil {
			names = append(names, name)
		}
	})
	p.opaque = p.opaque || !isKnown
	return names
}

func (p *parser) set() statement {
	if p.atAny("session", "local") && p.nextIsAny("search_path", "schema") {
		p.next()
	}
	switch {
	case p.accept("search_path"):
		p.expectAny("=", "to")
		return p.searchPath()
	case p.at("schema") && (!p.nextIsAny("=") || p.has(duckForms)):
		p.next()
		p.acceptAny("=", "to")
		return useSchema(p.settingName())
	case p.at("catalog") && !p.nextIsAny("="):
		p.next()
		return p.useDatabase()
	case p.atPhrase("@@dataset_id", "="), p.atPhrase("@@dataset_project_id", "="):
		p.opaque = true // The new default is a literal.
	case p.atStatementEnd() && p.has(sparkForms):
		return &command{}
	}
	return p.setVariable()
}

// setVariable parses the value only if it holds a query, since settings have a free form.
func (p *parser) setVariable() statement {
	equals := -1
	for pos := p.pos; p.tokenAt(pos).kind != tokenEnd && p.tokenAt(pos).text != ";"; pos++ {
		switch text := p.tokenAt(pos).text; {
		case equals < 0 && (text == "=" || text == "to"):
			equals = pos
		case equals >= 0 && (text == "select" || text == "from" && p.tokenAt(pos-1).text == "("):
			p.seek(equals + 1)
			return p.reading(func() {
				for p.argument(); p.accept(","); {
					p.argument()
				}
			})
		}
	}
	return p.administrative()
}

func (p *parser) searchPath() *command {
	path := []string{}
	for ok := !p.accept("default"); ok; ok = p.accept(",") {
		for _, name := range p.settingNames() {
			if schema := name[len(name)-1]; schema != "" {
				path = append(path, schema)
			}
		}
	}
	return using(Use{SearchPath: path})
}

func (p *parser) reset() statement {
	if p.accept("search_path") || p.has(postgresForms) && p.accept("all") {
		return using(Use{SearchPath: []string{}})
	}
	if p.atStatementEnd() && p.has(sparkForms) {
		return &command{}
	}
	return p.administrative()
}

func (p *parser) discardState() statement {
	if p.accept("all") {
		return using(Use{SearchPath: []string{}, DropsTemporary: true})
	}
	if p.acceptAny("temp", "temporary") {
		return using(Use{DropsTemporary: true})
	}
	p.expectAny("plans", "sequences")
	return &command{}
}

// configuredPath parses the first two arguments of set_config if they set the
// search path: as strings, or in the braces that Mask puts in their place.
func (p *parser) configuredPath() {
	if p.acceptPhrase("{", "search_path", "=") {
		p.configured = p.searchPath().use
		p.expect("}", ",")
		return
	}
	schemas, _, ok := p.dialect.searchPathInCall(p.src, int(p.tok.start))
	if !ok || p.peek(3).text != "," {
		return
	}
	p.configured = &Use{SearchPath: []string{}}
	for schema := range strings.SplitSeq(schemas, ",") {
		if name, err := p.dialect.ParseName(schema); err == nil && name[len(name)-1] != "" {
			p.configured.SearchPath = append(p.configured.SearchPath, name[len(name)-1])
		}
	}
	p.seek(p.pos + 4)
}
