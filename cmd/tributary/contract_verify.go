package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/render"
	"tributary/internal/verify"
)

var (
	errBrokenContract = errors.New("a contract is broken")
	errNotVerified    = errors.New("not every table could be checked and tagged")
)

func contractVerifyCommand() *cobra.Command {
	var options pipeline.VerifyOptions
	cmd := &cobra.Command{
		Use:   "verify [TABLE...]",
		Short: "Check Iceberg tables against their contracts, and tag those that pass",
		Long: "Checks each table's latest snapshot for its schema, columns, quality rules, SLA and writer,\n" +
			"and moves the tag `verified` to it if it passes. `run` does the same every night.\n" +
			"Exits 3 if a contract is broken, and 4 if a table couldn't be reached or tagged.",
		Example: "  tributary contract verify\n  tributary contract verify lakehouse.shop.orders --region eu\n  tributary contract verify daily_sales --all-checks",
	}
	format := addChoice(cmd, "format", "how to print the verdicts", []string{"text", "json"})
	flags := cmd.Flags()
	showAll := flags.Bool("all-checks", false, "also print the checks that passed")
	flags.StringVar(&options.Region, "region", "", "only this region's tables, leaving the group's lake alone")
	flags.DurationVar(&options.Timeout, "timeout", pipeline.DefaultQueryTimeout, "how long one query may take")
	flags.TimeVar(&options.AsOf, "as-of", time.Time{}, []string{time.DateOnly}, "judge SLAs at the end of this past `date` (default now)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		workspace, err := loadScope(cmd, options.Options)
		if err != nil {
			return err
		}
		if options.Timeout <= 0 {
			return &config.Error{Cause: "--timeout must be more than zero"}
		}
		var (
			verdicts []verify.Verdict
			now      time.Time
		)
		_, err = withProgress(cmd, options.Options, func(run pipeline.Options) (_ []report.Period, err error) {
			options.Options, options.Tables = run, append([]string(nil), args...)
			verdicts, now, err = pipeline.Verify(cmd.Context(), workspace, options)
			return nil, err
		})
		if format.value == "json" && verdicts != nil {
			err = errors.Join(err, printVerdictsAsJSON(cmd.OutOrStdout(), verdicts))
		} else if verdicts != nil {
			printVerdicts(cmd.OutOrStdout(), verdicts, now, *showAll)
		}
		return errors.Join(err, outcomeOf(verdicts, len(args) > 0))
	}
	return cmd
}

// outcomeOf minds a table that wasn't checked only if something went wrong, or it was asked for by name.
func outcomeOf(verdicts []verify.Verdict, areNamed bool) error {
	var broken, missed []error
	for _, v := range verdicts {
		if v.Status == verify.Broken {
			broken = append(broken, errors.New(cmp.Or(v.Table, v.File)))
		}
		if v.Cause != nil {
			missed = append(missed, fmt.Errorf("%s: %s", v.Table, v.Cause.Error())) // As text, so that no cause changes the exit code.
		} else if v.Status == verify.NotChecked && areNamed {
			missed = append(missed, fmt.Errorf("%s: %s", v.Table, v.Reason))
		}
	}
	switch {
	case broken != nil:
		return fmt.Errorf("%w: %w", errBrokenContract, errors.Join(append(broken, missed...)...))
	case missed != nil:
		return fmt.Errorf("%w:\n%w", errNotVerified, errors.Join(missed...))
	}
	return nil
}

func printVerdicts(out io.Writer, verdicts []verify.Verdict, now time.Time, showAll bool) {
	line := func(format string, args ...any) { fmt.Fprintln(out, render.Printable(fmt.Sprintf(format, args...))) }
	for _, v := range verdicts {
		summary := v.Reason
		if v.Checks != nil && v.Status != verify.NotChecked {
			passed := 0
			for _, check := range v.Checks {
				if check.Outcome == verify.Passed {
					passed++
				}
			}
			summary = fmt.Sprintf("snapshot %d, %d of %s passed", v.Snapshot, passed, render.Count(len(v.Checks), "check"))
		}
		line("%-11s  %s  %s", v.Status, cmp.Or(v.Table, v.File), summary)
		for _, check := range v.Checks {
			outcome, detail := check.Outcome, ""
			if check.IsAmiss() && !check.Blocking {
				outcome = "warning"
			}
			if check.Detail != "" {
				detail = ": " + check.Detail
			}
			if showAll || check.Outcome != verify.Passed {
				line("  %-13s  %s:%d: %s%s", outcome, v.File, check.Line, check.Claim, detail)
			}
		}
		if v.Status == verify.Untagged {
			line("  %s", v.Reason)
		}
		if v.TagNotice != "" {
			line("  %s", v.TagNotice)
		}
		if v.Status == verify.Broken && v.Table != "" || v.Status == verify.NotChecked && v.Standing != nil {
			line("  %s", v.Serving(now))
		}
	}
	line("%s", pipeline.Tally(verdicts))
}

// printVerdictsAsJSON writes snapshot ids as strings, which JavaScript won't round.
func printVerdictsAsJSON(out io.Writer, verdicts []verify.Verdict) error {
	all := make([]map[string]any, len(verdicts))
	for i, v := range verdicts {
		all[i] = map[string]any{
			"table": v.Table, "file": v.File, "version": v.Version, "status": v.Status, "reason": v.Reason, "scanned": v.Scanned,
			"checks": append([]verify.Check{}, v.Checks...), "tag_agrees": v.TagAgrees, "tag_notice": v.TagNotice, "snapshot_id": nil, "verified": nil,
		}
		if v.Snapshot != 0 {
			all[i]["snapshot_id"] = strconv.FormatInt(v.Snapshot, 10)
		}
		if s := v.Standing; s != nil {
			all[i]["verified"] = map[string]any{"snapshot_id": strconv.FormatInt(s.Snapshot, 10), "committed_at": s.CommittedAt, "verified_at": s.VerifiedAt}
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(all)
}
