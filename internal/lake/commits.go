package lake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/klauspost/compress/gzip"
)

// TableLog is what one metadata file says of another engine's table.
type TableLog struct {
	UUID          string
	Location      string
	UpdatedAt     time.Time
	CurrentSchema int
	Snapshots     []Snapshot
	Schemas       map[int][]Field
	Refs          []Ref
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
	if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		if content, err = io.ReadAll(unpacked); err != nil {
			return nil, err
		}
	}
	metadata, err := table.ParseMetadataBytes(content)
	if err != nil {
		return nil, err
	}
	log := &TableLog{
		UUID: metadata.TableUUID().String(), Location: metadata.Location(),
		UpdatedAt: time.UnixMilli(metadata.LastUpdatedMillis()).UTC(), CurrentSchema: metadata.CurrentSchema().ID,
		Schemas: map[int][]Field{},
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
	return log, nil
}

// Listing is a table of a catalog and its current metadata file.
type Listing struct {
	Name []string // The namespace's parts, then the table.
	Path string
}

// ListSQLite lists the tables of a SQL catalog kept in a SQLite file, as
// PyIceberg and iceberg-go write it. It reads the JDBC catalog's table directly,
// since a client would need the catalog's name and might migrate its schema.
func ListSQLite(ctx context.Context, path string) (listings []Listing, err error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	db, err := openSQLite(path, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// A view's metadata is no table's; old catalogs have neither views nor the column.
	rows, err := db.QueryContext(ctx, `
		select table_namespace, table_name, metadata_location
		from (select *, 'TABLE' as iceberg_type from iceberg_tables)
		where coalesce(iceberg_type, 'TABLE') = 'TABLE' order by 1, 2`)
	if err != nil {
		return nil, fmt.Errorf("list the tables of %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var namespace, name, recorded string
		if err := rows.Scan(&namespace, &name, &recorded); err != nil {
			return nil, err
		}
		listings = append(listings, Listing{append(strings.Split(namespace, "."), name), localPath(filepath.Dir(path), recorded)})
	}
	return listings, rows.Err()
}

// localPath prefers a file beside the catalog, so that a copied warehouse reads itself.
func localPath(catalogDir, recorded string) string {
	plain := strings.TrimPrefix(strings.TrimPrefix(recorded, "file://"), "file:")
	decoded, _ := url.PathUnescape(plain)
	for _, path := range []string{rooted(catalogDir, recorded), decoded} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return plain
}
