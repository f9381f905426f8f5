// Package files finds contract files, on disk and in git.
package files

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tributary/ingest/export"
	"tributary/internal/contract"
)

// File is a contract file's name and text.
type File struct {
	Path    string // As it would be named from the current folder.
	Within  string // Below the folder that was asked for. Empty for a file asked for by name.
	Content string
}

// Read returns a file, or the contracts in and below a folder.
func Read(path string) (found []File, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		content, err := readFile(path)
		return []File{{Path: path, Content: content}}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(within string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && within != "." && isHidden(within):
			return fs.SkipDir
		case entry.IsDir() || !mayBeContract(within):
			return nil
		}
		file := File{Path: filepath.Join(path, within), Within: within}
		if file.Content, err = readFile(file.Path); file.isContract() {
			found = append(found, file)
		}
		return err
	})
	return found, err
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return text(file)
}

// text reads just past the limit on size, which the parser then reports.
func text(r io.Reader) (string, error) {
	var content bytes.Buffer
	_, err := content.ReadFrom(io.LimitReader(export.Text(r), contract.MaxBytes+1))
	return content.String(), err
}

func isHidden(within string) bool { return strings.Contains("/"+within, "/.") }

func mayBeContract(within string) bool {
	return !isHidden(within) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(within)))
}

var signOfContract = regexp.MustCompile(`(?i)\bkind["']?\s*:\s*["']?DataContract|\bapiVersion["']?\s*:\s*["']?v?3\.|(?m)^(?:schema:\s*(?:#.*\s*)*[-\[]|slaProperties:)`)

// isContract tells contracts from the other YAML in a folder. It goes by the text, since a broken one must not be passed over.
func (f File) isContract() bool {
	return strings.Contains(strings.ToLower(f.Within), ".odcs.") || strings.TrimSpace(f.Content) == "" || signOfContract.MatchString(f.Content)
}
