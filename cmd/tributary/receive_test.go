package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// receiver runs `receive` until stop is called, which expects exit code 0.
func (w workspace) receiver(flags ...string) (url string, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	messages, stderr := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- execute(ctx, append([]string{"receive", "--listen", "127.0.0.1:0", "--config", w.path("tributary.yaml")}, flags...), nil, io.Discard, stderr)
		_ = stderr.Close()
	}()
	first, _ := bufio.NewReader(messages).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	url = regexp.MustCompile(`http://\S+`).FindString(first)
	require.NotEmpty(w.t, url, first)
	return url, func() {
		cancel()
		require.Zero(w.t, <-code)
	}
}

func postEvent(t *testing.T, url, token, body string) int {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(t, err) {
		return 0
	}
	assert.NoError(t, response.Body.Close())
	return response.StatusCode
}

func completedEvent(id any) string {
	return fmt.Sprintf(`{
  "metadata": {"queryId": "q%v", "query": "select 1\nfrom s.t where a < 2", "queryState": "FINISHED", "payload": "bulky"},
  "context": {"user": "ada"}, "statistics": {"cpuTime": 1.5, "operatorSummaries": ["bulky"]}, "endTime": "2026-03-02T10:00:00.000Z"
}`, id)
}

func TestReceivedEventsAreCountedOnceWhileRunsRead(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", "currency: EUR\nsources: {pool: {engine: trino, queries: [old.ndjson, events/pool/*.jsonl]}}")
	w.write("token", "sesame\n")
	url, stop := w.receiver("--token-file", w.path("token"))
	statements := func() string { return w.rows("select count(*) from silver.statements", "--region", "main")[0][0] }
	w.must("run")

	for body, status := range map[string]int{
		`{"metadata": {"queryId": "started", "queryState": "QUEUED"}}`: http.StatusOK,
		`{"queryId": "split", "taskId": "0"}`:                          http.StatusOK,
		`{}`:                                                           http.StatusBadRequest,
		completedEvent("cut")[:90]:                                     http.StatusBadRequest,
		strings.Replace(completedEvent("when"), "2026-03", "soon", 1): http.StatusBadRequest,
		strings.Replace(completedEvent("minus"), "1.5", "-1.5", 1):    http.StatusBadRequest,
		strings.Repeat(" ", 64<<20) + completedEvent("huge"):          http.StatusRequestEntityTooLarge,
	} {
		require.Equal(t, status, postEvent(t, url, "sesame", body), body[max(0, len(body)-200):])
	}
	require.Equal(t, http.StatusUnauthorized, postEvent(t, url, "wrong", completedEvent("stranger")))

	var (
		senders sync.WaitGroup
		sent    atomic.Int64
	)
	for range 4 {
		senders.Go(func() {
			for range 25 {
				event := completedEvent(sent.Add(1))
				assert.Equal(t, http.StatusOK, postEvent(t, url, "sesame", event))
				assert.Equal(t, http.StatusOK, postEvent(t, url, "sesame", event)) // Trino missed the answer.
			}
		})
	}
	w.must("run", "--region", "main")
	senders.Wait()
	stop()

	file := w.files("events")[0]
	require.NotContains(t, w.read(file), "bulky")
	for path, mode := range map[string]os.FileMode{file: 0o600, "events/pool": 0o700} {
		info, err := os.Stat(w.path(path))
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm())
	}
	w.write(file, w.read(file)+`{"context":{"user":"killed whi`)
	url, stop = w.receiver()
	require.Equal(t, http.StatusOK, postEvent(t, url, "", completedEvent("after")))
	stop()
	w.must("run", "--region", "main")
	require.Equal(t, "101", statements())
	require.Empty(t, w.rows("select * from silver.quarantine", "--region", "main"))
}

func TestReceiveRefusesWhatWouldLoseOrForgeEvents(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", "currency: EUR\nsources: {a: {engine: trino, queries: a}, b: {engine: trino, queries: b/2026-*.csv}}")
	for flags, message := range map[string]string{
		"--listen 127.0.0.1:0":            "choose a Trino source with --source: a, b",
		"--listen 127.0.0.1:0 --source b": "names no folder to receive into",
		"--listen :0 --source a":          "give a token",
		"--listen 8090 --source a":        "HOST:PORT",
	} {
		code, _, stderr := w.try(append([]string{"receive"}, strings.Fields(flags)...)...)
		require.Equal(t, exitUsage, code, stderr)
		require.Contains(t, stderr, message)
	}
}
