package model

import (
	"fmt"
	"slices"
	"strings"

	"tributary/lineage"
)

// previous is the schema in which models find silver as it was last published.
const previous = "previous."

// Edge is a link of the pipeline's own lineage. Without columns it joins whole tables.
type Edge struct {
	From, To lineage.Column
}

// Graph is one lake's models, each after those it reads.
type Graph struct {
	Models []*Model
	Edges  []Edge

	byName   map[string]*Model
	columns  map[string][]string
	compared map[string]bool // Models whose previous version is read.
}

// NewGraph orders models by running lineage on their SQL.
func NewGraph(models []*Model) (*Graph, error) {
	g := &Graph{byName: map[string]*Model{}, columns: map[string][]string{}, compared: map[string]bool{}}
	for _, m := range models {
		g.byName[m.Name] = m
	}
	done := map[*Model]bool{}
	// Lower layers go first, so that bad input stops a run before work is spent on it.
	for _, layer := range []string{"settings.", "bronze.", "silver.", ""} {
		for _, m := range models {
			if !strings.HasPrefix(m.Name, layer) {
				continue
			}
			if err := g.visit(m, done); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

// Table implements lineage.Catalog.
func (g *Graph) Table(name lineage.Name) lineage.Table {
	id := strings.Join(name, ".")
	if rest, ok := strings.CutPrefix(id, previous); ok {
		id = "silver." + rest
		g.compared[id] = true
	}
	return lineage.Table{ID: id, Columns: g.columns[id]}
}

func (g *Graph) visit(m *Model, done map[*Model]bool) error {
	if finished, started := done[m]; finished {
		return nil
	} else if started {
		return fmt.Errorf("%s depends on itself", m.Path)
	}
	done[m] = false
	statements, err := m.statements()
	if err != nil {
		return err
	}
	inputs := append([]string{m.Scope}, m.Computed...)
	for _, statement := range statements {
		inputs = append(inputs, statement.Resolve(g).Reads...)
	}
	for _, input := range inputs {
		if upstream := g.byName[input]; upstream != nil && upstream != m {
			if err := g.visit(upstream, done); err != nil {
				return err
			}
		}
	}
	done[m] = true
	g.Models = append(g.Models, m)
	g.record(m, statements[0].Resolve(g))
	return nil
}

// statements returns the body, then the checks.
func (m *Model) statements() ([]*lineage.Statement, error) {
	script := m.Body
	for _, check := range m.Checks {
		if !check.Key {
			script += ";" + check.Query
		}
	}
	statements, err := lineage.Parse(script, lineage.DuckDB)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Path, err)
	}
	return statements, nil
}

// record keeps a model's columns and edges, resolved now that its inputs' columns are known.
func (g *Graph) record(m *Model, body lineage.Result) {
	g.columns[m.Name] = body.Outputs
	for _, target := range body.Targets {
		g.columns[m.Name] = target.Columns
	}
	for _, input := range slices.Concat(m.Computed, body.Reads) {
		if strings.Contains(input, ".") {
			g.Edges = append(g.Edges, Edge{lineage.Column{Table: input}, lineage.Column{Table: m.Name}})
		}
	}
	for _, edge := range body.Edges {
		if edge.Role.Direct() {
			g.Edges = append(g.Edges, Edge{edge.From, lineage.Column{Table: m.Name, Name: edge.To.Name}})
		}
	}
}
