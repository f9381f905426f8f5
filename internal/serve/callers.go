package serve

import (
	"context"
	"crypto/sha256"
	"net"
	"net/http"
	"net/url"
	"strings"

	"tributary/internal/config"
	"tributary/internal/policy/token"
)

// Local is the caller who has no name: whoever is on this machine. It gets what `metric query` gives.
const Local = ""

// Callers finds out whose request it is.
type Callers struct {
	fixed  map[[sha256.Size]byte]string // By hash, so that the time a look-up takes tells nothing.
	signed *token.Verifier
}

// NewCallers takes `serve.tokens` and `policy.tokens`. It returns nil if there are neither.
func NewCallers(ctx context.Context, workspace *config.Config) (*Callers, error) {
	principals, err := workspace.Serve.Principals()
	if err != nil || len(principals) == 0 && workspace.Policy.Tokens == nil {
		return nil, err
	}
	c := &Callers{fixed: map[[sha256.Size]byte]string{}}
	for text, principal := range principals {
		if principal == Local {
			return nil, &config.Error{Cause: "serve: a token's principal has no name"}
		}
		c.fixed[sha256.Sum256([]byte(text))] = principal
	}
	if workspace.Policy.Tokens != nil {
		c.signed, err = token.New(ctx, workspace)
	}
	return c, err
}

// Of also takes the token as a password, which is how Power BI stores one.
func (c *Callers) Of(r *http.Request) (string, error) {
	_, text, isPassword := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); !isPassword && strings.EqualFold(scheme, "Bearer") {
		text = strings.TrimSpace(rest)
	}
	if principal, ok := c.fixed[sha256.Sum256([]byte(text))]; ok {
		return principal, nil
	}
	switch {
	case text == "":
		return "", refuse(http.StatusUnauthorized, "send a token, as `Authorization: Bearer TOKEN`")
	case c.signed == nil:
		return "", refuse(http.StatusUnauthorized, "the token is not known here")
	}
	principal, err := c.signed.Principal(r.Context(), text)
	if err != nil {
		return "", refuse(http.StatusUnauthorized, "%v", err)
	}
	return principal, nil
}

// OnThisMachine gives every request one principal. A web page can reach loopback
// under a name of its own, and so can a proxy's callers: both are refused.
func OnThisMachine(principal string) func(*http.Request) (string, error) {
	return func(r *http.Request) (string, error) {
		host := (&url.URL{Host: r.Host}).Hostname()
		isForwarded := r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For") != ""
		if isForwarded || !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
			return "", refuse(http.StatusForbidden, "without tokens, this server answers only at localhost, and not through a proxy")
		}
		return principal, nil
	}
}

// isCrossSite reports whether another site's page had a browser send the request.
func isCrossSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		address, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(address.Host, r.Host)
	}
	return r.Header.Get("Sec-Fetch-Site") == "cross-site" || r.Header.Get("Sec-Fetch-Site") == "same-site"
}
