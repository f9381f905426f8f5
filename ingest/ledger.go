package ingest

import (
	"cmp"
	"context"
	"database/sql/driver"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"tributary/ingest/export"
	"tributary/internal/duck"
)

// State is how far a load has come.
type State string

// The states.
const (
	Pending  State = "pending"  // In bronze only.
	Rejected State = "rejected" // A gate named it.
	Accepted State = "accepted" // Part of the published run.
	Retired  State = "retired"  // It was, or would have been, before another version came.
)

// Load is one version of one file, or of one slice of a fetch: a row of bronze.files.
type Load struct {
	ID       int64
	Source   string // Empty for the rates.
	Feed     string
	File     string // Relative to the workspace, with slashes.
	Hash     string
	Stamp    string // Changes whenever the file may have.
	LoadedAt time.Time
	Rows     int64
	Form     export.Form
	State    State
	OnDisk   bool // Or, if fetched, it is what the engine last gave.

	Problem     string // Why the whole file can't be read.
	ProblemLine int64

	// Counts says that this run's figures come from it.
	Counts bool
	// Dropped says why a file with no version that counts has none.
	Dropped string
}

// Ledger is every load of a lake, oldest first.
type Ledger []*Load

// ReadLedger reads a query over bronze.files.
func ReadLedger(ctx context.Context, db *duck.DB, query string) (Ledger, error) {
	loads, err := duck.Collect(ctx, db, `
		select load_id, source, feed, file, content_hash, stamp, loaded_at, row_count,
			decimal_mark, date_order, header, state, on_disk, problem, problem_line
		from (`+query+`) order by load_id`, func(l *Load) []any {
		return []any{
			&l.ID, &l.Source, &l.Feed, &l.File, &l.Hash, &l.Stamp, &l.LoadedAt, &l.Rows,
			&l.Form.DecimalMark, &l.Form.DateOrder, duck.Optional(&l.Form.Header), &l.State, &l.OnDisk, duck.Optional(&l.Problem), duck.Optional(&l.ProblemLine),
		}
	})
	ledger := make(Ledger, len(loads))
	for i := range loads {
		ledger[i] = &loads[i]
	}
	return ledger, err
}

// Row returns the load in the column order of bronze.files.
func (l *Load) Row() []driver.Value {
	return []driver.Value{
		l.ID, l.Source, l.Feed, l.File, l.Hash, l.Stamp, l.LoadedAt, l.Rows,
		string(l.Form.DecimalMark), string(l.Form.DateOrder), duck.OrNull(l.Form.Header), string(l.State), l.OnDisk, duck.OrNull(l.Problem), duck.OrNull(l.ProblemLine),
	}
}

// IsFetched tells a slice of a live source from a file.
func (l *Load) IsFetched() bool { return l.Stamp == fetchedStamp }

// Slice is the part of its view that a fetched load holds, or "".
func (l *Load) Slice() string {
	if !l.IsFetched() {
		return ""
	}
	return strings.SplitN(l.File, "/", 3)[2]
}

// precedence puts what an engine says now above files, and what it once said below them.
func (l *Load) precedence() int {
	switch {
	case !l.IsFetched():
		return 1
	case l.OnDisk:
		return 2
	default:
		return 0
	}
}

// Folder groups the shards of one export. Of two, the greater replaces the months that it holds.
func (l *Load) Folder() string {
	if l.IsFetched() {
		return strconv.Itoa(l.precedence())
	}
	return strconv.Itoa(l.precedence()) + path.Dir(l.File)
}

// Rows counts the rows of all loads.
func (l Ledger) Rows() (rows int64) {
	for _, load := range l {
		rows += load.Rows
	}
	return rows
}

// ByPath returns the loads in the order in which a later one wins.
func (l Ledger) ByPath() Ledger {
	return slices.SortedFunc(slices.Values(l), func(a, b *Load) int {
		return cmp.Or(a.precedence()-b.precedence(), cmp.Compare(a.File, b.File), cmp.Compare(a.ID, b.ID))
	})
}

// Accept records that the run is being published.
func (l Ledger) Accept() {
	for _, load := range l {
		switch {
		case load.Counts:
			load.State = Accepted
		case load.State != Rejected:
			load.State = Retired
		}
	}
}

// Reject records that a gate named these loads. Deleting such a file then mends
// the run, where any other deleted file stays.
func (l Ledger) Reject(ids map[int64]bool) {
	for _, load := range l {
		if load.State == Pending && ids[load.ID] {
			load.State = Rejected
		}
	}
}

// versions returns the loads of each file of a feed that are not retired.
func (l Ledger) versions(source, feed string) map[string]Ledger {
	files := map[string]Ledger{}
	for _, load := range l {
		if load.Source == source && load.Feed == feed && load.State != Retired {
			files[load.File] = append(files[load.File], load)
		}
	}
	return files
}

// inForce returns the version that is on disk, else the last good one, else nil.
func (l Ledger) inForce() *Load {
	return cmp.Or(l.last(isOnDisk), l.last(func(load *Load) bool { return load.State != Rejected }))
}

func (l Ledger) lastID() int64 {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].ID
}

// last returns the newest load that fits, or nil.
func (l Ledger) last(fits func(*Load) bool) *Load {
	for _, load := range slices.Backward(l) {
		if fits(load) {
			return load
		}
	}
	return nil
}
