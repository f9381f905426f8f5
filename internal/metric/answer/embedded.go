package answer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/duck"
)

// engine computes a region's sums and counts on the pinned snapshots, or fails.
type engine interface {
	name() string
	aggregate(ctx context.Context, s share, visit ingest.VisitTexts) error
}

const (
	mostDatabases = 16
	// Copies of an object store's files are removed unless they are asked for again.
	databaseLife = time.Hour
)

// embedded keeps a DuckDB for each set of snapshots in use, which can read their files and no others.
type embedded struct {
	workspace *config.Config
	mutex     sync.Mutex
	databases []*database // The last used is last.
}

type database struct {
	*duck.DB
	key     string
	opened  time.Time
	selects map[string]string // By table.
}

func (*embedded) name() string { return config.DuckDB }

func (e *embedded) aggregate(ctx context.Context, s share, visit ingest.VisitTexts) error {
	return e.use(ctx, s.tables(), func(db *duck.DB, selects map[string]string) error {
		query, err := s.part.SQL(dialect.DuckDB, s.bind(dialect.DuckDB, func(t *Table) (string, error) { return "(" + selects[t.Table] + ")", nil }))
		if err != nil {
			return err
		}
		return ingest.EachTexts(ctx, db, query, visit)
	})
}

// use does work on a connection of its own.
func (e *embedded) use(ctx context.Context, tables []*Table, work func(db *duck.DB, selects map[string]string) error) error {
	key := ""
	for _, table := range tables {
		key += table.key() + " "
	}
	db, selects, err := e.connect(ctx, key, nil)
	if db == nil && err == nil {
		var fresh *database
		if fresh, err = e.open(ctx, key, tables); err == nil {
			db, selects, err = e.connect(ctx, key, fresh)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(work(db, selects), db.Conn.Close())
}

// connect adds the fresh database, if one is given. It returns nil if none has the key.
func (e *embedded) connect(ctx context.Context, key string, fresh *database) (*duck.DB, map[string]string, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	found := fresh
	var kept []*database
	for i, d := range e.databases {
		switch {
		case time.Since(d.opened) > databaseLife, fresh != nil && (d.key == key || len(e.databases)-i >= mostDatabases):
			_ = d.Close() // It holds nothing, and its other connections last until they are closed.
		case d.key == key:
			found = d
		default:
			kept = append(kept, d)
		}
	}
	if e.databases = kept; found == nil {
		return nil, nil, nil
	}
	e.databases = append(e.databases, found)
	db, err := found.Connect(ctx)
	return db, found.selects, err
}

func (e *embedded) open(ctx context.Context, key string, tables []*Table) (_ *database, err error) {
	d := &database{key: key, opened: time.Now(), selects: map[string]string{}}
	var files []string
	region := config.Group
	for _, table := range tables {
		rows, err := table.Rows(ctx)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", table.Table, err)
		}
		if d.selects[table.Table], files = rows.Select, append(files, rows.Files...); table.Region != config.Group {
			region = table.Region
		}
	}
	if d.DB, err = duck.Open(ctx); err != nil {
		return nil, err
	}
	if err = d.Limit(ctx, e.workspace.Memory, filepath.Join(e.workspace.LakeDir(region), ".spill-"+rand.Text())); err == nil {
		err = d.Exec(ctx, "set global TimeZone = 'UTC'; set global parquet_metadata_cache = true;"+duck.Confinement(files))
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (e *embedded) close() (err error) {
	for _, d := range e.databases {
		err = errors.Join(err, d.Close())
	}
	return err
}

func (e *embedded) version(ctx context.Context) (version string, err error) {
	err = e.use(ctx, nil, func(db *duck.DB, _ map[string]string) error {
		return db.QueryRowContext(ctx, "select ltrim(version(), 'v')").Scan(&version)
	})
	return version, err
}
