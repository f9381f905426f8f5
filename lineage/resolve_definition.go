package lineage

import "slices"

func (c *createStatement) resolve(r *resolver) {
	target := c.target
	declared, isComplete := c.declaredColumns(r)
	var row *relation
	if c.source != nil {
		row = c.source.rows(r, nil)
		// A shorter list names the first columns only, or adds options to those it names.
		if len(declared) > 0 && !namesSomeOf(row, declared) {
			row = r.renamed(row, declared)
		}
		target.Columns = row.names()
	} else if isComplete && len(declared) > 0 {
		target.Columns = slices.Concat(declared, c.appended)
	}
	if t := r.addTarget(target); t != nil && row != nil {
		to := r.sinkFor(t.id)
		r.connect(to.rows, row.rows, Copy)
		r.fillByName(to, row)
	}
	if c.refresh != nil {
		c.refresh.resolve(r)
	}
}

func namesSomeOf(row *relation, declared []string) bool {
	return row.wildcards == 0 && len(declared) < len(row.columns) &&
		!slices.ContainsFunc(declared, func(name string) bool { return row.find(name) == nil })
}

func (c *createStatement) declaredColumns(r *resolver) (columns []string, isComplete bool) {
	isComplete = true
	next := 0
	for _, like := range c.like {
		position := max(like.position, next)
		columns, next = append(columns, c.columns[next:position]...), position
		if like.table == nil {
			isComplete = false
			continue
		}
		t := r.tableNamed(like.table)
		r.read(t)
		r.spendOnColumns(len(t.known))
		columns, isComplete = append(columns, t.columns.names()...), isComplete && t.known != nil
	}
	return append(columns, c.columns[next:]...), isComplete
}

func (a *alterColumns) resolve(r *resolver) {
	if a.table == nil {
		return
	}
	columns := r.tableNamed(a.table).columns.names()
	if a.replaces {
		columns = []string{}
	}
	for _, change := range a.changes {
		if r.spend(len(columns)); columns != nil {
			columns = change.applyTo(columns)
		}
	}
	r.addTarget(Target{Action: AlterColumns, Name: a.table, Columns: columns})
}

func (c columnChange) applyTo(columns []string) []string {
	old := slices.Index(columns, c.from)
	switch {
	case c.from != "" && old < 0, c.from == "" && slices.Contains(columns, c.to):
		return columns
	case c.to == "":
		return slices.DeleteFunc(columns, func(name string) bool { return name == c.from })
	case c.from != "":
		columns[old] = c.to
		return columns
	case c.first:
		return slices.Insert(columns, 0, c.to)
	case slices.Contains(columns, c.after):
		return slices.Insert(columns, slices.Index(columns, c.after)+1, c.to)
	}
	return append(columns, c.to)
}
