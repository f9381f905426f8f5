package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"tributary/internal/config"
	"tributary/internal/lake"
	"tributary/internal/render"
)

// Backup copies lakes into a folder, each as an embedded lake. It may run beside a night.
func Backup(ctx context.Context, workspace *config.Config, dir string, options Options) error {
	return copyLakes(ctx, workspace, dir, options, "backup", func(own, backup lake.Place) (from, to lake.Place) { return own, backup })
}

// Restore copies a backup into lakes that are empty, wherever the configuration puts them.
func Restore(ctx context.Context, workspace *config.Config, dir string, options Options) error {
	return copyLakes(ctx, workspace, dir, options, "restore", func(own, backup lake.Place) (from, to lake.Place) { return backup, own })
}

func copyLakes(
	ctx context.Context, workspace *config.Config, dir string, options Options, step string, direct func(own, backup lake.Place) (from, to lake.Place),
) (err error) {
	// The group comes first: a region may be ahead of it, and must not be behind.
	names := append([]string{config.Group}, workspace.Regions()...)
	if options.Region != "" {
		names = []string{options.Region}
	} else if options.GroupOnly {
		names = names[:1]
	}
	missing := 0
	for _, name := range names {
		started, own := time.Now(), Place(workspace, name)
		from, to := direct(own, lake.Place{Name: name, Dir: filepath.Join(dir, name), RunsTable: own.RunsTable})
		options.Observer.Began(name, step)
		tables, copyErr := lake.Copy(ctx, from, to, workspace.Memory)
		options.Observer.Began(name, "")
		switch {
		case errors.Is(copyErr, lake.ErrNoLake):
			missing++
			options.Observer.Did(Step{Lake: name, Name: step, Summary: "nothing to copy: " + copyErr.Error(), Warning: true})
		case copyErr != nil:
			err = errors.Join(err, fmt.Errorf("%s of %s: %w", step, name, copyErr))
		default:
			options.Observer.Did(Step{Lake: name, Name: step, Summary: render.Count(tables, "table"), Took: time.Since(started)})
		}
	}
	if missing == len(names) {
		return fmt.Errorf("%s found no lake", step)
	}
	return err
}
