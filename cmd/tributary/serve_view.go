package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tributary/internal/metric"
	"tributary/internal/pipeline"
	"tributary/internal/serve"
)

func serveViewCommand() *cobra.Command {
	var (
		view serve.View
		by   []string
	)
	cmd := &cobra.Command{
		Use:   "view NAME",
		Short: "Print a SQL view of metrics, for Looker",
		Long: "The view gives the API's figures on one of `metrics.engines`, from the snapshots that are verified\n" +
			"now. It stays on them, so make it again after each run.",
		Example: "  tributary serve view iceberg.bi.revenue --engine pool --metrics net_revenue --by sales.day:month | trino",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			workspace, err := loadWorkspace(cmd)
			if err != nil {
				return err
			}
			metrics, err := pipeline.OpenMetrics(workspace)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, metrics.Close()) }()
			view.Name = args[0]
			for _, name := range by {
				view.By = append(view.By, metric.ParseGroup(name))
			}
			statement, err := view.SQL(cmd.Context(), workspace, metrics)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), statement+";")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&view.Engine, "engine", "", "the `name` of the metric engine, if there are several")
	cmd.Flags().StringSliceVar(&view.Metrics, "metrics", nil, "the metrics' `names`")
	cmd.Flags().StringSliceVar(&by, "by", nil, "the `dimensions`, as DATASET.FIELD or DATASET.FIELD:GRAIN")
	return cmd
}
