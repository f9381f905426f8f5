package lake

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	"github.com/apache/iceberg-go/table"
	_ "modernc.org/sqlite" // The embedded catalog's driver.
)

const catalogFile = "catalog.db"

// store is an embedded catalog with its tables in one folder.
type store struct {
	dir     string
	db      *sql.DB
	catalog *sqlcatalog.Catalog
}

func openSQLite(path string, writable bool) (*sql.DB, error) {
	options := "_pragma=busy_timeout(30000)&mode=ro"
	if writable {
		// A write-ahead log spares each of a run's many commits a wait for the disk.
		options = "_pragma=busy_timeout(30000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_txlock=immediate"
	}
	return sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?"+options)
}

// closeWritable folds the log back into one file, which can be copied and opened
// read-only. While a reader has it open that fails, and the log stays beside it.
func (s *store) closeWritable() error {
	s.db.SetMaxOpenConns(1)
	_, _ = s.db.Exec("pragma busy_timeout = 200; pragma wal_checkpoint(full); pragma journal_mode = delete")
	return s.db.Close()
}

func openStore(dir, name string, writable bool) (*store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	db, err := openSQLite(filepath.Join(dir, catalogFile), writable)
	if err != nil {
		return nil, err
	}
	cat, err := sqlcatalog.NewCatalog(name, db, sqlcatalog.SQLite, iceberg.Properties{
		"warehouse":           location(dir),
		"init_catalog_tables": fmt.Sprint(writable),
		rootProperty:          dir,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the catalog in %s: %w", dir, err), db.Close())
	}
	return &store{dir: dir, db: db, catalog: cat}, nil
}

func identifier(name string) table.Identifier { return strings.Split(name, ".") }

func (s *store) tableDir(name string) string {
	return filepath.Join(append([]string{s.dir}, identifier(name)...)...)
}

// load returns nil for a table that doesn't exist.
func (s *store) load(ctx context.Context, name string) (*table.Table, error) {
	tbl, err := s.catalog.LoadTable(ctx, identifier(name))
	if errors.Is(err, catalog.ErrNoSuchTable) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("load %s from %s: %w", name, s.dir, err)
	}
	return tbl, nil
}

// ensure creates a table, or brings its columns in line with the definition.
func (s *store) ensure(ctx context.Context, def Definition) (*table.Table, error) {
	schema, err := def.schema()
	if err != nil {
		return nil, err
	}
	tbl, err := s.load(ctx, def.Name)
	if err != nil {
		return nil, err
	}
	if tbl != nil {
		return evolve(ctx, tbl, schema)
	}
	id := identifier(def.Name)
	err = s.catalog.CreateNamespace(ctx, catalog.NamespaceFromIdent(id), nil)
	if err != nil && !errors.Is(err, catalog.ErrNamespaceAlreadyExists) {
		return nil, err
	}
	options := []catalog.CreateTableOpt{
		catalog.WithLocation(location(s.tableDir(def.Name))),
		catalog.WithProperties(iceberg.Properties{"comment": def.Comment}),
	}
	if field, ok := schema.FindFieldByName(def.PartitionedBy); ok {
		spec := iceberg.NewPartitionSpec(iceberg.PartitionField{
			SourceIDs: []int{field.ID}, FieldID: iceberg.PartitionDataIDStart,
			Name: field.Name, Transform: iceberg.IdentityTransform{},
		})
		options = append(options, catalog.WithPartitionSpec(&spec))
	}
	return s.catalog.CreateTable(ctx, id, schema, options...)
}

// evolve adds and drops columns. It refuses a change of type, which would lose values.
func evolve(ctx context.Context, tbl *table.Table, want *iceberg.Schema) (*table.Table, error) {
	tx := tbl.NewTransaction()
	update, changed := tx.UpdateSchema(true, false), false
	for _, field := range want.Fields() {
		have, ok := tbl.Schema().FindFieldByName(field.Name)
		if !ok {
			update, changed = update.AddColumn([]string{field.Name}, field.Type, field.Doc, false, nil), true
		} else if duckType(have.Type) != duckType(field.Type) {
			return nil, fmt.Errorf("column %s is %s in the lake, not %s", field.Name, have.Type, field.Type)
		}
	}
	for _, field := range tbl.Schema().Fields() {
		if _, ok := want.FindFieldByName(field.Name); !ok {
			update, changed = update.DeleteColumn([]string{field.Name}), true
		}
	}
	if !changed {
		return tbl, nil
	}
	if err := update.Commit(); err != nil {
		return nil, err
	}
	return tx.Commit(ctx)
}

// apply commits metadata changes and returns the table as it then is.
func (s *store) apply(ctx context.Context, tbl *table.Table, updates ...table.Update) (*table.Table, error) {
	if _, _, err := s.catalog.CommitTable(ctx, tbl.Identifier(), nil, updates); err != nil {
		return nil, err
	}
	return s.catalog.LoadTable(ctx, tbl.Identifier())
}

func setRef(name string, kind table.RefType, snapshot int64) table.Update {
	return table.NewSetSnapshotRefUpdate(name, snapshot, kind, 0, 0, 0)
}
