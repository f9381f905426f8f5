// Package verify checks one snapshot of an Iceberg table against its contract, and
// moves the tag `verified` to it if it passes. What it returns holds counts, and never
// a row, a user's name or SQL text, so it may leave the table's region.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/contract"
	"tributary/internal/lake"
	"tributary/lineage"
)

// The statuses of a table.
const (
	Verified   = "verified" // Its latest snapshot passed, and has the tag.
	Untagged   = "passed"   // It passed, but the tag couldn't be moved.
	Broken     = "failed"
	NotChecked = "not checked"
)

// Verifier holds what all tables of one invocation share.
type Verifier struct {
	Started   time.Time
	Now       time.Time     // By which SLAs and a rule's current_date go.
	Memory    int64         // Bytes.
	Timeout   time.Duration // For each query.
	SpillDir  string
	CopiesDir string
	Program   string // Tells this build from others, whose measures it doesn't take over.
}

// Subject is a contracted table.
type Subject struct {
	contract.Cover
	Dialect *lineage.Dialect // Of the contract's SQL.
	Load    func(context.Context) (*lake.ForeignTable, error)
	// Principals says who made a table's snapshots, where the catalog's events or a query history show it.
	Principals func(ctx context.Context, uuid string) (map[int64]string, error)
	Records    []Record // The latest ones, oldest first.
	Memo       Memo
}

// Record is an entry in our own account of what is verified. The last one stands.
type Record struct {
	UUID        string
	Snapshot    int64
	CommittedAt time.Time
	VerifiedAt  time.Time
	Version     string // Of the contract.
	Withdrawn   bool   // No snapshot is verified any more.
}

// Memo is what one verification leaves for the next. Unlike the rest, it must stay in the region.
type Memo struct {
	UUID     string            `json:"uuid"`
	Snapshot int64             `json:"snapshot"`
	Measures map[string]string `json:"measures"` // Of that snapshot, by the hash of their SQL.
	Failures map[string]string `json:"failures"` // Those that would fail again, with why.
	Tag      *int64            `json:"tag"`      // Where we left it.
	Writer   string            `json:"writer"`
	Since    time.Time         `json:"since"`   // When the first snapshot held to that writer was committed.
	Unknown  []int64           `json:"unknown"` // Snapshots that passed with no known writer.
}

// Verdict is the outcome for one table.
type Verdict struct {
	Table    string    `json:"table"`
	File     string    `json:"file"`
	Version  string    `json:"version"` // Of the contract.
	Status   string    `json:"status"`
	Reason   string    `json:"reason"` // In our own words, unless it is Verified.
	At       time.Time `json:"at"`
	Snapshot int64     `json:"snapshot"` // The one that was checked, or zero.
	Checks   []Check   `json:"checks"`
	Scanned  bool      `json:"scanned"`  // Whether its rows had to be read.
	Standing *Record   `json:"standing"` // What may be served.

	TagAgrees bool   `json:"tag_agrees"`
	TagNotice string `json:"tag_notice"` // Of a tag that we didn't set.

	Memo Memo `json:"memo"`
	// Cause is why a table couldn't be reached or tagged. It is printed, and never stored.
	Cause error `json:"-"`
}

// Verify checks the table's latest snapshot. It starts again if the table's schema or tag changes meanwhile.
func (v *Verifier) Verify(ctx context.Context, s Subject) (verdict Verdict) {
	const attempts = 3
	for range attempts {
		if verdict = v.attempt(ctx, s); !errors.Is(verdict.Cause, lake.ErrRaced) {
			return verdict
		}
		s.Memo = verdict.Memo
	}
	verdict.Status, verdict.Reason, verdict.Standing = NotChecked, "the table kept changing while it was checked", Standing(s.Records)
	return verdict
}

// Standing returns the record that stands, or nil.
func Standing(records []Record) *Record {
	if len(records) == 0 || records[len(records)-1].Withdrawn {
		return nil
	}
	return new(records[len(records)-1])
}

func (v *Verifier) attempt(ctx context.Context, s Subject) Verdict {
	verdict := Verdict{
		Table: s.Table, File: s.File, Version: s.Contract.Version, Status: NotChecked, At: v.Started,
		Standing: Standing(s.Records), Memo: s.Memo,
	}
	if s.Contract.Status == "retired" {
		verdict.Reason = "its contract is retired"
		return verdict
	}
	table, err := s.Load(ctx)
	switch {
	case errors.Is(err, lake.ErrGone) && s.Records != nil:
		verdict.Status, verdict.Reason, verdict.Standing = Broken, "the table was dropped or renamed", nil
		return verdict
	case errors.Is(err, lake.ErrGone):
		verdict.Reason = "the catalog has no such table"
		return verdict
	case err != nil:
		verdict.Reason, verdict.Cause = "the table couldn't be reached", err
		return verdict
	}
	if s.Memo.UUID != table.UUID {
		verdict.Memo = Memo{UUID: table.UUID}
	}
	s.Records = slices.DeleteFunc(slices.Clone(s.Records), func(r Record) bool { return r.UUID != table.UUID })
	if verdict.Standing = Standing(s.Records); verdict.Standing != nil && !isThere(table, verdict.Standing.Snapshot) {
		verdict.Standing = nil
	}
	e := &examination{Verifier: v, Subject: s, table: table, verdict: &verdict}
	if e.head, err = table.Resolve(lake.MainBranch); err != nil {
		verdict.Reason = "the table has no commit yet"
	} else {
		e.examine(ctx)
	}
	e.placeTag(ctx)
	return verdict
}

func isThere(table *lake.ForeignTable, snapshot int64) bool {
	_, err := table.Snapshot(snapshot)
	return err == nil
}

// examination is one attempt on one table.
type examination struct {
	*Verifier
	Subject
	table   *lake.ForeignTable
	head    lake.Snapshot
	verdict *Verdict
	probes  []probe
}

func (e *examination) examine(ctx context.Context) {
	verdict := e.verdict
	verdict.Snapshot = e.head.ID
	for _, fault := range e.Contract.Faults {
		e.add(Check{Kind: "contract", Claim: "the contract can be read", Line: fault.Line, Blocking: true}.unable(fault.Cause))
	}
	fields, err := e.checkSchema()
	if err == nil {
		e.planColumns(fields)
		e.planRules(fields)
		e.planSLAs()
		err = errors.Join(e.checkWriter(ctx), e.measure(ctx))
	}
	blockers := slices.DeleteFunc(slices.Clone(verdict.Checks), func(c Check) bool { return !c.Blocks() })
	switch verdict.Cause = err; {
	case len(blockers) > 0:
		verdict.Status, verdict.Reason = Broken, blockers[0].Summary()
		if len(blockers) > 1 {
			verdict.Reason += fmt.Sprintf(" (and %d more)", len(blockers)-1)
		}
	case errors.Is(err, lake.ErrNoStorage):
		verdict.Reason, verdict.Cause = "only its metadata is here, which meets the contract; "+lake.ErrNoCatalog.Error(), nil
	case err != nil:
		verdict.Reason = "its rows couldn't be read"
	default:
		verdict.Status = Verified
		if was := verdict.Standing; was == nil || was.Snapshot != e.head.ID || was.Version != e.Contract.Version {
			verdict.Standing = &Record{UUID: e.table.UUID, Snapshot: e.head.ID, CommittedAt: e.head.At, VerifiedAt: e.Started, Version: e.Contract.Version}
		}
	}
	if errors.Is(verdict.Cause, lake.ErrNoStorage) {
		verdict.Cause = nil
	}
}

func (e *examination) add(check Check) { e.verdict.Checks = append(e.verdict.Checks, check) }

// placeTag puts the tag on the snapshot that stands, which also takes it back from one that a writer gave it to.
func (e *examination) placeTag(ctx context.Context) {
	verdict := e.verdict
	found, err := e.table.Resolve(lake.VerifiedTag)
	hasTag, left := err == nil, verdict.Memo.Tag
	if hasTag && (left == nil || *left != found.ID) {
		verdict.TagNotice = fmt.Sprintf("the tag `verified` was on snapshot %d, where Tributary has no record of putting it", found.ID)
	} else if !hasTag && left != nil {
		verdict.TagNotice = "the tag `verified` was removed"
	}
	if verdict.Standing == nil {
		// We take back only our own word: another's tag may be all that readers have.
		if hasTag && verdict.TagNotice == "" && e.table.Untag(ctx, lake.VerifiedTag) == nil {
			verdict.Memo.Tag = nil
		} else if hasTag {
			verdict.TagNotice = fmt.Sprintf("the tag `verified` is on snapshot %d, which Tributary doesn't hold to be verified", found.ID)
		}
		return
	}
	wanted := verdict.Standing.Snapshot
	if err = nil; !hasTag || found.ID != wanted {
		err = e.table.Tag(ctx, lake.VerifiedTag, wanted)
	}
	if err == nil {
		verdict.TagAgrees, verdict.Memo.Tag = true, &wanted
		if verdict.TagNotice != "" && found.ID == wanted {
			verdict.TagNotice += "; that snapshot has now passed"
		} else if verdict.TagNotice != "" {
			verdict.TagNotice += fmt.Sprintf("; it is now on verified snapshot %d", wanted)
		}
		return
	}
	reason := lake.ErrNoCatalog.Error()
	if !errors.Is(err, lake.ErrNoCatalog) {
		reason, verdict.Cause = "the catalog didn't take the tag", errors.Join(verdict.Cause, err)
	}
	if verdict.Status == Verified {
		verdict.Status, verdict.Reason = Untagged, reason
	}
}

// Serving says what a reader gets of a table whose latest snapshot isn't verified.
func (v Verdict) Serving(now time.Time) string {
	if v.Standing == nil {
		return "no snapshot is verified"
	}
	return fmt.Sprintf("readers get snapshot %d of %s UTC, %s old",
		v.Standing.Snapshot, v.Standing.CommittedAt.Format("2006-01-02 15:04"), Age(now.Sub(v.Standing.CommittedAt)))
}

// Warnings are the lines that a run's log should have about the table.
func (v Verdict) Warnings(now time.Time) (warnings []string) {
	reason := v.Reason
	if v.Cause != nil {
		reason = strings.TrimPrefix(fmt.Sprintf("%s: %v", reason, v.Cause), ": ")
	}
	switch v.Status {
	case Broken:
		warnings = append(warnings, fmt.Sprintf("breaks %s: %s; %s", v.File, reason, v.Serving(now)))
	case Untagged:
		warnings = append(warnings, "passed, but "+reason)
	case NotChecked:
		warnings = append(warnings, "not checked: "+reason)
	}
	for _, check := range v.Checks {
		if check.IsAmiss() && v.Status != Broken {
			warnings = append(warnings, fmt.Sprintf("%s:%d: %s", v.File, check.Line, check.Summary()))
		}
	}
	if v.TagNotice != "" {
		warnings = append(warnings, v.TagNotice)
	}
	return warnings
}
