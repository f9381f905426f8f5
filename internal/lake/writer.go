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
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/gofrs/flock"
)

const lockFile = "writer.lock"

// ErrBusy says that a run on this machine holds the lake.
var ErrBusy = errors.New("another run is writing")

// Writer is a lake open for one run. A lock allows one on each machine; of
// two on different machines, the second to commit gets ErrOvertaken.
type Writer struct {
	*Lake
	run     string
	pin     string
	started time.Time // By the file system's clock.
	lock    *flock.Flock

	drafts  map[string]*Draft
	drafted []string // Also those since discarded.
	// isUnsure says that a failed commit may have taken effect.
	isPublished, isUnsure bool
	// Leftover is what went wrong once the run was published. The next run mends it.
	Leftover error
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
		return nil, fmt.Errorf("%w %s", ErrBusy, place)
	}
	l, err := open(ctx, place, true)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	w := &Writer{Lake: l, run: run, lock: lock, drafts: map[string]*Draft{}}
	if embedded, ok := w.backend.(*sqlBackend); ok && place.Remote == nil {
		embedded.beforeCommit = w.seal
	}
	if err := errors.Join(os.RemoveAll(w.SpillDir()), os.MkdirAll(w.SpillDir(), 0o700)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	spill, err := os.Stat(w.SpillDir())
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	w.started = spill.ModTime()
	return w, nil
}

// IsBusy reports whether a run on this machine is writing a lake.
func IsBusy(place Place) bool {
	lock := flock.New(filepath.Join(place.Dir, lockFile))
	locked, err := lock.TryRLock()
	return errors.Join(err, lock.Close()) == nil && !locked
}

// SpillDir is where DuckDB may overflow, so that a region's rows stay in its lake.
func (w *Writer) SpillDir() string { return filepath.Join(w.dir, ".spill") }

// Close deletes what was drafted and not committed, and unlocks the lake.
func (w *Writer) Close() (err error) {
	if !w.isPublished && w.place.Remote == nil && !w.isUnsure {
		err = w.removeUncommitted(context.Background())
	}
	return errors.Join(err, os.RemoveAll(w.SpillDir()), w.close(), w.lock.Close())
}

// Discard drops every draft. Close removes their files.
func (w *Writer) Discard() { clear(w.drafts) }

// Draft starts a table's next version from its published one, or returns the
// draft already started.
func (w *Writer) Draft(ctx context.Context, def Definition) (*Draft, error) {
	if draft, ok := w.drafts[def.Name]; ok {
		return draft, nil
	}
	c, err := w.ensure(ctx, def)
	if err == nil {
		err = w.rewind(c)
	}
	if err != nil {
		return nil, fmt.Errorf("prepare %s: %w", def.Name, err)
	}
	base := c.next.SnapshotByID(w.record.Snapshots[def.Name])
	if def.Name == w.place.RunsTable {
		base = c.next.CurrentSnapshot()
	}
	draft, err := w.draft(ctx, def, c, base, w.SpillDir())
	if err == nil {
		w.drafts[def.Name], w.drafted = draft, append(w.drafted, def.Name)
	}
	return draft, err
}

// rewind undoes what happened to a table outside a published run: commits by a
// killed run or another engine, and a move of the lake.
func (w *Writer) rewind(c *change) error {
	if here := w.locationOf(c.name); w.place.Remote == nil && c.next.Location() != here {
		if err := c.apply(table.NewSetLocationUpdate(here)); err != nil {
			return err
		}
	}
	id, ok := w.record.Snapshots[c.name]
	switch head := c.next.CurrentSnapshot(); {
	case !ok || head != nil && head.SnapshotID == id:
		return nil
	case c.next.SnapshotByID(id) == nil:
		return fmt.Errorf("snapshot %d is published but gone: restore %s", id, w.place)
	default:
		return c.apply(setRef(table.MainBranch, table.BranchRef, id))
	}
}

// Pin keeps the run that is about to be published readable under a name, which
// also becomes a tag on its tables.
func (w *Writer) Pin(name string) { w.pin = name }

// Publish commits every draft as one run, leaves state for the next, moves the
// verified tags and removes what no run needs. The runs table must have a draft with a new row.
func (w *Writer) Publish(ctx context.Context, state map[string]string) error {
	next := w.record.next()
	next.Root, next.Run, next.State = w.dir, w.run, state
	if w.pin != "" {
		next.Pins[w.pin] = next.Snapshots
	}
	return w.publish(ctx, next)
}

func (w *Writer) publish(ctx context.Context, next record) error {
	undrafted := slices.DeleteFunc(w.Tables(), func(name string) bool { return w.drafts[name] != nil })
	if err := each(undrafted, func(name string) error { _, err := w.table(ctx, name); return err }); err != nil {
		return err
	}
	for _, name := range undrafted {
		tbl, version, err := w.published(ctx, name)
		if err != nil {
			return err
		}
		w.drafts[name] = &Draft{Version: version, change: newChange(name, tbl)}
		if err := w.rewind(w.drafts[name].change); err != nil {
			return err
		}
	}
	err := w.commitDrafts(ctx, next, true)
	if err != nil && !errors.Is(err, errTagsBehind) {
		return err
	}
	w.isPublished = true
	if w.Leftover = err; err == nil {
		if err := w.removeOrphans(ctx); err != nil {
			w.Leftover = fmt.Errorf("remove old files: %w", err)
		}
	}
	return nil
}

// Abandon ends a run that failed. It commits the runs table and the drafts that
// keep selects; the published run and the tags stay as they are.
func (w *Writer) Abandon(ctx context.Context, keep func(table string) bool) error {
	maps.DeleteFunc(w.drafts, func(name string, _ *Draft) bool { return name != w.place.RunsTable && !keep(name) })
	return w.commitDrafts(ctx, w.record.next(), false)
}

// snapshotDrafts gives every draft a snapshot, and notes it in snapshots.
func (w *Writer) snapshotDrafts(ctx context.Context, snapshots map[string]int64) error {
	err := each(slices.Collect(maps.Values(w.drafts)), func(d *Draft) error {
		if err := w.hold(ctx, d.change, d.files, w.run); err != nil {
			return fmt.Errorf("write %s: %w", d.change.name, err)
		}
		return nil
	})
	for name, d := range w.drafts {
		if err == nil && name != w.place.RunsTable {
			snapshots[name] = d.change.next.CurrentSnapshot().SnapshotID
		}
	}
	return err
}

func (w *Writer) commitDrafts(ctx context.Context, next record, isTagging bool) error {
	if err := w.snapshotDrafts(ctx, next.Snapshots); err != nil {
		return err
	}
	runs := w.drafts[w.place.RunsTable]
	encoded, err := json.Marshal(next)
	if err == nil {
		err = runs.change.apply(table.NewSetPropertiesUpdate(iceberg.Properties{recordProperty: string(encoded)}))
	}
	if err != nil {
		return err
	}
	changes := []*change{runs.change}
	for _, name := range slices.Sorted(maps.Keys(w.drafts)) {
		c := w.drafts[name].change
		if c != runs.change {
			changes = append(changes, c)
		}
		if isTagging {
			c.tag(VerifiedTag, c.next.CurrentSnapshot().SnapshotID)
			for pin, snapshots := range next.Pins {
				if id, ok := snapshots[name]; ok {
					c.tag(pin, id)
				}
			}
		}
		w.expire(c, next, isTagging)
	}
	err = w.save(ctx, changes)
	if err == nil || errors.Is(err, errTagsBehind) {
		w.record, w.hasRuns = next, true
	}
	w.isUnsure = errors.Is(err, errUnsure)
	return err
}
