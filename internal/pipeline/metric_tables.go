package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/lake"
	"tributary/internal/metric/answer"
)

// OpenMetrics opens the given model files, or the workspace's, over its verified snapshots and the group's published gold.
func OpenMetrics(workspace *config.Config, files ...string) (*answer.Metrics, error) {
	return answer.Open(workspace, answer.Sources{
		Server: func(engine string) ingest.Server { return Engines[engine].(ingest.Server) },
		Pin: func(ctx context.Context, table string) (*answer.Table, error) {
			if answer.IsGold(table) {
				return pinGold(ctx, workspace, table)
			}
			return pinShared(ctx, workspace, table)
		},
	}, files...)
}

// metricProbes tests the sign-in of each of a region's metric engines.
func metricProbes(workspace *config.Config, region string) (probes []Probe) {
	for _, engine := range workspace.Metrics.Engines {
		if engine.Region == region {
			remote := ingest.Remote{Server: Engines[engine.Engine].(ingest.Server), Live: engine.Live}
			probes = append(probes, Probe{Lake: region, Subject: engine.Name, Claim: "accepts the sign-in for metrics", Try: func(ctx context.Context) error {
				return remote.Probe(ctx, &ingest.View{Select: "select 1 as one"})
			}})
		}
	}
	return probes
}

func unverified(reason string) error { return &answer.Refusal{Kind: answer.Unverified, Reason: reason} }

func pinGold(ctx context.Context, workspace *config.Config, table string) (_ *answer.Table, err error) {
	published, err := lake.Open(ctx, Place(workspace, config.Group))
	if errors.Is(err, lake.ErrNoLake) {
		return nil, unverified(table + " is not published yet: see `tributary status`")
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, published.Close()) }()
	if !published.Has(table) {
		return nil, unverified(config.Unknown("published table", table, published.Tables()))
	}
	snapshot, rows, err := published.Pinned(ctx, table)
	pinned := &answer.Table{
		Snapshot: answer.Snapshot{Table: table, Region: config.Group, ID: snapshot.ID, CommittedAt: snapshot.At, VerifiedAt: snapshot.At},
		Columns:  rows.Columns, Run: published.Run(), Rows: func(context.Context) (lake.Rows, error) { return rows, nil },
	}
	return pinned, err
}

func pinShared(ctx context.Context, workspace *config.Config, table string) (*answer.Table, error) {
	verified, err := Verified(ctx, workspace, table)
	if errors.Is(err, ErrNotVerified) {
		return nil, unverified(err.Error())
	} else if err != nil {
		return nil, err
	}
	pinned := &answer.Table{Rows: verified.Rows, Snapshot: answer.Snapshot{
		Table: table, Region: verified.Region, ID: verified.ID, CommittedAt: verified.CommittedAt.UTC(), VerifiedAt: verified.VerifiedAt.UTC(),
	}}
	snapshot, err := verified.table.Snapshot(verified.ID)
	if err != nil {
		return nil, err
	}
	schema := verified.table.SchemaOf(snapshot)
	if verified.IsLatest && schema == verified.table.CurrentSchema {
		pinned.Main = fmt.Sprint(verified.table.Revision)
	}
	if pinned.Columns, err = verified.table.Columns(schema); err != nil {
		return nil, err
	}
	pinned.Personal, err = personalColumns(workspace, verified, pinned.Columns)
	return pinned, err
}

// personalColumns goes by today's contract. If that is not the one which the snapshot met,
// a column that it doesn't list may be a personal one under its former name.
func personalColumns(workspace *config.Config, verified *VerifiedSnapshot, columns []lake.Column) (personal []string, err error) {
	files, err := contractsOnDisk(workspace)
	if err != nil {
		return nil, err
	}
	places := &contract.Places{Workspace: workspace, Sources: namingOf(workspace.Sources), Day: time.Now().UTC().Truncate(24 * time.Hour)}
	covers := slices.DeleteFunc(places.Covers(files), func(c contract.Cover) bool { return !strings.EqualFold(c.Table, verified.Table) })
	for _, column := range columns {
		name := strings.ToLower(column.Name)
		if len(covers) == 0 || slices.ContainsFunc(covers, func(c contract.Cover) bool {
			return slices.Contains(c.Terms.Personal, name) || c.Contract.Version != verified.Version && !slices.Contains(c.Terms.Columns, name)
		}) {
			personal = append(personal, name)
		}
	}
	return personal, nil
}
