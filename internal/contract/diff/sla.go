package diff

import (
	"cmp"
	"strings"

	"tributary/internal/contract"
)

// better has, for the SLA properties that have one, the way in which they improve.
var better = map[string]int{
	contract.Latency: -1, contract.Frequency: -1, "errorrate": -1, "timetodetect": -1, "timetonotify": -1, "timetorepair": -1,
	"generalavailability": -1, "timeofavailability": -1,
	contract.Retention: 1, "availability": 1, "throughput": 1, "endofsupport": 1, "endoflife": 1,
}

// promise is an SLA for one element.
type promise struct {
	contract.SLA
	contract.Element
}

func promises(slas []contract.SLA) (all []promise) {
	for _, sla := range slas {
		for _, element := range sla.Elements {
			all = append(all, promise{sla, element})
		}
		if sla.Elements == nil {
			all = append(all, promise{SLA: sla})
		}
	}
	return all
}

func (p promise) path() string {
	return strings.TrimSuffix(cmp.Or(p.Table, p.Text)+"."+p.Column, ".")
}

func (p promise) key() string { return p.Property + "\x00" + strings.ToLower(p.path()) }

func (p promise) text() string {
	text := p.Value.String()
	if p.ValueExt != nil {
		text += " to " + p.ValueExt.String()
	}
	return cmp.Or(strings.TrimSpace(text+" "+p.Unit), "no value")
}

func (s scope) slas() {
	for _, p := range match(promises(s.was.SLAs), promises(s.is.SLAs),
		func(p promise) string { return p.key() + "\x00" + p.text() },
		func(p promise) string { return p.key() + "\x00" + p.Driver },
		promise.key,
		// 3.1 gave up slaDefaultElement, so a promise may lose or gain its element.
		func(p promise) string { return p.Property }) {
		inner, either := s, cmp.Or(p.old, p.new)
		inner.table, inner.path = either.Table, either.path()
		isMeasuredOnColumn := either.Property == contract.Latency
		switch name := "SLA " + either.Property; {
		case p.old == nil:
			inner.changed(false, p.new.Line, name, "", p.new.text())
		case p.new == nil:
			inner.changed(true, lineOf(s.is.Document, "slaProperties"), name, p.old.text(), "")
		case p.old.Text != "" && p.new.key() != p.old.key() && (p.new.Text != "" || p.old.Column != "" && isMeasuredOnColumn):
			inner.breaking(p.new.Line, "%s moved to %s", name, cmp.Or(p.new.path(), "the whole contract"))
		default:
			first, firstOK := shift(p.old.SLA, p.new.SLA)
			second, secondOK := shift(extension(p.old.SLA), extension(p.new.SLA))
			isKept := func(direction int) bool { return direction == 0 || direction == better[either.Property] }
			if known := firstOK && secondOK; !known || first != 0 || second != 0 {
				inner.changed(!known || !isKept(first) || !isKept(second), p.new.Line, name, p.old.text(), p.new.text())
			}
		}
	}
}

func extension(sla contract.SLA) contract.SLA {
	sla.Value = cmp.Or(sla.ValueExt, sla.Value)
	return sla
}

// shift returns the way in which the value moved, if the two can be compared.
func shift(was, is contract.SLA) (int, bool) {
	before, wasSpan := was.Duration()
	after, isSpan := is.Duration()
	switch {
	case wasSpan && isSpan:
		return cmp.Compare(after, before), true
	case !strings.EqualFold(was.Unit, is.Unit):
		return 0, false
	case strings.EqualFold(oneLine(was.Value.String()), oneLine(is.Value.String())):
		return 0, true
	}
	return order(is.Value, was.Value)
}
