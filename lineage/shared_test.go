package lineage_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage"
)

// publicCase is a statement from another project's tests. They are under their
// authors' licences, so they are kept outside the repository.
type publicCase struct {
	ID, Dialect, SQL string
	DefaultCatalog   string `json:"default_catalog"`
	DefaultSchema    string `json:"default_schema"`
	Schema           map[string][]string
	Expect           struct {
		Reads, Writes []string
		Columns       [][2]string
	}
}

func (c *publicCase) Table(name lineage.Name) lineage.Table {
	id := name.String()
	if len(name) == 1 && c.DefaultSchema != "" {
		id = c.DefaultSchema + "." + id
	}
	if strings.Count(id, ".") == 1 && c.DefaultCatalog != "" {
		id = c.DefaultCatalog + "." + id
	}
	id = strings.ToLower(strings.ReplaceAll(id, `"`, ""))
	return lineage.Table{ID: id, Columns: c.Schema[id]}
}

func publicCases(t testing.TB, pattern string) (cases []*publicCase) {
	paths, err := filepath.Glob(filepath.Join("..", "..", "shared", "lineage", "cases", pattern))
	require.NoError(t, err)
	if len(paths) == 0 {
		t.Skip("the public cases are not beside the repository")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			c := &publicCase{}
			require.NoError(t, json.Unmarshal([]byte(line), c))
			cases = append(cases, c)
		}
	}
	return cases
}

func TestPublicCases(t *testing.T) {
	cases := publicCases(t, "*.jsonl")
	rejected := 0
	for _, c := range cases {
		d := dialectNamed(t, c.Dialect)
		assertMaskKeepsLineage(t, c.SQL, d, c)
		statements, err := lineage.Parse(c.SQL, d)
		if err != nil {
			t.Logf("%s: %v", c.ID, err)
			rejected++
		}
		var reads, writes []string
		var edges [][2]string
		for _, s := range statements {
			result := s.Resolve(c)
			reads = append(reads, result.Reads...)
			for _, target := range result.Targets {
				writes = append(writes, target.ID)
			}
			for _, edge := range result.Edges {
				if edge.Role.Direct() {
					edges = append(edges, [2]string{strings.ToLower(dotted(edge.From)), strings.ToLower(dotted(edge.To))})
				}
			}
		}
		if c.Expect.Reads != nil {
			assert.ElementsMatch(t, c.Expect.Reads, reads, c.ID)
		}
		if c.Expect.Writes != nil {
			assert.ElementsMatch(t, c.Expect.Writes, writes, c.ID)
		}
		if c.Expect.Columns != nil {
			assert.ElementsMatch(t, c.Expect.Columns, edges, c.ID)
		}
	}
	// No engine checked the syntax fixtures, and a few are invalid.
	assert.LessOrEqual(t, rejected, len(cases)/500)
}
