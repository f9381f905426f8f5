// Package diff compares what two versions of contracts promise their readers.
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"tributary/internal/contract"
	"tributary/internal/contract/files"
	"tributary/internal/contract/review"
	"tributary/internal/render"
)

// version is a contract in its file.
type version struct {
	contract.Contract
	file files.File
}

// Files compares two sets of contracts. A breaking change is an error, or a warning if the major version rose.
func Files(older, newer []files.File) review.Report {
	report := review.Report{Check: "contract diff", Files: []string{}}
	olds, oldFaults := read(older, "old")
	news, newFaults := read(newer, "new")
	if report.Findings = slices.Concat(oldFaults, newFaults); report.Findings != nil {
		report.Summary = "nothing was compared: " + render.Count(len(report.Findings), "error")
	} else {
		for _, p := range pairContracts(olds, news) {
			report.Findings = append(report.Findings, compare(p.old, p.new)...)
		}
		report.Summary = summary(report.Findings)
	}
	for _, file := range newer {
		report.Files = append(report.Files, file.Path)
	}
	for _, f := range report.Findings {
		report.Files = append(report.Files, f.File)
	}
	slices.Sort(report.Files)
	report.Files, report.Passed = slices.Compact(report.Files), review.Count(report.Findings, review.Error) == 0
	return report
}

func summary(findings []review.Finding) string {
	refused, allowed := review.Count(findings, review.Error), review.Count(findings, review.Warning)
	switch changes := render.Count(len(findings), "change"); {
	case findings == nil:
		return "no change in meaning"
	case refused > 0:
		return fmt.Sprintf("%s, %d breaking without a new major version", changes, refused)
	case allowed > 0:
		return fmt.Sprintf("%s, %d breaking under a new major version", changes, allowed)
	default:
		return changes + ", all compatible"
	}
}

func read(found []files.File, side string) (versions []version, faults []review.Finding) {
	for _, file := range found {
		refuse := func(fault contract.Fault) {
			message := fmt.Sprintf("the %s version can't be read: %s", side, fault.Cause)
			faults = append(faults, review.Finding{File: file.Path, Line: fault.Line, Level: review.Error, Message: message})
		}
		documents, err := contract.Documents(file.Content)
		if err == nil && documents == nil {
			err = contract.Fault{Line: 1, Cause: "the file is empty"}
		}
		for _, document := range documents {
			c, unreadable := contract.Read(document)
			if document.Get("kind", "apiVersion", "schema") == nil {
				unreadable = contract.Fault{Line: document.Line, Cause: "not an ODCS contract"}
			}
			err, versions = cmp.Or(err, unreadable), append(versions, version{c, file})
			if side == "new" && c.Faults != nil { // Mending an old one must be possible.
				refuse(c.Faults[0])
			}
		}
		if fault, ok := errors.AsType[contract.Fault](err); ok {
			refuse(fault)
		}
	}
	return versions, faults
}

func pairContracts(olds, news []version) []pair[version] {
	pairs := match(olds, news,
		func(v version) string { return v.ID + "\x00" + v.file.Within + "\x00" + v.Version },
		func(v version) string { return v.ID + "\x00" + v.file.Within },
		func(v version) string { return v.ID + "\x00" + v.Version },
		func(v version) string { return v.ID },
		func(v version) string { return "/" + v.file.Within })
	// Versions of one contract may lie side by side, and the highest is the one in force.
	oldInForce, newInForce := highest(olds), highest(news)
	for i, p := range pairs {
		switch {
		case p.old == nil && newInForce[p.new.ID] == p.new:
			pairs[i].old = oldInForce[p.new.ID]
		case p.new == nil && oldInForce[p.old.ID] == p.old:
			pairs[i].new = newInForce[p.old.ID]
		case p.new == nil && newInForce[p.old.ID] != nil && rank(p.old, oldInForce[p.old.ID]) < 0:
			superseded := *p.old
			superseded.Status = "superseded"
			pairs[i].old = &superseded
		}
	}
	return pairs
}

func rank(a, b *version) int {
	return semver.Compare("v"+strings.TrimPrefix(a.Version, "v"), "v"+strings.TrimPrefix(b.Version, "v"))
}

func highest(versions []version) map[string]*version {
	byID := map[string]*version{}
	for i := range versions {
		if v := &versions[i]; v.ID != "" && (byID[v.ID] == nil || rank(v, byID[v.ID]) > 0) {
			byID[v.ID] = v
		}
	}
	return byID
}

func major(version string) (int, bool) {
	first, _, _ := strings.Cut(strings.TrimLeft(version, "vV"), ".")
	first, _, _ = strings.Cut(first, "-")
	number, err := strconv.Atoi(first)
	return number, err == nil
}

func compare(was, is *version) []review.Finding {
	var findings []review.Finding
	s := scope{findings: &findings, was: cmp.Or(was, is), is: cmp.Or(is, was)}
	switch {
	case was == nil:
		s.compatible(is.Line, "contract added")
	case is == nil && (was.Status == "retired" || was.Status == "superseded"):
		s.compatible(was.Line, "%s contract removed", was.Status)
	case is == nil:
		s.breaking(was.Line, "contract removed before it was retired")
	default:
		before, wasNumber := major(was.Version)
		after, isNumber := major(is.Version)
		s.allowed = wasNumber && isNumber && after > before
		s.contract()
	}
	slices.SortStableFunc(findings, func(a, b review.Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings
}

// scope is the part of a contract that changes are reported on.
type scope struct {
	findings      *[]review.Finding
	was, is       *version
	allowed       bool // The major version rose.
	table, column string
	path          string // Down to a nested field.
}

func (s scope) report(breaking bool, line int, format string, args ...any) {
	level, verdict := review.Notice, ""
	if breaking {
		level, verdict = review.Error, "breaking: "
	}
	if breaking && s.allowed {
		level = review.Warning
	}
	*s.findings = append(*s.findings, review.Finding{
		File: s.is.file.Path, Line: line, Level: level, Message: verdict + cmp.Or(s.path, s.is.ID, "contract") + ": " + fmt.Sprintf(format, args...),
		Change: &review.Change{Breaking: breaking, Contract: s.was.ID, Table: s.table, Column: s.column, OldFile: s.was.file.Path},
	})
}

func (s scope) breaking(line int, format string, args ...any) { s.report(true, line, format, args...) }

func (s scope) compatible(line int, format string, args ...any) {
	s.report(false, line, format, args...)
}

// changed reports a value that differs.
func (s scope) changed(breaking bool, line int, what, was, is string) {
	switch {
	case was == is:
	case was == "":
		s.report(breaking, line, "%s set to %s", what, is)
	case is == "":
		s.report(breaking, line, "%s %s removed", what, was)
	default:
		s.report(breaking, line, "%s changed from %s to %s", what, was, is)
	}
}

// lineOf returns the line of a key, or else of its map.
func lineOf(n *contract.Node, key string) int { return cmp.Or(n.Find(key), n).Line }
