package lineage_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage"
)

var rewrite = flag.Bool("rewrite", false, "replace the expectations in testdata with the actual results")

var dialects = []*lineage.Dialect{
	lineage.BigQuery, lineage.Snowflake, lineage.Databricks, lineage.Postgres, lineage.Trino, lineage.DuckDB,
}

// schemas is a catalog of tables by their dotted names.
type schemas map[string][]string

func (s schemas) Table(name lineage.Name) lineage.Table {
	return lineage.Table{ID: name.String(), Columns: s[name.String()]}
}

func dialectNamed(t testing.TB, name string) *lineage.Dialect {
	d, ok := lineage.DialectNamed(name)
	require.True(t, ok, "dialect %q", name)
	return d
}

// textCase is one paragraph of a file in testdata/cases:
//
//	# A comment.
//	COMMAND DIALECT [TABLE=COLUMN,COLUMN ...]
//	SQL
//	----
//	EXPECTED
//
// The command is lineage (direct edges), roles (every edge and mention) or mask.
type textCase struct {
	input, expected string
	command, sql    string
	dialect         *lineage.Dialect
	catalog         schemas
}

func readCases(t testing.TB, path string) (cases []textCase) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		c := textCase{catalog: schemas{}}
		c.input, c.expected, _ = strings.Cut(paragraph, "\n----\n")
		lines := strings.Split(c.input, "\n")
		for strings.HasPrefix(lines[0], "#") {
			lines = lines[1:]
		}
		header := strings.Fields(lines[0])
		c.command, c.dialect, c.sql = header[0], dialectNamed(t, header[1]), strings.Join(lines[1:], "\n")
		for _, schema := range header[2:] {
			table, columns, _ := strings.Cut(schema, "=")
			c.catalog[table] = strings.Split(columns, ",")
		}
		cases = append(cases, c)
	}
	return cases
}

func testFiles(t testing.TB, folder string) []string {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestCases(t *testing.T) {
	for _, path := range testFiles(t, "cases") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var rewritten []string
			for _, c := range readCases(t, path) {
				actual := string(c.dialect.Mask(nil, c.sql))
				if c.command != "mask" {
					actual = describe(c.sql, c.dialect, c.catalog, c.command == "roles")
				}
				rewritten = append(rewritten, c.input+"\n----\n"+actual)
				if !*rewrite {
					assert.Equal(t, c.expected, actual, c.input)
					assertMaskKeepsLineage(t, c.sql, c.dialect, c.catalog)
				}
			}
			if *rewrite {
				require.NoError(t, os.WriteFile(path, []byte(strings.Join(rewritten, "\n\n")+"\n"), 0o600))
			}
		})
	}
}

// eachLine visits the files of a folder that are named for a dialect and hold a statement on each line.
func eachLine(t testing.TB, folder string, visit func(sql string, d *lineage.Dialect)) {
	for _, path := range testFiles(t, folder) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		applicable := dialects
		if name := strings.TrimSuffix(filepath.Base(path), ".sql"); name != "all" {
			applicable = []*lineage.Dialect{dialectNamed(t, name)}
		}
		for line := range strings.Lines(string(text)) {
			if sql := strings.TrimSpace(line); sql != "" && !strings.HasPrefix(sql, "--") {
				for _, d := range applicable {
					visit(sql, d)
				}
			}
		}
	}
}

// Every table called src or src2 must be found as a read, so that nothing passes by being skipped.
func TestValidStatements(t *testing.T) {
	eachLine(t, "valid", func(sql string, d *lineage.Dialect) {
		statements, err := lineage.Parse(sql, d)
		if err != nil {
			t.Errorf("%s: %s\n%v", d.Name, sql, err)
			return
		}
		var reads []string
		for _, s := range statements {
			reads = append(reads, s.Resolve(nil).Reads...)
		}
		for _, word := range strings.FieldsFunc(sql, func(r rune) bool { return strings.ContainsRune(" (),;", r) }) {
			if (word == "src" || word == "src2") && !slices.Contains(reads, word) {
				t.Errorf("%s: %s\ndoes not read %s", d.Name, sql, word)
			}
		}
		assertMaskKeepsLineage(t, sql, d, nil)
	})
}

func TestInvalidStatements(t *testing.T) {
	eachLine(t, "invalid", func(sql string, d *lineage.Dialect) {
		for _, text := range []string{sql, string(d.Mask(nil, sql))} {
			if _, err := lineage.Parse(text, d); err == nil {
				t.Errorf("%s accepts: %s", d.Name, text)
			} else {
				assert.IsType(t, &lineage.SyntaxError{}, err)
				assert.NotContains(t, err.Error(), "secret")
			}
		}
	})
}

func assertMaskKeepsLineage(t testing.TB, sql string, d *lineage.Dialect, catalog lineage.Catalog) {
	t.Helper()
	masked := string(d.Mask(nil, sql))
	before, after := describe(sql, d, catalog, true), describe(masked, d, catalog, true)
	switch failed := strings.HasPrefix(after, "error"); {
	case failed != strings.HasPrefix(before, "error"), !failed && before != after && !strings.Contains(strings.ToLower(sql), "pivot"):
		t.Errorf("%s: masking changes the result\n%s\n%s\n\n%s\n%s", d.Name, sql, before, masked, after)
	case !failed && masked != string(d.Mask(nil, masked)):
		t.Errorf("%s: masking twice differs\n%s\n%s", d.Name, masked, d.Mask(nil, masked))
	}
}

func describe(sql string, d *lineage.Dialect, catalog lineage.Catalog, withRoles bool) string {
	statements, err := lineage.Parse(sql, d)
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, s := range statements {
		lines := describeResult(s.Resolve(catalog), withRoles)
		if len(lines) == 0 {
			lines = []string{"nothing"}
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return strings.Join(parts, "\n;\n")
}

var actionNames = strings.Fields(`insert overwrite update delete merge create-as refresh create-empty create-view
	alter-columns truncate drop rename swap`)

func describeResult(result lineage.Result, withRoles bool) (lines []string) {
	add := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(result.Reads != nil, "reads %s", strings.Join(result.Reads, ", "))
	for _, target := range result.Targets {
		line := actionNames[target.Action] + " " + target.ID
		for _, detail := range []struct {
			applies bool
			text    string
		}{
			{target.Other != nil, target.Other.String()},
			{target.Columns != nil, "(" + strings.Join(target.Columns, ", ") + ")"},
			{target.Temporary, "temporary"}, {target.Global, "global"},
			{target.IfNotExists, "if-not-exists"}, {target.Refreshable, "refreshable"},
		} {
			if detail.applies {
				line += " " + detail.text
			}
		}
		lines = append(lines, line)
	}
	add(result.IsQuery, "returns (%s)", strings.Join(result.Outputs, ", "))
	lines = append(lines, describeEdges(result.Edges, withRoles)...)
	var mentions []string
	for _, c := range result.Columns {
		mentions = append(mentions, dotted(c))
	}
	slices.Sort(mentions)
	add(withRoles && mentions != nil, "mentions %s", strings.Join(mentions, ", "))
	if use := result.Use; use != nil {
		add(use.Database != "", "use database %s", use.Database)
		add(use.SearchPath != nil, "use schemas %v", use.SearchPath)
		add(use.DropsTemporary, "drops temporary tables")
	}
	add(result.Opaque, "opaque")
	for _, note := range result.Unresolved {
		lines = append(lines, "unresolved: "+note)
	}
	return lines
}

func describeEdges(edges []lineage.Edge, withRoles bool) (lines []string) {
	var targets []string
	sources := map[string][]string{}
	for _, edge := range edges {
		if !withRoles && !edge.Role.Direct() {
			continue
		}
		to, from := dotted(edge.To), dotted(edge.From)
		if withRoles {
			from += " " + edge.Role.String()
		}
		if sources[to] == nil {
			targets = append(targets, to)
		}
		sources[to] = append(sources[to], from)
	}
	for _, to := range targets {
		slices.Sort(sources[to])
		lines = append(lines, to+" <- "+strings.Join(sources[to], ", "))
	}
	return lines
}

func dotted(c lineage.Column) string { return strings.TrimPrefix(c.Table+"."+c.Name, ".") }
