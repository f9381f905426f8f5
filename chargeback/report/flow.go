package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

// flowChart is a Sankey diagram of three columns: sources, what the money went into, and brands.
type flowChart struct {
	Width, Height float64
	Nodes         []*node
	Ribbons       []ribbon
}

type node struct {
	Label, Title, Amount string
	Class                string
	X, Y, Height         float64
	TextX, TextY         float64
	Anchor               string

	in, out float64 // The money of its ribbons; then, as they are drawn, how far down they have come.
}

type ribbon struct{ Path, Class, Title string }

const (
	flowWidth  = 1000
	flowBody   = 330 // The height of all the money.
	nodeWidth  = 10
	nodeGap    = 8
	labelRoom  = 28 // The least height that a node takes up.
	mostNamed  = 8
	mostTables = 5
)

// flowColumn places each line in a node. Keys are not labels, since a brand may be called anything.
type flowColumn struct {
	x     float64
	keys  []string // By line.
	order []string
	nodes map[string]*node
}

func (s *statement) flowChart() *flowChart {
	lines := s.period.Lines
	columns := []*flowColumn{
		newColumn(lines, 170, topOrOther(sumBy(lines, bySource), bySource, "sources"), 20),
		newColumn(lines, 440, purposeOf(lines), 44),
		newColumn(lines, 850, topOrOther(sumBy(lines, byBrand), byBrand, "brands"), 17),
	}
	type link struct {
		from, to *node
		class    string
		amount   decimal.Decimal
	}
	var links []link
	for i, left := range columns[:2] {
		right, sums := columns[i+1], map[[2]string]decimal.Decimal{}
		for at, line := range lines {
			pair := [2]string{left.keys[at], right.keys[at]}
			sums[pair] = sums[pair].Add(line.Amount)
		}
		for _, from := range left.order {
			for _, to := range right.order {
				// A credit has no width to draw; the labels are net of it.
				if l := (link{from: left.nodes[from], to: right.nodes[to], amount: sums[[2]string{from, to}]}); l.amount.IsPositive() {
					l.class = cmp.Or(l.from.Class, l.to.Class)
					l.from.out, l.to.in = l.from.out+l.amount.InexactFloat64(), l.to.in+l.amount.InexactFloat64()
					links = append(links, l)
				}
			}
		}
	}
	if links == nil {
		return nil
	}
	var fullest float64
	for _, c := range columns {
		var total float64
		for _, key := range c.order {
			total += max(c.nodes[key].in, c.nodes[key].out)
		}
		fullest = max(fullest, total)
	}
	scale, chart := flowBody/fullest, &flowChart{Width: flowWidth}
	for _, c := range columns {
		chart.Height = max(chart.Height, c.place(scale, 0))
	}
	for i, c := range columns {
		c.place(scale, (chart.Height-c.place(scale, 0))/2)
		for _, key := range c.order {
			n := c.nodes[key]
			if n.TextX, n.Anchor = n.X+nodeWidth+6, "start"; i == 0 {
				n.TextX, n.Anchor = n.X-6, "end"
			}
			n.in, n.out, chart.Nodes = n.Y, n.Y, append(chart.Nodes, n)
		}
	}
	for _, l := range links {
		thickness := l.amount.InexactFloat64() * scale
		chart.Ribbons = append(chart.Ribbons, ribbon{
			Path: band(l.from.X+nodeWidth, l.from.out, l.to.X, l.to.in, thickness), Class: l.class,
			Title: l.from.Title + " → " + l.to.Title + ": " + formatMoney(l.amount),
		})
		l.from.out, l.to.in = l.from.out+thickness, l.to.in+thickness
	}
	return chart
}

// placing says in which node a line belongs.
type placing struct {
	label, class string
	rank         int // Nodes are ordered by it, and then by amount.
}

func newColumn(lines []chargeback.Line, x float64, place func(chargeback.Line) placing, longestLabel int) *flowColumn {
	c := &flowColumn{x: x, nodes: map[string]*node{}}
	sums, ranks := amounts{}, map[string]int{}
	for _, line := range lines {
		at := place(line)
		key := string(rune('0'+at.rank)) + at.label
		if c.nodes[key] == nil {
			c.nodes[key], ranks[key] = &node{Label: shortened(at.label, longestLabel), Title: at.label, Class: at.class}, at.rank
		}
		c.keys, sums[key] = append(c.keys, key), sums[key].Add(line.Amount)
	}
	c.order = sums.largestFirst()
	slices.SortStableFunc(c.order, func(a, b string) int { return ranks[a] - ranks[b] })
	for key, n := range c.nodes {
		n.Amount = formatMoney(sums[key])
	}
	return c
}

// place stacks the nodes from top down, and returns the height that they take.
func (c *flowColumn) place(scale, top float64) float64 {
	y := top
	for _, key := range c.order {
		n := c.nodes[key]
		height := max(n.in, n.out) * scale
		room := max(height, labelRoom)
		n.X, n.Y, n.Height, n.TextY = c.x, tenths(y+(room-height)/2), tenths(max(height, 1)), tenths(y+room/2)
		y += room + nodeGap
	}
	return tenths(y - top)
}

func topOrOther(sums amounts, key func(chargeback.Line) string, plural string) func(chargeback.Line) placing {
	names := sums.largestFirst()
	named := names
	if len(names) > mostNamed+1 {
		named = names[:mostNamed]
	}
	others := placing{label: fmt.Sprint(len(names)-len(named), " other ", plural), rank: 1}
	return func(l chargeback.Line) placing {
		if slices.Contains(named, key(l)) {
			return placing{label: key(l)}
		}
		return others
	}
}

// purposeOf names the costliest data products, and gathers the rest by kind.
func purposeOf(lines []chargeback.Line) func(chargeback.Line) placing {
	isProduct := func(l chargeback.Line) bool {
		return l.Category == chargeback.Product || l.Category == chargeback.Shared
	}
	named := sumBy(keep(lines, isProduct), byTable).largestFirst()
	named = named[:min(len(named), mostTables)]
	return func(l chargeback.Line) placing {
		switch {
		case isProduct(l) && slices.Contains(named, l.Table):
			return placing{l.Table, "product", 0}
		case isProduct(l):
			return placing{"Other data products", "product", 1}
		case l.Category == chargeback.Unread || l.Category == chargeback.Idle:
			return placing{categories[l.Category].name, "waste", 4}
		case l.Category == chargeback.Query || l.Category == chargeback.Staging:
			return placing{categories[l.Category].name, "work", 2}
		default:
			return placing{categories[l.Category].name, "other", 3}
		}
	}
}

// shortened keeps the end of a name, where tables differ.
func shortened(name string, longest int) string {
	if runes := []rune(name); len(runes) > longest {
		return "…" + string(runes[len(runes)-longest+1:])
	}
	return name
}

func band(x0, y0, x1, y1, thickness float64) string {
	middle := (x0 + x1) / 2
	return fmt.Sprintf("M%.0f %.1fC%.0f %.1[2]f %.0[3]f %.1[4]f %.0f %.1[4]fv%.1[6]fC%.0[3]f %.1[7]f %.0[3]f %.1[8]f %.0[1]f %.1[8]fz",
		x0, y0, middle, y1, x1, thickness, y1+thickness, y0+thickness)
}
