package lake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go/table"

	"tributary/internal/config"
	"tributary/internal/duck"
)

// Copy writes a lake's published run and its pins into a place that has no lake,
// whole or not at all. It returns the number of tables. Rows are written again,
// not files copied, since a catalog gives columns ids of its own.
func Copy(ctx context.Context, from, to Place, memory int64) (tables int, err error) {
	source, err := Open(ctx, from)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	w, err := OpenWriter(ctx, to, source.Run())
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if w.hasRuns {
		return 0, &config.Error{Cause: to.String() + " is not empty, and a copy replaces nothing"}
	}
	db, err := duck.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.Limit(ctx, memory, w.SpillDir()); err != nil {
		return 0, err
	}

	next := record{Format: Format, Root: w.dir, Run: source.Run(), State: source.State(), Snapshots: map[string]int64{}, Pins: map[string]map[string]int64{}}
	copied := map[int64]int64{} // A snapshot that several pins share is written once.
	for _, pin := range append(slices.Sorted(maps.Keys(source.record.Pins)), "") {
		run, snapshots := *source, next.Snapshots
		if pin != "" {
			snapshots = map[string]int64{}
			run.record.Snapshots, run.hasRuns, next.Pins[pin] = source.record.Pins[pin], false, snapshots
		}
		for _, name := range run.Tables() {
			id := run.record.Snapshots[name]
			if _, ok := copied[id]; !ok || pin == "" {
				if copied[id], err = w.copyTable(ctx, db, &run, name); err != nil {
					return 0, fmt.Errorf("copy %s: %w", name, err)
				}
			}
			if name != to.RunsTable {
				snapshots[name] = copied[id]
			}
		}
	}
	if err := w.publish(ctx, next); err != nil {
		return 0, err
	}
	return len(w.Tables()), w.Leftover
}

// copyTable adds a snapshot to a table's draft, and returns its id.
func (w *Writer) copyTable(ctx context.Context, db *duck.DB, run *Lake, name string) (int64, error) {
	tbl, version, err := run.published(ctx, name)
	if err == nil {
		err = run.fetch(ctx, name, tbl, version)
	}
	if err != nil {
		return 0, err
	}
	def := definitionOf(name, tbl, version)
	draft, err := w.Draft(ctx, def)
	if err != nil {
		return 0, err
	}
	schema, err := def.schema()
	if err == nil {
		err = draft.change.evolve(schema)
	}
	if err != nil {
		return 0, err
	}
	draft.Version = Version{schema: draft.change.next.Schema()}
	for _, file := range version.files {
		if _, err := draft.Add(ctx, db, Version{version.schema, []dataFile{file}}.Select()); err != nil {
			return 0, err
		}
	}
	if err := w.hold(ctx, draft.change, draft.files, w.run); err != nil {
		return 0, err
	}
	return draft.change.next.CurrentSnapshot().SnapshotID, nil
}

func definitionOf(name string, tbl *table.Table, version Version) Definition {
	def := Definition{Name: name, Comment: tbl.Properties()["comment"], Columns: version.columns(), Meanings: map[string]string{}}
	for _, field := range version.schema.Fields() {
		def.Meanings[field.Name] = field.Doc
	}
	if spec := tbl.Spec(); spec.NumFields() > 0 {
		def.PartitionedBy = spec.Field(0).Name
	}
	return def
}
