package lake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/cenkalti/backoff/v5"
)

// ErrUnavailable says that a catalog gave no answer, however often it was asked.
var ErrUnavailable = errors.New("the catalog is unavailable")

var errNotModified = errors.New("not modified")

const (
	attempts = 6
	// maxReplyBytes bounds a table's metadata. One with 100,000 snapshots is about a quarter of this.
	maxReplyBytes = 512 << 20
)

// restTransport adds what iceberg-go's REST client lacks: it repeats requests
// that change nothing, and loads a table only if it has changed.
type restTransport struct{ next http.RoundTripper }

// logLoad, in a request's context, marks the load of a table whose files won't be read.
type logLoad struct{ etag string }

func (t restTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The only form that is posted asks for a token.
	if request.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		return t.repeat(request)
	}
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		return t.next.RoundTrip(request)
	}
	load, ok := request.Context().Value(logLoad{}).(*logLoad)
	if !ok {
		return t.repeat(request)
	}
	request = request.Clone(request.Context())
	if load.etag != "" {
		request.Header.Set("If-None-Match", load.etag)
	}
	if !strings.HasPrefix(request.Header.Get("Authorization"), "AWS4-") { // A signature covers both.
		request.Header.Del("X-Iceberg-Access-Delegation") // Asking for credentials would need the right to read data.
		request.URL.RawQuery = "snapshots=all"
	}
	response, err := t.repeat(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusNotModified {
		return nil, errNotModified
	}
	load.etag = response.Header.Get("ETag")
	return response, nil
}

func (t restTransport) repeat(request *http.Request) (*http.Response, error) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier = firstPause, 2
	var last *http.Response
	_, err := backoff.Retry(request.Context(), func() (_ any, err error) {
		if last, err = t.once(request); err != nil {
			return nil, err
		}
		if last.StatusCode < 500 && last.StatusCode != http.StatusTooManyRequests || last.StatusCode == http.StatusNotImplemented {
			return nil, nil
		}
		err = errors.New(last.Status)
		if seconds, unreadable := strconv.Atoi(last.Header.Get("Retry-After")); unreadable == nil {
			err = fmt.Errorf("%w, %w", err, backoff.RetryAfter(min(seconds, int(patience.Seconds()))))
		}
		return nil, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(2*patience))
	// An internal error may be one table's own, and its text says more than ours.
	if err == nil || last != nil && last.StatusCode == http.StatusInternalServerError {
		return last, nil
	}
	if request.Context().Err() != nil || errors.Is(err, errLongReply) {
		return nil, err
	}
	return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
}

var errLongReply = fmt.Errorf("the reply is longer than %d MiB", maxReplyBytes>>20)

// once reads the whole reply, so that one which is cut off or stalls is repeated too.
func (t restTransport) once(request *http.Request) (response *http.Response, err error) {
	ctx, cancel := context.WithTimeout(request.Context(), 5*patience)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if response, err = t.next.RoundTrip(request); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if len(body) > maxReplyBytes {
		return nil, backoff.Permanent(errLongReply)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
