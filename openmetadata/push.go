// Package openmetadata makes an OpenMetadata server show a Catalog.
//
// It keeps no state. Each push reads the server and sends the difference, so a
// killed push is resumed and a deletion repaired by pushing again. What the
// server can't be asked, it is told to remember: see receipts.
package openmetadata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"
)

// Options say where to push, and how hard. Only URL and Token are required.
type Options struct {
	URL, Token      string
	Name            string // Marks what this workspace wrote, and names its pipeline service.
	WritesPerSecond int
	Concurrency     int
	DryRun          bool
	FirstWait       time.Duration // Before the first retry; it doubles.
	Began           func(step string)
}

// The defaults of Options.
const (
	DefaultName            = "tributary"
	DefaultWritesPerSecond = 300
	DefaultConcurrency     = 32
	defaultFirstWait       = 100 * time.Millisecond
)

const oldestVersion = "v1.13"

// mostInARow is how many entities may run out of retries before the server counts as down.
const mostInARow = 50

// push is one push in progress.
type push struct {
	*client
	Options
	catalog *Catalog
	release string // The server's, such as v2.1.
	abort   context.CancelCauseFunc
	inARow  atomic.Int32

	tables   []*table          // Those that the server has, or in a dry run would have.
	byName   map[string]*table // By Tributary's name.
	services map[string]*node  // By the name that we would give them.
	unsure   []string          // Entities that may be ours, though none was matched.
	orphans  []*entity         // Placeholders that the catalog no longer has.

	mutex  sync.Mutex
	report Report
}

// Push sends the difference between a catalog and the server. An entity that
// fails is in the report's Failures; an error means that the push was cut short.
func Push(ctx context.Context, catalog *Catalog, options Options) (Report, error) {
	options.Name = cmp.Or(options.Name, DefaultName)
	options.WritesPerSecond = cmp.Or(options.WritesPerSecond, DefaultWritesPerSecond)
	options.Concurrency = cmp.Or(options.Concurrency, DefaultConcurrency)
	options.FirstWait = cmp.Or(options.FirstWait, defaultFirstWait)
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p := &push{client: newClient(options), Options: options, catalog: catalog, abort: abort}
	defer p.http.CloseIdleConnections()
	if err := p.greet(ctx); err != nil {
		return p.report, err
	}
	for _, step := range []struct {
		name string
		do   func(context.Context)
	}{
		{"tables", p.pushEntities},
		{"lineage", p.pushLineage},
		{"metrics", p.pushMetrics},
		{"usage", p.pushUsage},
		{"joins", p.pushJoins},
		{"queries", p.pushQueries},
		{"contracts", p.pushContracts},
		{"properties", p.pushProperties}, // It stores the receipts of the steps before it.
		{"checks", p.pushChecks},
		{"run", p.pushRun},
	} {
		if p.Began != nil {
			p.Began(step.name)
		}
		if step.do(ctx); ctx.Err() != nil {
			break
		}
	}
	p.report.sort()
	return p.report, context.Cause(ctx)
}

// greet checks the version, and then the token, which the version's route doesn't ask for.
func (p *push) greet(ctx context.Context) error {
	const impatient = 5
	var server struct{ Version string }
	err := p.persist(ctx, impatient, func() error { return p.once(ctx, get("/system/version", &server)) })
	if statusOf(err) == http.StatusUnauthorized {
		return badToken(err)
	}
	if err != nil {
		return fmt.Errorf("ask for its version: %w\nhint: check that `url` is the server's address and that it is up", err)
	}
	p.report.Version = p.safe(server.Version)
	release, _, _ := strings.Cut(server.Version, "-")
	parts := strings.SplitN(release+".", ".", 3)
	if p.release = "v" + parts[0] + "." + parts[1]; semver.Compare(p.release, oldestVersion) < 0 {
		return fmt.Errorf("the server is version %q, and %s or later is needed\nhint: upgrade OpenMetadata", p.report.Version, oldestVersion[1:])
	}
	err = p.send(ctx, get("/tables?limit=1", nil))
	if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return badToken(err)
	}
	return err
}

func badToken(err error) error {
	return fmt.Errorf("the token was refused: %w\nhint: set `token` to the current token of a bot that has the ingestion bot's role", err)
}

// each works on items side by side.
func each[T any](ctx context.Context, p *push, items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(p.Concurrency)
	for _, item := range items {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error { do(item); return nil })
	}
	_ = group.Wait() // Failures go to the report.
}

// write sends a request that may be repeated, or in a dry run only lists it.
func (p *push) write(ctx context.Context, change Change, r request) error {
	return p.persist(ctx, tries, func() error { return p.writeOnce(ctx, change, r) })
}

// writeOnce is for requests that would add twice. Its caller repeats it with the read that led to it.
func (p *push) writeOnce(ctx context.Context, change Change, r request) error {
	if !p.DryRun {
		if err := p.once(ctx, r); err != nil {
			return err
		}
		p.inARow.Store(0)
	}
	p.changed(change)
	return nil
}

// failed reports an entity's error, if there is one, and ends the push if all others would fail too.
func (p *push) failed(what string, err error) bool {
	if err == nil {
		return false
	}
	p.record(func(r *Report) { r.Failures = append(r.Failures, fmt.Sprintf("%s: %s", what, err)) })
	switch {
	case statusOf(err) == http.StatusUnauthorized:
		p.abort(badToken(err))
	case isPassing(err) && p.inARow.Add(1) >= mostInARow:
		p.abort(errors.Join(errors.New("the server keeps failing"), err))
	}
	return true
}

// isClean reports whether nothing has failed so far.
func (p *push) isClean() (clean bool) {
	p.record(func(r *Report) { clean = len(r.Failures) == 0 })
	return clean
}
