package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
	"tributary/internal/render"
	"tributary/lineage"
	"tributary/lineage/history"
)

const watermarksTable = "bronze.watermarks"

// fetch asks the live sources, and returns the inputs whose files may be read. One
// that can't be reached stays as it was, files too, or a bill would outrun its statements.
func (r *region) fetch(ctx context.Context, inputs []ingest.Input) (reached []ingest.Input, err error) {
	started := time.Now()
	if marks, err := r.published(ctx, watermarksTable); err != nil {
		return nil, err
	} else if marks != "" {
		if r.loader.Watermarks, err = ingest.ReadWatermarks(ctx, r.DB, marks); err != nil {
			return nil, err
		}
	}
	added, missed, err := r.loader.Fetch(ctx, inputs)
	if err != nil {
		return nil, err
	}
	for source, cause := range missed {
		r.missed(source, cause)
	}
	reached = slices.DeleteFunc(slices.Clone(inputs), func(input ingest.Input) bool { return missed[input.Source] != nil })
	if slices.ContainsFunc(reached, func(input ingest.Input) bool { return input.Remote != nil }) {
		rows := added.Rows()
		r.Trace("fetch", &rows, started)
		r.did("fetch", started, "%s from live sources", render.Count(rows, "new row"))
	}
	return reached, nil
}

// saveWatermarks writes to bronze, so a watermark is committed with its rows or not at all.
func (r *region) saveWatermarks(ctx context.Context) error {
	if len(r.loader.Watermarks) == 0 {
		return nil
	}
	return r.ReplaceLog(ctx, watermarksTable, model.Each(r.loader.Watermarks.Of(r.inputs), ingest.Watermark.Row))
}

// formerInputs lists history that was once fetched and that nothing brings any more. It still counts.
func (r *region) formerInputs() (inputs []ingest.Input) {
	for _, source := range r.workspace.SourcesIn(r.name) {
		for _, feed := range Engines[source.Engine].Feeds() {
			wasFetched := func(load *ingest.Load) bool {
				return load.Source == source.Name && load.Feed == feed.Name && load.IsFetched()
			}
			isMoney := !feed.History && feed.Key != "columns"
			if !isMoney && !source.Has(feed.Key) && slices.ContainsFunc(r.loader.Ledger, wasFetched) {
				inputs = append(inputs, ingest.Input{Source: source.Name, Feed: feed})
			}
		}
	}
	return inputs
}

// engineSchemas fills silver.engine_schemas.
func engineSchemas(db *duck.DB, sources map[string]*history.Source) model.Compute {
	type listed struct {
		source    string
		name      [3]string
		knownFrom time.Time
		version   int64
		columns   []string
	}
	return func(ctx context.Context) (model.Rows, error) {
		tables, err := duck.Collect(ctx, db, `
			select source, coalesce(table_catalog, ''), coalesce(table_schema, ''), table_name,
				coalesce(known_from, timestamp '1900-01-01 00:00:00'), position, json_texts(column_names, '$[*]')
			from typed.engine_columns where table_name is not null`, func(t *listed) []any {
			return []any{&t.source, &t.name[0], &t.name[1], &t.name[2], &t.knownFrom, &t.version, duck.Strings(&t.columns)}
		})
		return model.Each(tables, func(t listed) []driver.Value {
			source := sources[t.source]
			var name lineage.Name
			for _, part := range t.name {
				name = append(name, source.Dialect.Stored(part))
			}
			return []driver.Value{source.TableName(name), t.knownFrom, t.version, t.columns}
		}), err
	}
}

// liveProbes tests each of a region's live sources: the sign-in, and then each view.
func liveProbes(workspace *config.Config, region string) (probes []Probe) {
	signIns := map[string]func(context.Context) error{}
	for _, input := range inputsOf(workspace, region) {
		if input.Remote == nil {
			continue
		}
		if signIns[input.Source] == nil {
			var (
				once   sync.Once
				result error
			)
			signIns[input.Source] = func(ctx context.Context) error {
				once.Do(func() { result = input.Remote.Probe(ctx, &ingest.View{Select: "select 1 as one"}) })
				return result
			}
			probes = append(probes, Probe{Lake: region, Subject: input.Source, Claim: "accepts the sign-in", Try: signIns[input.Source]})
		}
		signIn := signIns[input.Source]
		probes = append(probes, Probe{
			Lake: region, Subject: input.Source, Claim: fmt.Sprintf("lets `%s` be read", input.Feed.Key),
			Try: func(ctx context.Context) error {
				if signIn(ctx) != nil {
					return errors.New("not tried, as the sign-in failed")
				}
				return input.Remote.Probe(ctx, input.Feed.View)
			},
		})
	}
	return probes
}
