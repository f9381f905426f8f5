// Package proxy stands in front of an Iceberg REST catalog and puts each request to the policy.
// It rebuilds whatever it passes on from what it understood, and refuses the rest.
package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"tributary/internal/policy"
)

// Proxy guards one catalog.
type Proxy struct {
	Upstream *Upstream
	Policy   func() *policy.Policy
	// Caller returns the principal of a request's verified token.
	Caller func(*http.Request) (string, error)
	// Log is told of refusals and commits.
	Log *log.Logger
}

const (
	namespacesPath = "/v1/namespaces"
	namespacePath  = namespacesPath + "/{namespace}"
	tablesPath     = namespacePath + "/tables"
	tablePath      = tablesPath + "/{table}"
	separator      = "\x1f"
)

// Routes returns the handler.
func (p *Proxy) Routes() http.Handler {
	handlers := map[string]handler{
		"GET " + namespacesPath:             (*call).listNamespaces,
		"POST " + namespacesPath:            (*call).createNamespace,
		"GET " + namespacePath:              (*call).loadNamespace,
		"HEAD " + namespacePath:             (*call).loadNamespace,
		"GET " + tablesPath:                 (*call).listTables,
		"POST " + tablesPath:                (*call).createTable,
		"GET " + tablePath:                  (*call).loadTable,
		"HEAD " + tablePath:                 (*call).loadTable,
		"POST " + tablePath:                 (*call).commitTable,
		"DELETE " + tablePath:               (*call).dropTable,
		"GET " + tablePath + "/credentials": (*call).loadCredentials,
		"POST " + tablePath + "/metrics":    (*call).reportMetrics,
		"POST /v1/tables/rename":            (*call).renameTable,
		"POST /v1/transactions/commit":      (*call).commitTransaction,
	}
	routes := http.NewServeMux()
	var endpoints []string
	for pattern, handle := range handlers {
		routes.Handle(pattern, p.serve(handle))
		endpoints = append(endpoints, strings.Replace(pattern, "/v1/", "/v1/{prefix}/", 1))
	}
	slices.Sort(endpoints)
	routes.Handle("GET /v1/config", p.serve(func(c *call) (*answer, error) { return c.config(endpoints) }))
	// Clients that ignore `endpoints` look for a view before they give up on a table.
	routes.Handle("GET "+namespacePath+"/views/{view}", p.serve(func(*call) (*answer, error) {
		return nil, refusal{http.StatusNotFound, "NoSuchViewException", "the proxy serves no views"}
	}))
	routes.Handle("GET "+namespacePath+"/views", p.serve(func(*call) (*answer, error) {
		return &answer{status: http.StatusOK, body: object{"identifiers": []any{}}}, nil
	}))
	routes.Handle("/", p.serve(func(*call) (*answer, error) { return nil, forbidden("the proxy doesn't know this request") }))
	// A client may still be set to the catalog's own prefix.
	prefixed := "/v1/" + p.Upstream.catalog.Prefix + "/"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if rest, ok := strings.CutPrefix(r.URL.Path, prefixed); ok {
			r = r.Clone(r.Context())
			r.URL.Path, r.URL.RawPath = "/v1/"+rest, ""
		}
		routes.ServeHTTP(w, r)
	})
}

// call is one request of a known caller, under one version of the policy.
type call struct {
	*Proxy
	*http.Request
	ctx       context.Context
	principal string
	rules     *policy.Policy
	// From the path, where it has them.
	namespace, table name
}

type handler func(*call) (*answer, error)

func (p *Proxy) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, policy.MaxRequestBytes)
		c := &call{Proxy: p, Request: r, ctx: r.Context(), rules: p.Policy()}
		reply, err := c.run(handle)
		if err != nil {
			refused, ok := errors.AsType[refusal](err)
			if !ok {
				// To a client, 502 means that a commit may have happened.
				refused = refusal{http.StatusBadGateway, "ServiceFailureException", "the catalog gave no usable answer"}
			}
			p.Log.Printf("%d %s %q by %q: %q", refused.Code, r.Method, r.URL.Path, c.principal, err)
			reply = &answer{status: refused.Code, body: object{"error": refused}}
		}
		if reply.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		if reply.etag != "" {
			w.Header().Set("ETag", reply.etag)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.status)
		if reply.body != nil {
			_ = json.NewEncoder(w).Encode(reply.body) // It fails only when the caller has gone.
		}
	}
}

func (c *call) run(handle handler) (reply *answer, err error) {
	if c.principal, err = c.Caller(c.Request); err != nil {
		return nil, refusal{http.StatusUnauthorized, "NotAuthorizedException", err.Error()}
	}
	if namespace := c.PathValue("namespace"); namespace != "" {
		c.namespace = strings.Split(namespace, separator)
	}
	if table := c.PathValue("table"); table != "" {
		c.table = slices.Concat(c.namespace, name{table})
	}
	return handle(c)
}

type refusal struct {
	Code    int    `json:"code"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (r refusal) Error() string { return r.Message }

func forbidden(format string, args ...any) error {
	return refusal{http.StatusForbidden, "ForbiddenException", fmt.Sprintf(format, args...)}
}

// name is a namespace's levels, followed for a table by its own name.
type name []string

func (n name) String() string { return strings.Join(n, ".") }

// Catalogs read dots, slashes, escapes and the like in their own ways, which could lead to another table.
var plainPart = regexp.MustCompile(`^[\pL\pN\pM_$-]+( [\pL\pN\pM_$-]+)*$`)

func (n name) isPlain() bool {
	return len(n) > 0 && !slices.ContainsFunc(n, func(part string) bool { return !plainPart.MatchString(part) })
}

func (c *call) decide(request policy.Request, n name) policy.Decision {
	if !n.isPlain() {
		return policy.Decision{}
	}
	request.Principal = c.principal
	decision, err := c.rules.Decide(c.ctx, request)
	if err != nil {
		c.Log.Printf("decide on %q: %v", n, err)
	}
	return decision
}

func (c *call) fullName(n name) string { return c.Upstream.catalog.Name + "." + n.String() }

func (c *call) may(action policy.Action, table name) bool {
	return c.decide(policy.Request{Action: action, Table: c.fullName(table)}, table).Allow
}

func (c *call) mayWithin(action policy.Action, namespace name) bool {
	return c.decide(policy.Request{Action: action, Namespace: c.fullName(namespace)}, namespace).Allow
}

// require gives a reason only to those who may see the table, so that others don't learn that it exists.
func (c *call) require(action policy.Action, table name) error {
	decision := c.decide(policy.Request{Action: action, Table: c.fullName(table)}, table)
	switch {
	case decision.Allow:
		return nil
	case c.may(policy.Read, table):
		return forbidden("%s may not %s %s: %s", c.principal, action, c.fullName(table), decision.Reason)
	default:
		return forbidden("%s may not %s %s", c.principal, action, c.fullName(table))
	}
}
