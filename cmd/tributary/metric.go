package main

import "github.com/spf13/cobra"

func metricCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "metric", Short: "Compile, query and compare metrics"}
	cmd.AddCommand(metricConformCommand())
	return cmd
}
