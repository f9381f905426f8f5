package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"
)

// The engines.
const (
	BigQuery    = "bigquery"
	Databricks  = "databricks"
	OpenLineage = "openlineage"
	Postgres    = "postgres"
	Snowflake   = "snowflake"
	Trino       = "trino"
)

// engineKeys says which keys an engine adds to those that every source has.
var engineKeys = map[string]struct {
	files []string
	scope string // For an engine that sends a bill.
}{
	BigQuery:    {files: []string{"queries", "bill"}, scope: "projects"},
	Databricks:  {files: []string{"queries", "usage", "prices", "table_lineage", "column_lineage"}, scope: "workspaces"},
	OpenLineage: {files: []string{"events"}},
	Postgres:    {files: []string{"queries"}},
	Snowflake:   {files: []string{"queries", "metering", "bill", "attribution", "access_history"}, scope: "accounts"},
	Trino:       {files: []string{"queries"}},
}

// needs lists exports whose usage would go uncharged without another.
var needs = map[string]string{"usage": "prices", "prices": "usage", "metering": "bill"}

func (r *reader) source(c *Config, e entry) Source {
	s := Source{Name: r.name(e.key), Region: DefaultRegion, Timezone: "UTC", Files: map[string][]string{}}
	s.Engine = r.engine(e)
	known := keys{
		"engine":     func(*yaml.Node) {},
		"region":     into(&s.Region, r.region),
		"timezone":   into(&s.Timezone, r.timezone),
		"database":   into(&s.Database, r.text),
		"schema":     into(&s.Schema, r.text),
		"connectors": into(&s.Connectors, r.texts),
		"mounts":     into(&s.Mounts, r.mounts),
		"brand":      func(node *yaml.Node) { s.Brand = r.brand(c, node) },
	}
	engine := engineKeys[s.Engine]
	for _, key := range engine.files {
		known[key] = func(node *yaml.Node) { s.Files[key] = r.patterns(node) }
	}
	if engine.scope != "" {
		known[engine.scope] = into(&s.Scope, r.texts)
	} else if s.Engine != OpenLineage {
		known["monthly_cost"] = func(node *yaml.Node) { s.MonthlyCost = r.money(node, c.Currency) }
	}
	if s.Engine == Databricks {
		known["discount"] = into(&s.Discount, r.fraction)
	}
	r.read(e.value, s.Engine+" source "+s.Name+": ", known)

	if s.Engine == BigQuery {
		s.Timezone = "UTC"
	}
	if len(s.Files) == 0 {
		r.fail(e.key, "source %s names no exports: add `%s`", s.Name, append(engine.files, "")[0])
	}
	for _, key := range engine.files {
		if other := needs[key]; other != "" && len(s.Files[key]) > 0 && len(s.Files[other]) == 0 {
			r.fail(e.key, "source %s has `%s` and needs `%s` too", s.Name, key, other)
		}
	}
	return s
}

func (r *reader) engine(source entry) string {
	engines := slices.Sorted(maps.Keys(engineKeys))
	for _, e := range r.entries(source.value) {
		if e.key.Value != "engine" {
			continue
		}
		if strings.EqualFold(e.value.Value, "postgresql") {
			return Postgres
		}
		return r.oneOf(e.value, "engine", engines)
	}
	r.fail(source.key, "source %s needs an `engine`: one of %s", source.key.Value, strings.Join(engines, ", "))
	return ""
}

func (r *reader) brand(c *Config, node *yaml.Node) string {
	name, ok := c.BrandFor(r.text(node))
	if !ok {
		r.fail(node, "%s", Unknown("brand", node.Value, c.BrandNames()))
	}
	return name
}

func (r *reader) mounts(node *yaml.Node) map[string]string {
	mounts := map[string]string{}
	for _, e := range r.entries(node) {
		mounts[r.text(e.key)] = strings.ToLower(r.text(e.value))
	}
	return mounts
}

// Three decimals are refused: 185.000 may mean 185000.
var amountAndCurrency = regexp.MustCompile(`^([A-Z]{3})? *(\d{1,15}(?:\.\d\d?)?) *([A-Z]{3})?$`)

func (r *reader) money(node *yaml.Node, reporting string) *Money {
	parts := amountAndCurrency.FindStringSubmatch(strings.ToUpper(r.text(node)))
	if parts == nil || parts[1] != "" && parts[3] != "" {
		r.fail(node, "%q is not an amount such as `2400.50 EUR`: write no thousands separators, and at most two decimals", node.Value)
		return nil
	}
	money := &Money{Amount: decimal.RequireFromString(parts[2]), Currency: parts[1] + parts[3]}
	if money.Currency == "" {
		money.Currency = reporting
	}
	return money
}

func (r *reader) fraction(node *yaml.Node) decimal.Decimal {
	text, isPercent := strings.CutSuffix(r.text(node), "%")
	value, err := decimal.NewFromString(strings.TrimSpace(text))
	if isPercent {
		value = value.Shift(-2)
	}
	if err != nil || value.IsNegative() || value.GreaterThanOrEqual(decimal.NewFromInt(1)) {
		r.fail(node, "%q is not a fraction below one, such as 0.18 or 18%%", node.Value)
	}
	return value
}
