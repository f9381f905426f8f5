package chargeback

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"
)

var (
	cent = decimal.New(1, -2)
	// drift is how far unrounded lines may be from their bill before rounding would hide a fault.
	drift = decimal.New(1, -3)
)

// levels are the steps by which a source's total is apportioned.
var levels = []func(Line) string{
	func(l Line) string { return l.Brand },
	func(l Line) string { return string(l.Category) },
	func(l Line) string { return l.Table + "\x00" + l.Item },
}

// roundLines rounds each bill once and apportions its cents. Lines of zero are left out.
func roundLines(bills amounts, lines []Line) (rounded []Line, err error) {
	bySource, sums := group(lines, func(l Line) string { return l.Source })
	for source := range bills {
		sums.add(source, decimal.Zero)
	}
	for _, source := range slices.Sorted(maps.Keys(sums)) {
		if sums[source].Sub(bills[source]).Abs().GreaterThan(drift) {
			return nil, fmt.Errorf("the lines of %s add up to %s, but its bill is %s", source, sums[source].StringFixed(4), bills[source].StringFixed(4))
		}
		rounded = descend(rounded, bills[source].Round(2), bySource[source], levels)
	}
	return rounded, nil
}

func group(lines []Line, by func(Line) string) (map[string][]Line, amounts) {
	groups, sums := map[string][]Line{}, amounts{}
	for _, line := range lines {
		groups[by(line)] = append(groups[by(line)], line)
		sums.add(by(line), line.Amount)
	}
	return groups, sums
}

func descend(rounded []Line, total decimal.Decimal, lines []Line, levels []func(Line) string) []Line {
	if len(levels) == 0 {
		if line := lines[0]; !total.IsZero() {
			line.Amount = total
			rounded = append(rounded, line)
		}
		return rounded
	}
	groups, sums := group(lines, levels[0])
	shares := apportion(total, sums)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		rounded = descend(rounded, shares[name], groups[name], levels[1:])
	}
	return rounded
}

// apportion floors each amount, and gives the cents left over to the largest
// remainders, with ties broken by name.
func apportion(total decimal.Decimal, unrounded amounts) amounts {
	shares, remainders := amounts{}, amounts{}
	for name, amount := range unrounded {
		amount = amount.Round(tiePlaces)
		shares[name] = amount.RoundFloor(2)
		remainders[name] = amount.Sub(shares[name])
	}
	names := slices.Sorted(maps.Keys(unrounded))
	slices.SortStableFunc(names, func(a, b string) int { return remainders[b].Cmp(remainders[a]) })
	for _, name := range names[:total.Sub(shares.total()).Shift(2).IntPart()] {
		shares.add(name, cent)
	}
	return shares
}
