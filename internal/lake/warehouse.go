package lake

import (
	"bytes"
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
	times  map[string][]time.Time // Per table, of each commit.
	latest map[string]string      // Per table, its metadata file.
}

// Append is one commit.
type Append struct {
	Table   string // namespace.table
	Select  string // A DuckDB query for the rows. New columns evolve the schema.
	At      time.Time
	Summary map[string]string
	Tag     string // Moved to the new snapshot, if given.
}

// OpenWarehouse makes a new catalog, dir/catalog.db.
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
	return &Warehouse{store: s, engine: engine, times: map[string][]time.Time{}, latest: map[string]string{}}, nil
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
	if len(tbl.Metadata().Snapshots()) > len(w.times[c.Table]) {
		w.times[c.Table] = append(w.times[c.Table], c.At)
	}
	w.latest[c.Table] = rooted(w.dir, tbl.MetadataLocation())
	return nil
}

func (w *Warehouse) append(ctx context.Context, a Append, def Definition) (*table.Table, error) {
	c, err := w.ensure(ctx, def)
	if err != nil {
		return nil, err
	}
	draft, err := w.draft(ctx, def, c, c.next.CurrentSnapshot(), w.dir)
	if err != nil {
		return nil, err
	}
	if _, err := draft.Add(ctx, w.engine, a.Select); err != nil {
		return nil, err
	}
	if err := w.hold(ctx, c, draft.files, a.Summary); err != nil {
		return nil, err
	}
	if a.Tag != "" {
		c.tag(a.Tag, c.next.CurrentSnapshot().SnapshotID)
	}
	err = w.save(ctx, []*change{c})
	return c.base, err
}

// Close gives the commits their times, which iceberg-go takes from the clock.
func (w *Warehouse) Close() error {
	errs := []error{w.engine.Close(), w.close()}
	for name, path := range w.latest {
		errs = append(errs, backdate(path, w.times[name]))
	}
	return errors.Join(errs...)
}

func backdate(path string, times []time.Time) error {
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
		for i, entry := range metadata[list].([]any) {
			entry.(map[string]any)["timestamp-ms"] = times[i].UnixMilli()
		}
	}
	metadata["last-updated-ms"] = times[len(times)-1].UnixMilli()
	delete(metadata, "metadata-log")
	if content, err = json.Marshal(metadata); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
