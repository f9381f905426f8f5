package metric

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"tributary/internal/dialect"
)

var offsetPattern = regexp.MustCompile(`:\d\d(\.\d+)? ?(Z|UTC|[+-][\d:]+)$`)

// timeLiteral is a date, a local time or an instant, by how much the text says.
func timeLiteral(text string) *node {
	switch {
	case len(text) <= len(time.DateOnly):
		return literal(dialect.Date, text)
	case offsetPattern.MatchString(text):
		return literal(dialect.Instant, text)
	}
	return literal(dialect.Timestamp, text)
}

// localTime is what clocks in a zone show. A stored time without a zone is in UTC.
func localTime(n *node, zone string) *node {
	local := newNode(opLocal, dialect.Timestamp, n)
	switch {
	case n.local || n.isNull():
		return n
	case n.kind == dialect.Date:
		local.op = opCast
	case n.kind == dialect.Unknown:
		refuse("a time zone can't be applied to %s; give its field the datatype Date, DateTime or DateTimeTz", n.describe())
	default:
		expect(n, "a time zone", dialect.Timestamp, dialect.Instant)
	}
	local.zone, local.local = cmp.Or(zone, "UTC"), true
	return local
}

// atZone is AT TIME ZONE, which here always asks for local time.
func atZone(n *node, zone string) *node {
	must(0, checkZone(zone))
	if n.op == opLocal && n.zone == "UTC" { // PostgreSQL's way to say that a time is in UTC.
		n = n.args[0]
	}
	if n.op == opLiteral && n.kind == dialect.Timestamp {
		n = literal(dialect.Instant, n.value.String())
	}
	if n.local || n.kind == dialect.Date {
		refuse("AT TIME ZONE on a date or a local time means something else on each engine")
	}
	if n.kind != dialect.Unknown {
		return localTime(n, zone)
	}
	local := newNode(opLocal, dialect.Timestamp, n) // Whoever wrote it knows that it is a time.
	local.zone, local.local = zone, true
	return local
}

// localDay is the date of a time, in its field's zone.
func localDay(n *node) *node {
	switch {
	case n.kind == dialect.Date:
		return n
	case n.kind == dialect.Text, n.kind == dialect.Unknown && cmp.Or(n.zone, "UTC") == "UTC":
		return newNode(opCast, dialect.Date, n)
	}
	expect(n, "a date or a period", dialect.Timestamp, dialect.Instant)
	return newNode(opCast, dialect.Date, localTime(n, n.zone))
}

// onOneClock makes times of several kinds comparable without the session's zone.
func onOneClock(args []*node) []*node {
	times := slices.DeleteFunc(slices.Clone(args), func(n *node) bool { return !n.kind.IsTime() })
	if !slices.ContainsFunc(times, func(n *node) bool { return n.kind != times[0].kind || n.local != times[0].local }) {
		return args
	}
	zone := "UTC"
	if slices.ContainsFunc(times, func(n *node) bool { return n.local || n.kind == dialect.Date }) {
		zone = cmp.Or(namesOf(times, func(n *node) string { return n.zone })...)
	}
	return mapNodes(args, func(n *node) *node { return localTime(n, zone) })
}

// datePart builds opTruncate or opExtract.
func datePart(o op, grain dialect.Grain, n *node) *node {
	if !slices.Contains(dialect.Grains, grain) || o == opExtract && grain == dialect.Week {
		refuse("%s of %q is not supported: use day, month, quarter or year, or truncate to a week", o, grain)
	}
	if n.kind == dialect.Text && cmp.Or(n.zone, "UTC") != "UTC" {
		refuse("a time zone can't be applied to %s; cast it to DATE or TIMESTAMP", n.describe())
	}
	part := newNode(o, map[op]dialect.Type{opTruncate: dialect.Date, opExtract: dialect.Integer}[o], localDay(n))
	part.grain = grain
	return part.weighing(2)
}

// later moves a date.
func later(day *node, by span) *node {
	if by.months != 0 {
		day = newNode(opAddMonths, dialect.Date, day)
		day.count = by.months
	}
	if by.days != 0 {
		day = newNode(opAddDays, dialect.Date, day)
		day.count = by.days
	}
	return day
}
