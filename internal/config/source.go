package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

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
	files, prices []string
	scope         string
}{
	BigQuery:    {[]string{"queries", "bill", "focus"}, []string{"price_per_tib", "price_per_slot_hour"}, "projects"},
	Databricks:  {[]string{"queries", "usage", "prices", "focus", "table_lineage", "column_lineage"}, nil, "workspaces"},
	OpenLineage: {files: []string{"events"}},
	Postgres:    {[]string{"queries", "focus"}, []string{"monthly_cost"}, "accounts"},
	Snowflake:   {[]string{"queries", "metering", "bill", "focus", "attribution", "access_history"}, []string{"price_per_credit"}, "accounts"},
	Trino:       {[]string{"queries", "focus"}, []string{"monthly_cost"}, "accounts"},
}

// needs lists keys that would leave usage uncharged without one of some others.
var needs = map[string][]string{
	"usage": {"prices"}, "prices": {"usage"}, "metering": {"bill", "focus", "price_per_credit"}, "price_per_credit": {"metering"},
}

func (r *reader) source(c *Config, e entry) Source {
	s := Source{Name: r.name(e.key), Region: DefaultRegion, Timezone: "UTC", Files: map[string][]string{}, Prices: map[string]Money{}}
	s.Engine = r.engine(e)
	known := keys{
		"engine":     func(*yaml.Node) {},
		"region":     into(&s.Region, r.region),
		"timezone":   into(&s.Timezone, r.timezone),
		"database":   into(&s.Database, r.text),
		"schema":     into(&s.Schema, r.text),
		"connectors": into(&s.Connectors, r.texts),
		"mounts":     into(&s.Mounts, r.mounts),
		"brand":      func(node *yaml.Node) { s.Brand = r.brands(c, node) },
	}
	engine := engineKeys[s.Engine]
	for _, key := range engine.files {
		known[key] = func(node *yaml.Node) { s.Files[key] = r.patterns(node) }
	}
	for _, key := range engine.prices {
		known[key] = func(node *yaml.Node) { s.Prices[key] = r.price(node, c.Currency) }
	}
	if engine.scope != "" {
		known[engine.scope] = into(&s.Scope, r.texts)
		known["storage"] = func(node *yaml.Node) {
			s.StorageBySize = r.oneOf(node, "storage", []string{"overhead", "by_size"}) == "by_size"
		}
	}
	if s.Engine == Databricks {
		known["discount"] = into(&s.Discount, r.fraction)
	}
	var live *yaml.Node
	if liveKeys[s.Engine].usual != nil {
		known["live"] = func(node *yaml.Node) { live = node }
	}
	r.read(e.value, s.Engine+" source "+s.Name+": ", known)
	if live != nil {
		s.Live = r.live(s, live)
	}

	if s.Engine == BigQuery {
		s.Timezone = "UTC"
	}
	if len(s.Files) == 0 && live == nil {
		r.fail(e.key, "source %s names no exports: add `%s`", s.Name, append(engine.files, "")[0])
	}
	has := func(key string) bool { _, priced := s.Prices[key]; return priced || s.Has(key) }
	for _, key := range slices.Concat(engine.files, engine.prices) {
		if has(key) && needs[key] != nil && !slices.ContainsFunc(needs[key], has) {
			r.fail(e.key, "source %s has `%s` and needs `%s` too", s.Name, key, strings.Join(needs[key], "` or `"))
		}
		if has("focus") && has(key) && slices.Contains([]string{"bill", "usage", "monthly_cost"}, key) {
			r.fail(e.key, "source %s has both `focus` and `%s`: keep one bill", s.Name, key)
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

func (r *reader) brands(c *Config, node *yaml.Node) Timeline {
	brands := r.timeline(node, func(node *yaml.Node) string {
		name, ok := c.BrandFor(r.text(node), time.Time{})
		if !ok {
			r.fail(node, "%s", Unknown("brand", node.Value, c.BrandNames()))
		}
		return name
	})
	for i, brand := range brands {
		if slices.ContainsFunc(brands[:i], brand.overlaps) {
			r.fail(node, "a source has one brand at a time: give each its `from` and `until`")
		}
	}
	return brands
}

func (r *reader) mounts(node *yaml.Node) map[string]string {
	mounts := map[string]string{}
	for _, e := range r.entries(node) {
		mounts[r.text(e.key)] = strings.ToLower(r.text(e.value))
	}
	return mounts
}

var (
	amountAndCurrency = regexp.MustCompile(`^([A-Z]{3})? *(\d{1,15}(?:\.\d{1,9})?) *([A-Z]{3})?$`)
	mayBeThousands    = regexp.MustCompile(`^[1-9]\d?\d?\.\d{3}$`)
)

func (r *reader) price(node *yaml.Node, reporting string) Money {
	parts := amountAndCurrency.FindStringSubmatch(strings.ToUpper(r.text(node)))
	switch {
	case parts == nil || parts[1] != "" && parts[3] != "":
		r.fail(node, "%q is not an amount such as `2400.50 EUR`: write no thousands separators", node.Value)
		return Money{}
	case mayBeThousands.MatchString(parts[2]):
		r.fail(node, "%q is not an amount that reads one way: write %s0, or leave the point out", node.Value, parts[2])
	}
	return Money{Amount: decimal.RequireFromString(parts[2]), Currency: cmp.Or(parts[1]+parts[3], reporting)}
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
