// Package pipeline is the nightly run: each region from its exports to its
// aggregates, then the group from the aggregates to the reports.
package pipeline

import (
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"tributary/chargeback/report"
	"tributary/internal/config"
)

// Options say what to run.
type Options struct {
	Region    string // Only this region.
	GroupOnly bool
	AsOf      time.Time
	Rebuild   bool // Start from bronze, and read no exports.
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

// Failures holds the error of each region that failed.
type Failures []error

func (f Failures) Error() string   { return errors.Join(f...).Error() }
func (f Failures) Unwrap() []error { return f }

// Run runs the regions and, if all of them were published, the group. It
// returns the periods that the group published, oldest first.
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
			errs[i] = shared.inLake(ctx, name, workspace.Memory/int64(parallel), buildRegion)
			return nil
		})
	}
	_ = group.Wait() // One region's failure doesn't stop the others.

	var failed Failures
	for _, err := range errs {
		if err != nil && !errors.Is(err, ErrIncomplete) {
			failed = append(failed, err)
		}
	}
	if failed != nil {
		return nil, failed
	}
	if options.Region != "" {
		return nil, errors.Join(errs...)
	}
	if err := shared.inLake(ctx, config.Group, workspace.Memory, buildGroup); err != nil {
		return nil, err
	}
	periods, err := shared.report(ctx)
	if err != nil {
		return nil, err
	}
	return periods, errors.Join(append(errs, shared.push(ctx))...)
}

// leastRegionMemory is what a region needs to run beside another.
const leastRegionMemory = 512 << 20
