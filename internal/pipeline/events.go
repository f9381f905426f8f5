package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/openlineage"
	"tributary/lineage"
	"tributary/lineage/history"
)

// wholeNames is the source of events whose records already hold tables' whole names.
var wholeNames = &history.Source{Dialect: lineage.BigQuery}

// addEvents feeds the successful statements to the replay, in time order.
func (r *replay) addEvents(ctx context.Context, statements *history.Replay, readFrom time.Time) error {
	var (
		id, execution          int64
		text, source, recorded string
		event                  history.Event
	)
	sources, shapes := r.namingByEra(), map[int64]string{}
	records := records{
		names:  openlineage.Names{Workspace: r.workspace, Sources: namingOf(r.workspace.Sources)},
		stored: map[string]string{}, merged: map[[2]string]*history.Record{},
	}
	err := errors.Join(
		r.db.Each(ctx, "select shape_id, sql_text from silver.shapes where shape_id in (select shape_id from silver.executions)",
			[]any{&id, &text}, func() error { shapes[id] = text; return nil }),
		r.db.Each(ctx, `
			select record_id, content from silver.engine_records
			where record_id in (select unnest(lines(record_ids))::bigint from (select distinct record_ids from silver.executions))`,
			[]any{&id, &text}, func() error { records.stored[strconv.FormatInt(id, 10)] = text; return nil }),
	)
	if err != nil {
		return err
	}
	return r.db.Each(ctx, `
		select execution_id, source, ended_at, session_id, database_name, schema_name, shape_id, record_ids, is_connector
		from silver.attributed
		where succeeded and not is_script
		order by ended_at, source, sequence_number, statement_id`,
		[]any{
			&execution, &source, &event.At, duck.Optional(&event.Session), duck.Optional(&event.Database), duck.Optional(&event.Schema),
			duck.Optional(&event.Shape), duck.Optional(&recorded), &event.ReadsNothing,
		}, func() (err error) {
			event.Source, event.SQL, event.SessionOnly = sources[eraAt(r.eras, event.At)][source], shapes[event.Shape], event.At.Before(readFrom)
			event.Record, err = records.of(source, recorded, event.Source == wholeNames)
			r.executions = append(r.executions, execution)
			statements.Add(event)
			return err
		})
}

// namingByEra keeps one pointer per naming, since the replay's cache goes by it.
func (r *replay) namingByEra() (eras []map[string]*history.Source) {
	known := map[string]*history.Source{}
	for _, e := range r.eras {
		sources := namingOf(e.Rules.Sources)
		for _, s := range e.Rules.Sources {
			key := fingerprint(s.Name, s.Database, s.Schema, s.Mounts)
			if s.Engine == config.OpenLineage {
				known[key] = wholeNames
			}
			known[key] = cmp.Or(known[key], sources[s.Name])
			sources[s.Name] = known[key]
		}
		eras = append(eras, sources)
	}
	return eras
}

// records joins the pieces in which engines report a statement.
type records struct {
	names  openlineage.Names
	stored map[string]string // JSON by id.
	merged map[[2]string]*history.Record
}

// of takes ids, one per line, and gives equal ids the same pointer.
func (r *records) of(source, ids string, isOpenLineage bool) (*history.Record, error) {
	whole := r.merged[[2]string{source, ids}]
	if whole != nil || ids == "" {
		return whole, nil
	}
	whole = &history.Record{}
	for _, id := range slices.Sorted(strings.SplitSeq(ids, "\n")) {
		var piece history.Record
		if err := json.Unmarshal([]byte(r.stored[id]), &piece); err != nil {
			return nil, err
		}
		whole.Reads, whole.Writes = append(whole.Reads, piece.Reads...), append(whole.Writes, piece.Writes...)
		whole.Edges, whole.Linked = append(whole.Edges, piece.Edges...), piece.Linked
	}
	if isOpenLineage {
		r.names.Translate(whole, source)
	}
	r.merged[[2]string{source, ids}] = whole
	return whole, nil
}
