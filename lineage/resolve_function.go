package lineage

func (f *tableFunction) addTo(r *resolver, s *scope) {
	arguments := make([]nodeID, len(f.arguments))
	for i := range f.arguments {
		arguments[i] = r.derive(Transformation, r.evaluate(s, &f.arguments[i]))
	}
	all := r.derive(Transformation, arguments...)
	rel := &relation{}
	for i, table := range f.tables {
		input := table.rows(r, s)
		r.connect(s.rows, input.rows, Copy)
		if r.connect(all, r.wholeRow(input), Transformation); i == 0 && extendingTableFunctions[f.name] {
			r.appendColumns(input, rel)
		}
	}
	if len(rel.columns) > 0 {
		rel.add(column{name: "*", star: &wildcard{common: all, claim: lastResort}, kind: pseudo})
		rel = r.renamed(rel, f.columns)
	} else {
		f.addColumns(r, rel, arguments, all)
	}
	if f.ordinal != "" && (f.columns == nil || f.ordinal != "ordinality") {
		rel.add(column{name: f.ordinal, node: all})
	}
	alias := f.alias
	if alias == "" {
		alias = f.name
	}
	r.addSource(s, source{relation: rel, alias: alias})
}

func (f *tableFunction) addColumns(r *resolver, rel *relation, arguments []nodeID, all nodeID) {
	fixed, isFixed := tableFunctionColumns[f.name]
	switch {
	case f.columns != nil:
		isZipped := f.name == "unnest" && (len(f.columns) == len(arguments) || f.ordinal != "" && len(f.columns) == len(arguments)+1)
		for i, name := range f.columns {
			if isZipped && i < len(arguments) {
				rel.add(column{name: name, node: arguments[i]})
			} else {
				rel.add(column{name: name, node: all})
			}
		}
	case isFixed:
		for _, name := range fixed {
			rel.add(column{name: name, node: all})
		}
	case f.name == "range" && r.dialect.has(sparkForms):
		rel.add(column{name: "id", node: all})
	case scalarTableFunctions[f.name] && (f.alias != "" || f.name != "unnest" || r.dialect.has(postgresForms)):
		if f.alias != "" {
			rel.add(column{name: f.alias, node: all})
		} else {
			rel.add(column{name: f.name, node: all})
		}
		rel.add(column{name: "*", star: &wildcard{common: all, claim: lastResort}, kind: pseudo})
	default:
		unknown := fieldsOf(all)
		for _, name := range usualColumns[f.name] {
			rel.add(column{name: name, node: all, kind: implied})
			unknown.star.claim = lastResort
		}
		rel.add(unknown)
	}
}
