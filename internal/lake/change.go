package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// change is what a run does to one table. The catalog hears nothing of it until the commit.
type change struct {
	name string
	base *table.Table // As the catalog has it.
	next *table.Table // With the updates.

	updates []table.Update
	// afterwards must not be seen before the run is published: tags, and expiry.
	afterwards []table.Update
}

func newChange(name string, tbl *table.Table) *change {
	return &change{name: name, base: tbl, next: tbl}
}

func with(tbl *table.Table, metadata table.Metadata, location string) *table.Table {
	return table.New(tbl.Identifier(), metadata, location, tbl.FS, nil)
}

func (c *change) apply(updates ...table.Update) error {
	metadata, err := table.UpdateTableMetadata(c.next.Metadata(), updates, "")
	if err == nil {
		c.next, c.updates = with(c.next, metadata, c.next.MetadataLocation()), append(c.updates, updates...)
	}
	return err
}

func (c *change) transact(work func(*table.Transaction) error) error {
	tx := c.next.NewTransaction()
	if err := work(tx); err != nil {
		return err
	}
	commit, err := tx.TableCommit()
	if err != nil {
		return err
	}
	return c.apply(commit.Updates...)
}

// evolve adds and drops columns. It refuses a change of type, which would lose values.
func (c *change) evolve(want *iceberg.Schema) error {
	var added []iceberg.NestedField
	for _, field := range want.Fields() {
		if have, ok := c.next.Schema().FindFieldByName(field.Name); !ok {
			added = append(added, field)
		} else if duckType(have.Type) != duckType(field.Type) {
			return fmt.Errorf("column %s is %s in the lake, not %s", field.Name, have.Type, field.Type)
		}
	}
	if added == nil && want.NumFields() == c.next.Schema().NumFields() {
		return nil
	}
	return c.transact(func(tx *table.Transaction) error {
		update := tx.UpdateSchema(true, false)
		for _, field := range added {
			update = update.AddColumn([]string{field.Name}, field.Type, field.Doc, false, nil)
		}
		for _, field := range c.next.Schema().Fields() {
			if _, ok := want.FindFieldByName(field.Name); !ok {
				update = update.DeleteColumn([]string{field.Name})
			}
		}
		return update.Commit()
	})
}

// hold adds a snapshot with exactly these files, unless the current one has them. It shares
// no manifest with its parent, which makes it quick to write and plain to expire.
func (s *store) hold(ctx context.Context, c *change, files []dataFile, run string) error {
	wanted := listing{Folder: trimmed(c.next.Location()) + "/data/"}
	var locations []string
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b dataFile) int { return cmp.Compare(a.path, b.path) }) {
		if file.recorded == "" {
			info, err := os.Stat(file.path)
			if err == nil && s.place.Remote != nil {
				err = upload(ctx, c.next, file.path, wanted.Folder+info.Name())
			}
			if err != nil {
				return err
			}
			file.size = info.Size()
		}
		name := filepath.Base(file.path)
		wanted.Files, locations = append(wanted.Files, listedFile{name, file.partition, file.size}), append(locations, wanted.Folder+name)
	}
	encoded, err := json.Marshal(wanted)
	if err != nil {
		return err
	}
	parent := c.next.CurrentSnapshot()
	if parent != nil && parent.Summary.Properties[listingProperty] == string(encoded) && *parent.SchemaID == c.next.Schema().ID {
		return nil
	}
	blank, err := c.blank()
	if err != nil {
		return err
	}
	summary := iceberg.Properties{"tributary.run": run, listingProperty: string(encoded)}
	if err := blank.transact(func(tx *table.Transaction) error { return tx.AddFiles(ctx, locations, summary, true) }); err != nil {
		return err
	}
	snapshot := *blank.next.CurrentSnapshot()
	snapshot.SchemaID = &c.next.Schema().ID
	if parent != nil {
		snapshot.ParentSnapshotID = &parent.SnapshotID
		snapshot.Summary = &table.Summary{Operation: table.OpOverwrite, Properties: snapshot.Summary.Properties}
	}
	return c.apply(table.NewAddSnapshotUpdate(&snapshot), setRef(table.MainBranch, table.BranchRef, snapshot.SnapshotID))
}

// blank is the table with no rows, and with every column that it ever had, as iceberg-go
// refuses to list a file that has a dropped one.
func (c *change) blank() (*change, error) {
	var updates []table.Update
	if c.next.CurrentSnapshot() != nil {
		updates = append(updates, table.NewRemoveSnapshotRefUpdate(table.MainBranch))
	}
	fields := c.next.Schema().Fields()
	for _, schema := range c.next.Metadata().Schemas() {
		for _, field := range schema.Fields() {
			if !slices.ContainsFunc(fields, func(f iceberg.NestedField) bool { return f.ID == field.ID }) {
				field.Name = fmt.Sprint(field.Name, "_dropped_", field.ID)
				fields = append(fields, field)
			}
		}
	}
	if len(fields) > c.next.Schema().NumFields() {
		updates = append(updates, table.NewAddSchemaUpdate(iceberg.NewSchema(math.MaxInt32, fields...)), table.NewSetCurrentSchemaUpdate(-1))
	}
	blank := newChange(c.name, c.next)
	if updates == nil {
		return blank, nil
	}
	return blank, blank.apply(updates...)
}

// tag moves a tag once the run is published.
func (c *change) tag(name string, snapshot int64) {
	if tagged := c.next.SnapshotByName(name); tagged == nil || tagged.SnapshotID != snapshot {
		c.afterwards = append(c.afterwards, setRef(name, table.TagRef, snapshot))
	}
}

func setRef(name string, kind table.RefType, snapshot int64) table.Update {
	return table.NewSetSnapshotRefUpdate(name, snapshot, kind, 0, 0, 0)
}

// refOf returns nil for a branch or tag that a table doesn't have.
func refOf(metadata table.Metadata, name string) *int64 {
	if snapshot := metadata.SnapshotByName(name); snapshot != nil {
		return &snapshot.SnapshotID
	}
	return nil
}
