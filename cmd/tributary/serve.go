package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/serve"
)

type metricServer struct {
	*policyServer
	isStdio   bool
	principal string
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the metrics over HTTP and MCP",
		Long: "Answers JSON and CSV at /v1/query, described at /openapi.json, and MCP at /mcp or with --stdio.\n" +
			"Beyond loopback, callers need tokens: `serve.tokens` or `policy.tokens`.",
		Example: `  tributary serve &
  curl 'localhost:8080/v1/query?metrics=net_revenue&by=sales.brand&format=csv'
  tributary serve --stdio --as group_finance
  tributary serve --listen :8443 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
	}
	s := &metricServer{policyServer: newPolicyServer(&policyLoader{cmd: cmd, mayLackContracts: true}, "127.0.0.1:8080")}
	cmd.Flags().BoolVar(&s.isStdio, "stdio", false, "speak MCP on standard input and output, and listen nowhere")
	cmd.Flags().StringVar(&s.principal, "as", serve.Local, "on loopback or with --stdio, ask for no token and give every caller this `principal`'s rights")
	cmd.MarkFlagsMutuallyExclusive("stdio", "listen")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) }
	cmd.AddCommand(serveViewCommand())
	return cmd
}

func (s *metricServer) run(ctx context.Context) (err error) {
	workspace, err := loadWorkspace(s.cmd)
	if err != nil {
		return err
	}
	callers, err := s.callers(ctx, workspace)
	if err != nil {
		return err
	}
	metrics, err := pipeline.OpenMetrics(workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, metrics.Close()) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if callers != nil || s.principal != serve.Local {
		if err := s.watch(ctx); err != nil {
			return err
		}
	}
	service := serve.New(metrics, s.current.Load, workspace.Serve, s.logger())
	if s.isStdio {
		transport := &mcp.IOTransport{Reader: io.NopCloser(s.cmd.InOrStdin()), Writer: keptOpen{s.cmd.OutOrStdout()}, MaxLineLength: serve.MostRequestBytes}
		if err := service.MCP(s.principal).Run(ctx, transport); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	}

	listener, scheme, err := s.open()
	if err != nil {
		return err
	}
	s.cmd.PrintErrf("serving metrics at %s://%s, and MCP at /mcp\n", scheme, listener.Addr())
	if scheme == "http" && s.isPublic() {
		s.cmd.PrintErrln("warn  tokens and figures travel in the clear: give --tls-cert, or let only a TLS proxy reach this port")
	}
	caller := serve.OnThisMachine(s.principal)
	if callers != nil {
		caller = callers.Of
	}
	return serveUntilStopped(ctx, &http.Server{
		Handler: service.Handler(caller), ErrorLog: s.logger(), MaxHeaderBytes: serve.MostRequestBytes, ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout: time.Minute, WriteTimeout: workspace.Serve.Timeout + 2*time.Minute, IdleTimeout: 2 * time.Minute,
	}, listener)
}

// callers returns nil when no token is asked for.
func (s *metricServer) callers(ctx context.Context, workspace *config.Config) (callers *serve.Callers, err error) {
	if !s.isStdio && s.principal == serve.Local {
		callers, err = serve.NewCallers(ctx, workspace)
	}
	if err == nil && callers == nil && s.isPublic() {
		err = &config.Error{Cause: fmt.Sprintf(
			"whoever can reach %s could read the metrics: set `serve.tokens` or `policy.tokens`, and leave --as out", s.address)}
	}
	return callers, err
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
