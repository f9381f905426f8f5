package pipeline

import (
	"context"
	"encoding/json"
	"errors"

	"tributary/internal/model"
	"tributary/openmetadata"
)

// lastRuns reads each lake's log and not gold.checks, which a stopped run never reaches.
func (g *goldReader) lastRuns(ctx context.Context) (err error) {
	db, err := OpenStatus(ctx, g.workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var (
		stage  openmetadata.Stage
		status string
		checks []byte
	)
	g.Complete = true
	return db.Each(ctx, `
		select lake, started_at, finished_at, status, checks from runs
		qualify row_number() over (partition by lake order by started_at desc) = 1 order by lake`,
		[]any{&stage.Lake, &stage.Started, &stage.Finished, &status, &checks}, func() error {
			stage.Succeeded = status != Stopped && status != Failed
			g.Stages, g.Complete = append(g.Stages, stage), g.Complete && stage.Succeeded
			var results []model.Result
			if err := json.Unmarshal(checks, &results); err != nil {
				return err
			}
			for _, result := range results {
				table := g.ownTable(result.Model)
				g.Table(table)
				g.Checks = append(g.Checks, openmetadata.Check{
					Table: table, Lake: stage.Lake, Name: result.Name, Claim: result.Claim,
					Blocking: result.Blocking, Failures: result.Failures, At: stage.Started,
				})
			}
			return nil
		})
}
