package lake

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"
)

func (b *bench) modes() map[string]fs.FileMode {
	modes := map[string]fs.FileMode{}
	require.NoError(b, fs.WalkDir(os.DirFS(b.place.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(b, err)
		info, err := entry.Info()
		modes[name] = info.Mode().Perm()
		return err
	}))
	return modes
}

func TestFilesStayFewAndPinnedRunsStayWhole(t *testing.T) {
	b := newBench(t)
	most := map[bool]int{}
	for n := range 60 {
		w := b.start()
		b.add(w, "bronze.log", "", fmt.Sprintf("select %d as n", n))
		b.draft(w, "gold.t", "", "select 0 as n").DropFrom("")
		b.add(w, "gold.t", "", fmt.Sprintf("select %d as n", n))
		if n == 3 {
			w.Pin("closed")
		}
		require.NoError(t, w.Compact(t.Context(), b.db))
		b.publish(w)
		most[n < 30] = max(most[n < 30], len(b.modes()))
	}
	require.LessOrEqual(t, most[false], most[true])
	require.Len(t, b.scanned("bronze.log", iceberg.AlwaysTrue{}), 60)
	require.Len(t, b.published("gold.runs"), 60)
	b.place.Pin = "closed"
	require.Equal(t, []string{"{'n': 3}"}, b.published("gold.t"))
	require.Len(t, b.published("bronze.log"), 4)
}

func TestAReaderOutlastsTheNextRun(t *testing.T) {
	b := newBench(t)
	replace := func(n int) {
		w := b.start()
		b.draft(w, "gold.t", "", "select 0 as n").DropFrom("")
		b.add(w, "gold.t", "", fmt.Sprintf("select %d as n", n))
		b.publish(w)
	}
	replace(1)
	replace(2)
	l, err := Open(t.Context(), b.place)
	require.NoError(t, err)
	replace(3)
	version, err := l.Read(t.Context(), "gold.t")
	require.NoError(t, err)
	n, err := b.db.Count(t.Context(), version.Select())
	require.NoError(t, err)
	require.EqualValues(t, 2, n)
	require.NoError(t, l.Close())
}

func TestOrphansGoAndOtherFilesStay(t *testing.T) {
	b := newBench(t)
	b.publish(b.start())
	data := filepath.Join(b.place.Dir, "gold", "runs", "data")
	require.NoError(t, os.WriteFile(filepath.Join(data, "killed.parquet"), nil, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(data, "notes.txt"), nil, 0o600))
	b.publish(b.start())
	require.NoFileExists(t, filepath.Join(data, "killed.parquet"))
	require.FileExists(t, filepath.Join(data, "notes.txt"))
}

func TestFilesArePrivateUnlessTheFolderIsShared(t *testing.T) {
	b := newBench(t)
	b.publish(b.start())
	for name, mode := range b.modes() {
		require.Zero(t, mode&0o077, name)
	}
	require.NoError(t, os.Chmod(b.place.Dir, 0o750|fs.ModeSetgid))
	w := b.start()
	b.add(w, "gold.t", "", "select 1 as n")
	b.publish(w)
	for name, mode := range b.modes() {
		if matched, _ := filepath.Match("gold/t/*/*", name); matched {
			require.EqualValues(t, 0o640, mode, name)
		}
	}
}

func TestACopyKeepsPinsAndColumnsThatChanged(t *testing.T) {
	b := newBench(t)
	for i, query := range []string{"select 'old' as a, ['gone'] as b, 'p' as period", "select 'new' as c, 'kept' as a, 'q' as period"} {
		w := b.start()
		b.add(w, "gold.t", "period", query)
		if i == 0 {
			w.Pin("closed")
		}
		b.publish(w)
	}
	remote, _ := newRemoteBench(t)
	back := newBench(t)
	for _, step := range [][2]*bench{{b, remote}, {remote, back}} {
		from, to := step[0], step[1]
		tables, err := Copy(t.Context(), from.place, to.place, 1<<28)
		require.NoError(t, err)
		require.Equal(t, 2, tables)
		require.Equal(t, b.published("gold.t"), to.published("gold.t"))
		require.Equal(t, []string{"[kept q new]"}, to.scanned("gold.t", iceberg.EqualTo(iceberg.Reference("period"), "q")))
		_, err = Copy(t.Context(), from.place, to.place, 1<<28)
		require.ErrorContains(t, err, "not empty")
	}
	back.place.Pin = "closed"
	require.Equal(t, []string{"{'a': old, 'b': [gone], 'period': p}"}, back.published("gold.t"))
}
