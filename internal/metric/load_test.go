package metric

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/internal/dialect"
	"tributary/lineage"
)

const flatModel = `name: sales
datasets:
  - name: orders
    source: eu.501_orders
    fields:
      - {name: day, datatype: Date, expression: {dialects: [{dialect: ANSI_SQL, expression: ordered_on}]}}
      - {name: at, datatype: DateTimeTz, expression: {dialects: [{dialect: ANSI_SQL, expression: placed}]}}
      - {name: net, expression: {dialects: [{dialect: ANSI_SQL, expression: "CAST(gross - refund AS DECIMAL(18, 2))"}]}}
  - name: buyers
    source: SELECT b.id, b.first || b.last AS name FROM crm.buyers b
    primary_key: [id]
    fields: [{name: name, expression: {dialects: [{dialect: ANSI_SQL, expression: name}]}}]
relationships: [{name: bought_by, from: orders, to: buyers, from_columns: [buyer_id], to_columns: [id]}]
metrics:
  - {name: revenue, expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(orders.net)}]}}
  - {name: buyers, expression: {dialects: [{dialect: SNOWFLAKE, expression: COUNT(DISTINCT orders.buyer_id)}]}}
  - {name: cubed, expression: {dialects: [{dialect: MDX, expression: "[Measures].[Net]"}]}}
`

func edited(t testing.TB, replacements ...string) *Model {
	t.Helper()
	model, err := Parse("m.yaml", []byte(strings.NewReplacer(replacements...).Replace(flatModel)))
	require.NoError(t, err)
	return model
}

func TestVersionFollowsMeaning(t *testing.T) {
	version := edited(t).Version
	listed, err := Parse("m.yaml", []byte("\ufeffversion: 0.2.0.dev0\r\nsemantic_model:\r\n  - "+strings.ReplaceAll(flatModel, "\n", "\r\n    ")))
	require.NoError(t, err)
	assert.Equal(t, version, listed.Version)
	assert.Equal(t, version, edited(t, "SUM(orders.net)", "sum( orders.net ) /* All. */", "name: revenue,", "name: revenue, description: Net.,").Version)
	for _, change := range [][]string{
		{"gross - refund", "gross + refund"}, {"eu.501", "uk.501"}, {"[buyer_id]", "[payer_id]"}, {"b.first ||", "b.given ||"},
		{"name: sales", `custom_extensions: [{vendor_name: COMMON, data: '{"time_zone": "Europe/Istanbul"}'}]`},
	} {
		assert.NotEqual(t, version, edited(t, change...).Version, change)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	setting := func(data string) string { return "custom_extensions: [{vendor_name: COMMON, data: '" + data + "'}]" }
	for want, change := range map[string][2]string{
		`m.yaml:11: Ossie has no key "primary_keys" here`:                   {"primary_key", "primary_keys"},
		"m.yaml:11: expected a list, found str `id`":                        {"primary_key: [id]", "primary_key: id"},
		`m.yaml:13: relationship bought_by: unknown dataset "byers"; did`:   {"to: buyers", "to: byers"},
		`m.yaml:16: a second metric is named "Revenue"`:                     {"{name: buyers", "{name: Revenue"},
		`m.yaml:1: "+03:00" is not the name of a time zone`:                 {"name: sales", setting(`{"time_zone": "+03:00"}`)},
		`m.yaml:1: unknown setting "time_zome"; did you mean "time_zone"?`:  {"name: sales", setting(`{"time_zome": "UTC"}`)},
		`m.yaml:14: a second YAML document starts here; keep one in a file`: {"metrics:", "---\nmetrics:"},
		`m.yaml: this is no Ossie model`:                                    {flatModel, ""},
	} {
		_, err := Parse("m.yaml", []byte(strings.Replace(flatModel, change[0], change[1], 1)))
		assert.ErrorContains(t, err, want)
	}
}

func TestModelDescribesItself(t *testing.T) {
	model := edited(t)
	assert.Equal(t, []Source{{"eu.501_orders", "gross"}, {"eu.501_orders", "refund"}}, model.Metrics[0].Sources)
	assert.Equal(t, []string{"orders.day", "orders.at", "orders.net", "buyers.name"}, model.Metrics[0].Dimensions)
	assert.ErrorContains(t, model.Metrics[2].Refused, "m.yaml:17: cubed is refused: it has no expression in SQL")

	plan, err := model.Plan(Request{Metrics: []string{"revenue", "buyers"}, By: []Group{{Field: "buyers.name"}}})
	require.NoError(t, err)
	assert.Equal(t, []string{"crm.buyers", "eu.501_orders"}, plan.Tables)
	assert.Equal(t, []Source{{"crm.buyers", "first"}, {"crm.buyers", "last"}}, plan.Revealed)
	_, err = plan.Finish(Rows{}, Rows{})
	assert.ErrorContains(t, err, "buyers doesn't add up across regions")
	sql, err := plan.SQL(dialect.Trino, func(table string) (string, error) { return "pinned(" + table + ")", nil })
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(sql, "FROM pinned("), sql) // Each dataset, and the test of the key.
}

func TestJoinsMustLeadOneWayToAKey(t *testing.T) {
	for want, change := range map[string][]string{
		"is ambiguous":                {"relationships: [", "relationships: [{name: paid_by, from: orders, to: buyers, from_columns: [payer_id], to_columns: [id]}, "},
		"is no primary or unique key": {"to_columns: [id]", "to_columns: [name]"},
	} {
		_, err := edited(t, change...).Plan(Request{Metrics: []string{"revenue"}, By: []Group{{Field: "buyers.name"}}})
		assert.ErrorContains(t, err, want)
	}
}

func TestBigQueryQuotesNamesAndKeepsTheCalendar(t *testing.T) {
	for grain, want := range map[dialect.Grain]string{dialect.Year: ", YEAR)", dialect.Week: ", ISOWEEK)"} {
		plan, err := edited(t).Plan(Request{Metrics: []string{"revenue"}, By: []Group{{"orders.day", grain}}})
		require.NoError(t, err)
		sql, err := plan.SQL(dialect.BigQuery, nil)
		require.NoError(t, err)
		assert.Contains(t, sql, "DATE_TRUNC(`_orders`.`ordered_on`"+want)
		assert.Contains(t, sql, "FROM `eu`.`501_orders`")
	}
}

func TestDefinitionsThatDoubleAreRefused(t *testing.T) {
	text, previous := flatModel, "revenue"
	for i := range 60 {
		text += fmt.Sprintf("  - {name: m%d, expression: {dialects: [{dialect: ANSI_SQL, expression: %s + %[2]s}]}}\n", i, previous)
		previous = fmt.Sprint("m", i)
	}
	_, err := edited(t, flatModel, text).Plan(Request{Metrics: []string{previous}})
	assert.ErrorContains(t, err, "more than 20000 parts")
}

// requireSQL compiles a plan for every engine, and has that engine's grammar read it.
func requireSQL(t *testing.T, plan *Plan) {
	t.Helper()
	for _, d := range dialect.All {
		grammar, _ := lineage.DialectNamed(string(d))
		sql, err := plan.SQL(d, nil)
		require.NoError(t, err)
		if view, err := plan.View(d, nil); err == nil {
			sql += ";\n" + view
		}
		if _, err = lineage.Parse(sql, grammar); err != nil && !strings.Contains(err.Error(), "levels deep") {
			require.NoError(t, err, sql)
		}
	}
}

func TestOssieExamples(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/data/osi/*/*.yaml")
	if len(files) == 0 {
		t.Skip("../shared is absent")
	}
	for _, file := range files {
		model, err := Load(file)
		require.NoError(t, err)
		require.NotEmpty(t, model.Metrics)
		for _, metric := range model.Metrics {
			require.NoError(t, metric.Refused)
			for _, dimension := range metric.Dimensions {
				plan, err := model.Plan(Request{Metrics: []string{metric.Name}, By: []Group{{Field: dimension}}})
				require.NoError(t, err)
				requireSQL(t, plan)
			}
		}
	}
}

// FuzzExpressions expects a refusal, or else SQL that parses and a result.
func FuzzExpressions(f *testing.F) {
	f.Add("CAST(gross AS DECIMAL(9, 2)) * 1.5", "ROUND(SUM(orders.net) / NULLIF(COUNT(*), 0), 2)")
	f.Add("CASE a WHEN 'x' THEN YEAR(day + INTERVAL '1' DAY) END", "CASE WHEN revenue > 0 AND buyers IN (1, NULL) THEN ABS(revenue) END")
	f.Add("GREATEST(MOD(a, 2), FLOOR(b))", "COALESCE(AVG(orders.net) FILTER (WHERE orders.at >= '2026-01-01'), -1e2)")
	f.Add("TRIM(a) || SUBSTRING(b FROM 2) LIKE 'x%'", "SUM(SUM(IF(orders.net, 1))) OVER (ORDER BY orders.day)")
	f.Fuzz(func(t *testing.T, field, metric string) {
		model, err := Parse("m.yaml", []byte(strings.NewReplacer(
			`"CAST(gross - refund AS DECIMAL(18, 2))"`, fmt.Sprintf("%q", field), `MDX, expression: "[Measures].[Net]"`, fmt.Sprintf("ANSI_SQL, expression: %q", metric),
		).Replace(flatModel)))
		if err != nil {
			return
		}
		plan, err := model.Plan(Request{Metrics: []string{"cubed"}, By: []Group{{Field: "orders.day"}}})
		if err != nil {
			return
		}
		requireSQL(t, plan)
		row := make([]*string, plan.width())
		row[0], row[1] = new("0"), new("2026-01-01")
		result, err := plan.Finish(Rows{row})
		require.NoError(t, err)
		require.Len(t, result.Rows, 1)
	})
}
