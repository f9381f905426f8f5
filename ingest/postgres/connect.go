package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tributary/ingest"
	"tributary/internal/config"
)

// ownMark is in each of Tributary's queries, so that they are charged to nobody.
const ownMark = "/* asked by tributary */"

// Connect implements ingest.Server.
func (Engine) Connect(ctx context.Context, _ *config.Live, values map[string]string) (ingest.Connection, error) {
	settings, err := pgx.ParseConfig(values["url"])
	if err != nil {
		return nil, ingest.BadSetting("url", "must look like postgres://user@host:5432/database, with any password percent-encoded, and the files that it names must be there")
	}
	settings.Password = cmp.Or(values["password"], settings.Password)
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, 30*time.Second)
	settings.DefaultQueryExecMode = pgx.QueryExecModeExec // A pooler may not keep prepared statements.
	settings.RuntimeParams["application_name"], settings.RuntimeParams["timezone"] = "tributary", "UTC"
	conn, err := pgx.ConnectConfig(ctx, settings)
	return connection{conn, ctx}, err
}

type connection struct {
	conn *pgx.Conn
	ctx  context.Context
}

// Each implements ingest.Connection.
func (c connection) Each(ctx context.Context, query string, visit ingest.Visit) error {
	rows, err := c.conn.Query(ctx, "select "+ownMark+" to_jsonb(fetched)::text from (\n"+query+"\n) as fetched")
	if err != nil {
		return err
	}
	var row string
	_, err = pgx.ForEachRow(rows, []any{&row}, func() error { return visit(row) })
	return err
}

// Texts implements ingest.Connection.
func (c connection) Texts(ctx context.Context, query string, visit ingest.VisitTexts) error {
	rows, err := c.conn.Query(ctx, ownMark+" "+query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		cells := make([]*string, len(rows.RawValues()))
		for i, raw := range rows.RawValues() {
			if raw != nil {
				cells[i] = new(string(raw))
			}
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (c connection) Close() error { return c.conn.Close(c.ctx) }
