package main

import "github.com/spf13/cobra"

func contractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "contract",
		Short: "Check, draft, compare and verify ODCS data contracts",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(contractLintCommand(), contractInitCommand(), contractDiffCommand(), contractVerifyCommand())
	return cmd
}
