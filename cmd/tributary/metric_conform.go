package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"tributary/internal/metric/answer"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

var errNotCompared = errors.New("not everything could be compared")

func metricConformCommand() *cobra.Command {
	var options pipeline.Options
	cmd := &cobra.Command{
		Use:   "conform",
		Short: "Run every metric on every engine, and compare to the cent",
		Long: `Runs every metric on DuckDB and on each engine under metrics.engines, against the
same verified snapshots: in total, by each dimension, and filtered by each.

A difference exits 3, and that version of the model is not served until it passes.
An engine or a table that couldn't be compared exits 4, and blocks nothing.`,
		Example: "  tributary metric conform\n  tributary metric conform --model metrics/sales.yaml --region eu --format json",
		Args:    cobra.NoArgs,
	}
	files := cmd.Flags().StringArray("model", nil, "compare this `file`, and not the workspace's models")
	cmd.Flags().StringVar(&options.Region, "region", "", "read only this region's tables, and compare its engines")
	format := addChoice(cmd, "format", "how to print the verdicts", []string{"table", "json"})
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		workspace, err := loadScope(cmd, options)
		if err != nil {
			return err
		}
		metrics, err := pipeline.OpenMetrics(workspace, *files...)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, metrics.Close()) }()
		var verdicts []*answer.Verdict
		for _, model := range metrics.Models() {
			verdict, err := metrics.Conform(cmd.Context(), model, options.Region)
			if err != nil {
				return err
			}
			verdicts = append(verdicts, verdict)
		}
		if format.value == "json" {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return errors.Join(encoder.Encode(verdicts), judge(verdicts))
		}
		for i, verdict := range verdicts {
			if i > 0 {
				fmt.Fprintln(cmd.OutOrStdout())
			}
			err = errors.Join(err, printVerdict(cmd.OutOrStdout(), verdict))
		}
		return errors.Join(err, judge(verdicts))
	}
	return cmd
}

func judge(verdicts []*answer.Verdict) (err error) {
	for _, verdict := range verdicts {
		err = errors.Join(err, verdict.Refusal())
	}
	for _, verdict := range verdicts {
		if err == nil && slices.ContainsFunc(verdict.Engines, func(f *answer.Finding) bool { return f.Problems != nil }) {
			err = errNotCompared
		}
	}
	return err
}

func printVerdict(out io.Writer, verdict *answer.Verdict) error {
	printProvenance(out, answer.Provenance{Model: verdict.Model, Version: verdict.Version, Snapshots: verdict.Snapshots})
	for _, name := range slices.Sorted(maps.Keys(verdict.Skipped)) {
		fmt.Fprintf(out, "skipped %s: %s\n", render.Printable(name), render.Printable(verdict.Skipped[name]))
	}
	var engines, differences [][]string
	for i, f := range verdict.Engines {
		outcome := "agrees"
		switch {
		case f.Different > 0:
			outcome = "differs on " + render.Count(f.Different, "figure")
		case f.Problems != nil:
			outcome = "not compared in full"
		case len(verdict.Engines) == 1:
			outcome = "ran; no other engine reads these tables"
		case i == 0:
			outcome = "the reference"
		}
		engines = append(engines, []string{f.Name, f.Release, strconv.Itoa(f.Queries), strconv.Itoa(f.Figures), outcome})
		for _, d := range f.Differences {
			differences = append(differences, []string{d.Metric, f.Name, d.Row, d.Expected, d.Got})
		}
		for _, problem := range f.Problems {
			fmt.Fprintf(out, "%s: %s\n", f.Name, render.Printable(problem))
		}
	}
	return errors.Join(
		printBlock(out, engines, render.Column{Name: "engine"}, render.Column{Name: "release"},
			render.Column{Name: "queries", Numeric: true}, render.Column{Name: "figures", Numeric: true}, render.Column{Name: "verdict"}),
		printBlock(out, differences, render.Column{Name: "metric"}, render.Column{Name: "engine"}, render.Column{Name: "row"},
			render.Column{Name: "duckdb", Numeric: true}, render.Column{Name: "theirs", Numeric: true}))
}

// printBlock prints a table after an empty line, if it has rows.
func printBlock(out io.Writer, rows [][]string, columns ...render.Column) error {
	if rows == nil {
		return nil
	}
	fmt.Fprintln(out)
	table, err := render.New(out, "table", columns)
	for _, row := range rows {
		err = errors.Join(err, table.Row(render.Cells(row...)...))
	}
	return errors.Join(err, table.Close())
}
