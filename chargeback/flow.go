package chargeback

import (
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// table is a node of the flow. Its total is split into equal parts, one per read.
type table struct {
	name     string
	rank     int     // Its place by name, which makes every order repeatable.
	byRunner amounts // What statements put into it.
	own      decimal.Decimal
	total    amounts // By source.
	reads    []Read

	builder  string
	category Category
	parts    int64
	passed   map[*table]int64
	kept     map[string]int64 // By brand.

	search
}

// flow moves each table's cost downstream, until it comes to rest with brands.
func flow(tables []*table, contracts map[string]Terms) (flows []Flow) {
	for _, component := range upstreamFirst(tables) {
		if isClosed(component) {
			for _, t := range component {
				t.chargeAsUnread(contracts[t.name])
			}
		} else if len(component) > 1 {
			solveCycle(component)
		}
		for _, t := range component {
			flows = t.settle(flows)
		}
	}
	return flows
}

func buildTables(p Period, storage []Cost) []*table {
	byName := map[string]*table{}
	for i, cost := range slices.Concat(p.Costs, storage) {
		if cost.Table == "" {
			continue
		}
		t := byName[cost.Table]
		if t == nil {
			t = &table{name: cost.Table, byRunner: amounts{}, total: amounts{}}
			byName[cost.Table] = t
		}
		// Storage makes a builder only of a table that nobody wrote this month.
		if i < len(p.Costs) || len(t.byRunner) == 0 {
			t.byRunner.add(cost.Runner, cost.Amount)
		}
		t.own = t.own.Add(cost.Amount)
		t.total.add(cost.Source, cost.Amount)
	}
	for _, read := range p.Reads {
		if t := byName[read.Table]; t != nil && read.Written != read.Table {
			t.reads = append(t.reads, read)
		}
	}
	tables := slices.SortedFunc(maps.Values(byName), func(a, b *table) int { return strings.Compare(a.name, b.name) })
	for rank, t := range tables {
		t.rank, t.builder = rank, largest(t.byRunner)
		t.applyRule(p.Contracts[t.name], byName)
	}
	return tables
}

// largest breaks ties by name.
func largest(byName amounts) string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(byName)), func(a, b string) int {
		return byName[a].Round(tiePlaces).Cmp(byName[b].Round(tiePlaces))
	})
}

func (t *table) applyRule(terms Terms, byName map[string]*table) {
	switch {
	case terms.Brand != "" && !terms.ByUsage:
		t.chargeWhole(Product, terms.Brand)
		return
	case len(t.reads) == 0:
		t.chargeAsUnread(terms)
		return
	case terms.ByUsage:
		t.category = Shared
	default:
		t.category = Staging
	}
	t.passed, t.kept = map[*table]int64{}, map[string]int64{}
	for _, read := range t.reads {
		t.parts += read.Days
		switch written := byName[read.Written]; {
		case !terms.ByUsage && read.Runner != t.builder:
			t.kept[t.builder] += read.Days // A brand pays for another's table only by contract.
		case written != nil:
			t.passed[written] += read.Days
		default:
			t.kept[read.Runner] += read.Days
		}
	}
}

func (t *table) chargeAsUnread(terms Terms) {
	if terms.Brand == "" {
		terms.Brand = t.builder
	}
	t.chargeWhole(Unread, terms.Brand)
}

func (t *table) chargeWhole(category Category, brand string) {
	t.category, t.parts, t.passed, t.kept = category, 1, nil, map[string]int64{brand: 1}
}

// isClosed reports whether tables pass everything to each other.
func isClosed(component []*table) bool {
	for _, t := range component {
		if len(t.kept) > 0 {
			return false
		}
		for next := range t.passed {
			if next.component != t.component {
				return false
			}
		}
	}
	return true
}

// settle hands on a table's final total. What goes round a cycle is in the totals already.
func (t *table) settle(flows []Flow) []Flow {
	for source, amount := range t.total {
		if amount.IsZero() {
			continue
		}
		part := func(to, brand string, parts int64) Flow {
			return Flow{Source: source, From: t.name, To: to, Brand: brand, Parts: parts, Of: t.parts, Amount: portion(amount, parts, t.parts)}
		}
		for next, parts := range t.passed {
			if flows = append(flows, part(next.name, "", parts)); next.component != t.component {
				next.total.add(source, flows[len(flows)-1].Amount)
			}
		}
		for brand, parts := range t.kept {
			flows = append(flows, part("", brand, parts))
		}
	}
	return flows
}

// publicName drops the session from a temporary table's name.
func publicName(name string) string {
	public, _, _ := strings.Cut(name, "#")
	return public
}

func summarise(tables []*table) (costs []TableCost) {
	at := map[string]int{}
	largestTotal := map[string]decimal.Decimal{}
	for _, t := range tables {
		name, total := publicName(t.name), t.total.total()
		i, known := at[name]
		if !known {
			i, at[name] = len(costs), len(costs)
			costs = append(costs, TableCost{Table: name})
		}
		cost := &costs[i]
		// The costliest session speaks for a temporary table.
		if !known || total.GreaterThan(largestTotal[name]) {
			cost.Category, cost.Builder, largestTotal[name] = t.category, t.builder, total
		}
		cost.Own, cost.Total = cost.Own.Add(t.own), cost.Total.Add(total)
		for _, read := range t.reads {
			cost.Reads += read.Days
		}
	}
	return costs
}
