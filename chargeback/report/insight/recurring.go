package insight

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// Shape is the statements of one source that differ only in their literals.
// An ID of zero stands for all that are too cheap to be named.
type Shape struct {
	Source string
	ID     int64
}

func (s Shape) compare(other Shape) int {
	return cmp.Or(cmp.Compare(s.Source, other.Source), cmp.Compare(s.ID, other.ID))
}

// Work is what a brand's statements of one shape cost.
type Work struct {
	Shape
	Period, Brand string
	Day           time.Time
	Reads, Writes []string
	Statements    int64
	Amount        decimal.Decimal
}

// Habit is a shape's work over a whole period.
type Habit struct {
	Work
	Days int64
}

// leastDays is how many days make a pattern.
const leastDays = 3

// Recurring adds up each period's shapes that recur, costliest first. It takes one Work per day.
func Recurring(days []Work) []Habit {
	type key struct {
		period, brand string
		shape         Shape
	}
	habits := map[key]Habit{}
	for _, work := range days {
		at := key{work.Period, work.Brand, work.Shape}
		habit := habits[at]
		habit.Period, habit.Brand, habit.Shape = at.period, at.brand, at.shape
		habit.Reads, habit.Writes = publicNames(habit.Reads, work.Reads), publicNames(habit.Writes, work.Writes)
		habit.Days, habit.Statements, habit.Amount = habit.Days+1, habit.Statements+work.Statements, habit.Amount.Add(work.Amount)
		habits[at] = habit
	}
	maps.DeleteFunc(habits, func(_ key, h Habit) bool { return h.ID == 0 || h.Days < leastDays || !h.Amount.IsPositive() })
	return slices.SortedFunc(maps.Values(habits), func(a, b Habit) int {
		return cmp.Or(b.Amount.Cmp(a.Amount), cmp.Compare(a.Period, b.Period), cmp.Compare(a.Brand, b.Brand), a.compare(b.Shape))
	})
}

func publicNames(lists ...[]string) []string {
	names := slices.Concat(lists...)
	for i, name := range names {
		names[i] = publicName(name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
