package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	manifestFile = ".manifest.json"
	stageFolder  = ".stage"
)

// manifest lists the files of a period that are ours, so that people's own are never removed.
type manifest struct {
	ClosedAt time.Time `json:"closed_at,omitzero"`
	Figures  string    `json:"figures,omitempty"`
	Files    []string  `json:"files"`
	Checksum uint32    `json:"checksum"` // The sum of each file's, so that their order doesn't matter.
}

// Folder is the reports folder. No name or link leads out of it.
// Only one may be open on a folder at a time.
type Folder struct {
	// Figures, if set, tells the figures that are about to be written from all others.
	Figures string

	root *os.Root

	mutex   sync.Mutex
	staged  []string            // Each waits in the stage folder under its index.
	periods map[string]manifest // As they will be.
}

// OpenFolder creates the folder if need be, and clears what a killed process has staged.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	if err := root.RemoveAll(stageFolder); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &Folder{root: root, periods: map[string]manifest{}}, nil
}

// Close drops what is staged and not committed.
func (f *Folder) Close() error { return errors.Join(f.root.RemoveAll(stageFolder), f.root.Close()) }

// Has reports whether all of a period's files are as they were written, and are of its close or of these figures.
func (f *Folder) Has(p *Period) bool {
	written := f.manifest(p.Name)
	return (p.IsClosed() || f.Figures != "" && written.Figures == f.Figures) && written.ClosedAt.Equal(p.ClosedAt) && f.isIntact(p.Name, written)
}

func (f *Folder) isIntact(period string, written manifest) bool {
	var sum uint32
	for _, name := range written.Files {
		content, err := f.root.ReadFile(path.Join(period, name))
		if err != nil {
			return false
		}
		sum += checksum(name, content)
	}
	return sum == written.Checksum
}

func checksum(name string, content []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(name)), crc32.IEEETable, content)
}

// manifest takes a missing or damaged one as empty, which at worst leaves an old file.
func (f *Folder) manifest(period string) (m manifest) {
	if content, err := f.root.ReadFile(path.Join(period, manifestFile)); err != nil || json.Unmarshal(content, &m) != nil {
		return manifest{}
	}
	m.Files = keep(m.Files, fs.ValidPath)
	return m
}

// stage puts a file beside the reports, unless it is there already.
func (f *Folder) stage(period, name string, content []byte) error {
	target := path.Join(period, name)
	old, err := f.root.ReadFile(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err // Such as a folder in its place, which would stop Commit halfway.
	}
	isNew := err != nil || !bytes.Equal(old, content)

	f.mutex.Lock()
	if written := f.periods[period]; name != manifestFile {
		written.Files = append(written.Files, name)
		written.Checksum += checksum(name, content)
		f.periods[period] = written
	}
	index := len(f.staged)
	if isNew {
		f.staged = append(f.staged, target)
	}
	f.mutex.Unlock()

	if !isNew {
		return nil
	}
	if err := errors.Join(f.root.MkdirAll(stageFolder, 0o755), f.root.MkdirAll(path.Dir(target), 0o755)); err != nil {
		return err
	}
	return f.root.WriteFile(stagedName(index), content, 0o644)
}

func stagedName(index int) string { return fmt.Sprint(stageFolder, "/", index) }

// Commit moves every staged file into place, and removes the reports of brands
// that are gone and of periods that aren't among all.
func (f *Folder) Commit(all []*Period) error {
	entries, err := fs.ReadDir(f.root.FS(), ".")
	if err != nil {
		return err
	}
	var stale []string
	for _, entry := range entries {
		period := entry.Name()
		current, isStaged := f.periods[period]
		isGone := IsPeriod(period) && !slices.ContainsFunc(all, func(p *Period) bool { return p.Name == period })
		if !isStaged && !isGone {
			continue
		}
		old := f.manifest(period)
		if isGone && old.Files != nil {
			old.Files = append(old.Files, manifestFile)
		}
		for _, name := range old.Files {
			if !slices.Contains(current.Files, name) {
				stale = append(stale, path.Join(period, name))
			}
		}
	}
	// Manifests move last, so that a period counts as written only once it is.
	for _, period := range slices.Sorted(maps.Keys(f.periods)) {
		slices.Sort(f.periods[period].Files)
		content, err := json.MarshalIndent(f.periods[period], "", "  ")
		if err := errors.Join(err, f.stage(period, manifestFile, content)); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if err := f.remove(name); err != nil {
			return err
		}
	}
	for index, target := range f.staged {
		if err := errors.Join(f.root.MkdirAll(path.Dir(target), 0o755), f.root.Rename(stagedName(index), target)); err != nil {
			return err
		}
	}
	return nil
}

// remove also takes away the folders that it leaves empty.
func (f *Folder) remove(name string) error {
	if err := f.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "." && f.root.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`)

// fileName escapes what a file system could take for more than a name.
func fileName(brand string) string {
	const longest = 120
	var name strings.Builder
	for i, r := range brand {
		switch {
		case name.Len() > longest:
			hash := sha256.Sum256([]byte(brand))
			return fmt.Sprintf("%s~%x", name.String(), hash[:6])
		case (unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("_- &", r)) && (i > 0 || !windowsDevice.MatchString(brand)):
			name.WriteRune(r)
		default:
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&name, "%%%02X", b)
			}
		}
	}
	return name.String()
}
