package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tributary/internal/config"
)

// Find lists the files that patterns match, relative to the workspace and sorted.
// A folder stands for all files beneath it. Hidden files and exporters' markers,
// such as _SUCCESS, are passed over.
func Find(workspace *config.Config, patterns []string) ([]string, error) {
	var files []string
	for _, pattern := range patterns {
		base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
		if info, err := os.Stat(workspace.Path(pattern)); err == nil && info.IsDir() {
			base, rest = pattern, "*"
		} else if err == nil {
			files = append(files, relative(workspace, pattern))
			continue
		}
		matches, err := doublestar.Glob(os.DirFS(workspace.Path(base)), "{"+rest+","+rest+"/**/*}",
			doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithCaseInsensitive())
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", pattern, err)
		}
		for _, match := range matches {
			if !isHidden(match) {
				files = append(files, relative(workspace, filepath.Join(base, match)))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func isHidden(match string) bool {
	name := filepath.Base(match)
	return strings.Contains("/"+match, "/.") || slices.ContainsFunc(
		[]string{"_SUCCESS", "_committed_", "_started_", "~$"},
		func(marker string) bool { return strings.HasPrefix(name, marker) })
}

// relative gives a file one name however it is reached, and wherever the workspace moves.
func relative(workspace *config.Config, path string) string {
	if inside, err := filepath.Rel(workspace.Dir, workspace.Path(path)); err == nil && filepath.IsLocal(inside) {
		path = inside
	}
	return filepath.ToSlash(filepath.Clean(path))
}
