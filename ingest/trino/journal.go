package trino

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"tributary/ingest"
	"tributary/internal/config"
)

// fileBytes bounds what a run reads twice, since it reads a file that has grown from its start.
const fileBytes = 16 << 20

// Journal appends events to files that a source's `queries` names. It only ever
// adds to the end of a file of its own, so runs and other receivers need no lock.
type Journal struct {
	Dir       string
	extension string

	mu   sync.Mutex
	file *os.File // Nil when the next event needs a new one.
	day  string
}

// OpenJournal starts a file at once, so that a run before the first event finds one.
func OpenJournal(workspace *config.Config, source config.Source) (*Journal, error) {
	for _, pattern := range source.Files[events.Key] {
		if j := journalFor(workspace, pattern); j != nil {
			return j, j.begin(time.Now())
		}
	}
	return nil, &config.Error{Cause: fmt.Sprintf(
		"source %s: `queries` names no folder to receive into; add one, such as events/%[1]s", source.Name)}
}

func journalFor(workspace *config.Config, pattern string) *Journal {
	base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	info, err := os.Stat(workspace.Path(pattern))
	if err == nil && info.IsDir() || err != nil && !strings.ContainsAny(rest, ".*?[{") {
		base, rest = pattern, "*"
	}
	for _, extension := range []string{".ndjson", ".jsonl", ".json"} {
		// A pattern that spells out a date would stop matching one day.
		matches := func(year int) bool {
			return doublestar.MatchUnvalidated(rest, ingest.ReceivedName(time.Now().AddDate(year, 0, 0), extension))
		}
		if matches(0) && matches(100) {
			return &Journal{Dir: workspace.Path(base), extension: extension}
		}
	}
	return nil
}

// Append returns once the line is on disk.
func (j *Journal) Append(line []byte, now time.Time) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.hasRoom(now) {
		if err := errors.Join(j.end(), j.begin(now)); err != nil {
			return err
		}
	}
	written, err := j.file.Write(line)
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil && written > 0 {
		return errors.Join(err, j.end()) // A torn line must stay the last of its file.
	}
	return err
}

// hasRoom also notices a file that somebody has moved or deleted.
func (j *Journal) hasRoom(now time.Time) bool {
	if j.file == nil || j.day != dayOf(now) {
		return false
	}
	named, namedErr := os.Stat(j.file.Name())
	open, openErr := j.file.Stat()
	return namedErr == nil && openErr == nil && os.SameFile(named, open) && open.Size() < fileBytes
}

func dayOf(now time.Time) string { return now.UTC().Format(time.DateOnly) }

func (j *Journal) begin(now time.Time) error {
	if err := makeDurable(j.Dir); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(j.Dir, ingest.ReceivedName(now, j.extension)), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if err := syncDir(j.Dir); err != nil {
		return errors.Join(err, file.Close())
	}
	j.file, j.day = file, dayOf(now)
	return nil
}

// makeDurable creates a folder so that it outlasts a power cut.
func makeDurable(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if err := makeDurable(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(parent)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (j *Journal) end() (err error) {
	if j.file != nil {
		err, j.file = j.file.Close(), nil
	}
	return err
}

// Close ends the present file.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.end()
}
