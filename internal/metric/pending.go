package metric

import (
	"errors"

	"tributary/internal/dialect"
)

// Load reads a model in either Ossie layout. A metric that can't be compiled
// doesn't fail it, but is Refused. Faults are of type *Error, here and in Plan.
func Load(file string) (*Model, error) { return nil, errors.ErrUnsupported }

// Parse is Load for a file's content.
func Parse(file string, content []byte) (*Model, error) { return nil, errors.ErrUnsupported }

// WithColumns returns the model with its sources' real columns, by dataset name.
// Ossie's types are optional, so whoever runs a plan should give these: they
// tell zoned times from unzoned ones, and refuse floats. Version stays the same.
func (m *Model) WithColumns(columns map[string][]Column) *Model { return m }

// SQL selects all of a dataset's source, for an engine to describe.
func (s *Dataset) SQL(d dialect.Dialect, bind Bind) (string, error) { return "", errors.ErrUnsupported }

// Plan is how one request is answered.
type Plan struct {
	Columns  []Column   // Of the result.
	Datasets []*Dataset // Those that it reads.
	Tables   []string   // Those that bind will be asked for, sorted.
	// Revealed are the columns whose values show in the result or can be probed
	// through it: those of By, of Filters, and of MIN and MAX.
	Revealed []Source
}

// Plan checks a request and decides how to answer it.
func (m *Model) Plan(request Request) (*Plan, error) { return nil, errors.ErrUnsupported }

// SQL is one SELECT of exact sums and counts, and of tests of the keys that they
// rest on. Every column is text. Its rows, all of them, are for Finish.
func (p *Plan) SQL(d dialect.Dialect, bind Bind) (string, error) { return "", errors.ErrUnsupported }

// AddsUp returns nil if Finish can combine several regions' rows, and else why not.
func (p *Plan) AddsUp() error { return errors.ErrUnsupported }

// Finish makes the result from the rows of SQL, one set per region. It divides
// and rounds once, exactly. A broken key gives a *KeyError.
func (p *Plan) Finish(regions ...Rows) (*Result, error) { return nil, errors.ErrUnsupported }

// View is one SELECT that gives Finish's result by itself, or an *Error if it couldn't be exact.
func (p *Plan) View(d dialect.Dialect, bind Bind) (string, error) { return "", errors.ErrUnsupported }
