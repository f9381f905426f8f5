package lake

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
)

var (
	// ErrNoCatalog says that a table was read from a metadata file, so nothing can commit to it.
	ErrNoCatalog = errors.New("a catalog of `type: files` can't be tagged")
	// ErrRaced says that the tag, the schema or the table itself changed after the table was loaded.
	ErrRaced = errors.New("the table changed meanwhile")
)

// Tag points a tag at a snapshot, provided that the table is the one that was loaded and that its
// schema and that tag are as they then were. Commits of data made meanwhile are kept.
func (t *ForeignTable) Tag(ctx context.Context, name string, snapshot int64) error {
	return t.moveTag(ctx, name, &snapshot, setRef(name, table.TagRef, snapshot))
}

// Untag removes a tag, on the same conditions.
func (t *ForeignTable) Untag(ctx context.Context, name string) error {
	return t.moveTag(ctx, name, nil, table.NewRemoveSnapshotRefUpdate(name))
}

func (t *ForeignTable) moveTag(ctx context.Context, name string, to *int64, updates ...table.Update) error {
	if t.catalog == nil {
		return ErrNoCatalog
	}
	metadata := t.table.Metadata()
	requirements := []table.Requirement{
		table.AssertTableUUID(metadata.TableUUID()), table.AssertCurrentSchemaID(t.CurrentSchema),
		table.AssertRefSnapshotID(name, refOf(metadata, name)),
	}
	const attempts = 5
	for now, attempt := t, 1; ; attempt++ {
		err := now.commit(ctx, requirements, updates)
		if err == nil {
			return nil
		}
		// The commit may have been made though its answer was lost.
		var loadErr error
		if now, loadErr = t.catalog.Table(ctx, t.table.Identifier()); loadErr != nil {
			return errors.Join(err, loadErr)
		}
		if now.UUID == t.UUID && reflect.DeepEqual(refOf(now.table.Metadata(), name), to) {
			return nil
		}
		for _, requirement := range requirements {
			if broken := requirement.Validate(now.table.Metadata()); broken != nil {
				return fmt.Errorf("%w: %w", ErrRaced, broken)
			}
		}
		if attempt == attempts || !errors.Is(err, table.ErrCommitFailed) {
			return err
		}
	}
}

func (t *ForeignTable) commit(ctx context.Context, requirements []table.Requirement, updates []table.Update) error {
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	defer cancel()
	if t.catalog.db != nil {
		return t.commitSQL(ctx, updates)
	}
	return t.catalog.signedIn(ctx, func(server catalog.Catalog) error {
		_, _, err := server.CommitTable(ctx, t.table.Identifier(), requirements, updates)
		return err
	})
}

// commitSQL needs no requirements: it succeeds only if nothing at all has changed.
func (t *ForeignTable) commitSQL(ctx context.Context, updates []table.Update) (err error) {
	metadata, err := table.UpdateTableMetadata(t.table.Metadata(), updates, t.row.location)
	if err != nil {
		return err
	}
	// Beside the last one, and not under the recorded location, which a copied warehouse mustn't write to.
	file := t.table.MetadataLocation()
	file = file[:len(file)-len(filepath.Base(file))] + nextMetadataName(file)
	if err := putMetadata(ctx, with(t.table, metadata, file)); err != nil {
		return err
	}
	if isLocal(file) {
		if file, err = filepath.Abs(file); err != nil {
			return err
		}
		file = location(file)
	}
	db := t.catalog.db
	if t.catalog.file != "" {
		if db, err = openSQLite(t.catalog.file, sqliteWriting); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
	}
	result, err := db.ExecContext(ctx, movePointer, t.row.catalog, t.row.namespace, t.row.name, file, t.row.location)
	if err != nil {
		return err
	}
	if moved, err := result.RowsAffected(); err != nil || moved == 1 {
		return err
	}
	return table.ErrCommitFailed
}
