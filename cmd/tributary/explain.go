package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/explain"
	"tributary/internal/pipeline"
)

func explainCommand() *cobra.Command {
	var filter explain.Filter
	cmd := &cobra.Command{
		Use:   "explain BRAND|TABLE",
		Short: "Show why a brand, a line or a table costs what it does",
		Long:  "Follows the money from the bill through pools, statements and tables to the brand,\nwith the rule at each step. Users and SQL show only where the region's lake can be read.",
		Example: `  tributary explain fjell
  tributary explain fjell --period 2026-02 --category shared --table holding.net_revenue
  tributary explain holding.net_revenue`,
		Args: cobra.ExactArgs(1),
	}
	period := cmd.Flags().String("period", "", "the month, as YYYY-MM (default the latest)")
	cmd.Flags().StringVar(&filter.Source, "source", "", "only a brand's lines from this source")
	cmd.Flags().StringVar(&filter.Category, "category", "", "only a brand's lines of this category")
	cmd.Flags().StringVar(&filter.Table, "table", "", "only a brand's lines for this table")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		workspace, err := loadWorkspace(cmd)
		if err != nil {
			return err
		}
		e := &explain.Explainer{Out: cmd.OutOrStdout(), Mask: pipeline.MaskedName}
		if e.Gold, e.Period, err = openPeriod(ctx, workspace, *period); err != nil {
			return err
		}
		regions := map[string]*duck.DB{config.Group: e.Gold}
		defer func() {
			for _, db := range regions {
				if db != nil {
					err = errors.Join(err, db.Close())
				}
			}
		}()
		e.Region = func(name string) *duck.DB {
			if _, tried := regions[name]; !tried {
				regions[name], _ = pipeline.OpenReader(ctx, workspace, name, explain.RegionTables) // No access is no fault.
			}
			return regions[name]
		}
		return e.Explain(ctx, args[0], filter)
	}
	return cmd
}

// openPeriod opens the group's tables for a period, or the latest: a closed one's as they were at its close.
func openPeriod(ctx context.Context, workspace *config.Config, period string) (*duck.DB, string, error) {
	gold, err := pipeline.OpenReader(ctx, workspace, config.Group, explain.Tables)
	if err != nil {
		return nil, "", err
	}
	var periods, closed []string
	err = gold.QueryRowContext(ctx, "select list(distinct period order by period), (select list(period) from gold.closings) from gold.reconciliation").
		Scan(duck.Strings(&periods), duck.Strings(&closed))
	if len(periods) > 0 {
		period = cmp.Or(period, periods[len(periods)-1])
	}
	if err == nil {
		period, err = config.Pick("period", period, periods)
	}
	if err == nil && !slices.Contains(closed, period) {
		return gold, period, nil
	}
	if err := errors.Join(err, gold.Close()); err != nil {
		return nil, "", err
	}
	gold, err = pipeline.OpenClosed(ctx, workspace, period, explain.Tables)
	return gold, period, err
}
