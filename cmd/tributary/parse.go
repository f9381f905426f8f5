package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tributary/ingest/export"
	"tributary/internal/config"
	"tributary/internal/render"
	"tributary/lineage"
	"tributary/lineage/history"
	"tributary/lineage/jsonl"
)

func parseCommand() *cobra.Command {
	var source history.Source
	cmd := &cobra.Command{
		Use:   "parse [FILE]",
		Short: "Print the lineage of plain SQL, with no workspace",
		Long:  "Reads a SQL script from FILE or stdin, and prints what it reads and writes and\nits column edges. CREATE TABLE statements in it give schemas to those after them.",
		Example: `  tributary parse --dialect snowflake model.sql
  echo '{"id": "1", "dialect": "trino", "sql": "select a from t"}' | tributary parse --jsonl`,
		Args: cobra.MaximumNArgs(1),
	}
	dialect := cmd.Flags().String("dialect", "", strings.Join(dialectNames(), ", ")+" (default: the first of these that reads it)")
	asLines := cmd.Flags().Bool("jsonl", false, "answer JSON requests, one per line")
	cmd.Flags().StringVar(&source.Database, "database", "", "the database of names that have none")
	cmd.Flags().StringVar(&source.Schema, "schema", "", "the schema of names that have none")
	format := addChoice(cmd, "format", "how to print the lineage", []string{"text", "json"})
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		in, name := cmd.InOrStdin(), "stdin"
		if len(args) == 1 && args[0] != "-" {
			file, openErr := os.Open(args[0])
			if openErr != nil {
				return &config.Error{Cause: openErr.Error()}
			}
			defer func() { err = errors.Join(err, file.Close()) }()
			in, name = file, args[0]
		}
		dialects := allDialects
		if named, ok := lineage.DialectNamed(*dialect); ok {
			dialects = []*lineage.Dialect{named}
		} else if *dialect != "" {
			return &config.Error{Cause: config.Unknown("dialect", *dialect, dialectNames())}
		}
		if *asLines {
			return jsonl.Serve(export.Text(in), cmd.OutOrStdout(), *dialect)
		}
		sql, err := io.ReadAll(io.LimitReader(export.Text(in), lineage.MaxBytes+1))
		if err != nil {
			return err
		}
		analysis, err := analyze(string(sql), source, dialects)
		if syntax, ok := errors.AsType[*lineage.SyntaxError](err); ok {
			return fmt.Errorf("%s:%d:%d: %s", name, syntax.Line, syntax.Column, syntax.Message)
		} else if err != nil {
			return err
		}
		if format.value == "json" {
			_, err = cmd.OutOrStdout().Write(jsonl.Answer(analysis))
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), describe(analysis))
		}
		return err
	}
	return cmd
}

// allDialects puts first those in which "x" is a name, since elsewhere it would pass for a string.
var allDialects = []*lineage.Dialect{lineage.Postgres, lineage.Snowflake, lineage.Trino, lineage.DuckDB, lineage.BigQuery, lineage.Databricks}

func dialectNames() (names []string) {
	for _, dialect := range allDialects {
		names = append(names, dialect.Name)
	}
	return names
}

// analyze uses the first dialect that reads the SQL, or returns the error of the one that got furthest.
func analyze(sql string, source history.Source, dialects []*lineage.Dialect) (history.Analysis, error) {
	var furthest *lineage.SyntaxError
	for _, source.Dialect = range dialects {
		analysis, err := history.Analyze(sql, &source, nil)
		syntax, ok := errors.AsType[*lineage.SyntaxError](err)
		if !ok {
			return analysis, err
		}
		if furthest == nil || syntax.Offset > furthest.Offset {
			furthest = syntax
		}
	}
	return history.Analysis{}, furthest
}

func describe(a history.Analysis) string {
	var text strings.Builder
	line := func(label, content string) { fmt.Fprintf(&text, "%-10s  %s\n", label, render.Printable(content)) }
	name := func(c lineage.Column) string { return strings.TrimPrefix(c.Table+"."+c.Name, ".") }
	line("reads", cmp.Or(strings.Join(a.Reads, ", "), "nothing"))
	line("writes", cmp.Or(strings.Join(a.Writes, ", "), "nothing"))
	for _, direct := range []bool{true, false} {
		for _, edge := range a.Edges {
			if edge.Role.Direct() == direct {
				line(edge.Role.Kind(), fmt.Sprintf("%s <- %s  %s", name(edge.To), name(edge.From), edge.Role))
			}
		}
	}
	for _, unknown := range a.Unresolved {
		line("unresolved", unknown)
	}
	return text.String()
}
