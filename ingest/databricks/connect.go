package databricks

import (
	"bytes"
	"context"
	"database/sql"
	"io"
	"log"
	"net/url"
	"strings"
	"sync"

	_ "github.com/databricks/databricks-sql-go" // The driver.
	"github.com/databricks/databricks-sql-go/logger"
	"golang.org/x/oauth2/clientcredentials"

	"tributary/ingest"
	"tributary/internal/config"
)

var silence = sync.OnceValue(func() error {
	log.SetOutput(withoutComplaint{log.Writer()})
	return logger.SetLogLevel("disabled")
})

// withoutComplaint drops the line that net/http logs about the driver whenever a request is refused.
type withoutComplaint struct{ io.Writer }

func (w withoutComplaint) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("RoundTripper returned a response & error")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}

// Connect implements ingest.Server.
func (Engine) Connect(ctx context.Context, _ *config.Live, values map[string]string) (ingest.Connection, error) {
	if err := silence(); err != nil {
		return nil, err
	}
	address, err := ingest.Endpoint(values["url"])
	if err != nil {
		return nil, err
	}
	workspace := url.URL{Scheme: address.Scheme, Host: address.Host}
	token := values["token"]
	if token == "" {
		principal := clientcredentials.Config{
			ClientID: values["client_id"], ClientSecret: values["client_secret"],
			TokenURL: workspace.String() + "/oidc/v1/token", Scopes: []string{"all-apis"},
		}
		granted, err := principal.Token(ctx)
		if err != nil {
			return nil, err
		}
		token = granted.AccessToken
	}
	// Telemetry can be turned off only in a connection string.
	workspace.Path = "/" + strings.TrimPrefix(values["http_path"], "/")
	workspace.User, workspace.RawQuery = url.UserPassword("token", token), "enableTelemetry=false&timezone=UTC&userAgentEntry=Tributary"
	db, err := sql.Open("databricks", workspace.String())
	if err != nil {
		return nil, ingest.BadSetting("url", "and `http_path` don't make an address")
	}
	return connection{ingest.SQLConnection{DB: db}}, nil
}

type connection struct{ ingest.SQLConnection }

// Each implements ingest.Connection. The warehouse writes the JSON, as it does for
// an export, so no price passes through a float.
func (c connection) Each(ctx context.Context, query string, visit ingest.Visit) error {
	query = "select to_json(struct(*), map('ignoreNullFields', 'false')) as json from (\n" + query + "\n) as fetched"
	return ingest.EachRow(ctx, c.DB, query, func(rows *sql.Rows) error {
		var row string
		if err := rows.Scan(&row); err != nil {
			return err
		}
		return visit(row)
	})
}
