package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"tributary/ingest/export"
	"tributary/internal/config"
	"tributary/internal/lake"
)

// Input is one feed of one source.
type Input struct {
	Source   string
	Feed     Feed
	Patterns []string
	Remote   *Remote // Set if the feed is also fetched.
}

// Loader copies new and changed files, and what live sources give, into bronze.
type Loader struct {
	Workspace *config.Config
	Lake      *lake.Writer
	Ledger    Ledger
	Now       time.Time

	Watermarks Watermarks
	AsOf       time.Time
	Backfill   Window // In whole months.
}

// job is a file that may have changed.
type job struct {
	load     *Load
	versions Ledger
	feed     Feed
	draft    *lake.Draft
	isKnown  bool
}

// Read brings the ledger up to date with the disk, and returns the new loads.
func (l *Loader) Read(ctx context.Context, inputs []Input) (Ledger, error) {
	var jobs []*job
	for _, input := range inputs {
		found, err := l.plan(ctx, input)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, found...)
	}
	lastID := l.Ledger.lastID()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, job := range jobs {
		job.load.ID = lastID + int64(i) + 1
		group.Go(func() error { return l.copy(ctx, job) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var added Ledger
	for _, job := range jobs {
		if !job.isKnown {
			added = append(added, job.load)
		}
	}
	l.Ledger = append(l.Ledger, added...)
	return added, nil
}

// Choose marks the loads that count: of each file the version on disk, or the
// last good one if it was deleted. With checkDisk, a file that is still there
// but that no pattern names any more stops counting.
func (l *Loader) Choose(inputs []Input, checkDisk bool) {
	for _, input := range inputs {
		files := l.Ledger.versions(input.Source, input.Feed.Name)
		arrived := map[string]bool{}
		for _, versions := range files {
			if load := versions.last(isOnDisk); load != nil && load.State != Accepted {
				arrived[load.Hash] = true
			}
		}
		for file, versions := range files {
			chosen := versions.inForce()
			switch {
			case chosen == nil:
				versions[len(versions)-1].Dropped = "was rejected and has been deleted"
			case chosen.OnDisk:
				chosen.Counts = true
			case arrived[chosen.Hash] && !chosen.IsFetched(): // It was renamed, and lives on under its new name.
			case checkDisk && exists(l.Workspace.Path(file)):
				chosen.Dropped = fmt.Sprintf("no longer matches `%s`", input.Feed.Key)
			default:
				chosen.Counts = true
			}
			for _, load := range versions {
				load.Counts = load.Counts || input.Feed.KeepsSingleRows && chosen != nil && chosen.Counts && load.Rows == 1 && load.State != Rejected
			}
		}
	}
}

func isOnDisk(load *Load) bool { return load.OnDisk }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (l *Loader) plan(ctx context.Context, input Input) ([]*job, error) {
	files, err := Find(l.Workspace, input.Patterns)
	if err != nil {
		return nil, err
	}
	known := l.Ledger.versions(input.Source, input.Feed.Name)
	if input.Remote != nil {
		maps.DeleteFunc(known, func(_ string, versions Ledger) bool { return versions[0].IsFetched() })
	}
	if len(files)+len(known) == 0 && len(input.Patterns) > 0 {
		return nil, &config.Error{Cause: fmt.Sprintf("%s matches no file: %s",
			strings.TrimSpace(input.Source+" `"+input.Feed.Key+"`"), strings.Join(input.Patterns, ", "))}
	}
	for _, versions := range known {
		for _, load := range versions {
			load.OnDisk = false
		}
	}
	var jobs []*job
	for _, file := range files {
		stamp, err := stampOf(l.Workspace.Path(file))
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		if same := known[file].last(func(load *Load) bool { return load.Stamp == stamp && load.Problem == "" }); same != nil {
			same.OnDisk = true
			continue
		}
		draft, err := l.Lake.Draft(ctx, input.Feed.Definition())
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, &job{feed: input.Feed, draft: draft, versions: known[file], load: &Load{
			Source: input.Source, Feed: input.Feed.Name, File: file, Stamp: stamp, LoadedAt: l.Now, State: Pending, OnDisk: true,
		}})
	}
	return jobs, nil
}

// stampOf includes the inode's change time, which a copy that keeps times can't keep.
func stampOf(path string) (string, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return fmt.Sprint(stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()), err
}

func (l *Loader) copy(ctx context.Context, job *job) (err error) {
	load, path := job.load, l.Workspace.Path(job.load.File)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	if err != nil {
		return fmt.Errorf("read %s: %w", load.File, err)
	}
	load.Hash = hex.EncodeToString(hash.Sum(nil))
	if same := job.versions.last(func(old *Load) bool { return old.Hash == load.Hash && old.Problem == "" }); same != nil {
		same.Stamp, same.OnDisk, job.isKnown = load.Stamp, true, true
		return nil
	}
	if size == 0 && job.versions.last(func(old *Load) bool { return old.Rows > 0 }) != nil {
		load.ProblemLine, load.Problem = 1, "the file had rows and is now empty; export it again, or delete it to keep them"
		return nil
	}
	if size, err = settledSize(load.File, file, size); err != nil {
		return fmt.Errorf("read %s: %w", load.File, err)
	}
	// A log may grow meanwhile; the rows must be those that were hashed.
	return copyRows(ctx, job, export.File{Path: path, Content: io.NewSectionReader(file, 0, size), Scratch: l.Lake.SpillDir()})
}

func copyRows(ctx context.Context, job *job, file export.File) error {
	load := job.load
	rows, err := job.draft.NewRowWriter("source", "file", "content_hash", "loaded_at", "load_id")
	if err != nil {
		return err
	}
	load.Form, err = export.Read(ctx, file, job.feed.Layout, func(row *export.Row) error {
		load.Rows++
		rows.Text(load.Source)
		rows.Text(load.File)
		rows.Text(load.Hash)
		rows.Time(load.LoadedAt)
		rows.Integer(load.ID)
		rows.Integer(row.Line)
		rows.Integer(load.Rows)
		for _, value := range row.Values {
			rows.Text(value)
		}
		rows.Text(string(row.Extra))
		rows.Text(row.Raw)
		rows.Text(row.Problem)
		return rows.EndRow()
	})
	if unreadable, ok := errors.AsType[*export.Error](err); ok {
		load.ProblemLine, load.Problem = unreadable.Line, unreadable.Cause
	} else if err != nil {
		return errors.Join(fmt.Errorf("read %s: %w", load.File, err), rows.Discard())
	}
	return rows.Close()
}
