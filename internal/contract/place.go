package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Places finds the tables that contracts speak of.
type Places struct {
	Workspace *config.Config
	Sources   map[string]*history.Source
	Day       time.Time // On which labels name their brands.
	// Known holds the tables that statements have touched, and every leading part of their names.
	Known map[string]bool
}

// Know adds a table to Known.
func (p *Places) Know(table string) {
	if p.Known == nil {
		p.Known = map[string]bool{}
	}
	for end := len(table); end > 0 && !p.Known[table[:end]]; end = strings.LastIndexByte(table[:end], '.') {
		p.Known[table[:end]] = true
	}
}

// placement is a table's name, and whether its server was named or only inferred.
type placement struct {
	table string
	named bool
}

// find returns the table on one server: that of the source or catalog with the
// server's name, else of the only one with its type and database.
func (p *Places) find(server Server, table string) (placement, error) {
	var fitting, seen []string
	for _, catalog := range p.Workspace.Catalogs {
		name := strings.ToLower(strings.Join([]string{catalog.Name, cmp.Or(server.Namespace, server.Schema), table}, "."))
		if strings.EqualFold(server.Name, catalog.Name) {
			return placement{name, true}, nil
		}
		if (server.Type == "iceberg" || server.Type == "custom") && strings.EqualFold(server.Catalog, catalog.Name) {
			fitting = append(fitting, name)
		}
	}
	for _, source := range p.Workspace.Sources {
		if strings.EqualFold(server.Name, source.Name) {
			return placement{p.nameIn(source, server, table), true}, nil
		}
		if strings.TrimSuffix(strings.ToLower(server.Type), "ql") == source.Engine {
			name := p.nameIn(source, server, table)
			fitting = append(fitting, name)
			if parts := strings.Split(name, "."); p.Known[strings.Join(parts[:max(len(parts)-2, 1)], ".")] {
				seen = append(seen, name)
			}
		}
	}
	if fitting = distinct(fitting); len(fitting) > 1 {
		fitting = distinct(seen)
	}
	if len(fitting) > 1 {
		return placement{}, fmt.Errorf("server %q could mean %s: give it the name of its source", server.Name, strings.Join(fitting, " or "))
	}
	return placement{table: strings.Join(fitting, "")}, nil
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// nameIn takes a contract's names as unquoted, unless only their exact spelling is in use.
func (p *Places) nameIn(source config.Source, server Server, table string) string {
	engine := p.Sources[source.Name]
	parts := strings.Split(table, ".")
	container := []string{cmp.Or(server.Database, server.Catalog, server.Project), cmp.Or(server.Schema, server.Dataset)}
	var folded, exact lineage.Name
	for _, part := range append(container[:max(3-len(parts), 0)], parts...) {
		if part = strings.Trim(part, "\"`"); part != "" {
			folded, exact = append(folded, strings.ToLower(part)), append(exact, engine.Dialect.Stored(part))
		}
	}
	usual, other := engine.TableName(folded), engine.TableName(exact)
	if source.Engine == config.BigQuery {
		usual, other = other, usual
	}
	if !p.Known[usual] && p.Known[other] {
		return other
	}
	return usual
}
