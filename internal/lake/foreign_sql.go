package lake

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	icebergio "github.com/apache/iceberg-go/io"
)

// listSQL reads the JDBC catalog's table directly: one query gives every table's
// metadata file, where a client would need the catalog's name and a query per table.
func (f *Foreign) listSQL(ctx context.Context, wanted Namespaces) (listings []Listing, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	defer cancel()
	rows, err := f.db.QueryContext(ctx, "select * from iceberg_tables order by table_namespace, table_name")
	if err != nil {
		return nil, fmt.Errorf("list the tables: %w", err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	// Old catalogs have neither views nor the column that tells them from tables.
	row, targets := map[string]*sql.NullString{"iceberg_type": {}}, make([]any, len(names))
	for i, name := range names {
		value := new(sql.NullString)
		row[strings.ToLower(name)], targets[i] = value, value
	}
	if row["metadata_location"] == nil || row["catalog_name"] == nil {
		return nil, errors.New("iceberg_tables is not the table of an Iceberg catalog")
	}
	catalogs := map[string]bool{}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		catalog, namespace := row["catalog_name"].String, splitNamespace(row["table_namespace"].String)
		catalogs[catalog] = true
		if row["iceberg_type"].String != "VIEW" && (f.endpoint.CatalogName == "" || f.endpoint.CatalogName == catalog) && wanted.Wants(namespace) {
			listings = append(listings, Listing{append(namespace, row["table_name"].String), row["metadata_location"].String})
		}
	}
	if name := f.endpoint.CatalogName; name != "" && len(catalogs) > 0 && !catalogs[name] {
		return nil, fmt.Errorf("the database has no table with `catalog_name` %q", name)
	}
	return listings, rows.Err()
}

// splitNamespace knows how iceberg-go stores a namespace with a dot in one of its parts.
func splitNamespace(stored string) (parts []string) {
	if encoded, ok := strings.CutPrefix(stored, "__iceberg_namespace_v1__:"); ok && json.Unmarshal([]byte(encoded), &parts) == nil {
		return parts
	}
	return strings.Split(stored, ".")
}

func (f *Foreign) logFromFile(ctx context.Context, listing Listing, known Revision) (*TableLog, error) {
	if listing.Location == known.File {
		return nil, nil // Every commit writes a new file.
	}
	content, err := f.readFile(ctx, listing.Location)
	if err != nil {
		return nil, err
	}
	log, err := ParseTableLog(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", listing.Location, err)
	}
	log.Revision.File = listing.Location
	return log, nil
}

func (f *Foreign) readFile(ctx context.Context, location string) ([]byte, error) {
	if isLocal(location) {
		return os.ReadFile(localPath(f.dir, location))
	}
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	defer cancel()
	files, err := icebergio.LoadFS(ctx, f.storage, location)
	if err != nil {
		return nil, err
	}
	file, err := files.Open(location)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	return content, errors.Join(err, file.Close())
}

// localPath prefers a file beside a SQLite catalog, so that a copied warehouse reads itself.
func localPath(catalogDir, recorded string) string {
	plain := strings.TrimPrefix(strings.TrimPrefix(recorded, "file://"), "file:")
	decoded, _ := url.PathUnescape(plain)
	paths := []string{decoded}
	if catalogDir != "" {
		paths = []string{rooted(catalogDir, recorded), decoded}
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return plain
}
