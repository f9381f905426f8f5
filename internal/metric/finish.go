package metric

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"tributary/internal/dialect"
)

// cell is a value that an engine returned, spelled one way. A nil cell is NULL.
type cell struct {
	text   string
	number *big.Rat // If it is one.
}

func readCell(text *string, kind dialect.Type) (*cell, error) {
	switch {
	case text == nil:
		return nil, nil
	case kind == dialect.Text:
		return &cell{text: *text}, nil
	case kind.IsNumber() || kind == dialect.Unknown:
		var number *big.Rat
		if _, exponent, _ := strings.Cut(strings.ToLower(*text), "e"); len(exponent) <= 3 && strings.Trim(*text, "0123456789.eE+-") == "" {
			number, _ = new(big.Rat).SetString(*text) // Spark writes 0E-10.
		}
		if kind == dialect.Unknown {
			return &cell{*text, number}, nil
		}
		if number == nil {
			return nil, fmt.Errorf("the engine returned %.40q for a number", *text)
		}
		return &cell{number: number}, nil
	}
	value, err := dialect.Parse(kind, *text)
	if err != nil {
		return nil, fmt.Errorf("the engine's answer: %w", err)
	}
	if kind == dialect.Instant {
		return &cell{text: value.String() + "+00"}, nil
	}
	return &cell{text: value.String()}, nil
}

// spell writes a number exactly. Engines pad differently, so a decimal gets two places, or more if it needs them.
func (c *cell) spell(kind dialect.Type) *string {
	switch {
	case c == nil:
		return nil
	case c.number == nil || c.text != "":
		return &c.text
	}
	places, _ := c.number.FloatPrec()
	if kind == dialect.Decimal {
		places = max(places, 2)
	}
	return new(c.number.FloatString(places))
}

// compareCells puts numbers first and NULL last.
func compareCells(a, b *cell) int {
	rank := func(c *cell) int {
		switch {
		case c == nil:
			return 2
		case c.number == nil:
			return 1
		}
		return 0
	}
	order := cmp.Compare(rank(a), rank(b))
	if order != 0 || a == nil {
		return order
	}
	if a.number != nil {
		order = a.number.Cmp(b.number)
	}
	return cmp.Or(order, cmp.Compare(a.text, b.text))
}

// merge combines two parts of an aggregate.
func (m *measure) merge(a, b *cell) *cell {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case m.function == "MIN" || m.function == "MAX":
		if (compareCells(a, b) < 0) == (m.function == "MIN") {
			return a
		}
		return b
	}
	return &cell{number: new(big.Rat).Add(a.number, b.number)}
}

// tally is one row of the result, before its arithmetic.
type tally struct {
	groups []*cell
	slots  []*cell
	shown  bool
}

// Finish makes the result from the rows of SQL, one set per region. It divides
// and rounds once, exactly. A broken key gives a *KeyError.
func (p *Plan) Finish(regions ...Rows) (*Result, error) {
	if len(regions) > 1 {
		if err := p.AddsUp(); err != nil {
			return nil, err
		}
	}
	tallies, err := p.gather(regions)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tallies, func(a, b *tally) int { return slices.CompareFunc(a.groups, b.groups, compareCells) })
	p.accumulate(tallies)
	result := &Result{Columns: p.Columns, Rows: Rows{}}
	for _, t := range tallies {
		if !t.shown || p.limit > 0 && len(result.Rows) == p.limit {
			continue
		}
		row := make([]*string, 0, len(p.Columns))
		for i, c := range t.groups {
			row = append(row, c.spell(p.Columns[i].Type))
		}
		for _, metric := range p.metrics {
			figure, err := attempt(func() *string { return p.figure(metric, t) })
			if err != nil {
				return nil, err
			}
			row = append(row, figure)
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}

// gather merges the rows of all scans and regions by their groups.
func (p *Plan) gather(regions []Rows) (tallies []*tally, err error) {
	byKey, width := map[string]*tally{}, p.width()
	for _, rows := range regions {
		for _, row := range rows {
			part := -1
			if len(row) == width && row[0] != nil {
				part, err = strconv.Atoi(*row[0])
			}
			if err != nil || part < 0 || part >= len(p.scans)+len(p.checks) {
				return nil, errors.New("the engine returned a row that is not from this plan's SQL")
			}
			if part >= len(p.scans) {
				check := p.checks[part-len(p.scans)]
				return nil, &KeyError{check.dataset.Name, check.names}
			}
			groups, key, err := p.readGroups(row[1:])
			if err != nil {
				return nil, err
			}
			t, s := byKey[key], p.scans[part]
			if t == nil {
				t = &tally{groups: groups, slots: make([]*cell, len(p.slots))}
				byKey[key], tallies = t, append(tallies, t)
			}
			t.shown = t.shown || !s.history || groups[p.time] != nil && groups[p.time].text >= p.since
			for n, i := range s.slots {
				slot := p.slots[i]
				kind := slot.kind
				if slot.measure.function == "SUM" {
					kind = dialect.Decimal
				}
				value, err := readCell(row[1+len(groups)+n], kind)
				if err != nil {
					return nil, err
				}
				t.slots[i] = slot.measure.merge(t.slots[i], value)
			}
		}
	}
	return tallies, nil
}

func (p *Plan) readGroups(texts []*string) (groups []*cell, key string, err error) {
	groups = make([]*cell, len(p.groups))
	for i := range groups {
		if groups[i], err = readCell(texts[i], p.Columns[i].Type); err != nil {
			return nil, "", err
		}
	}
	return groups, keyOf(groups, -1), nil
}

// keyOf is the same for groups that are, leaving one out.
func keyOf(groups []*cell, without int) string {
	var key []byte
	for i, c := range groups {
		if key = append(key, ','); c != nil && i != without {
			key = strconv.AppendQuote(key, *c.spell(dialect.Unknown))
		}
	}
	return string(key)
}

// accumulate replaces the cumulative slots of sorted tallies with what their periods take in.
func (p *Plan) accumulate(tallies []*tally) {
	if !slices.ContainsFunc(p.scans, func(s *scan) bool { return s.history }) {
		return
	}
	series := map[string][]*tally{}
	for _, t := range tallies {
		if t.groups[p.time] != nil {
			key := keyOf(t.groups, p.time)
			series[key] = append(series[key], t)
		}
	}
	grain := p.groups[p.time].periodGrain()
	for i, slot := range p.slots {
		if !slot.shift.accumulates {
			continue
		}
		for _, periods := range series {
			// The window is split in two, so that it slides without subtracting, which MIN and MAX can't do.
			// older[n] merges the periods from n to the split, and newer those after it.
			older, split, first := make([]*cell, len(periods)+1), 0, 0
			var newer *cell
			for n, t := range periods {
				older[n], newer = t.slots[i], slot.measure.merge(newer, t.slots[i])
				for start := slot.shift.firstPeriod(t.groups[p.time].text, grain); first < n && periods[first].groups[p.time].text < start; {
					first++
				}
				if first > split {
					for k := n - 1; k >= first; k-- {
						older[k] = slot.measure.merge(older[k], older[k+1])
					}
					split, newer = n+1, nil
				}
				if t.slots[i] = newer; first < split {
					t.slots[i] = slot.measure.merge(older[first], newer)
				}
			}
		}
	}
}

func (p *Plan) figure(metric output, t *tally) *string {
	valueOf := func(use *node) *cell {
		value := t.slots[p.slotOf[slotKey{use.measure.id, use.shift}]]
		if value == nil && use.measure.function == "COUNT" {
			return &cell{number: new(big.Rat)}
		}
		return value
	}
	n, places := metric.node, metric.places()
	if n.op == opMeasure && places < 0 {
		return valueOf(n).spell(n.kind)
	}
	number := n.evaluate(func(use *node) *big.Rat {
		value := valueOf(use)
		if value == nil {
			return nil
		}
		if value.number == nil {
			refuse("%s does arithmetic on a %s that is not a number", metric.formula.name, use.measure.function)
		}
		return value.number
	})
	switch {
	case number == nil:
		return nil
	case places >= 0:
		return new(roundTo(number, places, metric.formula.halfEven).FloatString(places))
	case n.op == opRound:
		return new(number.FloatString(n.count))
	}
	return (&cell{number: number}).spell(n.kind)
}
