package proxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"tributary/internal/config"
)

const (
	patience      = 2 * time.Minute
	maxReplyBytes = 512 << 20
)

// Upstream is the catalog behind the proxy.
type Upstream struct {
	catalog config.Catalog
	uri     string
	client  *http.Client
	prefix  atomic.Pointer[string] // Nil until the catalog has told it.

	forwardsTokens bool
	token          string
	signIn         *clientcredentials.Config
	signedIn       atomic.Pointer[oauth2.Token]
}

// NewUpstream reaches a catalog with its configured credential, or with each caller's own token.
func NewUpstream(catalog config.Catalog, forwardsTokens bool) (*Upstream, error) {
	if catalog.SigningRegion != "" {
		return nil, &config.Error{Cause: "the proxy can't sign requests with SigV4, which catalog " + catalog.Name + " needs"}
	}
	uri, err := catalog.URI.Reveal()
	if err != nil {
		return nil, err
	}
	if address, err := url.Parse(uri); err != nil || address.Scheme != "http" && address.Scheme != "https" || address.User != nil || address.RawQuery != "" {
		return nil, &config.Error{Cause: "a catalog's `uri` must look like https://catalog.example.com/api, with no user or query"}
	}
	u := &Upstream{catalog: catalog, uri: strings.TrimRight(uri, "/") + "/v1/", forwardsTokens: forwardsTokens, client: &http.Client{
		Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if forwardsTokens {
		return u, nil
	}
	credential, credentialErr := catalog.Credential.Reveal()
	u.token, err = catalog.Token.Reveal()
	if credential != "" {
		id, secret, hasID := strings.Cut(credential, ":")
		if !hasID {
			id, secret = "", id
		}
		u.signIn = &clientcredentials.Config{
			ClientID: id, ClientSecret: secret, TokenURL: cmp.Or(catalog.OAuthURL, u.uri+"oauth/tokens"),
			Scopes: strings.Fields(cmp.Or(catalog.Scope, "catalog")), AuthStyle: oauth2.AuthStyleInParams,
		}
	}
	return u, errors.Join(credentialErr, err)
}

// object is a JSON object. Its numbers are json.Number, since a float would round snapshot ids.
type object = map[string]any

func decode(from io.Reader, into any) error {
	decoder := json.NewDecoder(from)
	decoder.UseNumber()
	return decoder.Decode(into)
}

// question is a request to the catalog.
type question struct {
	method, path string // The path follows the prefix.
	query        url.Values
	header       http.Header
	body         object
}

// answer is a reply of the catalog, or of the proxy. Large values in its body stay encoded.
type answer struct {
	status int
	etag   string
	body   object
}

// read decodes a member of the catalog's reply, if it is there.
func (a *answer) read(key string, into any) error {
	if raw, ok := a.body[key].(json.RawMessage); ok {
		return decode(bytes.NewReader(raw), into)
	}
	return nil
}

// ask sends a question below the catalog's prefix. Callers can't choose that, or they could reach another warehouse.
func (c *call) ask(q question) (*answer, error) {
	if c.Upstream.prefix.Load() == nil {
		if reply, _, err := c.settings(); err != nil || reply.status != http.StatusOK {
			return reply, err
		}
	}
	q.path = *c.Upstream.prefix.Load() + q.path
	return c.send(q)
}

// settings asks for the catalog's defaults and overrides, and notes its prefix.
func (c *call) settings() (reply *answer, properties map[string]map[string]string, err error) {
	q := question{method: http.MethodGet, path: "config"}
	if warehouse := c.Upstream.catalog.Warehouse; warehouse != "" {
		q.query = url.Values{"warehouse": {warehouse}}
	}
	if reply, err = c.send(q); err != nil || reply.status != http.StatusOK {
		return reply, nil, err
	}
	var defaults, overrides map[string]string
	if err := errors.Join(reply.read("defaults", &defaults), reply.read("overrides", &overrides)); err != nil {
		return nil, nil, err
	}
	prefix := strings.Trim(cmp.Or(overrides["prefix"], c.Upstream.catalog.Prefix, defaults["prefix"]), "/")
	if prefix != "" {
		prefix += "/"
	}
	c.Upstream.prefix.Store(&prefix)
	return reply, map[string]map[string]string{"defaults": defaults, "overrides": overrides}, nil
}

func (c *call) send(q question) (*answer, error) {
	u := c.Upstream
	reply, err := u.send(c.ctx, q, c.Header.Get("Authorization"))
	if err == nil && reply.status == http.StatusUnauthorized && u.signedIn.Swap(nil) != nil {
		reply, err = u.send(c.ctx, q, "")
	}
	if err == nil && reply.status == http.StatusUnauthorized && !u.forwardsTokens {
		return nil, errors.New("the catalog refuses the proxy's credential")
	}
	return reply, err
}

func (u *Upstream) authorization(ctx context.Context, callers string) (string, error) {
	switch {
	case u.forwardsTokens:
		return callers, nil
	case u.token != "":
		return "Bearer " + u.token, nil
	case u.signIn == nil:
		return "", nil
	}
	token := u.signedIn.Load()
	if !token.Valid() {
		var err error
		if token, err = u.signIn.Token(context.WithValue(ctx, oauth2.HTTPClient, u.client)); err != nil {
			if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
				err = errors.New(refused.Response.Status) // Its text may repeat the secret.
			}
			return "", fmt.Errorf("sign in to the catalog: %w", err)
		}
		u.signedIn.Store(token)
	}
	return "Bearer " + token.AccessToken, nil
}

func (u *Upstream) send(ctx context.Context, q question, callers string) (reply *answer, err error) {
	var body []byte
	if q.body != nil {
		if body, err = json.Marshal(q.body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, q.method, u.uri+q.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = q.query.Encode()
	if q.header != nil {
		request.Header = q.header.Clone()
	}
	request.Header.Set("Content-Type", "application/json")
	if authorization, err := u.authorization(ctx, callers); err != nil {
		return nil, err
	} else if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	response, err := u.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	reply = &answer{status: response.StatusCode, etag: response.Header.Get("ETag")}
	var members map[string]json.RawMessage
	if err := decode(io.LimitReader(response.Body, maxReplyBytes), &members); err != nil && !errors.Is(err, io.EOF) && reply.status < http.StatusMultipleChoices {
		return nil, fmt.Errorf("read the catalog's reply: %w", err)
	}
	if members != nil {
		reply.body = object{}
		for key, member := range members {
			reply.body[key] = member
		}
	}
	return reply, nil
}

func (n name) namespacePath() string {
	return "namespaces/" + url.PathEscape(strings.Join(n, separator))
}

func (n name) tablePath() string {
	return n[:len(n)-1].namespacePath() + "/tables/" + url.PathEscape(n[len(n)-1])
}
