package report

import (
	"context"
	"time"

	"tributary/internal/duck"
)

type policyFinding struct {
	table, problem string
	occurrences    int64
	lastAt         time.Time
	isCertain      bool
}

func (l *loader) loadPolicy(ctx context.Context) (err error) {
	l.policy, err = duck.Collect(ctx, l.gold,
		"select table_name, problem, occurrences, last_at, is_certain from gold.policy_findings order by is_certain desc, last_at desc, table_name, problem",
		func(f *policyFinding) []any {
			return []any{&f.table, &f.problem, duck.Optional(&f.occurrences), &f.lastAt, &f.isCertain}
		})
	return err
}

func (s *statement) policyTable() *table {
	t := &table{
		title: "Writers and residency", sheet: "Policy", note: "Over all history. Who committed stays in the region's silver.commit_audit.",
		columns: []column{{"Table", text}, {"Times", count}, {"Last seen", date}, {"Finding", verdict}},
	}
	for _, f := range s.period.policy {
		var times, finding any = nil, f.problem
		if f.occurrences > 0 {
			times = f.occurrences
		}
		if f.isCertain {
			finding = alert(f.problem)
		}
		t.add(f.table, times, f.lastAt, finding)
	}
	return t
}
