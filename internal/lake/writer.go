package lake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/gofrs/flock"
)

const lockFile = "writer.lock"

// Writer is a lake open for one run. Only one exists at a time.
type Writer struct {
	*Lake
	run    string
	pin    string
	lock   *flock.Flock
	drafts map[string]*Draft
}

// OpenWriter creates the lake if need be, and locks it.
func OpenWriter(ctx context.Context, place Place, run string) (*Writer, error) {
	if err := os.MkdirAll(place.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(place.Dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another run is writing the lake in %s", place.Dir)
	}
	l, err := open(ctx, place, true)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	w := &Writer{Lake: l, run: run, lock: lock, drafts: map[string]*Draft{}}
	if err := os.MkdirAll(w.SpillDir(), 0o700); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// IsBusy reports whether a run is writing a lake.
func IsBusy(place Place) bool {
	lock := flock.New(filepath.Join(place.Dir, lockFile))
	locked, err := lock.TryRLock()
	return errors.Join(err, lock.Close()) == nil && !locked
}

// SpillDir is where DuckDB may overflow, so that a region's rows stay in its lake.
func (w *Writer) SpillDir() string { return filepath.Join(w.dir, ".spill") }

// Close deletes what was drafted and not committed, and unlocks the lake.
func (w *Writer) Close() error {
	return errors.Join(os.RemoveAll(w.SpillDir()), w.Discard(), w.closeWritable(), w.lock.Close())
}

// Discard drops every draft.
func (w *Writer) Discard() (err error) {
	for _, draft := range w.drafts {
		err = errors.Join(err, draft.removeWritten(nil))
	}
	clear(w.drafts)
	return err
}

// Draft starts a table's next version from its published one, or returns the
// draft already started.
func (w *Writer) Draft(ctx context.Context, def Definition) (*Draft, error) {
	if draft, ok := w.drafts[def.Name]; ok {
		return draft, nil
	}
	draft, err := w.draft(ctx, def, func(tbl *table.Table) *table.Snapshot {
		if def.Name == w.runsTable {
			return tbl.CurrentSnapshot()
		}
		return tbl.SnapshotByID(w.record.Snapshots[def.Name])
	})
	if err != nil {
		return nil, err
	}
	if id, ok := w.record.Snapshots[def.Name]; ok && draft.table.SnapshotByID(id) == nil {
		return nil, fmt.Errorf("snapshot %d of %s is published but gone: restore the lake in %s", id, def.Name, w.dir)
	}
	w.drafts[def.Name] = draft
	return draft, nil
}

// Pin keeps the run that is about to be published readable under a name, which
// also becomes a tag on its tables.
func (w *Writer) Pin(name string) { w.pin = name }

// Publish commits every draft as one run, leaves state for the next, and moves
// the verified tags. The runs table must have a draft with a new row.
func (w *Writer) Publish(ctx context.Context, state map[string]string) error {
	if w.record.Root != w.dir {
		if err := w.draftAll(ctx); err != nil {
			return err
		}
	}
	next := record{Format: Format, Root: w.dir, Run: w.run, State: state, Snapshots: maps.Clone(w.record.Snapshots), Pins: w.record.Pins}
	if w.pin != "" {
		next.Pins = map[string]map[string]int64{w.pin: next.Snapshots}
		maps.Copy(next.Pins, w.record.Pins)
	}
	if err := w.commitAll(ctx, next, func(string) bool { return true }); err != nil {
		return err
	}
	for _, name := range w.Tables() {
		if err := w.tag(ctx, name); err != nil {
			return fmt.Errorf("tag %s: %w", name, err)
		}
	}
	return nil
}

// Abandon ends a run that failed. It commits the runs table and the drafts that
// keep selects; the published run and the tags stay as they are.
func (w *Writer) Abandon(ctx context.Context, keep func(table string) bool) error {
	next := w.record
	next.Snapshots = maps.Clone(next.Snapshots)
	return w.commitAll(ctx, next, keep)
}

// draftAll lets a lake that was moved or copied record its new paths.
func (w *Writer) draftAll(ctx context.Context) error {
	for name := range w.record.Snapshots {
		if w.drafts[name] != nil {
			continue
		}
		version, err := w.Read(ctx, name)
		if err != nil {
			return err
		}
		tbl, err := w.load(ctx, name)
		if err != nil {
			return err
		}
		w.drafts[name] = &Draft{Version: version, table: tbl}
	}
	return nil
}

func (w *Writer) commitAll(ctx context.Context, next record, keep func(string) bool) error {
	for _, name := range slices.Sorted(maps.Keys(w.drafts)) {
		if name == w.runsTable || !keep(name) {
			continue
		}
		if err := w.commitDraft(ctx, name, nil); err != nil {
			return err
		}
		next.Snapshots[name] = w.drafts[name].table.CurrentSnapshot().SnapshotID
	}
	encoded, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if err := w.commitDraft(ctx, w.runsTable, iceberg.Properties{recordProperty: string(encoded)}); err != nil {
		return err
	}
	w.record, w.runs = next, &w.drafts[w.runsTable].Version
	return nil
}

func (w *Writer) commitDraft(ctx context.Context, name string, properties iceberg.Properties) error {
	draft := w.drafts[name]
	// From here on a failed commit may still have registered the files.
	if err := draft.removeWritten(draft.Paths()); err != nil {
		return err
	}
	tbl, err := w.rewind(ctx, name, draft.table)
	if err == nil {
		tbl, err = w.commit(ctx, tbl, draft.files, iceberg.Properties{"tributary.run": w.run}, properties)
	}
	if err != nil {
		return fmt.Errorf("commit %s: %w", name, err)
	}
	draft.table = tbl
	return nil
}

// rewind undoes what happened to a table outside a published run: commits by a
// killed run or another engine, and a move of the lake.
func (w *Writer) rewind(ctx context.Context, name string, tbl *table.Table) (*table.Table, error) {
	var updates []table.Update
	if here := location(w.tableDir(name)); tbl.Location() != here {
		updates = append(updates, table.NewSetLocationUpdate(here))
	}
	if id, ok := w.record.Snapshots[name]; ok && (tbl.CurrentSnapshot() == nil || tbl.CurrentSnapshot().SnapshotID != id) {
		updates = append(updates, setRef(table.MainBranch, table.BranchRef, id))
	}
	if len(updates) == 0 {
		return tbl, nil
	}
	return w.apply(ctx, tbl, updates...)
}

func (w *Writer) tag(ctx context.Context, name string) (err error) {
	var tbl *table.Table
	if draft := w.drafts[name]; draft != nil {
		tbl = draft.table
	} else if tbl, err = w.load(ctx, name); err != nil || tbl == nil {
		return err
	}
	id, ok := w.record.Snapshots[name]
	if !ok {
		id = tbl.CurrentSnapshot().SnapshotID
	}
	var updates []table.Update
	move := func(tag string, id int64) {
		if tagged := tbl.SnapshotByName(tag); tagged == nil || tagged.SnapshotID != id {
			updates = append(updates, setRef(tag, table.TagRef, id))
		}
	}
	move(VerifiedTag, id)
	for pin, snapshots := range w.record.Pins {
		if id, ok := snapshots[name]; ok {
			move(pin, id)
		}
	}
	if updates != nil {
		_, _, err = w.catalog.CommitTable(ctx, tbl.Identifier(), nil, updates)
	}
	return err
}
