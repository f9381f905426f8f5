package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/internal/config"
)

// eventFile is the content of an event file row: how a file was when it was last read.
type eventFile struct {
	Stamp   string `json:"stamp"`
	Problem string `json:"problem,omitempty"` // The first, with its line.
	BadRows int    `json:"bad_rows,omitempty"`
}

// FindEvents lists a catalog's event files.
func FindEvents(workspace *config.Config, catalog config.Catalog) ([]string, error) {
	files, err := ingest.Find(workspace, catalog.Events)
	if err == nil && len(files) == 0 && len(catalog.Events) > 0 {
		err = fmt.Errorf("`events` matches no file: %s", strings.Join(catalog.Events, ", "))
	}
	return files, err
}

// readEventFiles doesn't go through ingest.Loader, which keeps every row of a file:
// a catalog may span regions, and a principal's name must stay in its own.
func (r *Reader) readEventFiles(ctx context.Context) {
	files, err := FindEvents(r.workspace, r.catalog)
	if len(r.past.eventFiles) == 0 {
		r.miss(err) // Later, it only means that old files were cleared away.
	}
	for _, file := range files {
		if err := r.readEventFile(ctx, file); err != nil {
			r.miss(fmt.Errorf("%s: %w", file, err))
		}
		delete(r.past.eventFiles, file)
	}
	for file, deleted := range r.past.eventFiles {
		if deleted.Problem != "" {
			r.write(entry{file: file, kind: "event file", at: r.now, content: eventFile{}})
		}
	}
}

func (r *Reader) readEventFile(ctx context.Context, name string) (err error) {
	file, err := os.Open(r.workspace.Path(name))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	c := r.catalog
	read := eventFile{Stamp: hashOf(fmt.Append(nil, info.Size(), info.ModTime().UnixNano(), c.Region, c.Namespaces, c.EventCatalog, c.Warehouse))}
	if read.Stamp == r.past.eventFiles[name].Stamp {
		return nil
	}
	events, err := r.collect(ctx, export.File{Path: file.Name(), Content: file}, &read)
	if err != nil {
		return err
	}
	for _, e := range events {
		content, err := json.Marshal(e)
		if err != nil {
			return err
		}
		// Files overlap and grow, so an event is known by what it says.
		table := r.tableName(e.table)
		if hash := hashOf(fmt.Append(content, table, e.uuid, e.at.UnixMicro())); !r.past.hashes[hash] {
			r.past.hashes[hash] = true
			r.write(entry{file: name, hash: hash, uuid: strings.ToLower(e.uuid), table: table, kind: "event", at: e.at, content: e})
		}
	}
	r.write(entry{file: name, kind: "event file", at: r.now, content: read})
	return nil
}

// collect returns the region's events in a file, and notes its bad rows.
func (r *Reader) collect(ctx context.Context, file export.File, read *eventFile) (events []event, err error) {
	var (
		others, known int
		catalogs      = map[string]bool{} // That the file has events of.
		taken         = map[string]bool{}
	)
	_, err = export.Read(ctx, file, eventLayout, func(row *export.Row) error {
		found, problem := record(row.Values).events()
		if row.Problem != "" {
			problem = errors.New(row.Problem)
		}
		switch {
		case errors.Is(problem, errNoEvent):
			others++
		case problem != nil:
			read.BadRows++
			read.Problem = cmp.Or(read.Problem, fmt.Sprintf("%d: %v", row.Line, problem))
		default:
			known++
			for _, e := range found {
				catalog := strings.Clone(strings.ToLower(e.catalog))
				catalogs[catalog] = true
				if wanted := r.eventCatalog(e); wanted == "" || catalog == "" || strings.EqualFold(wanted, catalog) {
					taken[catalog] = true
					if r.owns(e.table) {
						events = append(events, e.detached())
					}
				}
			}
		}
		return nil
	})
	delete(catalogs, "")
	delete(taken, "")
	names := strings.Join(slices.Sorted(maps.Keys(catalogs)), ", ")
	switch {
	case err != nil:
		return nil, err
	case len(taken) > 1:
		return nil, fmt.Errorf("it has events of several catalogs: set `event_catalog` to one of %s", names)
	case len(taken) == 0 && len(catalogs) > 0 && r.catalog.EventCatalog == "":
		read.Problem = cmp.Or(read.Problem, "1: its events are of "+names+", which is not the `warehouse`; set `event_catalog`")
	case known == 0 && others > 0:
		read.Problem = cmp.Or(read.Problem, "1: no row is an event of Polaris or Lakekeeper")
	}
	return events, nil
}

// eventCatalog is what events call the catalog, if that is known. To Polaris, a warehouse is a catalog's name.
func (r *Reader) eventCatalog(e event) string {
	if r.catalog.EventCatalog == "" && e.Origin == "polaris" {
		return r.catalog.Warehouse
	}
	return r.catalog.EventCatalog
}

// detached lets go of the row's text, which may be large and is valid only while it is visited.
func (e event) detached() event {
	e.table = slices.Clone(e.table)
	for i := range e.table {
		e.table[i] = strings.Clone(e.table[i])
	}
	for _, text := range []*string{&e.Action, &e.Outcome, &e.Principal, &e.Role, &e.Ref, &e.catalog, &e.uuid} {
		*text = strings.Clone(*text)
	}
	return e
}
