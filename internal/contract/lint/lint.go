// Package lint checks contracts against ODCS 3.0 to 3.2, and for Tributary's terms.
// Only what the standard forbids is an error.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/contract"
	"tributary/internal/contract/files"
	"tributary/internal/contract/review"
	"tributary/internal/render"
)

// Files lints each file. When strict, warnings are errors.
func Files(found []files.File, strict bool) review.Report {
	report := review.Report{Check: "contract lint"}
	for _, file := range found {
		report.Files = append(report.Files, file.Path)
		for _, f := range Text(file.Content) {
			if f.File = file.Path; strict {
				f.Level = review.Error
			}
			report.Findings = append(report.Findings, f)
		}
	}
	failed := review.Count(report.Findings, review.Error)
	report.Passed = failed == 0
	report.Summary = fmt.Sprintf("%s: %s, %s",
		render.Count(len(found), "file"), render.Count(failed, "error"), render.Count(len(report.Findings)-failed, "warning"))
	return report
}

// Text lints the documents of one file, and returns its findings in the order of their lines.
func Text(content string) []review.Finding {
	documents, err := contract.Documents(content)
	if fault, ok := errors.AsType[contract.Fault](err); ok {
		return []review.Finding{{Line: fault.Line, Level: review.Error, Message: "not YAML or JSON: " + fault.Cause}}
	} else if documents == nil {
		return []review.Finding{{Line: 1, Level: review.Error, Message: "the file is empty"}}
	}
	l := &linter{seen: map[review.Finding]bool{}}
	for _, document := range documents {
		l.document(document)
	}
	slices.SortStableFunc(l.findings, func(a, b review.Finding) int { return cmp.Compare(a.Line, b.Line) })
	return l.findings
}

type linter struct {
	minor    int  // Of the document's apiVersion.
	lenient  bool // Errors are warnings for now.
	findings []review.Finding
	seen     map[review.Finding]bool // An alias repeats its anchor's faults.
}

func (l *linter) document(document *node) {
	if old := document.Get("dataContractSpecification"); old != nil {
		l.fail(old.Line, "this is a Data Contract Specification file: convert it to ODCS 3")
		return
	}
	switch version := document.Get("apiVersion").String(); {
	case strings.HasPrefix(version, "v3.2"):
		l.minor = 2
	case strings.HasPrefix(version, "v3.0"), strings.HasPrefix(version, "v2."):
		l.minor = 0
	default:
		l.minor = 1
	}
	root(l, document, "a contract")
	if c, err := contract.Read(document); err == nil {
		l.meaning(c)
	} else if fault, ok := errors.AsType[contract.Fault](err); ok && review.Count(l.findings, review.Error) == 0 {
		l.warn(fault.Line, "Tributary can't read this: %s", fault.Cause)
	}
}

func (l *linter) add(level string, line int, format string, args ...any) {
	if f := (review.Finding{Line: line, Level: level, Message: fmt.Sprintf(format, args...)}); !l.seen[f] {
		l.seen[f], l.findings = true, append(l.findings, f)
	}
}

func (l *linter) warn(line int, format string, args ...any) {
	l.add(review.Warning, line, format, args...)
}

func (l *linter) fail(line int, format string, args ...any) {
	if l.lenient {
		l.warn(line, format, args...)
	} else {
		l.add(review.Error, line, format, args...)
	}
}

// since31 runs checks that 3.0 did not have, and so are warnings in a contract of that version.
func (l *linter) since31(checks func()) {
	was := l.lenient
	l.lenient = was || l.minor == 0
	checks()
	l.lenient = was
}
