package lake

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"tributary/internal/duck"
)

// Rows is one snapshot of another engine's table, ready for DuckDB.
type Rows struct {
	Select  string   // A query for exactly the snapshot's rows. Put it in parentheses.
	Files   []string // Every local file that Select reads, for duck.Confinement.
	Columns []Column // Of the snapshot's own schema, whatever the table's is now.
}

// Read prepares a snapshot for DuckDB, with delete files applied. The error is ErrNoSnapshot
// if it has expired.
//
// Local Parquet files are read in place. Files in an object store are copied to copiesDir, and so are
// the live rows of those with deletes. That folder holds row-level data, so it belongs in the table's
// region. Any number of tables and processes may share it; a copy that isn't read for two days is removed.
func (t *ForeignTable) Read(ctx context.Context, snapshotID int64, copiesDir string) (rows Rows, err error) {
	snapshot, err := t.Snapshot(snapshotID)
	if err != nil {
		return rows, err
	}
	if rows.Columns, err = t.Columns(t.SchemaOf(snapshot)); err != nil {
		return rows, err
	}
	r := snapshotReader{table: t.table, snapshot: snapshotID, columns: rows.Columns, started: time.Now()}
	if r.dir, err = filepath.Abs(copiesDir); err != nil {
		return rows, err
	}
	tasks, err := r.plan(ctx)
	if err != nil {
		return rows, fmt.Errorf("list the files of snapshot %d: %w", snapshotID, err)
	}
	var mu sync.Mutex
	byProjection := map[string][]string{}
	err = each(tasks, func(task table.FileScanTask) error {
		path, projection, err := r.prepare(ctx, task)
		if err != nil {
			return fmt.Errorf("read %s: %w", task.File.FilePath(), err)
		}
		mu.Lock()
		defer mu.Unlock()
		byProjection[projection] = append(byProjection[projection], path)
		return nil
	})
	if err != nil {
		return rows, err
	}
	selects := []string{"select " + projectionOf(rows.Columns, nil) + " where false"}
	if len(tasks) > 0 {
		selects = nil
	}
	for _, projection := range slices.Sorted(maps.Keys(byProjection)) {
		paths := slices.Sorted(slices.Values(byProjection[projection]))
		rows.Files = append(rows.Files, paths...)
		selects = append(selects, fmt.Sprintf("select %s from read_parquet(%s, hive_partitioning = false)", projection[strings.IndexByte(projection, 0)+1:], duck.Paths(paths)))
	}
	rows.Select = strings.Join(selects, " union all ")
	if !exists(r.dir) {
		return rows, nil
	}
	return rows, sweep(icebergio.LocalFS{}, r.dir, func(_ string, changed time.Time) bool { return r.started.Sub(changed) > cacheLife })
}

type snapshotReader struct {
	table    *table.Table
	snapshot int64
	columns  []Column
	dir      string
	started  time.Time
}

// plan returns one task for each file, where iceberg-go would split a large one.
func (r snapshotReader) plan(ctx context.Context) ([]table.FileScanTask, error) {
	split, err := r.table.Scan(table.WithSnapshotID(r.snapshot)).PlanFiles(ctx)
	var tasks []table.FileScanTask
	seen := map[string]bool{}
	for _, task := range split {
		if !seen[task.File.FilePath()] {
			seen[task.File.FilePath()] = true
			task.Start, task.Length = 0, task.File.FileSizeBytes()
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// prepare returns a local Parquet file with a task's rows, and how to select from it: the file's
// own layout, a zero byte, and a select list. DuckDB would cast all files of one call to the first one's types.
func (r snapshotReader) prepare(ctx context.Context, task table.FileScanTask) (path, projection string, err error) {
	if format := task.File.FileFormat(); format != iceberg.ParquetFile {
		return "", "", fmt.Errorf("it is in %s, and only Parquet can be read", format)
	}
	identity := fmt.Sprintln(r.table.Metadata().TableUUID(), task.File.FilePath(), task.File.FileSizeBytes())
	deletes := slices.Concat(task.DeleteFiles, task.EqualityDeleteFiles, task.DeletionVectorFiles)
	if len(deletes) == 0 {
		if path, err = r.local(ctx, task.File.FilePath(), identity); err != nil {
			return "", "", err
		}
		stored, err := storedColumns(path)
		if err != nil {
			return "", "", err
		}
		if r.linesUp(stored) {
			return path, fmt.Sprint(stored) + "\x00" + projectionOf(r.columns, stored), nil
		}
	}
	var applied []string
	for _, deleted := range deletes {
		applied = append(applied, deleted.FilePath())
	}
	slices.Sort(applied)
	path, err = r.copy(fmt.Sprintln(identity, applied, r.columns), func(path string) error { return r.spool(ctx, task, path) })
	return path, "\x00" + projectionOf(r.columns, r.columns), err
}

func (r snapshotReader) local(ctx context.Context, recorded, identity string) (string, error) {
	if !isLocal(recorded) {
		return r.copy(identity, func(path string) error { return download(ctx, r.table, dataFile{path: path, recorded: recorded}) })
	}
	storage, err := r.table.FS(ctx)
	if moved, ok := storage.(movedFS); ok {
		return filepath.Abs(moved.path(recorded))
	}
	return localPath("", recorded), err
}

// copy returns the file with some content, and has it written unless an earlier reader did.
func (r snapshotReader) copy(identity string, write func(path string) error) (string, error) {
	path := filepath.Join(r.dir, fmt.Sprintf("%x.parquet", sha256.Sum256([]byte(identity))))
	if os.Chtimes(path, r.started, r.started) == nil {
		return path, nil
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return "", err
	}
	return path, write(path)
}

// storedColumns returns nil for a file that doesn't carry Iceberg's field ids and types.
func storedColumns(path string) (_ []Column, err error) {
	in, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	layout, err := pqarrow.FromParquet(in.MetaData().Schema, &pqarrow.ArrowReadProperties{}, nil)
	if err != nil {
		return nil, err
	}
	if schema, unfit := table.ArrowSchemaToIceberg(layout, false, nil); unfit == nil {
		return columnsOf(schema.Fields()), nil
	}
	return nil, nil
}

// linesUp reports whether a cast of each stored column gives the right values. It doesn't where
// a struct has changed, or a column that the file lacks has a default or a partition's value.
func (r snapshotReader) linesUp(stored []Column) bool {
	return stored != nil && !slices.ContainsFunc(r.columns, func(wanted Column) bool {
		if have, ok := columnByID(stored, wanted.ID); ok {
			return !sameParts(have, wanted)
		}
		return r.isImplied(wanted.ID)
	})
}

func (r snapshotReader) isImplied(id int) bool {
	for _, schema := range r.table.Metadata().Schemas() {
		if field, _ := schema.FindFieldByID(id); field.InitialDefault != nil {
			return true
		}
	}
	return slices.ContainsFunc(r.table.Metadata().PartitionSpecs(), func(spec iceberg.PartitionSpec) bool {
		return len(spec.FieldsBySourceID(id)) > 0
	})
}

func sameParts(a, b Column) bool {
	return slices.EqualFunc(a.Parts, b.Parts, func(x, y Column) bool {
		return x.ID == y.ID && (a.Type != "struct" || x.Name == y.Name) && sameParts(x, y)
	})
}

func columnByID(columns []Column, id int) (Column, bool) {
	for _, column := range columns {
		if column.ID == id {
			return column, true
		}
	}
	return Column{}, false
}

// projectionOf matches by field id, so that a renamed column keeps its values.
func projectionOf(wanted, stored []Column) string {
	casts := make([]string, len(wanted))
	for i, column := range wanted {
		value := "null"
		if have, ok := columnByID(stored, column.ID); ok {
			value = duck.Identifier(have.Name)
		}
		casts[i] = fmt.Sprintf("cast(%s as %s) as %s", value, column.DuckType, duck.Identifier(column.Name))
	}
	return strings.Join(casts, ", ")
}

// spool has iceberg-go read a task, which is slower than DuckDB but knows all of Iceberg's rules.
func (r snapshotReader) spool(ctx context.Context, task table.FileScanTask, path string) (err error) {
	schema, batches, err := r.table.Scan(table.WithSnapshotID(r.snapshot)).ReadTasks(ctx, []table.FileScanTask{task})
	if err != nil {
		return err
	}
	out, err := os.CreateTemp(r.dir, "*.part")
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
			err = os.Rename(out.Name(), path)
		} else {
			err = errors.Join(err, os.Remove(out.Name()))
		}
	}()
	writer, err := pqarrow.NewFileWriter(schema, unclosed{out},
		parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false), parquet.WithMaxRowGroupLength(rowGroupRows)),
		pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	for batch, err := range batches {
		if err != nil {
			return err
		}
		err = writer.WriteBuffered(batch)
		if batch.Release(); err != nil {
			return err
		}
	}
	return writer.Close()
}

// unclosed keeps a Parquet writer from closing a file before it is synced.
type unclosed struct{ file *os.File }

func (u unclosed) Write(content []byte) (int, error) { return u.file.Write(content) }
