package lake

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	_ "github.com/apache/iceberg-go/io/gocloud" // S3, GCS and Azure.
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"tributary/internal/config"
)

// patience is how long a catalog may take to accept a connection, or to start an answer.
const patience = time.Minute

// connection is an open catalog.
type connection struct {
	catalog.Catalog
	name       string
	properties iceberg.Properties
	db         *sql.DB // Nil for a REST catalog.
	release    func() error
}

// connect opens a catalog on a server. It creates nothing there.
func connect(ctx context.Context, endpoint *config.Endpoint) (*connection, error) {
	c := &connection{name: cmp.Or(endpoint.CatalogName, catalogName), properties: iceberg.Properties{}}
	uri, err := endpoint.URI.Reveal()
	for name, secret := range endpoint.Storage {
		if err == nil {
			c.properties[name], err = secret.Reveal()
		}
	}
	if err != nil {
		return nil, err
	}
	if endpoint.Type == config.REST {
		return c, c.openREST(ctx, uri, endpoint)
	}
	settings, err := pgx.ParseConfig(uri)
	if err != nil {
		// Not the cause: it quotes the text.
		return nil, &config.Error{Cause: "a catalog's `uri` must look like postgres://USER:PASSWORD@HOST/DATABASE, with the password percent-encoded"}
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, patience)
	return c, c.openSQL(ctx, stdlib.OpenDB(*settings), sqlcatalog.Postgres)
}

func (c *connection) openSQL(ctx context.Context, db *sql.DB, dialect sqlcatalog.SupportedDialect) (err error) {
	c.db, c.release = db, db.Close
	c.properties["init_catalog_tables"] = "false"
	if err = db.PingContext(ctx); err == nil {
		c.Catalog, err = sqlcatalog.NewCatalog(c.name, db, dialect, c.properties)
	}
	if err != nil {
		return errors.Join(err, db.Close())
	}
	return nil
}

func (c *connection) openREST(ctx context.Context, uri string, endpoint *config.Endpoint) error {
	credential, credentialErr := endpoint.Credential.Reveal()
	token, tokenErr := endpoint.Token.Reveal()
	if err := errors.Join(credentialErr, tokenErr); err != nil {
		return err
	}
	if address, err := url.Parse(uri); err != nil || address.Scheme != "http" && address.Scheme != "https" || address.User != nil || address.RawQuery != "" {
		return &config.Error{Cause: "a catalog's `uri` must look like https://catalog.example.com/api, with no user or query"}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = patience, transfers
	options := []rest.Option{
		rest.WithCustomTransport(restTransport{transport}), rest.WithAdditionalProps(c.properties),
		rest.WithWarehouseLocation(endpoint.Warehouse), rest.WithPrefix(endpoint.Prefix),
		rest.WithCredential(credential), rest.WithOAuthToken(token), rest.WithScope(endpoint.Scope),
	}
	if endpoint.OAuthURL != "" {
		address, err := url.Parse(endpoint.OAuthURL)
		if err != nil {
			return &config.Error{Cause: "`oauth_url` is not a URL"}
		}
		options = append(options, rest.WithAuthURI(address))
	}
	if endpoint.SigningRegion != "" {
		options = append(options, rest.WithSigV4RegionSvc(endpoint.SigningRegion, cmp.Or(endpoint.SigningName, "glue")))
	}
	c.release = func() error { transport.CloseIdleConnections(); return nil }
	var err error
	c.Catalog, err = rest.NewCatalog(ctx, c.name, uri, options...)
	return err
}

// transfers is how many requests go to a catalog or a store at once.
const transfers = 8
