package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

type amounts map[string]decimal.Decimal

func sum(lines []chargeback.Line) (total decimal.Decimal) {
	for _, line := range lines {
		total = total.Add(line.Amount)
	}
	return total
}

func sumOf[T any](items []T, entry func(T) (string, decimal.Decimal)) amounts {
	sums := amounts{}
	for _, item := range items {
		key, amount := entry(item)
		sums[key] = sums[key].Add(amount)
	}
	return sums
}

func sumBy(lines []chargeback.Line, key func(chargeback.Line) string) amounts {
	return sumOf(lines, func(l chargeback.Line) (string, decimal.Decimal) { return key(l), l.Amount })
}

func (a amounts) total() decimal.Decimal {
	return decimal.Sum(decimal.Zero, slices.Collect(maps.Values(a))...)
}

// largestFirst orders the names by size, whatever the sign, and then by name.
func (a amounts) largestFirst() []string {
	type entry struct {
		name string
		size decimal.Decimal
	}
	entries := make([]entry, 0, len(a))
	for name, amount := range a {
		entries = append(entries, entry{name, amount.Abs()})
	}
	slices.SortFunc(entries, func(x, y entry) int { return cmp.Or(y.size.Cmp(x.size), cmp.Compare(x.name, y.name)) })
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.name
	}
	return names
}

// roundTogether rounds amounts so that they add up to their rounded sum: each is
// floored, and what is left goes to the largest remainders, the first of equals.
func roundTogether(exact []decimal.Decimal, places int32) []decimal.Decimal {
	rounded, remainders, order := make([]decimal.Decimal, len(exact)), make([]decimal.Decimal, len(exact)), make([]int, len(exact))
	left := decimal.Sum(decimal.Zero, exact...).Round(places)
	for i, amount := range exact {
		rounded[i] = amount.RoundFloor(places)
		remainders[i], order[i], left = amount.Sub(rounded[i]), i, left.Sub(rounded[i])
	}
	slices.SortStableFunc(order, func(a, b int) int { return remainders[b].Cmp(remainders[a]) })
	for _, i := range order[:left.Shift(places).IntPart()] {
		rounded[i] = rounded[i].Add(decimal.New(1, -places))
	}
	return rounded
}

// ratio is nil when there is nothing to compare with.
func ratio(part, whole decimal.Decimal) any {
	if whole.IsZero() {
		return nil
	}
	return part.DivRound(whole.Abs(), 6)
}

// formatNumber writes thousands separators and a true minus sign.
func formatNumber(number decimal.Decimal, places int32) string {
	number = number.Round(places)
	text := humanize.BigComma(number.Abs().BigInt())
	if _, fraction, ok := strings.Cut(number.StringFixed(places), "."); ok {
		text += "." + fraction
	}
	if number.IsNegative() {
		return "−" + text
	}
	return text
}

func formatMoney(amount decimal.Decimal) string { return formatNumber(amount, 2) }

func formatSigned(number decimal.Decimal, places int32) string {
	if number.Round(places).IsPositive() {
		return "+" + formatNumber(number, places)
	}
	return formatNumber(number, places)
}

func formatCount[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
