package main

import (
	"context"
	"log"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/policy"
	"tributary/internal/policy/proxy"
	"tributary/internal/policy/token"
	"tributary/internal/render"
)

// policyServer is what `serve`, `policy serve` and `policy proxy` share.
type policyServer struct {
	listenOptions
	*policyLoader
	reload  time.Duration
	current atomic.Pointer[policy.Policy]
}

func newPolicyServer(loader *policyLoader, address string) *policyServer {
	s := &policyServer{policyLoader: loader}
	s.addFlags(s.cmd, address)
	s.cmd.Flags().DurationVar(&s.reload, "reload", 30*time.Second, "how often to read the contracts again, or 0 for never")
	return s
}

func (s *policyServer) logger() *log.Logger {
	return log.New(s.cmd.ErrOrStderr(), "", log.LstdFlags|log.LUTC)
}

// watch loads the policy, and keeps it current until ctx ends.
func (s *policyServer) watch(ctx context.Context) error {
	rules, err := s.loadAloud()
	if err == nil {
		s.current.Store(rules)
		go s.follow(ctx)
	}
	return err
}

func (s *policyServer) run(doing string, handler http.Handler) error {
	ctx, stop := context.WithCancel(s.cmd.Context())
	defer stop()
	if err := s.watch(ctx); err != nil {
		return err
	}
	listener, scheme, err := s.open()
	if err != nil {
		return err
	}
	s.cmd.PrintErrf("%s at %s://%s, for %s\n", doing, scheme, listener.Addr(), render.Count(len(s.current.Load().Tables), "table"))
	return serveUntilStopped(ctx, &http.Server{Handler: handler, ErrorLog: s.logger(), ReadTimeout: time.Minute, IdleTimeout: time.Hour}, listener)
}

// follow keeps the last good policy while the contracts can't be read.
func (s *policyServer) follow(ctx context.Context) {
	var complaint string
	for ticks := time.Tick(s.reload); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		rules, _, err := s.load()
		if err != nil {
			if complaint != err.Error() {
				complaint = err.Error()
				s.logger().Printf("warn  the last good policy stays: %s", render.Printable(complaint))
			}
		} else if before := s.current.Swap(rules); complaint != "" || !reflect.DeepEqual(before.Data, rules.Data) {
			complaint = ""
			s.logger().Printf("reloaded the policy, for %s", render.Count(len(rules.Tables), "table"))
		}
	}
}

func policyServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer Polaris's and Trino's questions, as OPA would",
		Long: "Polaris:  polaris.authorization.opa.policy-uri=http://HOST:8181/v1/data/" + policy.PolarisPath + "\n" +
			"Trino:    opa.policy.uri=http://HOST:8181/v1/data/" + policy.TrinoPath + "\n" +
			"          opa.policy.batched-uri=http://HOST:8181/v1/data/" + policy.TrinoBatchPath,
		Example: "  tributary policy serve --source north_trino",
		Args:    cobra.NoArgs,
	}
	server := newPolicyServer(newPolicyLoader(cmd), "127.0.0.1:8181")
	cmd.RunE = func(*cobra.Command, []string) error {
		return server.run("serving the policy", policy.Handler(server.current.Load))
	}
	return cmd
}

func policyProxyCommand() *cobra.Command {
	var (
		name           string
		forwardsTokens bool
	)
	cmd := &cobra.Command{
		Use:   "proxy",
		Short: "Put each request for a REST catalog to the policy",
		Long: "Callers use the proxy as their Iceberg REST catalog, with a token that `policy.tokens` accepts.\n" +
			"Only a table's writer commits, only the verifier moves `verified`, and callers are shown only\n" +
			"what they may read. Let nothing else reach the catalog itself.",
		Example: "  tributary policy proxy --catalog lakehouse --listen :8182 --tls-cert cert.pem --tls-key key.pem",
		Args:    cobra.NoArgs,
	}
	server := newPolicyServer(&policyLoader{cmd: cmd}, "127.0.0.1:8182")
	cmd.Flags().StringVar(&name, "catalog", "", "the REST catalog's `name`, if there are several")
	cmd.Flags().BoolVar(&forwardsTokens, "forward-tokens", false, "reach the catalog with each caller's token, and not the configured credential")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		workspace, err := loadWorkspace(cmd)
		if err != nil {
			return err
		}
		catalog, err := restCatalog(workspace, name)
		if err != nil {
			return err
		}
		upstream, err := proxy.NewUpstream(catalog, forwardsTokens)
		if err != nil {
			return err
		}
		tokens, err := token.New(cmd.Context(), workspace)
		if err != nil {
			return err
		}
		guard := &proxy.Proxy{Upstream: upstream, Policy: server.current.Load, Caller: tokens.Caller, Log: server.logger()}
		return server.run("guarding "+catalog.Name, guard.Routes())
	}
	return cmd
}

func restCatalog(workspace *config.Config, name string) (config.Catalog, error) {
	var (
		names []string
		found []config.Catalog
	)
	for _, catalog := range workspace.Catalogs {
		if catalog.Type == config.REST {
			if names = append(names, catalog.Name); name == "" || strings.EqualFold(name, catalog.Name) {
				found = append(found, catalog)
			}
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case names == nil:
		return config.Catalog{}, &config.Error{Cause: "no catalog has `type: rest`"}
	default:
		return config.Catalog{}, &config.Error{Cause: "choose a REST catalog with --catalog: " + strings.Join(names, ", ")}
	}
}
