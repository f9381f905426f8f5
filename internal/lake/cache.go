package lake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
)

// DuckDB reads only local files, so a remote lake's are copied into this folder.
// A data file never changes, so a copy is good for as long as it is there.
const (
	cacheDir = "cache"
	// cacheLife is how long a copy that nothing reads is kept.
	cacheLife = 48 * time.Hour
)

// fetch makes a version readable on this machine.
func (s *store) fetch(ctx context.Context, name string, tbl *table.Table, version Version) error {
	if s.place.Remote == nil {
		return nil
	}
	dir := filepath.Join(s.tableDir(name), "data")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	now := time.Now()
	err := each(version.files, func(file dataFile) error {
		if info, err := os.Stat(file.path); err == nil && info.Size() == file.size {
			return os.Chtimes(file.path, now, now)
		}
		return download(ctx, tbl, file)
	})
	if err != nil {
		return fmt.Errorf("fetch %s from %s: %w", name, s.place, err)
	}
	return sweep(icebergio.LocalFS{}, dir, func(_ string, changed time.Time) bool { return now.Sub(changed) > cacheLife })
}

func download(ctx context.Context, tbl *table.Table, file dataFile) (err error) {
	storage, err := tbl.FS(ctx)
	if err != nil {
		return err
	}
	from, err := storage.Open(file.recorded)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := os.CreateTemp(filepath.Dir(file.path), "*.part")
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Sync(), to.Close()); err != nil {
		return errors.Join(err, os.Remove(to.Name()))
	}
	return os.Rename(to.Name(), file.path)
}

func upload(ctx context.Context, tbl *table.Table, path, location string) (err error) {
	storage, err := tbl.FS(ctx)
	if err != nil {
		return err
	}
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := storage.(icebergio.WriteFileIO).Create(location)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, from.Sync(), to.Close())
}
