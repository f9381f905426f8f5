package lake

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/lake/standin"
)

func init() { firstPause = 100 * time.Microsecond }

func newRemoteBench(t *testing.T) (*bench, *standin.Server) {
	server := standin.Start(t, standin.Options{ClientID: "id", ClientSecret: "secret"})
	file := filepath.Join(t.TempDir(), config.FileName)
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `{currency: EUR, sources: {s: {engine: trino, queries: q}},
  lakes: {group: {type: rest, uri: %q, credential: "id:secret"}}}`, server.URL), 0o600))
	workspace, err := config.Load(file)
	require.NoError(t, err)
	b := newBench(t)
	b.place.Remote = workspace.Lakes[config.Group]
	return b, server
}

// elsewhere is the same lake from another machine.
func (b *bench) elsewhere() *bench {
	other := *b
	other.place.Dir, other.runs = b.TempDir(), b.runs+1000
	return &other
}

func (b *bench) appendBoth(w *Writer, n int) {
	b.add(w, "gold.a", "", fmt.Sprintf("select %d as n", n))
	b.add(w, "gold.b", "", fmt.Sprintf("select %d as n", n))
}

func TestOfTwoMachinesTheSecondToCommitLoses(t *testing.T) {
	b, _ := newRemoteBench(t)
	for round := range 2 {
		other := b.elsewhere()
		first, second := b.start(), other.start()
		b.appendBoth(first, round)
		other.appendBoth(second, 99)
		b.publish(first)
		require.ErrorIs(t, second.Publish(t.Context(), nil), ErrOvertaken)
		require.NoError(t, second.Close())
	}
	require.Equal(t, []string{"{'n': 0}", "{'n': 1}"}, b.elsewhere().published("gold.a"))
	require.ElementsMatch(t, []string{"[0]", "[1]"}, b.scanned("gold.b", iceberg.AlwaysTrue{}))
}

func TestACatalogThatFailsMidCommitLeavesTheOldRunOrTheNew(t *testing.T) {
	b, server := newRemoteBench(t)
	random := rand.New(rand.NewPCG(1, 0))
	var want []string
	outcomes := map[string]int{}
	for n := 10; n < 50; n++ {
		w := b.start()
		b.appendBoth(w, n)
		fault := []standin.Fault{{Status: 500}, {Status: 503, After: true}, {Drop: true}, {Drop: true, After: true}}[random.IntN(4)]
		from, lasts := int32(1+random.IntN(7)), []int32{1, 1000}[random.IntN(2)]
		var seen atomic.Int32
		server.Intercept(func(*http.Request) standin.Fault {
			if at := seen.Add(1); at >= from && at < from+lasts {
				return fault
			}
			return standin.Fault{}
		})
		err := w.Publish(t.Context(), nil)
		require.NoError(t, w.Close())
		server.Intercept(nil)
		if lasts == 1 {
			require.NoError(t, err, "one fault is tried again")
			require.NoError(t, w.Leftover)
		}
		if _, openErr := Open(t.Context(), b.place); err != nil && openErr != nil {
			require.ErrorIs(t, openErr, ErrNoLake)
			continue
		}
		got := b.published("gold.a")
		if err == nil || len(got) > len(want) {
			want = append(want, fmt.Sprintf("{'n': %d}", n))
		}
		require.Equal(t, want, got)
		require.Equal(t, want, b.published("gold.b"))
		outcomes[fmt.Sprint(err == nil, w.Leftover == nil)]++
	}
	require.Len(t, outcomes, 3, "published, published with tags behind, and failed")
	b.publish(b.start())
	require.Len(t, b.scanned("gold.a", iceberg.AlwaysTrue{}), len(want))
	require.Len(t, b.scanned("gold.b", iceberg.AlwaysTrue{}), len(want))
}

func TestSomeoneElsesTableIsLeftAlone(t *testing.T) {
	b, _ := newRemoteBench(t)
	b.publish(b.start())
	other := b.elsewhere()
	other.place.Name = "eu"
	_, err := OpenWriter(t.Context(), other.place, "run")
	require.ErrorContains(t, err, "namespace_prefix")
}

func TestALakeIsNotForgottenWhenItsPlaceChanges(t *testing.T) {
	b, _ := newRemoteBench(t)
	b.publish(b.start())
	local := b.place
	local.Remote = nil
	_, err := OpenWriter(t.Context(), local, "run")
	require.ErrorContains(t, err, "no longer names")

	embedded := newBench(t)
	embedded.publish(embedded.start())
	moved := embedded.place
	moved.Remote = b.place.Remote
	_, err = OpenWriter(t.Context(), moved, "run")
	require.ErrorContains(t, err, "puts it elsewhere")

	require.NoError(t, os.Remove(filepath.Join(embedded.place.Dir, catalogFile)))
	_, err = OpenWriter(t.Context(), embedded.place, "run")
	require.ErrorContains(t, err, "no catalog.db")
}
