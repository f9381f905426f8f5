package pipeline

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tributary/internal/config"
	"tributary/internal/model"
	"tributary/internal/render"
	"tributary/openmetadata"
)

const (
	pushStep = "push"
	// shownProblems of each kind are printed; a dry run lists all.
	shownProblems = 5
)

// ErrPush marks the part of an incomplete run that is the push's.
var ErrPush = errors.New("push to OpenMetadata")

// push is a run's last step. Whatever goes wrong here, the run stays published.
func (r run) push(ctx context.Context) error {
	if r.workspace.OpenMetadata == nil {
		return nil
	}
	_, err := Push(ctx, r.workspace, PushOptions{Observer: r.Observer})
	if err != nil && !errors.Is(err, ErrIncomplete) {
		return pushFailed(r.workspace, err)
	}
	return err
}

// PushOptions say how to push.
type PushOptions struct {
	DryRun   bool
	Observer Observer
}

// Push sends the published gold to OpenMetadata. Failures of the server wrap ErrIncomplete.
func Push(ctx context.Context, workspace *config.Config, options PushOptions) (report openmetadata.Report, err error) {
	server := workspace.OpenMetadata
	if server == nil {
		return report, &config.Error{Cause: "there is nowhere to push: add `openmetadata: {url: …, token: …}` to " + config.FileName}
	}
	token, err := server.Token()
	if err != nil {
		return report, err
	}
	started := time.Now()
	defer options.Observer.Began(config.Group, "")
	options.Observer.Began(config.Group, pushStep)
	catalog, err := readCatalog(ctx, workspace)
	if err != nil {
		return report, err
	}
	if !options.DryRun {
		// Two pushes could both find a day's usage missing, and both add it.
		lock := flock.New(filepath.Join(workspace.LakeDir(config.Group), "push.lock"))
		if isOurs, err := lock.TryLock(); !isOurs {
			return report, pushFailed(workspace, cmp.Or(err, errors.New("another push from this workspace is running")))
		}
		defer func() { err = errors.Join(err, lock.Close()) }()
	}
	report, err = openmetadata.Push(ctx, catalog, openmetadata.Options{
		URL: server.URL, Token: token, Name: server.Name,
		WritesPerSecond: server.WritesPerSecond, Concurrency: server.Concurrency, DryRun: options.DryRun,
		Began: func(step string) { options.Observer.Began(config.Group, pushStep+" "+step) },
	})
	if err != nil {
		return report, pushFailed(workspace, err)
	}
	tellOfPush(options, report, time.Since(started))
	if failures := report.Failures; len(failures) > 0 {
		return report, pushFailed(workspace, fmt.Errorf("%s failed, and the rest arrived:\n%s\nhint: for a 403, give the bot the ingestion bot's role; for a 5xx, see the server's log",
			render.Count(len(failures), "item"), strings.Join(failures[:min(len(failures), shownProblems)], "\n")))
	}
	return report, nil
}

// pushFailed keeps only the cause's words, so that the exit code says that the run was published.
func pushFailed(workspace *config.Config, cause error) error {
	return fmt.Errorf("%w: %w at %s: %s\nGold and the reports stand. Run `tributary push` to send what is missing",
		ErrIncomplete, ErrPush, workspace.OpenMetadata.URL, cause.Error())
}

func tellOfPush(options PushOptions, report openmetadata.Report, took time.Duration) {
	tell := func(step Step) {
		step.Lake, step.Name = config.Group, pushStep
		options.Observer.Did(step)
	}
	if len(report.Dropped) > 0 {
		tell(Step{Warning: true, Summary: fmt.Sprintf("%s left out, such as %s; `tributary push --dry-run` lists them",
			render.Count(len(report.Dropped), "column mapping"), report.Dropped[0])})
	}
	for i, skipped := range report.Skipped[:min(len(report.Skipped), shownProblems)] {
		if more := len(report.Skipped) - shownProblems; i == shownProblems-1 && more > 0 {
			skipped += fmt.Sprintf(" (and %d more; `tributary push --dry-run` lists them)", more)
		}
		tell(Step{Warning: true, Summary: "skipped " + skipped})
	}
	changes := render.Count(len(report.Changes), "change")
	if options.DryRun {
		changes += " planned"
	}
	tell(Step{Took: took, Summary: fmt.Sprintf("OpenMetadata %s: %s, %s, %s; %s", report.Version,
		render.Count(report.Tables, "table"), render.Count(report.Edges, "edge"), render.Count(report.Mappings, "column mapping"), changes)})
}

// pushModels tells the models whose SQL may leave its region.
func (l *lakeRun) pushModels() map[string]model.Compute {
	sharing := slices.DeleteFunc(slices.Clone(l.workspace.Sources), func(s config.Source) bool { return !l.workspace.OpenMetadata.SharesSQL(s.Region) })
	return map[string]model.Compute{
		"gold.sql_sources": model.Ready(model.Each(sharing, func(s config.Source) []driver.Value { return []driver.Value{s.Name} })),
	}
}
