// Package schedule says when a night's run is due, and waits for it.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/robfig/cron/v3"
)

// Times is a cron expression in a time zone. Each time on the wall clock comes
// once: one that the clocks jump over comes at the jump, and one that they
// repeat comes the first time. cron alone would skip the one and double the other.
type Times struct {
	onTheWall cron.Schedule // Wall-clock times, written as if in UTC.
	zone      *time.Location
}

// Parse reads five cron fields, or a word such as @daily or @every 6h.
func Parse(expression string, zone *time.Location) (Times, error) {
	parsed, err := cron.ParseStandard("TZ=UTC " + expression)
	if err == nil && parsed.Next(time.Now()).IsZero() {
		err = errors.New("that day never comes")
	}
	if err != nil {
		return Times{}, fmt.Errorf("%q is not a schedule such as \"30 2 * * *\": %w", expression, err)
	}
	return Times{parsed, zone}, nil
}

// Next returns the first time after a moment.
func (t Times) Next(after time.Time) time.Time {
	after = after.Round(0).In(t.zone)
	if interval, ok := t.onTheWall.(cron.ConstantDelaySchedule); ok {
		return interval.Next(after)
	}
	for wall := after.UTC().Add(offset(after)); ; {
		if wall = t.onTheWall.Next(wall); wall.IsZero() {
			return after.AddDate(5, 0, 0) // As far as cron looks: 29 February may be further.
		}
		if moment := t.firstShowing(wall); moment.After(after) {
			return moment
		}
	}
}

// firstShowing returns the moment at which the zone's clocks reach or pass a time.
func (t Times) firstShowing(wall time.Time) time.Time {
	for from := wall.Add(-24 * time.Hour).In(t.zone); ; {
		moment := wall.Add(-offset(from)).In(t.zone)
		if moment.Before(from) {
			return from
		}
		_, until := from.ZoneBounds()
		if !until.After(from) || moment.Before(until) {
			return moment
		}
		from = until
	}
}

func offset(moment time.Time) time.Duration {
	_, seconds := moment.Zone()
	return time.Duration(seconds) * time.Second
}

// Keep calls run at each time until ctx ends, never twice at once. It starts
// with one call if any time has passed since last, which is zero for never.
// announce is told each time that is waited for.
func (t Times) Keep(ctx context.Context, last time.Time, log *slog.Logger, announce func(next time.Time), run func()) {
	next := time.Now()
	if last.IsZero() {
		log.Info("running now, as no published run was found")
	} else if next = t.Next(earlier(last, next)); !next.After(time.Now()) {
		log.Info("catching up", "missed", next)
	}
	for ctx.Err() == nil {
		if next.After(time.Now()) {
			log.Info("waiting", "next", next)
		}
		if announce(next); !sleepUntil(ctx, next) {
			return
		}
		started := time.Now()
		run()
		// A clock that was set back must not bring the same time again.
		if next = t.Next(later(next, started)); !next.After(time.Now()) {
			log.Warn("skipped a time, as the run before it was still going", "skipped", next)
			next = t.Next(time.Now())
		}
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// sleepUntil looks at the clock every minute, since timers stand still while a machine is suspended.
func sleepUntil(ctx context.Context, moment time.Time) bool {
	for time.Until(moment) > 0 && ctx.Err() == nil {
		select {
		case <-time.After(min(time.Until(moment), time.Minute)):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
