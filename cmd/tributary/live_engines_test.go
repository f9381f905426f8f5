package main

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/youmark/pkcs8"

	"tributary/ingest/standin"
)

var signingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	return key
})

// clouds is a stand-in for each cloud engine, with the same rows in a workspace of files.
type clouds struct {
	live, files workspace
	servers     map[string]*standin.Server
	views       map[string][]string // By source/view.
}

const cloudBrands = `currency: USD
brands: {north: {principals: ["north*"]}, south: {principals: ["south*"]}}
sources:
`

func newClouds(t *testing.T) *clouds {
	key := signingKey()
	c := &clouds{
		live: workspace{t, t.TempDir()}, files: workspace{t, t.TempDir()}, views: map[string][]string{},
		servers: map[string]*standin.Server{"sf": standin.Snowflake(&key.PublicKey), "bq": standin.BigQuery(&key.PublicKey), "dbx": standin.Databricks()},
	}
	for _, server := range c.servers {
		t.Cleanup(server.Close)
	}
	inPEM := func(kind, passphrase string) string {
		der, err := pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil)
		require.NoError(t, err)
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	account, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "reader@p.example", "private_key": inPEM("PRIVATE KEY", ""), "token_uri": c.servers["bq"].URL + "/token",
	})
	require.NoError(t, err)
	c.live.write("account.json", string(account))
	c.live.write("key.p8", inPEM("ENCRYPTED PRIVATE KEY", "a phrase"))
	c.live.write("tributary.yaml", cloudBrands+fmt.Sprintf(`
  sf:
    engine: snowflake
    live: {url: %q, account: a, user: u, private_key_file: key.p8, passphrase: a phrase, retries: 1, fetch: [queries, metering, bill, attribution, columns]}
  bq:
    engine: bigquery
    live: {url: %q, projects: p, locations: eu, billing_table: p.billing.export, credentials_file: account.json, retries: 1}
  dbx:
    engine: databricks
    live: {url: %q, http_path: /sql, client_id: reader, client_secret: %s, retries: 1}
`, c.servers["sf"].URL, c.servers["bq"].URL, c.servers["dbx"].URL, standin.Secret))
	c.files.write("tributary.yaml", cloudBrands+`
  sf: {engine: snowflake, queries: sf/query_history, metering: sf/warehouse_metering_history, bill: sf/usage_in_currency_daily, attribution: sf/query_attribution_history}
  bq: {engine: bigquery, queries: bq/jobs, bill: bq/export}
  dbx: {engine: databricks, queries: dbx/history, usage: dbx/usage, prices: dbx/list_prices}
`)
	c.add("dbx/list_prices", `{"sku_name":"SQL","currency_code":"USD","price_start_time":"2025-01-01T00:00:00.000Z","pricing":{"default":0.700000000000000000}}`)
	return c
}

func (c *clouds) add(view, format string, values ...any) {
	c.views[view] = append(c.views[view], fmt.Sprintf(format, values...))
}

// work adds days on which north builds a table and both brands read it.
func (c *clouds) work(first string, days int) {
	start, _ := time.Parse(time.DateOnly, first)
	for n := range days {
		moment := start.AddDate(0, 0, n)
		day, amount := moment.Format(time.DateOnly), fmt.Sprintf("%d.%03d", 1+moment.Day(), 101+moment.YearDay())
		for i, sql := range []string{"insert into dw.mart.sales (id) select id from dw.raw.orders", "select id from dw.mart.sales", "select 'é\n'"} {
			id, user, at, size := fmt.Sprint(day, "-", i), []string{"north", "south"}[(i+i*n)%2], fmt.Sprintf("%sT12:%02d:30Z", day, 10+i), 1000+37*(n+i)
			c.add("sf/query_history", `{"query_id":%q,"query_text":%q,"user_name":%q,"warehouse_name":"WH","warehouse_size":"Small","query_tag":null,"execution_status":"SUCCESS","end_time":%q,"execution_time":%d}`, id, sql, user, at, size)
			c.add("sf/query_attribution_history", `{"query_id":%q,"end_time":%q,"credits_attributed_compute":"0.%d"}`, id, at, size*(i+1))
			c.add("bq/jobs", `{"job_id":%q,"project_id":"p","user_email":%q,"query":%q,"state":"DONE","creation_time":%q,"end_time":%[4]q,"total_bytes_billed":%d}`, id, user, sql, at, size)
			c.add("dbx/history", `{"statement_id":%q,"executed_by":%q,"statement_text":%q,"execution_status":"FINISHED","compute":{"warehouse_id":"w"},"end_time":%q,"execution_duration_ms":%d,"total_task_duration_ms":%[5]d}`, id, user, sql, at, size)
		}
		c.add("sf/warehouse_metering_history", `{"start_time":"%sT12:00:00Z","warehouse_name":"WH","credits_used_compute":"1.500"}`, day)
		for _, kind := range []string{"compute", "storage"} {
			c.add("sf/usage_in_currency_daily", `{"account_name":"A","usage_date":%q,"usage_type":%q,"currency":"USD","usage_in_currency":%q}`, day, kind, amount[:len(amount)-1])
		}
		for range 2 { // Equal rows of Cloud Billing add up.
			c.add("bq/export", `{"invoice":{"month":%q},"service":{"description":"BigQuery"},"sku":{"description":"Analysis"},"usage_start_time":"%sT12:00:00Z","export_time":"%[2]sT20:00:00Z","project":{"id":"p"},"cost":%s,"credits":[{"amount":-0.125}],"currency":"USD"}`, moment.Format("200601"), day, amount)
		}
		c.addUsage(day, day, day, amount)
	}
}

func (c *clouds) addUsage(id, used, ingested, quantity string) {
	c.add("dbx/usage", `{"record_id":%q,"sku_name":"SQL","usage_date":%q,"usage_start_time":"%[2]sT12:00:00.000Z","ingestion_date":%q,"usage_quantity":%s,"usage_metadata":{"warehouse_id":"w"}}`, id, used, ingested, quantity)
}

// serve gives the servers the rows as they now are.
func (c *clouds) serve() {
	for name, rows := range c.views {
		source, view, _ := strings.Cut(name, "/")
		c.servers[source].Set(view, rows)
	}
}

// expected is the chargeback of all rows, read from files into a new lake.
func (c *clouds) expected(t *testing.T) [][]string {
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", c.files.read("tributary.yaml"))
	for name, rows := range c.views {
		w.write(name+"/rows.json", strings.Join(rows, "\n"))
	}
	w.must("run")
	return chargebackOf(w)
}

func chargebackOf(w workspace) [][]string {
	return w.rows("select * from gold.chargeback order by all")
}

func (c *clouds) misbehave(faults map[string]standin.Faults) {
	for source, server := range c.servers {
		server.Misbehave(faults[source])
	}
}

func (c *clouds) asked(t *testing.T) (all string) {
	for _, server := range c.servers {
		queries, strays := server.Asked()
		require.Empty(t, strays)
		all += strings.Join(queries, "\n")
	}
	return all
}
