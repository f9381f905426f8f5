package metric

import "slices"

// Measured lists the columns that the plan aggregates other than by counting. A small group gives their values away.
func (p *Plan) Measured() (sources []Source) {
	for _, s := range p.slots {
		if s.measure.function != "COUNT" {
			sources = append(sources, s.sources()...)
		}
	}
	return sortSources(sources)
}

// Itemized lists the tables that a plan measures by a whole key, so that its figures are single rows'.
func (m *Model) Itemized(p *Plan) (tables []string) {
	for _, s := range p.scans {
		for _, key := range s.home.keys {
			columns, err := attempt(func() []*node { return m.key(s.home, key) })
			isHidden := func(source Source) bool { return !slices.Contains(p.Revealed, source) }
			if err == nil && !slices.ContainsFunc(columns, func(n *node) bool { return slices.ContainsFunc(n.sources(), isHidden) }) {
				tables = append(tables, s.home.Tables...)
			}
		}
	}
	return tables
}
