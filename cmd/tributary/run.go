package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"

	"tributary/chargeback"
	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

// shownPeriods is how many months fit beside each other.
const shownPeriods = 6

func runCommand() *cobra.Command {
	var options pipeline.Options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Ingest, model, gate and report",
		Long:  "Reads what is new, rebuilds what it touches, and publishes it if every gate passes.\nPrints each brand's total, and writes the reports for each period.",
		Example: `  tributary run
  tributary run --region eu && tributary run --region uk && tributary run --group
  tributary run --rebuild --as-of 2026-03-31
  tributary run --log-format json --summary last-run.json --metrics tributary.prom`,
		Args: cobra.NoArgs,
	}
	addScope(cmd, &options)
	records := addRecords(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.Rebuild, "rebuild", false, "build everything again from bronze, reading no exports")
	flags.TimeVar(&options.AsOf, "as-of", time.Time{}, []string{time.DateOnly}, "the `date` up to which this month's fixed costs are charged (default today, UTC)")
	flags.Var(monthRange{&options.Backfill}, "backfill", "also fetch these months from live sources, as `FROM..TO`")
	cmd.MarkFlagsMutuallyExclusive("backfill", "group")
	cmd.MarkFlagsMutuallyExclusive("backfill", "rebuild")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		workspace, err := loadScope(cmd, options)
		if err != nil {
			records.tell(cmd, nil, options, outcome{started: time.Now(), err: err})
			return err
		}
		return runPipeline(cmd, workspace, options, *records)
	}
	return cmd
}

// addScope lets a command be for one region, or for the group alone.
func addScope(cmd *cobra.Command, options *pipeline.Options) {
	cmd.Flags().StringVar(&options.Region, "region", "", "only this region's stage")
	cmd.Flags().BoolVar(&options.GroupOnly, "group", false, "only the group's stage, which reads no exports")
	cmd.MarkFlagsMutuallyExclusive("region", "group")
}

func loadScope(cmd *cobra.Command, options pipeline.Options) (*config.Config, error) {
	workspace, err := loadWorkspace(cmd)
	if err == nil && cmd.Flags().Changed("region") {
		err = workspace.CheckRegion(options.Region)
	}
	return workspace, err
}

// checkToken finds before the work, and not after it, that a run couldn't push.
func checkToken(workspace *config.Config, options pipeline.Options) (err error) {
	if workspace.OpenMetadata != nil && options.Region == "" {
		_, err = workspace.OpenMetadata.Token()
	}
	return err
}

// withProgress runs work that tells what it is doing.
func withProgress(cmd *cobra.Command, options pipeline.Options, work func(pipeline.Options) ([]report.Period, error)) ([]report.Period, error) {
	if options.AsOf.IsZero() {
		options.AsOf = time.Now().UTC().Truncate(24 * time.Hour)
	}
	progress := startProgress(cmd.ErrOrStderr())
	options.Observer = progress
	periods, err := work(options)
	progress.stop(options.AsOf, err == nil || errors.Is(err, pipeline.ErrIncomplete))
	return periods, err
}

func runPipeline(cmd *cobra.Command, workspace *config.Config, options pipeline.Options, records records) error {
	run := outcome{started: time.Now(), err: checkToken(workspace, options)}
	if run.err == nil {
		run.periods, run.err = withProgress(cmd, options, func(options pipeline.Options) ([]report.Period, error) {
			defer func() { run.steps = options.Observer.(*progress).steps }()
			return pipeline.Run(cmd.Context(), workspace, options)
		})
	}
	records.tell(cmd, workspace, options, run)
	if len(run.periods) == 0 || records.summary == toStdout {
		return run.err
	}
	return errors.Join(run.err, printTotals(cmd.OutOrStdout(), workspace, run.periods[max(0, len(run.periods)-shownPeriods):]))
}

func printTotals(out io.Writer, workspace *config.Config, periods []report.Period) error {
	columns := []render.Column{{Name: "brand (" + workspace.Currency + ")"}}
	totals, sums := map[string][]decimal.Decimal{}, make([]decimal.Decimal, len(periods))
	for _, brand := range workspace.BrandNames() {
		totals[brand] = make([]decimal.Decimal, len(periods))
	}
	for i, period := range periods {
		columns = append(columns, render.Column{Name: period.Name, Numeric: true})
		for _, line := range period.Lines {
			if totals[line.Brand] == nil {
				totals[line.Brand] = make([]decimal.Decimal, len(periods))
			}
			totals[line.Brand][i], sums[i] = totals[line.Brand][i].Add(line.Amount), sums[i].Add(line.Amount)
		}
	}
	brands := slices.DeleteFunc(slices.Sorted(maps.Keys(totals)), func(brand string) bool { return brand == chargeback.Unallocated })
	if totals[chargeback.Unallocated] != nil {
		brands = append(brands, chargeback.Unallocated)
	}
	table, err := render.New(out, "table", columns)
	row := func(name string, amounts []decimal.Decimal) {
		cells := []string{name}
		for i, amount := range amounts {
			if cells = append(cells, render.Money(amount)); amount.IsZero() && periods[i].StaleNotices() != nil {
				cells[i+1] = "unknown"
			}
		}
		err = errors.Join(err, table.Row(render.Cells(cells...)...))
	}
	for _, brand := range brands {
		row(brand, totals[brand])
	}
	row("total", sums)
	err = errors.Join(err, table.Close())
	if len(periods) > 0 {
		for _, notice := range periods[len(periods)-1].StaleNotices() {
			fmt.Fprintln(out, render.Printable(notice))
		}
	}
	return err
}
