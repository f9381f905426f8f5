package pipeline

import (
	"context"
	"maps"
	"strings"

	"tributary/ingest"
	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// region is the run in a region's lake.
type region struct {
	*lakeRun
	loader  ingest.Loader
	inputs  []ingest.Input
	expired map[int64]bool // By load.
}

func buildRegion(ctx context.Context, l *lakeRun) error {
	r := &region{lakeRun: l, inputs: inputsOf(l.workspace, l.name)}
	commits, err := r.ingest(ctx)
	if err != nil {
		return err
	}
	if err := r.readExpired(ctx); err != nil {
		return err
	}
	l.tidy = r.expireBronze
	contracts, err := l.readContracts(ctx)
	if err != nil {
		return err
	}
	var counted []int64
	for _, load := range r.loader.Ledger.ByPath() {
		if load.Counts {
			counted = append(counted, load.ID)
		}
	}
	closed, err := l.knownClosings(ctx)
	if err != nil {
		return err
	}
	present := rulesOf(l.workspace, l.name)
	frozen, err := r.frozenRules(ctx, present, closed)
	if err != nil {
		return err
	}
	eras := erasOf(present, frozen)
	l.state = regionState(l.workspace, l.name)
	l.state[closedState] = strings.Join(sortedKeys(closed), " ")
	l.state[periodsState] = fingerprint(l.workspace.Currency, eras, foreignNaming(l.workspace, l.name), l.workspace.OpenMetadata.RegionSettings(l.name))
	l.state[inputsState] = fingerprint(
		l.state, l.AsOf, counted, commits, contracts.current, l.workspace.Policy, l.workspace.Exchange, l.workspace.FixedRates, brandCurrencies(l.workspace))
	if !l.Rebuild && l.state[inputsState] == l.Lake.State()[inputsState] {
		return r.keepPublished(ctx, model.Plan{})
	}
	afresh := l.Rebuild || l.state[typingState] != l.Lake.State()[typingState]
	startsOver := afresh || l.state[periodsState] != l.Lake.State()[periodsState]

	var shapes, records ingest.Dictionary
	if err := l.DB.Register(append(ingest.Functions(), shapes.ShapeFunction(Engines), records.RecordFunction(Engines))...); err != nil {
		return err
	}
	unused, err := r.exposeBronze(ctx)
	if err != nil {
		return err
	}
	compute := l.settings(l.workspace.SourcesIn(l.name), startsOver)
	maps.Copy(compute, (&replay{db: l.DB, workspace: l.workspace, eras: eras}).models())
	maps.Copy(compute, ruleSettings(eras))
	maps.Copy(compute, r.rateSettings(closed))
	maps.Copy(compute, l.pushModels())
	maps.Copy(compute, l.auditModels())
	maps.Copy(compute, map[string]model.Compute{
		"bronze.loads":            model.Ready(r.loadRows(afresh, startsOver)),
		"bronze.contracts":        model.Ready(contracts.rows()),
		"silver.contract_schemas": model.Ready(contractSchemas(&contract.Places{Workspace: l.workspace, Sources: namingOf(l.workspace.Sources)}, contracts.current)),
		"silver.engine_schemas":   engineSchemas(l.DB, namingOf(l.workspace.Sources)),
		"silver.shapes":           newEntries(l.DB, &shapes, "select shape_id from previous.shapes", afresh && r.spared() == nil),
		"silver.engine_records":   newEntries(l.DB, &records, "select record_id from previous.engine_records", afresh && r.spared() == nil),
	})
	return l.buildModels(ctx, model.Plan{Compute: compute, Afresh: afresh, Spared: r.spared(), KnowsColumns: !afresh, Bodies: unused})
}

// newEntries stores the texts that this run met and the lake doesn't have.
func newEntries(db *duck.DB, dictionary *ingest.Dictionary, storedIDs string, afresh bool) model.Compute {
	return func(ctx context.Context) (model.Rows, error) {
		entries := dictionary.Entries
		dictionary.Entries = nil
		var id int64
		if !afresh && len(entries) > 0 {
			if err := db.Each(ctx, storedIDs, []any{&id}, func() error { delete(entries, id); return nil }); err != nil {
				return nil, err
			}
		}
		return func(add duck.AddRow) error {
			for id, entry := range entries {
				if err := add(id, entry.Engine, entry.Text); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}
