// Package duck is Tributary's use of embedded DuckDB: one in-memory database
// that holds nothing which can't be rebuilt.
package duck

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// DB is one connection to a private database.
type DB struct {
	*sql.Conn
	pool *sql.DB
}

// Column is a name and a DuckDB type.
type Column struct {
	Name string
	Type string
}

// Open starts an empty database that works in UTC, fetches no extensions and,
// until Limit says where, never spills to disk.
func Open(ctx context.Context) (*DB, error) {
	pool, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		return nil, fmt.Errorf("start DuckDB: %w", err)
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	db := &DB{Conn: conn, pool: pool}
	if err := db.Exec(ctx, "set TimeZone = 'UTC'; set temp_directory = ''"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Limit bounds memory and names the folder that takes the overflow.
func (db *DB) Limit(ctx context.Context, bytes int64, spillDir string) error {
	return db.Exec(ctx, fmt.Sprintf("set memory_limit = '%d bytes'; set temp_directory = %s", bytes, Literal(spillDir)))
}

// Close frees the database.
func (db *DB) Close() error {
	return errors.Join(db.Conn.Close(), db.pool.Close())
}

// Exec runs statements that return nothing.
func (db *DB) Exec(ctx context.Context, statements string) error {
	return db.direct(ctx, statements, func(*mapping.Result) {})
}

// Count runs a statement whose result is one number, such as the rows it wrote.
func (db *DB) Count(ctx context.Context, statement string) (count int64, err error) {
	err = db.direct(ctx, statement, func(result *mapping.Result) {
		count = mapping.ValueInt64(result, 0, 0) //nolint:staticcheck // Its successor reads whole vectors.
	})
	return count, err
}

// direct goes past database/sql, which prepares a statement first. DuckDB then
// plans it twice, and planning is most of a small run's time.
func (db *DB) direct(ctx context.Context, statements string, read func(*mapping.Result)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return db.Raw(func(conn any) error {
		return duckdb.WithNativeConnection(conn.(driver.Conn), func(native mapping.Connection) error {
			interrupted := make(chan struct{})
			stop := context.AfterFunc(ctx, func() { mapping.Interrupt(native); close(interrupted) })
			var result mapping.Result
			defer mapping.DestroyResult(&result)
			state := mapping.Query(native, statements, &result)
			if !stop() {
				<-interrupted
				return ctx.Err()
			}
			if state == mapping.StateError {
				return errors.New(mapping.ResultError(&result))
			}
			read(&result)
			return nil
		})
	})
}

// Each scans every row of a query into the same variables and calls visit.
func (db *DB) Each(ctx context.Context, query string, into []any, visit func() error) (err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Collect returns a query's rows. fields gives the variables to scan a row into.
func Collect[T any](ctx context.Context, db *DB, query string, fields func(*T) []any) ([]T, error) {
	var (
		all []T
		row T
	)
	err := db.Each(ctx, query, fields(&row), func() error {
		all = append(all, row)
		return nil
	})
	return all, err
}

// Describe returns a query's columns without running it.
func (db *DB) Describe(ctx context.Context, query string) ([]Column, error) {
	var ignored any
	return Collect(ctx, db, "describe "+query, func(c *Column) []any {
		return []any{&c.Name, &c.Type, &ignored, &ignored, &ignored, &ignored}
	})
}

// AddRow appends one row, in the table's column order.
type AddRow func(values ...driver.Value) error

// Fill appends the rows that produce adds to a table named schema.table.
func (db *DB) Fill(table string, produce func(add AddRow) error) error {
	schema, name, _ := strings.Cut(table, ".")
	return db.Raw(func(conn any) error {
		appender, err := duckdb.NewAppenderFromConn(conn.(driver.Conn), schema, name)
		if err != nil {
			return fmt.Errorf("fill %s: %w", table, err)
		}
		if err := errors.Join(produce(appender.AppendRow), appender.Close()); err != nil {
			return fmt.Errorf("fill %s: %w", table, err)
		}
		return nil
	})
}
