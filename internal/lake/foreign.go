package lake

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"

	"tributary/internal/config"
)

// ErrGone says that a table was dropped or renamed after it was listed.
var ErrGone = catalog.ErrNoSuchTable

// Foreign is another engine's catalog: REST, or SQL in PostgreSQL or a SQLite file.
// Opening, listing and loading change nothing in it. Any goroutine may use it.
type Foreign struct {
	endpoint *config.Endpoint
	storage  iceberg.Properties
	db       *sql.DB // Nil for REST.
	file     string  // Of SQLite.
	dir      string  // Of that file.

	mu     sync.Mutex
	server *connection // Nil for SQLite.
}

// Listing is a table of a catalog.
type Listing struct {
	Name     []string // The namespace's parts, then the table.
	Location string   // Of its metadata file. A REST catalog tells that only on loading.
}

// Namespaces says which part of a catalog is wanted.
type Namespaces interface {
	Wants(namespace []string) bool
	WantsBelow(namespace []string) bool
}

// OpenForeign opens a catalog of any type but files.
func OpenForeign(ctx context.Context, workspace *config.Config, c config.Catalog) (_ *Foreign, err error) {
	f := &Foreign{endpoint: &c.Endpoint, storage: iceberg.Properties{}}
	if c.Type != config.SQLite {
		if f.server, err = connect(ctx, f.endpoint); err != nil {
			return nil, err
		}
		f.db, f.storage = f.server.db, f.server.properties
		return f, nil
	}
	for name, secret := range c.Storage {
		if f.storage[name], err = secret.Reveal(); err != nil {
			return nil, err
		}
	}
	path := workspace.Path(c.Path)
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	f.file, f.dir = path, filepath.Dir(path)
	f.db, err = openSQLite(path, sqliteReading)
	return f, err
}

// Close ends the connection.
func (f *Foreign) Close() error {
	if f.server == nil {
		return f.db.Close()
	}
	return f.server.release()
}

// List returns the tables of the wanted namespaces. With an error, it returns those that it could find.
func (f *Foreign) List(ctx context.Context, wanted Namespaces) ([]Listing, error) {
	if f.db != nil {
		return f.listSQL(ctx, wanted)
	}
	return f.listREST(ctx, wanted)
}

// Log loads a table's history. It returns nil if the table is still at the revision known.
func (f *Foreign) Log(ctx context.Context, listing Listing, known Revision) (*TableLog, error) {
	if f.db != nil {
		return f.logFromFile(ctx, listing, known)
	}
	return f.logFromREST(ctx, listing, known)
}

// signedIn calls the server, and signs in anew if a token has ended before its time.
func (f *Foreign) signedIn(ctx context.Context, call func(catalog.Catalog) error) error {
	f.mu.Lock()
	used := f.server
	f.mu.Unlock()
	err := call(used.Catalog)
	if !f.endpoint.Credential.IsSet() || !errors.Is(err, rest.ErrUnauthorized) && !errors.Is(err, rest.ErrAuthorizationExpired) {
		return err
	}
	fresh, err := f.replace(ctx, used)
	if err != nil {
		return err
	}
	return call(fresh.Catalog)
}

func (f *Foreign) replace(ctx context.Context, used *connection) (*connection, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.server != used {
		return f.server, nil
	}
	fresh, err := connect(ctx, f.endpoint)
	if err != nil {
		return nil, err
	}
	f.server = fresh
	return fresh, used.release()
}
