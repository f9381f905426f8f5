package lake

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// seal gives what this run wrote its mode, and waits until it is on the disk, so
// that a power cut can't leave the catalog pointing at files that aren't.
// Files are private, unless the lake's folder has the setgid bit: then its group may read them.
func (w *Writer) seal() error {
	root, err := os.Stat(w.dir)
	if err != nil {
		return err
	}
	fileMode, dirMode := fs.FileMode(0o600), fs.FileMode(0o700)
	if root.Mode()&fs.ModeSetgid != 0 {
		fileMode, dirMode = 0o640, 0o750|fs.ModeSetgid
	}
	modes := map[string]fs.FileMode{}
	// The separator follows a link, which WalkDir wouldn't.
	err = filepath.WalkDir(w.dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasPrefix(entry.Name(), ".") && filepath.Clean(path) != w.dir {
			return fs.SkipDir
		}
		if !entry.IsDir() && !isTableFile(path) {
			return nil
		}
		info, err := entry.Info()
		if err == nil && !info.ModTime().Before(w.started) {
			if modes[path] = fileMode; entry.IsDir() {
				modes[path] = dirMode
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return each(slices.Collect(maps.Keys(modes)), func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_ = file.Chmod(modes[path]) // A mounted volume may have another owner, or no modes.
		return errors.Join(file.Sync(), file.Close())
	})
}
