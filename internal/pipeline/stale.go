package pipeline

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"tributary/chargeback/report"
	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// misses is what a run couldn't reach, by the name of the source or catalog.
type misses struct {
	mu     sync.Mutex
	causes map[string]error
}

// missed reports that a source or catalog, by its configured name, couldn't be
// reached. The run goes on with what it had, marks that as stale, and ends as
// incomplete. The error is printed and never stored. Any goroutine may call it.
func (l *lakeRun) missed(name string, err error) {
	kind := "source"
	if slices.ContainsFunc(l.workspace.Catalogs, func(c config.Catalog) bool { return c.Name == name }) {
		kind = "catalog"
	}
	l.misses.mu.Lock()
	defer l.misses.mu.Unlock()
	if l.misses.causes == nil {
		l.misses.causes = map[string]error{}
	}
	l.misses.causes[name] = errors.Join(l.misses.causes[name], fmt.Errorf("%s %s: %w", kind, name, err))
}

func (m *misses) err() (all error) {
	for _, name := range sortedKeys(m.causes) {
		all = errors.Join(all, m.causes[name])
	}
	return all
}

// reachState is the key under which a region's state holds its reach.
const reachState = "reach"

// reach is how far a region's published run got.
type reach struct {
	Since  time.Time          `json:"since"` // The first run of its lake.
	At     time.Time          `json:"at"`
	AsOf   time.Time          `json:"as_of"`
	Inputs map[string]contact `json:"inputs"` // By source or catalog.
}

type contact struct {
	GoodAt time.Time `json:"good_at,omitzero"` // When it was last read in full.
	Missed bool      `json:"missed,omitempty"`
}

func reachOf(state map[string]string) (r reach) {
	_ = json.Unmarshal([]byte(state[reachState]), &r) // A region that hasn't published has reached nothing.
	return r
}

// enginesIn gives the engine of each source and catalog of a region.
func enginesIn(workspace *config.Config, region string) map[string]string {
	engines := map[string]string{}
	for _, catalog := range workspace.Catalogs {
		if slices.Contains(catalog.Regions(), region) {
			engines[catalog.Name] = catalogEngine
		}
	}
	for _, source := range workspace.SourcesIn(region) {
		engines[source.Name] = source.Engine
	}
	return engines
}

const catalogEngine = "catalog"

// reach dates what this run read. A rebuild reads nothing, so it changes no date.
func (l *lakeRun) reach() reach {
	before, now := reachOf(l.Lake.State()), reach{l.startedAt, l.startedAt, l.AsOf, map[string]contact{}}
	if !before.Since.IsZero() {
		now.Since = before.Since
	}
	for name := range enginesIn(l.workspace, l.name) {
		switch last := before.Inputs[name]; {
		case l.Rebuild:
			now.Inputs[name] = last
		case l.misses.causes[name] != nil:
			now.Inputs[name] = contact{GoodAt: last.GoodAt, Missed: true}
		default:
			now.Inputs[name] = contact{GoodAt: l.startedAt}
		}
	}
	return now
}

// lateAfter is a night, with room for a slow run and a change of clocks.
const lateAfter = 26 * time.Hour

// isLate reports whether a region has missed a night, by the clock or by a date that the run was given.
func (r run) isLate(region reach) bool {
	isToday := r.AsOf.Equal(r.started.Truncate(24 * time.Hour))
	return r.started.Sub(region.At) > lateAfter || !isToday && r.AsOf.Sub(region.AsOf) > lateAfter
}

// freshness is the standing of one source or catalog. Its reason is in our own
// words, since an error's may hold a user's name or a secret.
type freshness struct {
	name, engine, region string
	goodAt               time.Time
	reason               string // Empty unless it is stale.
}

// freshnessIn lists a region's sources and catalogs. A problem of the region makes all of them stale.
func freshnessIn(workspace *config.Config, region string, state map[string]string, problem string) (all []freshness) {
	engines, reached := enginesIn(workspace, region), reachOf(state)
	for _, name := range sortedKeys(engines) {
		f := freshness{name: name, engine: engines[name], region: region, goodAt: reached.Inputs[name].GoodAt}
		if problem != "" {
			f.reason = "region " + region + " " + problem
		} else if reached.Inputs[name].Missed {
			f.reason = "it couldn't be reached"
		}
		all = append(all, f)
	}
	return all
}

// notices words each stale source.
func notices(all []freshness) (texts []string) {
	for _, f := range all {
		if f.reason != "" {
			texts = append(texts, report.StaleNotice(f.name, f.goodAt, f.reason))
		}
	}
	return texts
}

func (d *division) freshnessRows(context.Context) (model.Rows, error) {
	return model.Each(d.freshness, func(f freshness) []driver.Value {
		return []driver.Value{f.name, f.engine, f.region, duck.OrNull(f.goodAt), duck.OrNull(f.reason)}
	}), nil
}

// readable leaves out every input of a source whose exports can't be read, so that
// its bill and its history stay in step. Exports that are merely gone were deleted.
func (l *lakeRun) readable(inputs []ingest.Input) []ingest.Input {
	unreadable := map[string]bool{}
	for _, input := range inputs {
		if input.Source == "" || unreadable[input.Source] {
			continue
		}
		if err := tryExports(l.workspace, input.Patterns); err != nil {
			unreadable[input.Source] = true
			l.missed(input.Source, err)
		}
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(input ingest.Input) bool { return unreadable[input.Source] })
}

func tryExports(workspace *config.Config, patterns []string) error {
	for _, pattern := range patterns {
		// A link to nowhere is what a share leaves when it is unmounted.
		for path := workspace.Path(pattern); path != filepath.Dir(path); path = filepath.Dir(path) {
			_, err := os.Stat(path)
			if err == nil {
				break
			}
			if _, linkErr := os.Lstat(path); linkErr == nil || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENAMETOOLONG) {
				return err
			}
		}
	}
	files, err := ingest.Find(workspace, patterns)
	for _, name := range files {
		file, err := os.Open(workspace.Path(name))
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	return err
}
