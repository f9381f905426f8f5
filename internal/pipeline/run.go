package pipeline

import (
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
	"tributary/internal/render"
	"tributary/sql"
)

// The statuses of a run.
const (
	Published = "published"
	Unchanged = "unchanged"
	Closed    = "closed"
	Checked   = "checked" // Only contracts were verified.
	Stopped   = "stopped"
	Failed    = "failed"
)

// run is what all lakes share in one invocation.
type run struct {
	Options
	workspace *config.Config
	id        string
	started   time.Time
	isVisit   bool
	failed    map[string]error // The regions whose run has just failed.
}

func newRun(workspace *config.Config, options Options) run {
	started := time.Now().UTC()
	return run{Options: options, workspace: workspace, started: started, id: started.Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:4])}
}

// lakeRun is the run in one lake.
type lakeRun struct {
	run
	*model.Runner
	name      string
	startedAt time.Time

	// The builder sets these.
	state  map[string]string // For the next run.
	status string            // If it ends well.
	misses misses
	lacks  error            // What else the run is published without.
	known  map[string]terms // Of the periods that a region knows to be closed.
	// settle, if set, writes what depends on how the run ended.
	settle func(ctx context.Context, outcome error) error
	// tidy, if set, removes what a run that is about to be published no longer needs.
	tidy func(ctx context.Context) error
}

// LakeError is a failure in one lake. Nothing but bronze was committed there.
type LakeError struct {
	Lake string
	Err  error
}

func (e *LakeError) Error() string { return e.Err.Error() }
func (e *LakeError) Unwrap() error { return e.Err }

// inLake opens a lake, builds it, and publishes it whole or not at all.
func (r run) inLake(ctx context.Context, name string, memory int64, build func(context.Context, *lakeRun) error) (err error) {
	defer func() {
		r.Observer.Began(name, "")
		if err != nil && !errors.Is(err, ErrIncomplete) {
			err = &LakeError{Lake: name, Err: err}
		}
	}()
	l := &lakeRun{run: r, name: name, status: Published, startedAt: time.Now().UTC()}
	graph, err := graphOf(name)
	if err != nil {
		return err
	}
	writer, err := r.openWriter(ctx, name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	db, err := duck.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := errors.Join(db.Limit(ctx, memory, writer.SpillDir()), db.Exec(ctx, setUp+sql.DuckDBHelpers)); err != nil {
		return err
	}
	l.Runner = &model.Runner{Graph: graph, DB: db, Lake: writer, Began: func(stage string) { r.Observer.Began(name, stage) }}

	outcome := build(ctx, l)
	if err := errors.Join(outcome, l.finish(context.WithoutCancel(ctx), outcome)); err != nil {
		return err
	}
	if lacks := errors.Join(l.misses.err(), l.lacks); lacks != nil {
		return incomplete{lacks.Error()}
	}
	return nil
}

// Joins run as written, with the right side in the hash table: over Parquet and
// views DuckDB's estimates are poor, and it would hash the wide side.
const setUp = `set disabled_optimizers = 'join_order,build_side_probe_side';
set preserve_insertion_order = false; set parquet_metadata_cache = true;
create schema settings; create schema bronze; create schema typed; create schema silver;
create schema gold; create schema aggregates; create schema previous;`

// finish logs the run and commits it: all of it, or after a failure only bronze.
func (l *lakeRun) finish(ctx context.Context, outcome error) error {
	l.Began("publish")
	started := time.Now()
	if l.settle != nil {
		if err := l.settle(ctx, outcome); err != nil {
			return err
		}
	}
	status, problem := l.status, ""
	// A gate's rows may be personal, and the group reads this log.
	if gate, ok := errors.AsType[*model.GateError](outcome); ok {
		status, problem = Stopped, gate.Summary()
	} else if _, ok := errors.AsType[*config.Error](outcome); ok {
		status, problem = Failed, outcome.Error()
	} else if outcome != nil {
		status, problem = Failed, "see the run's output"
	} else if len(l.misses.causes) > 0 {
		problem = "couldn't reach " + strings.Join(sortedKeys(l.misses.causes), ", ")
	}
	row := []driver.Value{l.id, l.name, l.startedAt, time.Now().UTC(), l.AsOf, status, duck.OrNull(problem), asJSON(l.Stages), asJSON(l.Results)}
	if _, err := l.AppendLog(ctx, Place(l.workspace, l.name).RunsTable, fixed(row)); err != nil {
		return err
	}
	if outcome != nil {
		return l.Lake.Abandon(ctx, func(table string) bool { return strings.HasPrefix(table, "bronze.") })
	}
	if l.tidy != nil {
		if err := l.tidy(ctx); err != nil {
			return err
		}
	}
	if err := l.Lake.Compact(ctx, l.DB); err != nil {
		return err
	}
	if err := l.Lake.Publish(ctx, l.state); err != nil {
		return err
	}
	if l.Lake.Leftover != nil {
		l.lacks = errors.Join(l.lacks, fmt.Errorf("lake %s: %w; the next run mends it", l.name, l.Lake.Leftover))
	}
	if l.name == config.Group && !l.Lake.HasPlainPath() {
		l.warn("publish", "other engines can't read a lake whose path has spaces or special letters: set `lake` to a plain one")
	}
	if l.status == Published || l.status == Closed {
		l.did("publish", started, "%d tables tagged %s", len(l.Lake.Tables()), lake.VerifiedTag)
	}
	return nil
}

// buildModels builds every model, and tells what the checks found.
func (l *lakeRun) buildModels(ctx context.Context, plan model.Plan) error {
	started, stages := time.Now(), len(l.Stages)
	if err := l.Build(ctx, plan); err != nil {
		return err
	}
	passed := len(l.Results) - l.warnOfChecks()
	l.did("models", started, "%d built, %d checks passed", len(l.Stages)-stages, passed)
	return nil
}

func (l *lakeRun) warnOfChecks() (warnings int) {
	for _, result := range l.Results {
		if result.Failures == 0 {
			continue
		}
		warnings++
		switch {
		case len(result.Examples) == 0:
			l.warn("check", "as before, %s of %s against: %s", render.Count(result.Failures, "row"), result.Model, result.Claim)
		case result.Failures == 1:
			l.warn("check", "%s", result.Examples[0])
		default:
			l.warn("check", "%s (and %d more)", result.Examples[0], result.Failures-1)
		}
	}
	return warnings
}

func (l *lakeRun) did(step string, started time.Time, format string, args ...any) {
	l.Observer.Did(Step{Lake: l.name, Name: step, Summary: fmt.Sprintf(format, args...), Took: time.Since(started)})
}

func (l *lakeRun) warn(step, format string, args ...any) {
	l.Observer.Did(Step{Lake: l.name, Name: step, Summary: fmt.Sprintf(format, args...), Warning: true})
}

// published returns a query for a table as last published, or "" if there is none.
func (l *lakeRun) published(ctx context.Context, table string) (string, error) {
	if !l.Lake.Has(table) {
		return "", nil
	}
	version, err := l.Lake.Read(ctx, table)
	if err != nil {
		return "", err
	}
	return version.Select(), nil
}
