package openmetadata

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
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"
)

const (
	tries          = 8
	requestTimeout = 2 * time.Minute
	longestWait    = time.Minute // Even if Retry-After asks for more.
	longestMessage = 300
	pageSize       = 500
)

// client speaks the REST API. Writes are paced, since each one also loads the search index.
type client struct {
	base, token string
	http        *http.Client
	writes      *rate.Limiter
	firstWait   time.Duration
}

func newClient(options Options) *client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = options.Concurrency
	base := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(options.URL, "/"), "/api/v1"), "/api")
	return &client{
		base: base + "/api/v1", token: options.Token, firstWait: options.FirstWait,
		writes: rate.NewLimiter(rate.Limit(options.WritesPerSecond), 1+options.WritesPerSecond/20),
		http: &http.Client{
			Transport: transport, Timeout: requestTimeout,
			// A redirect turns a write into a GET that succeeds, and may lead the token elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

type object = map[string]any

type request struct {
	method, path string
	body, reply  any
}

// refusal is an answer other than success.
type refusal struct {
	status  int
	message string
	wait    error // What Retry-After asked for.
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.message), ": ")
}

func (r *refusal) Unwrap() error { return r.wait }

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return 0
}

// except takes one status for success.
func except(status int, err error) error {
	if statusOf(err) == status {
		return nil
	}
	return err
}

var errNoAnswer = errors.New("no answer")

// isPassing reports whether trying again may help. The request may have taken effect.
func isPassing(err error) bool {
	status := statusOf(err)
	return errors.Is(err, errNoAnswer) || status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// once sends a request one time.
func (c *client) once(ctx context.Context, r request) error {
	var body io.Reader
	if r.body != nil {
		encoded, err := json.Marshal(r.body)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	if r.method != http.MethodGet {
		if err := c.writes.Wait(ctx); err != nil {
			return err
		}
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, body)
	if err != nil {
		return err
	}
	sent.Header.Set("Authorization", "Bearer "+c.token)
	sent.Header.Set("Accept", "application/json")
	sent.Header.Set("Content-Type", "application/json")
	if r.method == http.MethodPatch {
		sent.Header.Set("Content-Type", "application/json-patch+json")
	}
	response, err := c.http.Do(sent)
	var answer []byte
	if err == nil {
		answer, err = io.ReadAll(response.Body)
		_ = response.Body.Close() // It has been read.
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w: %s", errNoAnswer, c.safe(cmp.Or(errors.Unwrap(err), err).Error()))
	case response.StatusCode >= http.StatusMultipleChoices:
		return c.refusal(response, answer)
	case r.reply != nil && json.Unmarshal(answer, r.reply) != nil:
		return errors.New("the answer is not the JSON that OpenMetadata sends")
	}
	return nil
}

func (c *client) refusal(response *http.Response, answer []byte) error {
	var said struct{ Message, ResponseMessage string }
	_ = json.Unmarshal(answer, &said) // A proxy's page has only its status to tell.
	refused := &refusal{status: response.StatusCode, message: c.safe(cmp.Or(said.Message, said.ResponseMessage))}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil && seconds > 0 {
		refused.wait = &backoff.RetryAfterError{Duration: min(time.Duration(seconds)*time.Second, longestWait)}
	}
	return refused
}

// safe makes the other side's words fit to print: servers and proxies echo headers.
func (c *client) safe(text string) string {
	letters := []rune(strings.Join(strings.Fields(strings.ReplaceAll(text, c.token, "[token]")), " "))
	return string(letters[:min(len(letters), longestMessage)])
}

// persist repeats an attempt while its failures may pass.
func (c *client) persist(ctx context.Context, tries uint, attempt func() error) (err error) {
	waits := &backoff.ExponentialBackOff{InitialInterval: c.firstWait, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: longestWait}
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		if err = attempt(); !isPassing(err) {
			return struct{}{}, nil
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(tries))
	return err
}

// send is for requests that may be repeated.
func (c *client) send(ctx context.Context, r request) error {
	return c.persist(ctx, tries, func() error { return c.once(ctx, r) })
}

func get(path string, reply any) request {
	return request{method: http.MethodGet, path: path, reply: reply}
}

// find reads something that may not exist.
func (c *client) find(ctx context.Context, path string, reply any) (found bool, err error) {
	err = c.send(ctx, get(path, reply))
	return err == nil, except(http.StatusNotFound, err)
}

func byName(collection, fqn string) string { return collection + "/name/" + url.PathEscape(fqn) }

// list reads every page of a collection.
func (c *client) list(ctx context.Context, collection string, query url.Values) ([]*entity, error) {
	return listOf[entity](ctx, c, collection, query)
}

func listOf[T any](ctx context.Context, c *client, collection string, query url.Values) (all []*T, err error) {
	query.Set("limit", strconv.Itoa(pageSize))
	for {
		var page struct {
			Data   []*T
			Paging struct{ After string }
		}
		if err := c.send(ctx, get(collection+"?"+query.Encode(), &page)); err != nil {
			return nil, err
		}
		if all = append(all, page.Data...); page.Paging.After == "" {
			return all, nil
		}
		if page.Paging.After == query.Get("after") {
			return nil, errors.New("the server repeats a page")
		}
		query.Set("after", page.Paging.After)
	}
}

// operation is one step of a JSON Patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitzero"`
}

// set adds a member, or replaces it.
func set(path string, value any) operation { return operation{"add", path, value} }

type reference struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}
