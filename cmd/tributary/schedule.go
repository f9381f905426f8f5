package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/monitor"
	"tributary/internal/pipeline"
	"tributary/internal/schedule"
)

// scheduler starts each run as a process of its own, so that no crash or lack of
// memory ends the schedule, and nothing is held between nights.
type scheduler struct {
	cmd       *cobra.Command
	options   pipeline.Options
	records   *records
	program   string
	workspace *config.Config // As it last could be read.
	metrics   monitor.Metrics
}

func scheduleCommand() *cobra.Command {
	s := &scheduler{}
	s.cmd = &cobra.Command{
		Use:   "schedule",
		Short: "Run every night, until stopped",
		Long: "Runs at each time of a cron expression, never twice at once, and reads the configuration\n" +
			"anew each time. After downtime it runs once at the start. A failed run doesn't end it.\nSIGTERM stops the run in progress, and then the schedule.",
		Example: `  tributary schedule --cron "30 2 * * *" --timezone Europe/Berlin
  tributary schedule --region eu --listen 127.0.0.1:9464 --log-format json`,
		Args: cobra.NoArgs,
	}
	addScope(s.cmd, &s.options)
	s.records = addRecords(s.cmd)
	expression := s.cmd.Flags().String("cron", "0 2 * * *", "when to run: minute, hour, day, month and weekday")
	zoneName := s.cmd.Flags().String("timezone", "UTC", "the `zone` of those times")
	address := s.cmd.Flags().String("listen", "", "serve Prometheus metrics at /metrics on this `host:port`")
	s.cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		zone, err := time.LoadLocation(*zoneName)
		if err != nil {
			return &config.Error{Cause: fmt.Sprintf("--timezone: %q is not a time zone such as Europe/Istanbul", *zoneName)}
		}
		times, err := schedule.Parse(*expression, zone)
		if err != nil {
			return &config.Error{Cause: "--cron: " + err.Error()}
		}
		if s.workspace, err = loadScope(cmd, s.options); err != nil {
			return err
		}
		if err := checkToken(s.workspace, s.options); err != nil {
			return err
		}
		if s.program, err = os.Executable(); err != nil {
			return err
		}
		return s.keep(times, *address)
	}
	return s.cmd
}

func (s *scheduler) keep(times schedule.Times, address string) error {
	log := loggerOf(s.cmd.ErrOrStderr())
	standing := standingOf(s.cmd, s.workspace, s.options)
	s.metrics.Record(monitor.Summary{Scope: scopeOf(s.options), Standing: standing})
	if address != "" {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return &config.Error{Cause: "--listen: " + err.Error()}
		}
		routes := http.NewServeMux()
		routes.Handle("GET /metrics", s.metrics.Handler())
		server := &http.Server{Handler: routes, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
		go func() { _ = server.Serve(listener) }() // It ends with Close.
		defer func() { _ = server.Close() }()
		log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	}
	times.Keep(s.cmd.Context(), standing.PublishedAt, log, s.metrics.Expect, func() {
		summary := s.runOnce()
		s.records.save(s.cmd, summary, &s.metrics)
		log.Info("run ended", "status", summary.Status, "exit_code", summary.ExitCode)
	})
	log.Info("stopped")
	return nil
}

func (s *scheduler) runOnce() (summary monitor.Summary) {
	args := []string{"run", "--summary", toStdout}
	for _, name := range []string{"config", "log-format", "region", "group"} {
		if flag := s.cmd.Flag(name); flag.Changed {
			args = append(args, "--"+name+"="+flag.Value.String())
		}
	}
	run := exec.CommandContext(s.cmd.Context(), s.program, args...)
	run.Cancel = func() error { return run.Process.Signal(syscall.SIGTERM) }
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Else Ctrl-C would reach it twice, which ends it at once.
	var stdout bytes.Buffer
	run.Stdout, run.Stderr = &stdout, s.cmd.ErrOrStderr()
	if log, ok := run.Stderr.(jsonLog); ok {
		run.Stderr = log.stderr
	}
	started := time.Now()
	ended := run.Run()

	workspace, unreadable := loadScope(s.cmd, s.options)
	if unreadable == nil {
		s.workspace = workspace
	}
	if err := json.Unmarshal(stdout.Bytes(), &summary); err != nil {
		died := fmt.Errorf("the run ended without a summary: %v", ended) //nolint:errorlint // It may be nil.
		loggerOf(s.cmd.ErrOrStderr()).Error(died.Error())
		summary = summarize(s.cmd, s.workspace, s.options, outcome{started: started, err: died})
		summary.Problems = []monitor.Problem{{Kind: monitor.Failure, Message: died.Error()}}
	} else if unreadable != nil {
		summary.Standing = standingOf(s.cmd, s.workspace, s.options)
	}
	// A run that died, or couldn't read where its webhook is, has told nobody.
	if summary.ExitCode != 0 && summary.Webhook == "" {
		notify(s.cmd, s.workspace, s.workspace.Webhook, &summary)
	}
	return summary
}
