package lake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Stamp changes with each commit to the embedded lake in a folder, and costs no more than a stat.
func Stamp(dir string) string {
	info, err := os.Stat(filepath.Join(dir, catalogFile))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), "/", info.Size(), " ")
}

// Pinned returns a table as the record has it: its snapshot's id and time, and its rows.
func (l *Lake) Pinned(ctx context.Context, name string) (Snapshot, Rows, error) {
	tbl, version, err := l.published(ctx, name)
	if err != nil {
		return Snapshot{}, Rows{}, err
	}
	snapshot := tbl.CurrentSnapshot()
	if name != l.place.RunsTable {
		snapshot = tbl.SnapshotByID(l.record.Snapshots[name])
	}
	return Snapshot{ID: snapshot.SnapshotID, At: time.UnixMilli(snapshot.TimestampMs).UTC()},
		Rows{Select: version.Select(), Files: version.Paths(), Columns: columnsOf(version.schema.Fields())},
		l.fetch(ctx, name, tbl, version)
}
