package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

// probesAtOnce is high, since probes mostly wait.
const probesAtOnce = 16

var errUnhealthy = errors.New("not everything that a run needs is in place")

// finding is a probe's result.
type finding struct {
	Lake    string  `json:"lake,omitempty"`
	Subject string  `json:"subject"`
	Claim   string  `json:"claim"`
	OK      bool    `json:"ok"`
	Problem string  `json:"problem,omitempty"`
	Hint    string  `json:"hint,omitempty"`
	Seconds float64 `json:"seconds"`
}

func doctorCommand() *cobra.Command {
	var options pipeline.Options
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Test the configuration, files, connections and grants",
		Long:    "Tests what a run would need, and changes nothing. Exits 3 if a check fails, and 2\nif the configuration can't be read.",
		Example: "  tributary doctor\n  tributary doctor --region eu --format json",
		Args:    cobra.NoArgs,
	}
	addScope(cmd, &options)
	format := addChoice(cmd, "format", "how to print the checks", []string{"table", "json"})
	timeout := cmd.Flags().Duration("timeout", time.Minute, "how long one check may take")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		workspace, err := loadScope(cmd, options)
		findings := []finding{findingOf(pipeline.Probe{Subject: "configuration", Claim: "it is valid"}, err)}
		if err == nil {
			findings = append(findings, tryAll(cmd.Context(), pipeline.Probes(workspace, options), *timeout)...)
		}
		failed := 0
		for _, found := range findings {
			if !found.OK {
				failed++
			}
		}
		if err = cmp.Or(err, cmd.Context().Err()); err == nil && failed > 0 {
			err = fmt.Errorf("%w: %d of %s failed", errUnhealthy, failed, render.Count(len(findings), "check"))
		}
		if format.value == "json" {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return errors.Join(err, encoder.Encode(findings))
		}
		return errors.Join(err, printFindings(cmd.OutOrStdout(), findings))
	}
	return cmd
}

func tryAll(ctx context.Context, probes []pipeline.Probe, timeout time.Duration) []finding {
	findings := make([]finding, len(probes))
	var group errgroup.Group
	group.SetLimit(probesAtOnce)
	for i, probe := range probes {
		group.Go(func() error {
			started := time.Now()
			findings[i] = findingOf(probe, tryWithin(ctx, probe, timeout))
			findings[i].Seconds = inSeconds(time.Since(started))
			return nil
		})
	}
	_ = group.Wait() // Failures are findings.
	return findings
}

// tryWithin leaves behind a driver or a mount that doesn't heed its context.
func tryWithin(ctx context.Context, probe pipeline.Probe, timeout time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("no answer within %s\nhint: check the address, and any firewall on the way; --timeout waits longer", timeout))
	defer cancel()
	outcome := make(chan error, 1)
	go func() { outcome <- probe.Try(ctx) }()
	select {
	case err := <-outcome:
		if err == nil || ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func findingOf(probe pipeline.Probe, err error) finding {
	found := finding{Lake: probe.Lake, Subject: probe.Subject, Claim: probe.Claim, OK: err == nil}
	if err == nil {
		return found
	}
	found.Problem, found.Hint, _ = strings.Cut(err.Error(), "\nhint: ")
	if _, ok := errors.AsType[*config.Error](err); ok {
		found.Hint = cmp.Or(found.Hint, "correct the configuration, or give this machine the variable or file that it names")
	}
	found.Hint = cmp.Or(found.Hint, "check the address, credentials and grants that the configuration gives "+probe.Subject)
	return found
}

func printFindings(out io.Writer, findings []finding) error {
	lines := bufio.NewWriter(out)
	lakeWidth, subjectWidth := 0, 0
	for _, found := range findings {
		lakeWidth, subjectWidth = max(lakeWidth, len(found.Lake)), max(subjectWidth, len(found.Subject))
	}
	for _, found := range findings {
		status := map[bool]string{true: "ok", false: "FAIL"}[found.OK]
		fmt.Fprintf(lines, "%-4s  %-*s  %-*s  %s\n", status, lakeWidth, found.Lake, subjectWidth, found.Subject, found.Claim)
		if !found.OK {
			for line := range strings.SplitSeq(found.Problem+"\nhint: "+found.Hint, "\n") {
				fmt.Fprintln(lines, "      "+render.Printable(line))
			}
		}
	}
	return lines.Flush()
}
