// Package pipeline is the nightly run: each region from its exports to its
// aggregates, then the group from the aggregates to the reports.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tributary/chargeback/report"
	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/lake"
	"tributary/internal/model"
)

// Options say what to run.
type Options struct {
	Region    string // Only this region.
	GroupOnly bool
	AsOf      time.Time
	Rebuild   bool          // Start from bronze, and read no exports.
	Backfill  ingest.Window // Months to fetch from live sources, besides what is new.
	Observer  Observer
}

// Observer follows a run. Regions run side by side, and so do its calls.
type Observer interface {
	// Began says what a lake is working on; an empty stage, that it has stopped.
	Began(lake, stage string)
	Did(Step)
}

// Step is a line of progress.
type Step struct {
	Lake, Name, Summary string
	Warning             bool
	Took                time.Duration // Zero for a remark.
}

// ErrIncomplete marks a run that was published without something it couldn't reach.
var ErrIncomplete = errors.New("published, but not all of it worked")

// incomplete lists what a published run lacks. It holds text, so that no cause can change the exit code.
type incomplete []string

func (i incomplete) Error() string { return ErrIncomplete.Error() + ":\n" + strings.Join(i, "\n") }
func (i incomplete) Unwrap() error { return ErrIncomplete }

// Failures holds the error of each region that failed.
type Failures []error

func (f Failures) Error() string   { return errors.Join(f...).Error() }
func (f Failures) Unwrap() []error { return f }

// Run runs the regions and then the group, unless a gate or the configuration
// stopped one of them. It returns the periods that the group published, oldest first.
func Run(ctx context.Context, workspace *config.Config, options Options) ([]report.Period, error) {
	var regions []string
	switch {
	case options.Region != "":
		regions = []string{options.Region}
	case !options.GroupOnly:
		regions = workspace.Regions()
	}
	shared := newRun(workspace, options)

	parallel := max(1, min(len(regions), runtime.GOMAXPROCS(0), int(workspace.Memory/leastRegionMemory)))
	var group errgroup.Group
	group.SetLimit(parallel)
	errs := make([]error, len(regions))
	for i, name := range regions {
		group.Go(func() error {
			errs[i] = shared.inLake(ctx, name, workspace.Memory/int64(parallel), runRegion)
			return nil
		})
	}
	_ = group.Wait() // One region's failure doesn't stop the others.

	var (
		failed  Failures
		lacks   incomplete
		blocked bool
	)
	shared.failed = map[string]error{}
	for i, err := range errs {
		if own, ok := errors.AsType[incomplete](err); ok {
			lacks = append(lacks, own...)
		} else if err != nil {
			failed, shared.failed[regions[i]] = append(failed, err), err
			lacks = append(lacks, fmt.Sprintf("region %s: %s", regions[i], err))
			blocked = blocked || blocksGroup(ctx, Place(workspace, regions[i]), err)
		}
	}
	if failed != nil && (blocked || options.Region != "" || len(failed) == len(regions) && !hasCopies(ctx, workspace)) {
		return nil, failed
	}
	if options.Region != "" {
		return nil, errs[0]
	}
	err := shared.inLake(ctx, config.Group, workspace.Memory, buildGroup)
	if own, ok := errors.AsType[incomplete](err); ok {
		lacks = append(lacks, own...)
	} else if err != nil {
		return nil, append(failed, err)
	}
	periods, err := shared.report(ctx)
	if err != nil {
		return nil, err
	}
	if lacks == nil {
		return periods, shared.push(ctx)
	}
	return periods, errors.Join(lacks, shared.push(ctx))
}

// runRegion builds a region, and leaves what the group and its next run must know of it.
func runRegion(ctx context.Context, l *lakeRun) error {
	if err := buildRegion(ctx, l); err != nil {
		return err
	}
	l.state[reachState], l.state[closingsState] = asJSON(l.reach()), asJSON(l.known)
	return l.verifyInRun(ctx)
}

// blocksGroup tells a region that was refused, or left to another run, from one that broke down.
func blocksGroup(ctx context.Context, place lake.Place, err error) bool {
	_, isGate := errors.AsType[*model.GateError](err)
	_, isUsage := errors.AsType[*config.Error](err)
	return isGate || isUsage || ctx.Err() != nil || lake.IsBusy(place)
}

// leastRegionMemory is what a region needs to run beside another.
const leastRegionMemory = 512 << 20
