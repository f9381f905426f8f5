// Package serve is the metric API: HTTP, with JSON and CSV, and MCP tools.
//
// A request is resolved to its snapshots, put to the policy, and only then looked up in the cache.
// Callers send names, which must be the model's, and values, which become typed literals.
package serve

import (
	"context"
	"log"
	"net/http"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/internal/policy"
)

// waitingPerTurn is how many requests may be under way for each that may run.
const waitingPerTurn = 64

// Service answers for every protocol. It is safe for concurrent use.
type Service struct {
	metrics         *answer.Metrics
	policy          func() *policy.Policy
	limits          config.Serve
	log             *log.Logger
	cache           *cache
	admitted, turns chan struct{}
}

// New takes the policy as a function, since it is reloaded. It isn't called for the Local caller.
func New(metrics *answer.Metrics, current func() *policy.Policy, limits config.Serve, failures *log.Logger) *Service {
	return &Service{
		metrics: metrics, policy: current, limits: limits, log: failures, cache: newCache(limits.CacheBytes),
		admitted: make(chan struct{}, waitingPerTurn*limits.Concurrency), turns: make(chan struct{}, limits.Concurrency),
	}
}

// Answer is a request's rows, and what they rest on.
type Answer struct {
	Model       string      `json:"model"`
	SpecVersion string      `json:"spec_version"`
	Snapshots   []Snapshot  `json:"snapshots"`
	Cached      bool        `json:"cached"`
	Columns     []Column    `json:"columns"`
	Rows        metric.Rows `json:"rows"`
}

// Snapshot is one table's, with its age at the time of the answer.
type Snapshot struct {
	answer.Snapshot
	AgeSeconds int64 `json:"age_seconds"`
}

// Column is a heading of the rows.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Currency string `json:"currency,omitempty"`
}

// admit starts a request's clock. Call done when it is answered.
func (s *Service) admit(ctx context.Context) (limited context.Context, done func(), err error) {
	select {
	case s.admitted <- struct{}{}:
		limited, cancel := context.WithTimeout(ctx, s.limits.Timeout)
		return limited, func() { cancel(); <-s.admitted }, nil
	default:
		return nil, nil, refuse(http.StatusTooManyRequests, "too many requests are waiting: try again")
	}
}

// Query answers a principal's request.
func (s *Service) Query(ctx context.Context, principal string, request metric.Request) (*Answer, error) {
	ctx, done, err := s.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	rights := s.rightsOf(principal)
	if err := rights.toName(ctx, request); err != nil {
		return nil, err
	}
	resolved, err := s.metrics.Resolve(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := rights.toRun(ctx, resolved); err != nil {
		return nil, err
	}
	result, isCached, err := s.result(ctx, resolved)
	if err != nil {
		return nil, err
	}
	return answerOf(resolved, result, isCached), nil
}

func (s *Service) result(ctx context.Context, resolved *answer.Resolved) (result *metric.Result, isCached bool, err error) {
	if result, isCached = s.cache.get(resolved.Key); isCached {
		return result, true, nil
	}
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	if result, isCached = s.cache.get(resolved.Key); isCached { // Another may have run it meanwhile.
		return result, true, nil
	}
	ran, err := s.metrics.Run(ctx, resolved, answer.Limits{Rows: s.limits.Rows})
	if err != nil {
		return nil, false, err
	}
	s.cache.put(resolved.Key, ran.Result)
	return ran.Result, false, nil
}

func answerOf(resolved *answer.Resolved, result *metric.Result, isCached bool) *Answer {
	a := &Answer{Model: resolved.Model, SpecVersion: resolved.Version, Snapshots: []Snapshot{}, Cached: isCached, Rows: result.Rows}
	if a.Rows == nil {
		a.Rows = metric.Rows{}
	}
	for _, snapshot := range resolved.Snapshots {
		a.Snapshots = append(a.Snapshots, Snapshot{snapshot, int64(snapshot.Age(time.Now()) / time.Second)})
	}
	for _, column := range result.Columns {
		shown := Column{Name: column.Name, Type: string(column.Type)}
		for _, defined := range resolved.Spec.Metrics {
			if column.IsMetric && strings.EqualFold(defined.Name, column.Name) {
				shown.Currency = defined.Currency
			}
		}
		a.Columns = append(a.Columns, shown)
	}
	return a
}
