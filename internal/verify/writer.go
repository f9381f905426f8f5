package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/lake"
	"tributary/internal/render"
)

// checkWriter looks at every commit since the last verified one, since a stranger's rows stay in the
// table under the writer's next commit. It looks again at those whose writer wasn't known at the time.
func (e *examination) checkWriter(ctx context.Context) error {
	writer, memo := e.Terms.Writer, &e.verdict.Memo
	if memo.Writer != writer.Value {
		memo.Writer, memo.Since, memo.Unknown = writer.Value, e.head.At, nil
	}
	if writer.Value == "" {
		return nil
	}
	principals, err := e.Principals(ctx, e.table.UUID)
	if err != nil {
		return err
	}
	var (
		line           = e.ancestry()
		isNew          = true
		unknown        []int64
		strangers      []int // Positions in line.
		seen, unproven int
	)
	wasUnknown := map[int64]bool{}
	for _, id := range memo.Unknown {
		wasUnknown[id] = true
	}
	for i, snapshot := range line {
		if last := e.verdict.Standing; last != nil && last.Snapshot == snapshot.ID || snapshot.At.Before(memo.Since) {
			isNew = false
		}
		isJudged := isNew || i == 0
		if !isJudged && !wasUnknown[snapshot.ID] {
			continue
		}
		principal := cmp.Or(principals[snapshot.ID], snapshot.Summary["trino_user"])
		if isJudged {
			seen++
		}
		if principal == "" && isJudged {
			unproven++
		}
		if principal != "" && !e.mayCommit(principal, snapshot) {
			strangers = append(strangers, i)
		}
		if principal == "" || !e.mayCommit(principal, snapshot) {
			unknown = append(unknown, snapshot.ID)
		}
	}
	memo.Unknown = unknown
	check := Check{Kind: "writer", Claim: "only the contract's writer has committed", Line: writer.Line, Blocking: true}
	switch {
	case strangers != nil:
		first := strangers[len(strangers)-1]
		e.add(check.judged(false, fmt.Sprintf("%s by another, from snapshot %d on", render.Count(len(strangers), "commit"), line[first].ID)))
		// A table that only changed its writer keeps what was verified under the earlier one.
		if wasUnknown[line[first].ID] {
			e.withdraw(line[:first+1])
		}
	case unproven > 0:
		check.Outcome, check.Detail = Unknown, fmt.Sprintf("nothing records who made %d of %s", unproven, render.Count(seen, "commit"))
		e.add(check)
	default:
		e.add(check.judged(true, render.Count(seen, "commit")))
	}
	return nil
}

func (e *examination) mayCommit(principal string, snapshot lake.Snapshot) bool {
	// Lakekeeper puts the identity provider before a name.
	_, bare, _ := strings.Cut(principal, "~")
	is := func(name string) bool {
		return name != "" && (strings.EqualFold(name, principal) || strings.EqualFold(name, bare))
	}
	deadline, _ := e.Terms.PreviousWriterUntil.Deadline()
	return is(e.Terms.Writer.Value) ||
		is(e.Terms.PreviousWriter.Value) && snapshot.At.Before(deadline) ||
		isCompaction(snapshot) && slices.ContainsFunc(e.Terms.Maintainers.List(), is)
}

// withdraw falls back on the last verified snapshot that isn't among the tainted ones.
func (e *examination) withdraw(tainted []lake.Snapshot) {
	isTainted := func(r Record) bool {
		return slices.ContainsFunc(tainted, func(s lake.Snapshot) bool { return s.ID == r.Snapshot })
	}
	if e.verdict.Standing == nil || !isTainted(*e.verdict.Standing) {
		return
	}
	e.verdict.Standing = nil
	for _, record := range slices.Backward(e.Records) {
		if !record.Withdrawn && !isTainted(record) && isThere(e.table, record.Snapshot) {
			e.verdict.Standing = &record
			return
		}
	}
}
