package benchmarks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/duck"
)

// floorSeconds is how long DuckDB takes to read the exports and write them once as Parquet.
func floorSeconds(b *testing.B, exports string) float64 {
	alike := map[[2]string][]string{} // By folder and reader.
	for _, file := range filesIn(b, exports) {
		key := [2]string{filepath.Dir(file), "read_csv"}
		if strings.Contains(filepath.Base(file), "json") {
			key[1] = "read_json"
		}
		alike[key] = append(alike[key], filepath.Join(exports, file))
	}
	db, err := duck.Open(b.Context())
	require.NoError(b, err)
	require.NoError(b, db.Exec(b.Context(), "set preserve_insertion_order = false"))
	target, started := duck.Literal(filepath.Join(b.TempDir(), "floor.parquet")), time.Now()
	for key, files := range alike {
		require.NoError(b, db.Exec(b.Context(), fmt.Sprintf("copy (from %s(%s, union_by_name = true)) to %s", key[1], duck.Paths(files), target)))
	}
	seconds := time.Since(started).Seconds()
	require.NoError(b, db.Close())
	return seconds
}
