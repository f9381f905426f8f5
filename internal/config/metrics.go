package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// DuckDB is the embedded engine, which serves metrics wherever no other does.
const DuckDB = "duckdb"

// The ways to hold an engine to a verified snapshot.
const (
	PinVersion = "version" // The query names the snapshot.
	PinMain    = "main"    // The engine reads the catalog's main branch, which is checked before and after.
	PinComment = "comment" // The engine holds a copy whose comment names its snapshot, and is checked likewise.
)

// pinsOf lists what each engine can do, its default first.
var pinsOf = map[string][]string{
	BigQuery:   {PinComment, PinMain},
	Databricks: {PinVersion, PinMain},
	Postgres:   {PinComment, PinMain},
	Snowflake:  {PinVersion, PinMain},
	Trino:      {PinVersion},
}

// Metrics says where metrics are defined and what computes them.
type Metrics struct {
	Models  []string // Patterns.
	Engines []MetricEngine
	Unions  map[string][]UnionPart // By the name that models give as a source.
}

// MetricEngine is a server that can compute metrics over one region's tables.
type MetricEngine struct {
	Name, Engine, Region string
	Serves               bool // It answers the region's requests. Otherwise it is only compared.
	Pin                  string
	Mounts               map[string]string // Our name for each leading part of its names.
	Live                 *Live
}

// UnionPart is one brand's or region's table of a dataset that has several.
type UnionPart struct {
	Table   string
	Values  map[string]string // Text columns that the table lacks, such as its brand.
	Columns map[string]string // The table's own name for a column.
}

// metrics is read after the sources and catalogs, which it refers to.
func (r *reader) metrics(c *Config, node *yaml.Node) (m Metrics) {
	if node == nil {
		return m
	}
	r.read(node, "metrics: ", keys{
		"models": into(&m.Models, r.patterns),
		"engines": func(node *yaml.Node) {
			for _, e := range r.entries(node) {
				engine := r.metricEngine(c, e)
				for _, other := range m.Engines {
					if other.Name == engine.Name {
						r.fail(e.key, "%q names two engines", e.key.Value)
					} else if other.Serves && engine.Serves && other.Region == engine.Region {
						r.fail(e.key, "both %s and %s serve region %s: keep one `serves`", other.Name, engine.Name, engine.Region)
					}
				}
				m.Engines = append(m.Engines, engine)
			}
		},
		"unions": func(node *yaml.Node) {
			m.Unions = map[string][]UnionPart{}
			for _, e := range r.entries(node) {
				m.Unions[strings.ToLower(r.text(e.key))] = r.union(e)
			}
		},
	})
	return m
}

func (r *reader) metricEngine(c *Config, e entry) MetricEngine {
	m := MetricEngine{Name: r.name(e.key)}
	var (
		base      Source
		live, pin *yaml.Node
	)
	r.read(e.value, "metric engine "+m.Name+": ", keys{
		"source": func(node *yaml.Node) { base = r.namedSource(c, node) },
		"engine": func(node *yaml.Node) {
			if m.Engine = Postgres; !strings.EqualFold(node.Value, "postgresql") {
				m.Engine = r.oneOf(node, "engine", slices.Sorted(maps.Keys(pinsOf)))
			}
		},
		"region": func(node *yaml.Node) { m.Region = r.oneOf(node, "region", c.Regions()) },
		"serves": func(node *yaml.Node) { m.Serves = r.oneOf(node, "value", []string{"true", "false"}) == "true" },
		"mounts": into(&m.Mounts, r.mounts),
		"pin":    func(node *yaml.Node) { pin = node },
		"live":   func(node *yaml.Node) { live = node },
	})
	m.Engine, m.Region, m.Live = cmp.Or(m.Engine, base.Engine), cmp.Or(m.Region, base.Region, DefaultRegion), base.Live
	if m.Mounts == nil {
		m.Mounts = base.Mounts
	}
	switch {
	case m.Name == DuckDB:
		r.fail(e.key, "%s is the embedded engine, which needs no entry", DuckDB)
	case pinsOf[m.Engine] == nil:
		r.fail(e.key, "metric engine %s needs a `source` or an `engine` that runs SQL", m.Name)
	case base.Name != "" && (m.Engine != base.Engine || m.Region != base.Region):
		r.fail(e.key, "source %s is %s in region %s: leave `engine` and `region` out", base.Name, base.Engine, base.Region)
	case !slices.Contains(c.Regions(), m.Region):
		r.fail(e.key, "metric engine %s needs a `region`: one of %s", m.Name, strings.Join(c.Regions(), ", "))
	case live == nil && m.Live == nil:
		r.fail(e.key, "metric engine %s needs `live`, or a `source` that has it", m.Name)
	default:
		if live != nil {
			m.Live = r.live(Source{Name: m.Name, Engine: m.Engine}, live)
		}
		if m.Pin = pinsOf[m.Engine][0]; pin != nil {
			m.Pin = r.oneOf(pin, "pin for "+m.Engine, pinsOf[m.Engine])
		}
	}
	return m
}

func (r *reader) namedSource(c *Config, node *yaml.Node) Source {
	var names []string
	for _, source := range c.Sources {
		if source.Name == r.name(node) {
			return source
		}
		names = append(names, source.Name)
	}
	r.fail(node, "%s", Unknown("source", node.Value, names))
	return Source{}
}

func (r *reader) union(union entry) (parts []UnionPart) {
	for _, e := range r.entries(union.value) {
		part := UnionPart{Table: strings.ToLower(r.text(e.key))}
		r.read(e.value, "union "+union.key.Value+": ", keys{"values": into(&part.Values, r.byColumn), "columns": into(&part.Columns, r.byColumn)})
		for _, other := range parts {
			if other.Table == part.Table {
				r.fail(e.key, "%s is listed twice, and would be counted twice", part.Table)
			}
		}
		parts = append(parts, part)
	}
	if parts == nil {
		r.fail(union.key, "union %s lists no tables", union.key.Value)
	}
	return parts
}

var columnName = regexp.MustCompile(`^[\pL\pN_ -]+$`)

func (r *reader) byColumn(node *yaml.Node) map[string]string {
	texts := map[string]string{}
	for _, e := range r.entries(node) {
		if !columnName.MatchString(e.key.Value) {
			r.fail(e.key, "%q is not a column's name", e.key.Value)
		}
		texts[strings.ToLower(e.key.Value)] = r.text(e.value)
	}
	return texts
}
