package insight

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

func TestUnread(t *testing.T) {
	// "a>b" reads a to write b, and "a>" reads it to write nothing. Every table but src costs 1.
	for name, c := range map[string]struct{ reads, want string }{
		"a chain exists for its end":           {"src>a a>b b>c", "a:c:1 b:c:1 c:c:1"},
		"a table with another use is no waste": {"src>a a>b a>c c>", "b:b:1"},
		"work for two is neither's saving":     {"src>a a>b b>c b>d", "a::1 b::1 c:c:1 d:d:1"},
		"a diamond counts once":                {"src>a a>b a>c b>d c>d", "a:d:1 b:d:1 c:d:1 d:d:1"},
		"a cycle that nobody reads":            {"a>b b>a", "a::1 b::1"},
		"a cycle that somebody reads":          {"a>b b>a b>", ""},
		"reading itself is no use":             {"a>a", "a:a:1"},
		"sessions are one temporary table":     {"src>t#1 src>t#2 src>t#3 t#1>a t#2>a t#3>", "a:a:1 t:a:2"},
	} {
		built, reads := map[string]decimal.Decimal{}, []Read{}
		for _, edge := range strings.Fields(c.reads) {
			table, written, _ := strings.Cut(edge, ">")
			if reads = append(reads, Read{table, written}); written != "" {
				built[written] = decimal.NewFromInt(1)
			}
		}
		var got []string
		for _, waste := range Unread(built, reads) {
			got = append(got, fmt.Sprint(waste.Table, ":", waste.Serves, ":", waste.Amount))
		}
		require.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

// daily is a shape's work on the days from 1 March, where its amount isn't zero.
func daily(shape int64, amounts ...int64) (work []Work) {
	for i, amount := range amounts {
		if amount != 0 {
			work = append(work, Work{
				Shape: Shape{"s", shape}, Period: "2026-03", Brand: "a", Day: time.Date(2026, time.March, 1+i, 0, 0, 0, 0, time.UTC),
				Statements: 2, Amount: decimal.NewFromInt(amount),
			})
		}
	}
	return work
}

func TestUnusualDays(t *testing.T) {
	for name, c := range map[string]struct {
		work []Work
		want []string
	}{
		"the cause is what rose, not what costs most": {
			append(daily(1, 90, 90, 90, 90, 90, 90, 90, 90), daily(2, 10, 10, 10, 10, 10, 10, 10, 70)...), []string{"day 8, shape 2, +60"},
		},
		"a spike doesn't hide the next":   {daily(1, 10, 10, 10, 10, 10, 10, 10, 90, 90), []string{"day 8, shape 1, +80", "day 9, shape 1, +70"}},
		"a weekly job":                    {daily(1, 90, 10, 10, 10, 10, 10, 10, 90, 10, 10, 10, 10, 10, 10, 90), nil},
		"the first week":                  {daily(1, 10, 10, 10, 10, 90), nil},
		"a brand that seldom works":       {daily(1, 10, 0, 0, 10, 0, 0, 10, 0, 0, 0, 0, 12), nil},
		"a brand whose days always swing": {daily(1, 10, 90, 50, 20, 80, 30, 70, 110), nil},
	} {
		var got []string
		for _, day := range Days(c.work) {
			if day.Cause != nil {
				got = append(got, fmt.Sprintf("day %d, shape %d, +%s", day.Day.Day(), day.Cause.ID, day.Cause.Amount))
			}
		}
		require.Equal(t, c.want, got, name)
	}
}

func TestRecurringLeavesOutTheRareAndTheUnnamed(t *testing.T) {
	habits := Recurring(append(append(daily(1, 5, 0, 5, 5), daily(2, 100, 100)...), daily(0, 50, 50, 50)...))
	require.Len(t, habits, 1)
	require.Equal(t, "1 3 6 15", fmt.Sprint(habits[0].ID, habits[0].Days, habits[0].Statements, habits[0].Amount))
}
