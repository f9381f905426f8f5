package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/lake/standin"
	"tributary/internal/policy/token/issuer"
)

// shopContract has a row-level table and an aggregate. Terms are written name=value.
func shopContract(version string, terms ...string) string {
	text := `
id: shop
version: ` + version + `
status: active
servers: [{server: lh, type: custom, schema: shop}]
schema:
  - {name: orders, properties: [{name: id}]}
  - {name: sales, properties: [{name: id}], customProperties: [{property: dataClass, value: aggregate}]}
customProperties:
`
	for _, term := range terms {
		name, value, _ := strings.Cut(term, "=")
		text += fmt.Sprintf("  - {property: %s, value: %s}\n", name, value)
	}
	return text
}

// guarded is a workspace whose catalog has the shop's tables and one without a contract.
func guarded(t *testing.T, options standin.Options) (workspace, *standin.Server, *issuer.Issuer) {
	options.ClientID, options.ClientSecret = "id", "sesame"
	catalog, login, w := standin.Start(t, options), issuer.New(t), workspace{t, t.TempDir()}
	for _, name := range []string{"shop.orders", "shop.sales", "shop.loose", "closed.secrets"} {
		catalog.Create(name)
	}
	w.write("keys.json", login.Keys())
	w.write("contracts/shop.yaml", shopContract("1.0.0", "writerPrincipal=etl", "readerPrincipals=bi", "maintenancePrincipals=compactor"))
	w.write("events/none.json", "")
	w.write("tributary.yaml", fmt.Sprintf(`
currency: EUR
contracts: contracts
catalogs: {lh: {type: rest, uri: %q, credential: 'id:sesame', events: events}}
policy:
  group: finance
  verifiers: verifier
  engines: pool
  tokens: {issuer: %q, audience: %s, jwks_file: keys.json}`, catalog.URL, issuer.Name, issuer.Audience))
	return w, catalog, login
}

// serving runs a server until the test ends, and returns its URL.
func serving(t *testing.T, w workspace, args ...string) string {
	ctx, stop := context.WithCancel(t.Context())
	output, errOut := io.Pipe()
	done := make(chan int, 1)
	go func() {
		done <- execute(ctx, append(args, "--listen", "127.0.0.1:0", "--config", w.path("tributary.yaml")), nil, io.Discard, errOut)
		_ = errOut.Close()
	}()
	t.Cleanup(func() { stop(); require.Zero(t, <-done) })
	line, lines := "warn", bufio.NewReader(output)
	for strings.HasPrefix(line, "warn") {
		line, _ = lines.ReadString('\n')
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	url := regexp.MustCompile(`http://[\d.:]+`).FindString(line)
	require.NotEmpty(t, url, line)
	return url
}

func exchange(t *testing.T, method, url, token, body string) (status int, reply string) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, string(text)
}

func updates(items ...string) string {
	return `{"requirements": [], "updates": [` + strings.Join(items, ",") + `]}`
}

func setRef(name, kind string, id int64) string {
	return fmt.Sprintf(`{"action": "set-snapshot-ref", "ref-name": %q, "type": %q, "snapshot-id": %d}`, name, kind, id)
}

// newSnapshot is the updates that put a table's nth snapshot on main.
func newSnapshot(n int64, operation string) string {
	return fmt.Sprintf(`{"action": "add-snapshot", "snapshot": {"snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d,
		"manifest-list": "file:///none.avro", "summary": {"operation": %q}}}, %s`,
		bigSnapshot+n, n, time.Now().UnixMilli(), operation, setRef("main", "branch", bigSnapshot+n))
}

func TestTheProxyPutsEveryRequestToThePolicy(t *testing.T) {
	t.Parallel()
	w, catalog, login := guarded(t, standin.Options{PageSize: 1, Vended: map[string]string{"s3.secret-access-key": "storage-secret"}})
	url := serving(t, w, "policy", "proxy") + "/v1/"
	const orders = "namespaces/shop/tables/orders"
	expect := func(status int, who, method, path, body string) string {
		t.Helper()
		got, reply := exchange(t, method, url+path, login.Token(who, nil), body)
		require.Equal(t, status, got, "%s %s by %s: %s", method, path, who, reply)
		return reply
	}
	status, _ := exchange(t, "GET", url+"config", issuer.New(t).Token("etl", nil), "")
	require.Equal(t, 401, status)
	require.NotContains(t, expect(200, "etl", "GET", "config", ""), "standin")

	expect(200, "etl", "POST", orders, updates(newSnapshot(1, "append")))
	require.Contains(t, expect(403, "bi", "POST", orders, updates(newSnapshot(2, "append"))), "its writer is etl")
	require.NotContains(t, expect(403, "stranger", "POST", orders, updates(newSnapshot(2, "append"))), "etl")
	expect(403, "compactor", "POST", orders, updates(newSnapshot(2, "append")))
	catalog.ExpireTokens()
	expect(200, "compactor", "POST", orders, updates(newSnapshot(2, "replace")))

	tag := setRef("verified", "tag", bigSnapshot+1)
	expect(403, "etl", "POST", orders, updates(tag))
	expect(403, "pool", "POST", orders, updates(tag))
	expect(403, "verifier", "POST", orders, updates(tag, setRef("main", "branch", bigSnapshot+1)))
	expect(200, "verifier", "POST", orders, updates(tag))

	ordersID, salesID := `{"namespace": ["shop"], "name": "orders"}`, `{"namespace": ["shop"], "name": "sales"}`
	for _, refused := range [][2]string{
		{orders, updates(newSnapshot(3, "append"), setRef("verified", "tag", bigSnapshot+3))},
		{orders, updates(`{"action": "remove-snapshot-ref", "ref-name": "verified"}`)},
		{orders, updates(fmt.Sprintf(`{"action": "remove-snapshots", "snapshot-ids": [%d]}`, bigSnapshot+1))},
		{orders, updates(`{"action": "set-snapshot-ref", "ref-name": "main", "Ref-Name": "verified"}`)},
		{orders, updates(`{"action": "something-new"}`)},
		{orders, `{"updates": ` + tag + `}`},
		{orders, `{"identifier": {"namespace": ["shop"], "name": "loose"}, "updates": []}`},
		{"namespaces/shop/tables/loose", updates()},
		{"namespaces/shop/tables", `{"name": "other"}`},
		{"namespaces/shop/register", `{"name": "orders"}`},
		{"tables/rename", `{"source": ` + ordersID + `, "destination": ` + salesID + `}`},
		{"transactions/commit", `{"table-changes": [{"identifier": ` + salesID + `}, {"identifier": ` + ordersID + `, "updates": [` + tag + `]}]}`},
	} {
		expect(403, "etl", "POST", refused[0], refused[1])
	}
	expect(400, "etl", "POST", orders, "{")
	expect(403, "bi", "DELETE", orders, "")
	require.EqualValues(t, bigSnapshot+2, catalog.Metadata("shop.orders").CurrentSnapshot().SnapshotID)
	require.EqualValues(t, bigSnapshot+1, catalog.Metadata("shop.orders").SnapshotByName("verified").SnapshotID)
	expect(200, "etl", "POST", orders, updates(newSnapshot(3, "append")))
	expect(200, "compactor", "POST", orders, updates(fmt.Sprintf(`{"action": "remove-snapshots", "snapshot-ids": [%d]}`, bigSnapshot+2)))

	require.Contains(t, expect(200, "etl", "GET", orders, ""), "storage-secret")
	for _, reader := range []string{"bi", "verifier"} {
		require.NotContains(t, expect(200, reader, "GET", orders, ""), "storage-secret")
		expect(403, reader, "GET", orders+"/credentials", "")
	}

	require.JSONEq(t, `{"namespaces": [["shop"]]}`, expect(200, "finance", "GET", "namespaces", ""))
	require.JSONEq(t, `{"identifiers": [`+salesID+`]}`, expect(200, "finance", "GET", "namespaces/shop/tables", ""))
	expect(200, "finance", "GET", "namespaces/shop/tables/sales", "")
	for _, hidden := range []string{orders, "namespaces/closed", "namespaces/closed/tables", "namespaces/shop%1Forders/tables/files", "namespaces/shop/tables/sales%2F..%2Forders"} {
		expect(404, "finance", "GET", hidden, "")
	}
	expect(404, "finance", "HEAD", orders, "")

	expect(204, "etl", "DELETE", "namespaces/shop/tables/sales", "")
	expect(200, "etl", "POST", "namespaces/shop/tables", `{"name": "sales", "schema": {"type": "struct", "fields": []}, "partition-spec": {"fields": []}}`)
}

func TestTheServerFollowsTheContracts(t *testing.T) {
	t.Parallel()
	w, _, _ := guarded(t, standin.Options{})
	url := serving(t, w, "policy", "serve", "--reload", "20ms") + "/v1/data/"
	mayCommit := func(who string) bool {
		_, reply := exchange(t, "POST", url+"polaris/authz", "", `{"input": {"actor": {"principal": "`+who+`"}, "action": "ADD_TABLE_SNAPSHOT", "resource": {"targets": [
			{"type": "TABLE_LIKE", "name": "orders", "parents": [{"type": "CATALOG", "name": "lh"}, {"type": "NAMESPACE", "name": "shop"}]}]}}}`)
		return reply == `{"result":{"allow":true}}`+"\n"
	}
	require.True(t, mayCommit("etl"))
	require.False(t, mayCommit("next"))
	w.write("contracts/shop.yaml", shopContract("2.0.0", "writerPrincipal=next"))
	require.Eventually(t, func() bool { return mayCommit("next") }, time.Minute, 10*time.Millisecond)
	require.False(t, mayCommit("etl"))

	status, _ := exchange(t, "POST", url+"trino/allow", "", "{")
	require.Equal(t, 400, status)
	status, _ = exchange(t, "POST", url+"contracts", "", "{}")
	require.Equal(t, 404, status)
}

func TestCommitsAreAuditedUnderTheContractOfTheirTime(t *testing.T) {
	t.Parallel()
	w, catalog, _ := guarded(t, standin.Options{})
	var events string
	var n int64
	record := func(who, update string) {
		events += fmt.Sprintf(`{"specversion": "1.0", "id": "e%d", "time": %q, "type": "updateTable", "tabular-id": "%s", "namespace": "shop", "name": "orders",`+
			`"actor": %q, "data": {"identifier": {"namespace": ["shop"], "name": "orders"}, "updates": [%s]}}`+"\n",
			len(events), time.Now().UTC().Format(time.RFC3339Nano), catalog.Metadata("shop.orders").TableUUID(),
			`{"type": "principal", "principal": "oidc~`+who+`"}`, strings.ReplaceAll(update, "\n", ""))
		w.write("events/lakekeeper.json", events)
	}
	commit := func(who string, summary map[string]string) {
		time.Sleep(2 * time.Millisecond) // Snapshots' times are whole milliseconds.
		n++
		catalog.Append("shop.orders", bigSnapshot+n, summary)
		if who != "" {
			record(who, newSnapshot(n, "append"))
		}
	}
	commit("etl", nil)
	commit("successor", nil)
	commit("", nil)
	commit("pool", map[string]string{"trino_query_id": "q1"})
	w.write("tributary.yaml", w.read("tributary.yaml")+"\nsources: {trino: {engine: trino, queries: trino.ndjson}}")
	w.write("trino.ndjson", `{"metadata": {"queryId": "q1", "queryState": "FINISHED", "query": "select 1"}, "context": {"user": "ada"}, "endTime": "2026-03-03T00:00:00Z"}`)
	_, _, stderr := w.try("run")
	require.Contains(t, stderr, "lh.shop.orders: somebody other than its writer committed to it")
	require.NotContains(t, stderr, "successor")

	// Between two runs nobody knows when the contract changed.
	commit("etl", nil)
	w.write("contracts/shop.yaml", shopContract("2.0.0", "writerPrincipal=successor"))
	commit("successor", nil)
	w.must("run")
	commit("etl", nil)
	w.must("run")

	w.write("contracts/shop.yaml", shopContract("1.0.0", "writerPrincipal=etl", "readerPrincipals=bi", "maintenancePrincipals=compactor"))
	w.must("run")
	commit("successor", nil)
	catalog.Tag("shop.orders", "verified", bigSnapshot+n)
	record("etl", setRef("verified", "tag", bigSnapshot+n))
	record("bi", `{"action": "set-current-schema", "schema-id": 0}`)
	for _, who := range []string{"verifier", "stranger"} {
		w.write("events/polaris-"+who+".json", fmt.Sprintf(
			`{"event_type": "AFTER_UPDATE_TABLE", "timestamp": %q, "namespace": ["shop"], "table_name": "sales", "principal": %q}`,
			time.Now().UTC().Format(time.RFC3339Nano), who))
	}
	w.must("run")

	const audit = "select action, principal, contract_version, verdict from silver.commit_audit order by snapshot_id, kind desc, principal"
	want := []string{
		"write oidc~etl 1.0.0 allowed", "write oidc~successor 1.0.0 violation", "write  1.0.0 unknown", "write ada 1.0.0 violation",
		"write oidc~etl 1.0.0 allowed", "write oidc~successor 2.0.0 allowed", "write oidc~etl 2.0.0 violation",
		"write oidc~successor 1.0.0 violation", "verify oidc~etl 1.0.0 violation",
		"maintain oidc~bi 1.0.0 violation", "maintain stranger 1.0.0 violation", "verify verifier 1.0.0 allowed",
	}
	require.Equal(t, want, w.inRegion("main", audit))
	require.Equal(t, [][]string{{"foreign_commit", "1"}, {"foreign_commit", "5"}, {"foreign_tag", "1"}}, w.rows("select finding, occurrences from gold.policy_findings order by 1, 2"))
	w.must("run", "--rebuild")
	require.Equal(t, want, w.inRegion("main", audit))
}
