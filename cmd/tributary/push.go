package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"tributary/internal/pipeline"
	"tributary/internal/render"
	"tributary/openmetadata"
)

func pushCommand() *cobra.Command {
	var options pipeline.PushOptions
	cmd := &cobra.Command{
		Use:   "push",
		Short: "Send the published lineage, usage, cost and contracts to OpenMetadata",
		Long:  "Sends what OpenMetadata lacks, as `run` does last. It is safe to repeat, and resumes a push that failed.",
		Example: `  tributary push --dry-run
  tributary push`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := loadWorkspace(cmd)
			if err != nil {
				return err
			}
			progress := startProgress(cmd.ErrOrStderr())
			options.Observer = progress
			report, err := pipeline.Push(cmd.Context(), workspace, options)
			progress.stop(time.Time{}, false)
			if !options.DryRun {
				return err
			}
			return errors.Join(err, printPlan(cmd.OutOrStdout(), report))
		},
	}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print what would be written, dropped and skipped, and write nothing")
	return cmd
}

func printPlan(out io.Writer, report openmetadata.Report) error {
	lines := bufio.NewWriter(out)
	line := func(verb, text string) { fmt.Fprintf(lines, "%-6s  %s\n", verb, render.Printable(text)) }
	for _, change := range report.Changes {
		line(change.Verb, fmt.Sprintf("%-15s  %s", change.Kind, change.Subject))
	}
	for _, mapping := range report.Dropped {
		line("drop", mapping)
	}
	for _, skipped := range report.Skipped {
		line("skip", skipped)
	}
	return lines.Flush()
}
