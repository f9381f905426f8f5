package lineage_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"tributary/lineage"
)

// privateForms are each dialect's ways to write a literal or a comment around the marker 7391.
var privateForms = map[*lineage.Dialect][]string{
	lineage.BigQuery: {`"z7391"`, `'a\'z7391'`, `'''a'z7391'''`, `"""a"z7391"""`, `r'\\z7391'`, `Rb"z7391"`, "1 #z7391\n", `0x7391`, `a-7391`},
	lineage.Snowflake: {
		`'a\'z7391'`, `$$a'z7391$$`, "1 //z7391\n", `x'7391'`, `@s/z7391`, `s3://z7391`, `identifier('a z7391')`,
	},
	lineage.Databricks: {`"z7391"`, `'a\'z7391'`, `r'\' || 'z7391'`, `7391L`, `7391BD`, `1 /* /* */ z7391 */`, "1 --\\\nz7391\n"},
	lineage.Postgres: {
		`E'a\'z7391'`, `'\' || 'z7391'`, `$t$a$$z7391$t$`, `U&'z7391'`, "E'a'\n'\\'z7391'", `1 /* /* */ z7391 */`, `1_7391`, "a+--z7391\n1",
	},
	lineage.Trino:  {`'\' || 'z7391'`, `U&'z7391'`, `X'7391'`},
	lineage.DuckDB: {`e'\'z7391'`, `$$z7391$$`},
}

var commonPrivateForms = []string{
	`$$z7391$$`, `$t$z7391$t$`, `'z7391'`, `'a''z7391'`, `7391`, `-7391.5`, `.7391`, `1e7391`, `1 /* z7391 */`, "1 -- z7391\n", `date '7391'`, `‘z7391’`,
}

func TestMaskLeavesNothingPrivate(t *testing.T) {
	for d, forms := range privateForms {
		for _, form := range append(forms, commonPrivateForms...) {
			for _, context := range []string{
				"select @ from t", "insert into t values (1, @)", "select a from t where b in (@) limit 5",
				"select f(a order by b, @) over (order by @)", "select a from t order by 1 limit 1, @",
				"select 1 order by 1 union select a, @", "select a from t group by a + @, f(1, @), @ + 1",
				"nonsense ) @ (", "do @", "execute immediate @", "use warehouse @", "set x = @",
			} {
				// Every prefix, since engines cut long statements off anywhere.
				sql := strings.ReplaceAll(context, "@", form)
				for end := range len(sql) + 1 {
					if masked := string(d.Mask(nil, sql[:end])); strings.Contains(masked, "7391") && !endsInOrdinal(sql[:end]) {
						t.Errorf("%s: %q gives %q", d.Name, sql[:end], masked)
					}
				}
			}
		}
	}
}

func TestNotesAndErrorsHoldNothingPrivate(t *testing.T) {
	const pivot = "(select * from t pivot (sum(x) for k in (@)))"
	for d, forms := range privateForms {
		for _, form := range append(forms, commonPrivateForms...) {
			for _, context := range []string{
				"select a @ @", "select a as @ from t, u", "select t.@ from t, u", "create @", "drop table t @",
				"execute immediate 'select '@", "do $$ begin @ end $$", "select * from t, u order by @, x + @",
				"select * from " + pivot + " a cross join " + strings.Replace(pivot, " t ", " u ", 1) + " b natural join " + pivot + " c",
				"copy t from stdin;\n1\tz7391\t@\n",
			} {
				sql := strings.ReplaceAll(context, "@", form)
				for line := range strings.Lines(describe(sql, d, nil, false)) {
					isMessage := strings.HasPrefix(line, "error") || strings.HasPrefix(line, "unresolved")
					if isMessage && strings.Contains(line, "7391") && (d == lineage.Postgres || !strings.HasPrefix(sql, "copy")) {
						t.Errorf("%s: %q gives %q", d.Name, sql, line)
					}
				}
			}
		}
	}
}

func TestMaskRemovesRowsAfterCopy(t *testing.T) {
	const sql = "COPY s.t (a, b) FROM stdin;\n1\tz7391\nupdate\tO'z7391\n-- z7391;\n\\.\nselect a from s.t"
	assert.Equal(t, "COPY s.t(a, b) FROM stdin; select a from s.t", string(lineage.Postgres.Mask(nil, sql)))
	for end := range len(sql) + 1 {
		assert.NotContains(t, string(lineage.Postgres.Mask(nil, sql[:end])), "7391")
		assertMaskKeepsLineage(t, sql[:end], lineage.Postgres, nil)
	}
}

// endsInOrdinal is true where cutting the text has turned a number into a GROUP BY ordinal.
func endsInOrdinal(sql string) bool {
	return strings.Contains(sql, "group by") && strings.HasSuffix(strings.TrimSpace(sql), "), 7391")
}

func TestMaskGivesOneShape(t *testing.T) {
	for _, group := range [][]string{
		{"select a+1 from t where b='x'", "select  a + 2.5\nfrom t /* c */ where b = -3 -- d"},
		{"select f(a,t.b[0])", "select f ( a , t . b [ 1 ] )"},
		{"select 1 where a in (1)", "select 1 where a in ('a', 'b', null, -4)"},
		{"select 1 where a in (date '1')", "select 1 where a in (date '1', date '2', date '3')"},
		{"select 1 where (a, b) in ((1, 2))", "select 1 where (a, b) in ((1, 2), (3, 4))"},
		{"insert into t values (1, 'a') returning a", "insert into t values (1, 'a'), (2, null), (-3, true) returning a"},
		{"insert into t values (1::int, f('a'))", "insert into t values (1::int, f('a')), (2::int, f('b'))"},
		{"select array[1]", "select array[1, 2, 3]"},
		{"values 1", "values 1, 2, 3"},
	} {
		for _, d := range dialects {
			assert.Equal(t, string(d.Mask(nil, group[0])), string(d.Mask(nil, group[1])), d.Name)
		}
	}
}

func TestMaskAppendsWithoutAllocating(t *testing.T) {
	const sql = "use 'a'; execute immediate 'select ''x'' from identifier(''t'') where a in (1, 2) order by 1'"
	buffer := append(make([]byte, 0, 1024), "kept "...)
	assert.Zero(t, testing.AllocsPerRun(10, func() { buffer = lineage.Snowflake.Mask(buffer[:5], sql) }))
	assert.Equal(t, "kept use a; execute immediate {select ? from t where a in (?) order by 1}", string(buffer))
}
