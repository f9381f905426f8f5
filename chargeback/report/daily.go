package report

import (
	"math"
	"time"

	"github.com/shopspring/decimal"
)

// dailyChart is a bar per day. Heights are percentages, so it fits any width.
type dailyChart struct {
	Total string
	Bars  []bar
	Ticks []tick
}

type bar struct {
	Day                  int
	Title                string
	Height               float64
	IsWeekend, IsUnusual bool
}

type tick struct {
	Label  string
	Height float64
}

func (s *statement) dailyChart() *dailyChart {
	dayOf := func(d day) string { return d.date.Format(time.DateOnly) }
	sums, byDay := sumOf(s.period.days, func(d day) (string, decimal.Decimal) { return dayOf(d), d.amount }), groupBy(s.period.days, dayOf)
	var highest float64
	for _, amount := range sums {
		highest = max(highest, amount.InexactFloat64())
	}
	if highest < 0.01 {
		return nil
	}
	step := roundStep(highest / 4)
	steps := int(math.Ceil(highest / step))
	chart := &dailyChart{Total: formatMoney(sums.total())}
	for i := range steps + 1 {
		places := int32(0)
		if step < 1 {
			places = 2
		}
		chart.Ticks = append(chart.Ticks, tick{formatNumber(decimal.NewFromFloat(step*float64(i)), places), tenths(100 * float64(i) / float64(steps))})
	}
	for at := startOf(s.period.Name); at.Before(endOf(s.period.Name)); at = at.AddDate(0, 0, 1) {
		key := at.Format(time.DateOnly)
		chart.Bars = append(chart.Bars, bar{
			Day: at.Day(), Title: at.Format("Mon 2 Jan: ") + formatMoney(sums[key]),
			Height:    tenths(max(0, 100*sums[key].InexactFloat64()/step/float64(steps))),
			IsWeekend: at.Weekday() == time.Saturday || at.Weekday() == time.Sunday,
			IsUnusual: keep(byDay[key], func(d day) bool { return d.rise != nil }) != nil,
		})
	}
	return chart
}

// roundStep returns the first of 0.01, 0.02, 0.05, 0.1 and so on that is no less than least.
func roundStep(least float64) float64 {
	for power := -2; ; power++ {
		for _, digit := range []float64{1, 2, 5} {
			if step := digit * math.Pow10(power); step >= least {
				return step
			}
		}
	}
}

func tenths(length float64) float64 { return math.Round(length*10) / 10 }
