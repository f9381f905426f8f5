package pipeline

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
	"tributary/internal/policy"
	"tributary/internal/render"
	"tributary/internal/verify"
	"tributary/lineage"
)

// DefaultQueryTimeout is how long one query of a verification may take.
const DefaultQueryTimeout = 10 * time.Minute

// verification is the check of a region's contracted tables.
type verification struct {
	*lakeRun
	covers     []contract.Cover // All of the region's.
	wanted     func(table string) bool
	memory     int64
	timeout    time.Duration
	principals map[string]map[int64]string // By table UUID and snapshot.
}

// catalogCovers returns the contracts, in name order. A region can't know which tables are in use elsewhere,
// so a server that fits several sources is taken for the one that leads to a catalog.
func catalogCovers(workspace *config.Config, files map[string]string, day time.Time) []contract.Cover {
	places := &contract.Places{Workspace: workspace, Sources: namingOf(workspace.Sources), Day: day}
	for _, catalog := range workspace.Catalogs {
		places.Know(strings.ToLower(catalog.Name))
	}
	return places.Covers(files)
}

// coversIn keeps those of a region's Iceberg tables.
func coversIn(workspace *config.Config, region string, covers []contract.Cover) []contract.Cover {
	return slices.DeleteFunc(slices.Clone(covers), func(c contract.Cover) bool {
		home, ok := homeOf(workspace, c.Table)
		return !ok || home.region != region || c.Problem != ""
	})
}

// verifyInRun ends a region's run. A broken contract is a brand's affair, so it only warns.
// A rebuild reads no catalog, and leaves the verdicts as they are.
func (l *lakeRun) verifyInRun(ctx context.Context) error {
	started := time.Now()
	contracts, err := l.readContracts(ctx)
	if err != nil {
		return err
	}
	v := &verification{
		lakeRun: l, covers: coversIn(l.workspace, l.name, catalogCovers(l.workspace, contracts.current, l.AsOf)),
		wanted: func(string) bool { return !l.Rebuild }, timeout: DefaultQueryTimeout,
		memory: max(l.workspace.Memory/4, leastRegionMemory/2), // The region's own database is still open.
	}
	verdicts, err := v.run(ctx)
	if err != nil || len(verdicts) == 0 {
		return err
	}
	for _, verdict := range verdicts {
		for _, warning := range verdict.Warnings(v.now()) {
			l.warn("contract", "%s: %s", verdict.Table, warning)
		}
	}
	l.did("verify", started, "%s", Tally(verdicts))
	return nil
}

// Tally counts verdicts by their status.
func Tally(verdicts []verify.Verdict) string {
	counts, scanned := map[string]int{}, 0
	for _, verdict := range verdicts {
		if counts[verdict.Status]++; verdict.Scanned {
			scanned++
		}
	}
	var parts []string
	for _, status := range []string{verify.Verified, verify.Untagged, verify.Broken, verify.NotChecked} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", strings.Replace(status, verify.Untagged, "passed with no tag", 1)))
		}
	}
	return fmt.Sprintf("%s: %s; %d scanned", render.Count(len(verdicts), "table"), strings.Join(parts, ", "), scanned)
}

// now is the clock, or the last moment of a past day that the run was given.
func (r run) now() time.Time {
	if end := r.AsOf.Add(24*time.Hour - time.Second); end.Before(r.started) {
		return end
	}
	return r.started
}

// run verifies the wanted tables, and stores the verdicts beside the earlier ones of the others.
func (v *verification) run(ctx context.Context) (fresh []verify.Verdict, err error) {
	v.Began("verify")
	started := time.Now()
	earlier, err := v.storedVerdicts(ctx)
	if err != nil || len(v.covers)+len(earlier) == 0 && v.Lake.Has("aggregates.verdicts") {
		return nil, err
	}
	records := map[string]tableRecord{}
	if stored, err := v.published(ctx, recordTable); err != nil {
		return nil, err
	} else if stored != "" {
		if err := v.Expose(ctx, recordTable, stored); err != nil {
			return nil, err
		}
		if records, err = readRecords(ctx, v.DB, "true"); err != nil {
			return nil, err
		}
	}
	catalogs := &catalogSet{workspace: v.workspace, db: v.DB}
	defer func() { err = errors.Join(err, catalogs.close()) }()
	verifier := &verify.Verifier{
		Started: v.started.Truncate(time.Microsecond), Now: v.now(), Memory: v.memory, Timeout: v.timeout,
		SpillDir: v.Lake.SpillDir(), CopiesDir: CopiesDir(v.workspace, v.name), Program: program(),
	}
	var (
		all     []verify.Verdict
		entries [][]driver.Value
	)
	for _, cover := range v.covers {
		verdict, isKnown := earlier[cover.Table]
		if v.wanted(cover.Table) {
			v.Began("verify " + cover.Table)
			home, _ := homeOf(v.workspace, cover.Table)
			record := records[cover.Table]
			verdict, isKnown = verifier.Verify(ctx, verify.Subject{
				Cover: cover, Dialect: dialectOf(v.workspace, cover.Server), Records: record.entries, Memo: verdict.Memo, Principals: v.principalsOf,
				Load: func(ctx context.Context) (*lake.ForeignTable, error) { return catalogs.load(ctx, home) },
			}), true
			fresh = append(fresh, verdict)
			if entry := record.next(verdict); entry != nil {
				entries = append(entries, entry)
			}
		}
		if isKnown {
			all = append(all, verdict)
		}
	}
	v.Trace("verify", new(int64(len(fresh))), started)
	// Tags have moved, so even an interrupted run must keep its record of them.
	return fresh, errors.Join(v.store(context.WithoutCancel(ctx), all, entries), ctx.Err())
}

// next returns the row that brings the record in line with a verdict, or nil if it is so already.
func (r tableRecord) next(verdict verify.Verdict) []driver.Value {
	was, now := verify.Standing(r.entries), verdict.Standing
	switch {
	case now == nil && was != nil:
		return []driver.Value{verdict.Table, r.last + 1, verdict.At, was.UUID, nil, nil, nil, nil}
	case now != nil && (was == nil || was.Snapshot != now.Snapshot || was.Version != now.Version || was.UUID != now.UUID):
		return []driver.Value{verdict.Table, r.last + 1, verdict.At, now.UUID, now.Snapshot, now.CommittedAt, now.VerifiedAt, now.Version}
	}
	return nil
}

// dialectOf is that of a contract's server, or DuckDB's for one that is no engine.
func dialectOf(workspace *config.Config, server contract.Server) *lineage.Dialect {
	dialect, _ := lineage.DialectNamed(server.Type)
	for _, source := range workspace.Sources {
		if dialect == nil && strings.EqualFold(source.Name, server.Name) {
			dialect, _ = lineage.DialectNamed(source.Engine)
		}
	}
	return cmp.Or(dialect, lineage.DuckDB)
}

func (v *verification) storedVerdicts(ctx context.Context) (map[string]verify.Verdict, error) {
	stored, err := v.published(ctx, "silver.verdicts")
	if stored == "" {
		return nil, err
	}
	var content []byte
	verdicts := map[string]verify.Verdict{}
	return verdicts, v.DB.Each(ctx, "select verdict from ("+stored+")", []any{&content}, func() error {
		var verdict verify.Verdict
		err := json.Unmarshal(content, &verdict)
		verdicts[verdict.Table] = verdict
		return err
	})
}

func (v *verification) store(ctx context.Context, verdicts []verify.Verdict, entries [][]driver.Value) error {
	var checks [][]driver.Value
	for _, verdict := range verdicts {
		for _, c := range verdict.Checks {
			checks = append(checks, []driver.Value{verdict.Table, verdict.File, c.Line, c.Kind, c.Claim, c.Blocking, c.Outcome, duck.OrNull(c.Detail)})
		}
	}
	_, err := v.AppendLog(ctx, recordTable, fixed(entries...))
	return errors.Join(err,
		v.ReplaceLog(ctx, "aggregates.contract_checks", listed(checks...)),
		v.ReplaceLog(ctx, "silver.verdicts", model.Each(verdicts, func(verdict verify.Verdict) []driver.Value {
			return []driver.Value{verdict.Table, asJSON(verdict)}
		})),
		v.ReplaceLog(ctx, "aggregates.verdicts", model.Each(verdicts, func(verdict verify.Verdict) []driver.Value {
			standing := cmp.Or(verdict.Standing, &verify.Record{})
			return []driver.Value{
				verdict.Table, verdict.Status, duck.OrNull(verdict.Reason), verdict.At, verdict.Version, duck.OrNull(verdict.Snapshot),
				duck.OrNull(standing.Snapshot), duck.OrNull(standing.CommittedAt), duck.OrNull(standing.VerifiedAt), verdict.TagAgrees, duck.OrNull(verdict.TagNotice),
			}
		})))
}

// principalsOf reads who committed to all tables with a writer, once the first of them asks.
func (v *verification) principalsOf(ctx context.Context, uuid string) (map[int64]string, error) {
	if v.principals != nil {
		return v.principals[uuid], nil
	}
	if err := v.exposeCommits(ctx); err != nil {
		return nil, err
	}
	tables := map[string]bool{}
	for _, cover := range v.covers {
		if cover.Terms.Writer.Value != "" && v.wanted(cover.Table) {
			tables[cover.Table] = true
		}
	}
	var (
		table, principal, user string
		snapshot               int64
	)
	isEngine, err := v.engineTest(ctx)
	if err != nil {
		return nil, err
	}
	found := map[string]map[int64]string{}
	err = v.DB.Each(ctx, `
		with commits as (select * from silver.commits where kind = 'snapshot' and table_name in `+duck.List(slices.Collect(maps.Keys(tables)))+`)
		select table_uuid, snapshot_id, coalesce(principal, user_name) as who, user_name
		from commits left join (
			select source, statement_id, user_name from silver.statements where statement_id in (select statement_id from commits)
		) as made on made.source = statement_source and made.statement_id = commits.statement_id
		where who is not null`,
		[]any{&table, &snapshot, &principal, duck.Optional(&user)}, func() error {
			// An engine only passes a user's commit on.
			if actsForMany, err := isEngine(providerPrefix.ReplaceAllString(principal, "")); err != nil {
				return err
			} else if actsForMany {
				principal = user
			}
			if found[table] == nil {
				found[table] = map[int64]string{}
			}
			found[table][snapshot] = principal
			return nil
		})
	if err == nil {
		v.principals = found
	}
	return found[uuid], err
}

// exposeCommits shows silver.commits as it would be built now, where this run has built no models.
func (v *verification) exposeCommits(ctx context.Context) error {
	if slices.ContainsFunc(v.Stages, func(s model.Stage) bool { return s.Name == "silver.commits" }) {
		return nil
	}
	statements, err := v.published(ctx, "silver.statements")
	if err != nil {
		return err
	}
	err = v.Expose(ctx, "silver.statements", cmp.Or(statements, "select '' as source, '' as statement_id, '' as user_name where false"))
	for _, m := range v.modelsNamed("silver.catalog_events", "silver.catalog_requests", "silver.committers", "silver.commits") {
		err = errors.Join(err, v.Expose(ctx, m.Name, m.Body))
	}
	return err
}

// modelsNamed keeps the order of building.
func (l *lakeRun) modelsNamed(names ...string) []*model.Model {
	return slices.DeleteFunc(slices.Clone(l.Models), func(m *model.Model) bool { return !slices.Contains(names, m.Name) })
}

// engineTest tells the principals that the policy lets act for a region's writers.
func (v *verification) engineTest(ctx context.Context) (func(principal string) (bool, error), error) {
	own := slices.Concat(v.workspace.Policy.Engines[v.name], v.workspace.Policy.Engines[config.AnyRegion])
	if len(own) == 0 {
		return func(string) (bool, error) { return false, nil }, nil
	}
	data := policy.NewData(v.workspace, nil)
	data.Settings.Engines = map[string][]string{v.name: own}
	rules, err := policy.New(data)
	return func(principal string) (bool, error) { return rules.IsEngine(ctx, principal) }, err
}
