package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/contract/diff"
	"tributary/internal/contract/files"
	"tributary/internal/contract/review"
	"tributary/internal/pipeline"
)

func contractDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Find the changes to contracts that would break their readers",
		Long: "Compares files, folders, or git's REF:PATH. A REF alone takes the other side's path.\n" +
			"Exits 3 on a breaking change without a new major version. In a workspace, it also\nnames the tables, contracts and brands that would break.",
		Example: `  tributary contract diff orders-1.yaml orders-2.yaml
  tributary contract diff origin/main contracts --format github
  tributary contract diff v1:contracts v2:contracts`,
		Args: cobra.ExactArgs(2),
	}
	format := addChoice(cmd, "format", "how to print the changes", review.Formats)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sides, err := files.Pair(cmd.Context(), args[0], args[1])
		if err != nil {
			return &config.Error{Cause: err.Error()}
		} else if sides[0] == nil && sides[1] == nil {
			return &config.Error{Cause: "neither side holds a contract"}
		}
		report := diff.Files(sides[0], sides[1])
		_, absent := os.Stat(cmd.Flag("config").Value.String())
		if absent == nil && slices.ContainsFunc(report.Findings, func(f review.Finding) bool { return f.Change != nil && f.Breaking }) {
			// The verdict needs no workspace, so one that can't be read is only a warning.
			workspace, err := loadWorkspace(cmd)
			if err == nil {
				err = pipeline.AddImpact(cmd.Context(), workspace, sides[0], report.Findings)
			}
			warnOf(cmd, "impact", err)
		}
		return printReview(cmd, report, format.value)
	}
	return cmd
}
