package ingest

import (
	"context"
	"database/sql/driver"
	"slices"
	"time"

	"tributary/internal/duck"
)

// Watermark is how far one feed of one source has been fetched: a row of bronze.watermarks.
type Watermark struct {
	Source, Feed string
	From, Until  time.Time // From the first day that was asked for, to the last that had rows.
	Reach        string    // The projects and locations that were asked.
	State        string    // Of a Differ.
}

// Watermarks is those of a lake.
type Watermarks []Watermark

// ReadWatermarks reads a query over bronze.watermarks.
func ReadWatermarks(ctx context.Context, db *duck.DB, query string) (Watermarks, error) {
	return duck.Collect(ctx, db, "select source, feed, fetched_from, fetched_until, reach, state from ("+query+")", func(w *Watermark) []any {
		return []any{&w.Source, &w.Feed, &w.From, &w.Until, &w.Reach, &w.State}
	})
}

// Row returns the watermark in the column order of bronze.watermarks.
func (w Watermark) Row() []driver.Value {
	return []driver.Value{w.Source, w.Feed, w.From, w.Until, w.Reach, w.State}
}

func (w Watermark) isOf(input Input) bool {
	return w.Source == input.Source && w.Feed == input.Feed.Name
}

// Of keeps those of some inputs. Any other feed's rows stop counting, so it starts anew if it comes back.
func (w Watermarks) Of(inputs []Input) Watermarks {
	return slices.DeleteFunc(slices.Clone(w), func(mark Watermark) bool { return !slices.ContainsFunc(inputs, mark.isOf) })
}
