package report

import (
	"fmt"
	"slices"
	"time"
)

// StaleNotice says how old a stale source's figures are, or that it has none.
func StaleNotice(source string, goodAt time.Time, reason string) string {
	if goodAt.IsZero() {
		return fmt.Sprintf("%s is missing: %s", source, reason)
	}
	return fmt.Sprintf("%s is stale, last read %s UTC: %s", source, goodAt.Format("2006-01-02 15:04"), reason)
}

// StaleNotices has a line for each source that the period's figures may lack. A closed period waits for none.
func (p *Period) StaleNotices() (notices []string) {
	for _, s := range p.sources {
		if s.isStale() && !p.IsClosed() {
			notices = append(notices, StaleNotice(s.name, s.goodAt, s.staleReason))
		}
	}
	return notices
}

func (s source) isStale() bool { return s.staleReason != "" }

// staleness is short enough for a cell.
func (s source) staleness() string {
	if s.goodAt.IsZero() {
		return "Missing, never read"
	}
	return "Stale, last read " + date.format(s.goodAt)
}

func (s source) state() any {
	if s.isStale() {
		return alert(s.staleness() + ": " + s.staleReason)
	}
	return "Current"
}

// staleWarnings name a reader's own stale sources. Of others a brand learns only
// that there are some, since their reads may still move its share.
func (p *Period) staleWarnings() (warnings []string) {
	for _, s := range p.sources {
		if s.isStale() {
			warnings = append(warnings, StaleNotice(s.name, s.goodAt, s.staleReason)+".")
		}
	}
	if p.hiddenStale > 0 {
		warnings = append(warnings, "Figures are stale or missing for "+formatCount(p.hiddenStale, "source")+" from which you have no charge so far.")
	}
	if warnings != nil {
		warnings = slices.Insert(warnings, 0, "The totals are incomplete.")
	}
	return warnings
}

// unbilledStale lists the stale sources that have no bill in the period, which is then unknown and not zero.
func (p *Period) unbilledStale() []source {
	return keep(p.sources, func(s source) bool {
		return s.isStale() && s.engine != "catalog" && !slices.ContainsFunc(p.bills, func(b bill) bool { return b.source == s.name })
	})
}
