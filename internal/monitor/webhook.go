package monitor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tributary/internal/config"
)

const (
	tries          = 5
	requestTimeout = 15 * time.Second
	longestWait    = 30 * time.Second // Even if Retry-After asks for more.
)

// Notify posts one message if the run left anything that needs somebody, and
// reports whether it did. The file memory lists the overruns that were told:
// each is told once, and again if its budget changes.
func Notify(ctx context.Context, webhook *config.Webhook, run Summary, memory string) (sent bool, err error) {
	var told []Overrun
	if content, err := os.ReadFile(memory); err == nil {
		_ = json.Unmarshal(content, &told) // At worst an overrun is told again.
	}
	news := slices.DeleteFunc(slices.Clone(run.Overruns), func(over Overrun) bool {
		return slices.ContainsFunc(told, func(old Overrun) bool { old.Charged = over.Charged; return old == over })
	})
	if run.Status == Interrupted || len(run.Problems)+len(run.Stale)+len(news) == 0 {
		return false, nil
	}
	message := messageOf(run, news)
	var body any = message
	if webhook.IsTeams {
		body = message.card()
	}
	if err := post(ctx, webhook, body); err != nil {
		return false, fmt.Errorf("nobody was told: %w", err)
	}
	if len(news) == 0 {
		return true, nil
	}
	return true, Replace(memory, func(out io.Writer) error { return json.NewEncoder(out).Encode(append(told, news...)) })
}

func post(ctx context.Context, webhook *config.Webhook, body any) error {
	address, err := webhook.URL()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	// A redirect would turn the post into a GET that succeeds.
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	_, _ = backoff.Retry(ctx, func() (none struct{}, again error) {
		again, err = postOnce(ctx, client, address, encoded)
		return none, again
	}, backoff.WithMaxTries(tries))
	return err
}

// postOnce returns again if another try may help. Its errors quote neither the address nor the answer, which may echo it.
func postOnce(ctx context.Context, client *http.Client, address string, body []byte) (again, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err, fmt.Errorf("no answer: %w", cmp.Or(errors.Unwrap(err), io.ErrUnexpectedEOF))
	}
	_ = response.Body.Close() // Only the status matters.
	status := response.StatusCode
	if status < http.StatusMultipleChoices {
		return nil, nil
	}
	err = fmt.Errorf("the answer was %d %s", status, http.StatusText(status))
	if status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
		return nil, err
	}
	if seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); seconds > 0 {
		return &backoff.RetryAfterError{Duration: min(time.Duration(seconds)*time.Second, longestWait)}, err
	}
	return err, err
}
