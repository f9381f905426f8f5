package verify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/lake"
)

const day = 24 * time.Hour

// Age words a span of time to the minute, or to the hour past two days.
func Age(span time.Duration) string {
	switch span = max(span, 0); {
	case span >= 2*day:
		return fmt.Sprintf("%dd %dh", span/day, span%day/time.Hour)
	case span >= time.Hour:
		return fmt.Sprintf("%dh %dm", span/time.Hour, span%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dm", span/time.Minute)
	}
}

func (e *examination) planSLAs() {
	for _, sla := range e.Contract.SLAs {
		elements := sla.Elements
		if elements == nil {
			elements = []contract.Element{{Table: e.Terms.Name}}
		}
		for _, element := range elements {
			if column, isOurs := e.columnOf(element); isOurs {
				e.planSLA(sla, column)
			}
		}
	}
}

// columnOf also takes an element that names a column which the contract doesn't list.
func (e *examination) columnOf(element contract.Element) (column string, isOurs bool) {
	if element.Table != "" {
		return element.Column, element.Table == e.Terms.Name
	}
	head, rest, _ := strings.Cut(element.Text, ".")
	for _, table := range e.Contract.Tables {
		if strings.EqualFold(head, table.LogicalName) || strings.EqualFold(head, table.Name) {
			return rest, table.Name == e.Terms.Name
		}
	}
	return element.Text, true
}

// planSLA lets only latency block. A load that is minutes late misses its frequency, and the
// standard doesn't say whether retention is the least time or the most.
func (e *examination) planSLA(sla contract.SLA, column string) {
	promise := strings.TrimSpace(sla.Value.String() + " " + sla.Unit)
	check := Check{Kind: "sla", Claim: sla.Property + " is " + promise, Line: sla.Line, Blocking: sla.Property == contract.Latency}
	limit, isSpan := sla.Duration()
	within := func(c Check, moment time.Time) Check {
		return c.judged(e.Now.Sub(moment) <= limit, "it is "+Age(e.Now.Sub(moment))+" old")
	}
	switch {
	case !slices.Contains([]string{contract.Latency, contract.Frequency, contract.Retention}, sla.Property):
		e.add(check.uncheckable("a snapshot doesn't show it"))
	case !isSpan:
		e.add(check.uncheckable("its value is no span of time"))
	case sla.Property == contract.Retention && column == "":
		e.add(check.uncheckable("it names no column"))
	case sla.Property == contract.Frequency || column == "":
		check.Claim = fmt.Sprintf("the last change is at most %s old (%s)", promise, sla.Property)
		e.add(within(check, e.changedAt()))
	default:
		extreme, word := "max", "newest"
		if sla.Property == contract.Retention {
			extreme, word = "min", "oldest"
		}
		check.Claim = fmt.Sprintf("the %s %s is at most %s old (%s)", word, column, promise, sla.Property)
		value, found := e.valueAt(column)
		if found == nil || !isOneOf("date string "+timestamps, *found) {
			e.add(check.unable("the snapshot has no such column of dates or times"))
			return
		}
		e.plan(check, func(c Check, values []string) Check {
			if values[0] == "" {
				return c.judged(sla.Property == contract.Retention, "there is none")
			}
			moment := time.UnixMicro(wholeNumber(values[0]))
			if found.Type == "date" {
				moment = moment.Add(day) // It stands for the whole day.
			}
			return within(c, moment)
		}, measure{from: tableView, aggregate: fmt.Sprintf(momentOf[found.Type == "string"], extreme, value)})
	}
}

// momentOf is by whether the column is text, which must be cast before it can be compared.
var momentOf = map[bool]string{false: "epoch_us(%s(%s))", true: "epoch_us(%s(cast(%s as timestamptz)))"}

func (e *examination) valueAt(path string) (value string, column *lake.Column) {
	columns, _ := e.table.Columns(e.table.SchemaOf(e.head)) // The schema check has read them.
	if column = named(columns, path); column != nil {
		return duck.Identifier(column.Name), column
	}
	for name := range strings.SplitSeq(path, ".") {
		if column = named(columns, name); column == nil {
			return "", nil
		}
		value, columns = value+"."+duck.Identifier(column.Name), column.Parts
	}
	return value[1:], column
}

// ancestry returns the snapshot that is checked and those before it, as far as the table keeps them.
func (e *examination) ancestry() (line []lake.Snapshot) {
	byID := make(map[int64]lake.Snapshot, len(e.table.Snapshots))
	for _, snapshot := range e.table.Snapshots {
		byID[snapshot.ID] = snapshot
	}
	for snapshot, ok := e.head, true; ok; {
		line = append(line, snapshot)
		delete(byID, snapshot.ID)
		if ok = snapshot.Parent != nil; ok {
			snapshot, ok = byID[*snapshot.Parent]
		}
	}
	return line
}

func isCompaction(snapshot lake.Snapshot) bool { return snapshot.Summary["operation"] == "replace" }

func (e *examination) changedAt() (at time.Time) {
	for _, snapshot := range e.ancestry() {
		if at = snapshot.At; !isCompaction(snapshot) {
			break
		}
	}
	return at
}
