package iceberg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/lake"
)

const loadsAtOnce = 8

func (r *Reader) readTables(ctx context.Context) {
	catalog, err := lake.OpenForeign(ctx, r.workspace, r.catalog)
	if err != nil {
		r.miss(err)
		return
	}
	defer func() { r.miss(catalog.Close()) }()
	listings, err := catalog.List(ctx, r.scope)
	r.miss(err)

	var (
		mu          sync.Mutex
		unlisted    = maps.Clone(r.past.tables)
		unavailable int // Loads in a row. Each took its time, and the rest would too.
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(loadsAtOnce)
	for _, listing := range listings {
		group.Go(func() error {
			known := r.past.tables[nameKey(listing.Name)]
			log, err := catalog.Log(ctx, listing, known.Revision)
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() != nil || errors.Is(err, lake.ErrGone) {
				return ctx.Err()
			}
			delete(unlisted, nameKey(listing.Name))
			if unavailable++; !errors.Is(err, lake.ErrUnavailable) {
				unavailable = 0
			}
			if err != nil {
				r.miss(fmt.Errorf("table %s: %w", strings.Join(listing.Name, "."), err))
			} else if log != nil {
				r.writeChange(listing.Name, known, log)
			}
			if unavailable == loadsAtOnce {
				return err
			}
			return r.failed
		})
	}
	// After a failure, a table that wasn't seen may only have been missed, or be under a new name.
	if group.Wait() == nil && r.failures == nil {
		for _, table := range unlisted {
			if r.owns(table.Name) {
				r.writeGone(table)
			}
		}
	}
}

func (r *Reader) writeChange(name []string, known state, log *lake.TableLog) {
	if log.InLake && len(r.workspace.Lakes) > 0 {
		return // Or each run's commits would be news to the next.
	}
	if known.Name != nil && known.uuid != log.UUID {
		r.writeGone(known)
	}
	r.writeLog(name, hashOf(fmt.Append(nil, log.Revision, name)), log)
}

// writeGone notes that a name no longer leads to a table: it was dropped or renamed.
func (r *Reader) writeGone(table state) {
	r.write(entry{file: table.Revision.File, uuid: table.uuid, table: r.tableName(table.Name), kind: "gone", at: r.now, content: table})
}

func (r *Reader) writeLog(name []string, hash string, log *lake.TableLog) {
	row := entry{file: log.Revision.File, hash: hash, uuid: log.UUID, table: r.tableName(name), at: log.UpdatedAt}
	write := func(e entry, kind string, id int64, content any) {
		if key := (item{e.uuid, kind, id}); kind == "snapshot" || kind == "schema" {
			if r.past.kept[key] {
				return
			}
			r.past.kept[key] = true
		}
		e.kind, e.id, e.content = kind, id, content
		r.write(e)
	}
	write(row, "state", int64(log.CurrentSchema), state{Name: name, Location: log.Location, Revision: log.Revision})
	for id, fields := range log.Schemas {
		write(row, "schema", int64(id), map[string]any{"fields": fields})
	}
	for _, ref := range log.Refs {
		write(row, "ref", ref.Snapshot, map[string]any{"name": ref.Name, "type": ref.Type})
	}
	for _, s := range log.Snapshots {
		row.at = s.At
		write(row, "snapshot", s.ID, map[string]any{"parent_id": s.Parent, "schema_id": s.SchemaID, "summary": s.Summary})
	}
}

func (s scope) metadataFiles() ([]string, error) {
	files, err := ingest.Find(s.workspace, []string{s.catalog.Path})
	files = slices.DeleteFunc(files, func(file string) bool {
		name := strings.TrimSuffix(file, ".gz")
		return !strings.HasSuffix(name, ".json") || !strings.Contains(strings.ToLower(name), "metadata")
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no metadata file", s.catalog.Path)
	}
	return files, err
}

func (r *Reader) readMetadataFiles() {
	files, err := r.metadataFiles()
	r.miss(err)
	for _, file := range files {
		if err := r.readMetadataFile(file); err != nil {
			r.miss(fmt.Errorf("%s: %w", file, err))
		}
	}
}

func (r *Reader) readMetadataFile(file string) error {
	content, err := os.ReadFile(r.workspace.Path(file))
	hash := hashOf(content)
	if err != nil || r.past.hashes[hash] {
		return err
	}
	log, err := lake.ParseTableLog(content)
	if err != nil {
		return err
	}
	if name := nameFromLocation(log.Location); r.owns(name) {
		r.past.hashes[hash], log.Revision.File = true, file
		r.writeLog(name, hash, log)
	}
	return nil
}

var uniqueSuffix = regexp.MustCompile(`-[0-9a-f]{32}$`)

// nameFromLocation takes NAMESPACE[.db]/TABLE[-UNIQUE] from the end of a table's location.
func nameFromLocation(location string) []string {
	parts := slices.Insert(strings.Split(strings.TrimRight(location, "/"), "/"), 0, "default")
	return []string{strings.TrimSuffix(parts[len(parts)-2], ".db"), uniqueSuffix.ReplaceAllString(parts[len(parts)-1], "")}
}

// Try lists a region's part of a catalog, and loads one table of each namespace.
func Try(ctx context.Context, workspace *config.Config, c config.Catalog, region string) (err error) {
	s := scope{workspace, c, region}
	if c.Type == config.MetadataFiles {
		_, err := s.metadataFiles()
		return err
	}
	catalog, err := lake.OpenForeign(ctx, workspace, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, catalog.Close()) }()
	listings, err := catalog.List(ctx, s)
	if err != nil {
		return err
	}
	tried := map[string]bool{}
	for _, listing := range listings {
		if namespace := nameKey(listing.Name[:len(listing.Name)-1]); !tried[namespace] {
			tried[namespace] = true
			if _, err := catalog.Log(ctx, listing, lake.Revision{}); err != nil {
				return fmt.Errorf("table %s: %w", strings.Join(listing.Name, "."), err)
			}
		}
	}
	return nil
}
