package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"tributary/internal/duck"
)

// Draft is the next version of a table. DuckDB can read it, so that checks run
// before anything is committed.
type Draft struct {
	Version
	// Before is what was published, under the draft's columns.
	Before Version

	definition Definition
	table      *table.Table
	dataDir    string

	mutex   sync.Mutex // Row writers finish side by side.
	written []string
}

func (s *store) draft(ctx context.Context, def Definition, base func(*table.Table) *table.Snapshot) (*Draft, error) {
	tbl, err := s.ensure(ctx, def)
	if err != nil {
		return nil, fmt.Errorf("prepare %s: %w", def.Name, err)
	}
	before, err := s.version(ctx, tbl, base(tbl))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", def.Name, err)
	}
	before.schema = tbl.Schema()
	draft := &Draft{
		Version:    Version{schema: before.schema, files: slices.Clone(before.files)},
		Before:     before,
		definition: def,
		table:      tbl,
		dataDir:    filepath.Join(s.tableDir(def.Name), "data"),
	}
	return draft, os.MkdirAll(draft.dataDir, 0o755)
}

// DropFrom removes the partitions from the given one on; "" removes all rows.
func (d *Draft) DropFrom(partition string) {
	d.files = slices.DeleteFunc(d.files, func(file dataFile) bool { return file.partition >= partition })
}

// KeepOnly removes every partition but these.
func (d *Draft) KeepOnly(partitions []string) {
	d.files = slices.DeleteFunc(d.files, func(file dataFile) bool { return !slices.Contains(partitions, file.partition) })
}

// Add writes a query's rows and returns their number. Columns match by name.
func (d *Draft) Add(ctx context.Context, db *duck.DB, query string) (rows int64, err error) {
	stage, err := os.MkdirTemp(d.dataDir, ".stage")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	target, partitioning := filepath.Join(stage, "rows.parquet"), ""
	if by := d.definition.PartitionedBy; by != "" {
		// Iceberg finds a file's partition in the column, so it must be written too.
		target = filepath.Join(stage, "rows")
		partitioning = fmt.Sprintf(", partition_by (%s), write_partition_columns true", duck.Identifier(by))
	}
	casts := eachField(d.schema, func(name string, field iceberg.NestedField) string {
		return fmt.Sprintf("cast(%s as %s) as %s", name, duckType(field.Type), name)
	})
	rows, err = db.Count(ctx, fmt.Sprintf(
		"copy (select %s from (%s\n)) to %s (format parquet, compression zstd, compression_level 1, field_ids %s%s)",
		casts, query, duck.Literal(target), fieldIDs(d.schema), partitioning,
	))
	if err != nil || rows == 0 {
		return 0, err
	}
	return rows, filepath.WalkDir(stage, func(staged string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		_, partition, _ := strings.Cut(strings.TrimPrefix(filepath.Dir(staged), stage), "=")
		// Names are flat because engines disagree on escapes in partition folders.
		path := d.newPath()
		d.include(path, partition)
		return os.Rename(staged, path)
	})
}

func (d *Draft) newPath() string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	path := filepath.Join(d.dataDir, uuid.NewString()+".parquet")
	d.written = append(d.written, path)
	return path
}

func (d *Draft) include(path, partition string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.files = append(d.files, dataFile{path: path, partition: partition})
}

// removeWritten deletes the files written for this draft, except those in keep.
func (d *Draft) removeWritten(keep []string) error {
	var errs []error
	for _, path := range d.written {
		if !slices.Contains(keep, path) {
			errs = append(errs, os.RemoveAll(path))
		}
	}
	d.written = nil
	return errors.Join(errs...)
}

// commit makes the main branch hold exactly the given files. It compares with
// main and not with the published run, since a killed run may have moved main.
func (s *store) commit(ctx context.Context, tbl *table.Table, files []dataFile, summary, properties iceberg.Properties) (*table.Table, error) {
	head, err := s.version(ctx, tbl, tbl.CurrentSnapshot())
	if err != nil {
		return nil, err
	}
	wanted := make(map[string]bool, len(files))
	for _, file := range files {
		wanted[location(file.path)] = true
	}
	var remove, add []string
	for _, file := range head.files {
		if !wanted[file.recorded] {
			remove = append(remove, file.recorded)
		}
		delete(wanted, file.recorded)
	}
	for _, file := range files {
		if wanted[location(file.path)] {
			add = append(add, location(file.path))
		}
	}
	if len(remove)+len(add) == 0 && tbl.CurrentSnapshot() != nil && head.schema.ID == tbl.Schema().ID {
		return tbl, nil
	}
	tx := tbl.NewTransaction()
	if err := tx.SetProperties(properties); err != nil {
		return nil, err
	}
	if len(remove) == 0 {
		err = tx.AddFiles(ctx, add, summary, true)
	} else {
		err = tx.ReplaceDataFiles(ctx, remove, add, summary)
	}
	if err != nil {
		return nil, err
	}
	return tx.Commit(ctx)
}
