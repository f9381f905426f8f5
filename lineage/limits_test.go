package lineage_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage"
)

func TestLargeStatements(t *testing.T) {
	for _, large := range largeStatements {
		result, err := analyse(large.sql(large.n), lineage.Snowflake, nil)
		require.NoError(t, err, large.name)
		assert.Len(t, result.Edges, large.edges(large.n), large.name)
		assert.Empty(t, result.Unresolved, large.name)
	}
}

func TestNestingLimit(t *testing.T) {
	for _, form := range []struct{ start, open, middle, close string }{
		{"select ", "(", "a", ")"},
		{"select ", "f(", "a", ")"},
		{"select ", "[", "a", "]"},
		{"select ", "- ", "a", ""},
		{"select ", "case when a then ", "1", " end"},
		{"select ", "(select ", "a", ")"},
		{"", "select * from (", "select 1", ")"},
		{"", "with c as (", "select 1", ") select * from c"},
		{"", "begin ", "select 1;", " end;"},
		{"", "if a then ", "select 1;", " end if;"},
		{"", "explain ", "select 1", ""},
		{"from t", "", "", " |> where a"},
		{"select * from t", "", "", " unpivot (v for n in (a))"},
	} {
		nested := func(n int) string {
			return form.start + strings.Repeat(form.open, n) + form.middle + strings.Repeat(form.close, n)
		}
		_, err := analyse(nested(lineage.MaxNesting-1), lineage.BigQuery, nil)
		require.NoError(t, err, form)
		_, err = analyse(nested(100*lineage.MaxNesting), lineage.BigQuery, nil)
		require.ErrorContains(t, err, "nested more than 1000 levels deep", form)
	}
}

func TestSizeLimit(t *testing.T) {
	_, err := lineage.Parse("select 1"+strings.Repeat(" ", lineage.MaxBytes), lineage.Trino)
	assert.ErrorContains(t, err, "longer than 16 MiB")
}

func TestExplodingStarsAreOpaque(t *testing.T) {
	sql := "with c0 as (select a from t), " + joined(100, ", ", numbered("c%[2]d as (select *, * from c%[1]d)")) + " select * from c100"
	result, err := analyse(sql, lineage.Trino, nil)
	require.NoError(t, err)
	assert.True(t, result.Opaque)
	assert.Equal(t, []string{"the statement is too complex to follow"}, result.Unresolved)
}

func TestNoStatements(t *testing.T) {
	for _, sql := range []string{"", " \n", ";", "; ;", "-- only a comment", "\uFEFF"} {
		statements, err := lineage.Parse(sql, lineage.Postgres)
		require.NoError(t, err)
		assert.Empty(t, statements)
	}
}

func TestErrorPosition(t *testing.T) {
	_, err := lineage.Parse("select größe\nfrom übersicht 'secret'", lineage.Postgres)
	assert.Equal(t, &lineage.SyntaxError{
		Offset: 31, Line: 2, Column: 16, Message: "expected the end of the statement, found a literal",
	}, err)
}

func TestResolveConcurrently(t *testing.T) {
	statements, err := lineage.Parse("create table u as with c as (select * from t union all select * from t) select * from c", lineage.Trino)
	require.NoError(t, err)
	var group sync.WaitGroup
	for _, columns := range [][]string{nil, {"a"}, {"b", "c"}} {
		group.Go(func() {
			for range 200 {
				assert.Equal(t, columns, statements[0].Resolve(schemas{"t": columns}).Targets[0].Columns)
			}
		})
	}
	group.Wait()
}
