package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
	"tributary/internal/render"
)

// ingest fills bronze, and returns how many rows the catalogs' log then has.
func (r *region) ingest(ctx context.Context) (logRows int64, err error) {
	r.Began("ingest")
	started := time.Now()
	r.loader = ingest.Loader{Workspace: r.workspace, Lake: r.Lake, Now: r.started, AsOf: r.AsOf, Backfill: r.Backfill}
	if files, err := r.published(ctx, "bronze.files"); err != nil {
		return 0, err
	} else if files != "" {
		if r.loader.Ledger, err = ingest.ReadLedger(ctx, r.DB, files); err != nil {
			return 0, err
		}
	} else if r.Rebuild {
		return 0, &config.Error{Cause: fmt.Sprintf("region %s has no bronze to rebuild from: run without --rebuild", r.name)}
	}

	r.inputs = append(r.inputs, r.formerInputs()...)

	var added ingest.Ledger
	if !r.Rebuild {
		reached, err := r.fetch(ctx, r.readable(r.inputs))
		if err == nil {
			started = time.Now()
			added, err = r.loader.Read(ctx, reached)
		}
		if err != nil {
			r.Lake.Discard()
			return 0, err
		}
	}
	r.settle = r.saveLedger
	r.loader.Choose(r.inputs, !r.Rebuild)
	rows, err := r.AppendLog(ctx, "bronze.iceberg_log", r.readCatalogs)
	if err != nil {
		return 0, err
	}
	rows += added.Rows()
	r.Trace("ingest", &rows, started)
	r.did("ingest", started, "%s from %s", render.Count(rows, "new row"), render.Count(len(added), "file"))
	return r.DB.Count(ctx, "select count(*) from bronze.iceberg_log")
}

func (r *region) saveLedger(ctx context.Context, outcome error) error {
	if gate, ok := errors.AsType[*model.GateError](outcome); ok {
		r.loader.Ledger.Reject(gate.Loads)
	} else if outcome == nil {
		r.loader.Ledger.Accept()
	}
	if err := r.saveWatermarks(ctx); err != nil {
		return err
	}
	return r.ReplaceLog(ctx, "bronze.files", model.Each(r.loader.Ledger, (*ingest.Load).Row))
}

// exposeBronze gives every feed that a source uses a relation, and returns what stands in for the others.
func (r *region) exposeBronze(ctx context.Context) (unused map[string]string, err error) {
	unused = map[string]string{}
	for _, feed := range allFeeds() {
		if !slices.ContainsFunc(r.inputs, func(input ingest.Input) bool { return input.Feed.Name == feed.Name }) {
			unused["typed."+feed.Name] = feed.Unused()
			continue
		}
		draft, err := r.Lake.Draft(ctx, feed.Definition())
		if err == nil {
			err = r.Expose(ctx, feed.Table(), draft.Select())
		}
		if err != nil {
			return nil, err
		}
	}
	return unused, nil
}

// loadRows fills bronze.loads.
func (r *region) loadRows(afresh, startsOver bool) model.Rows {
	isHistory, zones := map[string]bool{}, map[string]string{"": "UTC"}
	for _, feed := range allFeeds() {
		isHistory[feed.Name] = feed.History
	}
	for _, source := range r.workspace.Sources {
		zones[source.Name] = source.Timezone
	}
	rank := 0
	return model.Each(r.loader.Ledger.ByPath(), func(load *ingest.Load) []driver.Value {
		rank++
		counted := load.State == ingest.Accepted
		return []driver.Value{
			load.ID, load.Source, load.Feed, isHistory[load.Feed], load.File, load.Hash, load.Folder(), duck.OrNull(load.Slice()), rank, load.Rows,
			string(load.Form.DecimalMark), string(load.Form.DateOrder), duck.OrNull(load.Form.Header), zones[load.Source], load.OnDisk,
			load.Counts, load.Counts && (afresh || !counted) && !r.expired[load.ID], load.Counts != counted && !startsOver,
			duck.OrNull(load.Dropped), duck.OrNull(load.Problem), load.ProblemLine,
		}
	})
}
