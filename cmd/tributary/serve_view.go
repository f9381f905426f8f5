package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tributary/internal/pipeline"
	"tributary/internal/serve"
)

func serveViewCommand() *cobra.Command {
	var (
		view  serve.View
		flags *metricFlags
	)
	cmd := &cobra.Command{
		Use:   "view NAME",
		Short: "Print a SQL view of metrics, for Looker",
		Long: "The view gives the API's figures on one of `metrics.engines`, from the snapshots that are verified\n" +
			"now. It stays on them, so make it again after each run.",
		Example: "  tributary serve view iceberg.bi.revenue --engine pool --metrics net_revenue --by sales.day:month | trino",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			view.Name = args[0]
			if view.Request, err = flags.request(); err != nil {
				return err
			}
			workspace, err := loadWorkspace(cmd)
			if err != nil {
				return err
			}
			var files []string
			if flags.file != "" {
				files = []string{flags.file}
			}
			metrics, err := pipeline.OpenMetrics(workspace, files...)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, metrics.Close()) }()
			statement, err := view.SQL(cmd.Context(), workspace, metrics)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), statement+";")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&view.Engine, "engine", "", "the `name` of the metric engine, if there are several")
	flags = addMetricFlags(cmd, "metrics")
	return cmd
}
