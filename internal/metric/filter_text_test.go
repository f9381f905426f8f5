package metric_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tributary/internal/metric"
)

var filterTexts = map[string]string{
	"o.day>=2026-03-01":       `{"o.day" ">=" ["2026-03-01"]}`,
	" o.land NOT  IN DE , AT": `{"o.land" "not in" ["DE" "AT"]}`,
	`o.shop <> "a, ""b"" "`:   `{"o.shop" "!=" ["a, \"b\" "]}`,
	"o.shop = made in Köln":   `{"o.shop" "=" ["made in Köln"]}`,
	"o.index is not null":     `{"o.index" "is not null" []}`,
	"o.shop = 'a'":            "",
	"o.shop in (a, b)":        "",
	"o.shop == a":             "",
	"o.shop in a\nb":          "",
	"o.shop":                  "",
}

func TestFiltersAreReadFromText(t *testing.T) {
	for text, wanted := range filterTexts {
		if filter, err := metric.ParseFilter(text); wanted == "" {
			require.ErrorContains(t, err, "is not a filter", text)
		} else {
			require.Equal(t, wanted, fmt.Sprintf("%q", filter), text)
		}
	}
}

func FuzzFilterText(f *testing.F) {
	for text := range filterTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if filter, err := metric.ParseFilter(text); err == nil {
			require.Contains(t, metric.Operators, filter.Operator)
		}
	})
}
