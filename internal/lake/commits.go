package lake

import (
	"bytes"
	"io"
	"maps"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
)

// TableLog is what one metadata file says of another engine's table.
type TableLog struct {
	Revision      Revision
	UUID          string
	Location      string
	UpdatedAt     time.Time
	CurrentSchema int
	Snapshots     []Snapshot
	Schemas       map[int][]Field
	Refs          []Ref
	InLake        bool // The table belongs to a lake of Tributary.
}

// Revision tells a table's metadata from its earlier and later ones.
type Revision struct {
	File    string `json:"file"`
	Updated int64  `json:"updated"`        // Some REST catalogs name no file, or always the same.
	ETag    string `json:"etag,omitempty"` // If the catalog gives one.
}

// Snapshot is one commit of data.
type Snapshot struct {
	ID       int64
	Parent   *int64
	SchemaID *int
	At       time.Time
	Summary  map[string]string // With the operation.
}

// Field is a top-level column.
type Field struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Ref is a branch or a tag.
type Ref struct {
	Name     string
	Type     string
	Snapshot int64
}

// ParseTableLog reads the content of a metadata file, gzipped or not.
func ParseTableLog(content []byte) (*TableLog, error) {
	metadata, err := parseMetadata(content)
	if err != nil {
		return nil, err
	}
	return logOf(metadata), nil
}

func parseMetadata(content []byte) (table.Metadata, error) {
	if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		if content, err = io.ReadAll(unpacked); err != nil {
			return nil, err
		}
	}
	return table.ParseMetadataBytes(content)
}

func logOf(metadata table.Metadata) *TableLog {
	log := &TableLog{
		UUID: metadata.TableUUID().String(), Location: metadata.Location(),
		UpdatedAt: time.UnixMilli(metadata.LastUpdatedMillis()).UTC(), CurrentSchema: metadata.CurrentSchema().ID,
		InLake:  metadata.Properties()[ownerProperty] != "",
		Schemas: map[int][]Field{}, Revision: Revision{Updated: metadata.LastUpdatedMillis()},
	}
	if metadata.TableUUID() == uuid.Nil {
		log.UUID = log.Location // Format 1 may have no id.
	}
	for _, s := range metadata.Snapshots() {
		summary := map[string]string{}
		if s.Summary != nil {
			maps.Copy(summary, s.Summary.Properties)
			summary["operation"] = string(s.Summary.Operation)
		}
		log.Snapshots = append(log.Snapshots, Snapshot{s.SnapshotID, s.ParentSnapshotID, s.SchemaID, time.UnixMilli(s.TimestampMs).UTC(), summary})
	}
	for _, schema := range metadata.Schemas() {
		for _, field := range schema.Fields() {
			log.Schemas[schema.ID] = append(log.Schemas[schema.ID], Field{field.Name, field.Type.String()})
		}
	}
	for name, ref := range metadata.Refs() {
		log.Refs = append(log.Refs, Ref{name, string(ref.SnapshotRefType), ref.SnapshotID})
	}
	return log
}
