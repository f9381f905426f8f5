package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"
)

// entry is a line of a list.
type entry struct {
	name   string
	amount decimal.Decimal
}

type group[T any] struct {
	entry
	items []T
}

type grouping[T any] []group[T]

// groups sums items by name, largest first. An item with no name is left out.
func groups[T any](items []T, describe func(T) (string, decimal.Decimal)) (all grouping[T]) {
	at := map[string]int{}
	for _, item := range items {
		name, amount := describe(item)
		if name == "" {
			continue
		}
		if _, ok := at[name]; !ok {
			at[name], all = len(all), append(all, group[T]{entry: entry{name: name}})
		}
		g := &all[at[name]]
		g.amount, g.items = g.amount.Add(amount), append(g.items, item)
	}
	slices.SortFunc(all, func(a, b group[T]) int {
		return cmp.Or(b.amount.Abs().Cmp(a.amount.Abs()), cmp.Compare(a.name, b.name))
	})
	return all
}

func (g grouping[T]) plain() []entry {
	entries := make([]entry, len(g))
	for i := range g {
		entries[i] = g[i].entry
	}
	return entries
}

func sum[T any](items []T, amount func(T) decimal.Decimal) (total decimal.Decimal) {
	for _, item := range items {
		total = total.Add(amount(item))
	}
	return total
}

// shorten sums up the tail of a long list, so that it still adds up.
func shorten(entries []entry) []entry {
	if len(entries) <= listed+1 {
		return entries
	}
	rest := entries[listed:]
	return append(entries[:listed:listed], entry{fmt.Sprintf("%d others", len(rest)), sum(rest, func(e entry) decimal.Decimal { return e.amount })})
}

func (e *Explainer) list(depth int, entries []entry) {
	for _, item := range shorten(entries) {
		e.amount(depth, item.amount, "%s", item.name)
	}
}
