package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/internal/config"
)

// A fetch is cut into slices, mostly days, and each is kept as a file would be:
// one that is as before is not stored again, and one that changed replaces its
// earlier version.

// fetchedStamp stands where a file has its size and times.
const fetchedStamp = "fetched"

// fetch is what one feed of one source brought.
type fetch struct {
	Input
	spool
	windows []Window
	mark    Watermark
}

// Fetch asks the live sources, side by side, and returns the new loads. A source
// gives all of its feeds or none: a bill without its statements would look idle.
// Those that gave none are returned with the cause.
func (l *Loader) Fetch(ctx context.Context, inputs []Input) (added Ledger, missed map[string]error, err error) {
	bySource := map[string][]*fetch{}
	for _, input := range inputs {
		if input.Remote != nil {
			f := &fetch{Input: input, spool: spool{dir: l.Lake.SpillDir(), slices: map[string]*spooled{}}}
			defer f.remove()
			bySource[input.Source] = append(bySource[input.Source], f)
		}
	}
	sources := slices.Sorted(maps.Keys(bySource))
	causes := make([]error, len(sources))
	var group sync.WaitGroup
	for i, source := range sources {
		group.Go(func() {
			for _, f := range bySource[source] {
				if err := l.ask(ctx, f); err != nil {
					causes[i] = fmt.Errorf("fetch `%s`: %w", f.Feed.Key, err)
					return
				}
			}
		})
	}
	if group.Wait(); ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	missed, known := map[string]error{}, len(l.Ledger)
	for i, source := range sources {
		if causes[i] != nil {
			missed[source] = causes[i]
			continue
		}
		for _, f := range bySource[source] {
			if err := l.store(ctx, f); err != nil {
				return nil, nil, err
			}
		}
	}
	return slices.Clone(l.Ledger[known:]), missed, nil
}

func (l *Loader) today() time.Time { return earlier(l.Now, l.AsOf).Truncate(24 * time.Hour) }

// advance moves the watermark only as far as rows came. A view that lags
// by more than its look-back is then still asked for the days that it owes.
func (f *fetch) advance(today time.Time) {
	if f.Feed.View.By == "" {
		f.mark.Until = today
	}
	for slice := range f.slices {
		if day, err := time.Parse(time.DateOnly, path.Base(slice)); err == nil && earlier(day, today).After(f.mark.Until) {
			f.mark.Until = earlier(day, today)
		}
	}
}

// schedule sets the days to ask for.
func (l *Loader) schedule(f *fetch) {
	view, live := f.Feed.View, f.Remote.Live
	reach := strings.Join(slices.Concat(live.Projects, live.Locations), " ")
	from := cmp.Or(live.Since, monthBefore(l.today()))
	f.mark = Watermark{Source: f.Source, Feed: f.Feed.Name, From: from, Until: from, Reach: reach}
	if at := slices.IndexFunc(l.Watermarks, func(w Watermark) bool { return w.isOf(f.Input) }); at >= 0 {
		last := l.Watermarks[at]
		f.mark.From, f.mark.Until, f.mark.State = earlier(live.Since, last.From), last.Until, last.State
		from = f.mark.From
		if resume := view.resume(last.Until); from.Equal(last.From) && last.Reach == reach && resume.After(from) {
			from = resume
		}
	}
	// What a gate refused is asked for until it is mended.
	for _, load := range l.current(f.Input) {
		if slice := load.Slice(); load.State == Rejected && len(slice) >= len(monthLayout) {
			if month, ok := config.ParseMonth(slice[:len(monthLayout)]); ok {
				from = earlier(from, month)
			}
		}
	}
	f.windows = view.windows(from, l.Backfill)
	f.mark.From = earlier(f.mark.From, f.windows[len(f.windows)-1].From)
}

// earlier passes over a zero time.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// ask fills the spool. Each try starts over on a new connection, which also mends an expired session.
func (l *Loader) ask(ctx context.Context, f *fetch) error {
	l.schedule(f)
	var state string
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		f.remove()
		err := f.Remote.Use(ctx, func(ctx context.Context, connection Connection) (err error) {
			state, err = f.read(ctx, connection, l.Now)
			return err
		})
		if isSettingError(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxTries(uint(f.Remote.Live.Retries+1)), backoff.WithMaxElapsedTime(0), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: time.Second, RandomizationFactor: 0.5, Multiplier: 4, MaxInterval: 2 * time.Minute,
	}))
	if err != nil {
		return err
	}
	if len(f.slices) == 0 && len(l.withdrawn(f)) > 0 {
		return errors.New("the bill had lines and now comes back empty; they are kept")
	}
	f.mark.State = state
	f.advance(l.today())
	return f.flush()
}

func (f *fetch) read(ctx context.Context, connection Connection, now time.Time) (state string, err error) {
	view := f.Feed.View
	if view.Changes != nil {
		slice := now.Format("2006-01-02T15:04:05.000000Z")
		return view.Changes(ctx, connection, f.mark.State, now, func(row string) error { return f.add(slice, row) })
	}
	// Late rows about a month that was never fetched would pass for its whole bill.
	first := f.mark.From
	if len(f.Patterns) > 0 {
		first = time.Time{}
	}
	for _, window := range f.windows {
		if err := connection.Each(ctx, view.query(window, first), func(row string) error { return f.add(view.sliceOf(row), row) }); err != nil {
			return "", err
		}
	}
	return "", nil
}

// current returns the version in force of each of a feed's slices.
func (l *Loader) current(input Input) map[string]*Load {
	loads := map[string]*Load{}
	for _, versions := range l.Ledger.versions(input.Source, input.Feed.Name) {
		if load := versions.inForce(); load != nil && load.IsFetched() {
			loads[load.Slice()] = load
		}
	}
	return loads
}

// withdrawn lists the slices of a bill that had lines, were asked for, and have none.
func (l *Loader) withdrawn(f *fetch) (names []string) {
	for name, load := range l.current(f.Input) {
		if f.Feed.View.Restated && load.Rows > 0 && f.slices[name] == nil && holds(f.windows, name) {
			names = append(names, name)
		}
	}
	return names
}

// store copies the slices that changed into bronze, and moves the watermark.
func (l *Loader) store(ctx context.Context, f *fetch) error {
	current, versions := l.current(f.Input), l.Ledger.versions(f.Source, f.Feed.Name)
	for _, load := range current {
		load.OnDisk = true
	}
	for _, name := range slices.Sorted(slices.Values(append(l.withdrawn(f), slices.Collect(maps.Keys(f.slices))...))) {
		part := cmp.Or(f.slices[name], &spooled{})
		// Only a bill takes rows back. Other views forget their oldest, and then both versions count.
		for !f.Feed.View.Restated && current[name] != nil && current[name].State != Rejected && part.rows < current[name].Rows {
			name += "+"
		}
		file := "live:" + f.Source + "/" + f.Feed.Key + "/" + name
		for _, load := range versions[file] {
			load.OnDisk = false
		}
		if same := versions[file].last(func(old *Load) bool { return old.Hash == part.hash() }); same != nil {
			same.OnDisk = true
			continue
		}
		load := &Load{
			ID: l.Ledger.lastID() + 1, Source: f.Source, Feed: f.Feed.Name, File: file, Hash: part.hash(),
			Stamp: fetchedStamp, LoadedAt: l.Now, State: Pending, OnDisk: true,
		}
		if err := l.copySlice(ctx, f.Feed, load, part); err != nil {
			return err
		}
		load.Form.DecimalMark = value.Point
		l.Ledger = append(l.Ledger, load)
	}
	l.Watermarks = append(slices.DeleteFunc(l.Watermarks, func(w Watermark) bool { return w.isOf(f.Input) }), f.mark)
	return nil
}

func (l *Loader) copySlice(ctx context.Context, feed Feed, load *Load, part *spooled) error {
	if part.rows == 0 {
		return nil
	}
	draft, err := l.Lake.Draft(ctx, feed.Definition())
	if err != nil {
		return err
	}
	file, err := os.Open(part.file.Name())
	if err != nil {
		return err
	}
	return errors.Join(copyRows(ctx, &job{load: load, feed: feed, draft: draft}, export.File{Content: file}), file.Close())
}
