package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/contract/files"
	"tributary/internal/contract/lint"
	"tributary/internal/contract/review"
)

var errCheckFailed = errors.New("did not pass")

func contractLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint PATH...",
		Short: "Check contracts against ODCS 3.0 to 3.2, with no workspace",
		Long:  "Checks files, and the contracts in and below folders. What the standard forbids is\nan error, and exits 3. A missing term of Tributary's is a warning.",
		Example: `  tributary contract lint contracts
  tributary contract lint --strict --format github contracts/orders.odcs.yaml`,
		Args: cobra.MinimumNArgs(1),
	}
	strict := cmd.Flags().Bool("strict", false, "treat warnings as errors")
	format := addChoice(cmd, "format", "how to print the findings", review.Formats)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var all []files.File
		for _, path := range paths {
			found, err := files.Read(path)
			if err != nil {
				return &config.Error{Cause: err.Error()}
			} else if found == nil {
				return &config.Error{File: path, Cause: "the folder holds no contract"}
			}
			all = append(all, found...)
		}
		return printReview(cmd, lint.Files(all, *strict), format.value)
	}
	return cmd
}

func printReview(cmd *cobra.Command, report review.Report, format string) error {
	if err := report.Print(cmd.OutOrStdout(), format); err != nil || report.Passed {
		return err
	}
	return fmt.Errorf("%s %w", report.Check, errCheckFailed)
}
