// Package lake is the one package that touches Iceberg. DuckDB writes and reads
// the Parquet files; iceberg-go registers and lists them.
//
// Not every catalog has a commit that spans tables. So a run is published by a row
// in the lake's runs table, committed together with a record of every table's
// snapshot. Readers go through that record.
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

	"github.com/apache/iceberg-go/table"

	"tributary/internal/config"
	"tributary/internal/duck"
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

func (p Place) String() string {
	if p.Remote != nil {
		return "the lake of " + p.Name
	}
	return "the lake in " + p.Dir
}

type record struct {
	Format    int               `json:"format"`
	Root      string            `json:"root"`
	Run       string            `json:"run,omitempty"`
	State     map[string]string `json:"state,omitempty"`
	Snapshots map[string]int64  `json:"snapshots"`
	// Pins holds the snapshots of earlier runs that stay readable, by name.
	Pins map[string]map[string]int64 `json:"pins"`
}

func (r record) next() record {
	r.Format, r.Snapshots, r.Pins = Format, maps.Clone(r.Snapshots), maps.Clone(r.Pins)
	return r
}

// Lake reads one published run, whatever is committed meanwhile.
type Lake struct {
	*store
	record  record
	hasRuns bool
}

// Open opens a lake for reading.
func Open(ctx context.Context, place Place) (*Lake, error) {
	if _, err := os.Stat(filepath.Join(place.Dir, catalogFile)); place.Remote == nil && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNoLake, place.Dir)
	}
	l, err := open(ctx, place, false)
	if err == nil && !l.hasRuns {
		return nil, errors.Join(fmt.Errorf("%w for %s", ErrNoLake, place.Name), l.Close())
	}
	return l, err
}

func open(ctx context.Context, place Place, writable bool) (*Lake, error) {
	if writable {
		if err := refuseFreshStart(place); err != nil {
			return nil, err
		}
	}
	s, err := openStore(ctx, place, writable)
	if err != nil {
		return nil, err
	}
	l := &Lake{store: s, record: record{Format: Format, Root: s.dir, Snapshots: map[string]int64{}, Pins: map[string]map[string]int64{}}}
	err = l.readRecord(ctx)
	if err == nil && place.Pin != "" {
		if l.record.Snapshots = l.record.Pins[place.Pin]; l.record.Snapshots == nil {
			err = fmt.Errorf("%s has no run pinned as %s", place, place.Pin)
		}
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// refuseFreshStart keeps a run from starting an empty lake beside one with a past, whose closed months it would forget.
func refuseFreshStart(place Place) error {
	tables, _ := fs.Glob(os.DirFS(place.Dir), "*/*/metadata")
	var cause string
	switch hasCatalog := exists(filepath.Join(place.Dir, catalogFile)); {
	case place.Remote != nil && hasCatalog:
		cause = "holds a lake, but `lakes` puts it elsewhere: move it there with `tributary backup` and `restore`"
	case place.Remote != nil || hasCatalog:
		return nil
	case exists(filepath.Join(place.Dir, cacheDir)):
		cause = "belongs to a lake that `lakes` no longer names: bring it here with `tributary backup` and `restore`"
	case tables != nil:
		cause = "has tables but no " + catalogFile + ": restore it from a backup"
	default:
		return nil
	}
	return &config.Error{Cause: fmt.Sprintf("%s %s, or delete the folder to start anew", place.Dir, cause)}
}

func (l *Lake) readRecord(ctx context.Context) error {
	tbl, err := l.table(ctx, l.place.RunsTable)
	if err != nil || tbl == nil || tbl.Properties()[recordProperty] == "" {
		return err
	}
	if err := json.Unmarshal([]byte(tbl.Properties()[recordProperty]), &l.record); err != nil {
		return fmt.Errorf("read the record of %s: %w", l.place, err)
	}
	if l.record.Format > Format {
		return fmt.Errorf("%s has format %d, and this Tributary reads up to %d: upgrade it", l.place, l.record.Format, Format)
	}
	l.hasRuns = true
	return nil
}

// Close releases the catalog.
func (l *Lake) Close() error { return l.close() }

// Run returns the id of the last published run, or "" when there is none.
func (l *Lake) Run() string { return l.record.Run }

// State returns what the last published run left for the next.
func (l *Lake) State() map[string]string { return l.record.State }

// Tables lists the tables that can be read.
func (l *Lake) Tables() []string {
	names := slices.Collect(maps.Keys(l.record.Snapshots))
	if l.hasRuns {
		names = append(names, l.place.RunsTable)
	}
	slices.Sort(names)
	return names
}

// Has reports whether a table can be read.
func (l *Lake) Has(name string) bool { return slices.Contains(l.Tables(), name) }

// Read returns a table as the record has it.
func (l *Lake) Read(ctx context.Context, name string) (Version, error) {
	tbl, version, err := l.published(ctx, name)
	if err != nil {
		return version, err
	}
	return version, l.fetch(ctx, name, tbl, version)
}

// Columns returns those of a table that can be read.
func (l *Lake) Columns(ctx context.Context, name string) ([]duck.Column, error) {
	_, version, err := l.published(ctx, name)
	if err != nil {
		return nil, err
	}
	return version.columns(), nil
}

// published returns a version whose files may not be on this machine.
func (l *Lake) published(ctx context.Context, name string) (*table.Table, Version, error) {
	tbl, err := l.table(ctx, name)
	if err != nil {
		return nil, Version{}, err
	}
	var snapshot *table.Snapshot
	if tbl != nil && name == l.place.RunsTable {
		snapshot = tbl.CurrentSnapshot()
	} else if tbl != nil {
		snapshot = tbl.SnapshotByID(l.record.Snapshots[name])
	}
	if snapshot == nil {
		return nil, Version{}, fmt.Errorf("%s has no published snapshot of %s", l.place, name)
	}
	version, err := l.version(name, tbl, snapshot)
	return tbl, version, err
}
