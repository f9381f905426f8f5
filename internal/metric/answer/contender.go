package answer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tributary/internal/metric"
)

// contender is an engine in the suite.
type contender struct {
	Finding
	remote            *remote
	isGreeted, isDown bool
	failedOn          []string // Metrics that it gave an error for, and isn't asked again.
}

// answer puts the engine's aggregates in the place of DuckDB's, so that what is compared is what it would have served.
func (c *contender) answer(ctx context.Context, resolved *Resolved, shares []metric.Rows, expected *metric.Result) bool {
	request := resolved.Request
	for i, own := range resolved.shares {
		if !c.remote.reaches(own) || !c.greet(ctx) {
			continue
		}
		if slices.ContainsFunc(request.Metrics, func(name string) bool { return slices.Contains(c.failedOn, name) }) {
			return false
		}
		rows, err := own.rows(ctx, c.remote, 2*mostComparedRows)
		if err != nil {
			c.fail(request, err)
			return false
		}
		c.Queries++
		if got, err := resolved.finish(slices.Replace(slices.Clone(shares), i, i+1, rows)); err == nil {
			c.weigh(request, expected, got)
		} else if len(request.Metrics) > 1 {
			return false
		} else {
			c.differ(Difference{request.Metrics[0], describe(request), "figures", err.Error()})
		}
	}
	return true
}

func (c *contender) greet(ctx context.Context) bool {
	if !c.isGreeted {
		var err error
		c.isGreeted = true
		if c.Release, err = c.remote.version(ctx); err != nil {
			c.isDown = true
			c.note("can't be reached: " + err.Error())
		}
	}
	return !c.isDown
}

// fail blames a metric only once it has failed alone.
func (c *contender) fail(request metric.Request, err error) {
	if len(request.Metrics) > 1 {
		return
	}
	c.failedOn = append(c.failedOn, request.Metrics[0])
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		c.note(refusal.Reason)
	} else {
		c.note(fmt.Sprintf("%s, %s: %v", request.Metrics[0], describe(request), errors.Unwrap(err)))
	}
}

const keptDifferences = 5 // Of each metric.

func (f *Finding) note(problem string) {
	if !slices.Contains(f.Problems, problem) {
		f.Problems = append(f.Problems, problem)
	}
}

func (f *Finding) differ(difference Difference) {
	kept := 0
	for _, other := range f.Differences {
		if other.Metric == difference.Metric {
			kept++
		}
	}
	if f.Different++; kept < keptDifferences {
		f.Differences = append(f.Differences, difference)
	}
}

// weigh compares two results' text, cell by cell.
func (f *Finding) weigh(request metric.Request, expected, got *metric.Result) {
	var (
		labels []string
		pairs  = map[string][2][]*string{}
	)
	for side, result := range []*metric.Result{expected, got} {
		for _, row := range result.Rows {
			label := describe(request)
			if len(request.By) > 0 { // The suite groups by one dimension at a time.
				label = request.By[0].String() + " = " + quoted(row[0])
			}
			pair, isKnown := pairs[label]
			if !isKnown {
				labels = append(labels, label)
			}
			pair[side] = row[len(request.By):]
			pairs[label] = pair
		}
	}
	for _, label := range labels {
		for i, name := range request.Metrics {
			f.Figures++
			if ours, theirs := figure(pairs[label][0], i), figure(pairs[label][1], i); ours != theirs {
				f.differ(Difference{name, label, ours, theirs})
			}
		}
	}
}

func figure(row []*string, i int) string {
	if row == nil {
		return "no row"
	} else if row[i] == nil {
		return "NULL"
	}
	return *row[i]
}

func quoted(cell *string) string {
	if cell == nil {
		return "NULL"
	}
	return strconv.Quote(*cell)
}

func describe(request metric.Request) string {
	var parts []string
	for _, group := range request.By {
		parts = append(parts, "by "+group.String())
	}
	for _, filter := range request.Filters {
		parts = append(parts, fmt.Sprintf("where %s %s %q", filter.Field, filter.Operator, filter.Values[0]))
	}
	return cmp.Or(strings.Join(parts, " "), "in total")
}
