package lake

import (
	"context"
	"fmt"
	"slices"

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
	size      int64 // Once committed.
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

func (s *store) version(ctx context.Context, name string, tbl *table.Table, snapshot *table.Snapshot) (Version, error) {
	version := Version{schema: tbl.Schema()}
	if snapshot == nil {
		return version, nil
	}
	for _, schema := range tbl.Metadata().Schemas() {
		if snapshot.SchemaID != nil && schema.ID == *snapshot.SchemaID {
			version.schema = schema
		}
	}
	content, err := s.contentOf(ctx, tbl, snapshot)
	version.files = slices.Clone(content.files)
	for i, file := range version.files {
		version.files[i].path = s.dataPath(name, file.recorded)
	}
	return version, err
}

// content is what a snapshot, or one of its manifests, refers to.
type content struct {
	manifests []string
	files     []dataFile
}

// contentOf reads the manifests itself: a scan plan repeats files above 128 MiB.
func (s *store) contentOf(ctx context.Context, tbl *table.Table, snapshot *table.Snapshot) (content, error) {
	return s.remembered(snapshot.ManifestList, func() (all content, err error) {
		storage, err := tbl.FS(ctx)
		if err != nil {
			return all, err
		}
		manifests, err := snapshot.Manifests(storage)
		if err != nil {
			return all, err
		}
		for _, manifest := range manifests {
			if manifest.ManifestContent() != iceberg.ManifestContentData {
				return all, fmt.Errorf("snapshot %d has delete files, so another engine wrote it", snapshot.SnapshotID)
			}
			all.manifests = append(all.manifests, manifest.FilePath())
			if !manifest.HasAddedFiles() && !manifest.HasExistingFiles() {
				continue
			}
			own, err := s.remembered(manifest.FilePath(), func() (own content, err error) {
				for entry, err := range manifest.Entries(storage, true) {
					if err != nil {
						return own, err
					}
					file := entry.DataFile()
					partition, _ := file.Partition()[iceberg.PartitionDataIDStart].(string)
					own.files = append(own.files, dataFile{recorded: file.FilePath(), partition: partition, size: file.FileSizeBytes()})
				}
				return own, nil
			})
			if err != nil {
				return all, err
			}
			all.files = append(all.files, own.files...)
		}
		return all, nil
	})
}

func (s *store) remembered(path string, read func() (content, error)) (content, error) {
	if known, ok := s.manifests.Load(path); ok {
		return known.(content), nil
	}
	found, err := read()
	if err == nil {
		s.manifests.Store(path, found)
	}
	return found, err
}
