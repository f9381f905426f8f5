package iceberg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/lake"
)

// CurrentColumns returns a table's present schema. The error is lake.ErrGone if the catalog has no such table.
func CurrentColumns(ctx context.Context, workspace *config.Config, c config.Catalog, name []string) (_ []lake.Column, err error) {
	var table *lake.ForeignTable
	if c.Type == config.MetadataFiles {
		table, err = scope{workspace: workspace, catalog: c}.latestFile(name)
	} else {
		catalog, openErr := lake.OpenForeign(ctx, workspace, c)
		if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, catalog.Close()) }()
		table, err = catalog.Table(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	return table.Columns(table.CurrentSchema)
}

func (s scope) latestFile(name []string) (latest *lake.ForeignTable, err error) {
	files, err := s.metadataFiles()
	for _, file := range files {
		table, err := lake.OpenTableFile(s.workspace.Path(file), nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if slices.EqualFunc(nameFromLocation(table.Location), name, strings.EqualFold) && (latest == nil || !table.UpdatedAt.Before(latest.UpdatedAt)) {
			latest = table
		}
	}
	if err == nil && latest == nil {
		err = lake.ErrGone
	}
	return latest, err
}
