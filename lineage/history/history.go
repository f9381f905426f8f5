// Package history follows lineage across statements: session defaults, temporary
// tables, learned schemas, and tables built under a working name. It does no I/O.
package history

import (
	"time"

	"tributary/lineage"
)

// Reach is how far apart two statements can be while the later one still changes
// the effect of the earlier. A replay that starts this long before a moment, from
// the schemas known at its start, gives exact effects from that moment on.
const Reach = 8 * 24 * time.Hour

// Source is an engine whose statements are replayed.
type Source struct {
	Name     string // The first part of its tables' names; may be empty.
	Dialect  *lineage.Dialect
	Database string            // For sessions that name none.
	Schema   string            // For sessions that name none.
	Mounts   map[string]string // Leading parts of its names, and what replaces them.
}

// Event is one successful statement, or a script run as one.
type Event struct {
	Source       *Source
	At           time.Time
	Session      string // Empty when the statement stands alone.
	Database     string // The session's, as the engine reports it.
	Schema       string
	Shape        int64  // Equal for equal SQL in one dialect.
	SQL          string // Empty when the engine gave none.
	Record       *Record
	ReadsNothing bool // Run by a connector, for a statement of another source.
	SessionOnly  bool // From before the replay's start: it only sets up its session.
}

// Record is the engine's own account of a statement. Names are as the engine
// stores them. Equal records share one pointer.
type Record struct {
	Reads  []lineage.Name `json:"reads,omitempty"`
	Writes []lineage.Name `json:"writes,omitempty"`
	Edges  []RecordedEdge `json:"edges,omitempty"`
	// Linked says that Edges join every read to the writes it feeds. Otherwise
	// a read without an edge is taken to feed them all.
	Linked bool `json:"linked,omitempty"`
}

// RecordedEdge is an edge that the engine reported: of tables, if it names no column.
type RecordedEdge struct {
	From       lineage.Name `json:"from"`
	FromColumn string       `json:"from_column"`
	To         lineage.Name `json:"to"`
	ToColumn   string       `json:"to_column"`
	Role       lineage.Role `json:"role"`
}

// Schema is what is known of a table from a moment on.
type Schema struct {
	Table     string
	At        time.Time
	Columns   []string // Nil when unknown or dropped.
	Refreshes []string // What a REFRESH of it reads; for a view, what it selects from.
	Kind      Kind     // Empty when unknown or dropped.
}

// Kind says what DDL made of a name, even when its columns are unknown.
type Kind string

// The kinds. A materialized view or dynamic table is a table.
const (
	Table Kind = "table"
	View  Kind = "view"
)

// Status says how well a statement is understood.
type Status string

// The statuses.
const (
	Resolved Status = "resolved" // Tables and columns are known from the SQL.
	Partial  Status = "partial"  // Tables are known; some columns are not.
	Recorded Status = "recorded" // Only the engine's record is known.
	Unknown  Status = "unknown"
)

// Evidence is the set of witnesses to an edge.
type Evidence uint8

// The witnesses.
const (
	FromSQL Evidence = 1 << iota
	FromRecord
)

// Effect is what a statement did, in final table names. Statements that did the
// same share one.
type Effect struct {
	Status Status
	Reason string // Why it is not Resolved. It never quotes a literal.

	// Reads and Writes carry cost. They are empty unless data moved, name views
	// as written, and name a temporary table as NAME#SESSION.
	Reads, Writes []string
	// Beneath lists tables that only the record names. They are read through
	// Through, the names that only the SQL has, which are therefore views.
	Beneath, Through []string

	// Links, Edges and Columns pass through temporary and working tables.
	Links   []Link
	Edges   []Edge
	Columns []lineage.Column

	Defines []Definition
}

// Link is a table edge.
type Link struct {
	From, To string
	Evidence Evidence
}

// Edge is a column edge.
type Edge struct {
	lineage.Edge
	Evidence Evidence
}

// Definition says that a lasting name is a view, or a table, from now on.
type Definition struct {
	Table  string
	IsView bool
	Reads  []string // What the view selects from.
}

// Outcome is the result of a replay.
type Outcome struct {
	EffectOf []int32 // Per event added, an index into Effects.
	Effects  []Effect
	Learned  []Schema // Each change that DDL made to a lasting table's schema, in order.
}
