package diff

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"tributary/internal/contract/files"
)

const orders = `
apiVersion: v3.0.2
kind: DataContract
id: north
version: 1.2.0
status: active
servers: [{server: lake, type: postgres, host: a, port: 1, database: dw, schema: mart}]
schema:
  - name: orders
    physicalName: orders_v1
    quality:
      - {rule: rowCount, mustBeBetween: [10, 99]}
      - {type: sql, query: "SELECT count(*) FROM ${table} WHERE s = 'a'", mustBe: 0}
    properties:
      - {name: id, logicalType: integer, physicalType: INTEGER, primaryKey: true, unique: true, quality: [{rule: nullCheck}]}
      - {name: net, logicalType: number, physicalType: "decimal(18,2)", required: true, logicalTypeOptions: {minimum: 0, exclusiveMinimum: true}}
      - {name: placed, physicalName: placed_at, logicalType: date, physicalType: timestamp}
      - {name: email, classification: restricted, logicalTypeOptions: {maxLength: 80, pattern: "@"}}
      - {name: taste, logicalType: vector, logicalTypeOptions: {dimensions: 3}}
      - {name: shop, quality: [{metric: invalidValues, arguments: {validValues: [a, b]}, mustBeLessThan: 2, unit: percent}], relationships: [{to: shops.id}]}
      - name: lines
        items: {properties: [{name: state, enum: [{value: paid}, {value: open}]}]}
slaDefaultElement: orders.placed
slaProperties: [{property: latency, value: 1, unit: d}, {property: retention, value: 3, unit: y}, {property: av, value: 99.9%}]
team: [{username: north-owner, role: owner}]
customProperties:
  - {property: region, value: eu}
  - {property: writerPrincipal, value: etl}
  - {property: readerPrincipals, value: [bi, ml]}
`

func changes(older, newer []files.File) string {
	var lines []string
	for _, f := range Files(older, newer).Findings {
		lines = append(lines, f.Level+" "+strings.TrimPrefix(f.Message, "breaking: "))
	}
	return strings.Join(lines, "\n")
}

// edited takes OLD|NEW, any number of times.
func edited(t *testing.T, edits string) string {
	text := strings.NewReplacer(strings.Split(edits, "|")...).Replace(orders)
	require.NotEqual(t, orders, text, edits)
	return text
}

func between(older, newer string) string {
	return changes([]files.File{{Content: older}}, []files.File{{Content: newer}})
}

func TestRewritingIsNoChange(t *testing.T) {
	for _, edits := range []string{
		"v3.0.2|v3.1.0|{rule: nullCheck}|{type: library, metric: nullValues, mustBe: 0}|rule: rowCount|metric: rowCount",
		"{rule: nullCheck}|{metric: nullValues, mustBeLessThan: 1}",
		"{rule: nullCheck}|{metric: nullValues, mustBe: 0, unit: percent}",
		"minimum: 0, exclusiveMinimum: true|exclusiveMinimum: 0.0",
		"logicalType: date|logicalType: timestamp",
		"[{username: north-owner, role: owner}]|{name: north, members: [{username: north-owner, role: Owner}]}",
		"mustBeBetween: [10, 99]}|mustBeGreaterThan: 9}\n      - {metric: rowCount, mustBeLessOrEqualTo: 99}",
		"SELECT count(*) FROM ${table}|select COUNT( * )  from {object}",
		"INTEGER|int|decimal(18,2)|NUMERIC(18, 2)|type: postgres|type: postgresql",
		"latency, value: 1, unit: d|ly, value: 24, unit: hours, element: orders_v1.placed_at",
		"{name: email,|{name: mail, physicalName: email, description: Where receipts go, required: false,",
		"[bi, ml]|'ml, bi'",
		"slaDefaultElement: orders.placed||unit: d}|unit: d, element: placed}",
		", relationships: [{to: shops.id}]||    physicalName: orders_v1|    physicalName: orders_v1\n    relationships: [{from: orders.shop, to: shops.id}]",
	} {
		assert.Empty(t, between(orders, edited(t, edits)), edits)
		assert.Empty(t, between(edited(t, edits), orders), edits)
	}
}

func TestOrderIsNoChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var shuffle func(value any)
	shuffle = func(value any) {
		switch v := value.(type) {
		case []any:
			random.Shuffle(len(v), func(i, j int) { v[i], v[j] = v[j], v[i] })
			for _, item := range v {
				shuffle(item)
			}
		case map[string]any:
			for _, key := range []string{"schema", "properties", "items", "quality", "enum", "arguments", "validValues", "slaProperties", "customProperties", "value"} {
				shuffle(v[key])
			}
		}
	}
	for range 20 {
		var document any
		require.NoError(t, yaml.Unmarshal([]byte(orders), &document))
		shuffle(document)
		shuffled, err := yaml.Marshal(document)
		require.NoError(t, err)
		assert.Empty(t, between(orders, string(shuffled)))
	}
}

func TestLooseningBreaksAndTighteningDoesNot(t *testing.T) {
	for edits, want := range map[string]string{
		"required: true, |":                                    "orders_v1.net: no longer required",
		"unique: true, |":                                      "orders_v1.id: no longer unique",
		"primaryKey: true, |":                                  "orders_v1: primary key id removed",
		"exclusiveMinimum: true|":                              "orders_v1.net: minimum changed from 0 (exclusive) to 0",
		"maxLength: 80|maxLength: 81":                          "orders_v1.email: maxLength changed from 80 to 81",
		`, pattern: "@"|`:                                      "orders_v1.email: pattern @ removed",
		"[10, 99]|[9, 99]":                                     "orders_v1: rule loosened from rowCount mustBeBetween [10, 99] to rowCount mustBeBetween [9, 99]",
		"nullCheck|nullCheck, severity: warning":               "orders_v1.id: rule loosened from nullValues mustBe 0 to nullValues mustBe 0 (warning)",
		", quality: [{rule: nullCheck}]|":                      "orders_v1.id: rule removed or rewritten: nullValues mustBe 0",
		"[a, b]|[a, b, c]":                                     "orders_v1.shop: rule loosened from invalidValues validValues [a, b] mustBeLessThan 2 percent to",
		"mustBeLessThan: 2|mustBeLessThan: 2.5":                "orders_v1.shop: rule loosened",
		"value: 1, unit: d|value: PT25H":                       "orders_v1.placed_at: SLA latency changed from 1 d to PT25H",
		"value: 3, unit: y|value: 900, unit: days":             "orders_v1.placed_at: SLA retention changed from 3 y to 900 days",
		"99.9%|99%":                                            "orders_v1.placed_at: SLA availability changed from 99.9% to 99%",
		", {property: av, value: 99.9%}|":                      "orders_v1.placed_at: SLA availability 99.9% removed",
		", enum: [{value: paid}, {value: open}]|":              `orders_v1.lines.items.state: enum "open", "paid" removed`,
		", relationships: [{to: shops.id}]|":                   "orders_v1: relationship orders.shop -> shops.id removed",
		"[bi, ml]|[bi]":                                        "orders_v1: readerPrincipals changed from bi, ml to bi",
		"  - {property: region, value: eu}\n|":                 "orders_v1: region eu removed",
		"{name: state, enum: [{value: paid}, {value: open}]}|": "orders_v1.lines.items.state: field dropped",
	} {
		assert.Contains(t, between(orders, edited(t, edits)), "error "+want)
		assert.Regexp(t, `^notice [^\n]*$`, between(edited(t, edits), orders), edits)
	}
}

func TestSomeChangesBreakBothWays(t *testing.T) {
	for edits, want := range map[string]string{
		"name: net|name: net_amount":                  "orders_v1.net: column dropped, or renamed to net_amount",
		"physicalName: placed_at|physicalName: at":    "orders_v1.placed_at: column renamed to at",
		"orders_v1|orders_v2":                         "orders_v1: table renamed to orders_v2",
		"(18,2)|(18,4)":                               "orders_v1.net: physical type changed from decimal(18,2) to decimal(18,4)",
		"logicalType: number|logicalType: string":     "orders_v1.net: type changed from number to string",
		"{name: shop,|{name: shop, primaryKey: true,": "orders_v1: primary key changed from id to id, shop",
		"unit: d}|unit: d, element: id}":              "orders_v1.placed_at: SLA latency moved to orders_v1.id",
		"'a'|'A'":                                     "orders_v1: rule removed or rewritten: SELECT",
		"restricted|public":                           "orders_v1.email: classification changed from restricted to public",
		"value: eu|value: uk":                         "orders_v1: region changed from eu to uk",
		"value: etl|value: etl2":                      "orders_v1: writerPrincipal changed from etl to etl2",
		"schema: mart|schema: marts":                  "north: the place on server lake changed from postgres dw mart to postgres dw marts",
		"{name: shop,|{name: shop, customProperties: [{property: pii, value: true}],": "orders_v1.shop: now PII",
		// Other tools have graded these two as mere metadata.
		", {value: open}|":            `orders_v1.lines.items.state: enum lost "open"`,
		"dimensions: 3|dimensions: 4": "orders_v1.taste: dimensions changed from 3 to 4",
	} {
		assert.Contains(t, between(orders, edited(t, edits)), "error "+want)
		assert.Contains(t, between(edited(t, edits), orders), "error ", edits)
		assert.Contains(t, between(orders, edited(t, edits+"|1.2.0|1.99.0")), "error "+want)
		assert.NotContains(t, between(orders, edited(t, edits+"|1.2.0|v2.0.0")), "error ", edits)
	}
}

func TestContractsInFoldersAreMatchedByID(t *testing.T) {
	folder := func(namesAndTexts ...string) (all []files.File) {
		for i := 0; i < len(namesAndTexts); i += 2 {
			all = append(all, files.File{Within: namesAndTexts[i], Content: namesAndTexts[i+1]})
		}
		return all
	}
	const loosened = "error orders_v1.net: no longer required"
	next, other := edited(t, "1.2.0|1.3.0|required: true, |"), edited(t, "id: north|id: south")
	assert.Empty(t, changes(folder("a", orders, "b", other), folder("b", orders, "c", other)))
	assert.Equal(t, loosened, changes(folder("a", orders), folder("a", orders, "b", next)))
	assert.Contains(t, changes(folder("a", orders), folder("a", next, "b", orders)), loosened)
	assert.Equal(t, "notice north: superseded contract removed", changes(folder("a", orders, "b", next), folder("b", next)))
	assert.Equal(t, "error south: contract removed before it was retired", changes(folder("a", orders, "b", other), folder("a", orders)))
	assert.Equal(t, "notice north: retired contract removed", changes(folder("a", edited(t, "active|retired")), nil))
	assert.Equal(t, "error the new version can't be read: required must be true or false", between(orders, edited(t, "required: true|required: maybe")))
}

func FuzzAContractEqualsItself(f *testing.F) {
	f.Add(orders)
	f.Add("schema: [{properties: [{}]}]")
	f.Fuzz(func(t *testing.T, content string) {
		side := []files.File{{Content: content}}
		for _, found := range Files(side, side).Findings {
			require.Nil(t, found.Change, found.Message)
		}
		between(orders, content)
	})
}
