package openmetadata

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"
)

// joinDays stays a day within the server's limit, whatever its time zone.
const joinDays = 28

func (p *push) pushJoins(ctx context.Context) {
	now := time.Now().UTC()
	first, last := now.AddDate(0, 0, -joinDays).Format(time.DateOnly), now.Format(time.DateOnly)
	each(ctx, p, p.tables, func(t *table) {
		days := map[string]map[string]int64{}
		ids := map[string]string{}
		for _, join := range t.facts.Joins {
			// One unknown table would fail the whole call.
			if other := p.byName[join.With]; other != nil && other != t && join.Day >= first && join.Day <= last {
				if days[join.Day] == nil {
					days[join.Day] = map[string]int64{}
				}
				days[join.Day][other.FQN] += join.Statements
				ids[other.FQN] = other.ID
			}
		}
		for _, day := range slices.Sorted(maps.Keys(days)) {
			var with []object
			fact := []any{"joins", day}
			for _, fqn := range slices.Sorted(maps.Keys(days[day])) {
				with = append(with, object{"fullyQualifiedName": fqn, "joinCount": days[day][fqn]})
				fact = append(fact, ids[fqn], days[day][fqn]) // By ID, so that a table made anew gets its joins again.
			}
			body := object{"startDate": day, "dayCount": 1, "columnJoins": []object{}, "directTableJoins": with}
			p.failed("write the joins of "+t.FQN, p.unlessSent(t, receipt(fact...), func() error {
				return p.write(ctx, Change{Update, "joins", t.FQN + " " + day}, request{method: http.MethodPut, path: "/tables/" + t.ID + "/joins", body: body})
			}))
		}
	})
}
