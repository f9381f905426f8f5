package pipeline

import (
	"context"

	"tributary/ingest/iceberg"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
)

func (r *region) readCatalogs(ctx context.Context) (model.Rows, error) {
	readers := map[string]*iceberg.Reader{}
	for _, catalog := range r.workspace.CatalogsIn(r.name) {
		if r.Rebuild {
			break
		}
		reader, err := iceberg.NewReader(ctx, r.DB, r.workspace, catalog, r.name, r.started)
		if err != nil {
			return nil, err
		}
		readers[catalog.Name] = reader
	}
	return func(add duck.AddRow) error {
		for name, reader := range readers {
			unreachable, err := reader.Read(ctx, add)
			if err != nil {
				return err
			}
			if unreachable != nil {
				r.missed(name, unreachable)
			}
		}
		return nil
	}, nil
}

func catalogProbes(workspace *config.Config, region string) (probes []Probe) {
	for _, catalog := range workspace.CatalogsIn(region) {
		probes = append(probes, Probe{Lake: region, Subject: catalog.Name, Claim: "its tables can be listed and loaded", Try: func(ctx context.Context) error {
			return iceberg.Try(ctx, workspace, catalog, region)
		}})
		if len(catalog.Events) > 0 {
			probes = append(probes, Probe{Lake: region, Subject: catalog.Name, Claim: "`events` matches a file", Try: func(context.Context) error {
				_, err := iceberg.FindEvents(workspace, catalog)
				return err
			}})
		}
	}
	return probes
}
