package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tributary/ingest/export"
	"tributary/internal/config"
	"tributary/internal/policy"
	"tributary/internal/render"
)

var errDenied = errors.New("denied")

func policyCheckCommand() *cobra.Command {
	var (
		request   policy.Request
		at, input string
	)
	cmd := &cobra.Command{
		Use:   "check [PRINCIPAL ACTION TABLE]",
		Short: "Ask the policy a question, or list what it gives for each table",
		Long:  "ACTION is read, aggregate, write, maintain or verify. A refusal exits with 3.",
		Example: `  tributary policy check
  tributary policy check north_etl write lakehouse.north.orders
  tributary policy check --input request-from-trino.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 0 && (len(args) != 3 || input != "") {
				return errors.New("give PRINCIPAL ACTION TABLE, or --input, or neither")
			}
			return nil
		},
	}
	loader := newPolicyLoader(cmd)
	format := addChoice(cmd, "format", "how to print the list", render.Formats)
	cmd.Flags().StringVar(&input, "input", "", "a `file` with a request as Polaris or Trino sends it, or - for stdin")
	cmd.Flags().StringVar(&at, "at", "", "the `time` of the question, such as 2026-03-14 or 2026-03-14T09:00:00Z (default now)")
	cmd.Flags().StringSliceVar(&request.Columns, "columns", nil, "the `names` whose values an aggregate shows")
	cmd.MarkFlagsMutuallyExclusive("input", "at")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if input != "" {
			return checkInput(cmd, loader, input)
		}
		loader.forTrino = false
		if len(args) == 0 {
			return listPolicy(cmd, loader, format.value)
		}
		request.Principal, request.Action, request.Table = args[0], policy.Action(strings.ToLower(args[1])), args[2]
		return checkRequest(cmd, loader, request, at)
	}
	return cmd
}

func checkRequest(cmd *cobra.Command, loader *policyLoader, request policy.Request, at string) (err error) {
	if !slices.Contains(policy.Actions, string(request.Action)) {
		return &config.Error{Cause: config.Unknown("action", string(request.Action), policy.Actions)}
	}
	if len(at) == len(time.DateOnly) {
		at += "T00:00:00Z"
	}
	if request.At, err = time.Parse(time.RFC3339, at); err != nil && at != "" {
		return &config.Error{Cause: "--at takes a day such as 2026-03-14, or a time such as 2026-03-14T09:00:00Z"}
	}
	rules, _, err := loader.load()
	if err != nil {
		return err
	}
	decision, err := rules.Decide(cmd.Context(), request)
	if err != nil {
		return err
	}
	if !decision.Allow {
		return fmt.Errorf("%w: %s may not %s %s: %s", errDenied, request.Principal, request.Action, request.Table, decision.Reason)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "allowed: %s may %s %s\n", request.Principal, request.Action, request.Table)
	return err
}

// checkInput prints what `policy serve` would answer.
func checkInput(cmd *cobra.Command, loader *policyLoader, file string) error {
	from := cmd.InOrStdin()
	if file != "-" {
		content, err := os.ReadFile(file)
		if err != nil {
			return &config.Error{Cause: err.Error()}
		}
		from = bytes.NewReader(content)
	}
	input, err := policy.ReadInput(export.Text(io.LimitReader(from, policy.MaxRequestBytes)))
	if err != nil {
		return &config.Error{File: file, Cause: "not one JSON object: " + err.Error()}
	}
	path := policy.PolarisPath + "/allow"
	if action, isTrinos := input["action"].(map[string]any); action["filterResources"] != nil {
		path = policy.TrinoBatchPath
	} else if isTrinos {
		path = policy.TrinoPath
	} else if input["actor"] == nil {
		return &config.Error{File: file, Cause: "neither Polaris's request, with an `actor`, nor Trino's, with an `action.operation`"}
	}
	loader.forTrino = strings.HasPrefix(path, "trino/")
	rules, _, err := loader.load()
	if err != nil {
		return err
	}
	result, err := rules.Answer(cmd.Context(), path, input)
	if err == nil {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"result": result})
	}
	if err == nil && result == false {
		return errDenied
	}
	return err
}

func listPolicy(cmd *cobra.Command, loader *policyLoader, format string) error {
	rules, err := loader.loadAloud()
	if err != nil {
		return err
	}
	var columns []render.Column
	for name := range strings.FieldsSeq("table version region writer previous_writer readers maintainers open_to_group") {
		columns = append(columns, render.Column{Name: name})
	}
	out, err := render.New(cmd.OutOrStdout(), format, columns)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(rules.Tables)) {
		table := rules.Tables[name]
		if table.PreviousWriter != "" {
			table.PreviousWriter += " before " + time.Unix(table.PreviousWriterUntil, 0).UTC().Format(time.RFC3339)
		}
		err := out.Row(render.Cells(name, table.Version, table.Region, table.Writer, table.PreviousWriter,
			strings.Join(table.Readers, " "), strings.Join(table.Maintainers, " "), fmt.Sprint(table.IsOpen()))...)
		if err != nil {
			return err
		}
	}
	return out.Close()
}
