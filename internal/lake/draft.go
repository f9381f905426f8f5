package lake

import (
	"bytes"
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
	change     *change
	dataDir    string
	stageDir   string

	mutex sync.Mutex // Row writers finish side by side.
}

func (s *store) draft(ctx context.Context, def Definition, c *change, base *table.Snapshot, stageDir string) (*Draft, error) {
	before, err := s.version(def.Name, c.next, base)
	if err == nil {
		err = s.fetch(ctx, def.Name, c.next, before)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", def.Name, err)
	}
	before.schema = c.next.Schema()
	draft := &Draft{
		Version:    Version{schema: before.schema, files: slices.Clone(before.files)},
		Before:     before,
		definition: def,
		change:     c,
		dataDir:    filepath.Join(s.tableDir(def.Name), "data"),
		stageDir:   stageDir,
	}
	return draft, os.MkdirAll(draft.dataDir, 0o700)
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
	stage, err := os.MkdirTemp(d.stageDir, ".stage")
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
		if same, ok := d.replacedBy(staged, partition); ok {
			d.files = append(d.files, same)
			return nil
		}
		// Names are flat because engines disagree on escapes in partition folders.
		path := d.newPath()
		d.include(path, partition)
		return os.Rename(staged, path)
	})
}

// replacedBy finds a dropped file with the same bytes as a new one. Keeping it spares the table a commit.
func (d *Draft) replacedBy(staged, partition string) (dataFile, bool) {
	info, err := os.Stat(staged)
	for _, old := range d.Before.files {
		if err != nil || old.partition != partition || old.size != info.Size() || old.size > tinyFile*8 || slices.Contains(d.files, old) {
			continue
		}
		before, _ := os.ReadFile(old.path)
		if now, err := os.ReadFile(staged); err == nil && bytes.Equal(before, now) {
			return old, true
		}
	}
	return dataFile{}, false
}

// Delete removes the rows that meet a condition, and rewrites only the files that have some.
func (d *Draft) Delete(ctx context.Context, db *duck.DB, condition string) error {
	for _, file := range slices.Clone(d.files) {
		files := []dataFile{file}
		matches, err := db.Count(ctx, "select count(*) from ("+Version{d.schema, files}.Select()+") where "+condition)
		if err == nil && matches > 0 {
			err = d.rewrite(ctx, db, files, "("+condition+") is not true")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rewrite replaces files with their rows that meet a condition.
func (d *Draft) rewrite(ctx context.Context, db *duck.DB, files []dataFile, condition string) error {
	if _, err := d.Add(ctx, db, "select * from ("+Version{d.schema, files}.Select()+") where "+condition); err != nil {
		return err
	}
	d.files = slices.DeleteFunc(d.files, func(file dataFile) bool { return slices.Contains(files, file) })
	return nil
}

func (d *Draft) newPath() string { return filepath.Join(d.dataDir, uuid.NewString()+".parquet") }

func (d *Draft) include(path, partition string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.files = append(d.files, dataFile{path: path, partition: partition})
}
