package pipeline

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/ingest"
	"tributary/internal/model"
	"tributary/internal/render"
)

const expiredLoads = "bronze.expired_loads"

// readExpired notes the loads that can't be typed again, since bronze no longer has their rows.
func (r *region) readExpired(ctx context.Context) error {
	r.expired = map[int64]bool{}
	query, err := r.published(ctx, expiredLoads)
	if query == "" {
		return err
	}
	var id int64
	return r.DB.Each(ctx, "select load_id from ("+query+")", []any{&id}, func() error { r.expired[id] = true; return nil })
}

// spared says which of silver's rows a rebuild must keep.
func (r *region) spared() map[string]string {
	if len(r.expired) == 0 {
		return nil
	}
	return map[string]string{"silver.history_rows": ofLoads(sortedKeys(r.expired)), "silver.shapes": "true", "silver.engine_records": "true"}
}

func ofLoads(ids []int64) string {
	return "load_id in (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", ", ") + ")"
}

// expireBronze takes history that is older than the retention out of bronze. It
// goes by the clock and not by --as-of, where a typo would be beyond repair.
func (r *region) expireBronze(ctx context.Context) error {
	if r.workspace.BronzeDays == nil {
		return nil
	}
	started, limit := time.Now(), r.started.AddDate(0, 0, -*r.workspace.BronzeDays)
	var all []int64
	for _, feed := range slices.DeleteFunc(allFeeds(), func(f ingest.Feed) bool { return !f.History }) {
		var ids []int64
		for _, load := range r.loader.Ledger {
			// A rejected file that is still there would be read from bronze, if it counted again.
			isAwaited := load.State == ingest.Rejected && load.OnDisk
			if load.Feed == feed.Name && !r.expired[load.ID] && !load.LoadedAt.After(limit) && !isAwaited {
				ids = append(ids, load.ID)
			}
		}
		if ids == nil {
			continue
		}
		draft, err := r.Lake.Draft(ctx, feed.Definition())
		if err == nil {
			err = draft.Delete(ctx, r.DB, ofLoads(ids))
		}
		if err != nil {
			return fmt.Errorf("expire %s: %w", feed.Table(), err)
		}
		all = append(all, ids...)
	}
	if all == nil {
		return nil
	}
	_, err := r.AppendLog(ctx, expiredLoads, model.Ready(model.Each(all, func(id int64) []driver.Value { return []driver.Value{id, r.started} })))
	r.did("upkeep", started, "history of %s left bronze", render.Count(len(all), "file"))
	return err
}
