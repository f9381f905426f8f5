package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

func closeCommand() *cobra.Command {
	var options pipeline.Options
	cmd := &cobra.Command{
		Use:   "close PERIOD",
		Short: "Freeze a month as it is published",
		Long: "Freezes a month's lines, rates, rules and contracts. Late data for it is then booked\nin the next open month, as a true-up. " +
			"It refuses a month that is not over, has\nestimates or gaps, or is more than 1% unallocated. A month can't be opened again.",
		Example: "  tributary close 2026-03\n  tributary close 2026-03 --accept",
		Args:    cobra.ExactArgs(1),
	}
	accept := cmd.Flags().Bool("accept", false, "close in spite of objections, and record them")
	cmd.Flags().TimeVar(&options.AsOf, "as-of", time.Time{}, []string{time.DateOnly}, "the `date` by which the month must be over (default today, UTC)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		workspace, err := loadWorkspace(cmd)
		if err := errors.Join(checkPeriod(args[0]), err); err != nil {
			return err
		}
		periods, err := withProgress(cmd, options, func(options pipeline.Options) ([]report.Period, error) {
			return pipeline.Close(cmd.Context(), workspace, args[0], *accept, options)
		})
		if errors.Is(err, pipeline.ErrClosed) {
			fmt.Fprintln(cmd.OutOrStdout(), args[0], "is already closed")
			return nil
		}
		if err != nil {
			return err
		}
		return printTotals(cmd.OutOrStdout(), workspace, periods)
	}
	return cmd
}

func checkPeriod(period string) error {
	if _, err := time.Parse("2006-01", period); err != nil {
		return &config.Error{Cause: fmt.Sprintf("%q is not a period such as 2026-03", period)}
	}
	return nil
}
