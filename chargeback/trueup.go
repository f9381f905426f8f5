package chargeback

import (
	"cmp"
	"maps"
	"slices"
)

// TrueUps returns what must still be booked for a closed period: the difference,
// per source and brand, between its lines as they would be today and all that
// closed periods hold for it.
func TrueUps(period string, today, booked []Line) (lines []Line) {
	type payer struct{ source, brand string }
	differences := map[payer]Line{}
	for i, line := range slices.Concat(today, booked) {
		if i >= len(today) {
			line.Amount = line.Amount.Neg()
		}
		key := payer{line.Source, line.Brand}
		differences[key] = Line{Source: line.Source, Brand: line.Brand, Category: TrueUp, Corrects: period, Amount: differences[key].Amount.Add(line.Amount)}
	}
	lines = slices.DeleteFunc(slices.Collect(maps.Values(differences)), func(l Line) bool { return l.Amount.IsZero() })
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Brand, b.Brand)) })
	return lines
}
