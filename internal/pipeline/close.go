package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
)

// ErrClosed says that a period was closed before.
var ErrClosed = errors.New("already closed")

// Close freezes a period as it is published, and writes its reports as closed. With
// accept, it records its objections and doesn't stop for them.
func Close(ctx context.Context, workspace *config.Config, period string, accept bool, options Options) ([]report.Period, error) {
	r := newRun(workspace, options)
	var (
		all    []*report.Period
		closed *report.Period
	)
	err := withReports(ctx, workspace, func(gold *duck.DB, folder *report.Folder) error {
		if closings, err := gold.Count(ctx, "select count(*) from gold.closings where period = "+duck.Literal(period)); err != nil {
			return err
		} else if closings > 0 {
			return ErrClosed
		}
		// The files are made first, since a month that is frozen without its journal could never get one.
		stage := func(at time.Time, accepted []string) error {
			gold, err := OpenReader(ctx, workspace, config.Group, report.Tables) // Under the lake's lock, now.
			if err != nil {
				return err
			}
			if all, closed, err = loadOne(ctx, gold, period); err != nil {
				return err
			}
			closed.Freeze(at, accepted)
			return folder.Stage(ctx, closed)
		}
		err := r.inLake(ctx, config.Group, workspace.Memory, func(ctx context.Context, l *lakeRun) error { return l.close(ctx, period, accept, stage) })
		if err != nil {
			return err
		}
		if err := folder.Commit(all); err != nil {
			return fmt.Errorf("%s is closed, but its reports couldn't be put in place: run `tributary report`: %w", period, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.Observer.Did(Step{Lake: config.Group, Name: "reports", Summary: path.Join(workspace.Reports, period) + "/"})
	return []report.Period{*closed}, nil
}

func (l *lakeRun) close(ctx context.Context, period string, accept bool, stage func(at time.Time, accepted []string) error) error {
	started := time.Now()
	for _, table := range []string{"gold.closings", "gold.reconciliation", "gold.rates", "gold.lineage_coverage", "gold.chargeback", "gold.source_freshness"} {
		query, err := l.published(ctx, table)
		if err == nil {
			err = l.Expose(ctx, table, query)
		}
		if err != nil {
			return err
		}
	}
	open, err := l.DB.Count(ctx, "select count(*) from gold.reconciliation anti join gold.closings using (period) where period = "+duck.Literal(period))
	if err != nil {
		return err
	}
	if open == 0 {
		return &config.Error{Cause: "no open period " + period + " is published"}
	}
	behind, stale, err := l.regionsBehind(ctx)
	if err != nil {
		return err
	}
	objections, err := duck.Collect(ctx, l.DB, fmt.Sprintf(objectionsQuery, duck.Literal(period), duck.Literal(l.AsOf.Format(time.DateOnly))),
		func(text *string) []any { return []any{text} })
	objections = append(objections, stale...)
	judge := func(name, claim string, blocking bool, problems []string) error {
		return l.Judge(model.Result{Model: "gold.closings", Name: name, Claim: claim, Blocking: blocking, Failures: int64(len(problems)), Examples: problems})
	}
	if err == nil {
		err = judge("settled", "the group has published what the regions have", true, behind)
	}
	if err == nil {
		err = judge("final", period+" is final, or closed with --accept", !accept, objections)
	}
	if err != nil {
		return err
	}
	closedAt := l.started.Truncate(time.Microsecond) // As the lake keeps it.
	if err := stage(closedAt, objections); err != nil {
		return fmt.Errorf("%s stays open, as its reports can't be written: %w", period, err)
	}
	for _, objection := range objections {
		l.warn("accepted", "%s", objection)
	}
	if _, err := l.AppendLog(ctx, "gold.closings", fixed([]driver.Value{period, closedAt, l.Lake.Run(), objections})); err != nil {
		return err
	}
	l.state, l.status = l.Lake.State(), Closed
	l.Lake.Pin(pinOf(period))
	l.did("close", started, "%s is frozen", period)
	return nil
}

const objectionsQuery = `
	with month as (select * from gold.reconciliation where period = %[1]s)
	select %[1]s || ' is not over' where %[2]s::date < period_end(%[1]s)
	union all
	select 'the figures of ' || region || ' are as of ' || min(as_of) || ', before the month''s end'
	from month where %[2]s::date >= period_end(period) and plus_days(as_of, 1) < period_end(period) group by region
	union all
	select source || ' is an estimate from unit prices' from month where is_estimate
	union all
	select distinct source || ' has an estimated true-up of ' || corrects from gold.chargeback where period = %[1]s and is_estimate and corrects is not null
	union all
	select 'the ' || currency || ' rate is from the month before' from gold.rates where period = %[1]s and method = 'stand-in'
	union all
	select source || ' has billed days with no history: ' || days_without_history from month where days_without_history > 0
	union all
	select distinct source || ' has statements and no bill'
	from gold.lineage_coverage
	where period = %[1]s and source not in (select source from month where as_of is not null) and source in (select source from gold.reconciliation)
	union all
	select sum(unallocated) || ' of ' || sum(charged) || ' ' || min(currency) || ' is unallocated, which is over 1%%'
	from month having abs(sum(unallocated)) * 100 > abs(sum(charged))
	order by 1`

// regionsBehind names the regions that have moved on since the group's run, and
// the sources that were stale in that run or are now.
func (l *lakeRun) regionsBehind(ctx context.Context) (behind, stale []string, err error) {
	all, err := duck.Collect(ctx, l.DB, "select source, good_at, stale_reason from gold.source_freshness where is_stale order by source",
		func(f *freshness) []any { return []any{&f.name, duck.Optional(&f.goodAt), &f.reason} })
	if err != nil {
		return nil, nil, err
	}
	for _, name := range l.workspace.Regions() {
		place := Place(l.workspace, name)
		view, err := l.viewRegion(ctx, name, func(table string) bool { return table == place.RunsTable })
		if err != nil {
			return nil, nil, err
		}
		if view.tables != nil && lake.IsBusy(place) {
			behind = append(behind, "region "+name+" is running: wait for the run to end")
		} else if view.state[inputsState] != l.Lake.State()[name+"/"+inputsState] {
			behind = append(behind, "region "+name+" has newer figures: run `tributary run --group`")
		}
		for _, now := range freshnessIn(l.workspace, name, view.state, view.problem) {
			if now.reason != "" && !slices.ContainsFunc(all, func(f freshness) bool { return f.name == now.name }) {
				all = append(all, now)
			}
		}
	}
	return behind, notices(all), nil
}
