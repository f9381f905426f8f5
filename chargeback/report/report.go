// Package report writes a CSV file per brand and period.
package report

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"tributary/chargeback"
	"tributary/internal/render"
)

const header = "period,source,brand,category,table_name,item,amount,currency\n"

// Period is one month's lines.
type Period struct {
	Name     string // YYYY-MM.
	Currency string
	Lines    []chargeback.Line
}

// Write makes dir/PERIOD/BRAND.csv for every brand, with or without lines, and
// removes the reports of brands and periods that are gone. All files are written
// before the first is moved into place.
func Write(dir string, brands []string, periods []Period) (err error) {
	files := map[string][]byte{}
	for _, period := range periods {
		if err := period.addFiles(brands, files); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	stage, err := os.MkdirTemp(dir, ".stage")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	for name, content := range files {
		if old, _ := os.ReadFile(filepath.Join(dir, name)); bytes.Equal(old, content) {
			files[name] = nil
			continue
		}
		err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(stage, name)), 0o755), os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		if err := errors.Join(err, os.WriteFile(filepath.Join(stage, name), content, 0o644)); err != nil {
			return err
		}
	}
	for name, content := range files {
		if content != nil {
			if err := os.Rename(filepath.Join(stage, name), filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return removeStale(dir, files)
}

func (p Period) addFiles(brands []string, files map[string][]byte) error {
	rows := map[string][][]string{}
	for _, brand := range brands {
		rows[brand] = nil
	}
	for _, line := range p.Lines {
		rows[line.Brand] = append(rows[line.Brand], []string{
			p.Name, render.SpreadsheetText(line.Source), render.SpreadsheetText(line.Brand), string(line.Category),
			render.SpreadsheetText(line.Table), render.SpreadsheetText(line.Item), line.Amount.StringFixed(2), p.Currency,
		})
	}
	for brand, records := range rows {
		content := bytes.NewBufferString(header)
		if err := csv.NewWriter(content).WriteAll(records); err != nil {
			return err
		}
		files[filepath.Join(p.Name, fileName(brand))] = content.Bytes()
	}
	return nil
}

// fileName escapes what a file system could take for more than a name.
func fileName(brand string) string {
	var name strings.Builder
	for _, r := range brand {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_- &", r) {
			name.WriteRune(r)
		} else {
			fmt.Fprintf(&name, "%%%02X", r)
		}
	}
	return name.String() + ".csv"
}

// removeStale knows a report by its header and its rows' brand, so that people's own files stay.
func removeStale(dir string, current map[string][]byte) error {
	names, err := fs.Glob(os.DirFS(dir), "[0-9][0-9][0-9][0-9]-[0-9][0-9]/*.csv")
	for _, name := range names {
		if _, ok := current[filepath.FromSlash(name)]; ok {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(dir, name))
		rows, ours := bytes.CutPrefix(content, []byte(header))
		if first, _ := csv.NewReader(bytes.NewReader(rows)).Read(); len(first) > 2 {
			ours = ours && fileName(strings.TrimPrefix(first[2], "'")) == filepath.Base(name)
		}
		if ours {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}
