package trino

import (
	"cmp"
	"context"
	"database/sql"
	"net/url"

	"github.com/trinodb/trino-go-client/trino"

	"tributary/ingest"
	"tributary/internal/config"
)

// Connect implements ingest.Server, for metrics. Trino's history comes by its event listener.
func (Engine) Connect(_ context.Context, live *config.Live, values map[string]string) (ingest.Connection, error) {
	address, err := ingest.Endpoint(values["url"])
	if err != nil {
		return nil, err
	}
	server := url.URL{Scheme: address.Scheme, Host: address.Host, User: url.User(values["user"])}
	if cmp.Or(values["password"], values["token"]) != "" && server.Scheme != "https" {
		return nil, ingest.BadSetting("url", "must start with https:// for Trino to take a password or token")
	} else if values["password"] != "" {
		server.User = url.UserPassword(values["user"], values["password"])
	}
	connector, err := trino.NewConnector(&trino.Config{
		ServerURI: server.String(), Source: "tributary", TimeZone: "UTC", AccessToken: values["token"],
		SSLCertPath: values["certificate"], RequestRetryMaxAttempts: new(live.Retries + 1),
	})
	if err != nil {
		return nil, err
	}
	return ingest.SQLConnection{DB: sql.OpenDB(connector)}, nil
}
