package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"tributary/internal/duck"
)

// Files are merged when this many are of a similar size, so a row is rewritten
// only a few times on its way into a full one.
const (
	mergeCount = 6
	tinyFile   = 128 << 10
	fullFile   = 64 << 20
)

// clockSkew is how far a store's clock may be from this machine's.
const clockSkew = 10 * time.Minute

// Compact merges the small files of the drafts that runs append to. Views of
// those drafts stay good: the old files go only after the run.
func (w *Writer) Compact(ctx context.Context, db *duck.DB) error {
	for name, draft := range w.drafts {
		if draft.definition.PartitionedBy != "" {
			continue // A partition is written whole.
		}
		tiers := map[int][]dataFile{}
		for _, file := range draft.files {
			// This run's files wait for the next, as a first run has enough to do.
			if file.recorded != "" && file.size < fullFile {
				tier := (bits.Len64(uint64(file.size/tinyFile)) + 2) / 3
				tiers[tier] = append(tiers[tier], file)
			}
		}
		for _, files := range tiers {
			if len(files) < mergeCount {
				continue
			}
			for len(files) > 0 {
				var n int
				for size := int64(0); n < len(files) && size < 2*fullFile; n++ {
					size += files[n].size
				}
				if err := draft.rewrite(ctx, db, files[:n], "true"); err != nil {
					return fmt.Errorf("compact %s: %w", name, err)
				}
				files = files[n:]
			}
		}
	}
	return nil
}

// expire drops the snapshots that nothing needs: no run that is or was last
// published, no pin, no branch and no tag.
func (w *Writer) expire(c *change, next record, isTagging bool) {
	needed := []int64{w.record.Snapshots[c.name], next.Snapshots[c.name]}
	for _, pinned := range next.Pins {
		needed = append(needed, pinned[c.name])
	}
	for name, ref := range c.next.Metadata().Refs() {
		if name != VerifiedTag || !isTagging || c.name == w.place.RunsTable {
			needed = append(needed, ref.SnapshotID)
		}
	}
	var expired []int64
	for _, snapshot := range c.base.Metadata().Snapshots() {
		// A newer one may belong to a run on another machine.
		if !slices.Contains(needed, snapshot.SnapshotID) && snapshot.TimestampMs <= w.started.UnixMilli() {
			expired = append(expired, snapshot.SnapshotID)
		}
	}
	if expired != nil {
		c.afterwards = append(c.afterwards, table.NewRemoveSnapshotsUpdate(expired, false))
	}
}

// removeOrphans deletes the files of expired snapshots, and those that killed runs left.
// On a store it spares recent ones, which a run on another machine may be about to commit.
func (w *Writer) removeOrphans(ctx context.Context) error {
	return each(w.Tables(), func(name string) error {
		tbl, err := w.table(ctx, name)
		if err != nil || tbl == nil {
			return err
		}
		isOrphan := orphansOf(tbl)
		err = sweep(icebergio.LocalFS{}, w.tableDir(name), func(file string, _ time.Time) bool { return isOrphan(file) })
		if err != nil || w.place.Remote == nil {
			return err
		}
		storage, err := tbl.FS(ctx)
		if err != nil {
			return err
		}
		for _, folder := range []string{"/data", "/metadata"} {
			err = errors.Join(err, sweep(storage.(icebergio.ListableIO), trimmed(tbl.Location())+folder, func(file string, changed time.Time) bool {
				return isOrphan(file) && changed.Before(w.started.Add(-clockSkew))
			}))
		}
		return err
	})
}

// removeUncommitted deletes what this run wrote in vain, which may have filled the disk.
func (w *Writer) removeUncommitted(ctx context.Context) error {
	return each(w.drafted, func(name string) error {
		tbl, err := w.table(ctx, name)
		if err != nil {
			return err
		}
		isOrphan := isTableFile
		if tbl != nil {
			isOrphan = orphansOf(tbl)
		}
		return sweep(icebergio.LocalFS{}, w.tableDir(name), func(file string, changed time.Time) bool {
			return isOrphan(file) && !changed.Before(w.started)
		})
	})
}

// A commit's manifests and their list all have its id in their names.
var commitID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// orphansOf tells which files a table doesn't refer to, by their names, which outlast a move
// of the lake. While it has another engine's snapshot, whose files aren't known, it has none.
func orphansOf(tbl *table.Table) func(name string) bool {
	needed := map[string]bool{path.Base(tbl.MetadataLocation()): true}
	for earlier := range tbl.Metadata().PreviousFiles() {
		needed[path.Base(earlier.MetadataFile)] = true
	}
	for _, snapshot := range tbl.Metadata().Snapshots() {
		listed, err := listingOf(&snapshot)
		if err != nil {
			return func(string) bool { return false }
		}
		needed[commitID.FindString(path.Base(snapshot.ManifestList))] = true
		for _, file := range listed.Files {
			needed[file.Name] = true
		}
	}
	return func(name string) bool {
		if strings.HasSuffix(name, ".avro") {
			return !needed[commitID.FindString(name)]
		}
		return isTableFile(name) && !needed[name]
	}
}

func isTableFile(name string) bool {
	return strings.HasSuffix(name, ".parquet") || strings.HasSuffix(name, ".avro") || strings.HasSuffix(name, ".metadata.json")
}

// sweep removes the files under a folder that isOrphan selects, by name and time of change.
func sweep(storage icebergio.ListableIO, folder string, isOrphan func(name string, changed time.Time) bool) error {
	return storage.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil && isOrphan(filepath.Base(file), info.ModTime()) {
				err = storage.Remove(file)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}
