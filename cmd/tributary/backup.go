package main

import (
	"context"

	"github.com/spf13/cobra"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

func backupCommand() *cobra.Command {
	return copying(pipeline.Backup, &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy the lakes into a new folder",
		Long: "Copies each lake's published run and closed months into DIR/NAME. It is safe during a run.\n" +
			"A region's copy holds its personal data, so keep it in that region.",
		Example: "  tributary backup /backups/2026-03-31\n  tributary backup --region eu /backups/eu/2026-03-31",
	})
}

func restoreCommand() *cobra.Command {
	return copying(pipeline.Restore, &cobra.Command{
		Use:     "restore DIR",
		Short:   "Copy a backup into empty lakes",
		Long:    "Copies a backup to wherever the configuration puts the lakes. It replaces nothing.",
		Example: "  tributary restore /backups/2026-03-31 && tributary report",
	})
}

func copying(copyLakes func(context.Context, *config.Config, string, pipeline.Options) error, cmd *cobra.Command) *cobra.Command {
	var options pipeline.Options
	addScope(cmd, &options)
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		workspace, err := loadScope(cmd, options)
		if err != nil {
			return err
		}
		_, err = withProgress(cmd, options, func(options pipeline.Options) ([]report.Period, error) {
			return nil, copyLakes(cmd.Context(), workspace, args[0], options)
		})
		return err
	}
	return cmd
}
