package main

import (
	"context"
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// workspace drives the command line in one folder.
type workspace struct {
	t   require.TestingT
	dir string
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) try(args ...string) (code int, stdout, stderr string) {
	var out, errOut strings.Builder
	code = execute(context.Background(), append(args, "--config", w.path("tributary.yaml")), nil, &out, &errOut)
	return code, out.String(), errOut.String()
}

func (w workspace) must(args ...string) string {
	code, stdout, stderr := w.try(args...)
	require.Zero(w.t, code, "%v: %s", args, stderr)
	return stdout
}

func (w workspace) rows(query string, flags ...string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(w.must(append([]string{"query", "--format", "csv", query}, flags...)...))).ReadAll()
	require.NoError(w.t, err)
	return rows[1:]
}

func (w workspace) write(name, content string) {
	require.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	require.NoError(w.t, os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w workspace) read(name string) string {
	content, err := os.ReadFile(w.path(name))
	require.NoError(w.t, err)
	return string(content)
}

// files lists those under a folder, relative to the workspace.
func (w workspace) files(dir string) (names []string) {
	require.NoError(w.t, fs.WalkDir(os.DirFS(w.dir), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// figures is everything in gold that must not depend on how the files arrived.
func (w workspace) figures() map[string][][]string {
	figures := map[string][][]string{}
	for _, table := range []string{
		"chargeback", "reconciliation", "table_lineage", "column_lineage", "table_cost",
		"table_usage", "column_usage", "table_freshness", "lineage_coverage",
		"budgets", "daily_cost", "recurring_statements", "unread_work", "product_cost", "idle_pools", "unallocated_cost",
	} {
		figures[table] = w.rows("select * from gold." + table + " order by all")
	}
	return figures
}

// shared returns a path in the material that lies beside the repository, or skips the test.
func shared(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "..", "..", "shared", name))
	require.NoError(t, err)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no %s beside the repository", filepath.Join("shared", name))
	}
	return path
}
