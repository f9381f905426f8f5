package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/lake/standin"
	"tributary/internal/pipeline"
)

// sharedTable is a workspace with one contracted Iceberg table, which another engine writes.
type sharedTable struct {
	workspace
	ctx context.Context
}

const ordersContract = `apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
servers: [{server: lh, type: trino, host: example.com, port: 443, catalog: iceberg, schema: shop}]
schema:
  - name: orders
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - {name: net, logicalType: number, physicalType: "decimal(18,2)", required: true}
      - {name: email, logicalType: string, classification: pii}
`

func newSharedTable(t *testing.T, terms string) sharedTable {
	s := sharedTable{workspace{t, t.TempDir()}, t.Context()}
	s.write("tributary.yaml", "currency: EUR\ncontracts: contracts\ncatalogs: {lh: {type: sqlite, path: lh/catalog.db, region: eu}}\n")
	s.write("contracts/orders.yaml", ordersContract+terms)
	return s
}

func (s sharedTable) asEngine(work func(*lake.Warehouse) error) {
	warehouse, err := lake.OpenWarehouse(s.ctx, s.path("lh"), "lh")
	require.NoError(s.t, err)
	require.NoError(s.t, work(warehouse))
	require.NoError(s.t, warehouse.Close())
}

// commit adds one order, in the year 2026.
func (s sharedTable) commit(day, id int, net string, change ...func(*lake.Append)) {
	commit := lake.Append{
		Table: "shop.orders", At: time.Date(2026, time.March, day, 6, 0, 0, 0, time.UTC),
		Select: fmt.Sprintf("select %d::bigint as id, %s::decimal(18,2) as net, 'ada@example.com' as email", id, net),
	}
	for _, apply := range change {
		apply(&commit)
	}
	s.asEngine(func(w *lake.Warehouse) error { return w.Append(s.ctx, commit) })
}

func (s sharedTable) verify(wanted int, args ...string) string {
	code, stdout, stderr := s.try(append([]string{"contract", "verify"}, args...)...)
	require.Equal(s.t, wanted, code, stdout+stderr)
	return stdout
}

// served is the total that a reader of our record gets, provided that the tag agrees.
func (s sharedTable) served() string {
	workspace, err := config.Load(s.path("tributary.yaml"))
	require.NoError(s.t, err)
	snapshot, err := pipeline.Verified(s.ctx, workspace, "lh.shop.orders")
	if err != nil {
		require.ErrorIs(s.t, err, pipeline.ErrNotVerified)
		return "nothing"
	}
	rows, err := snapshot.Rows(s.ctx)
	require.NoError(s.t, err)
	db, err := duck.Open(s.ctx)
	require.NoError(s.t, err)
	var total string
	require.NoError(s.t, db.QueryRowContext(s.ctx, "select sum(net)::varchar from ("+rows.Select+")").Scan(&total))
	require.NoError(s.t, db.Close())
	return fmt.Sprintf("%s of day %d%s", total, snapshot.CommittedAt.Day(), map[bool]string{false: ", tagged elsewhere"}[snapshot.TagAgrees])
}

func TestReadersGetStaleFiguresRatherThanWrongOnes(t *testing.T) {
	t.Parallel()
	s := newSharedTable(t, "slaProperties: [{property: latency, value: 3, unit: d}]\n")
	s.commit(1, 1, "10.10")
	require.Equal(t, "nothing", s.served())
	s.must("run", "--as-of", "2026-03-01")
	const status = "select status, day(verified_committed_at), tag_agrees from gold.contract_status"
	require.Equal(t, [][]string{{"verified", "1", "true"}}, s.rows(status))

	// An unchanged table isn't read again, and its SLA still ages.
	require.Contains(t, s.verify(0, "--as-of", "2026-03-03"), "1 verified; 0 scanned")
	late := s.verify(exitGate, "--as-of", "2026-03-04")
	require.Contains(t, late, "orders.yaml:13: the last change is at most 3 d old (latency): it is 3d 17h old")
	require.Contains(t, late, "0 scanned")
	require.Equal(t, [][]string{{"failed", "1", "true"}}, s.rows(status))

	s.commit(4, 2, "20.20")
	require.Contains(t, s.verify(0, "orders", "--as-of", "2026-03-04"), "1 verified; 1 scanned")
	require.Equal(t, "30.30 of day 4", s.served())

	s.asEngine(func(w *lake.Warehouse) error { return w.RenameColumn(s.ctx, "shop.orders", "net", "amount") })
	require.Contains(t, s.verify(exitGate, "--as-of", "2026-03-04"), "net is there as decimal(18,2): it was renamed to amount")

	// The writer tags its own commit, and the run takes the tag back without stopping.
	s.commit(5, 3, "40", func(c *lake.Append) {
		c.Select, c.Tag = strings.Replace(c.Select, "as net", "as amount", 1), lake.VerifiedTag
	})
	require.Equal(t, "30.30 of day 4, tagged elsewhere", s.served())
	code, _, stderr := s.try("run", "--as-of", "2026-03-05")
	require.Zero(t, code, stderr)
	require.Contains(t, stderr, "of 2026-03-04 06:00 UTC, 41h 59m old")
	require.Contains(t, stderr, "where Tributary has no record of putting it; it is now on verified snapshot")
	require.Equal(t, "30.30 of day 4", s.served())
	require.Equal(t, [][]string{{"failed", "4", "true"}}, s.rows(status))
	s.must("run", "--rebuild", "--as-of", "2026-03-05")
	require.Equal(t, [][]string{{"failed", "4", "true"}}, s.rows(status))

	require.NoError(t, os.Rename(s.path("lh"), s.path("away")))
	s.verify(exitIncomplete)
	require.Equal(t, [][]string{{"not checked", "4", "false"}}, s.rows(status))
	s.verify(exitUsage, "invoices")
}

func TestAStrangersCommitBlocksTheTagHoweverLateItIsKnown(t *testing.T) {
	t.Parallel()
	const writer = "customProperties: [{property: writerPrincipal, value: shop_etl}%s]\n"
	s := newSharedTable(t, fmt.Sprintf(writer, ""))
	by := func(user string) func(*lake.Append) {
		return func(c *lake.Append) { c.Summary = map[string]string{"trino_user": user} }
	}
	s.commit(1, 1, "1", by("shop_etl"))
	require.NotContains(t, s.verify(0), "unknown")
	s.commit(2, 2, "2")
	require.Regexp(t, `unknown .* nothing records who made 1 of 1 commit`, s.verify(0))
	require.Equal(t, "3.00 of day 2", s.served())

	var verdicts []struct {
		Snapshot string `json:"snapshot_id"`
	}
	require.NoError(t, json.Unmarshal([]byte(s.verify(0, "--format", "json")), &verdicts))
	uuid := s.inRegion("eu", "select distinct table_uuid from bronze.verifications")[0]
	s.write("tributary.yaml", strings.Replace(s.read("tributary.yaml"), "region: eu", "region: eu, events: events", 1))
	s.write("events/log.ndjson", fmt.Sprintf(`{"id":"019b7c00-0000-7000-8000-000000000001","type":"updateTable","tabular-id":%q,"namespace":"shop","name":"orders",`+
		`"actor":{"principal":"oidc~mallory"},"data":{"updates":[{"action":"add-snapshot","snapshot":{"snapshot-id":%s}}]}}`+"\n", uuid, verdicts[0].Snapshot))
	s.commit(3, 3, "4", by("shop_etl"))
	for range 2 {
		require.Contains(t, s.verify(exitGate), "1 commit by another, from snapshot "+verdicts[0].Snapshot)
		require.Equal(t, "1.00 of day 1", s.served())
	}
	require.Empty(t, s.inRegion("eu", "from aggregates.contract_checks as c, aggregates.verdicts as v where contains(c::varchar || v::varchar, 'mallory')"))

	const overlap = ", {property: previousWriterPrincipal, value: mallory}, {property: previousWriterUntil, value: %s}"
	s.write("contracts/orders.yaml", ordersContract+fmt.Sprintf(writer, fmt.Sprintf(overlap, "2026-03-01")))
	s.verify(exitGate)
	s.write("contracts/orders.yaml", ordersContract+fmt.Sprintf(writer, fmt.Sprintf(overlap, "2026-03-02")))
	s.verify(0)
	require.Equal(t, "7.00 of day 3", s.served())

	// A shared engine's credential says nothing of the user behind it.
	s.write("contracts/orders.yaml", ordersContract+fmt.Sprintf(writer, ""))
	s.commit(4, 4, "8", by("shop_etl"))
	s.write("tributary.yaml", s.read("tributary.yaml")+"\npolicy: {engines: {eu: \"trino_*\"}}\n")
	require.NoError(t, json.Unmarshal([]byte(s.verify(0, "--format", "json")), &verdicts))
	s.write("events/more.ndjson", fmt.Sprintf(`{"id":"019b7c00-0000-7000-8000-000000000002","type":"updateTable","tabular-id":%q,"namespace":"shop","name":"orders",`+
		`"actor":{"principal":"oidc~trino_eu"},"data":{"updates":[{"action":"add-snapshot","snapshot":{"snapshot-id":%s}}]}}`+"\n", uuid, verdicts[0].Snapshot))
	s.verify(0)
	s.write("tributary.yaml", strings.Replace(s.read("tributary.yaml"), "trino_*", "other", 1))
	s.verify(exitGate)
}

func TestAFolderOfMetadataIsCheckedAndCannotBeTagged(t *testing.T) {
	t.Parallel()
	s := newSharedTable(t, "")
	s.commit(1, 1, "1")
	s.write("tributary.yaml", "currency: EUR\ncontracts: contracts\ncatalogs: {lh: {type: files, path: lh/shop/orders/metadata}}\n")
	require.Regexp(t, "(?s)^passed .*`type: files` can't be tagged", s.verify(0))
	require.Equal(t, "1.00 of day 1, tagged elsewhere", s.served())

	files, err := filepath.Glob(s.path("lh/shop/orders/metadata/*.json"))
	require.NoError(t, err)
	content, err := os.ReadFile(files[0])
	require.NoError(t, err)
	other := newSharedTable(t, "")
	other.write("tributary.yaml", "currency: EUR\ncontracts: contracts\ncatalogs: {lh: {type: files, path: copies}}\n")
	other.write("copies/1.metadata.json", strings.ReplaceAll(string(content), "file://"+s.path("lh"), "s3://bucket"))
	require.Regexp(t, "^not checked .*only its metadata is here.*can't be tagged", other.verify(0))
}

// The stand-in's snapshots have no files, so this one also shows that rows which can't be read get no tag.
func TestASnapshotIDIsNotRoundedOnItsWayOut(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{})
	server.Create("shop.orders")
	server.Append("shop.orders", 5184430069070270604, nil)
	s := newSharedTable(t, "")
	s.write("tributary.yaml", fmt.Sprintf("currency: EUR\ncontracts: contracts\ncatalogs: {lh: {type: rest, uri: %q}}", server.URL))
	withoutColumns, _, _ := strings.Cut(ordersContract, "    properties")
	s.write("contracts/orders.yaml", withoutColumns)
	server.Intercept(func(r *http.Request) standin.Fault {
		_, isCommit := standin.IsCommit(r)
		require.False(t, isCommit)
		return standin.Fault{}
	})
	require.Contains(t, s.verify(exitIncomplete, "--format", "json"), `"snapshot_id": "5184430069070270604"`)
	require.Equal(t, []string{"5184430069070270604 not checked"}, s.inRegion("main", "select checked_snapshot_id, status from aggregates.verdicts"))
}
