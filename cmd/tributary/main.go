// Command tributary turns query histories and bills into lineage and per-brand cost.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	_ "tributary/internal/ballast"
	"tributary/internal/config"
	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/internal/model"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

const (
	exitFailed     = 1
	exitUsage      = 2
	exitGate       = 3
	exitIncomplete = 4
)

const about = `Tributary turns query histories, bills and data contracts into lineage and
per-brand cost.

Exit codes:
  0  done, with or without warnings
  1  failed
  2  bad usage or configuration
  3  a gate or check said no
  4  published, but the push failed or a source couldn't be reached`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	root := &cobra.Command{Use: "tributary", Long: about, SilenceErrors: true, SilenceUsage: true, Version: "unknown"}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = fmt.Sprintf("%s (%s, %s/%s)", info.Main.Version, info.GoVersion, runtime.GOOS, runtime.GOARCH)
	}
	root.PersistentFlags().String("config", config.FileName, "the workspace's configuration `file`")
	logFormat := &choice{value: "text", allowed: []string{"text", "json"}}
	root.PersistentFlags().Var(logFormat, "log-format", "how to write progress and errors")
	root.AddCommand(
		demoCommand(), initCommand(), runCommand(), queryCommand(), traceCommand(), statusCommand(), parseCommand(), exportCommand(),
		reportCommand(), explainCommand(), closeCommand(), pushCommand(), receiveCommand(),
		scheduleCommand(), doctorCommand(), backupCommand(), restoreCommand(), contractCommand(), metricCommand(), policyCommand(), serveCommand(),
	)
	root.InitDefaultVersionFlag() // Else it would take the next flag for its value.
	addCompletions(root)
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)

	// Whatever fails before a command starts is a mistake in calling it.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if logFormat.value == "json" {
			root.SetErr(newJSONLog(errOut))
		}
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	code := exitCode(err)
	if !started {
		code, err = exitUsage, fmt.Errorf("%s\nhint: see `%s --help`", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	if logFormat.value == "json" {
		newJSONLog(errOut).Error(err.Error(), "exit_code", code)
	} else {
		printError(errOut, err)
	}
	return code
}

func exitCode(err error) int {
	_, isUsage := errors.AsType[*config.Error](err)
	_, isGate := errors.AsType[*model.GateError](err)
	_, isRefusal := errors.AsType[*answer.Refusal](err)
	_, isBadMetric := errors.AsType[*metric.Error](err)
	_, isBrokenKey := errors.AsType[*metric.KeyError](err)
	switch {
	case isUsage, isBadMetric, errors.Is(err, render.ErrNotQuery):
		return exitUsage
	case isGate, isBrokenKey, isRefusal, errors.Is(err, errUnhealthy), errors.Is(err, errCheckFailed), errors.Is(err, errDenied), errors.Is(err, errBrokenContract):
		return exitGate
	case errors.Is(err, pipeline.ErrIncomplete), errors.Is(err, errNotCompared), errors.Is(err, errNotVerified):
		return exitIncomplete
	default:
		return exitFailed
	}
}

func printError(out io.Writer, err error) {
	failures := []error{err}
	if failed, ok := errors.AsType[pipeline.Failures](err); ok {
		failures = failed
	}
	var printed, lakes []string
	for _, failure := range failures {
		// Regions that share the rates fail alike.
		if text := failure.Error(); !slices.Contains(printed, text) {
			printed = append(printed, text)
			fmt.Fprintln(out, "error: "+strings.ReplaceAll(text, "\n", "\n  "))
		}
		if inLake, ok := errors.AsType[*pipeline.LakeError](failure); ok {
			lakes = append(lakes, inLake.Lake)
		}
	}
	if lakes != nil {
		fmt.Fprintf(out, "  Nothing was published for %s; the last good gold and reports still stand.\n", strings.Join(lakes, ", "))
	}
}

func loadWorkspace(cmd *cobra.Command) (*config.Config, error) {
	return config.Load(cmd.Flag("config").Value.String())
}

// choice is a flag that takes one of a few words; the first is its default.
type choice struct {
	value   string
	allowed []string
}

func addChoice(cmd *cobra.Command, name, usage string, allowed []string) *choice {
	c := &choice{value: allowed[0], allowed: allowed}
	cmd.Flags().Var(c, name, usage)
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.allowed, c.value) {
		return fmt.Errorf("use one of: %s", strings.Join(c.allowed, ", "))
	}
	return nil
}
