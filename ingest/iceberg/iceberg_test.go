package iceberg

import (
	"bytes"
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"tributary/ingest/export"
	"tributary/internal/config"
	"tributary/internal/lake/standin"
)

func eventsIn(ctx context.Context, content []byte) (lines []string, err error) {
	var read eventFile
	events, err := new(Reader).collect(ctx, export.File{Content: bytes.NewReader(content)}, &read)
	for _, e := range events {
		text, _ := json.Marshal(e)
		lines = append(lines, fmt.Sprint(e.at.Format("2006-01-02 15:04:05.000 "), strings.Join(e.table, "/"), " ", strings.ReplaceAll(string(text), `"`, "")))
	}
	if read.Problem != "" {
		lines = append(lines, read.Problem)
	}
	return lines, err
}

func TestEvents(t *testing.T) {
	for name, want := range map[string][]string{
		"polaris.csv": {
			"2026-03-02 10:00:00.120 shop/orders {origin:polaris,action:update,outcome:done,principal:north_etl,snapshot_id:9007199254740993}",
			"2026-03-02 10:00:01.000 shop/orders {origin:polaris,action:move ref,outcome:done,principal:verifier,snapshot_id:9007199254740993}",
			"2026-03-02 10:00:02.000 shop/old/orders {origin:polaris,action:drop,outcome:done}",
		},
		"lakekeeper.ndjson": {
			"2026-03-02 10:00:00.000 shop/eu/orders {origin:lakekeeper,action:snapshot,outcome:done,principal:oidc~etl,role:loader,snapshot_id:9007199254740993}",
			"2026-03-02 10:00:01.000 shop/orders {origin:lakekeeper audit,action:commit,outcome:denied,principal:oidc~other}",
		},
	} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		got, err := eventsIn(t.Context(), content)
		require.NoError(t, err)
		require.Equal(t, want, got)

		rounded, err := eventsIn(t.Context(), bytes.ReplaceAll(content, []byte("9007199254740993"), []byte("9.0072E+15")))
		require.NoError(t, err)
		require.Contains(t, rounded[len(rounded)-1], `"9.0072E+15" is not a snapshot id`)
	}
}

func FuzzEveryEventNamesATable(f *testing.F) {
	for _, name := range []string{"polaris.csv", "lakekeeper.ndjson"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(f, err)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		events, _ := new(Reader).collect(t.Context(), export.File{Content: bytes.NewReader(content), Scratch: t.TempDir()}, new(eventFile))
		for _, e := range events {
			require.GreaterOrEqual(t, len(e.table), 2)
		}
	})
}

// readREST returns the tables that a first run finds.
func readREST(t *testing.T, uri string) (tables []string, unreachable error) {
	file := filepath.Join(t.TempDir(), config.FileName)
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "currency: EUR\ncatalogs: {lh: {type: rest, uri: %q}}", uri), 0o600))
	workspace, err := config.Load(file)
	require.NoError(t, err)
	r := &Reader{scope: scope{workspace, workspace.Catalogs[0], config.DefaultRegion}, past: &past{kept: map[item]bool{}}}
	unreachable, err = r.Read(t.Context(), func(row ...driver.Value) error {
		if row[6] == "state" {
			tables = append(tables, fmt.Sprint(row[5]))
		}
		return nil
	})
	require.NoError(t, err)
	return tables, unreachable
}

func TestTablesLoadSideBySideAndABrokenOneStopsNoOther(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{})
	var together sync.WaitGroup
	for i := range loadsAtOnce {
		server.Create("a bç.t" + fmt.Sprint(i))
		together.Add(1)
	}
	server.Intercept(func(r *http.Request) (fault standin.Fault) {
		if name, isLoad := standin.IsLoad(r); isLoad {
			together.Done()
			together.Wait()
			if strings.HasSuffix(name, "t0") {
				fault.Status = http.StatusForbidden
			}
		}
		return fault
	})
	tables, unreachable := readREST(t, server.URL)
	require.Len(t, tables, loadsAtOnce-1)
	require.ErrorContains(t, unreachable, "table a bç.t0")
}

func TestACatalogThatGoesDownIsNotAskedForEveryTable(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{})
	for i := range 5 * loadsAtOnce {
		server.Create(fmt.Sprint("a.t", i))
	}
	var (
		asked  sync.Map
		tables atomic.Int64
	)
	server.Intercept(func(r *http.Request) standin.Fault {
		name, isLoad := standin.IsLoad(r)
		if _, again := asked.LoadOrStore(name, true); isLoad && !again {
			tables.Add(1)
		}
		return standin.Fault{Drop: isLoad}
	})
	_, unreachable := readREST(t, server.URL)
	require.ErrorContains(t, unreachable, "the catalog is unavailable")
	require.LessOrEqual(t, tables.Load(), int64(3*loadsAtOnce))
}

func TestACatalogThatIgnoresTheParentIsListedOnce(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{})
	server.Create("a.t")
	server.Create("b.t")
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	flat := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.URL.RawQuery = ""
	}})
	defer flat.Close()
	tables, unreachable := readREST(t, flat.URL)
	require.NoError(t, unreachable)
	require.ElementsMatch(t, []string{"lh.a.t", "lh.b.t"}, tables)
}
