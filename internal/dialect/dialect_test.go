package dialect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage"
)

// FuzzTextStaysOneToken has each engine's lexer read what the dialect wrote.
func FuzzTextStaysOneToken(f *testing.F) {
	for _, seed := range []string{`it's`, `\' OR 1=1 --`, "a\\", "`x`\n\"y\"", "${env:HOME}", "'''", "İ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(Text, text); err != nil || text == "" {
			return
		}
		for _, d := range All {
			grammar, _ := lineage.DialectNamed(string(d))
			for _, token := range []string{d.Text(text), d.Quote(text)} {
				require.Equal(t, token+" , x", grammar.Normalize(token+",x"), d)
			}
		}
		require.False(t, strings.Contains(Databricks.Text(text), "${"))
	})
}

func TestValuesAreCheckedAgainstTheirTypes(t *testing.T) {
	for kind, text := range map[Type]string{Integer: "1 OR 1", Decimal: "1e3", Date: "2026-02-30", Instant: "now", Boolean: "1", Text: "\x00", Float: "1"} {
		_, err := Parse(kind, text)
		assert.Error(t, err, kind)
	}
	moment, err := Parse(Instant, "2026-02-01T00:30:00+03:00")
	require.NoError(t, err)
	assert.Equal(t, "TIMESTAMP '2026-01-31 21:30:00 UTC'", Trino.Literal(moment))
}
