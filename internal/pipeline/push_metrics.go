package pipeline

import (
	"context"
	"errors"
	"slices"

	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/openmetadata"
)

// metrics leaves out those that can't be compiled.
func (g *goldReader) metrics(context.Context) (err error) {
	if len(g.workspace.Metrics.Models) == 0 {
		return nil
	}
	metrics, err := OpenMetrics(g.workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, metrics.Close()) }()
	for _, model := range metrics.Models() {
		for _, m := range model.Metrics {
			if m.Refused == nil {
				g.Metrics = append(g.Metrics, openmetadata.Metric{
					Name: m.Name, Description: m.Description, Expression: m.Expression, Currency: m.Currency, Columns: g.columnsRead(metrics, m),
				})
			}
		}
	}
	return nil
}

func (g *goldReader) columnsRead(metrics *answer.Metrics, m *metric.Metric) map[string][]string {
	pushedName := func(table string) string {
		if answer.IsGold(table) {
			return g.ownTable(table)
		}
		return table
	}
	columns := map[string][]string{}
	for _, name := range m.Tables {
		for _, table := range metrics.Tables(name) {
			g.Table(pushedName(table))
			columns[pushedName(table)] = nil
		}
	}
	for _, source := range m.Sources {
		for _, stored := range metrics.Stored(source) {
			name := pushedName(stored.Table)
			if stored.Column != openmetadata.Star && !slices.Contains(columns[name], stored.Column) {
				addColumn(g.Table(name), stored.Column)
				columns[name] = append(columns[name], stored.Column)
			}
		}
	}
	return columns
}
