// Package lake is the one package that touches Iceberg. DuckDB writes and reads
// the Parquet files; iceberg-go registers and lists them.
//
// The embedded catalog has no commit that spans tables. So a run commits its
// tables one by one and then, last, a row in the lake's runs table together
// with a record of every table's snapshot. Readers go through that record.
package lake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tributary/internal/config"
)

// Format is the version of the lake's layout and of the tables that can't be rebuilt.
const Format = 1

// VerifiedTag marks each table's snapshot in the last published run.
const VerifiedTag = "verified"

const (
	catalogName    = "tributary"
	recordProperty = "tributary.record"
)

// ErrNoLake means that no run has written the lake yet.
var ErrNoLake = errors.New("no lake")

// Place says where a lake is and which of its tables holds the record.
type Place struct {
	Name      string
	Dir       string // With Remote, it only holds copies of the files.
	Remote    *config.RemoteLake
	RunsTable string
	Pin       string // If set, the pinned run is read and not the last.
}

type record struct {
	Format    int               `json:"format"`
	Root      string            `json:"root"`
	Run       string            `json:"run,omitempty"`
	State     map[string]string `json:"state,omitempty"`
	Snapshots map[string]int64  `json:"snapshots"`
	// Pins holds the snapshots of earlier runs that stay readable, by name.
	Pins map[string]map[string]int64 `json:"pins,omitempty"`
}

// Lake reads one published run, whatever is committed meanwhile.
type Lake struct {
	*store
	runsTable string
	record    record
	runs      *Version
}

// Open opens a lake for reading.
func Open(ctx context.Context, place Place) (*Lake, error) {
	if _, err := os.Stat(filepath.Join(place.Dir, catalogFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNoLake, place.Dir)
	}
	return open(ctx, place, false)
}

func open(ctx context.Context, place Place, writable bool) (*Lake, error) {
	s, err := openStore(place.Dir, catalogName, writable)
	if err != nil {
		return nil, err
	}
	l := &Lake{store: s, runsTable: place.RunsTable, record: record{Format: Format, Root: s.dir, Snapshots: map[string]int64{}}}
	if err := l.readRecord(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	if place.Pin != "" {
		if l.record.Snapshots = l.record.Pins[place.Pin]; l.record.Snapshots == nil {
			return nil, errors.Join(fmt.Errorf("the lake in %s has no run pinned as %s", l.dir, place.Pin), l.Close())
		}
	}
	return l, nil
}

func (l *Lake) readRecord(ctx context.Context) error {
	tbl, err := l.load(ctx, l.runsTable)
	if err != nil || tbl == nil || tbl.Properties()[recordProperty] == "" {
		return err
	}
	if err := json.Unmarshal([]byte(tbl.Properties()[recordProperty]), &l.record); err != nil {
		return fmt.Errorf("read the record of %s: %w", l.dir, err)
	}
	if l.record.Format > Format {
		return fmt.Errorf("the lake in %s has format %d, and this Tributary reads up to %d: upgrade it", l.dir, l.record.Format, Format)
	}
	runs, err := l.version(ctx, tbl, tbl.CurrentSnapshot())
	l.runs = &runs
	return err
}

// Close releases the catalog.
func (l *Lake) Close() error { return l.db.Close() }

// Run returns the id of the last published run, or "" when there is none.
func (l *Lake) Run() string { return l.record.Run }

// State returns what the last published run left for the next.
func (l *Lake) State() map[string]string { return l.record.State }

// Tables lists the tables that can be read.
func (l *Lake) Tables() []string {
	names := slices.Collect(maps.Keys(l.record.Snapshots))
	if l.runs != nil {
		names = append(names, l.runsTable)
	}
	slices.Sort(names)
	return names
}

// Has reports whether a table can be read.
func (l *Lake) Has(name string) bool { return slices.Contains(l.Tables(), name) }

// Read returns a table as the record has it.
func (l *Lake) Read(ctx context.Context, name string) (Version, error) {
	if name == l.runsTable && l.runs != nil {
		return *l.runs, nil
	}
	tbl, err := l.load(ctx, name)
	if err != nil {
		return Version{}, err
	}
	if tbl == nil || tbl.SnapshotByID(l.record.Snapshots[name]) == nil {
		return Version{}, fmt.Errorf("the lake in %s has no published snapshot of %s", l.dir, name)
	}
	return l.version(ctx, tbl, tbl.SnapshotByID(l.record.Snapshots[name]))
}
