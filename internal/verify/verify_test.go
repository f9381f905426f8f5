package verify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/lake"
	"tributary/lineage"
)

// The table's name starts with a digit, and its contract knows it by another.
const (
	physicalName = "501_orders"
	someOrders   = `select id::bigint as id, net::decimal(18,2) as net, email, status, placed::date as placed, tags::varchar[] as tags, "order"::integer as "order" from (values
		(1, 10.00, 'ada@example.com', 'paid', '2026-03-01', ['a', 'b'], 7),
		(2, -5.50, 'bob@example.com', 'paid', '2026-03-08', ['a', 'a'], 7),
		(2, 3.25, 'N/A', 'a_b', '2026-03-09', [null], 2),
		(4, null, null, null, null, null, null)) as rows (id, net, email, status, placed, tags, "order")`
)

type bench struct {
	*testing.T
	Verifier
	dir     string
	catalog *lake.Foreign
	memo    Memo
	records []Record
	writer  string // Of every snapshot, if it is known.
	// meanwhile runs once, after the table is loaded.
	meanwhile func()
}

func newBench(t *testing.T) *bench {
	now := time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)
	b := &bench{T: t, dir: t.TempDir()}
	b.Verifier = Verifier{Started: now, Now: now, Memory: 256 << 20, Timeout: time.Minute, SpillDir: t.TempDir(), CopiesDir: t.TempDir()}
	b.asEngine(func(w *lake.Warehouse) error {
		return w.Append(t.Context(), lake.Append{Table: "shop." + physicalName, Select: someOrders, At: now.Add(-time.Hour)})
	})
	var err error
	b.catalog, err = lake.OpenForeign(t.Context(), &config.Config{}, config.Catalog{Endpoint: config.Endpoint{Type: config.SQLite}, Path: filepath.Join(b.dir, "catalog.db")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.catalog.Close()) })
	return b
}

func (b *bench) asEngine(work func(*lake.Warehouse) error) {
	warehouse, err := lake.OpenWarehouse(b.Context(), b.dir, "lh")
	require.NoError(b, err)
	require.NoError(b, work(warehouse))
	require.NoError(b, warehouse.Close())
}

func (b *bench) table() *lake.ForeignTable {
	table, err := b.catalog.Table(b.Context(), []string{"shop", physicalName})
	require.NoError(b, err)
	return table
}

func (b *bench) rename(from, to string) {
	b.asEngine(func(w *lake.Warehouse) error { return w.RenameColumn(b.Context(), "shop."+physicalName, from, to) })
}

// verify takes keys of the table and of the contract, in YAML's flow style.
func (b *bench) verify(dialect *lineage.Dialect, table, root string) Verdict {
	contracts, err := contract.Parse(fmt.Sprintf("{apiVersion: v3.1.0, version: 1.0.0, schema: [{name: orders, physicalName: %s, %s}], %s}", physicalName, table, root))
	require.NoError(b, err)
	verdict := b.Verify(b.Context(), Subject{
		Cover: contract.Cover{
			Table: "lh.shop." + physicalName, Contract: contracts[0], Terms: contracts[0].Tables[0], Server: contract.Server{Database: "my-db", Schema: "shop"},
		},
		Dialect: dialect, Memo: b.memo, Records: b.records,
		Principals: func(ctx context.Context, _ string) (map[int64]string, error) {
			return map[int64]string{b.table().Snapshots[0].ID: b.writer}, ctx.Err()
		},
		Load: func(ctx context.Context) (*lake.ForeignTable, error) {
			table := b.table()
			if meanwhile := b.meanwhile; meanwhile != nil {
				b.meanwhile = nil
				meanwhile()
			}
			return table, ctx.Err()
		},
	})
	require.NoError(b, verdict.Cause)
	if b.memo = verdict.Memo; verdict.Standing != nil {
		b.records = append(b.records, *verdict.Standing)
	}
	require.NotContains(b, fmt.Sprint(verdict.Checks, verdict.Reason), "@example", "a row's value got out")
	return verdict
}

// outcomes words the checks of one kind.
func outcomes(v Verdict, kind string) (all []string) {
	for _, c := range v.Checks {
		if c.Kind == kind && c.Claim != "the contract lists every column" {
			all = append(all, strings.TrimSuffix(c.Outcome+": "+c.Detail, ": "))
		}
	}
	return all
}

func TestColumnsAndLibraryRules(t *testing.T) {
	b := newBench(t)
	for property, want := range map[string]string{
		"name: id, required: true, unique: true":                                                                  "passed|failed: 1 row",
		"name: net, required: true, unique: true":                                                                 "failed: 1 row|passed",
		"name: id, primaryKey: true}, {name: status, primaryKey: true":                                            "passed|failed: 1 row|passed",
		"name: status, enum: [{value: paid}]":                                                                     "failed: 1 row",
		"name: order, logicalTypeOptions: {exclusiveMaximum: 7.4, minimum: 2.4}":                                  "passed|failed: 1 row",
		"name: net, logicalTypeOptions: {multipleOf: 0.5}":                                                        "failed: 1 row",
		"name: email, logicalTypeOptions: {format: email, minLength: 4, pattern: '^\\S+@'}":                       "failed: 1 row|failed: 1 row",
		"name: placed, logicalTypeOptions: {minimum: 2026-03-02}":                                                 "failed: 1 row",
		"name: email, logicalTypeOptions: {pattern: '(?<=a)b'}, required: true":                                   "failed: 1 row|could not run: DuckDB failed on it: invalid input error",
		"name: tags, logicalTypeOptions: {maxItems: 2, uniqueItems: true}, items: {required: true}":               "passed|failed: 1 row|failed: 1 row",
		"name: net, quality: [{metric: nullValues, mustBe: 0}]":                                                   "failed: it is 1",
		"name: net, quality: [{type: library, rule: nullCheck}]":                                                  "failed: it is 1",
		"name: net, quality: [{metric: nullValues, mustBeLessOrEqualTo: 25, unit: percent}]":                      "passed: it is 25%, 1 of 4",
		"name: net, quality: [{metric: nullValues, mustBeLessThan: 25, unit: percent}]":                           "failed: it is 25%, 1 of 4",
		"name: net, quality: [{metric: missingValues, arguments: {missingValues: [N/A, 10]}, mustBe: 2}]":         "passed: it is 2",
		"name: email, quality: [{metric: missingValues, arguments: {missingValues: [null, N/A]}, mustBe: 0}]":     "failed: it is 2",
		"name: status, quality: [{metric: invalidValues, arguments: {validValues: [paid, \"it's\"]}, mustBe: 0}]": "failed: it is 1",
		"name: order, quality: [{metric: duplicateValues, mustBeBetween: [0, 1]}]":                                "passed: it is 1",
		"name: id, quality: [{metric: rowCount, mustNotBeBetween: [1, 4]}]":                                       "failed: it is 4",
		"name: id, quality: [{metric: duplicateValues, arguments: {properties: [id]}, mustNotBe: 1}]":             "failed: it is 1",
		"name: id, quality: [{type: sql, query: 'select max({property}) from ${table}', mustBe: 4}]":              "passed: its value stays in the region",
	} {
		v := b.verify(lineage.BigQuery, "properties: [{"+property+"}]", "")
		require.Equal(t, want, strings.Join(append(outcomes(v, "column"), outcomes(v, "quality")...), "|"), property)
		require.Equal(t, strings.Contains(want, "failed"), v.Status == Broken, property)
	}
	require.Equal(t, []string{"passed: it is 0"}, outcomes(b.verify(lineage.Trino, "quality: [{metric: duplicateValues, mustBe: 0}]", ""), "quality"))
}

func TestRepeatsAreCountedHoweverKeysAreSpread(t *testing.T) {
	b := newBench(t)
	random, seen, rows := rand.New(rand.NewPCG(1, 2)), map[int64]bool{1: true, 2: true, 4: true}, 4
	for _, scale := range []int64{1, -3, 1 << 20, 1 << 56, -1 << 56} {
		var values []string
		for range 40 {
			id := random.Int64N(127) * scale
			seen[id], values, rows = true, append(values, fmt.Sprint(id)), rows+1
		}
		b.asEngine(func(w *lake.Warehouse) error {
			query := "select unnest([" + strings.Join(values, ", ") + "])::bigint as id"
			return w.Append(t.Context(), lake.Append{Table: "shop." + physicalName, Select: query, At: b.Now})
		})
		v := b.verify(lineage.Trino, "properties: [{name: id, unique: true}]", "")
		require.Equal(t, []string{fmt.Sprintf("failed: %d rows", rows-len(seen))}, outcomes(v, "column"))
	}
}

func TestARuleThatCannotRunIsListedAndBlocks(t *testing.T) {
	b := newBench(t)
	for rule, why := range map[string]string{
		"metric: entropy, mustBe: 0":                                                   "no metric of the standard",
		"metric: rowCount":                                                             "no condition",
		"metric: rowCount, mustBe: many":                                               "neither a number",
		"metric: nullValues, mustBe: 0":                                                "one of a column",
		"type: custom, engine: soda, implementation: x":                                "it is for soda",
		"query: 'select count(nope) from orders', mustBe: 0":                           `no column "nope"`,
		"query: 'select count(*) from orders where cast(email as int) > 0', mustBe: 0": "can't be converted",
		"query: 'select id from orders', mustBe: 1":                                    "exactly one row",
		"query: 'select max(email) from orders', mustBe: 1":                            "one number",
		"query: 'select max(id) from orders where false', mustBe: 0":                   "null",
		"query: 'select max(day_of_week(placed)) from orders', mustBe: 0":              "function day_of_week",
	} {
		v := b.verify(lineage.Trino, "quality: [{"+rule+"}]", "")
		require.Equal(t, Broken, v.Status, rule)
		require.Regexp(t, "could not run, as .*"+why, v.Reason, rule)
		require.Nil(t, v.Standing, rule)
	}
	v := b.verify(lineage.Trino, "quality: [{engine: soda, severity: warning}, {description: Be good.}]", "")
	require.Equal(t, Verified, v.Status)
	require.Len(t, outcomes(v, "quality"), 2)
}

func sqlRule(query string, want any) string {
	return fmt.Sprintf("quality: [{type: sql, query: %s, mustBe: %v}]", strconv.Quote(query), want)
}

func TestSQLKeepsTheMeaningOfItsDialect(t *testing.T) {
	b := newBench(t)
	const count = "select count(*) from {object} where "
	for dialect, queries := range map[*lineage.Dialect]map[string]any{
		lineage.Trino: {
			"select 7 / 2": 3,
			`select count(*) = 4 from "my-db".shop."501_orders" as o where o."order" > 0 or "order" is null;`:                        true,
			count + "concat(email, 'x') is null and greatest(id, net) is null":                                                       1,
			count + "date_diff('day', placed, current_date) <= 2":                                                                    2,
			count + "placed > date_add('day', -2, current_date) -- recent":                                                           1,
			count + "placed >= current_date - interval '2' day and extract(year from placed) = 2026":                                 2,
			count + "regexp_like(email, '@') and cardinality(tags) = 2":                                                              2,
			"with orders as (select id from orders where id > 1) select count(distinct orders.id) from orders":                       2,
			"with d (id) as (select id from {object} group by id having count(*) > 1) select count(*) from d join orders using (id)": 2,
			"select count(*) from orders cross join unnest(tags) as t (tag) where tag = 'a'":                                         3,
			"select count_if(net < 0) from (select * from orders where false) e":                                                     0,
		},
		lineage.BigQuery: {
			"select 7 / 2": 3.5,
			"select countif(status = \"paid\") from `my-db.shop.501_orders` # a comment":                               2,
			"select count(*) from `{project}.{dataset}.{table}` where `order` = 7":                                     2,
			"select count(*) from my-db.shop.{table}":                                                                  4,
			count + `regexp_contains(email, r'^\w+@') and safe_cast(status as int64) is null`:                          2,
			count + `status like 'a\\_b' or email like '\\_%'`:                                                         1,
			count + "date_diff(current_date(), placed, day) = 1 and placed > date_sub(current_date(), interval 3 day)": 1,
			"select cast('0.00001' as numeric) > 0":                                                                    true,
		},
		lineage.Snowflake: {
			count + "regexp_like(email, 'ada') or email rlike 'bob'":                       0,
			count + `email not rlike '\\w+@.*'`:                                            1,
			"select sum(iff(nvl(net, 0) <= 0, 1, 0)) from SHOP.\"501_ORDERS\"":             2,
			count + "datediff(day, placed, current_date()) = 9 and net::number(10,2) = 10": 1,
			count + "placed > dateadd('days', -2, current_timestamp())":                    1,
		},
		lineage.Databricks: {
			count + "email rlike 'bob' and datediff(current_date(), placed) = 2": 1,
			"select count(distinct id, status) from orders":                      3,
			count + "net <=> null and greatest(id, net) = 4":                     1,
		},
		lineage.Postgres: {
			count + "email ~ '@example' and email !~* '^ADA'":                    1,
			count + "concat(email, 'x') = 'x' and id / 3 = 1":                    1,
			"select count(*) filter (where net is distinct from 10) from orders": 3,
		},
		lineage.DuckDB: {count + "list_contains(tags, 'b')": 1},
	} {
		for query, want := range queries {
			v := b.verify(dialect, sqlRule(query, want), "customProperties: [{property: dataClass, value: aggregate}]")
			require.Equal(t, Verified, v.Status, "%s: %s: %s", dialect.Name, query, v.Reason)
		}
	}
}

func TestSQLReadsItsOwnTableAndNothingElse(t *testing.T) {
	b := newBench(t)
	secret, written := filepath.Join(t.TempDir(), "other.csv"), filepath.Join(t.TempDir(), "out.csv")
	require.NoError(t, os.WriteFile(secret, []byte("n\n1\n"), 0o600))
	for _, query := range []string{
		"select count(*) from customers", "select count(*) from other.orders", "select count(*) from orders where id in (select id from shop.refunds)",
		"select count(*) from read_csv('" + secret + "')", "select count(*) from '" + secret + "'", "select count(*) from glob('" + b.dir + "/*')",
		"select count(*) from duckdb_settings()", "select count(*) from information_schema.tables", "select count(*) from query('select 1')",
		"select count(*) from (describe orders)", "copy (select 1) to '" + written + "'", "delete from orders", "select 1; select 2",
		"create table t as select 1", "set memory_limit = '1TB'", "",
	} {
		for _, dialect := range []*lineage.Dialect{lineage.DuckDB, lineage.Trino} {
			v := b.verify(dialect, "quality: [{type: sql, query: "+strconv.Quote(query)+", mustBeGreaterOrEqualTo: 0}]", "")
			require.Contains(t, v.Reason, CouldNotRun, query)
		}
	}
	require.NoFileExists(t, written)

	b.Memory = 32 << 20
	require.Contains(t, b.verify(lineage.DuckDB, sqlRule("select len(list(range)) from range(50000000)", 0), "").Reason, "over 32 MiB of memory")
	b.Timeout = 300 * time.Millisecond
	require.Contains(t, b.verify(lineage.DuckDB, sqlRule("select count(*) from range(1000000000000) where hash(range) = 8", 0), "").Reason, "took over 300ms")
}

func TestAnSLAFindsItsColumnByLogicalNamesAndAgesWithoutAScan(t *testing.T) {
	b := newBench(t)
	const (
		table = "properties: [{name: day, physicalName: placed}]"
		slas  = `slaProperties: [{property: ly, value: 1, unit: d, element: orders.day}, {property: retention, value: 1, unit: w, element: orders.day},
			{property: frequency, value: 2, unit: h}, {property: latency, value: soon}, {property: availability, value: 99.9}]`
	)
	v := b.verify(lineage.Trino, table, slas)
	require.ElementsMatch(t, []string{
		"passed: it is 12h 0m old", "failed: it is 8d 12h old", "passed: it is 1h 0m old",
		"uncheckable: its value is no span of time", "uncheckable: a snapshot doesn't show it",
	}, outcomes(v, "sla"))
	require.Equal(t, []any{Verified, true}, []any{v.Status, v.Scanned})
	b.Now = b.Now.Add(13 * time.Hour)
	v = b.verify(lineage.Trino, table, slas)
	require.Equal(t, []any{Broken, false}, []any{v.Status, v.Scanned})
	require.Contains(t, b.verify(lineage.Trino, table, "slaProperties: [{property: latency, value: 9, element: orders.nope}]").Reason, CouldNotRun)

	recent := sqlRule("select count(*) from orders where placed >= current_date - interval '2' day", 1)
	require.Equal(t, Verified, b.verify(lineage.Trino, recent, "").Status)
	require.False(t, b.verify(lineage.Trino, recent, "").Scanned)
	b.Now = b.Now.Add(day)
	require.Equal(t, Broken, b.verify(lineage.Trino, recent, "").Status, "a rule that reads the clock is run again")
}

func TestSchemaChanges(t *testing.T) {
	b := newBench(t)
	const both = "properties: [{name: email, logicalType: string}, {name: status, physicalType: text}]"
	require.Equal(t, Verified, b.verify(lineage.Trino, both, "").Status)
	b.rename("email", "mail")
	require.Contains(t, b.verify(lineage.Trino, both, "").Reason, "it was renamed to mail")
	require.Contains(t, b.verify(lineage.Trino, "properties: [{name: mail}]", "").Reason, "its latest snapshot is from before that")
	b.rename("status", "email")
	b.rename("mail", "status")
	require.Contains(t, b.verify(lineage.Trino, both, "").Reason, "it is the former status, renamed")

	b = newBench(t)
	const one = "properties: [{name: email, logicalType: string}]"
	require.Equal(t, Verified, b.verify(lineage.Trino, one, "").Status)
	b.rename("email", "old_email")
	b.rename("status", "email")
	require.Contains(t, b.verify(lineage.Trino, one, "").Reason, "earlier rows have lost their values")
	b.records = nil
	require.Contains(t, b.verify(lineage.Trino, one, "").Reason, "taken its name since the latest snapshot")

	b = newBench(t)
	b.meanwhile = func() { b.rename("email", "mail") }
	v := b.verify(lineage.Trino, both, "")
	require.Equal(t, []any{Broken, false}, []any{v.Status, v.TagAgrees}, "a rename during the scan is seen before the tag moves")
}

func TestTheTagIsWithdrawnIfTheOnlySnapshotWasAStrangers(t *testing.T) {
	b := newBench(t)
	const terms = "customProperties: [{property: writerPrincipal, value: shop_etl}]"
	require.True(t, b.verify(lineage.Trino, "", terms).TagAgrees)
	b.writer = "mallory"
	v := b.verify(lineage.Trino, "", terms)
	require.Equal(t, Broken, v.Status)
	require.Nil(t, v.Standing)
	_, err := b.table().Resolve(lake.VerifiedTag)
	require.ErrorIs(t, err, lake.ErrNoSnapshot)
}

func TestTypes(t *testing.T) {
	for _, c := range []struct {
		dialect                    *lineage.Dialect
		logical, physical, iceberg string
		fits                       bool
	}{
		{lineage.Trino, "number", "DECIMAL(18, 2)", "decimal(18, 2)", true}, {lineage.Trino, "number", "decimal(18,2)", "decimal(18, 4)", false},
		{lineage.Trino, "number", "decimal(18,2)", "double", false}, {lineage.Trino, "integer", "integer", "long", false},
		{lineage.Snowflake, "integer", "NUMBER(38,0)", "long", true}, {lineage.BigQuery, "integer", "INT64", "int", true},
		{lineage.BigQuery, "number", "NUMERIC", "double", false}, {lineage.Trino, "", "timestamp(6) with time zone", "timestamp", false},
		{lineage.Trino, "", "timestamp(6) with time zone", "timestamptz", true}, {lineage.Trino, "string", "varchar(20)", "string", true},
		{lineage.Trino, "integer", "", "decimal(10, 2)", false}, {lineage.Trino, "string", "citext", "long", false}, {lineage.Trino, "date", "", "timestamp", false},
		{lineage.Databricks, "object", "struct<a: int, b: array<string>>", "struct", true},
	} {
		e := &examination{Subject: Subject{Dialect: c.dialect}}
		require.Equal(t, c.fits, e.fits(contract.Property{LogicalType: c.logical, PhysicalType: c.physical}, lake.Column{Type: c.iceberg}), "%v", c)
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add("select count(distinct a, b), cast(x as numeric), datediff(day, a, b) from `a.b` t where s ~ $$x$$ and r'\\'' like E'\\u00e9' and x::int")
	f.Fuzz(func(t *testing.T, query string) {
		for _, dialect := range []*lineage.Dialect{lineage.BigQuery, lineage.Snowflake, lineage.Databricks, lineage.Postgres, lineage.Trino} {
			if _, err := lineage.Parse(query, dialect); err == nil {
				translated, _ := translate(query, dialect, time.Time{}, func([]string) bool { return true })
				require.LessOrEqual(t, len(translated), 2*longestQuery)
			}
		}
	})
}
