package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
)

// statistics is what pg_stat_statements' totals grew by: a row per entry and day.
var statistics = ingest.Feed{
	Name: "postgres_statistics", Key: "statistics", History: true, View: &ingest.View{Changes: growth},
	Layout: export.Layout{Columns: []export.Column{
		{Name: "entry", Kind: value.Text, Need: export.Filled},
		{Name: "user_name", Kind: value.Text},
		{Name: "database_name", Kind: value.Text},
		{Name: "query", Kind: value.Prose},
		{Name: "until", Kind: value.Time, Need: export.Filled},
		{Name: "calls", Kind: value.Integer, Need: export.Filled},
		{Name: "nanoseconds", Kind: value.Integer, Need: export.Filled},
	}},
}

// The view's columns differ between versions, so all are taken.
const entriesQuery = `select entries.*, roles.rolname, databases.datname
from pg_stat_statements as entries
left join pg_roles as roles on entries.userid = roles.oid
left join pg_database as databases on entries.dbid = databases.oid`

// entry is a row of pg_stat_statements.
type entry struct {
	UserID, DBID            json.Number
	QueryID                 *int64
	TopLevel                *bool // From version 14.
	RolName, DatName, Query string
	Calls                   int64
	Since                   string          `json:"stats_since"` // From version 17.
	Executing               decimal.Decimal `json:"total_exec_time"`
	Planning                decimal.Decimal `json:"total_plan_time"`
	Total                   decimal.Decimal `json:"total_time"` // Before version 13.
}

type counters struct {
	Calls       int64  `json:"c"`
	Nanoseconds int64  `json:"n"`
	Since       string `json:"s,omitempty"`
}

// snapshot is the state between two fetches. It holds no names and no SQL.
type snapshot struct {
	TakenAt time.Time           `json:"taken_at"`
	ResetAt time.Time           `json:"stats_reset"`
	Entries map[string]counters `json:"entries"`
}

func growth(ctx context.Context, connection ingest.Connection, state string, _ time.Time, add ingest.Visit) (string, error) {
	var before snapshot
	if state != "" {
		if err := json.Unmarshal([]byte(state), &before); err != nil {
			return "", fmt.Errorf("read the last snapshot: %w", err)
		}
	}
	now, entries, err := takeSnapshot(ctx, connection)
	if err != nil {
		return "", err
	}
	if from, ok := before.continuesIn(now); ok {
		for key, e := range entries {
			grown := now.Entries[key]
			if !from.After(before.TakenAt) {
				grown = grown.minus(before.Entries[key])
			}
			for _, day := range spread(grown, from, now.TakenAt) {
				row, _ := json.Marshal(map[string]any{ // Texts and numbers always encode.
					"entry": key, "user_name": e.RolName, "database_name": e.DatName, "query": e.Query,
					"until": day.until, "calls": day.Calls, "nanoseconds": day.Nanoseconds,
				})
				if err := add(string(row)); err != nil {
					return "", err
				}
			}
		}
	}
	next, err := json.Marshal(now)
	return string(next), err
}

// takeSnapshot reads the time of the last reset first. Were it read after the
// totals, a reset between the two would make old totals pass for new work.
func takeSnapshot(ctx context.Context, connection ingest.Connection) (now snapshot, entries map[string]entry, err error) {
	into := func(target any) ingest.Visit {
		return func(row string) error { return json.Unmarshal([]byte(row), target) }
	}
	var server struct{ Recent bool }
	err = connection.Each(ctx, "select to_regclass('pg_stat_statements_info') is not null as recent", into(&server))
	if err == nil && server.Recent {
		err = connection.Each(ctx, "select stats_reset from pg_stat_statements_info", into(&now))
	}
	if err != nil {
		return now, nil, err
	}
	now.Entries, entries = map[string]counters{}, map[string]entry{}
	err = connection.Each(ctx, entriesQuery, func(row string) error {
		var e entry
		switch err := into(&e)(row); {
		case err != nil:
			return err
		case e.QueryID == nil:
			return errors.New("other roles' statements are hidden: grant pg_read_all_stats to this one")
		case e.TopLevel != nil && !*e.TopLevel: // Its time is also in its caller's.
		case !strings.Contains(e.Query, ownMark):
			key := fmt.Sprintf("%s/%s/%d", e.DBID, e.UserID, *e.QueryID)
			entries[key] = e
			now.Entries[key] = counters{e.Calls, decimal.Sum(e.Executing, e.Planning, e.Total).Shift(6).IntPart(), e.Since}
		}
		return nil
	})
	if err != nil {
		return now, nil, err
	}
	return now, entries, connection.Each(ctx, "select clock_timestamp() as taken_at", into(&now))
}

// continuesIn returns when the work in a later snapshot began. Nobody knows that
// for the first one, or for the totals of another server, as after a failover.
func (s snapshot) continuesIn(next snapshot) (from time.Time, ok bool) {
	switch {
	case s.TakenAt.IsZero():
		return from, false
	case next.ResetAt.Equal(s.ResetAt):
		return s.TakenAt, true
	default:
		return next.ResetAt, next.ResetAt.After(s.TakenAt)
	}
}

// minus takes totals that fell, or that have a new start, for those of an entry that was reset or evicted.
func (c counters) minus(before counters) counters {
	if c.Since != before.Since || c.Calls < before.Calls || c.Nanoseconds < before.Nanoseconds {
		return c
	}
	return counters{Calls: c.Calls - before.Calls, Nanoseconds: c.Nanoseconds - before.Nanoseconds}
}

type dayShare struct {
	counters
	until time.Time
}

// spread divides calls over the days between two moments, evenly in time, so that a
// night's snapshot doesn't move a day's work into the next month. Nothing is lost to rounding.
func spread(grown counters, from, until time.Time) (days []dayShare) {
	share := func(amount, part, whole int64) int64 {
		return decimal.NewFromInt(amount).Mul(decimal.NewFromInt(part)).DivRound(decimal.NewFromInt(whole), 0).IntPart()
	}
	var done counters
	for end := from.UTC().Truncate(24 * time.Hour); done.Calls < grown.Calls; {
		end = end.AddDate(0, 0, 1)
		calls, last := grown.Calls, until.UTC()
		if end.Before(until) {
			calls, last = share(grown.Calls, int64(end.Sub(from)), int64(until.Sub(from))), end.Add(-time.Microsecond)
		}
		if calls > done.Calls {
			nanoseconds := share(grown.Nanoseconds, calls, grown.Calls)
			days = append(days, dayShare{counters{Calls: calls - done.Calls, Nanoseconds: nanoseconds - done.Nanoseconds}, last})
			done = counters{Calls: calls, Nanoseconds: nanoseconds}
		}
	}
	return days
}
