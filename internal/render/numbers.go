package render

import (
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"
)

// Money spells an amount in cents, with thousands separators.
func Money(amount decimal.Decimal) string {
	amount = amount.Round(2)
	_, cents, _ := strings.Cut(amount.StringFixed(2), ".")
	text := humanize.BigComma(amount.Abs().BigInt()) + "." + cents
	if amount.IsNegative() {
		return "-" + text
	}
	return text
}

// Count words a number of things.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
