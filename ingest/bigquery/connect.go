package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"cloud.google.com/go/bigquery"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"

	"tributary/ingest"
	"tributary/internal/config"
)

// Connect implements ingest.Server. The client gets a ready transport, so it
// looks for no default credentials and no metadata server.
func (Engine) Connect(ctx context.Context, live *config.Live, values map[string]string) (ingest.Connection, error) {
	tokens := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: values["token"]})
	if values["token"] == "" {
		account, err := google.JWTConfigFromJSON([]byte(values["credentials"]), bigquery.Scope)
		if err != nil {
			return nil, ingest.BadSetting("credentials", "is not a service account's key in JSON")
		}
		// Asking for a token takes no context, so it has a limit of its own.
		tokens = account.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: min(live.Timeout, tokenTimeout)}))
	}
	c := &connection{live: live, next: &oauth2.Transport{Source: tokens}}
	options := []option.ClientOption{option.WithHTTPClient(&http.Client{Transport: c}), option.WithTelemetryDisabled()}
	if values["url"] != "" {
		address, err := ingest.Endpoint(values["url"])
		if err != nil {
			return nil, err
		}
		options = append(options, option.WithEndpoint(address.Scheme+"://"+address.Host+"/bigquery/v2/"))
	}
	var err error
	c.Client, err = bigquery.NewClient(ctx, live.Projects[0], options...)
	return c, err
}

const tokenTimeout = time.Minute

type connection struct {
	*bigquery.Client
	live     *config.Live
	next     http.RoundTripper
	failures atomic.Int32 // In a row.
}

// RoundTrip limits the client's own retries, which would otherwise last until the timeout.
func (c *connection) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusBadRequest {
		c.failures.Store(0)
	} else if int(c.failures.Add(1)) > c.live.Retries+1 {
		if err == nil {
			err = errors.Join(errors.New(response.Status), response.Body.Close())
		}
		// The client retries by an error's type, and by these words in it.
		return nil, errors.New("gave up: " + strings.ReplaceAll(err.Error(), "connection re", "connection was re"))
	}
	return response, err
}

// Each implements ingest.Connection. A view of the information schema is read in every project and location.
func (c *connection) Each(ctx context.Context, query string, visit ingest.Visit) error {
	if !strings.Contains(query, anyRegion) {
		return c.each(ctx, strings.Replace(query, anyBillingTable, "`"+c.live.BillingTable+"`", 1), "", visit)
	}
	for _, project := range c.live.Projects {
		for _, location := range c.live.Locations {
			region := "`" + project + "`.`region-" + location + "`"
			if err := c.each(ctx, strings.Replace(query, anyRegion, region, 1), location, visit); err != nil {
				return fmt.Errorf("%s in %s: %w", project, location, err)
			}
		}
	}
	return nil
}

// each has BigQuery write the JSON, as it does for an export.
func (c *connection) each(ctx context.Context, text, location string, visit ingest.Visit) error {
	text = "select to_json_string(fetched) as json from (\n" + text + "\n) as fetched"
	return c.read(ctx, text, location, func(row []bigquery.Value) error { return visit(fmt.Sprint(row[0])) })
}

// Texts implements ingest.Connection. BigQuery runs the query where its tables are.
func (c *connection) Texts(ctx context.Context, query string, visit ingest.VisitTexts) error {
	return c.read(ctx, query, "", func(row []bigquery.Value) error {
		cells := make([]*string, len(row))
		for i, value := range row {
			if value != nil {
				cells[i] = new(fmt.Sprint(value))
			}
		}
		return visit(cells)
	})
}

func (c *connection) read(ctx context.Context, text, location string, visit func([]bigquery.Value) error) error {
	query := c.Query(text)
	query.Location = location
	rows, err := query.Read(ctx)
	if err != nil {
		return err
	}
	for count := uint64(0); ; count++ {
		var row []bigquery.Value
		switch err := rows.Next(&row); {
		case errors.Is(err, iterator.Done) && count < rows.TotalRows:
			return fmt.Errorf("only %d of %d rows came", count, rows.TotalRows)
		case errors.Is(err, iterator.Done):
			return nil
		case err != nil:
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}
