package pipeline

import (
	"context"
	"slices"

	"tributary/ingest/iceberg"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
)

func (r *region) readCatalogs(ctx context.Context) (model.Rows, error) {
	catalogs := slices.DeleteFunc(slices.Clone(r.workspace.Catalogs), func(c config.Catalog) bool {
		return r.Rebuild || !slices.Contains(c.Regions(), r.name)
	})
	reader := iceberg.Reader{Workspace: r.workspace, Region: r.name, Now: r.started, Seen: map[string]bool{}, Kept: map[string]bool{}}
	var (
		catalog, hash, table, kind string
		id                         int64
	)
	err := r.DB.Each(ctx, "select source, content_hash, table_uuid, kind, id from previous.iceberg_log",
		[]any{&catalog, &hash, &table, &kind, &id}, func() error {
			reader.Seen[hash], reader.Kept[iceberg.Key(catalog, table, kind, id)] = true, true
			return nil
		})
	return func(add duck.AddRow) error {
		for _, catalog := range catalogs {
			unreachable, err := reader.Read(ctx, catalog, add)
			if err != nil {
				return err
			}
			if unreachable != nil {
				r.missed(catalog.Name, unreachable)
			}
		}
		return nil
	}, err
}
