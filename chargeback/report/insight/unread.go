// Package insight finds what could cost less: work that nobody reads, statements
// that keep running, and days that stand out. It does no I/O.
package insight

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// Read says that a table was read while another was written, or none.
type Read struct{ Table, Written string }

// Waste is a table whose content reached no reader.
type Waste struct {
	Table string
	// Serves is the unread table that it exists for, which may be itself. It is
	// empty when that is several tables, or a cycle.
	Serves string
	Amount decimal.Decimal // Of the statements that wrote it.
}

// Unread returns one period's waste, by name. built has each written table's own cost.
func Unread(built map[string]decimal.Decimal, reads []Read) []Waste {
	inputs, isRead := map[string][]string{}, map[string]bool{}
	for _, read := range reads {
		if read.Table != read.Written {
			inputs[read.Written], isRead[read.Table] = append(inputs[read.Written], read.Table), true
		}
	}
	// Reads that write nothing are what everything else is for.
	needed := map[string]bool{}
	walkUpstream(inputs, "", func(table string) bool {
		isNew := !needed[table]
		needed[table] = true
		return isNew
	})

	serves := map[string]string{}
	for unread := range built {
		if isRead[unread] {
			continue
		}
		name := publicName(unread)
		serves[unread] = name
		walkUpstream(inputs, unread, func(table string) bool {
			switch other, seen := serves[table]; {
			case needed[table], seen && (other == name || other == ""):
				return false
			case seen:
				serves[table] = ""
			default:
				serves[table] = name
			}
			return true
		})
	}

	sums := map[[2]string]decimal.Decimal{}
	for table, amount := range built {
		if key := [2]string{publicName(table), serves[table]}; !needed[table] {
			sums[key] = sums[key].Add(amount)
		}
	}
	var waste []Waste
	for _, key := range slices.SortedFunc(maps.Keys(sums), func(a, b [2]string) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }) {
		waste = append(waste, Waste{Table: key[0], Serves: key[1], Amount: sums[key]})
	}
	return waste
}

// walkUpstream visits the inputs of a table, and those of each one for which visit returns true.
func walkUpstream(inputs map[string][]string, from string, visit func(table string) bool) {
	for pending := []string{from}; len(pending) > 0; pending = pending[1:] {
		for _, input := range inputs[pending[0]] {
			if visit(input) {
				pending = append(pending, input)
			}
		}
	}
}

// publicName drops the session from a temporary table's name.
func publicName(table string) string {
	name, _, _ := strings.Cut(table, "#")
	return name
}
