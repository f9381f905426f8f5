// Package review prints what lint and diff find in contracts, for people and for CI.
package review

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"tributary/internal/render"
	"tributary/internal/trace"
)

// Formats are the ways to print a Report.
var Formats = []string{"text", "json", "junit", "github"}

// The levels. Only an Error fails a report.
const (
	Error   = "error"
	Warning = "warning"
	Notice  = "notice"
)

// Finding is one fault of a contract, or one change to it.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Level   string `json:"level"`
	Message string `json:"message"`
	*Change
}

// Change is what a finding of diff adds.
type Change struct {
	Breaking bool   `json:"breaking"`
	Contract string `json:"contract"`
	Table    string `json:"table,omitempty"`  // Its old physical name.
	Column   string `json:"column,omitempty"` // The old name of the top-level column.
	// OldFile has the contract as it was.
	OldFile string        `json:"-"`
	Impact  *trace.Impact `json:"impact,omitempty"`
}

// Report is the findings in some files.
type Report struct {
	Check    string    `json:"check"`
	Passed   bool      `json:"passed"`
	Summary  string    `json:"summary"`
	Files    []string  `json:"files"`
	Findings []Finding `json:"findings"`
}

// Count returns how many findings have the level.
func Count(findings []Finding, level string) (n int) {
	for _, f := range findings {
		if f.Level == level {
			n++
		}
	}
	return n
}

// Print writes the report in one of Formats.
func (r Report) Print(out io.Writer, format string) error {
	var text strings.Builder
	switch format {
	case "json":
		r.Findings = append([]Finding{}, r.Findings...)
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	case "junit":
		return r.junit(out)
	case "github":
		data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
		property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
		for _, f := range r.Findings {
			fmt.Fprintf(&text, "::%s file=%s,line=%d,title=%s::%s\n", f.Level, property.Replace(f.File), f.Line, r.Check, data.Replace(f.explained()))
		}
	default:
		for _, f := range r.Findings {
			text.WriteString(f.text() + "\n")
		}
	}
	_, err := io.WriteString(out, text.String()+r.Summary+"\n")
	return err
}

func (f Finding) text() string {
	return fmt.Sprintf("%s:%d: %s: %s", render.Printable(f.File), f.Line, f.Level, f.explained())
}

func (f Finding) explained() string {
	text := render.Printable(f.Message)
	if f.Change == nil || f.Impact == nil {
		return text
	}
	var lines string
	for i, names := range [][]string{f.Impact.Tables, f.Impact.Contracts, f.Impact.Brands} {
		if len(names) > 0 {
			lines += fmt.Sprintf("\n  affects %-10s %s", []string{"tables", "contracts", "brands"}[i], render.Printable(strings.Join(names, ", ")))
		}
	}
	if lines == "" {
		lines = "\n  affects nothing that lineage or usage shows"
	}
	return text + lines
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Failure *failure `xml:"failure"`
	Output  string   `xml:"system-out,omitempty"`
}

type failure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit makes a test of each file.
func (r Report) junit(out io.Writer) error {
	var document struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Name     string     `xml:"name,attr"`
			Tests    int        `xml:"tests,attr"`
			Failures int        `xml:"failures,attr"`
			Cases    []testCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	byFile := map[string][]Finding{}
	for _, f := range r.Findings {
		byFile[f.File] = append(byFile[f.File], f)
	}
	suite := &document.Suite
	suite.Name, suite.Tests = r.Check, len(r.Files)
	for _, file := range r.Files {
		test := testCase{Name: file, Class: r.Check}
		var failed, others []string
		for _, f := range byFile[file] {
			if f.Level != Error {
				others = append(others, f.text())
				continue
			}
			if failed = append(failed, f.text()); test.Failure == nil {
				test.Failure = &failure{Message: f.Message}
			}
		}
		if test.Output = strings.Join(others, "\n"); failed != nil {
			test.Failure.Text = strings.Join(failed, "\n")
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, test)
	}
	content, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, content)
	}
	return err
}
