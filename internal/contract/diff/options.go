package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"tributary/internal/contract"
)

type options = map[string]*contract.Node

// limits has, for each option that is a limit, the way in which it tightens.
var limits = map[string]int{"minLength": 1, "minItems": 1, "minProperties": 1, "maxLength": -1, "maxItems": -1, "maxProperties": -1}

func (s scope) options(was, is options, line int) {
	s.bound(was, is, line, "minimum", "exclusiveMinimum", 1)
	s.bound(was, is, line, "maximum", "exclusiveMaximum", -1)
	for _, name := range sorted(slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))) {
		before, after := stated(name, was[name]), stated(name, is[name])
		if lower := strings.ToLower(name); strings.HasSuffix(lower, "minimum") || strings.HasSuffix(lower, "maximum") || before.Canonical() == after.Canonical() {
			continue
		}
		tighter := before == nil
		switch {
		case before == nil || after == nil:
		case limits[name] != 0:
			direction, ok := order(after, before)
			tighter = ok && direction == limits[name]
		case name == "multipleOf":
			older, _ := before.Number()
			newer, ok := after.Number()
			tighter = ok && !older.IsZero() && newer.Mod(older).IsZero()
		case name == "required":
			if tighter = len(without(values(before.List()), values(after.List()))) == 0; tighter && len(before.List()) == len(after.List()) {
				continue
			}
		}
		s.changed(!tighter, cmp.Or(after, &contract.Node{Line: line}).Line, name, before.String(), after.String())
	}
}

// stated returns nil for an option that says what its absence says.
func stated(name string, value *contract.Node) *contract.Node {
	if name == "uniqueItems" && value.String() == "false" || limits[name] > 0 && value.String() == "0" {
		return nil
	}
	return value
}

// bound compares a lower or upper bound, whether or not it includes its value.
func (s scope) bound(was, is options, line int, inclusive, exclusive string, tightens int) {
	pick := func(o options) (value *contract.Node, strictness int, text string) {
		if direction, _ := order(o[inclusive], o[exclusive]); o[exclusive] == nil || direction == tightens {
			return o[inclusive], 0, o[inclusive].String()
		}
		return o[exclusive], 1, o[exclusive].String() + " (exclusive)"
	}
	before, oldStrictness, oldText := pick(was)
	after, newStrictness, newText := pick(is)
	direction, ok := order(after, before)
	if tightening := cmp.Or(direction*tightens, newStrictness-oldStrictness); !ok || tightening != 0 {
		s.changed(before != nil && (!ok || tightening < 0), cmp.Or(after, &contract.Node{Line: line}).Line, inclusive, oldText, newText)
	}
}

// order compares two numbers, dates or times.
func order(a, b *contract.Node) (int, bool) {
	if x, ok := percentage(a).Number(); ok {
		y, ok := percentage(b).Number()
		if !ok {
			return 0, false
		}
		return x.Cmp(y), true
	}
	x, xOK := moment(a.String())
	y, yOK := moment(b.String())
	if !xOK || !yOK {
		return 0, false
	}
	return x.Compare(y), true
}

func percentage(n *contract.Node) *contract.Node {
	if number, ok := strings.CutSuffix(n.String(), "%"); ok {
		return &contract.Node{Kind: contract.String, Text: number}
	}
	return n
}

func moment(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02T15:04:05", time.TimeOnly, "15:04", "15:04Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
