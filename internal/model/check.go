package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// shownRows is how many offending rows a message quotes.
const shownRows = 5

// Result is the outcome of one check. Only counts are stored, since rows may be personal.
type Result struct {
	Model    string `json:"model"`
	Name     string `json:"name"`
	Claim    string `json:"claim"`
	Blocking bool   `json:"blocking"`
	Failures int64  `json:"failures"`

	Examples []string       `json:"-"`
	Loads    map[int64]bool `json:"-"` // The files at fault, when the check selects load_id.
}

// GateError is a blocking check that failed.
type GateError struct {
	Result
}

func (e *GateError) Error() string {
	lines := slices.Clone(e.Examples)
	if more := e.Failures - int64(len(lines)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(append(lines, e.Summary()), "\n")
}

// Summary names the check and quotes no row.
func (r Result) Summary() string {
	return fmt.Sprintf("check %s of %s failed: expected that %s", r.Name, r.Model, r.Claim)
}

func (r *Runner) check(ctx context.Context, m *Model, fresh string) error {
	for _, check := range m.Checks {
		result := Result{Model: m.Name, Name: check.Name, Claim: check.Claim, Blocking: check.Blocking, Loads: map[int64]bool{}}
		if check.Key {
			check.Query = fmt.Sprintf(check.Query, fresh)
		}
		if err := r.collect(ctx, check.Query, &result); err != nil {
			return fmt.Errorf("%s:%d: check %s: %w", m.Path, check.Line, check.Name, err)
		}
		if err := r.Judge(result); err != nil {
			return err
		}
	}
	return nil
}

// Judge records a check's result, and returns a *GateError if it stops the run.
func (r *Runner) Judge(result Result) error {
	r.Results = append(r.Results, result)
	if result.Blocking && result.Failures > 0 {
		return &GateError{result}
	}
	return nil
}

// collect shows a column named problem as it is, and others as name=value.
func (r *Runner) collect(ctx context.Context, query string, result *Result) (err error) {
	if failures, err := r.DB.Count(ctx, "select count(*) from ("+query+")"); err != nil || failures == 0 {
		return err
	}
	rows, err := r.DB.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	names, err := rows.Columns()
	values, into := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		into[i] = &values[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(into...)
		result.Failures++
		var words []string
		for i, name := range names {
			switch load, isLoad := values[i].(int64); {
			case name == "load_id" && isLoad:
				result.Loads[load] = true
			case result.Failures > shownRows:
			case name == "problem":
				words = append(words, fmt.Sprint(values[i]))
			default:
				words = append(words, fmt.Sprintf("%s=%v", name, values[i]))
			}
		}
		if words != nil {
			result.Examples = append(result.Examples, strings.Join(words, " "))
		}
	}
	return err
}
