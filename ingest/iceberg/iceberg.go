// Package iceberg reads the commit logs of Iceberg catalogs.
package iceberg

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
)

// Reader turns metadata files into rows of bronze.iceberg_log.
type Reader struct {
	Workspace *config.Config
	Region    string
	Now       time.Time
	// Seen holds the content hashes of files read before, and Kept the snapshots
	// and schemas taken from them, which later files repeat.
	Seen, Kept map[string]bool
}

// Key identifies a snapshot or schema in Kept.
func Key(catalog, tableUUID, kind string, id int64) string {
	return fmt.Sprint(catalog, " ", tableUUID, " ", kind, " ", id)
}

// Read adds what is new in a catalog. Tables that it couldn't read are returned
// as unreachable, and don't keep it from the others.
func (r *Reader) Read(ctx context.Context, catalog config.Catalog, add duck.AddRow) (unreachable, err error) {
	listings, unreachable := r.list(ctx, catalog)
	for _, listing := range listings {
		if listing.Name != nil && !r.owns(catalog, listing.Name) {
			continue
		}
		rows, err := r.readFile(catalog, listing)
		if err != nil {
			unreachable = errors.Join(unreachable, fmt.Errorf("%s: %w", listing.Path, err))
		}
		for _, row := range rows {
			if err := add(row...); err != nil {
				return unreachable, err
			}
		}
	}
	return unreachable, nil
}

func (r *Reader) owns(catalog config.Catalog, name []string) bool {
	return catalog.RegionOf(name[:len(name)-1]) == r.Region
}

func (r *Reader) list(ctx context.Context, catalog config.Catalog) ([]lake.Listing, error) {
	if catalog.Type == "sqlite" {
		return lake.ListSQLite(ctx, r.Workspace.Path(catalog.Path))
	}
	files, err := ingest.Find(r.Workspace, []string{catalog.Path})
	var listings []lake.Listing
	for _, file := range files {
		if name := strings.TrimSuffix(file, ".gz"); strings.HasSuffix(name, ".json") && strings.Contains(strings.ToLower(name), "metadata") {
			listings = append(listings, lake.Listing{Path: file})
		}
	}
	if err == nil && len(listings) == 0 {
		err = fmt.Errorf("%s holds no metadata file", catalog.Path)
	}
	return listings, err
}

func (r *Reader) readFile(catalog config.Catalog, listing lake.Listing) (rows [][]driver.Value, err error) {
	content, err := os.ReadFile(r.Workspace.Path(listing.Path))
	if err != nil {
		return nil, err
	}
	// A rename changes a table's name and not its metadata.
	sum := sha256.Sum256(fmt.Append(content, catalog.Name, listing.Name))
	hash := hex.EncodeToString(sum[:])
	if r.Seen[hash] {
		return nil, nil
	}
	log, err := lake.ParseTableLog(content)
	if err != nil {
		return nil, err
	}
	if listing.Name == nil {
		listing.Name = nameFromLocation(log.Location)
	}
	if !r.owns(catalog, listing.Name) {
		return nil, nil
	}
	r.Seen[hash] = true
	table := strings.ToLower(catalog.Name + "." + strings.Join(listing.Name, "."))
	if strings.Trim(log.UUID, "0-") == "" {
		log.UUID = log.Location // Format 1 may have no id.
	}
	for _, e := range entries(log) {
		key := Key(catalog.Name, log.UUID, e.kind, e.id)
		if r.Kept[key] && (e.kind == "snapshot" || e.kind == "schema") {
			continue
		}
		r.Kept[key] = true
		content, err := json.Marshal(e.content)
		if err != nil {
			return nil, err
		}
		rows = append(rows, []driver.Value{catalog.Name, listing.Path, hash, r.Now, log.UUID, table, e.kind, e.id, e.at, string(content)})
	}
	return rows, nil
}

type entry struct {
	kind    string
	id      int64
	at      time.Time
	content map[string]any
}

func entries(log *lake.TableLog) []entry {
	all := []entry{{"state", int64(log.CurrentSchema), log.UpdatedAt, map[string]any{"location": log.Location}}}
	for _, s := range log.Snapshots {
		all = append(all, entry{"snapshot", s.ID, s.At, map[string]any{"parent_id": s.Parent, "schema_id": s.SchemaID, "summary": s.Summary}})
	}
	for id, fields := range log.Schemas {
		all = append(all, entry{"schema", int64(id), log.UpdatedAt, map[string]any{"fields": fields}})
	}
	for _, ref := range log.Refs {
		all = append(all, entry{"ref", ref.Snapshot, log.UpdatedAt, map[string]any{"name": ref.Name, "type": ref.Type}})
	}
	return all
}

var uniqueSuffix = regexp.MustCompile(`-[0-9a-f]{32}$`)

// nameFromLocation takes NAMESPACE[.db]/TABLE[-UNIQUE] from the end of a table's location.
func nameFromLocation(location string) []string {
	parts := slices.Insert(strings.Split(strings.TrimRight(location, "/"), "/"), 0, "default")
	return []string{strings.TrimSuffix(parts[len(parts)-2], ".db"), uniqueSuffix.ReplaceAllString(parts[len(parts)-1], "")}
}
