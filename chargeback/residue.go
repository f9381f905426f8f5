package chargeback

import "cmp"

// spreadResidues charges idle and overhead.
func spreadResidues(p Period) (lines []Line) {
	type place struct{ source, pool string }
	inPool, inSource := map[place]amounts{}, map[string]amounts{}
	for _, cost := range p.Costs {
		at := place{cost.Source, cost.Pool}
		if inPool[at] == nil {
			inPool[at] = amounts{}
		}
		if inSource[cost.Source] == nil {
			inSource[cost.Source] = amounts{}
		}
		inPool[at].add(cost.Runner, cost.Amount)
		inSource[cost.Source].add(cost.Runner, cost.Amount)
	}
	for _, r := range p.Residues {
		overhead := Line{Source: r.Source, Category: Overhead, Item: r.Item, Amount: r.Amount}
		overhead.Brand = cmp.Or(r.Brand, p.SourceBrands[r.Source])
		switch runners := inPool[place{r.Source, r.Pool}]; {
		case r.Category == Idle && hasCost(runners):
			lines = inProportion(lines, Line{Source: r.Source, Category: Idle, Item: cmp.Or(r.PoolName, r.Pool), Amount: r.Amount}, runners)
		case overhead.Brand == "" && hasCost(inSource[r.Source]):
			lines = inProportion(lines, overhead, inSource[r.Source])
		default:
			overhead.Brand = cmp.Or(overhead.Brand, Unallocated)
			lines = append(lines, overhead)
		}
	}
	return lines
}

func hasCost(runners amounts) bool { return !runners.total().Round(tiePlaces).IsZero() }

func inProportion(lines []Line, whole Line, runners amounts) []Line {
	total := runners.total()
	for runner, cost := range runners {
		part := whole
		part.Brand, part.Amount = runner, divide(whole.Amount.Mul(cost), total)
		lines = append(lines, part)
	}
	return lines
}
