package lineage

import (
	"slices"
	"strings"
)

// relation is the columns of a table or of an intermediate result.
type relation struct {
	columns []column
	rows    nodeID // Linked to what joins, filters, groups and sorts them.
	table   *table // Set when it is a real table, under its own column names.

	// Kept up by add.
	wildcards int
	signature [4]uint64 // A bit for each name, to make most misses free.

	index   map[string]int32 // Built once searching has cost as much as building it.
	indexed int
	scanned int
}

type column struct {
	name string // Empty when it has none.
	star *wildcard
	node nodeID
	kind columnKind
}

type columnKind uint8

const (
	positional columnKind = iota
	floating              // Put somewhere among a wildcard's columns by REPLACE or RENAME.
	implied               // One of a wildcard's columns, whose source is known.
	pseudo                // Can be named, but is not part of a star.
)

// wildcard stands for an unknown number of columns with unknown names.
type wildcard struct {
	tables []*table // A column comes from the one of that name in each,
	common nodeID   // and from this.
	except []string
	claim  claim
}

// claim is how likely a wildcard is to hold a name.
type claim uint8

const (
	ordinaryClaim claim = iota
	lastResort          // Fields of an array element, when nothing else has the name.
	literalNames        // Only names that PIVOT made from literals.
)

func (w *wildcard) covers(name string) bool {
	if w.claim == literalNames && (name == "" || classOf[name[0]] == classLetter) {
		return false
	}
	return !slices.Contains(w.except, name)
}

func (w *wildcard) without(names ...string) *wildcard {
	narrowed := *w
	narrowed.except = slices.Concat(w.except, names)
	return &narrowed
}

func (w *wildcard) sameSource(other *wildcard) bool {
	return w == other || w.common == other.common && slices.Equal(w.tables, other.tables)
}

func signatureBit(name string) (word int, bit uint64) {
	n := len(name)
	hash := (uint(n)*31+uint(name[0]))*31 + uint(name[n-1])*7 + uint(name[n/2])*131
	return int(hash >> 6 & 3), 1 << (hash & 63)
}

func (rel *relation) add(c column) {
	rel.columns = append(rel.columns, c)
	if c.star != nil {
		rel.wildcards++
	} else if c.name != "" {
		word, bit := signatureBit(c.name)
		rel.signature[word] |= bit
	}
}

// find returns the first column known by that name.
func (rel *relation) find(name string) *column {
	if name == "" {
		return nil
	}
	if word, bit := signatureBit(name); rel.signature[word]&bit == 0 {
		return nil
	}
	const scansPerIndex = 32
	if rel.index == nil && (len(rel.columns) < 64 || rel.scanned < scansPerIndex) {
		rel.scanned++
		for i := range rel.columns {
			if c := &rel.columns[i]; c.name == name && c.star == nil {
				return c
			}
		}
		return nil
	}
	if rel.index == nil {
		rel.index = make(map[string]int32, len(rel.columns))
	}
	for ; rel.indexed < len(rel.columns); rel.indexed++ {
		c := &rel.columns[rel.indexed]
		if _, taken := rel.index[c.name]; !taken && c.star == nil {
			rel.index[c.name] = int32(rel.indexed)
		}
	}
	if i, found := rel.index[name]; found {
		return &rel.columns[i]
	}
	return nil
}

// findFolded is for a catalog that has lost the case of a quoted name.
func (rel *relation) findFolded(name string) *column {
	for i := range rel.columns {
		if c := &rel.columns[i]; c.star == nil && strings.EqualFold(c.name, name) {
			return c
		}
	}
	return nil
}

// isOutput reports whether a column is part of the result.
func (c *column) isOutput() bool { return c.kind <= floating }

// names lists the columns in order, or gives nil if some are not known.
func (rel *relation) names() []string {
	names := make([]string, 0, len(rel.columns))
	for _, c := range rel.columns {
		if !c.isOutput() {
			continue
		}
		if c.star != nil || c.name == "" {
			return nil
		}
		names = append(names, c.name)
	}
	return names
}

// positions lists the columns that have a place in the row.
func (rel *relation) positions() []column {
	for _, c := range rel.columns {
		if c.kind != positional {
			return slices.DeleteFunc(slices.Clone(rel.columns), func(c column) bool { return c.kind != positional })
		}
	}
	return rel.columns
}

// knownEnds counts the columns before the first wildcard and after the last.
// Without a wildcard, all are before.
func knownEnds(columns []column) (before, after int) {
	for before < len(columns) && columns[before].star == nil {
		before++
	}
	for before+after < len(columns) && columns[len(columns)-1-after].star == nil {
		after++
	}
	return before, after
}

// table is a real table, as the catalog knows it.
type table struct {
	id      string
	number  int32
	known   []string // Nil when the schema is unknown.
	columns relation
	named   relation // Columns that the statement names, and the schema lacks.
	isRead  bool
}
