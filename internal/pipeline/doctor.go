package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/openmetadata"
)

// Probes lists what must hold for a run with these options.
func Probes(workspace *config.Config, options Options) (probes []Probe) {
	if len(workspace.Contracts) > 0 {
		probes = append(probes, Probe{Subject: "contracts", Claim: "every contract can be read, and its label names a brand", Try: func(context.Context) error {
			return tryContracts(workspace)
		}})
	}
	if webhook := workspace.Webhook; webhook != nil {
		probes = append(probes, Probe{Subject: "webhook", Claim: "its address is set", Try: func(context.Context) error {
			_, err := webhook.URL()
			return err
		}})
	}
	for _, name := range options.Lakes(workspace) {
		probes = append(append(probes, folderProbe(name, "lake", workspace.LakeDir(name))), lakeProbes(workspace, name)...)
		if name == config.Group {
			probes = append(probes, groupProbes(workspace)...)
		} else {
			probes = slices.Concat(probes, fileProbes(workspace, name), liveProbes(workspace, name), catalogProbes(workspace, name), metricProbes(workspace, name))
		}
	}
	return probes
}

func groupProbes(workspace *config.Config) []Probe {
	probes := []Probe{folderProbe(config.Group, "reports", workspace.Path(workspace.Reports))}
	if server := workspace.OpenMetadata; server != nil {
		probes = append(probes, Probe{Lake: config.Group, Subject: "openmetadata", Claim: "it is recent enough, and takes the token", Try: func(ctx context.Context) error {
			token, err := server.Token()
			if err != nil {
				return err
			}
			return openmetadata.Ping(ctx, server.URL, token)
		}})
	}
	return probes
}

func folderProbe(lake, key, dir string) Probe {
	return Probe{Lake: lake, Subject: key, Claim: "its folder can be written", Try: func(context.Context) error {
		if err := mayWriteIn(dir); err != nil {
			return fmt.Errorf("%w\nhint: let this user write there, or set `%s` to another folder", err, key)
		}
		return nil
	}}
}

// mayWriteIn asks of the folder or, if that is yet to be made, of the nearest one above it.
func mayWriteIn(dir string) error {
	err := unix.Access(dir+"/.", unix.W_OK|unix.X_OK)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return mayWriteIn(filepath.Dir(dir))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return nil
}

func fileProbes(workspace *config.Config, region string) (probes []Probe) {
	for _, input := range inputsOf(workspace, region) {
		if len(input.Patterns) > 0 {
			probes = append(probes, Probe{
				Lake: region, Subject: cmp.Or(input.Source, input.Feed.Key), Claim: fmt.Sprintf("the files of `%s` can be read", input.Feed.Key),
				Try: func(ctx context.Context) error { return tryFiles(ctx, workspace, region, input) },
			})
		}
	}
	return probes
}

// tryFiles opens every file, and reads the start of the newest.
func tryFiles(ctx context.Context, workspace *config.Config, region string, input ingest.Input) error {
	if err := tryExports(workspace, input.Patterns); err != nil {
		return fmt.Errorf("%w\nhint: mount the folder, or let this user read it", err)
	}
	files, err := ingest.Find(workspace, input.Patterns)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		// Exports may be deleted once they are in bronze.
		isInBronze := func(db *duck.DB) error {
			const query = "select 1 from bronze.files where coalesce(source, '') = ? and feed = ? limit 1"
			return db.QueryRowContext(ctx, query, input.Source, input.Feed.Name).Scan(new(int))
		}
		if withReader(ctx, workspace, region, "files", isInBronze) == nil {
			return nil
		}
		return fmt.Errorf("no file matches %s\nhint: correct the path, which is relative to %s, or put an export there", strings.Join(input.Patterns, ", "), config.FileName)
	}
	newest, newestAt := "", time.Time{}
	for _, file := range files {
		info, err := os.Stat(workspace.Path(file))
		if err != nil {
			return err
		}
		if !info.ModTime().Before(newestAt) {
			newest, newestAt = file, info.ModTime()
		}
	}
	err = readFirstRow(ctx, workspace.Path(newest), input.Feed.Layout)
	if unreadable, ok := errors.AsType[*export.Error](err); ok {
		return fmt.Errorf("%s:%d: %s\nhint: export it again, or keep it out of `%s`", newest, unreadable.Line, unreadable.Cause, input.Feed.Key)
	}
	return err
}

func readFirstRow(ctx context.Context, path string, layout export.Layout) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	scratch, err := os.MkdirTemp("", "tributary")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	hasRow := false
	_, err = export.Read(ctx, export.File{Path: path, Content: file, Scratch: scratch}, layout, func(*export.Row) error {
		hasRow = true
		return errors.New("that is enough")
	})
	if hasRow {
		return nil
	}
	return err
}

func tryContracts(workspace *config.Config) error {
	files, err := contractsOnDisk(workspace)
	if err != nil {
		return err
	}
	exists := func(pattern string) bool { _, err := os.Stat(workspace.Path(pattern)); return err == nil }
	if len(files) == 0 && !slices.ContainsFunc(workspace.Contracts, exists) {
		return fmt.Errorf("no file or folder matches %s\nhint: correct `contracts`, or remove it", strings.Join(workspace.Contracts, ", "))
	}
	// Which source a server means may depend on the statements, so that is left to the run.
	places := contract.Places{Workspace: &config.Config{Brands: workspace.Brands}, Day: time.Now().UTC().Truncate(24 * time.Hour)}
	var problems []string
	for _, cover := range places.Covers(files) {
		if cover.Problem != "" {
			problems = append(problems, fmt.Sprintf("%s:%d: %s", cover.File, cover.Line, cover.Problem))
		}
	}
	if problems != nil {
		return errors.New(strings.Join(slices.Compact(problems), "\n") + "\nhint: mend these, as each one stops the run")
	}
	return nil
}
