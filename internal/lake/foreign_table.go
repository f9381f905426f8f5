package lake

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"tributary/internal/config"
)

// MainBranch is the ref that writers commit to.
const MainBranch = table.MainBranch

// ErrNoSnapshot says that a table has no such ref, or that a snapshot has expired.
var ErrNoSnapshot = errors.New("no such snapshot")

// ErrNoStorage says that a table's metadata file was handed over without a way to its rows.
var ErrNoStorage = errors.New("only the table's metadata is here")

// ForeignTable is a table of another engine's catalog, as it was when it was loaded.
// Resolve turns a ref into a snapshot, and Read turns a snapshot into DuckDB SQL.
// Any goroutine may use it.
type ForeignTable struct {
	*TableLog
	table   *table.Table
	catalog *Foreign // Nil for a table opened from its file.
	row     sqlRow   // In a SQL catalog.
}

// sqlRow is a row of iceberg_tables.
type sqlRow struct{ catalog, namespace, name, location string }

// Table loads a table by its namespace's parts and its name. Case matters only between
// two tables that differ in nothing else. The error is ErrGone if there is no such table.
func (f *Foreign) Table(ctx context.Context, name []string) (*ForeignTable, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	defer cancel()
	if f.db != nil {
		return f.tableFromSQL(ctx, name)
	}
	t, err := f.tableFromREST(ctx, name)
	if !errors.Is(err, ErrGone) && !errors.Is(err, catalog.ErrNoSuchNamespace) {
		return t, err
	}
	listings, _ := f.listREST(ctx, anyCase(name[:len(name)-1])) // What can't be listed is as good as gone.
	for _, listing := range listings {
		if slices.EqualFunc(listing.Name, name, strings.EqualFold) {
			return f.tableFromREST(ctx, listing.Name)
		}
	}
	return nil, ErrGone
}

// anyCase wants one namespace, however it is spelt.
type anyCase []string

func (a anyCase) Wants(namespace []string) bool {
	return slices.EqualFunc(a, namespace, strings.EqualFold)
}

func (a anyCase) WantsBelow(namespace []string) bool {
	return len(namespace) < len(a) && a[:len(namespace)].Wants(namespace)
}

func (f *Foreign) tableFromREST(ctx context.Context, name []string) (t *ForeignTable, err error) {
	err = f.signedIn(ctx, func(server catalog.Catalog) error {
		tbl, err := server.LoadTable(ctx, name)
		if err == nil {
			t = newForeignTable(tbl)
			t.catalog = f
		}
		return err
	})
	return t, err
}

func (f *Foreign) tableFromSQL(ctx context.Context, name []string) (_ *ForeignTable, err error) {
	namespace, last := name[:len(name)-1], name[len(name)-1]
	rows, err := f.db.QueryContext(ctx, `
		select catalog_name, table_namespace, table_name, metadata_location from iceberg_tables
		where lower(table_name) = lower($1) and metadata_location is not null`, last)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	var exact, alike []sqlRow
	for rows.Next() {
		var row sqlRow
		if err := rows.Scan(&row.catalog, &row.namespace, &row.name, &row.location); err != nil {
			return nil, err
		}
		switch stored := splitNamespace(row.namespace); {
		case f.endpoint.CatalogName != "" && f.endpoint.CatalogName != row.catalog:
		case row.name == last && slices.Equal(stored, namespace):
			exact = append(exact, row)
		case anyCase(namespace).Wants(stored):
			alike = append(alike, row)
		}
	}
	if exact == nil {
		exact = alike
	}
	switch {
	case rows.Err() != nil:
		return nil, rows.Err()
	case len(exact) == 0:
		return nil, ErrGone
	case len(exact) > 1:
		return nil, fmt.Errorf("the database has %d tables named %s: set `catalog_name`", len(exact), strings.Join(name, "."))
	}
	row := exact[0]
	content, err := f.readFile(ctx, row.location)
	if err != nil {
		return nil, err
	}
	file := row.location
	if isLocal(file) {
		file = localPath(f.dir, file)
	}
	t, err := parseForeignTable(name, file, content, f.storage)
	if err == nil {
		t.catalog, t.row = f, row
	}
	return t, err
}

// OpenTableFile loads a table from a metadata file on this machine, without its catalog. Such a
// table can't be tagged, and its rows in an object store are read only if storage has settings.
func OpenTableFile(path string, storage map[string]config.Secret) (*ForeignTable, error) {
	content, err := os.ReadFile(path)
	settings := iceberg.Properties{}
	for name, secret := range storage {
		if err == nil {
			settings[name], err = secret.Reveal()
		}
	}
	if err != nil {
		return nil, err
	}
	return parseForeignTable(nil, path, content, settings)
}

// parseForeignTable takes no name for a table without a catalog.
func parseForeignTable(name []string, file string, content []byte, storage iceberg.Properties) (*ForeignTable, error) {
	metadata, err := parseMetadata(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	open := sync.OnceValues(func() (icebergio.IO, error) {
		switch home := metadata.Location(); {
		case isLocal(home) && !exists(localPath("", home)) && !exists(filepath.Join(filepath.Dir(filepath.Dir(file)), "data")) && name == nil:
			return nil, fmt.Errorf("%w: %s is not on this machine", ErrNoStorage, home)
		case isLocal(home):
			return movedFS{from: trimmed(home), to: filepath.Dir(filepath.Dir(file))}, nil
		case name == nil && len(storage) == 0:
			return nil, fmt.Errorf("%w: its rows are in %s, and the catalog has no `storage` settings", ErrNoStorage, home)
		default:
			return icebergio.LoadFS(context.Background(), storage, home)
		}
	})
	return newForeignTable(table.New(name, metadata, file, func(context.Context) (icebergio.IO, error) { return open() }, nil)), nil
}

func newForeignTable(tbl *table.Table) *ForeignTable {
	t := &ForeignTable{TableLog: logOf(tbl.Metadata()), table: tbl}
	t.Revision.File = tbl.MetadataLocation()
	return t
}

// Resolve returns the snapshot that a branch or tag points at, or ErrNoSnapshot.
func (t *ForeignTable) Resolve(ref string) (Snapshot, error) {
	snapshot := t.table.SnapshotByName(ref)
	if snapshot == nil && ref == MainBranch {
		snapshot = t.table.CurrentSnapshot()
	}
	if snapshot == nil {
		return Snapshot{}, fmt.Errorf("%w: the table has no ref %q", ErrNoSnapshot, ref)
	}
	return t.Snapshot(snapshot.SnapshotID)
}

// Snapshot returns a snapshot by its id, or ErrNoSnapshot.
func (t *ForeignTable) Snapshot(id int64) (Snapshot, error) {
	for _, snapshot := range t.Snapshots {
		if snapshot.ID == id {
			return snapshot, nil
		}
	}
	return Snapshot{}, fmt.Errorf("%w: the table no longer has snapshot %d", ErrNoSnapshot, id)
}

// SchemaOf returns the id of the schema that a snapshot was written under.
func (t *ForeignTable) SchemaOf(snapshot Snapshot) int {
	if snapshot.SchemaID == nil {
		return t.CurrentSchema // Format 1 need not say.
	}
	return *snapshot.SchemaID
}

func isLocal(location string) bool {
	return !strings.Contains(location, "://") || strings.HasPrefix(location, "file:")
}

// movedFS reads a table on this machine. It prefers the files beside the table's
// metadata to the recorded ones, so that a copied warehouse reads itself.
type movedFS struct {
	icebergio.LocalFS
	from, to string
}

func (m movedFS) path(recorded string) string {
	if rest, ok := strings.CutPrefix(recorded, m.from+"/"); ok && exists(filepath.Join(m.to, rest)) {
		return filepath.Join(m.to, rest)
	}
	return localPath("", recorded)
}

func (m movedFS) Open(name string) (icebergio.File, error) { return os.Open(m.path(name)) }

func (m movedFS) ReadFile(name string) ([]byte, error) { return os.ReadFile(m.path(name)) }

// WriteFile syncs, since the catalog will point at the file.
func (movedFS) WriteFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
