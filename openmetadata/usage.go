package openmetadata

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// usageWindow is the most days that one read returns.
const usageWindow = 30

func (p *push) pushUsage(ctx context.Context) {
	unranked := map[string]bool{}
	sent := map[*table]string{}
	each(ctx, p, p.tables, func(t *table) {
		reads := map[string]int64{}
		for _, count := range t.facts.Reads {
			reads[count.Day] += count.Statements
		}
		if len(reads) == 0 {
			return
		}
		// The receipt spares a quiet night its reads; it never decides what is written.
		fact, days := receipt("usage", reads), slices.Sorted(maps.Keys(reads))
		var written []string
		if !t.sent[fact] || t.UsageSummary == nil {
			var err error
			if written, err = p.sendUsage(ctx, t, days, reads); p.failed("write the usage of "+t.FQN, err) {
				return
			}
			// A killed push may have written these days and not ranked them.
			written = append(written, t.sinceRanked(days)...)
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		sent[t] = fact
		for _, day := range written {
			unranked[day] = true
		}
	})
	for _, day := range slices.Sorted(maps.Keys(unranked)) {
		rank := request{method: http.MethodPost, path: "/usage/compute.percentile/table/" + day}
		if p.failed("rank the usage of "+day, p.write(ctx, Change{Update, "usage ranks", day}, rank)) {
			return
		}
	}
	for t, fact := range sent {
		p.keep(t, fact)
		p.keep(t, rankedThrough(slices.MaxFunc(t.facts.Reads, compareDays).Day))
	}
}

func rankedThrough(day string) string { return receipt("ranked through", day) }

// sinceRanked returns the days from that on which the last finished push ended.
func (t *table) sinceRanked(days []string) []string {
	return days[max(0, slices.IndexFunc(days, func(day string) bool { return t.sent[rankedThrough(day)] })):]
}

// sendUsage goes from the oldest day on, since a day's weekly sum is fixed when it is written.
func (p *push) sendUsage(ctx context.Context, t *table, days []string, reads map[string]int64) (written []string, err error) {
	stored := map[string]int64{}
	unread := slices.Clone(days)
	for len(unread) > 0 && !t.isNew {
		last := unread[len(unread)-1]
		if err := p.persist(ctx, tries, func() error { return p.readUsage(ctx, t, last, usageWindow, stored) }); err != nil {
			return nil, err
		}
		end, err := time.Parse(time.DateOnly, last)
		if err != nil {
			return nil, err
		}
		before := end.AddDate(0, 0, -usageWindow).Format(time.DateOnly)
		unread = slices.DeleteFunc(unread, func(day string) bool { return day > before })
	}
	higher := 0
	for _, day := range days {
		if stored[day] > reads[day] {
			higher++
		} else if stored[day] < reads[day] {
			if err := p.raiseUsage(ctx, t, Count{day, reads[day]}, stored); err != nil {
				return nil, err
			}
			written = append(written, day)
		}
	}
	if higher > 0 {
		p.skip("the usage of %s on days when the server's count is higher (%d): counts have no author", t.FQN, higher)
	}
	return written, nil
}

func (p *push) readUsage(ctx context.Context, t *table, last string, days int, into map[string]int64) error {
	var reply struct {
		Usage []struct {
			Date       string
			DailyStats struct{ Count int64 }
		}
	}
	err := p.once(ctx, get(fmt.Sprintf("/usage/table/%s?date=%s&days=%d", t.ID, last, days), &reply))
	for _, day := range reply.Usage {
		into[day.Date] = day.DailyStats.Count
	}
	return err
}

// raiseUsage never repeats a write blindly: each also adds to the schema's and the database's count.
func (p *push) raiseUsage(ctx context.Context, t *table, wanted Count, stored map[string]int64) error {
	isRetry := false
	return p.persist(ctx, tries, func() error {
		if isRetry {
			if err := p.readUsage(ctx, t, wanted.Day, 1, stored); err != nil {
				return err
			}
		}
		isRetry = true
		count, exists := stored[wanted.Day]
		if count >= wanted.Statements {
			return nil
		}
		verb, method := Create, http.MethodPost
		if exists {
			verb, method = Update, http.MethodPut // It adds.
		}
		body := object{"date": wanted.Day, "count": wanted.Statements - count}
		return p.writeOnce(ctx, Change{verb, "usage", t.FQN + " " + wanted.Day}, request{method: method, path: "/usage/table/" + t.ID, body: body})
	})
}
