package lake

import (
	"context"
	"fmt"
	"path"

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

// hold adds a snapshot with exactly these files, unless the current one has them.
func (s *store) hold(ctx context.Context, c *change, files []dataFile, summary iceberg.Properties) error {
	head, err := s.version(ctx, c.name, c.next, c.next.CurrentSnapshot())
	if err != nil {
		return err
	}
	missing := make(map[string]dataFile, len(files))
	for _, file := range files {
		// The files of a lake that was moved are recorded again, where they now are.
		if file.recorded == "" || s.place.Remote == nil {
			file.recorded = s.dataLocation(c) + path.Base(file.path)
		}
		missing[file.recorded] = file
	}
	var remove, add []string
	for _, file := range head.files {
		if _, isWanted := missing[file.recorded]; !isWanted {
			remove = append(remove, file.recorded)
		}
		delete(missing, file.recorded)
	}
	if len(remove)+len(missing) == 0 && c.next.CurrentSnapshot() != nil && head.schema.ID == c.next.Schema().ID {
		return nil
	}
	for _, file := range missing {
		if add = append(add, file.recorded); s.place.Remote != nil {
			if err := upload(ctx, c.next, file); err != nil {
				return err
			}
		}
	}
	return c.transact(func(tx *table.Transaction) error {
		if len(remove) == 0 {
			return tx.AddFiles(ctx, add, summary, true)
		}
		return tx.ReplaceDataFiles(ctx, remove, add, summary)
	})
}

func (s *store) dataLocation(c *change) string { return trimmed(c.next.Location()) + "/data/" }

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
