package lint

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func everyKey(t testing.TB) string {
	content, err := os.ReadFile("testdata/every_key.yaml")
	require.NoError(t, err)
	return string(content)
}

func lines(content string) string {
	var all []string
	for _, f := range Text(content) {
		all = append(all, fmt.Sprintf("%d %s: %s", f.Line, f.Level, f.Message))
	}
	return strings.Join(all, "\n")
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	const v30, v32 = "v3.1.0|v3.0.2|", "v3.1.0|v3.2.0|"
	for edits, want := range map[string]string{
		"id: north.orders|id: &a north.orders|status: active|status: *a": "",
		"name: net,|name: net, description: null,":                       "",
		"name: net,|name: null,":                                         "27 error: name must not be empty",
		"primaryKey: true|primaryKey: yes":                               "",
		"mustBe: 0|mustBeGreaterThan: 0, mustBeLessThan: 9":              "",
		"{server: bq,|{<<: {environment: prod}, server: bq,":             "",

		v32 + "status: active|":                     "",
		v32 + "port: 443|port: '${PORT:-443}'":      "",
		v32 + "{name: id,|{name: id, id: 'urn:id',": "",
		v32 + "rest, type: custom,|rest, type: iceberg, catalogUrl: 'https://lake.example',":                          "",
		v32 + "number, logicalTypeOptions: {exclusiveMaximum: 1000000.5}|vector, logicalTypeOptions: {dimensions: 3}": "",
		v32 + "number, logicalTypeOptions: {exclusiveMaximum: 1000000.5}|map, map: {key: {}}":                         "27 error: map needs `value`",
		v32 + "{name: net,|{name: net, enum: [{value: 1}, {value: 1.0}],":                                             "27 error: enum has {value: 1.0} twice",

		"version: 1.0.0|version: 1.0":            `5 error: version must be text: write it in quotes, as "1.0"`,
		"status: active|":                        "2 error: a contract needs `status`",
		"status: active|id: again":               `6 error: not YAML or JSON: key "id" is already on line 4`,
		"logicalType: number|logicalType: numbr": `27 error: unknown logicalType "numbr"; did you mean "number"?`,
		"primaryKey: true|primaryKey: 'true'":    `25 error: primaryKey must be true or false, not "true"`,
		"project: north, |":                      "10 error: a server of type bigquery needs `project`",
		", mustBe: 0|":                           "21 error: the rule needs an operator, such as `mustBe`",
		"unit: h|units: h":                       `38 error: in an SLA property: unknown key "units"; did you mean "unit"?`,
		v30 + "unit: h|units: h":                 `38 warning: in an SLA property: unknown key "units"; did you mean "unit"?`,

		"metric: rowCount|rule: rowCount":                                        "20 warning: since 3.1, a library rule names a `metric`, not a `rule`",
		"name: net|name: ID":                                                     `27 warning: property "ID" is already on line 25`,
		"orders.placed_at|orders.placed":                                         `38 warning: the SLA's element "orders.placed" is no table or column of this contract`,
		"value: row-level|value: rowlevel":                                       `46 warning: unknown dataClass "rowlevel"; did you mean "row-level"?`,
		"property: region|property: area":                                        "2 warning: customProperties lack Tributary's terms: region",
		"{property: region|{property: region, value: uk}\n  - {property: region": `45 warning: term "region" is already on line 44`,
		"{property: region|{property: previousWriterPrincipal, value: old}\n  - {property: region": "44 warning: previousWriterPrincipal needs previousWriterUntil",
	} {
		assert.Equal(t, want, lines(strings.NewReplacer(strings.Split(edits, "|")...).Replace(everyKey(t))), edits)
	}
}

func TestWhatIsNoContractIsRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for content, want := range map[string]string{
		"# nothing\n":                      "the file is empty",
		"- a":                              "a contract must be a map, not a list",
		"dataContractSpecification: 1.1.0": "convert it to ODCS 3",
		"a: &a [*a]":                       "nest more than 200 deep",
		bomb:                               "with its aliases, the file has more than",
	} {
		assert.Contains(t, strings.Join(errorsIn(content), "\n"), want)
	}
}

func TestJSONsOwnEscapesAreRead(t *testing.T) {
	assert.Empty(t, errorsIn("{\n\t"+`"apiVersion": "v3.2.0", "kind": "DataContract", "id": "a\/b \ud83d\ude00 \\/", "version": "1"}`))
}

func FuzzText(f *testing.F) {
	f.Add(everyKey(f))
	f.Fuzz(func(t *testing.T, content string) {
		for _, found := range Text(content) {
			require.NotEmpty(t, found.Message)
		}
	})
}
