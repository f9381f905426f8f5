package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/shopspring/decimal"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/render"
)

// report writes the reports from the published run, but for the periods whose files already show it.
func (r run) report(ctx context.Context) (periods []report.Period, err error) {
	started := time.Now()
	// Read before gold is, so that files are never taken for newer than they are.
	_, state, err := readLake(ctx, Place(r.workspace, config.Group), func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	var written []string
	err = withReports(ctx, r.workspace, func(gold *duck.DB, folder *report.Folder) error {
		if !r.Rebuild {
			folder.Figures = state[figuresState]
		}
		coverage, err := coverageOf(ctx, gold)
		if err != nil {
			return err
		}
		r.Observer.Did(coverage)
		all, names, err := writeReports(ctx, r.workspace, gold, folder, func(p *report.Period) bool { return !folder.Has(p) })
		for _, period := range all {
			periods = append(periods, *period)
		}
		written = names
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("gold is published, but the reports couldn't be written: %w", err)
	}
	summary := render.Count(len(written), "period")
	if written == nil {
		summary = "nothing new"
	}
	r.Observer.Did(Step{Lake: config.Group, Name: "reports", Took: time.Since(started), Summary: summary + " in " + r.workspace.Reports + "/"})
	return periods, nil
}

// Report writes a period's reports again, or with "" every period's, and returns the periods' names.
func Report(ctx context.Context, workspace *config.Config, period string) (written []string, err error) {
	err = withReports(ctx, workspace, func(gold *duck.DB, folder *report.Folder) error {
		all, names, err := writeReports(ctx, workspace, gold, folder, func(p *report.Period) bool { return period == "" || p.Name == period })
		if written = names; err != nil || period == "" || written != nil {
			return err
		}
		cause := "no period " + period + " is published"
		if len(all) > 0 {
			cause += "; they run from " + all[0].Name + " to " + all[len(all)-1].Name
		}
		return &config.Error{Cause: cause}
	})
	return written, err
}

// withReports takes its turn before it opens gold, so that older figures never replace newer ones.
func withReports(ctx context.Context, workspace *config.Config, use func(*duck.DB, *report.Folder) error) (err error) {
	turn := flock.New(filepath.Join(workspace.LakeDir(config.Group), "reports.lock"))
	// With no lake, OpenReader says so.
	if _, err := turn.TryLockContext(ctx, 50*time.Millisecond); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer func() { err = errors.Join(err, turn.Unlock()) }()
	gold, err := OpenReader(ctx, workspace, config.Group, report.Tables+" gold.lineage_coverage")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gold.Close()) }()
	folder, err := report.OpenFolder(workspace.Path(workspace.Reports))
	if err != nil {
		return err
	}
	return errors.Join(use(gold, folder), folder.Close())
}

// writeReports returns every period, and the names of the wanted ones.
func writeReports(
	ctx context.Context, workspace *config.Config, gold *duck.DB, folder *report.Folder, wanted func(*report.Period) bool,
) (all []*report.Period, written []string, err error) {
	if all, err = report.Load(ctx, gold, func(p *report.Period) bool { return !p.IsClosed() && wanted(p) }); err != nil {
		return nil, nil, err
	}
	for _, period := range all {
		if !wanted(period) {
			continue
		}
		if period.IsClosed() {
			if period, err = loadClosed(ctx, workspace, period.Name); err != nil {
				return nil, nil, err
			}
		}
		if err := folder.Stage(ctx, period); err != nil {
			return nil, nil, err
		}
		written = append(written, period.Name)
	}
	return all, written, folder.Commit(all)
}

// loadClosed reads a period from the run that its close pinned.
func loadClosed(ctx context.Context, workspace *config.Config, name string) (*report.Period, error) {
	gold, err := OpenClosed(ctx, workspace, name, report.Tables)
	if err != nil {
		return nil, err
	}
	_, period, err := loadOne(ctx, gold, name) // Its row of gold.closings makes it a period.
	return period, err
}

// loadOne loads a period that gold has, beside the lines of all, and closes gold.
func loadOne(ctx context.Context, gold *duck.DB, name string) (all []*report.Period, one *report.Period, err error) {
	isIt := func(p *report.Period) bool { return p.Name == name }
	all, err = report.Load(ctx, gold, isIt)
	if err := errors.Join(err, gold.Close()); err != nil {
		return nil, nil, err
	}
	return all, all[slices.IndexFunc(all, isIt)], nil
}

// coverageOf says for how many statements, and how much of their cost, the tables are known.
func coverageOf(ctx context.Context, gold *duck.DB) (Step, error) {
	var (
		all, unknown         int64
		allCost, unknownCost decimal.Decimal
	)
	err := gold.QueryRowContext(ctx, `
		select coalesce(sum(statements), 0)::bigint, coalesce(sum(statements) filter (lineage_status = 'unknown'), 0)::bigint,
			coalesce(sum(abs(amount)), 0), coalesce(sum(abs(amount)) filter (lineage_status = 'unknown'), 0)
		from gold.lineage_coverage where lineage_status not in ('failed', 'script')`,
	).Scan(&all, &unknown, duck.Exact(&allCost), duck.Exact(&unknownCost))
	known := func(unknown, all decimal.Decimal) string {
		if all.IsZero() {
			return "100.0"
		}
		return all.Sub(unknown).Shift(2).Div(all).RoundFloor(1).StringFixed(1)
	}
	return Step{Lake: config.Group, Name: "lineage", Warning: unknown*100 > all, Summary: fmt.Sprintf(
		"covers %s%% of %s, %s%% of their cost",
		known(decimal.NewFromInt(unknown), decimal.NewFromInt(all)), render.Count(all, "statement"), known(unknownCost, allCost),
	)}, err
}
