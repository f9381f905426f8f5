package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tributary/chargeback"
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

// completionTimeout keeps a distant lake from hanging the shell.
const completionTimeout = 2 * time.Second

// addCompletions teaches the shell each command's words, by the names of its flags and arguments.
func addCompletions(cmd *cobra.Command) {
	periods := fromWorkspace(func(ctx context.Context, workspace *config.Config) []string {
		periods, _ := pipeline.Periods(ctx, workspace) // With no lake there are none.
		return periods
	})
	brands := fromWorkspace(func(_ context.Context, workspace *config.Config) []string {
		return append(workspace.BrandNames(), config.Unallocated)
	})
	byFlag := map[string]cobra.CompletionFunc{
		"period": periods,
		"region": fromWorkspace(func(_ context.Context, workspace *config.Config) []string { return workspace.Regions() }),
		"source": fromWorkspace(func(_ context.Context, workspace *config.Config) (names []string) {
			for _, source := range workspace.Sources {
				names = append(names, source.Name)
			}
			return names
		}),
		"dialect": oneOf(dialectNames()...),
		"category": oneOf(chargeback.Query, chargeback.Product, chargeback.Unread, chargeback.Shared,
			chargeback.Staging, chargeback.Idle, chargeback.Overhead, chargeback.TrueUp),
	}
	if first, ok := map[string]cobra.CompletionFunc{"explain": brands, "close": periods, "report": periods}[cmd.Name()]; ok {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return cobra.NoFileCompletions(cmd, args, typed)
			}
			return first(cmd, args, typed)
		}
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		complete := byFlag[flag.Name]
		if choice, ok := flag.Value.(*choice); ok {
			complete = oneOf(choice.allowed...)
		}
		if complete != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // A command's own comes first.
		}
	})
	for _, child := range cmd.Commands() {
		addCompletions(child)
	}
}

func oneOf[T ~string](words ...T) cobra.CompletionFunc {
	var texts []string
	for _, word := range words {
		texts = append(texts, string(word))
	}
	return cobra.FixedCompletions(texts, cobra.ShellCompDirectiveNoFileComp)
}

func fromWorkspace(list func(context.Context, *config.Config) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (words []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Root().Context(), completionTimeout)
		defer cancel()
		if workspace, err := loadWorkspace(cmd); err == nil {
			words = list(ctx, workspace)
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
