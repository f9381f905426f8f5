package lineage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func bracketed(e *Expr) string {
	words := []string{e.Text}
	for _, part := range e.Path {
		words[0] += "<" + part.Text + ">"
	}
	words[0] += map[ExprKind]string{StarExpr: "*", CaseExpr: "case"}[e.Kind]
	if e.Distinct {
		words = append(words, "distinct")
	}
	for _, arg := range e.Args {
		words = append(words, bracketed(arg))
	}
	if e.Filter != nil {
		words = append(words, "where", bracketed(e.Filter))
	}
	if len(words) == 1 {
		return words[0]
	}
	return "(" + strings.Join(words, " ") + ")"
}

var trees = map[string]string{
	`a - b - c * -d / 2`:                         `(- (- <a> <b>) (/ (* <c> (- <d>)) 2))`,
	`NOT a = 1 OR b AND c IS NOT NULL`:           `(or (not (= <a> 1)) (and <b> (not (is null <c>))))`,
	`a NOT BETWEEN 1 AND 2 AND b IN ('it''s')`:   `(and (not (between <a> 1 2)) (in <b> it's))`,
	`COUNT(DISTINCT T."A b") FILTER (WHERE x)`:   `(count distinct <T><A b> where <x>)`,
	`CASE a WHEN 1 THEN count(t.*) END`:          `(case (= <a> 1) (count <t>*) null)`,
	`CAST(t AT TIME ZONE 'UTC' AS date)::int`:    `(int (date (at time zone <t> UTC)))`,
	`EXTRACT(YEAR FROM d + INTERVAL '1' MONTH)`:  `(extract year (+ <d> (month 1)))`,
	`a || b || DATE '2026-01-31' /* comment */ `: `(|| (|| <a> <b>) (date 2026-01-31))`,

	`a +`:                           `line 1, column 4: expected an expression, found the end of the text`,
	`a, b`:                          `line 1, column 2: expected the end of the expression, found ","`,
	`a IN (SELECT 1)`:               `line 1, column 7: a subquery is not supported here`,
	`a COLLATE x`:                   `line 1, column 3: "collate" is not supported here`,
	`a LIKE 'x' ESCAPE '!'`:         `line 1, column 12: "escape" is not supported here`,
	`sum(a ORDER BY b)`:             `line 1, column 7: "order" is not supported here`,
	`sum(a) OVER (ORDER BY b DESC)`: `line 1, column 25: "desc" is not supported here`,
}

func TestExpressionTrees(t *testing.T) {
	for sql, want := range trees {
		e, err := ParseExpression(sql, Trino)
		got := fmt.Sprint(err)
		if err == nil {
			got = bracketed(e)
		}
		assert.Equal(t, want, got, sql)
	}
	_, err := ParseExpression("1"+strings.Repeat("+1", 1_000_000), Trino)
	assert.ErrorContains(t, err, "levels deep")
}

func TestRewriteReplacesTablesOnly(t *testing.T) {
	q, err := ParseQuery("with orders as (select * from orders where s = 'from a.b') select * from orders join A.B x using (id); -- End.", DuckDB)
	require.NoError(t, err)
	sql, err := q.Rewrite(func(table string) (string, error) { return "<" + table + ">", nil })
	require.NoError(t, err)
	assert.Equal(t, "with orders as (select * from <orders> AS orders where s = 'from a.b') select * from orders join <a.b> x using (id)", sql)

	for _, other := range []string{"select 1; select 2", "delete from t", "select 1) x, (select 2"} {
		_, err := ParseQuery(other, DuckDB)
		assert.Error(t, err, other)
	}
}

func TestMayRepeat(t *testing.T) {
	const join = "select o.id, l.line, o.total, l.qty, l.qty * o.rate as cost from orders o join lines l on l.order_id = o.id"
	for _, c := range []struct {
		sql, column, key string
		want             bool
	}{
		{"select * from orders", "total", "", false},
		{join, "total", "", true},
		{join, "total", "id", false},
		{join, "total", "id line", true},
		{join, "qty", "id line", false},
		{join, "cost", "line", false},
		{"with j(a, b, c, d) as (" + join + ") select * from j", "c", "b", true},
		{"select 1 as line, 2 as total union all select line, total from (" + join + ")", "total", "line", true},
		{"select o.id, sum(l.qty) as qty from orders o join lines l using (id) group by 1", "qty", "", false},
		{"select o.total, i.line from orders o, unnest(o.items) i(line)", "total", "line", true},
		{"select * from orders join lines using (id)", "total", "line", true},
	} {
		q, err := ParseQuery(c.sql, DuckDB)
		require.NoError(t, err)
		assert.Equal(t, c.want, q.MayRepeat(c.column, strings.Fields(c.key)), "%s by %q in %s", c.column, c.key, c.sql)
	}
}
