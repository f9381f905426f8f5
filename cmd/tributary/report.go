package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report [PERIOD]",
		Short: "Write the reports again",
		Long: "Writes a period's pages, workbooks, journals and exports from what is published, or every period's.\n" +
			"A closed period's come from the run that closed it. Prints the path of each period's page.",
		Example: "  tributary report\n  tributary report 2026-03",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var period string
			if len(args) > 0 {
				if period = args[0]; !report.IsPeriod(period) {
					return &config.Error{Cause: fmt.Sprintf("%q is not a period such as 2026-03", period)}
				}
			}
			workspace, err := loadWorkspace(cmd)
			if err != nil {
				return err
			}
			written, err := pipeline.Report(cmd.Context(), workspace, period)
			if err != nil {
				return err
			}
			for _, name := range written {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), filepath.Join(workspace.Reports, name, "index.html")); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
