// Package answer runs a workspace's metrics, on verified snapshots only:
//
//	metrics, err := pipeline.OpenMetrics(workspace) // Calls Open.
//	resolved, err := metrics.Resolve(ctx, request)  // Pins snapshots, and reads no rows.
//	answer, err := metrics.Run(ctx, resolved, limits)
//
// Between the two, a server can apply its policy to resolved.Reads and look resolved.Key up in
// a cache. Each region aggregates its own tables, and only those aggregates are combined.
//
// A fault in a request or a model is a *metric.Error. What could be asked but mustn't be answered
// is a *Refusal. Any other error is a failure, and is context.DeadlineExceeded if time ran out.
// Goroutines may share everything here, and must not change what they are given.
package answer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tributary/internal/metric"
)

// Refusal says why a figure is withheld.
type Refusal struct {
	Kind   Kind
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// Kind sorts refusals.
type Kind string

// The kinds of refusal.
const (
	Unverified    Kind = "unverified"     // A table has no verified snapshot, or the engine can't be held to it.
	Personal      Kind = "personal"       // The result would show, or could probe, a personal column.
	AcrossRegions Kind = "across_regions" // It would take rows, not aggregates, from one region to another.
	Nonconforming Kind = "nonconforming"  // Engines disagree on this version of the model.
	BrokenKey     Kind = "broken_key"     // The data would inflate a join.
	TooManyRows   Kind = "too_many_rows"
)

func refuse(kind Kind, format string, args ...any) error {
	return &Refusal{kind, fmt.Sprintf(format, args...)}
}

// Snapshot is the state of one table that figures come from.
type Snapshot struct {
	Table       string    `json:"table"`
	Region      string    `json:"region"` // config.Group for Tributary's own tables.
	ID          int64     `json:"snapshot_id,string"`
	CommittedAt time.Time `json:"committed_at"`
	VerifiedAt  time.Time `json:"verified_at"`
}

// Age is how old the snapshot's figures are, in whole seconds.
func (s Snapshot) Age(now time.Time) time.Duration {
	return max(now.Sub(s.CommittedAt), 0).Truncate(time.Second)
}

// Provenance says what an answer rests on.
type Provenance struct {
	Model     string            `json:"model"`
	Version   string            `json:"spec_version"`
	Snapshots []Snapshot        `json:"snapshots"` // Sorted by table.
	Engines   map[string]string `json:"engines"`   // By region.
}

// Answer is a request's rows.
type Answer struct {
	*metric.Result
	Provenance
	EngineTime time.Duration // Of the slowest region.
}

// Limits bound one run. Zero sets none.
type Limits struct {
	Time time.Duration
	Rows int // A longer result is refused, never cut short.
}

// mostAggregates is how many rows a region may send, which are all held in memory.
const mostAggregates = 2_000_000

// aggregates allows for several rows of sums behind each row of a result, and for those that a request's Limit drops.
func (l Limits) aggregates() int {
	if l.Rows == 0 || l.Rows > mostAggregates/20 {
		return mostAggregates
	}
	return max(20*l.Rows, 200_000)
}

// Run answers a request from the snapshots that it was resolved to, whatever has been committed since.
func (m *Metrics) Run(ctx context.Context, resolved *Resolved, limits Limits) (*Answer, error) {
	if limits.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limits.Time)
		defer cancel()
	}
	started := time.Now()
	shares, err := resolved.aggregate(ctx, limits.aggregates(), m.engineFor)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Provenance: resolved.Provenance, EngineTime: time.Since(started)}
	if answer.Result, err = resolved.finish(shares); err != nil {
		return nil, err
	}
	if limits.Rows > 0 && len(answer.Rows) > limits.Rows {
		return nil, refuse(TooManyRows, "the result has %d rows, and the limit is %d: filter it, or group by less", len(answer.Rows), limits.Rows)
	}
	return answer, nil
}

// aggregate returns each region's sums and counts. If one region fails, all do: a part is no answer.
func (r *Resolved) aggregate(ctx context.Context, most int, engineFor func(region string) engine) ([]metric.Rows, error) {
	shares := make([]metric.Rows, len(r.shares))
	group, grouped := errgroup.WithContext(ctx)
	for i, share := range r.shares {
		group.Go(func() (err error) {
			shares[i], err = share.rows(grouped, engineFor(share.region), most)
			return err
		})
	}
	err := group.Wait()
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("the query was stopped: %w", ctx.Err())
	}
	return shares, err
}

func (s share) rows(ctx context.Context, e engine, most int) (rows metric.Rows, err error) {
	err = e.aggregate(ctx, s, func(cells []*string) error {
		if rows = append(rows, s.part.Restore(cells)); len(rows) > most {
			return errors.New("too many rows")
		}
		return nil
	})
	if len(rows) > most {
		return nil, refuse(TooManyRows, "there are over %d groups: filter the request, or group by less", most)
	} else if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", e.name(), s.region, err)
	}
	return rows, nil
}

func (r *Resolved) finish(shares []metric.Rows) (*metric.Result, error) {
	result, err := r.Plan.Finish(slices.Concat(shares...))
	if broken, ok := errors.AsType[*metric.KeyError](err); ok {
		return nil, &Refusal{BrokenKey, broken.Error()}
	}
	return result, err
}
