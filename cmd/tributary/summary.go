package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"

	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/model"
	"tributary/internal/monitor"
	"tributary/internal/pipeline"
)

// These keep a lake or a webhook that is down from holding a run that has ended.
const (
	standingTimeout = 30 * time.Second
	webhookTimeout  = 90 * time.Second
)

const toStdout = "-"

// records are the files in which a run is told to machines.
type records struct{ summary, metrics string }

func addRecords(cmd *cobra.Command) *records {
	r := &records{}
	cmd.Flags().StringVar(&r.summary, "summary", "", "write how the run went to this `file` as JSON, or with - to stdout")
	cmd.Flags().StringVar(&r.metrics, "metrics", "", "write Prometheus metrics to this `file`")
	return r
}

// outcome is what a run did.
type outcome struct {
	started time.Time
	steps   []pipeline.Step
	periods []report.Period
	err     error
}

// tell gives a run's outcome to the webhook and the records. The workspace is nil if it couldn't be read.
func (r records) tell(cmd *cobra.Command, workspace *config.Config, options pipeline.Options, run outcome) {
	var webhook *config.Webhook
	if workspace != nil {
		webhook = workspace.Webhook
	} else {
		webhook = config.WebhookIn(cmd.Flag("config").Value.String())
	}
	if webhook == nil && r == (records{}) {
		return
	}
	summary := summarize(cmd, workspace, options, run)
	notify(cmd, workspace, webhook, &summary)
	r.save(cmd, summary, &monitor.Metrics{})
}

// save only warns of its failures: the exit code speaks of the run.
func (r records) save(cmd *cobra.Command, summary monitor.Summary, metrics *monitor.Metrics) {
	metrics.Record(summary)
	if r.metrics != "" {
		warnOf(cmd, "metrics", metrics.Save(r.metrics))
	}
	if r.summary == toStdout {
		warnOf(cmd, "summary", summary.Encode(cmd.OutOrStdout()))
	} else if r.summary != "" {
		warnOf(cmd, "summary", summary.Save(r.summary))
	}
}

func warnOf(cmd *cobra.Command, name string, err error) {
	if err != nil {
		printStep(cmd.ErrOrStderr(), "warn", pipeline.Step{Name: name, Summary: err.Error()})
	}
}

func scopeOf(options pipeline.Options) string {
	if options.GroupOnly {
		return config.Group
	}
	return cmp.Or(options.Region, "all")
}

func summarize(cmd *cobra.Command, workspace *config.Config, options pipeline.Options, run outcome) monitor.Summary {
	summary := monitor.Summary{
		Scope: scopeOf(options), AsOf: cmp.Or(options.AsOf, run.started.UTC()).Format(time.DateOnly), Status: monitor.Published,
		StartedAt: run.started.UTC().Truncate(time.Millisecond), FinishedAt: time.Now().UTC().Truncate(time.Millisecond),
		Totals: totalsOf(run.periods), Standing: standingOf(cmd, workspace, options),
	}
	addSteps(&summary, run.steps...)
	if workspace != nil && options.Region != "" {
		summary.Stale = pipeline.Missed(workspace, options.Region, run.err)
	}
	if err := run.err; err != nil {
		summary.ExitCode, summary.Error, summary.Problems = exitCode(err), err.Error(), problemsOf(err, "")
		summary.Status = cmp.Or(map[int]string{exitGate: monitor.Stopped, exitIncomplete: monitor.Incomplete}[summary.ExitCode], monitor.Failed)
		if cmd.Context().Err() != nil {
			summary.Status = monitor.Interrupted
		}
	}
	return summary
}

// standingOf leaves out what it can't read. A run has said why, and the metrics then show no good night.
func standingOf(cmd *cobra.Command, workspace *config.Config, options pipeline.Options) (standing monitor.Standing) {
	if workspace != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), standingTimeout)
		defer cancel()
		standing, _ = pipeline.Standing(ctx, workspace, options)
	}
	return standing
}

// problemsOf words each failure within an error without its details, which may quote rows, users or SQL.
func problemsOf(err error, lake string) (problems []monitor.Problem) {
	one := func(kind, message string) []monitor.Problem {
		return []monitor.Problem{{Kind: kind, Lake: lake, Message: message}}
	}
	const seeLog = "; the run's log says why"
	var causes []error
	switch err := err.(type) { //nolint:errorlint // This is the walk that errors.As would do, for every branch.
	case *pipeline.LakeError:
		return problemsOf(err.Err, err.Lake)
	case *model.GateError:
		return one(monitor.Gate, err.Summary())
	case *config.Error:
		return one(monitor.Configuration, err.Error())
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	switch {
	case slices.Contains(causes, pipeline.ErrPush):
		return one(monitor.Push, "the push to OpenMetadata failed"+seeLog)
	case slices.Contains(causes, pipeline.ErrIncomplete):
		return one(monitor.Unreachable, "a source, catalog or region couldn't be read"+seeLog)
	case len(causes) == 0:
		return one(monitor.Failure, "it failed"+seeLog)
	}
	for _, cause := range causes {
		for _, problem := range problemsOf(cause, lake) {
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func addSteps(summary *monitor.Summary, steps ...pipeline.Step) {
	for _, step := range steps {
		stage := monitor.Stage{Lake: step.Lake, Name: step.Name, Message: step.Summary, Seconds: inSeconds(step.Took)}
		if step.Warning {
			summary.Warnings = append(summary.Warnings, stage)
		} else {
			summary.Stages = append(summary.Stages, stage)
		}
	}
}

func totalsOf(periods []report.Period) (totals []monitor.Total) {
	for _, period := range periods {
		sum, byBrand := decimal.Zero, map[string]decimal.Decimal{}
		for _, line := range period.Lines {
			sum, byBrand[line.Brand] = sum.Add(line.Amount), byBrand[line.Brand].Add(line.Amount)
		}
		total := monitor.Total{Period: period.Name, Currency: period.Currency, Amount: sum.StringFixed(2), Brands: map[string]string{}}
		total.IsStale = period.StaleNotices() != nil
		for brand, amount := range byBrand {
			total.Brands[brand] = amount.StringFixed(2)
		}
		totals = append(totals, total)
	}
	return totals
}

// notify tells the webhook, and notes in the summary how that went.
func notify(cmd *cobra.Command, workspace *config.Config, webhook *config.Webhook, summary *monitor.Summary) {
	if webhook == nil {
		return
	}
	var memory string // With no workspace there are no overruns.
	if workspace != nil {
		memory = filepath.Join(workspace.Path(workspace.Lake), ".told.json")
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), webhookTimeout)
	defer cancel()
	sent, err := monitor.Notify(ctx, webhook, *summary, memory)
	if sent {
		summary.Webhook = monitor.Sent
		printStep(cmd.ErrOrStderr(), "ok", pipeline.Step{Name: "webhook", Summary: "sent"})
	}
	if err != nil {
		summary.Webhook = cmp.Or(summary.Webhook, monitor.NotSent)
		addSteps(summary, pipeline.Step{Name: "webhook", Summary: err.Error(), Warning: true})
		warnOf(cmd, "webhook", err)
	}
}
