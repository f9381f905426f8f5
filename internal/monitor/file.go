package monitor

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Encode writes the summary as JSON, with [] for each empty list.
func (s Summary) Encode(out io.Writer) error {
	s.Problems, s.Stages, s.Warnings = list(s.Problems), list(s.Stages), list(s.Warnings)
	s.Totals, s.Stale, s.Overruns = list(s.Totals), list(s.Stale), list(s.Overruns)
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}

// Save writes the summary to a file that only its owner may read.
func (s Summary) Save(path string) error { return Replace(path, s.Encode) }

func list[T any](items []T) []T { return append([]T{}, items...) }

// Replace writes a file that only its owner may read. It leaves readers with the old file or the new one.
func Replace(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
