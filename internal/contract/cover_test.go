package contract

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"tributary/internal/config"
	"tributary/lineage"
	"tributary/lineage/history"
)

func covers(known []string, files ...string) (texts []string) {
	places := &Places{
		Workspace: &config.Config{
			Brands:   []config.Brand{{Name: "north"}, {Name: "south"}},
			Sources:  []config.Source{{Name: "a", Engine: config.Postgres}, {Name: "b", Engine: config.Postgres}, {Name: "bq", Engine: config.BigQuery}},
			Catalogs: []config.Catalog{{Name: "lake"}},
		},
		Sources: map[string]*history.Source{
			"a": {Name: "a", Dialect: lineage.Postgres}, "b": {Name: "b", Dialect: lineage.Postgres}, "bq": {Name: "bq", Dialect: lineage.BigQuery},
		},
	}
	for _, table := range known {
		places.Know(table)
	}
	contents := map[string]string{}
	for i, file := range files {
		contents[fmt.Sprint(i)] = file
	}
	for _, c := range places.Covers(contents) {
		texts = append(texts, fmt.Sprintf("%s:%d %s %s %s", c.File, c.Line, c.Table, c.Brand, c.Problem))
	}
	return texts
}

func file(head, server, label string) string {
	return fmt.Sprintf("{%s, servers: [{%s}],\nschema: [{name: Sales, customProperties: [{property: chargebackLabel, value: %s}]}]}", head, server, label)
}

func TestAServerFindsItsTable(t *testing.T) {
	const unnamed = "server: prod, type: postgres, database: dw, schema: mart"
	for want, got := range map[string][]string{
		"0:2 b.dw.mart.sales north ": covers([]string{"a.other.s.t", "b.dw.s.t"}, file("id: x", unnamed, "north")),
		"0:2 a.dw.mart.Sales north ": covers([]string{"a.dw.mart.Sales"}, file("id: x", unnamed, "north")),
		"0:2 bq.p.Mart.Sales north ": covers(nil, file("id: x", "server: prod, type: bigquery, project: p, dataset: Mart", "north")),
		"0:2 lake.shop.sales north ": covers(nil, file("id: x", "server: s, type: iceberg, catalog: lake, namespace: shop", "north")),
		"0:2 a.dw.${s}.sales north ": covers(nil, file("id: x", "server: a, database: '${HOME:-dw}', schema: '${S}'", "north")),
		"0:2  north ":                covers(nil, file("id: x", "server: s, type: kafka", "north")),
		"0:2   not an ODCS contract: mapping values are not allowed in this context": covers(nil, "id: x\n  bad: indent"),

		`0:2  north server "prod" could mean a.dw.mart.sales or b.dw.mart.sales: give it the name of its source`: covers(
			[]string{"a.dw.s.t", "b.dw.s.t"}, file("id: x", unnamed, "north")),
	} {
		assert.Equal(t, []string{want}, got)
	}
}

func TestOneContractPrevails(t *testing.T) {
	const server = "server: a, database: dw, schema: mart"
	assert.Equal(t, []string{"0:2 a.dw.mart.sales north "},
		covers(nil, file("id: x, version: 1.10.0", server, "north"), file("id: x, version: 1.9.0", server, "south")))
	assert.Equal(t, []string{"1:2 a.dw.mart.sales south "},
		covers(nil, file("id: x, status: retired", server, "north"), file("id: y, status: Active", server, "south")))
	assert.Equal(t, []string{"0:2 a.dw.mart.sales north 1:2 gives a.dw.mart.sales other chargeback terms"},
		covers(nil, file("id: x", server, "north"), file("id: y", server, "south")))
}
