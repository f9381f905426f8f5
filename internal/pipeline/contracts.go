package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/model"
)

type contractVersion struct {
	file, content string
	loadedAt      time.Time
	isCurrent     bool
}

// contractFiles is bronze.contracts.
type contractFiles struct {
	versions []contractVersion
	current  map[string]string // Content by file.
}

// readContracts reads the workspace's contracts. A rebuild that finds none takes bronze's.
func (l *lakeRun) readContracts(ctx context.Context) (files contractFiles, err error) {
	stored, err := l.published(ctx, "bronze.contracts")
	if stored != "" {
		files.versions, err = duck.Collect(ctx, l.DB, "select file, content, loaded_at, is_current from ("+stored+")",
			func(v *contractVersion) []any { return []any{&v.file, &v.content, &v.loadedAt, &v.isCurrent} })
	}
	if err != nil {
		return files, err
	}
	if files.current, err = contractsOnDisk(l.workspace); err != nil {
		return files, err
	}
	if len(files.current) == 0 && len(l.workspace.Contracts) > 0 {
		for _, version := range files.versions {
			if version.isCurrent && l.Rebuild {
				files.current[version.file] = version.content
			}
		}
		exists := func(pattern string) bool { _, err := os.Stat(l.workspace.Path(pattern)); return err == nil }
		if !l.Rebuild && !slices.ContainsFunc(l.workspace.Contracts, exists) {
			return files, &config.Error{Cause: "`contracts` matches no file or folder: " + strings.Join(l.workspace.Contracts, ", ")}
		}
	}
	unseen := maps.Clone(files.current)
	for i, version := range files.versions {
		content, ok := unseen[version.file]
		if files.versions[i].isCurrent = ok && content == version.content; files.versions[i].isCurrent {
			delete(unseen, version.file)
		}
	}
	for file, content := range unseen {
		files.versions = append(files.versions, contractVersion{file, content, l.started, true})
	}
	return files, nil
}

func contractsOnDisk(workspace *config.Config) (map[string]string, error) {
	files, err := ingest.Find(workspace, workspace.Contracts)
	contents := map[string]string{}
	for _, file := range files {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file))) {
			continue
		}
		raw, err := os.ReadFile(workspace.Path(file))
		if err == nil {
			raw, err = io.ReadAll(export.Text(bytes.NewReader(raw)))
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		contents[file] = string(raw)
	}
	return contents, err
}

func (f contractFiles) rows() model.Rows {
	return model.Each(f.versions, func(v contractVersion) []driver.Value {
		hash := sha256.Sum256([]byte(v.content))
		return []driver.Value{v.file, hex.EncodeToString(hash[:]), v.loadedAt, v.content, v.isCurrent}
	})
}

// contractSchemas leaves faults to the group stage, which applies the terms.
func contractSchemas(places *contract.Places, files map[string]string) model.Rows {
	covers := slices.DeleteFunc(places.Covers(files), func(c contract.Cover) bool {
		return c.Table == "" || len(c.Terms.Columns) == 0
	})
	return model.Each(covers, func(c contract.Cover) []driver.Value { return []driver.Value{c.Table, c.Terms.Columns} })
}

// contractTerms fills silver.contracts.
func (l *lakeRun) contractTerms(files map[string]string) model.Compute {
	return func(ctx context.Context) (model.Rows, error) {
		places := &contract.Places{Workspace: l.workspace, Sources: namingOf(l.workspace.Sources), Day: l.AsOf}
		var table string
		err := l.DB.Each(ctx, "select distinct unnest(list_concat(reads, writes)) from aggregates.accesses", []any{&table},
			func() error { places.Know(table); return nil })
		return model.Each(places.Covers(files), func(c contract.Cover) []driver.Value {
			return []driver.Value{
				c.File, c.Line, c.Contract.ID, c.Contract.Version, c.Contract.Status, duck.OrNull(c.Table),
				duck.OrNull(c.Terms.Label.Value), duck.OrNull(c.Brand), c.Mode, duck.OrNull(c.Terms.Region.Value),
				duck.OrNull(c.Terms.Writer.Value), duck.OrNull(c.Terms.DataClass.Value),
				c.Contract.Owners, c.Terms.Columns, c.Terms.Personal, duck.OrNull(c.Problem),
			}
		}), err
	}
}
