package serve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/metric"
	"tributary/internal/metric/answer"
)

// View is a request that an engine answers by itself.
type View struct {
	metric.Request
	Name   string // Dotted, without quotes.
	Engine string // One of `metrics.engines`; it may be empty if there is only one.
}

// SQL creates the view on the snapshots that are verified now. Each row carries what it rests on.
func (v View) SQL(ctx context.Context, workspace *config.Config, metrics *answer.Metrics) (string, error) {
	engine, err := v.engineIn(workspace.Metrics.Engines)
	if err != nil {
		return "", err
	}
	d, path := dialect.Dialect(engine.Engine), strings.Split(v.Name, ".")
	if slices.Contains(path, "") {
		return "", &config.Error{Cause: fmt.Sprintf("%q is not a view's name, such as iceberg.bi.revenue", v.Name)}
	}
	for i, part := range path {
		path[i] = d.Name(part)
	}
	resolved, err := metrics.Resolve(ctx, v.Request)
	if err != nil {
		return "", err
	}
	query, err := metrics.View(resolved, engine.Name)
	if err != nil {
		return "", err
	}
	var (
		snapshots []string
		oldest    dialect.Value
	)
	for _, snapshot := range resolved.Snapshots {
		snapshots = append(snapshots, fmt.Sprintf("%s@%d", snapshot.Table, snapshot.ID))
	}
	if snapshots != nil {
		first := slices.MinFunc(resolved.Snapshots, func(a, b answer.Snapshot) int { return a.CommittedAt.Compare(b.CommittedAt) })
		oldest, err = dialect.Parse(dialect.Instant, first.CommittedAt.Format(time.RFC3339))
	}
	return fmt.Sprintf("CREATE OR REPLACE VIEW %s AS\nSELECT figures.*, %s AS spec_version, %s AS snapshots, %s AS as_of\nFROM (\n%s\n) AS figures",
		strings.Join(path, "."), d.Text(resolved.Version), d.Text(strings.Join(snapshots, " ")), d.Literal(oldest), query), err
}

func (v View) engineIn(engines []config.MetricEngine) (config.MetricEngine, error) {
	var names []string
	for _, engine := range engines {
		if names = append(names, engine.Name); strings.EqualFold(engine.Name, v.Engine) || v.Engine == "" && len(engines) == 1 {
			return engine, nil
		}
	}
	if names == nil {
		return config.MetricEngine{}, &config.Error{Cause: "a view runs on an engine, and `metrics.engines` names none"}
	}
	return config.MetricEngine{}, &config.Error{Cause: "choose an engine with --engine: " + strings.Join(names, ", ")}
}
