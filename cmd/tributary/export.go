package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/openlineage"
	"tributary/internal/pipeline"
)

func exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print the published lineage as OpenLineage events",
		Long:    "Prints one OpenLineage run event per line, for each table that has lineage.",
		Example: "  tributary export > lineage.ndjson",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			workspace, err := loadWorkspace(cmd)
			if err != nil {
				return err
			}
			gold, err := pipeline.OpenReader(cmd.Context(), workspace, config.Group, openlineage.Tables)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, gold.Close()) }()
			return openlineage.Names{Workspace: workspace}.Export(cmd.Context(), gold, cmd.OutOrStdout())
		},
	}
}
