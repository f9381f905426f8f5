package metric

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tributary/internal/dialect"
)

// periodGrain is the length of a group's periods. A date without a grain has that of its expression.
func (g group) periodGrain() dialect.Grain {
	if g.value.op == opTruncate {
		return cmp.Or(g.grain, g.value.grain)
	}
	return cmp.Or(g.grain, dialect.Day)
}

// checkShift finds the request's time, and refuses periods that a shift doesn't fit.
func (p *Plan) checkShift(by shift, filters []filter) {
	var times []int
	var others []string
	for i, g := range p.groups {
		if p.Columns[i].Type == dialect.Date {
			times = append(times, i)
		} else {
			others = append(others, g.field.name)
		}
	}
	if len(times) != 1 {
		refuse("it compares or accumulates periods, so group by exactly one date or time grain, such as DATASET.FIELD:month")
	}
	p.time = times[0]
	clock := p.groups[p.time]
	if slices.Sort(others); by.over != "" && by.over != strings.Join(append(others, clock.field.name), ",") {
		refuse("its window needs a grouping by exactly %s", by.over)
	}

	fields := make([]group, len(filters))
	for i, f := range filters {
		fields[i] = group{field: f.field, value: f.value}
	}
	for _, other := range append(fields, p.groups...) {
		isCalendar := other.field.isTime != nil && *other.field.isTime && !other.value.kind.IsTime() && other.field.owner == clock.field.owner
		if other.field != clock.field && (isCalendar || sharesColumn(other.value, clock.value)) {
			refuse("%s would cut off the earlier periods that it needs; filter and group by %s alone", other.field.name, clock.field.name)
		}
	}

	grain := clock.periodGrain()
	months, days := grain.Length()
	resetMonths, _ := by.reset.Length()
	fits := func(s span) bool {
		return s == span{} || months > 0 && s.days == 0 && s.months%months == 0 || days > 0 && s.months == 0 && s.days%days == 0
	}
	switch {
	case !fits(by.window):
		refuse("its window is not a whole number of %ss", grain)
	case by.reset != "" && grain != dialect.Day && grain != by.reset && (resetMonths == 0 || !fits(span{months: resetMonths})):
		refuse("it starts again each %s, which a %s may straddle", by.reset, grain)
	case clock.value.op == opTruncate && clock.value.grain != dialect.Day && !fits(by.offset):
		refuse("its offset is not a whole number of %ss", grain)
	}
}

// checkZone refuses days that aren't those of the zone that a metric names.
func (p *Plan) checkZone(metric *formula, filters []filter) {
	if metric.ownZone == "" {
		return
	}
	for _, n := range append(mapNodes(p.groups, func(g group) *node { return g.of(g.value) }), mapNodes(filters, filter.condition)...) {
		n.walk(func(n *node) {
			if n.op == opLocal && n.zone != metric.ownZone {
				refuse("%s is kept in %s, but the request's days are those of %s; set time_zone on the field, its dataset or the model", metric.name, metric.ownZone, n.zone)
			}
		})
	}
}

func sharesColumn(a, b *node) (shares bool) {
	a.walk(func(x *node) {
		b.walk(func(y *node) {
			shares = shares || x.op == opColumn && x.dataset == y.dataset && strings.EqualFold(x.column.Text, y.column.Text)
		})
	})
	return shares
}

// moveInTime makes a scan count each row in a later period, or read history.
// Filters on the time choose the periods shown, not the earlier rows that make them up.
func (p *Plan) moveInTime(s *scan, filters []filter) (moved []filter) {
	clock := p.groups[p.time]
	day := localDay(clock.value)
	shown := later(day, s.offset)
	s.groups[p.time] = clock.of(shown)
	s.conditions = append(s.conditions, logic(opNot, isNull(day)))
	if s.offset.months > 0 && clock.periodGrain() == dialect.Day { // 29 February has no day a year later.
		sameDay := later(day, span{months: s.offset.months})
		s.conditions = append(s.conditions, compare(opEqual, datePart(opExtract, dialect.Day, day), datePart(opExtract, dialect.Day, sameDay)))
	}
	for _, f := range filters {
		if f.field == clock.field {
			if f.value = shown; !f.comparesDays() {
				refuse("a filter on %s must give dates", f.field.name)
			}
			if s.history && !p.keepsHistory(&f) {
				continue
			}
		}
		moved = append(moved, f)
	}
	return moved
}

// keepsHistory takes the lower bound out of a filter on the time, and reports whether anything is left.
func (p *Plan) keepsHistory(f *filter) bool {
	switch f.operator {
	case Less, LessOrEqual, IsNotNull:
		return true
	case Equal, Greater, GreaterOrEqual:
		first := dateOf(f.operands[0].value.String())
		if f.operator == Greater {
			first = first.AddDate(0, 0, 1)
		}
		if value := p.groups[p.time].value; value.op == opTruncate && value.grain.Start(first) != first {
			months, days := value.grain.Length() // The field only has first days, and this period's is past.
			first = value.grain.Start(first).AddDate(0, months, days)
		}
		p.since = max(p.since, p.groups[p.time].periodGrain().Start(first).Format(time.DateOnly))
		isEqual := f.operator == Equal
		f.operator = LessOrEqual
		return isEqual
	}
	refuse("it is cumulative, so a filter on %s must be a range", f.field.name)
	return false
}

// dateOf reads a date that has been checked.
func dateOf(text string) time.Time {
	day, _ := time.Parse(time.DateOnly, text)
	return day
}

// firstPeriod is the earliest that a cumulative figure for a period takes in.
func (by shift) firstPeriod(period string, grain dialect.Grain) string {
	switch months, days := grain.Length(); {
	case by.reset != "":
		return by.reset.Start(dateOf(period)).Format(time.DateOnly)
	case by.window != span{}:
		return dateOf(period).AddDate(0, months-by.window.months, days-by.window.days).Format(time.DateOnly)
	}
	return ""
}
