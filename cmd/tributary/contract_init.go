package main

import (
	"github.com/spf13/cobra"

	"tributary/internal/contract/draft"
	"tributary/internal/pipeline"
)

func contractInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init TABLE",
		Short:   "Print a first contract for a table",
		Long:    "Drafts a contract from an Iceberg table's schema, or from the columns that the runs\nhave learned of a source's table. After a run, leading parts of the name may be left out.",
		Example: "  tributary contract init lakehouse.holding.net_revenue > net_revenue.odcs.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := loadWorkspace(cmd)
			if err != nil {
				return err
			}
			table, err := pipeline.DescribeTable(cmd.Context(), workspace, args[0])
			if err != nil {
				return err
			}
			return draft.Write(cmd.OutOrStdout(), table)
		},
	}
}
