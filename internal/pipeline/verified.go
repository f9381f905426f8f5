package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/verify"
)

// ErrNotVerified says that our own record has no verified snapshot of a table.
var ErrNotVerified = errors.New("no snapshot is verified")

// VerifiedSnapshot is the one snapshot of a table that may be served.
type VerifiedSnapshot struct {
	Table, Region string
	ID            int64
	CommittedAt   time.Time // The age of its figures.
	VerifiedAt    time.Time
	Version       string // Of the contract that it met.
	// TagAgrees says that the catalog's tag is on it right now. If not, another engine must be
	// given the id, as the tag would show it something else.
	TagAgrees bool
	// IsLatest says that nothing has been committed since.
	IsLatest bool

	table     *lake.ForeignTable
	copiesDir string
}

// Verified returns the snapshot that we last verified of a table, named CATALOG.NAMESPACE.TABLE. It goes by our own
// record in the lake of the table's region, and never by the tag, which the table's writer can set too.
//
// The error is ErrNotVerified if no snapshot has passed, if the table was replaced or that snapshot has expired,
// or if it is in no configured catalog. Each call opens the region's lake and loads the table; nothing needs closing.
func Verified(ctx context.Context, workspace *config.Config, table string) (*VerifiedSnapshot, error) {
	table = strings.ToLower(table)
	none := func(why string) error { return fmt.Errorf("%s: %w: %s", table, ErrNotVerified, why) }
	home, ok := homeOf(workspace, table)
	if !ok {
		return nil, none("it is in no Iceberg catalog under `catalogs`")
	}
	tables, _, err := readLake(ctx, Place(workspace, home.region), func(name string) bool {
		return name == recordTable || name == "bronze.iceberg_log" && home.catalog.Type == config.MetadataFiles
	})
	if _, ok := tables[recordTable]; !ok && (err == nil || errors.Is(err, lake.ErrNoLake)) {
		return nil, none("run `tributary contract verify`")
	} else if err != nil {
		return nil, err
	}
	script := "create schema bronze;"
	for name, version := range tables {
		script += fmt.Sprintf("create view %s as %s;", name, version.Select())
	}
	db, err := openWith(ctx, script)
	if err != nil {
		return nil, err
	}
	catalogs := &catalogSet{workspace: workspace, db: db}
	snapshot, err := catalogs.verified(ctx, home, none)
	return snapshot, errors.Join(err, catalogs.close(), db.Close())
}

func (c *catalogSet) verified(ctx context.Context, home home, none func(why string) error) (*VerifiedSnapshot, error) {
	records, err := readRecords(ctx, c.db, "table_name = "+duck.Literal(home.table))
	if err != nil {
		return nil, err
	}
	record := verify.Standing(records[home.table].entries)
	if record == nil {
		return nil, none("see `tributary contract verify`")
	}
	table, err := c.load(ctx, home)
	if errors.Is(err, lake.ErrGone) || err == nil && table.UUID != record.UUID {
		return nil, none("the table was dropped or replaced")
	} else if err != nil {
		return nil, fmt.Errorf("load %s: %w", home.table, err)
	}
	if _, err := table.Snapshot(record.Snapshot); err != nil {
		return nil, none("the one that was has expired")
	}
	isOn := func(ref string) bool {
		snapshot, err := table.Resolve(ref)
		return err == nil && snapshot.ID == record.Snapshot
	}
	return &VerifiedSnapshot{
		Table: home.table, Region: home.region, ID: record.Snapshot, CommittedAt: record.CommittedAt, VerifiedAt: record.VerifiedAt,
		Version: record.Version, TagAgrees: isOn(lake.VerifiedTag), IsLatest: isOn(lake.MainBranch),
		table: table, copiesDir: CopiesDir(c.workspace, home.region),
	}, nil
}

// Rows returns DuckDB SQL for exactly that snapshot, and the files that it reads.
func (v *VerifiedSnapshot) Rows(ctx context.Context) (lake.Rows, error) {
	return v.table.Read(ctx, v.ID, v.copiesDir)
}

// CopiesDir is where the files of a region's shared tables are copied to, for DuckDB to read.
func CopiesDir(workspace *config.Config, region string) string {
	return filepath.Join(workspace.LakeDir(region), ".tables")
}

// home is where a table of an Iceberg catalog is.
type home struct {
	table, region string
	catalog       config.Catalog
	name          []string // In the catalog.
}

func homeOf(workspace *config.Config, table string) (home, bool) {
	for _, catalog := range workspace.Catalogs {
		rest, ok := strings.CutPrefix(table, strings.ToLower(catalog.Name)+".")
		if name := strings.Split(rest, "."); ok && len(name) > 1 {
			region := catalog.RegionOf(name[:len(name)-1])
			return home{table, region, catalog, name}, region != ""
		}
	}
	return home{}, false
}

// catalogSet loads tables, and opens each catalog once.
type catalogSet struct {
	workspace *config.Config
	db        *duck.DB // Its bronze.iceberg_log says which metadata file of a folder is a table's latest.
	open      map[string]*lake.Foreign
	down      map[string]error // Each further try would take as long.
}

func (c *catalogSet) load(ctx context.Context, h home) (table *lake.ForeignTable, err error) {
	name := h.catalog.Name
	if h.catalog.Type == config.MetadataFiles {
		var file string
		err := c.db.QueryRowContext(ctx, "select arg_max(file, (recorded_at, loaded_at, file)) from bronze.iceberg_log where kind = 'state' and table_name = ?", h.table).
			Scan(duck.Optional(&file))
		if err != nil {
			return nil, err
		} else if file == "" {
			return nil, lake.ErrGone
		}
		return lake.OpenTableFile(c.workspace.Path(file), h.catalog.Storage)
	}
	if c.open == nil {
		c.open, c.down = map[string]*lake.Foreign{}, map[string]error{}
	}
	if c.open[name] == nil && c.down[name] == nil {
		if catalog, err := lake.OpenForeign(ctx, c.workspace, h.catalog); err == nil {
			c.open[name] = catalog
		} else {
			c.down[name] = err
		}
	}
	if c.down[name] != nil {
		return nil, c.down[name]
	}
	if table, err = c.open[name].Table(ctx, h.name); errors.Is(err, lake.ErrUnavailable) {
		c.down[name] = err
	}
	return table, err
}

func (c *catalogSet) close() (err error) {
	for _, catalog := range c.open {
		err = errors.Join(err, catalog.Close())
	}
	return err
}

const recordTable = "bronze.verifications"

// tableRecord is the end of one table's part of bronze.verifications.
type tableRecord struct {
	entries []verify.Record
	last    int64
}

// recordDepth is how far back a verification can fall, when later snapshots turn out to be a stranger's.
const recordDepth = 200

func readRecords(ctx context.Context, db *duck.DB, where string) (map[string]tableRecord, error) {
	var (
		table  string
		entry  int64
		record verify.Record
	)
	records := map[string]tableRecord{}
	return records, db.Each(ctx, fmt.Sprintf(`
		select table_name, entry, table_uuid, snapshot_id, committed_at, verified_at, contract_version, snapshot_id is null from %s
		where %s qualify entry > max(entry) over (partition by table_name) - %d order by entry`, recordTable, where, recordDepth),
		[]any{
			&table, &entry, &record.UUID, duck.Optional(&record.Snapshot), duck.Optional(&record.CommittedAt),
			duck.Optional(&record.VerifiedAt), duck.Optional(&record.Version), &record.Withdrawn,
		},
		func() error { records[table] = tableRecord{append(records[table].entries, record), entry}; return nil })
}
