package standalone

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/internal/dialect"
	"tributary/internal/metric"
)

func define(name, sql, settings string) string {
	return fmt.Sprintf("{name: %s, expression: {dialects: [{dialect: ANSI_SQL, expression: %q}]}, custom_extensions: [{vendor_name: COMMON, data: %q}]}",
		name, sql, cmp.Or(settings, "{}"))
}

func open(t *testing.T, text string) *Session {
	t.Helper()
	model, err := metric.Parse("model.yaml", []byte(text))
	require.NoError(t, err)
	session, err := Open(t.Context(), model)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return session
}

func filters(t *testing.T, texts ...string) (parsed []metric.Filter) {
	t.Helper()
	for _, text := range texts {
		filter, err := metric.ParseFilter(text)
		require.NoError(t, err)
		parsed = append(parsed, filter)
	}
	return parsed
}

func textOf(cell *string) string {
	if cell == nil {
		return ""
	}
	return *cell
}

func lines(rows metric.Rows) string {
	spelled := make([]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			spelled[i] += "," + textOf(cell)
		}
		spelled[i] = spelled[i][1:]
	}
	return strings.Join(spelled, "; ")
}

const (
	orderRows = `(VALUES (1, 1, 100.00, 'north', TIMESTAMPTZ '2026-01-31 21:30:00Z', DATE '2022-01-01', 1.5e0),
		(2, 1, 200.00, 'north', TIMESTAMPTZ '2026-01-31 20:59:59Z', DATE '2023-01-01', 2e0),
		(3, 9, 400.00, 'south', TIMESTAMPTZ '2026-03-01 00:00:00Z', DATE '2023-12-31', 3e0)) o(id, shop_id, total, region, placed, day, weight)`
	lineRows = `(VALUES (1, 1, 'a', 2), (2, 1, 'a', 1), (3, 1, 'b', 1), (4, 2, 'a', 5), (5, 2, 'b', NULL), (6, 3, 'b', 1)) l(id, order_id, product, units)`
	joined   = `SELECT o.id AS order_id, l.id AS line_id, region, total, units FROM ` + orderRows + ` JOIN ` + lineRows + ` ON l.order_id = o.id`
)

func shopModel(field, expression, settings string) string {
	dataset := func(name, key, source string, fields ...string) string {
		for i, f := range fields {
			if !strings.HasPrefix(f, "{") {
				fields[i] = define(f, f, "")
			}
		}
		return fmt.Sprintf("  - {name: %s, primary_key: [%s], source: %q, fields: [%s]}\n", name, key, source, strings.Join(fields, ", "))
	}
	return "name: shop\ndatasets:\n" +
		dataset("orders", "id", "SELECT * FROM "+orderRows+"; -- The end.", "region", "day", "placed", define("f", cmp.Or(field, "id"), "")) +
		dataset("lines", "id", "SELECT * FROM "+lineRows, "product") +
		dataset("products", "id", "SELECT * FROM (VALUES ('a', 100, 1.005), ('b', 110, 2.5)) t(id, stock, price)", "id") +
		dataset("shops", "id", "SELECT 1 AS id, 'Ankara' AS city UNION ALL SELECT 1, 'Bursa'", "city") +
		dataset("by_order", "order_id", joined, "region") + dataset("by_line", "line_id", joined, "region") + dataset("unkeyed", "", joined) + `
relationships:
  - {name: of, from: lines, to: orders, from_columns: [order_id], to_columns: [id]}
  - {name: sells, from: lines, to: products, from_columns: [product], to_columns: [id]}
  - {name: in, from: orders, to: shops, from_columns: [shop_id], to_columns: [id]}
metrics:
  - ` + define("m", expression, settings) + `
  - ` + define("sales", "SUM(orders.total)", "") + `
  - ` + define("units", "SUM(lines.units)", "") + `
  - ` + define("last_year", "sales", `{"offset": "1 year"}`)
}

func TestFiguresAndRefusals(t *testing.T) {
	for name, c := range map[string]struct{ field, metric, settings, with, by, where, want, refused string }{
		"years start on 1 January":     {metric: "sales / last_year - 1", by: "orders.day:year", want: "2022-01-01,; 2023-01-01,5.000000; 2024-01-01,"},
		"a filter keeps last year":     {metric: "last_year", with: "sales", by: "orders.day:year", where: "orders.day >= 2023-01-01", want: "2023-01-01,100.00,600.00; 2024-01-01,600.00,"},
		"weeks start on Monday":        {metric: "sales", by: "orders.day:week", want: "2021-12-27,100.00; 2022-12-26,200.00; 2023-12-25,400.00"},
		"a ratio doesn't collapse":     {metric: "1.0 * COUNT(DISTINCT lines.product) / 42", want: "0.047619"},
		"whole numbers divide exactly": {metric: "(COUNT(lines.units) + 2) / 2", want: "3.500000"},
		"rounding happens once":        {metric: "ROUND((sales + 19399.99) / 20000, 2)", want: "1.00"},
		"a half cent goes up":          {metric: "ROUND((sales - 697.99) / 2, 2)", want: "1.01"},
		"or to the even cent":          {metric: "(sales - 697.99) / 2", settings: `{"scale": 2, "rounding": "half_even"}`, want: "1.00"},
		"a sum keeps its half cents":   {metric: "SUM(products.price)", want: "3.505"},
		"dividing by zero":             {metric: "sales / NULLIF(units - 10, 0)", want: ""},
		"each row over a constant":     {metric: "SUM(orders.total / 3 * 2)", want: "466.666667"},
		"COUNT(*) follows the others":  {metric: "SUM(orders.total) / COUNT(*)", want: "233.333333"},
		"no rows":                      {metric: "COUNT(orders.*)", with: "sales", where: "orders.region = x' OR 1=1 --", want: "0,"},
		"the latest time":              {metric: "MAX(orders.placed)", want: "2026-03-01 00:00:00+00"},
		"a running total in SQL":       {metric: "SUM(SUM(orders.total)) OVER (ORDER BY orders.day)", by: "orders.day:year", want: "2022-01-01,100.00; 2023-01-01,700.00"},
		"a month's end in Istanbul": {
			field: "DATE_TRUNC('month', placed AT TIME ZONE 'Europe/Istanbul')", metric: "sales", by: "orders.f",
			want: "2026-01-01,200.00; 2026-02-01,100.00; 2026-03-01,400.00",
		},
		"and without a zone in the data": {
			field: "CAST(CAST(placed AS TIMESTAMP) AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Istanbul' AS DATE)", metric: "sales", by: "orders.f",
			want: "2026-01-31,200.00; 2026-02-01,100.00; 2026-03-01,400.00",
		},
		"text and logic": {
			field: "CASE WHEN region LIKE 'n%' AND id NOT IN (2) THEN LEFT(region, 1) || id ELSE NULL END", metric: "sales", by: "orders.f",
			want: "n1,100.00; ,600.00",
		},

		"lines don't inflate orders":    {metric: "sales", with: "units", by: "orders.region", want: "north,300.00,9; south,400.00,1"},
		"stock beside sales":            {metric: "SUM(products.stock)", with: "units", want: "210,10"},
		"a price is looked up":          {metric: "SUM(lines.units * products.price)", want: "13.04"},
		"stock by the sales' region":    {metric: "SUM(products.stock)", with: "units", by: "orders.region", refused: "no many-to-one relationships lead from products to orders"},
		"orders by their lines":         {metric: "sales", by: "lines.product", refused: "could be counted several times"},
		"orders filtered by lines":      {metric: "SUM(CASE WHEN lines.product = 'a' THEN orders.total END)", refused: "would take orders.total once for each row of lines"},
		"a key that the data breaks":    {metric: "sales", by: "shops.city", refused: "dataset shops has several rows for one value of its key"},
		"a joined source, by its key":   {metric: "SUM(by_order.total)", refused: "dataset by_order has several rows"},
		"a joined source's one side":    {metric: "SUM(by_line.total)", refused: "may take one value of total several times"},
		"a joined source with no key":   {metric: "SUM(unkeyed.total)", refused: "declare a primary_key"},
		"a joined source's many side":   {metric: "SUM(by_line.units) + MAX(by_line.total)", want: "410.00"},
		"floats":                        {metric: "SUM(orders.weight * 2)", refused: "orders.weight, whose type is float"},
		"a quotient of each row":        {metric: "SUM(orders.total / orders.id)", refused: "a quotient of each row"},
		"a cast that cuts or rounds":    {metric: "SUM(CAST(orders.total AS INTEGER))", refused: "some engines round"},
		"case folding":                  {field: "LOWER(region)", metric: "sales", by: "orders.f", refused: "İ"},
		"a mistyped column":             {metric: "SUM(orders.totl)", refused: `did you mean "total"`},
		"periods without a time":        {metric: "last_year", refused: "group by exactly one date"},
		"distinct values, accumulated":  {metric: "COUNT(DISTINCT orders.region)", settings: `{"cumulative": "all"}`, refused: "don't add up over periods"},
		"a year in disguise":            {field: "YEAR(day)", metric: "last_year", by: "orders.day:month", where: "orders.f = 2023", refused: "would cut off"},
		"a value of another type":       {metric: "sales", where: "orders.day = 1 OR 1", refused: "is not a valid date"},
		"a metric in terms of itself":   {metric: "m + 1", refused: "in terms of itself"},
		"a field outside of aggregates": {metric: "sales + orders.total", refused: "must be inside an aggregate"},
	} {
		t.Run(name, func(t *testing.T) {
			session := open(t, shopModel(c.field, c.metric, c.settings))
			request := metric.Request{Metrics: strings.Fields("m " + c.with)}
			if c.by != "" {
				request.By = []metric.Group{metric.ParseGroup(c.by)}
			}
			if c.where != "" {
				request.Filters = filters(t, c.where)
			}
			plan, err := session.Plan(request)
			if err != nil && c.refused != "" {
				require.ErrorContains(t, err, c.refused)
				return
			}
			require.NoError(t, err)
			view, err := plan.View(dialect.DuckDB, nil)
			require.NoError(t, err)
			viewed, viewErr := session.texts(t.Context(), "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ("+view+")")
			result, err := session.Run(t.Context(), plan)
			if c.refused != "" {
				require.ErrorContains(t, err, c.refused)
				require.ErrorContains(t, viewErr, "repeats its key")
				return
			}
			require.NoError(t, cmp.Or(err, viewErr))
			assert.Equal(t, c.want, lines(result.Rows))
			assert.Equal(t, exactRows(result.Rows), exactRows(viewed))
		})
	}
}
