package lake

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/apache/iceberg-go/table"

	"tributary/internal/duck"
)

// Warehouse writes Iceberg tables as another engine would have, with commits in
// the past. The demo's shared tables are made this way.
type Warehouse struct {
	*store
	engine *duck.DB
	times  map[int64]time.Time // Of each snapshot.
	latest map[string]string   // Per table, its metadata file.
}

// Append is one commit.
type Append struct {
	Table   string // namespace.table
	Select  string // A DuckDB query for the rows. New columns evolve the schema.
	At      time.Time
	Summary map[string]string
	Tag     string // Moved to the new snapshot, if given.
}

// OpenWarehouse opens the catalog dir/catalog.db, or makes it.
func OpenWarehouse(ctx context.Context, dir, catalogName string) (*Warehouse, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &store{place: Place{Dir: dir}, dir: dir}
	if s.backend, err = openEmbedded(ctx, dir, catalogName, true); err != nil {
		return nil, err
	}
	engine, err := duck.Open(ctx)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return &Warehouse{store: s, engine: engine, times: map[int64]time.Time{}, latest: map[string]string{}}, nil
}

// Append commits rows. A table's commits must come in time order.
func (w *Warehouse) Append(ctx context.Context, c Append) error {
	columns, err := w.engine.Describe(ctx, c.Select)
	if err != nil {
		return fmt.Errorf("append to %s: %w", c.Table, err)
	}
	tbl, err := w.append(ctx, c, Definition{Name: c.Table, Columns: columns})
	if err != nil {
		return fmt.Errorf("append to %s: %w", c.Table, err)
	}
	if id := tbl.CurrentSnapshot().SnapshotID; w.times[id].IsZero() {
		w.times[id] = c.At
	}
	w.latest[c.Table] = rooted(w.dir, tbl.MetadataLocation())
	return nil
}

func (w *Warehouse) append(ctx context.Context, a Append, def Definition) (*table.Table, error) {
	c, err := w.ensure(ctx, def)
	if err != nil {
		return nil, err
	}
	draft, err := w.draft(ctx, def, c, nil, w.dir)
	if err != nil {
		return nil, err
	}
	if _, err := draft.Add(ctx, w.engine, a.Select); err != nil {
		return nil, err
	}
	var added []string
	for _, path := range draft.Paths() {
		added = append(added, location(path))
	}
	if err := c.transact(func(tx *table.Transaction) error { return tx.AddFiles(ctx, added, a.Summary, true) }); err != nil {
		return nil, err
	}
	if a.Tag != "" {
		c.tag(a.Tag, c.next.CurrentSnapshot().SnapshotID)
	}
	err = w.save(ctx, []*change{c})
	return c.base, err
}

// RenameColumn changes a table's schema, which makes no snapshot.
func (w *Warehouse) RenameColumn(ctx context.Context, name, from, to string) error {
	tbl, err := w.table(ctx, name)
	if err != nil || tbl == nil {
		return cmp.Or(err, ErrGone)
	}
	c := newChange(name, tbl)
	err = c.transact(func(tx *table.Transaction) error {
		return tx.UpdateSchema(true, false).RenameColumn([]string{from}, to).Commit()
	})
	if err != nil {
		return err
	}
	return w.save(ctx, []*change{c})
}

// Close gives the commits their times, which iceberg-go takes from the clock.
func (w *Warehouse) Close() error {
	errs := []error{w.engine.Close(), w.close()}
	for _, path := range w.latest {
		errs = append(errs, backdate(path, w.times))
	}
	return errors.Join(errs...)
}

func backdate(path string, times map[int64]time.Time) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	var metadata map[string]any
	if err := decoder.Decode(&metadata); err != nil {
		return err
	}
	for _, list := range []string{"snapshots", "snapshot-log"} {
		for _, entry := range metadata[list].([]any) {
			fields := entry.(map[string]any)
			if id, _ := fields["snapshot-id"].(json.Number).Int64(); !times[id].IsZero() {
				fields["timestamp-ms"] = times[id].UnixMilli()
			}
			metadata["last-updated-ms"] = fields["timestamp-ms"]
		}
	}
	delete(metadata, "metadata-log")
	if content, err = json.Marshal(metadata); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
