package answer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/duck"
	"tributary/internal/metric"
)

// relation is a table that a model names: one stored table, or a union of several.
type relation struct {
	parts   []part
	columns []duck.Column // Those that every part has.
	isUnion bool
}

type part struct {
	config.UnionPart
	table *Table
}

func (m *Metrics) partsOf(name string) []config.UnionPart {
	name = strings.ToLower(name)
	if parts, ok := m.workspace.Metrics.Unions[name]; ok {
		return parts
	}
	return []config.UnionPart{{Table: name}}
}

func ownName(part config.UnionPart, column string) string {
	return cmp.Or(part.Columns[column], column)
}

func (m *Metrics) relationOf(name string, found pinned) (r relation, err error) {
	_, r.isUnion = m.workspace.Metrics.Unions[strings.ToLower(name)]
	for i, settings := range m.partsOf(name) {
		pin := found[settings.Table]
		if pin.err != nil {
			return r, pin.err
		}
		p := part{settings, pin.Table}
		columns, err := p.columns()
		if err != nil {
			return r, err
		}
		if r.parts = append(r.parts, p); i == 0 {
			r.columns = columns
		} else {
			r.columns = common(r.columns, columns)
		}
	}
	return r, nil
}

// columns lists a part's columns under the union's names.
func (p part) columns() (columns []duck.Column, err error) {
	types := map[string]string{}
	for _, column := range p.table.Columns {
		name := strings.ToLower(column.Name)
		if types[name] = column.DuckType; p.Columns[name] == "" {
			if _, isConstant := p.Values[name]; !isConstant {
				columns = append(columns, duck.Column{Name: column.Name, Type: column.DuckType})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Columns)) {
		kind, ok := types[strings.ToLower(p.Columns[name])]
		if !ok {
			return nil, refuse(Unverified, "the verified snapshot of %s has no column %s, which `unions` names", p.Table, p.Columns[name])
		}
		columns = append(columns, duck.Column{Name: name, Type: kind})
	}
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		columns = append(columns, duck.Column{Name: name, Type: "VARCHAR"})
	}
	return columns, nil
}

// common keeps the columns that both have. It drops one that no type holds exactly, such as a
// float and a decimal or a zoned and an unzoned time, since each engine would convert it in its own way.
func common(ours, theirs []duck.Column) (both []duck.Column) {
	for _, column := range ours {
		i := slices.IndexFunc(theirs, func(other duck.Column) bool { return strings.EqualFold(other.Name, column.Name) })
		if i < 0 {
			continue
		}
		x, y := dialect.SizeNamed(column.Type), dialect.SizeNamed(theirs[i].Type)
		whole, scale := max(x.Whole(), y.Whole()), max(x.Scale, y.Scale)
		switch a, b := dialect.TypeNamed(column.Type), dialect.TypeNamed(theirs[i].Type); {
		case column.Type == theirs[i].Type:
		case a == dialect.Integer && b == dialect.Integer:
			column.Type = "BIGINT"
		case a.IsNumber() && b.IsNumber() && whole+scale <= dialect.MaxDigits:
			column.Type = fmt.Sprintf("DECIMAL(%d,%d)", whole+scale, scale)
		default:
			continue
		}
		both = append(both, column)
	}
	return both
}

func (r relation) regions() (regions []string) {
	for _, p := range r.parts {
		regions = append(regions, p.table.Region)
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}

func (r relation) isGroups() bool { return slices.Equal(r.regions(), []string{config.Group}) }

// in keeps the parts that a region reads.
func (r relation) in(region string) relation {
	if r.isGroups() {
		return r
	}
	r.parts = slices.DeleteFunc(slices.Clone(r.parts), func(p part) bool { return p.table.Region != region })
	return r
}

// sql spells the relation for FROM, given each stored table's own spelling.
func (r relation) sql(d dialect.Dialect, stored func(*Table) (string, error)) (string, error) {
	if !r.isUnion {
		return stored(r.parts[0].table)
	}
	selects := make([]string, len(r.parts))
	for i, p := range r.parts {
		from, err := stored(p.table)
		if err != nil {
			return "", err
		}
		var cells []string
		for _, column := range r.columns {
			cell := d.Name(ownName(p.UnionPart, strings.ToLower(column.Name)))
			if value, isConstant := p.Values[strings.ToLower(column.Name)]; isConstant {
				cell = d.Text(value)
			}
			cells = append(cells, cell+" AS "+d.Name(column.Name))
		}
		selects[i] = "SELECT " + strings.Join(cells, ", ") + " FROM " + from + " AS part"
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")", nil
}

func typesOf(columns []duck.Column) []metric.Column {
	typed := make([]metric.Column, len(columns))
	for i, column := range columns {
		typed[i] = metric.SourceColumn(column.Name, column.Type)
	}
	return typed
}
