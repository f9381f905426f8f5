package postgres

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"tributary/ingest"
)

// server has one entry of pg_stat_statements, or none while it has no calls.
type server struct {
	ingest.Connection

	now, resetAt time.Time
	calls        int64
	since        int
}

func (s *server) Close() error { return nil }

func (s *server) Each(_ context.Context, query string, visit ingest.Visit) error {
	switch {
	case query != entriesQuery:
		return visit(fmt.Sprintf(`{"recent":true,"stats_reset":%q,"taken_at":%q}`, s.resetAt.Format(time.RFC3339), s.now.Format(time.RFC3339)))
	case s.calls == 0:
		return nil
	}
	return visit(fmt.Sprintf(`{"userid":"10","dbid":5,"queryid":-4341864124518525179,"calls":%d,"total_exec_time":%[1]d.0,"stats_since":"%d"}`, s.calls, s.since))
}

func TestEveryCallThatASnapshotSeesCountsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		s := &server{now: time.Date(2026, 1, 30, 2, 0, 0, 0, time.UTC), calls: 500}
		var state string
		var want, calls, nanoseconds int64
		for night := range 6 {
			from, added := s.now, random.Int64N(1+random.Int64N(1000))
			s.now = s.now.Add(time.Duration(2+random.IntN(5000)) * time.Minute)
			event := []string{"", "", "reset", "eviction", "failover"}[random.IntN(5)]
			switch event {
			case "reset":
				s.calls, s.resetAt = 0, from.Add(time.Minute)
			case "eviction":
				s.calls, s.since = 0, s.since+1
			case "failover":
				s.calls, s.resetAt = 1_000_000, time.Date(2025, 1, 1+night, 0, 0, 0, 0, time.UTC)
			}
			if s.calls += added; night > 0 && event != "failover" {
				want += added
			}
			days := map[string]bool{}
			var err error
			state, err = growth(context.Background(), s, state, s.now, func(row string) error {
				until := gjson.Get(row, "until").Time()
				require.True(t, until.After(from) && !until.After(s.now) && !days[until.Format(time.DateOnly)], row)
				require.True(t, strings.HasSuffix(gjson.Get(row, "entry").Str, "/-4341864124518525179"))
				days[until.Format(time.DateOnly)] = true
				calls, nanoseconds = calls+gjson.Get(row, "calls").Int(), nanoseconds+gjson.Get(row, "nanoseconds").Int()
				return nil
			})
			require.NoError(t, err)
		}
		require.Equal(t, []int64{want, want * 1e6}, []int64{calls, nanoseconds})
	}
}

func TestANightsWorkStaysInItsMonth(t *testing.T) {
	night := time.Date(2026, 4, 1, 2, 0, 0, 0, time.UTC)
	days := spread(counters{Calls: 24, Nanoseconds: 240}, night.AddDate(0, 0, -1), night)
	require.Equal(t, []dayShare{
		{counters{Calls: 22, Nanoseconds: 220}, night.Add(-2*time.Hour - time.Microsecond)},
		{counters{Calls: 2, Nanoseconds: 20}, night},
	}, days)
}
