package standalone

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/dialect"
	"tributary/internal/metric"
)

// The reference below works out each figure from the rows, straight from its
// definition. It shares no code with the compiler.

type shop struct {
	id      int
	country string // Empty for NULL.
	rent    *big.Rat
}

type order struct {
	id, shopID, customer int
	shop                 *shop // Nil if there is none with that id.
	amount, rate, count  *big.Rat
	paid                 bool
	at                   time.Time // Zero for NULL.
}

var istanbul, _ = time.LoadLocation("Europe/Istanbul")

func (o order) day() time.Time {
	y, m, d := o.at.In(istanbul).Date()
	return time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
}

func (o order) country() string {
	if o.shop == nil {
		return ""
	}
	return o.shop.country
}

type dice struct{ *rand.Rand }

func pick[T any](r dice, options ...T) T { return options[r.IntN(len(options))] }

func (r dice) number(limit int, unit int64) *big.Rat {
	if r.IntN(7) == 0 {
		return nil
	}
	return big.NewRat(int64(r.IntN(2*limit)-limit/2), unit)
}

func (r dice) data() (shops []*shop, orders []order) {
	for id := range 4 {
		shops = append(shops, &shop{id, pick(r, "TR", "DE", "it's", ""), r.number(1000, 100)})
	}
	for id := range 40 {
		o := order{id: id, shopID: r.IntN(5), customer: r.IntN(9), paid: r.IntN(3) > 0}
		o.amount, o.rate, o.count = r.number(pick(r, 4, 1_000_000_000), 200), r.number(1e6, 1e8), r.number(4, 1)
		if o.shopID < len(shops) {
			o.shop = shops[o.shopID]
		}
		if r.IntN(12) > 0 { // Around midnight at a month's end.
			o.at = time.Date(2024, time.Month(11+r.IntN(7)), 1, pick(r, -4, -3, -2, 0, 50), -r.IntN(2), 0, 0, time.UTC)
		}
		orders = append(orders, o)
	}
	return shops, orders
}

func sqlOf(x *big.Rat, kind string) string {
	if x == nil {
		return "NULL::" + kind
	}
	return "'" + x.FloatString(8) + "'::" + kind
}

func modelOf(shops []*shop, orders []order, timeType string, metrics []figure) string {
	var shopRows, orderRows []string
	for _, s := range shops {
		shopRows = append(shopRows, fmt.Sprintf("(%d, NULLIF('%s', ''), %s)", s.id, strings.ReplaceAll(s.country, "'", "''"), sqlOf(s.rent, "DECIMAL(9,2)")))
	}
	for _, o := range orders {
		at := o.at.Format("'2006-01-02 15:04:05'")
		if o.at.IsZero() {
			at = "NULL"
		}
		orderRows = append(orderRows, fmt.Sprintf("(%d, %d, %d, %s, %s, %s, %t, %s::%s)", o.id, o.shopID, o.customer,
			sqlOf(o.amount, "DECIMAL(18,3)"), sqlOf(o.rate, "DECIMAL(38,8)"), sqlOf(o.count, "INTEGER"), o.paid, at, timeType))
	}
	text := fmt.Sprintf(`
name: random
custom_extensions: [{vendor_name: COMMON, data: '{"time_zone": "Europe/Istanbul"}'}]
datasets:
  - {name: shops, primary_key: [id], fields: [%s], source: "FROM (VALUES %s) t(id, country, rent)"}
  - {name: orders, primary_key: [id], fields: [%s, %s], source: "FROM (VALUES %s) t(id, shop_id, customer, amount, rate, items, paid, placed)"}
relationships: [{name: sold_in, from: orders, to: shops, from_columns: [shop_id], to_columns: [id]}]
metrics:
`, define("country", "country", ""), strings.Join(shopRows, ", "), define("placed", "placed", ""), define("paid", "paid", ""), strings.Join(orderRows, ", "))
	for i, m := range metrics {
		text += "  - " + define(fmt.Sprint("m", i), m.sql, m.settings) + "\n"
	}
	return text
}

// formula is SQL and what it should come to.
type formula[T any] struct {
	sql   string
	value func(T) *big.Rat
}

func combine[T any](r dice, a, b formula[T], symbols ...string) formula[T] {
	symbol := pick(r, symbols...)
	sql := "(" + a.sql + " " + symbol + " " + b.sql + ")"
	if len(symbol) > 1 {
		sql = symbol + "(" + a.sql + ", " + b.sql + ")"
	}
	return formula[T]{sql, func(in T) *big.Rat {
		x, y := a.value(in), b.value(in)
		switch {
		case symbol == "COALESCE" && x != nil, symbol == "GREATEST" && x != nil && (y == nil || x.Cmp(y) > 0):
			return x
		case len(symbol) > 1:
			return y
		case x == nil || y == nil || symbol == "/" && y.Sign() == 0:
			return nil
		}
		return map[string]func(x, y *big.Rat) *big.Rat{
			"+": new(big.Rat).Add, "-": new(big.Rat).Sub, "*": new(big.Rat).Mul, "/": new(big.Rat).Quo,
		}[symbol](x, y)
	}}
}

func constant[T any](text string) formula[T] {
	value, _ := new(big.Rat).SetString(text)
	return formula[T]{text, func(T) *big.Rat { return value }}
}

func rounded[T any](f formula[T], places int) formula[T] {
	return formula[T]{fmt.Sprintf("ROUND(%s, %d)", f.sql, places), func(in T) *big.Rat { return halfUp(f.value(in), places) }}
}

func halfUp(x *big.Rat, places int) *big.Rat {
	if x != nil {
		x, _ = new(big.Rat).SetString(x.FloatString(places))
	}
	return x
}

func (r dice) ofRow() formula[order] {
	amount := formula[order]{"orders.amount", func(o order) *big.Rat { return o.amount }}
	items := formula[order]{"orders.items", func(o order) *big.Rat { return o.count }}
	rate := formula[order]{"orders.rate", func(o order) *big.Rat { return o.rate }}
	rent := formula[order]{"shops.rent", func(o order) *big.Rat {
		if o.shop == nil {
			return nil
		}
		return o.shop.rent
	}}
	return pick(r, amount, items,
		combine(r, amount, pick(r, items, rate, constant[order]("-0.005")), "+", "-", "*", "COALESCE", "GREATEST"),
		combine(r, items, rent, "*"),
		combine(r, amount, pick(r, constant[order]("100"), constant[order]("8")), "/"),
		rounded(combine(r, amount, pick(r, items, rate), "*", "/"), 2))
}

func (r dice) aggregate(mayBeDistinct bool) formula[[]order] {
	function, row := pick(r, "SUM", "SUM", "AVG", "MIN", "MAX", "COUNT"), r.ofRow()
	if mayBeDistinct && r.IntN(6) == 0 {
		function, row = "COUNT", formula[order]{"DISTINCT orders.customer", func(o order) *big.Rat { return big.NewRat(int64(o.customer), 1) }}
	}
	filter := pick(r, "", "", " FILTER (WHERE orders.paid AND shops.country <> 'DE')")
	return formula[[]order]{function + "(" + row.sql + ")" + filter, func(orders []order) *big.Rat {
		var values []*big.Rat
		for _, o := range orders {
			if v := row.value(o); v != nil && (filter == "" || o.paid && o.country() != "" && o.country() != "DE") {
				values = append(values, v)
			}
		}
		if slices.SortFunc(values, (*big.Rat).Cmp); strings.HasPrefix(row.sql, "DISTINCT") {
			values = slices.CompactFunc(values, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
		}
		count, sum := big.NewRat(int64(len(values)), 1), new(big.Rat)
		for _, v := range values {
			sum.Add(sum, v)
		}
		switch {
		case function == "COUNT":
			return count
		case len(values) == 0:
			return nil
		}
		return map[string]*big.Rat{"SUM": sum, "AVG": new(big.Rat).Quo(sum, count), "MIN": values[0], "MAX": values[len(values)-1]}[function]
	}}
}

// figure is a metric, and which months' rows it takes for a month.
type figure struct {
	formula[[]order]
	settings string
	places   int
	takes    func(month, own time.Time) bool // Nil for the month itself.
	offset   int
}

func (r dice) figure(byMonth, mayBeDistinct bool) figure {
	f := figure{places: pick(r, 0, 2, 2, 6)}
	shift := ""
	if byMonth {
		switch r.IntN(6) {
		case 0:
			shift, f.offset, f.takes = `, "offset": "2 months"`, 2, func(month, own time.Time) bool { return own.AddDate(0, 2, 0).Equal(month) }
		case 1:
			shift, f.takes = `, "cumulative": "all"`, func(month, own time.Time) bool { return !own.After(month) }
		case 2:
			shift, f.takes = `, "cumulative": "year"`, func(month, own time.Time) bool { return !own.After(month) && own.Year() == month.Year() }
		case 3:
			shift, f.takes = `, "cumulative": "3 months"`, func(month, own time.Time) bool { return !own.After(month) && own.AddDate(0, 3, 0).After(month) }
		}
	}
	a, b := r.aggregate(mayBeDistinct && shift == ""), r.aggregate(mayBeDistinct && shift == "")
	f.formula = pick(r, a, combine(r, a, b, "+", "-", "/", "/", "COALESCE", "GREATEST"), combine(r, rounded(a, 1), constant[[]order]("-1.5"), "*", "/"))
	f.settings = fmt.Sprintf(`{"scale": %d%s}`, f.places, shift)
	return f
}

func periodOf(day time.Time, grain string) time.Time {
	for grain == "week" && day.Weekday() != time.Monday || grain == "month" && day.Day() != 1 || grain == "year" && day.YearDay() != 1 {
		day = day.AddDate(0, 0, -1)
	}
	return day
}

func TestRandomMetricsMatchAnExactReference(t *testing.T) {
	compared, overflows := 0, 0
	for seed := range uint64(30) {
		r := dice{rand.New(rand.NewPCG(seed, 1))}
		shops, orders := r.data()
		grain, timeType, inRegions := pick(r, "day", "week", "month", "month", "month", "year"), pick(r, "TIMESTAMP", "TIMESTAMPTZ"), seed%3 == 0
		request := metric.Request{By: []metric.Group{{Field: "shops.country"}, metric.ParseGroup("orders.placed:" + grain)}}
		var since time.Time
		if r.IntN(2) == 0 {
			since = time.Date(2025, 2, 1, 0, 0, 0, 0, time.UTC)
			request.Filters = filters(t, "orders.placed >= 2025-02-01")
		}
		var figures []figure
		for i := range 5 {
			figures, request.Metrics = append(figures, r.figure(grain == "month", !inRegions)), append(request.Metrics, fmt.Sprint("m", i))
		}
		text := modelOf(shops, orders, timeType, figures)
		session := open(t, text)
		plan, err := session.Plan(request)
		require.NoError(t, err, text)
		result, err := session.Run(t.Context(), plan)
		require.NoError(t, err, text)

		seen := map[[2]string]bool{}
		for _, row := range result.Rows {
			seen[[2]string{textOf(row[0]), textOf(row[1])}] = true
			period, _ := time.Parse(time.DateOnly, textOf(row[1]))
			require.False(t, period.Before(periodOf(since, grain)), "seed %d shows %s", seed, period)
			for i, f := range figures {
				want := f.value(slices.DeleteFunc(slices.Clone(orders), func(o order) bool {
					switch {
					case o.country() != textOf(row[0]):
						return true
					case o.at.IsZero() || row[1] == nil:
						return !o.at.IsZero() || row[1] != nil || f.takes != nil || !since.IsZero()
					case f.takes != nil:
						return !f.takes(period, periodOf(o.day(), grain))
					}
					return o.day().Before(since) || !periodOf(o.day(), grain).Equal(period)
				}))
				require.Equal(t, fmt.Sprint(halfUp(want, f.places)), exact(row[2+i]), "seed %d, %s %s, row %s", seed, f.sql, f.settings, lines(metric.Rows{row}))
				compared++
			}
		}
		require.Len(t, seen, len(result.Rows))
		for _, o := range orders {
			for _, f := range figures {
				if day := periodOf(o.day(), grain).AddDate(0, f.offset, 0); !o.at.IsZero() && !o.day().Before(since) {
					require.True(t, seen[[2]string{o.country(), day.Format(time.DateOnly)}], "seed %d lacks the row of order %d", seed, o.id)
				}
			}
		}

		view, err := plan.View(dialect.DuckDB, nil)
		require.NoError(t, err)
		if viewed, err := session.texts(t.Context(), "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ("+view+")"); err != nil {
			require.ErrorContains(t, err, "Overflow", view) // Never a wrong figure.
			overflows++
		} else {
			require.Equal(t, exactRows(result.Rows), exactRows(viewed), "seed %d:\n%s", seed, view)
		}

		if inRegions {
			var parts []metric.Rows
			for region := range slices.Chunk(orders, 25) {
				regional := open(t, modelOf(shops, region, timeType, figures))
				regionalPlan, err := regional.Plan(request)
				require.NoError(t, err)
				query, err := regionalPlan.SQL(dialect.DuckDB, nil)
				require.NoError(t, err)
				rows, err := regional.texts(t.Context(), query)
				require.NoError(t, err)
				parts = append(parts, rows)
			}
			combined, err := plan.Finish(parts...)
			require.NoError(t, err)
			require.Equal(t, lines(result.Rows), lines(combined.Rows), "seed %d", seed)
		}
	}
	require.Greater(t, compared, 2000)
	require.Less(t, overflows, 3)
}

// exact spells a number as a fraction, and leaves other text alone.
func exact(cell *string) string {
	if cell == nil {
		return fmt.Sprint((*big.Rat)(nil))
	}
	if number, ok := new(big.Rat).SetString(*cell); ok {
		return number.String()
	}
	return strings.TrimSuffix(*cell, "+00") // A view gives an instant as a time in UTC.
}

func exactRows(rows metric.Rows) (spelled []string) {
	for _, row := range rows {
		line := ""
		for _, cell := range row {
			line += exact(cell) + " "
		}
		spelled = append(spelled, line)
	}
	return spelled
}
