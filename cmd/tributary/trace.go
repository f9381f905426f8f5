package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/trace"
)

func traceCommand() *cobra.Command {
	var options trace.Options
	cmd := &cobra.Command{
		Use:   "trace TABLE[.COLUMN]",
		Short: "Show where a table or column comes from, or what depends on it",
		Long:  "Follows lineage upstream. With --downstream it also lists the tables, contracts\nand brands that depend on it. The leading parts of a name may be left out.",
		Example: `  tributary trace lakehouse.holding.net_revenue
  tributary trace raw.customers.email --downstream
  tributary trace gold.chargeback --format mermaid`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&options.Downstream, "downstream", false, "follow what is built from it")
	cmd.Flags().BoolVar(&options.Indirect, "indirect", false, "also show columns that only join, filter, group or sort")
	depth := cmd.Flags().Uint16("depth", 0, "stop after this many steps")
	format := addChoice(cmd, "format", "how to print the lineage", trace.Formats)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		workspace, err := loadWorkspace(cmd)
		if err != nil {
			return err
		}
		gold, err := pipeline.OpenReader(cmd.Context(), workspace, config.Group, trace.Tables)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, gold.Close()) }()
		options.Depth = int(*depth)
		found, err := trace.Follow(cmd.Context(), gold, args[0], options)
		if err != nil {
			return err
		}
		return found.Print(cmd.OutOrStdout(), format.value)
	}
	return cmd
}
