package config

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func load(t *testing.T, content string) (*Config, error) {
	path := filepath.Join(t.TempDir(), FileName)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return Load(path)
}

func TestAnchorsVariablesAndDefaults(t *testing.T) {
	t.Setenv("COST", "12.50")
	c, err := load(t, `
currency: eur
brands: {z: {labels: cc-1}, a: }
sources:
  one: &pool {engine: PostgreSQL, queries: log, monthly_cost: "${COST}", brand: CC-1}
  two: {<<: *pool, region: TR, monthly_cost: TRY 5}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"z", "a"}, c.BrandNames())
	assert.Equal(t, []string{"main", "tr"}, c.Regions())
	assert.Equal(t, "z", c.Sources[1].Brand[0].Name)
	assert.Equal(t, "12.5 EUR", c.Sources[0].Prices["monthly_cost"].Amount.String()+" "+c.Sources[0].Prices["monthly_cost"].Currency)
	assert.Equal(t, "TRY", c.Sources[1].Prices["monthly_cost"].Currency)
}

func TestFaultsNameTheirLine(t *testing.T) {
	for rest, want := range map[string]string{
		"brands:\n  a:\n    labels: [x,\n      y]\n  b: {}\n c: {}\nlake: l": ":7: did not find expected key: check the line's indentation",
		"brands:\n  a:\n    labels: x\n\tb: {}\nlake: l":                     ":5: found a tab",
		"source: {}":    `:2: unknown key "source"; did you mean "sources"?`,
		"currency: USD": `line 2: mapping key "currency" already defined`,
		"brands: {a: {labels: [x]}, b: {labels: [X]}}":               `:2: "X" names both a and b`,
		"brands: {Unallocated: }":                                    `:2: "Unallocated" can't name a brand`,
		"sources:\n  s: {engine: snowflak}":                          `:3: unknown engine "snowflak"; did you mean "snowflake"?`,
		"sources: {s: {queries: q}}":                                 ":2: source s needs an `engine`",
		"sources: {s: {engine: trino, queries: q, region: ../up}}":   `:2: "../up" may hold only letters`,
		"sources: {s: {engine: trino, queries: q, region: group}}":   `:2: "group" is the name of the group's own lake`,
		"sources: {s: {engine: trino, queries: q, brand: nobody}}":   `:2: unknown brand "nobody"`,
		"sources: {s: {engine: trino, queries: '${NOT_SET_HERE}'}}":  `:2: ${NOT_SET_HERE} is not set`,
		"sources: {s: {engine: trino, monthly_cost: 185.000 TRY}}":   `:2: "185.000 TRY" is not an amount`,
		"sources: {s: {engine: trino, timezone: Istanbul}}":          `:2: "Istanbul" is not a time zone`,
		"sources: {s: {engine: databricks, usage: u}}":               ":2: source s has `usage` and needs `prices` too",
		"sources: {s: {engine: databricks, discount: 18}}":           `:2: "18" is not a fraction`,
		"sources: {s: {engine: trino, queries: q}}\ncatalogs: {S: }": `:3: "S" names two sources or catalogs`,
	} {
		_, err := load(t, "currency: EUR\n"+rest)
		assert.ErrorContains(t, err, want)
		assert.IsType(t, &Error{}, err)
	}
}

func TestAPasswordInAURLMayHoldAnyCharacter(t *testing.T) {
	t.Setenv("HOST", "127.0.0.1:1/db")
	c, err := load(t, "currency: EUR\nbrands: {a: }\ncatalogs: {c: {type: postgres, uri: 'postgres://u:${PASSWORD}@${HOST}?application_name=a@b'}}")
	require.NoError(t, err)
	for given, want := range map[string]string{"12/a#b?c@d:e f%+€[": "12/a#b?c@d:e f%+€[", "a%2Fb": "a/b"} {
		t.Setenv("PASSWORD", given)
		uri, err := c.Catalogs[0].URI.Reveal()
		require.NoError(t, err)
		address, err := url.Parse(uri)
		require.NoError(t, err)
		password, _ := address.User.Password()
		assert.Equal(t, []string{want, "127.0.0.1:1", "/db"}, []string{password, address.Host, address.Path})
	}
}
