package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/lake"
	"tributary/internal/model"
	"tributary/internal/verify"
)

// VerifyOptions say which tables Verify checks, and how patiently.
type VerifyOptions struct {
	Options
	Tables  []string      // Names, or their last parts. None means all.
	Timeout time.Duration // For each query, and for another run to let go of a lake.
}

// Verify checks contracted tables between runs. It records the verdicts in their regions' lakes and, unless
// it is for one region, in the group's gold. It changes no figure. Verdicts may come with an error.
func Verify(ctx context.Context, workspace *config.Config, options VerifyOptions) (verdicts []verify.Verdict, now time.Time, err error) {
	r := newRun(workspace, options.Options)
	files, err := contractsOnDisk(workspace)
	if err == nil && len(files) == 0 {
		err = &config.Error{Cause: "there is no contract to verify: see `contracts` in " + config.FileName}
	}
	if err != nil {
		return nil, now, err
	}
	covers := catalogCovers(workspace, files, r.AsOf)
	wanted, err := chooseTables(workspace, covers, options)
	if err != nil {
		return nil, now, err
	}
	for _, cover := range covers {
		verdict := verify.Verdict{Table: cover.Table, File: cover.File, Version: cover.Contract.Version, Status: verify.NotChecked, At: r.started}
		switch _, isIceberg := homeOf(workspace, cover.Table); {
		case !wanted[cover.Table] || isIceberg && cover.Problem == "":
			continue
		case cover.Problem != "":
			verdict.Status, verdict.Reason = verify.Broken, fmt.Sprintf("%s:%d: %s", cover.File, cover.Line, cover.Problem)
		case cover.Table == "":
			verdict.Table, verdict.Reason = cover.Terms.Name, "no source or catalog fits its servers"
		default:
			verdict.Reason = "it is in no Iceberg catalog under `catalogs`"
		}
		verdicts = append(verdicts, verdict)
	}
	checked := len(verdicts)
	for _, region := range workspace.Regions() {
		own := coversIn(workspace, region, covers)
		if !slices.ContainsFunc(own, func(c contract.Cover) bool { return wanted[c.Table] }) {
			continue
		}
		err = errors.Join(err, r.between(ctx, region, options.Timeout, func(ctx context.Context, l *lakeRun) error {
			v := &verification{lakeRun: l, covers: own, wanted: func(table string) bool { return wanted[table] }, memory: workspace.Memory, timeout: options.Timeout}
			found, err := v.alone(ctx)
			verdicts = append(verdicts, found...)
			return err
		}))
	}
	if options.Region == "" && len(verdicts) > checked && hasCopies(ctx, workspace) {
		err = errors.Join(err, r.between(ctx, config.Group, options.Timeout, refreshContractStatus))
	}
	slices.SortStableFunc(verdicts, func(a, b verify.Verdict) int { return strings.Compare(a.Table, b.Table) })
	return verdicts, r.now(), err
}

// chooseTables has "" for the contracts that name no table, which are wanted when all are.
func chooseTables(workspace *config.Config, covers []contract.Cover, options VerifyOptions) (map[string]bool, error) {
	wanted := map[string]bool{}
	var names []string
	for _, cover := range covers {
		if home, _ := homeOf(workspace, cover.Table); options.Region == "" || options.Region == home.region || cover.Table == "" && cover.Problem != "" {
			wanted[cover.Table] = options.Tables == nil
			names = append(names, cover.Table)
		}
	}
	for _, given := range options.Tables {
		isFound := false
		for _, name := range names {
			if name != "" && strings.HasSuffix(strings.ToLower("."+name), strings.ToLower("."+given)) {
				wanted[name], isFound = true, true
			}
		}
		if !isFound {
			return nil, &config.Error{Cause: fmt.Sprintf("no contract here covers a table %q: `tributary contract verify` alone lists them", given)}
		}
	}
	return wanted, nil
}

// between writes a lake and leaves its published run's state as it is. Commits come
// when they come, so it waits for another run where a nightly one would give up.
func (r run) between(ctx context.Context, name string, patience time.Duration, work func(context.Context, *lakeRun) error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(busyPause) {
		err := r.visit(ctx, name, func(ctx context.Context, l *lakeRun) error {
			l.state, l.status, l.Results = l.Lake.State(), Checked, []model.Result{}
			return work(ctx, l)
		})
		if !errors.Is(err, lake.ErrBusy) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		r.Observer.Began(name, "waiting for another run")
	}
}

// alone first brings the catalogs' log up to date, if it must know who committed or which file is the latest.
func (v *verification) alone(ctx context.Context) ([]verify.Verdict, error) {
	if slices.ContainsFunc(v.covers, func(c contract.Cover) bool {
		home, _ := homeOf(v.workspace, c.Table)
		return v.wanted(c.Table) && (c.Terms.Writer.Value != "" || home.catalog.Type == config.MetadataFiles)
	}) {
		if _, err := v.AppendLog(ctx, "bronze.iceberg_log", (&region{lakeRun: v.lakeRun}).readCatalogs); err != nil {
			return nil, err
		}
	}
	return v.run(ctx)
}

// refreshContractStatus builds the models that follow from the verdicts, and no others.
func refreshContractStatus(ctx context.Context, l *lakeRun) error {
	d := &division{lakeRun: l}
	parts, isVerdict := map[string][]string{}, map[string]bool{"aggregates.verdicts": true, "aggregates.contract_checks": true}
	for _, name := range l.workspace.Regions() {
		view, err := l.viewRegion(ctx, name, func(table string) bool { return isVerdict[table] || table == Place(l.workspace, name).RunsTable })
		if err == nil {
			err = d.addRegion(ctx, name, view, parts, map[string][]string{})
		}
		if err != nil {
			return err
		}
	}
	for _, table := range []string{"silver.contracts", "gold.table_freshness"} {
		query, err := l.published(ctx, table)
		if err != nil {
			return err
		}
		parts[table], isVerdict[table] = []string{query}, true
	}
	for table := range isVerdict {
		if err := l.Expose(ctx, table, strings.Join(parts[table], " union all by name ")); err != nil {
			return err
		}
	}
	few := *l.Graph
	few.Models = l.modelsNamed("gold.verdicts", "gold.contract_checks", "gold.contract_status")
	l.Graph = &few
	err := l.Build(ctx, model.Plan{})
	l.Results = []model.Result{} // Or the reports would take these few for all of the group's checks.
	return err
}
