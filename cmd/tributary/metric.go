package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tributary/internal/dialect"
	"tributary/internal/metric"
	"tributary/internal/metric/standalone"
	"tributary/internal/render"
)

func metricCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "metric",
		Short: "Compile, query and compare metrics",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(metricCompileCommand(), metricQueryCommand(), metricConformCommand())
	return cmd
}

// metricFlags are what compile and query share.
type metricFlags struct {
	file               string
	metrics, by, where []string
	limit              int
	dialect            dialectFlag
}

func addMetricFlags(cmd *cobra.Command, required ...string) *metricFlags {
	f := &metricFlags{dialect: dialectFlag{dialect.DuckDB}}
	flags := cmd.Flags()
	flags.StringVar(&f.file, "model", "", "the Ossie `file` that defines the metrics")
	flags.StringSliceVar(&f.metrics, "metrics", nil, "the metrics' `names`")
	flags.StringSliceVar(&f.by, "by", nil, "group by `DATASET.FIELD`, or a time's DATASET.FIELD:day|week|month|quarter|year")
	flags.StringArrayVar(&f.where, "where", nil, "keep rows that pass a `filter`, such as 'orders.day >= 2026-03-01'; may be repeated")
	flags.IntVar(&f.limit, "limit", 0, "give only the first `N` rows")
	for _, name := range required {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return f
}

func (f *metricFlags) request() (metric.Request, error) {
	request := metric.Request{Metrics: f.metrics, Limit: f.limit}
	for _, text := range f.by {
		request.By = append(request.By, metric.ParseGroup(text))
	}
	for _, text := range f.where {
		filter, err := metric.ParseFilter(text)
		if err != nil {
			return request, err
		}
		request.Filters = append(request.Filters, filter)
	}
	return request, nil
}

// withModel lends a session on the model's file.
func (f *metricFlags) withModel(cmd *cobra.Command, work func(*standalone.Session) error) error {
	model, err := metric.Load(f.file)
	if err != nil {
		return err
	}
	session, err := standalone.Open(cmd.Context(), model)
	if err != nil {
		return err
	}
	return errors.Join(work(session), session.Close())
}

type dialectFlag struct{ dialect.Dialect }

func (d *dialectFlag) String() string { return string(d.Dialect) }
func (*dialectFlag) Type() string     { return "bigquery|snowflake|databricks|trino|postgres|duckdb" }

func (d *dialectFlag) Set(name string) (err error) {
	d.Dialect, err = dialect.Named(name)
	return err
}

func metricCompileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile --model FILE --metrics A,B",
		Short: "Print the SQL of some metrics for one engine",
		Long: "Prints one SELECT that gives the metrics' exact values. Where that needs decimal places\n" +
			"which the model doesn't state, it prints the sums and counts that the metrics are made of.",
		Example: "  tributary metric compile --model sales.yaml --metrics net_revenue --by orders.day:month --dialect trino",
		Args:    cobra.NoArgs,
	}
	flags := addMetricFlags(cmd, "model", "metrics")
	cmd.Flags().Var(&flags.dialect, "dialect", "whose SQL to write")
	onlyParts := cmd.Flags().Bool("parts", false, "print the sums and counts, as query asks an engine for them")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request, err := flags.request()
		if err != nil {
			return err
		}
		return flags.withModel(cmd, func(session *standalone.Session) error {
			plan, err := session.Plan(request)
			if err != nil {
				return err
			}
			sql, err := plan.View(flags.dialect.Dialect, nil)
			if err != nil && !*onlyParts {
				fmt.Fprintf(cmd.ErrOrStderr(), "warn  printing sums and counts only, as %v\n", err)
			}
			if err != nil || *onlyParts {
				if sql, err = plan.SQL(flags.dialect.Dialect, nil); err != nil {
					return err
				}
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), sql)
			return err
		})
	}
	return cmd
}

func metricQueryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query [--model FILE] --metrics A,B",
		Short: "Print the values of some metrics",
		Long:  "Reads the verified snapshots of the workspace's tables. A model whose sources are\nqueries that read no tables needs no workspace.",
		Example: `  tributary metric query --model sales.yaml --metrics net_revenue,orders --by shops.country
  tributary metric query --metrics net_revenue --by orders.day:month --where 'orders.day >= 2026-01-01' --format csv`,
		Args: cobra.NoArgs,
	}
	flags := addMetricFlags(cmd, "metrics")
	format := addChoice(cmd, "format", "how to print the rows", render.Formats)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := flags.answer(cmd)
		if err != nil {
			return err
		}
		columns := make([]render.Column, len(result.Columns))
		for i, column := range result.Columns {
			columns[i] = render.Column{Name: column.Name, Numeric: column.Type.IsNumber()}
		}
		out, err := render.New(cmd.OutOrStdout(), format.value, columns)
		if err != nil {
			return err
		}
		for _, row := range result.Rows {
			if err := out.Row(row...); err != nil {
				return err
			}
		}
		return out.Close()
	}
	return cmd
}

// answer turns to the workspace only for tables.
func (f *metricFlags) answer(cmd *cobra.Command) (result *metric.Result, err error) {
	request, err := f.request()
	if err != nil {
		return nil, err
	}
	if f.file == "" {
		return queryWorkspace(cmd, request)
	}
	err = f.withModel(cmd, func(session *standalone.Session) error {
		plan, err := session.Plan(request)
		switch hasTables := slices.ContainsFunc(session.Datasets, func(d *metric.Dataset) bool { return len(d.Tables) > 0 }); {
		case err == nil && len(plan.Tables) == 0:
			result, err = session.Run(cmd.Context(), plan)
		case err == nil || hasTables && hasWorkspace(cmd): // The tables' types may lift a refusal.
			result, err = queryWorkspace(cmd, request, f.file)
		}
		return err
	})
	return result, err
}

func hasWorkspace(cmd *cobra.Command) bool {
	_, err := loadWorkspace(cmd)
	return err == nil
}
