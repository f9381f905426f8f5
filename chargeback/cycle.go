package chargeback

import (
	"container/heap"
	"slices"

	"github.com/shopspring/decimal"
)

// equation is one table's row of the system: total = own + the shares of the totals that feed it.
type equation struct {
	table   *table
	in, out map[*equation]decimal.Decimal // Shares, without its own.
	leak    decimal.Decimal               // The share that leaves the cycle.
	onward  decimal.Decimal               // All but the share that came back to it, once eliminated.
	solved  bool
}

func (e *equation) fillIn() int { return len(e.in) * len(e.out) }

// solveCycle replaces each table's total by what passes through it in all. It is
// Gaussian elimination that takes the least connected table first, so a sparse
// cycle stays sparse, and that never subtracts shares, so a small leak stays exact.
func solveCycle(component []*table) {
	waiting := equations(component)
	heap.Init(&waiting)
	var order []*equation
	for waiting.Len() > 0 {
		next := heap.Pop(&waiting).(candidate)
		if e := next.equation; !e.solved && next.fillIn == e.fillIn() {
			e.eliminate()
			order = append(order, e)
			for _, neighbours := range []map[*equation]decimal.Decimal{e.in, e.out} {
				for neighbour := range neighbours {
					heap.Push(&waiting, candidate{neighbour, neighbour.fillIn()})
				}
			}
		}
	}
	for _, e := range slices.Backward(order) {
		for feeder, share := range e.in {
			for source, amount := range feeder.table.total {
				e.table.total.add(source, trim(amount.Mul(share)))
			}
		}
		for source, amount := range e.table.total {
			e.table.total[source] = divide(amount, e.onward)
		}
	}
}

func equations(component []*table) (all candidates) {
	of := make(map[*table]*equation, len(component))
	for _, t := range component {
		of[t] = &equation{table: t, in: map[*equation]decimal.Decimal{}, out: map[*equation]decimal.Decimal{}}
	}
	one := decimal.NewFromInt(1)
	for t, e := range of {
		leaving := t.parts
		for next, parts := range t.passed {
			if target := of[next]; target != nil {
				e.link(target, portion(one, parts, t.parts))
				leaving -= parts
			}
		}
		e.leak = portion(one, leaving, t.parts)
	}
	for _, e := range of {
		all = append(all, candidate{e, e.fillIn()})
	}
	return all
}

func (e *equation) link(target *equation, share decimal.Decimal) {
	if target != e {
		share = trim(e.out[target].Add(share))
		e.out[target], target.in[e] = share, share
	}
}

// eliminate routes everything that went into the table straight to where it would go next.
func (e *equation) eliminate() {
	e.solved, e.onward = true, e.leak
	for _, share := range e.out {
		e.onward = e.onward.Add(share)
	}
	for target, share := range e.out {
		delete(target.in, e)
		share = divide(share, e.onward)
		for source, amount := range e.table.total {
			target.table.total.add(source, trim(amount.Mul(share)))
		}
		for feeder, fed := range e.in {
			feeder.link(target, fed.Mul(share))
		}
	}
	for feeder, fed := range e.in {
		delete(feeder.out, e)
		feeder.leak = trim(feeder.leak.Add(divide(fed.Mul(e.leak), e.onward)))
	}
}

type candidate struct {
	equation *equation
	fillIn   int
}

type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	if c[i].fillIn != c[j].fillIn {
		return c[i].fillIn < c[j].fillIn
	}
	return c[i].equation.table.rank < c[j].equation.table.rank
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
