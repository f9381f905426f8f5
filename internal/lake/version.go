package lake

import (
	"context"
	"fmt"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"tributary/internal/duck"
)

// Version is the content of a table at one time.
type Version struct {
	schema *iceberg.Schema
	files  []dataFile
}

type dataFile struct {
	path      string // On this machine.
	recorded  string // As Iceberg has it; empty until committed.
	partition string
}

// Select returns a DuckDB query for the rows. It reads by field id, so files
// from before a column was added or dropped still line up.
func (v Version) Select() string {
	if len(v.files) == 0 {
		var columns []duck.Column
		for _, field := range v.schema.Fields() {
			columns = append(columns, duck.Column{Name: field.Name, Type: duckType(field.Type)})
		}
		return duck.Empty(columns)
	}
	columns := eachField(v.schema, func(_ string, field iceberg.NestedField) string {
		return fmt.Sprintf("%d: {name: %s, type: '%s', default_value: null}", field.ID, duck.Literal(field.Name), duckType(field.Type))
	})
	return fmt.Sprintf("select * from read_parquet(%s, hive_partitioning = false, schema = map {%s})", duck.Paths(v.Paths()), columns)
}

// Paths lists the data files.
func (v Version) Paths() []string {
	paths := make([]string, len(v.files))
	for i, file := range v.files {
		paths[i] = file.path
	}
	return paths
}

// version reads the manifests itself: a scan plan repeats files above 128 MiB.
func (s *store) version(ctx context.Context, tbl *table.Table, snapshot *table.Snapshot) (Version, error) {
	version := Version{schema: tbl.Schema()}
	if snapshot == nil {
		return version, nil
	}
	for _, schema := range tbl.Metadata().Schemas() {
		if snapshot.SchemaID != nil && schema.ID == *snapshot.SchemaID {
			version.schema = schema
		}
	}
	fs, err := tbl.FS(ctx)
	if err != nil {
		return version, err
	}
	manifests, err := snapshot.Manifests(fs)
	if err != nil {
		return version, err
	}
	for _, manifest := range manifests {
		if manifest.ManifestContent() != iceberg.ManifestContentData {
			return version, fmt.Errorf("snapshot %d has delete files, so another engine wrote it", snapshot.SnapshotID)
		}
		for entry, err := range manifest.Entries(fs, true) {
			if err != nil {
				return version, err
			}
			file := entry.DataFile()
			partition, _ := file.Partition()[iceberg.PartitionDataIDStart].(string)
			version.files = append(version.files, dataFile{rooted(s.dir, file.FilePath()), file.FilePath(), partition})
		}
	}
	return version, nil
}
