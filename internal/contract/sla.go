package contract

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// The SLA properties that are spans of time.
const (
	Latency   = "latency"
	Frequency = "frequency"
	Retention = "retention"
)

// SLA is one of slaProperties.
type SLA struct {
	Property        string // In lower case and in full. Freshness is Latency.
	Value, ValueExt *Node
	Unit, Driver    string
	Elements        []Element // Its own, else slaDefaultElement. None means the whole contract.
	Line            int
}

// Element is what an SLA speaks of, in physical names. Table is empty when the contract has no such thing.
type Element struct {
	Text          string // As written.
	Table, Column string // Column is empty for a whole table, and has dots for a nested field.
}

var slaNames = map[string]string{
	"ly": Latency, "freshness": Latency, "fy": Frequency, "re": Retention, "av": "availability", "th": "throughput", "er": "errorrate",
	"ga": "generalavailability", "es": "endofsupport", "el": "endoflife", "td": "timetodetect", "tn": "timetonotify", "tr": "timetorepair",
}

const day = 24 * time.Hour

var units = map[string]time.Duration{
	"ms": time.Millisecond, "millisecond": time.Millisecond, "s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"": day, "d": day, "day": day, "w": 7 * day, "wk": 7 * day, "week": 7 * day,
	"mo": 30 * day, "month": 30 * day, "y": 365 * day, "yr": 365 * day, "year": 365 * day,
}

var (
	amountAndUnit = regexp.MustCompile(`^(\d{1,18}(?:\.\d{1,18})?) *([a-z]*)$`)
	isoDuration   = regexp.MustCompile(`^p(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?)?$`)
	cadences      = map[string]string{"hourly": "1h", "daily": "1d", "weekly": "1w", "monthly": "1mo", "yearly": "1y"}
)

// Duration reads the value as a span of time: 4 with a unit (days if none), "4h", "PT4H" or "daily". Prose is none.
func (s SLA) Duration() (time.Duration, bool) {
	text := strings.ToLower(strings.TrimSpace(s.Value.String()))
	var total decimal.Decimal
	add := func(amount, unit string) bool {
		length := cmp.Or(units[unit], units[strings.TrimSuffix(unit, "s")])
		number, ok := (&Node{Kind: String, Text: amount}).Number()
		total = total.Add(number.Mul(decimal.NewFromInt(int64(length))))
		return ok && length != 0
	}
	ok := false
	if parts := amountAndUnit.FindStringSubmatch(cmp.Or(cadences[text], text)); parts != nil {
		ok = add(parts[1], cmp.Or(parts[2], strings.ToLower(s.Unit)))
	} else if parts := isoDuration.FindStringSubmatch(text); parts != nil {
		for i, unit := range []string{"y", "mo", "w", "d", "h", "m", "s"} {
			ok = add(parts[i+1], unit) || ok
		}
	}
	return time.Duration(decimal.Min(total, decimal.NewFromInt(math.MaxInt64)).IntPart()), ok
}

func readSLA(n *Node, defaultElement string, tables []Table) SLA {
	name := strings.ToLower(strings.NewReplacer("_", "", " ", "", "-", "").Replace(n.text("property")))
	sla := SLA{
		Property: cmp.Or(slaNames[name], name), Value: n.Get("value"), ValueExt: n.Get("valueExt"),
		Unit: n.text("unit"), Driver: n.text("driver"), Line: n.Line,
	}
	for _, text := range (Term{Value: cmp.Or(n.text("element"), defaultElement)}).List() {
		sla.Elements = append(sla.Elements, resolve(text, tables))
	}
	return sla
}

// resolve looks for logical names before physical ones. The only table's name may be left out.
func resolve(text string, tables []Table) Element {
	for _, logical := range []bool{true, false} {
		for _, table := range tables {
			name := table.Name
			if logical {
				name = table.LogicalName
			}
			if strings.EqualFold(text, name) {
				return Element{Text: text, Table: table.Name}
			}
			if path, ok := strings.CutPrefix(strings.ToLower(text), strings.ToLower(name)+"."); ok {
				if column := physicalPath(path, table.Properties); column != "" {
					return Element{text, table.Name, column}
				}
			}
		}
	}
	if len(tables) == 1 {
		if column := physicalPath(text, tables[0].Properties); column != "" {
			return Element{text, tables[0].Name, column}
		}
	}
	return Element{Text: text}
}

func physicalPath(path string, properties []Property) string {
	if p, ok := Named(properties, path); ok {
		return p.Name
	}
	if head, rest, nested := strings.Cut(path, "."); nested {
		if p, ok := Named(properties, head); ok {
			if rest = physicalPath(rest, p.Properties); rest != "" {
				return p.Name + "." + rest
			}
		}
	}
	return ""
}

// Named finds a property by its logical name, else its physical one, in any case.
func Named(properties []Property, name string) (Property, bool) {
	i := slices.IndexFunc(properties, func(p Property) bool { return strings.EqualFold(p.LogicalName, name) })
	if i < 0 {
		i = slices.IndexFunc(properties, func(p Property) bool { return strings.EqualFold(p.Name, name) })
	}
	if i < 0 {
		return Property{}, false
	}
	return properties[i], true
}
