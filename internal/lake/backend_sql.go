package lake

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
	_ "modernc.org/sqlite" // The embedded catalog's driver.
)

const (
	catalogFile   = "catalog.db"
	sqliteReading = "mode=ro"
	sqliteWriting = "_pragma=synchronous(full)&_txlock=immediate"
)

var errUnsure = errors.New("the catalog didn't confirm the commit")

// sqlBackend is Iceberg's JDBC catalog, in SQLite or PostgreSQL. Clients commit to it one
// table at a time; this moves the rows of all tables in one transaction, tags included.
type sqlBackend struct {
	*connection
	pointers map[string]string // Each table's metadata file, as of one moment.
	storage  sync.Map          // By bucket: a client costs a handshake.
	// beforeCommit, if set, is called once every file is written.
	beforeCommit func() error
}

func openSQLite(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?_pragma=busy_timeout(30000)&"+options)
}

func openEmbedded(ctx context.Context, dir, name string, writable bool) (*sqlBackend, error) {
	file := filepath.Join(dir, catalogFile)
	// Not mode=ro, in which a reader couldn't roll back what a killed writer left half done.
	options := "mode=rw&_pragma=query_only(true)"
	if writable {
		options = sqliteWriting
	}
	if writable && !exists(file) {
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			return nil, err
		}
	}
	c := &connection{name: name, properties: iceberg.Properties{rootProperty: dir}}
	db, err := openSQLite(file, options)
	if err == nil {
		err = c.openSQL(ctx, db, sqlcatalog.SQLite)
	}
	var b *sqlBackend
	if err == nil {
		b, err = openSQLBackend(ctx, c, "select count(*) = 2 from sqlite_master where name in ('iceberg_tables', 'iceberg_namespace_properties')", writable)
	}
	if err != nil {
		return nil, fmt.Errorf("open the catalog in %s: %w", dir, err)
	}
	return b, nil
}

func openSQLBackend(ctx context.Context, c *connection, isThereQuery string, writable bool) (b *sqlBackend, err error) {
	b = &sqlBackend{connection: c, pointers: map[string]string{}}
	var isThere bool
	if err = c.db.QueryRowContext(ctx, isThereQuery).Scan(&isThere); isThere {
		err = b.readPointers(ctx)
	} else if err == nil && writable {
		// Regions that start together may both find the tables missing.
		if err = c.Catalog.(*sqlcatalog.Catalog).CreateSQLTables(ctx); err != nil && b.readPointers(ctx) == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, errors.Join(err, c.release())
	}
	return b, nil
}

func (b *sqlBackend) readPointers(ctx context.Context) (err error) {
	rows, err := b.db.QueryContext(ctx,
		"select table_namespace, table_name, metadata_location from iceberg_tables where catalog_name = $1 and metadata_location is not null", b.name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var namespace, name, location string
		if err := rows.Scan(&namespace, &name, &location); err != nil {
			return err
		}
		b.pointers[namespace+"."+name] = location
	}
	return rows.Err()
}

func (b *sqlBackend) close() error { return b.release() }

func (b *sqlBackend) storageOf(location string) table.FSysF {
	return func(ctx context.Context) (icebergio.IO, error) {
		address, err := url.Parse(location)
		if err != nil {
			return nil, err
		}
		open, _ := b.storage.LoadOrStore(address.Host+address.User.String(), sync.OnceValues(func() (icebergio.IO, error) {
			return icebergio.LoadFS(context.WithoutCancel(ctx), b.properties, location)
		}))
		return open.(func() (icebergio.IO, error))()
	}
}

func (b *sqlBackend) load(ctx context.Context, id table.Identifier) (*table.Table, error) {
	location, ok := b.pointers[id[0]+"."+id[1]]
	if !ok {
		return nil, nil
	}
	return table.NewFromLocation(ctx, id, location, b.storageOf(location), nil)
}

// create leaves the catalog alone: a table with no metadata file is inserted by its first commit.
func (b *sqlBackend) create(_ context.Context, id table.Identifier, p blueprint) (*table.Table, error) {
	metadata, err := table.NewMetadata(p.schema, p.spec, table.UnsortedSortOrder, p.location, p.properties)
	if err != nil {
		return nil, err
	}
	return table.New(id, metadata, "", b.storageOf(p.location), nil), nil
}

func (b *sqlBackend) commit(ctx context.Context, changes []*change) (err error) {
	if err := each(changes, func(c *change) error { return writeMetadata(ctx, c) }); err != nil {
		return err
	}
	if b.beforeCommit != nil {
		if err := b.beforeCommit(); err != nil {
			return err
		}
	}
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if err := b.point(ctx, tx, c); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("%w: %w", errUnsure, err)
	}
	for _, c := range changes {
		c.base = c.next
	}
	return nil
}

func writeMetadata(ctx context.Context, c *change) error {
	metadata, err := table.UpdateTableMetadata(c.base.Metadata(), slices.Concat(c.updates, c.afterwards), c.base.MetadataLocation())
	if err != nil {
		return fmt.Errorf("commit %s: %w", c.name, err)
	}
	c.next = with(c.next, metadata, trimmed(metadata.Location())+"/metadata/"+nextMetadataName(c.base.MetadataLocation()))
	return putMetadata(ctx, c.next)
}

func nextMetadataName(last string) string {
	version := -1
	_, _ = fmt.Sscanf(path.Base(last), "%d-", &version) // A new table has none.
	return fmt.Sprintf("%05d-%s.metadata.json", version+1, uuid.NewString())
}

func putMetadata(ctx context.Context, tbl *table.Table) error {
	content, err := json.Marshal(tbl.Metadata())
	if err != nil {
		return err
	}
	storage, err := tbl.FS(ctx)
	if err != nil {
		return err
	}
	return storage.(icebergio.WriteFileIO).WriteFile(tbl.MetadataLocation(), content)
}

const movePointer = `
	update iceberg_tables set metadata_location = $4, previous_metadata_location = $5
	where catalog_name = $1 and table_namespace = $2 and table_name = $3 and metadata_location = $5`

func (b *sqlBackend) point(ctx context.Context, tx *sql.Tx, c *change) error {
	id := c.base.Identifier()
	statement, arguments := movePointer, []any{b.name, id[0], id[1], c.next.MetadataLocation(), c.base.MetadataLocation()}
	if c.base.MetadataLocation() == "" {
		_, err := tx.ExecContext(ctx, `
			insert into iceberg_namespace_properties (catalog_name, namespace, property_key, property_value)
			values ($1, $2, 'exists', 'true') on conflict do nothing`, b.name, id[0])
		if err != nil {
			return err
		}
		statement, arguments = `
			insert into iceberg_tables (catalog_name, table_namespace, table_name, metadata_location)
			values ($1, $2, $3, $4) on conflict do nothing`, arguments[:4]
	}
	result, err := tx.ExecContext(ctx, statement, arguments...)
	if err != nil {
		return err
	}
	if moved, err := result.RowsAffected(); err != nil || moved == 1 {
		return err
	}
	return ErrOvertaken
}
