package openmetadata

import (
	"cmp"
	"fmt"
	"slices"
)

// Report is what a push did, or a dry run would do.
type Report struct {
	Version string
	// Tables, Edges and Mappings count what the server should now show.
	Tables, Edges, Mappings int

	Changes  []Change
	Dropped  []string // Column mappings that the server would discard, each with its reason.
	Skipped  []string // What was left alone on purpose.
	Failures []string
}

// Change is one thing written.
type Change struct{ Verb, Kind, Subject string }

// The verbs of a Change.
const (
	Create = "create"
	Update = "update"
	Retire = "retire"
)

func (p *push) record(change func(*Report)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change(&p.report)
}

func (p *push) changed(change Change) {
	p.record(func(r *Report) { r.Changes = append(r.Changes, change) })
}

func (p *push) skip(format string, args ...any) {
	p.record(func(r *Report) { r.Skipped = append(r.Skipped, fmt.Sprintf(format, args...)) })
}

// sort undoes the order in which concurrent requests happened to finish.
func (r *Report) sort() {
	slices.SortFunc(r.Changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject)) })
	slices.Sort(r.Dropped)
	slices.Sort(r.Skipped)
	slices.Sort(r.Failures)
}
