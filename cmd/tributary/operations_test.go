package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"tributary/openmetadata/standin"
)

// `schedule` starts its own program for each run, which here is the tests'.
func TestMain(m *testing.M) {
	if len(os.Args) < 5 || os.Args[1] != "run" || os.Args[2] != "--summary" {
		os.Exit(m.Run())
	}
	if file := strings.TrimPrefix(os.Args[4], "--config="); fileExists(filepath.Join(filepath.Dir(file), "crash")) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	main()
}

const (
	nightSettings = `currency: EUR
brands: {north: {budget: 10}}
sources: {sf: {engine: snowflake, brand: north, bill: bill}}
`
	billHeader = "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n"
)

// heard collects what a server or a command says from other goroutines.
type heard struct {
	mutex sync.Mutex
	texts []string
}

func (h *heard) Write(text []byte) (int, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.texts = append(h.texts, string(text))
	return len(text), nil
}

func (h *heard) String() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return strings.Join(h.texts, "")
}

func (h *heard) take() (texts []string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	texts, h.texts = h.texts, nil
	return texts
}

func (h *heard) await(t *testing.T, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(h.String(), text) }, time.Minute, 10*time.Millisecond, "no %q in %s", text, h)
}

// night is a small workspace whose webhook answers with the statuses in refusals, and then accepts.
type night struct {
	workspace
	settings string
	posts    *heard
	refusals chan int
}

func startNight(t *testing.T) night {
	n := night{workspace: workspace{t, t.TempDir()}, posts: &heard{}, refusals: make(chan int, 5)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case status := <-n.refusals:
			http.Error(w, r.URL.Path, status)
		default:
			body, _ := io.ReadAll(r.Body)
			_, _ = n.posts.Write(body)
		}
	}))
	t.Cleanup(server.Close)
	n.settings = nightSettings + "webhook: {url_file: hook}\n"
	n.write("hook", server.URL+"/s3cret\n")
	n.write("tributary.yaml", n.settings)
	n.write("bill/a.csv", billHeader+"2026-03-01,storage,EUR,7.10\n")
	return n
}

// run returns the summary, and what was posted.
func (n night) run(wantCode int) (summary, post gjson.Result) {
	code, stdout, stderr := n.try("run", "--log-format", "json", "--summary", "-", "--metrics", n.path("tributary.prom"))
	require.Equal(n.t, wantCode, code, stderr)
	require.True(n.t, gjson.Valid(stdout), stdout)
	for line := range strings.Lines(stderr) {
		require.True(n.t, gjson.Valid(line) && gjson.Get(line, "level").Exists(), line)
	}
	require.NotContains(n.t, stdout+stderr, "s3cret")
	require.EqualValues(n.t, wantCode, gjson.Get(stdout, "exit_code").Int())
	require.Contains(n.t, n.read("tributary.prom"), fmt.Sprintf("tributary_last_run_exit_code{scope=\"all\"} %d\n", wantCode))
	posts := n.posts.take()
	require.LessOrEqual(n.t, len(posts), 1)
	return gjson.Parse(stdout), gjson.Parse(strings.Join(posts, ""))
}

func TestNightsAreTold(t *testing.T) {
	t.Parallel()
	n := startNight(t)
	summary, post := n.run(0)
	require.False(t, post.Exists(), "a good night is silent")
	require.JSONEq(t, `[{"period": "2026-03", "currency": "EUR", "amount": "7.10", "is_stale": false, "brands": {"north": "7.10"}}]`, summary.Get("totals").Raw)
	require.True(t, summary.Get(`stages.#(stage=="reports")`).Exists())
	publishedAt := summary.Get("published_at").Time()
	require.WithinRange(t, publishedAt, summary.Get("started_at").Time(), summary.Get("finished_at").Time())

	// A gate's rows stay on the machine, and the last good night is remembered.
	n.write("bill/b.csv", billHeader+"2026-03-02,storage,EUR,ada@north.example\n")
	n.refusals <- http.StatusServiceUnavailable
	summary, post = n.run(exitGate)
	require.Contains(t, summary.Get("error").Str, "ada@north.example")
	require.NotContains(t, post.Raw, "ada@")
	require.Contains(t, post.Get("text").Str, "main: check none of bronze.bad_bill_rows failed")
	require.Equal(t, "gate", post.Get("problems.0.kind").Str)
	require.Equal(t, publishedAt, summary.Get("published_at").Time())
	require.Contains(t, n.read("tributary.prom"), fmt.Sprintf("tributary_last_published_timestamp_seconds{scope=\"all\"} %g\n", float64(publishedAt.Unix())))

	// An overrun is told until it has arrived once.
	n.write("bill/b.csv", billHeader+"2026-03-02,storage,EUR,3.00\n")
	n.refusals <- http.StatusNotFound
	summary, _ = n.run(0)
	require.Equal(t, "failed", summary.Get("webhook").Str)
	_, post = n.run(0)
	require.Contains(t, post.Get("text").Str, "north is over budget in 2026-03: 10.10 of 10.00 EUR")
	n.write("bill/c.csv", billHeader+"2026-03-03,storage,EUR,1.00\n")
	summary, post = n.run(0)
	require.False(t, post.Exists())
	require.Equal(t, "11.10", summary.Get("budget_overruns.0.charged").Str)

	n.write("tributary.yaml", n.settings+"<!channel>: 1\n")
	_, post = n.run(exitUsage)
	require.Contains(t, post.Get("text").Str, `unknown key "&lt;!channel&gt;"`)
	n.write("tributary.yaml", nightSettings+"webhook: {url_file: hook, format: teams}\nlak: x\n")
	_, post = n.run(exitUsage)
	require.Contains(t, post.Get("attachments.0.content.body.1.inlines.0.text").Str, `did you mean "lake"`)
}

func TestStaleSourcesAreTold(t *testing.T) {
	t.Parallel()
	n := startNight(t)
	n.must("run")
	require.NoError(t, os.RemoveAll(n.path("bill")))
	require.NoError(t, os.Symlink("unmounted", n.path("bill")))
	summary, post := n.run(exitIncomplete)
	require.Equal(t, "incomplete", summary.Get("status").Str)
	require.True(t, summary.Get("totals.0.is_stale").Bool())
	require.Contains(t, post.Get("text").Str, "sf is stale: it couldn't be reached; its figures are of 2")
	require.Contains(t, n.read("tributary.prom"), `tributary_stale_source_good_timestamp_seconds{region="main",scope="all",source="sf"} 1`)

	code, stdout, _ := n.try("run", "--region", "main", "--summary", "-")
	require.Equal(t, exitIncomplete, code)
	require.Equal(t, "sf", gjson.Get(stdout, "stale_sources.0.source").Str)
	n.posts.await(t, "sf is stale")
	code, stdout, _ = n.try("doctor")
	require.Equal(t, exitGate, code, stdout)
}

func TestOnlyAPushNeedsTheToken(t *testing.T) {
	t.Parallel()
	n := startNight(t)
	n.write("tributary.yaml", n.settings+`openmetadata: {url: "http://127.0.0.1:1", token: "${TRIBUTARY_NO_SUCH_TOKEN}"}`)
	n.must("run", "--region", "main")
	require.Equal(t, [][]string{{"1"}}, n.rows("select count(*) from silver.charges", "--region", "main"))
	summary, _ := n.run(exitUsage)
	require.Contains(t, summary.Get("error").Str, "tributary.yaml:5: ${TRIBUTARY_NO_SUCH_TOKEN} is not set")
}

func (n night) schedule(t *testing.T, args ...string) (log *heard, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	log, code := &heard{}, make(chan int)
	go func() {
		code <- execute(ctx, append([]string{"schedule", "--config", n.path("tributary.yaml")}, args...), nil, io.Discard, log)
	}()
	stop = sync.OnceFunc(func() { cancel(); require.Zero(t, <-code, log) })
	t.Cleanup(stop)
	return log, stop
}

func TestScheduleOutlivesBadNights(t *testing.T) {
	t.Parallel()
	n := startNight(t)
	n.write("crash", "")
	log, stop := n.schedule(t, "--cron", "@every 1s", "--summary", n.path("last.json"))
	n.posts.await(t, "the run ended without a summary: signal: killed")
	n.write("tributary.yaml", "sources: [")
	require.NoError(t, os.Remove(n.path("crash")))
	n.posts.await(t, `"kind":"configuration"`)
	n.write("tributary.yaml", n.settings)
	log.await(t, "status=published exit_code=0")
	stop()
	require.Equal(t, "all", gjson.Get(n.read("last.json"), "scope").Str)
	require.Equal(t, [][]string{{"7.10"}}, n.rows("select sum(amount) from gold.chargeback"))

	// Started again, it knows from the lake that nothing was missed.
	log, stop = n.schedule(t, "--cron", "0 2 29 2 *", "--timezone", "Europe/Istanbul", "--region", "main", "--listen", "127.0.0.1:0")
	log.await(t, "-02-29T02:00:00.000+03:00")
	response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(log.String()))
	require.NoError(t, err)
	metrics, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Regexp(t, `tributary_last_published_timestamp_seconds{scope="main"} [1-9]`, string(metrics))
	stop()
	require.NotContains(t, log.String(), "run ended")

	for _, args := range [][]string{{"--cron", "2am"}, {"--timezone", "Istanbul"}, {"--region", "mian"}, {"--listen", "127.0.0.1"}} {
		code, _, stderr := n.try(append([]string{"schedule"}, args...)...)
		require.Equal(t, exitUsage, code, stderr)
	}
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	n := startNight(t)
	p := startPushing(t, n.workspace)
	files := n.files(".")
	require.Regexp(t, "ok +main +sf +the files of `bill` can be read", n.must("doctor"))
	require.Equal(t, files, n.files("."))
	require.NoDirExists(t, n.path("lake"))
	require.Empty(t, n.posts.take())

	n.write("token", "not"+standin.BotToken)
	n.write("reports", "")
	n.write("bill/b.csv", "2026-03-01,storage,EUR,7.10\n")
	n.write("contracts/a.yaml", "schema: [{name: t}]\ncustomProperties: [{property: chargebackLabel, value: nobody}]\n")
	n.write("tributary.yaml", p.settings+"rates: nowhere.csv\ncontracts: contracts\n")
	failures := func(args ...string) map[string]string {
		code, stdout, stderr := n.try(append([]string{"doctor", "--format", "json"}, args...)...)
		require.Equal(t, exitGate, code, stderr)
		problems := map[string]string{}
		for _, found := range gjson.Get(stdout, "#(ok==false)#").Array() {
			problems[found.Get("subject").Str] = found.Get("problem").Str
			require.NotEmpty(t, found.Get("hint").Str)
		}
		return problems
	}
	found := failures()
	require.Len(t, found, 5)
	for subject, want := range map[string]string{
		"sf": "bill/b.csv:1: no header row", "rates": "no file matches nowhere.csv", "reports": "not a directory",
		"contracts": `contracts/a.yaml:2: chargebackLabel "nobody"`, "openmetadata": "the token was refused",
	} {
		require.Contains(t, found[subject], want)
	}
	require.NotContains(t, failures("--region", "main"), "openmetadata")
	require.NotContains(t, failures("--group"), "sf")

	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	n.write("tributary.yaml", nightSettings+"openmetadata: {token: t, url: \""+silent.URL+"\"}\n")
	require.Equal(t, "no answer within 200ms", failures("--timeout", "200ms")["openmetadata"])
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	n := startNight(t)
	n.must("run")
	for typed, want := range map[string]string{
		"run --region": "main", "explain": "north unallocated", "explain north --period": "2026-03", "explain north --source": "sf",
		"close": "2026-03", "close 2026-03": "", "query --format": "table csv json", "status --log-format": "text json",
	} {
		var out strings.Builder
		args := append(append([]string{"__complete", "--config", n.path("tributary.yaml")}, strings.Fields(typed)...), "")
		require.Zero(t, execute(t.Context(), args, nil, &out, io.Discard))
		require.Equal(t, strings.Fields(want+" :4"), strings.Fields(out.String()), typed)
	}
	require.Regexp(t, `^tributary version \S+ \(go1`, n.must("--version"))

	// Exports that bronze has may be deleted.
	require.NoError(t, os.Remove(n.path("bill/a.csv")))
	n.must("doctor")
}
