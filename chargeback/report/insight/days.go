package insight

import (
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// Day is what a brand's statements cost on one day.
type Day struct {
	Brand      string
	Day        time.Time
	Statements int64
	Amount     decimal.Decimal
	Usual      *decimal.Decimal // Nil until there is a week to compare with.
	// Cause is set on an unusual day: the work that rose most, with the rise as its Amount.
	Cause *Work
}

const (
	week     = 7
	lookBack = 4 * week
)

var (
	half       = decimal.New(5, -1)
	deviations = decimal.NewFromInt(5)
	leastRise  = decimal.NewFromInt(1)
)

// Days returns each brand's days with work, in order, and marks those that stand out.
func Days(all []Work) (days []Day) {
	byBrand := map[string]map[time.Time][]Work{}
	for _, work := range all {
		if byBrand[work.Brand] == nil {
			byBrand[work.Brand] = map[time.Time][]Work{}
		}
		byBrand[work.Brand][work.Day] = append(byBrand[work.Brand][work.Day], work)
	}
	for _, brand := range slices.Sorted(maps.Keys(byBrand)) {
		days = append(days, daysOf(brand, byBrand[brand])...)
	}
	return days
}

func daysOf(brand string, byDay map[time.Time][]Work) (days []Day) {
	dates := slices.SortedFunc(maps.Keys(byDay), time.Time.Compare)
	totals := map[time.Time]decimal.Decimal{}
	for _, date := range dates {
		day := Day{Brand: brand, Day: date}
		for _, work := range byDay[date] {
			day.Statements, day.Amount = day.Statements+work.Statements, day.Amount.Add(work.Amount)
		}
		totals[date] = day.Amount

		var (
			active, sameWeekday []decimal.Decimal
			daysBefore          int
		)
		for back := 1; back <= lookBack && !date.AddDate(0, 0, -back).Before(dates[0]); back++ {
			// Days without work are left out, or every day of a brand that seldom works would stand out.
			total, worked := totals[date.AddDate(0, 0, -back)]
			if daysBefore = back; worked {
				active = append(active, total)
			}
			if back%week == 0 {
				sameWeekday = append(sameWeekday, total)
			}
		}
		if daysBefore >= week && len(active) >= leastDays {
			// The weekday's own median keeps a weekly job from standing out every week.
			usual := decimal.Max(median(active), median(sameWeekday))
			day.Usual = &usual
			if day.Amount.Sub(usual).GreaterThan(decimal.Max(usual.Mul(half), spread(active).Mul(deviations), leastRise)) {
				day.Cause = causeOf(byDay, date, daysBefore)
			}
		}
		days = append(days, day)
	}
	return days
}

func median(amounts []decimal.Decimal) decimal.Decimal {
	sorted := slices.SortedFunc(slices.Values(amounts), decimal.Decimal.Cmp)
	return sorted[len(sorted)/2].Add(sorted[(len(sorted)-1)/2]).Mul(half)
}

// spread is the median distance from the median, which one earlier spike doesn't move.
func spread(amounts []decimal.Decimal) decimal.Decimal {
	middle, distances := median(amounts), make([]decimal.Decimal, len(amounts))
	for i, amount := range amounts {
		distances[i] = amount.Sub(middle).Abs()
	}
	return median(distances)
}

// causeOf returns the work that lies furthest above its daily mean over the days before.
func causeOf(byDay map[time.Time][]Work, date time.Time, daysBefore int) *Work {
	before := map[Shape]decimal.Decimal{}
	for back := 1; back <= daysBefore; back++ {
		for _, work := range byDay[date.AddDate(0, 0, -back)] {
			before[work.Shape] = before[work.Shape].Add(work.Amount)
		}
	}
	rises := slices.SortedFunc(slices.Values(byDay[date]), func(a, b Work) int { return a.compare(b.Shape) })
	for i, work := range rises {
		rises[i].Amount = work.Amount.Sub(before[work.Shape].Div(decimal.NewFromInt(int64(daysBefore))))
	}
	cause := slices.MaxFunc(rises, func(a, b Work) int { return a.Amount.Cmp(b.Amount) })
	cause.Reads, cause.Writes = publicNames(cause.Reads), publicNames(cause.Writes)
	return &cause
}
