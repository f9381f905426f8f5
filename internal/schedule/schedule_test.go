package schedule

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, expression, zoneName string) Times {
	zone, err := time.LoadLocation(zoneName)
	require.NoError(t, err)
	times, err := Parse(expression, zone)
	require.NoError(t, err)
	return times
}

func TestClockChanges(t *testing.T) {
	times := parse(t, "30 2 * * *", "Europe/Berlin")
	for after, want := range map[string]string{
		"2026-03-28T02:30:00+01:00": "2026-03-29T03:00:00+02:00",
		"2026-03-29T03:00:00+02:00": "2026-03-30T02:30:00+02:00",
		"2026-10-24T02:30:00+02:00": "2026-10-25T02:30:00+02:00",
		"2026-10-25T02:30:00+02:00": "2026-10-26T02:30:00+01:00",
		"2026-10-25T02:10:00+01:00": "2026-10-26T02:30:00+01:00",
	} {
		moment, err := time.Parse(time.RFC3339, after)
		require.NoError(t, err)
		require.Equal(t, want, times.Next(moment).Format(time.RFC3339), after)
	}
}

func TestEveryDayHasOneRun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []string{"Europe/London", "Europe/Berlin", "Europe/Istanbul", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham"} {
		for hour := range 4 {
			minute := random.IntN(60)
			times := parse(t, fmt.Sprintf("%d %d * * *", minute, hour), zone)
			moment := time.Date(2026, 12, 31, 12, 0, 0, 0, times.zone)
			for day := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2042; day = day.AddDate(0, 0, 1) {
				moment = times.Next(moment.Add(time.Duration(random.IntN(2) * random.IntN(int(3*time.Hour)))))
				late := time.Duration(moment.Hour()-hour)*time.Hour + time.Duration(moment.Minute()-minute)*time.Minute
				if moment.YearDay() != day.YearDay() || late < 0 || late > time.Hour {
					t.Fatalf("%s at %d:%02d: the run of %s is at %s", zone, hour, minute, day.Format(time.DateOnly), moment)
				}
			}
		}
	}
}

func TestBadExpressions(t *testing.T) {
	for _, expression := range []string{"", "2am", "0 25 * * *", "0 2 30 2 *", "TZ=UTC", "CRON_TZ=Europe/Berlin 0 2 * * *", "@nightly"} {
		_, err := Parse(expression, time.UTC)
		require.ErrorContains(t, err, "is not a schedule", expression)
	}
}

func TestKeep(t *testing.T) {
	const day = 24 * time.Hour
	// The test's clock starts at midnight on 1 January.
	for name, c := range map[string]struct {
		lastRunAgo, takes time.Duration
		want              []string
	}{
		"up to date":           {time.Hour, time.Minute, []string{"1 02:00", "2 02:00", "3 02:00"}},
		"down for a week":      {7 * day, time.Minute, []string{"1 00:00", "1 02:00", "2 02:00", "3 02:00"}},
		"never run":            {0, time.Minute, []string{"1 00:00", "1 02:00", "2 02:00", "3 02:00"}},
		"run of over a day":    {time.Hour, 25 * time.Hour, []string{"1 02:00", "3 02:00"}},
		"last run in a future": {-9 * day, time.Minute, []string{"1 02:00", "2 02:00", "3 02:00"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, stop := context.WithTimeout(t.Context(), 3*day)
				defer stop()
				var last time.Time
				if c.lastRunAgo != 0 {
					last = time.Now().Add(-c.lastRunAgo)
				}
				var started []string
				parse(t, "0 2 * * *", "UTC").Keep(ctx, last, slog.New(slog.DiscardHandler), func(time.Time) {}, func() {
					started = append(started, time.Now().UTC().Format("2 15:04"))
					time.Sleep(c.takes)
				})
				require.Equal(t, c.want, started)
			})
		})
	}
}
