package ingest

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"tributary/internal/config"
)

// Server is an engine that can be asked for its feeds.
type Server interface {
	// Connect is given the connection's values by their keys. The context lasts as long as the connection.
	Connect(ctx context.Context, live *config.Live, values map[string]string) (Connection, error)
}

// Connection runs queries, in a session whose time zone is UTC.
type Connection interface {
	// Each visits every row of the result, or fails.
	Each(ctx context.Context, query string, visit Visit) error
	// Texts does so for a query whose columns are all text.
	Texts(ctx context.Context, query string, visit VisitTexts) error
	Close() error
}

// Visit takes a row as a JSON object on one line.
type Visit func(row string) error

// VisitTexts takes a row's cells, which it may keep. Nil is NULL.
type VisitTexts func(cells []*string) error

// Remote is a source's engine, and how to reach it.
type Remote struct {
	Server Server
	Live   *config.Live
}

// Use does some work on a new connection, within the timeout. Secrets are looked
// up each time, so a token that was renewed in its file is picked up. The error is
// plain text without them.
func (r Remote) Use(ctx context.Context, work func(context.Context, Connection) error) error {
	values, hidden, err := r.Live.Reveal()
	if err != nil {
		return settingError(err.Error())
	}
	limited, cancel := context.WithTimeout(ctx, r.Live.Timeout)
	defer cancel()
	connection, err := r.Server.Connect(limited, r.Live, values)
	if err == nil {
		err = work(limited, connection)
		_ = connection.Close() // The rows are in hand, and an engine ends idle sessions by itself.
	}
	return r.plain(ctx, limited, err, hidden)
}

// plain rewords the error of work done within the timeout, without the hidden values.
func (r Remote) plain(ctx, limited context.Context, err error, hidden []string) error {
	if err == nil {
		return nil
	}
	if ctx.Err() == nil && limited.Err() != nil {
		return fmt.Errorf("no answer within %s (`timeout`)", r.Live.Timeout)
	}
	text := err.Error()
	for _, secret := range hidden {
		text = strings.NewReplacer(secret, "***", url.QueryEscape(secret), "***").Replace(text)
	}
	if text = strings.Join(strings.Fields(text), " "); isSettingError(err) {
		return settingError(text)
	}
	return errors.New(text)
}

// Probe tests that a view may be read, and reads no history.
func (r Remote) Probe(ctx context.Context, view *View) error {
	return r.Use(ctx, func(ctx context.Context, connection Connection) error {
		ignore := func(string) error { return nil }
		if view.Select == "" {
			_, err := view.Changes(ctx, connection, "", time.Now(), ignore)
			return err
		}
		return connection.Each(ctx, view.query(Window{From: time.Now().UTC()}, time.Time{})+"\nlimit 0", ignore)
	})
}

type settingError string

func (e settingError) Error() string { return string(e) }

func isSettingError(err error) bool { return errors.As(err, new(settingError)) }

// BadSetting is the fault of a connection's value, which trying again won't mend.
func BadSetting(key, cause string) error { return settingError("`" + key + "` " + cause) }

// Endpoint reads a server's `url`, and gives it a port. Credentials travel in the clear only to this machine.
func Endpoint(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.User != nil {
		return nil, BadSetting("url", "must look like https://host, with no user")
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	isLocal := ip.IsLoopback() || address.Hostname() == "localhost"
	if address.Scheme != "https" && (address.Scheme != "http" || !isLocal) {
		return nil, BadSetting("url", "must start with https://")
	}
	if address.Port() == "" {
		address.Host += map[string]string{"https": ":443", "http": ":80"}[address.Scheme]
	}
	return address, nil
}

// Querier is a database/sql pool or connection.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// EachTexts runs a query of text columns through database/sql.
func EachTexts(ctx context.Context, db Querier, query string, visit VisitTexts) error {
	var into []any
	return EachRow(ctx, db, query, func(rows *sql.Rows) error {
		if into == nil {
			columns, err := rows.Columns()
			if err != nil {
				return err
			}
			into = make([]any, len(columns))
		}
		cells := make([]*string, len(into))
		for i := range cells {
			into[i] = &cells[i]
		}
		if err := rows.Scan(into...); err != nil {
			return err
		}
		return visit(cells)
	})
}

// EachRow runs a query through database/sql.
func EachRow(ctx context.Context, db Querier, query string, visit func(*sql.Rows) error) (err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// SQLConnection is a Connection through a driver that gives decimals as text.
type SQLConnection struct{ *sql.DB }

// Each implements Connection.
func (c SQLConnection) Each(ctx context.Context, query string, visit Visit) error {
	var (
		columns []*sql.ColumnType
		cells   []any
	)
	return EachRow(ctx, c.DB, query, func(rows *sql.Rows) (err error) {
		if columns == nil {
			if columns, err = rows.ColumnTypes(); err != nil {
				return err
			}
			for range columns {
				cells = append(cells, new(any))
			}
		}
		if err := rows.Scan(cells...); err != nil {
			return err
		}
		row := make(map[string]any, len(columns))
		for i, column := range columns {
			cell := *cells[i].(*any)
			if moment, ok := cell.(time.Time); ok && column.DatabaseTypeName() == "DATE" {
				cell = moment.Format(time.DateOnly)
			} else if ok {
				cell = moment.UTC()
			}
			row[column.Name()] = cell
		}
		encoded, err := json.Marshal(row)
		if err != nil {
			return err
		}
		return visit(string(encoded))
	})
}

// Texts implements Connection.
func (c SQLConnection) Texts(ctx context.Context, query string, visit VisitTexts) error {
	return EachTexts(ctx, c.DB, query, visit)
}
