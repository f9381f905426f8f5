package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/contract"
)

func TestRego(t *testing.T) {
	modules := map[string]*ast.Module{}
	for name, text := range sources() {
		modules[name] = ast.MustParseModule(text)
	}
	results, err := tester.NewRunner().SetModules(modules).SetTimeout(time.Minute).RunTests(t.Context(), nil)
	require.NoError(t, err)
	ran := 0
	for result := range results {
		ran++
		require.True(t, result.Pass(), result.String())
	}
	require.Greater(t, ran, 20)
}

const orders = `
id: orders
version: 2.0.0
servers: [{server: lake, type: custom, schema: North}]
schema:
  - name: orders
    properties: [{name: country}, {name: Email, classification: pii}]
  - name: sales
    customProperties: [{property: dataClass, value: aggregate}]
customProperties:
  - {property: writerPrincipal, value: north_etl}
  - {property: previousWriterPrincipal, value: old_etl}
  - {property: previousWriterUntil, value: 2026-03-14}
  - {property: readerPrincipals, value: ["bi_*", finance]}
`

func northPolicy(t *testing.T) *Policy {
	workspace := &config.Config{
		Catalogs: []config.Catalog{{Name: "lake", Region: "eu", Namespaces: map[string]string{"north": "uk"}}},
		Policy:   config.Policy{Group: []string{"finance"}, Verifiers: map[string][]string{"eu": {"eu_run"}, "uk": {"uk_run"}}},
	}
	rules, err := New(NewData(workspace, (&contract.Places{Workspace: workspace}).Covers(map[string]string{"orders.yaml": orders})))
	require.NoError(t, err)
	return rules
}

func TestDecisionsFollowTheContract(t *testing.T) {
	rules, midnight := northPolicy(t), time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		Request
		refusal string
	}{
		{Request{Principal: "north_etl", Action: Write, Table: "LAKE.north.orders"}, ""},
		{Request{Principal: "bi_ada", Action: Write, Table: "lake.north.orders"}, "its writer is north_etl"},
		{Request{Principal: "old_etl", Action: Write, Table: "lake.north.orders", At: midnight.Add(-time.Millisecond)}, ""},
		{Request{Principal: "old_etl", Action: Write, Table: "lake.north.orders", At: midnight}, "the overlap for its previous writer has ended"},
		{Request{Principal: "uk_run", Action: Verify, Table: "lake.north.orders"}, ""},
		{Request{Principal: "eu_run", Action: Verify, Table: "lake.north.orders"}, "only its region's verifier moves the verified tag"},
		{Request{Principal: "finance", Action: Read, Table: "lake.north.sales"}, ""},
		{Request{Principal: "finance", Action: Read, Table: "lake.north.orders"}, "the group sees only aggregate tables without personal columns"},
		{Request{Principal: "finance", Action: Aggregate, Table: "lake.north.orders", Columns: []string{"country"}}, ""},
		{Request{Principal: "finance", Action: Aggregate, Table: "lake.north.orders", Columns: []string{"email"}}, "email is personal"},
		{Request{Principal: "finance", Action: Aggregate, Table: "lake.north.other"}, "no contract covers it"},
		{Request{Principal: "finance", Action: Read, Namespace: "lake.north"}, ""},
		{Request{Principal: "finance", Action: Write, Namespace: "lake.north"}, "nothing in it is open to this principal"},
	} {
		decision, err := rules.Decide(t.Context(), c.Request)
		require.NoError(t, err)
		require.Equal(t, Decision{c.refusal == "", c.refusal}, decision, "%+v", c.Request)
	}
}

func TestNoSpellingLetsAnotherPrincipalWrite(t *testing.T) {
	rules := northPolicy(t)
	for _, stem := range []string{"north_etl", "NORTH_ETL", "bi_", "*", "finance", ""} {
		for _, end := range []string{"", " ", "*", "?", "a"} {
			decision, err := rules.Decide(t.Context(), Request{Principal: stem + end, Action: Write, Table: "lake.north.orders"})
			require.NoError(t, err)
			require.Equal(t, stem+end == "north_etl", decision.Allow, stem+end)
		}
	}
}

func TestASpaceShowsExactlyWhenATableInItDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 20 {
		data := NewData(&config.Config{Policy: config.Policy{Group: []string{"g"}, Verifiers: map[string][]string{"eu": {"v"}}}}, nil)
		for i := range 8 {
			data.Tables[fmt.Sprintf("c.%s.t%d", pick("s", "s2"), i)] = Table{
				Writer: pick("a1", "b1", "g", ""), Readers: []string{pick("a*", "b1", "x", "x")}, Maintainers: []string{pick("b*", "x", "x")},
				Region: pick("eu", "tr", "tr"), Aggregate: random.IntN(4) == 0, Personal: []string{},
			}
		}
		data.index()
		rules, err := New(data)
		require.NoError(t, err)
		allows := func(request Request) bool {
			decision, err := rules.Decide(t.Context(), request)
			require.NoError(t, err)
			return decision.Allow
		}
		for _, who := range []string{"a1", "a2", "b1", "b2", "g", "v"} {
			for _, action := range []Action{Read, Write, Maintain} {
				want := slices.ContainsFunc(data.Spaces["c.s"], func(table string) bool { return allows(Request{Principal: who, Action: action, Table: table}) })
				require.Equal(t, want, allows(Request{Principal: who, Action: action, Namespace: "c.s"}), "%s %s %+v", who, action, data.Tables)
			}
		}
	}
}

func TestTrinoClustersThatDisagreeNeedAChoice(t *testing.T) {
	workspace := &config.Config{Sources: []config.Source{
		{Name: "eu", Engine: config.Trino, Mounts: map[string]string{"iceberg": "lake_eu"}},
		{Name: "tr", Engine: config.Trino, Mounts: map[string]string{"iceberg": "lake_tr"}},
	}}
	require.ErrorContains(t, NewData(workspace, nil).MountTrino(workspace, ""), "--source")
	data := NewData(workspace, []contract.Cover{{Table: "tr.hive.raw.t"}, {Table: "eu.hive.raw.t"}})
	require.NoError(t, data.MountTrino(workspace, "tr"))
	require.Equal(t, map[string]string{"iceberg": "lake_tr", "hive": "tr.hive"}, data.TrinoMounts)
}

func TestARequestIsOneObject(t *testing.T) {
	for _, text := range []string{"", "[]", "{", "{} {}", strings.Repeat(`{"a":`, 20000)} {
		_, err := ReadInput(strings.NewReader(text))
		require.Error(t, err)
	}
}
