package metric

import (
	"slices"
	"strconv"

	"tributary/internal/dialect"
)

// Scan is one pass of a plan over a dataset's rows, which an engine can make without the others.
type Scan struct {
	Home   *Dataset
	Joined []*Dataset // Those in which its rows look things up.
	// Indivisible names a metric that would be wrong if Home's rows were aggregated in several parts.
	Indivisible string
}

// Scans lists the plan's scans.
func (p *Plan) Scans() []Scan {
	scans := make([]Scan, len(p.scans))
	for i, s := range p.scans {
		scans[i].Home = s.home
		for _, j := range s.joins {
			scans[i].Joined = append(scans[i].Joined, j.to)
		}
	}
	for _, metric := range p.metrics {
		for _, use := range metric.node.measures() {
			if use.measure.distinct {
				scans[p.slots[p.slotOf[slotKey{use.measure.id, use.shift}]].scan].Indivisible = metric.formula.name
			}
		}
	}
	return scans
}

// Part is some of a plan's scans, for the engine that can read their tables.
type Part struct {
	Datasets []*Dataset // Those that it reads.

	plan    Plan
	numbers []string // The whole plan's, for each of its scans and tests.
	width   int      // Of the whole plan's rows.
}

// Part takes scans by their place in Scans.
func (p *Plan) Part(scans []int) *Part {
	part := &Part{plan: *p, width: p.width()}
	own := &part.plan
	own.scans, own.checks, own.Datasets = nil, nil, nil
	for _, i := range scans {
		own.scans, part.numbers = append(own.scans, p.scans[i]), append(part.numbers, strconv.Itoa(i))
		own.read(p.scans[i].home)
		for _, j := range p.scans[i].joins {
			own.read(j.to)
		}
	}
	for i, check := range p.checks {
		if slices.Contains(own.Datasets, check.dataset) {
			own.checks, part.numbers = append(own.checks, check), append(part.numbers, strconv.Itoa(len(p.scans)+i))
		}
	}
	part.Datasets = own.Datasets
	return part
}

// SQL is Plan.SQL for these scans alone. Its rows are for Restore.
func (p *Part) SQL(d dialect.Dialect, bind Bind) (string, error) { return p.plan.SQL(d, bind) }

// Restore turns a row of SQL into one of the whole plan's. Finish takes all parts' rows as one set.
func (p *Part) Restore(row []*string) []*string {
	if len(row) == p.plan.width() && row[0] != nil {
		if i, err := strconv.ParseUint(*row[0], 10, 16); err == nil && int(i) < len(p.numbers) {
			row[0] = &p.numbers[i]
			return append(row, make([]*string, p.width-len(row))...)
		}
	}
	return nil // Which Finish refuses.
}
