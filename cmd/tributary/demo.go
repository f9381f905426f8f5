package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"tributary/fixtures"
	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

const mostDemoStatements = 100_000_000

func demoCommand() *cobra.Command {
	options := fixtures.Options{Seed: 1, End: time.Date(2026, time.March, 31, 0, 0, 0, 0, time.UTC)}
	cmd := &cobra.Command{
		Use:     "demo [DIR]",
		Short:   "Write an invented six-brand holding and run it",
		Long:    "Writes a workspace with three months of invented exports into DIR, which must be\nnew or empty (default tributary-demo), and runs it.",
		Example: "  tributary demo\n  tributary demo big --statements 1000000",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, "tributary-demo")[0]
			if options.Statements < fixtures.MinStatements || options.Statements > mostDemoStatements {
				return &config.Error{Cause: fmt.Sprintf("--statements must be between %d and %d", fixtures.MinStatements, mostDemoStatements)}
			}
			if entries, _ := os.ReadDir(dir); len(entries) > 0 {
				return &config.Error{Cause: dir + " is not empty: name a new folder, or use `tributary run` in it"}
			}
			progress, started := startProgress(cmd.ErrOrStderr()), time.Now()
			progress.Began("demo", "writing exports")
			options.BeforeMishap = func(table string) error {
				return verifyTheNightBefore(cmd.Context(), dir, table, options.End, progress)
			}
			summary, err := fixtures.Write(cmd.Context(), dir, options)
			progress.stop(options.End, false)
			if err != nil {
				return fmt.Errorf("write the demo: %w", err)
			}
			progress.Did(pipeline.Step{Lake: "demo", Name: "write", Summary: render.Count(summary.Statements, "statement") + " in " + dir, Took: time.Since(started)})
			workspace, err := config.Load(filepath.Join(dir, config.FileName))
			if err != nil {
				return err
			}
			if err := runPipeline(cmd, workspace, pipeline.Options{AsOf: options.End}, records{}); err != nil {
				return err
			}
			cmd.PrintErrf("\nNext, in %s:\n  tributary query \"select * from gold.reconciliation\"\n  tributary trace net_revenue\n  tributary contract verify daily_sales\n  tributary metric query --metrics net_revenue --by sales.brand\n  tributary status\n", dir)
			return nil
		},
	}
	cmd.Flags().IntVar(&options.Statements, "statements", fixtures.DefaultStatements, "how many statements the brands ran")
	return cmd
}

// verifyTheNightBefore leaves a verified snapshot for readers to keep once the table breaks its contract.
func verifyTheNightBefore(ctx context.Context, dir, table string, lastDay time.Time, observer pipeline.Observer) error {
	workspace, err := config.Load(filepath.Join(dir, config.FileName))
	if err == nil {
		_, _, err = pipeline.Verify(ctx, workspace, pipeline.VerifyOptions{
			Options: pipeline.Options{AsOf: lastDay.AddDate(0, 0, -1), Observer: observer}, Tables: []string{table}, Timeout: pipeline.DefaultQueryTimeout,
		})
	}
	return err
}
