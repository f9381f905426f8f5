package config

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
)

// Serve is the metric API's limits and callers.
type Serve struct {
	Timeout           time.Duration // Of a request, with its wait for a turn.
	Rows, Concurrency int
	CacheBytes        int64

	tokens map[string]Secret // By principal.
}

var defaultServe = Serve{Timeout: time.Minute, Rows: 100_000, Concurrency: 4, CacheBytes: 64 << 20}

const shortestToken = 16

func (r *reader) serve(node *yaml.Node) Serve {
	s := defaultServe
	r.read(node, "serve: ", keys{
		"max_rows":    into(&s.Rows, r.atLeastOne),
		"concurrency": into(&s.Concurrency, r.atLeastOne),
		"tokens":      into(&s.tokens, r.callerTokens),
		"timeout": func(node *yaml.Node) {
			var err error
			if s.Timeout, err = time.ParseDuration(r.text(node)); err != nil || s.Timeout <= 0 {
				r.fail(node, "%q is not a time such as 30s or 2m", node.Value)
			}
		},
		"cache": func(node *yaml.Node) {
			size, err := humanize.ParseBytes(r.text(node))
			if s.CacheBytes = int64(size); err != nil || s.CacheBytes < 0 {
				r.fail(node, "%q is not a size such as 64MiB, or 0 for no cache", node.Value)
			}
		},
	})
	return s
}

func (r *reader) atLeastOne(node *yaml.Node) int {
	n, err := strconv.ParseUint(r.text(node), 10, 30)
	if err != nil || n == 0 {
		r.fail(node, "%q is not a whole number from 1 to a billion", node.Value)
	}
	return int(n)
}

func (r *reader) callerTokens(node *yaml.Node) map[string]Secret {
	tokens := map[string]Secret{}
	for _, e := range r.entries(node) {
		var token Secret
		if e.value.Kind == yaml.MappingNode {
			known := keys{}
			r.addSecret(known, "token", &token)
			r.read(e.value, "serve: tokens: ", known)
		} else {
			token = r.secret(e.value)
		}
		tokens[r.text(e.key)] = token
	}
	return tokens
}

// Principals looks the tokens up, and returns whose each one is.
func (s Serve) Principals() (map[string]string, error) {
	principals := map[string]string{}
	for principal, secret := range s.tokens {
		token, err := secret.Reveal()
		switch other, isTaken := principals[token]; {
		case err != nil:
			return nil, err
		case len(token) < shortestToken:
			return nil, &Error{Cause: fmt.Sprintf("serve: the token of %s has under %d characters: make one with `openssl rand -hex 32`", principal, shortestToken)}
		case isTaken:
			return nil, &Error{Cause: fmt.Sprintf("serve: %s and %s have the same token", min(principal, other), max(principal, other))}
		}
		principals[token] = principal
	}
	return principals, nil
}
