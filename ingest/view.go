package ingest

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tributary/ingest/value"
)

// View is where an engine keeps a feed's rows. An export and a fetch both select from it.
type View struct {
	Select string
	Where  string // A condition that always holds.
	// By is the column that dates a row. Without one, the view is read whole.
	By string
	// LookBack is for how many days a row may still arrive or change.
	LookBack int
	// Restated marks a bill whose lines are rewritten and withdrawn until the month
	// after theirs has ended. It is read in whole months.
	Restated bool
	// Within says that By is a month, YYYYMM, and names the time that divides one.
	Within string
	// Concerns is the day that a row is about, where By is only the day that it came.
	Concerns string
	// Changes stands for a view that holds the present and no history.
	Changes Differ
}

// Differ adds the rows that differ from a state, and returns the next state. The first is empty.
type Differ func(ctx context.Context, connection Connection, state string, now time.Time, add Visit) (string, error)

// Since returns the query for the rows from a day on, which is given as SQL.
func (v View) Since(day string, more ...string) string {
	if v.By == "" {
		more = nil
	} else {
		more = append([]string{v.By + " >= " + day}, more...)
	}
	if v.Where != "" {
		more = append([]string{v.Where}, more...)
	}
	if len(more) == 0 {
		return v.Select
	}
	return v.Select + "\nwhere " + strings.Join(more, " and ")
}

// Window is a range of days in UTC. Until is not in it, and is zero if there is no end.
type Window struct{ From, Until time.Time }

// query leaves out rows about days before first, unless that is zero.
func (v View) query(w Window, first time.Time) string {
	layout := "'" + time.DateOnly + "'"
	if v.Within != "" {
		layout = "'200601'"
	}
	var more []string
	if !w.Until.IsZero() {
		more = append(more, v.By+" < "+w.Until.Format(layout))
	}
	if v.Concerns != "" && !first.IsZero() {
		more = append(more, v.Concerns+" >= "+first.Format(layout))
	}
	return v.Since(w.From.Format(layout), more...)
}

// resume returns the first day that may have changed since a fetch.
func (v View) resume(fetched time.Time) time.Time {
	if v.Restated {
		return monthBefore(fetched)
	}
	return fetched.AddDate(0, 0, -v.LookBack)
}

// windows adds a backfill to the days from one on, without overlap.
func (v View) windows(from time.Time, backfill Window) []Window {
	switch {
	case backfill.From.IsZero() || v.By == "" || !backfill.From.Before(from):
		return []Window{{From: from}}
	case v.Concerns != "" || !backfill.Until.Before(from):
		return []Window{{From: backfill.From}}
	default:
		return []Window{backfill, {From: from}}
	}
}

const monthLayout = "2006-01"

func monthBefore(day time.Time) time.Time {
	return time.Date(day.Year(), day.Month()-1, 1, 0, 0, 0, 0, time.UTC)
}

// sliceOf names the part of the view that a row is in: its day, or its month and a day within.
func (v View) sliceOf(row string) string {
	switch {
	case v.By == "":
		return "all"
	case v.Within == "":
		return dayOf(row, v.By)
	}
	month, _ := value.Append(nil, value.Month, memberAt(row, v.By), value.Style{})
	return string(month) + "/" + dayOf(row, v.Within)
}

func dayOf(row, column string) string {
	plain, _ := value.Append(nil, value.Time, memberAt(row, column), value.Style{Zone: "UTC"})
	micros, err := strconv.ParseInt(string(plain), 10, 64)
	if err != nil {
		return "undated"
	}
	return time.UnixMicro(micros).UTC().Format(time.DateOnly)
}

func memberAt(row, path string) string {
	member := gjson.Parse(row)
	for key := range strings.SplitSeq(path, ".") {
		member = Member(member, key)
	}
	return member.String()
}

// holds reports whether a slice is in one of some windows of whole months.
func holds(windows []Window, slice string) bool {
	return slices.ContainsFunc(windows, func(w Window) bool {
		return slice >= w.From.Format(monthLayout) && (w.Until.IsZero() || slice < w.Until.Format(monthLayout))
	})
}
