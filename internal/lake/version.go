package lake

import (
	"encoding/json"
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
	size      int64 // Once committed.
}

// Select returns a DuckDB query for the rows. It reads by field id, so files
// from before a column was added or dropped still line up.
func (v Version) Select() string {
	if len(v.files) == 0 {
		return duck.Empty(v.columns())
	}
	columns := eachField(v.schema, func(_ string, field iceberg.NestedField) string {
		return fmt.Sprintf("%d: {name: %s, type: '%s', default_value: null}", field.ID, duck.Literal(field.Name), duckType(field.Type))
	})
	return fmt.Sprintf("select * from read_parquet(%s, hive_partitioning = false, schema = map {%s})", duck.Paths(v.Paths()), columns)
}

func (v Version) columns() (columns []duck.Column) {
	for _, field := range v.schema.Fields() {
		columns = append(columns, duck.Column{Name: field.Name, Type: duckType(field.Type)})
	}
	return columns
}

// Paths lists the data files.
func (v Version) Paths() []string {
	paths := make([]string, len(v.files))
	for i, file := range v.files {
		paths[i] = file.path
	}
	return paths
}

// listingProperty is the part of a snapshot's summary that lists its files, so that Tributary
// reads no manifests. Each costs a parse of its Avro schema, and a run would read hundreds.
const listingProperty = "tributary.files"

type listing struct {
	Folder string       `json:"folder"`
	Files  []listedFile `json:"files"`
}

type listedFile struct {
	Name      string `json:"n"`
	Partition string `json:"p,omitempty"`
	Size      int64  `json:"s"`
}

func listingOf(snapshot *table.Snapshot) (l listing, err error) {
	if snapshot.Summary == nil || snapshot.Summary.Properties[listingProperty] == "" {
		return l, fmt.Errorf("snapshot %d was written by another engine", snapshot.SnapshotID)
	}
	return l, json.Unmarshal([]byte(snapshot.Summary.Properties[listingProperty]), &l)
}

func (s *store) version(name string, tbl *table.Table, snapshot *table.Snapshot) (Version, error) {
	version := Version{schema: tbl.Schema()}
	if snapshot == nil {
		return version, nil
	}
	for _, schema := range tbl.Metadata().Schemas() {
		if snapshot.SchemaID != nil && schema.ID == *snapshot.SchemaID {
			version.schema = schema
		}
	}
	listed, err := listingOf(snapshot)
	for _, file := range listed.Files {
		version.files = append(version.files, dataFile{s.dataPath(name, file.Name), listed.Folder + file.Name, file.Partition, file.Size})
	}
	return version, err
}
