package openmetadata_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tributary/openmetadata/standin"
)

var receiptsText = regexp.MustCompile(`"tributaryReceipts":"[^"]*"`)

// comparable is the snapshot less the tables' receipts, which hash the server's random IDs.
func (w *world) comparable() map[string]string {
	snapshot := w.Snapshot()
	for key, value := range snapshot {
		snapshot[key] = receiptsText.ReplaceAllString(value, "")
	}
	return snapshot
}

func (w *world) failOnce(path string, fault standin.Fault) {
	w.SetFaults(func(request standin.Request) (first standin.Fault) {
		if request.Path == path {
			first, fault = fault, first
		}
		return first
	})
}

func failing(part string, status int) func(standin.Request) standin.Fault {
	return func(request standin.Request) (fault standin.Fault) {
		if strings.Contains(request.Path+string(request.Body), part) {
			fault.Status = status
		}
		return fault
	}
}

// behind puts a proxy before the server.
func (w *world) behind(proxy func(next http.Handler, response http.ResponseWriter, request *http.Request)) {
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) { proxy(w.Server, response, request) }))
	w.Cleanup(server.Close)
	w.options.URL = server.URL
}

// nights are a first push, and one that updates and retires.
var nights = []func(*world){
	func(*world) {},
	func(w *world) {
		w.push()
		w.catalog.Tables[raw].Reads[2].Statements += 5
		w.catalog.Tables[raw].Reads = append(w.catalog.Tables[raw].Reads, count(1, 2))
		w.catalog.Tables[shared].Columns = append(w.catalog.Tables[shared].Columns, "vat")
		w.catalog.Tables[shared].Contract.Status = "failed"
		w.catalog.Edges[0].Columns = mappings("tax", "vat")
		w.catalog.Edges = w.catalog.Edges[:2]
	},
}

func TestFaultsLeaveWhatACleanPushDoes(t *testing.T) {
	t.Parallel()
	faults := []standin.Fault{
		{Status: http.StatusTooManyRequests}, {Status: http.StatusInternalServerError}, {Status: http.StatusInternalServerError, Applied: true},
		{Lost: true}, {Lost: true, Applied: true},
	}
	for _, prepare := range nights {
		clean := newWorld(t)
		prepare(clean)
		clean.push()
		for seed := range uint64(15) {
			w, random, failures := newWorld(t), rand.New(rand.NewPCG(seed, 1)), map[string]int{}
			prepare(w)
			w.SetFaults(func(request standin.Request) standin.Fault {
				// Few enough that retries outlast them.
				if key := request.Method + request.Path + string(request.Body); failures[key] < 2 && random.IntN(2) == 0 {
					failures[key]++
					return faults[random.IntN(len(faults))]
				}
				return standin.Fault{}
			})
			w.push()
			require.Equal(t, clean.comparable(), w.comparable(), "seed %d", seed)
		}
	}
}

func TestAKillAtAnyWriteIsResumed(t *testing.T) {
	t.Parallel()
	for _, prepare := range nights {
		clean := newWorld(t)
		prepare(clean)
		_, traffic, err := clean.try(t.Context())
		require.NoError(t, err)
		for last := range traffic.Writes {
			w, writes := newWorld(t), 0
			prepare(w)
			ctx, kill := context.WithCancel(t.Context())
			w.SetFaults(func(request standin.Request) standin.Fault {
				if request.IsWrite() {
					if writes++; writes > last {
						kill()
					}
				}
				return standin.Fault{}
			})
			_, _, err := w.try(ctx)
			require.ErrorIs(t, err, context.Canceled)
			kill()
			w.http.Close() // It waits for the requests that were under way.
			w.behind(http.Handler.ServeHTTP)
			w.push()
			require.Equal(t, clean.comparable(), w.comparable(), "killed at write %d", last)
		}
	}
}

func TestOneBadEntityStopsNoOther(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
		w := newWorld(t)
		w.SetFaults(failing(`"PEOPLE"`, status))
		report, _, err := w.try(t.Context())
		require.NoError(t, err)
		require.Equal(t, []string{fmt.Sprintf("create table %s: %d %s: fault for Bearer [token]", peopFQN, status, http.StatusText(status))}, report.Failures)
		require.Len(t, w.mapped(rawFQN, lakeFQN), 3)
		require.True(t, w.stored("pipeline tributary.run").Exists())
	}
}

func TestRowsThatABulkCallLostAreSentAlone(t *testing.T) {
	w := newWorld(t)
	w.SetFaults(failing("/bulk", http.StatusOK))
	require.Equal(t, 5, w.push().Tables)
}

func TestAServerThatKeepsFailingIsGivenUp(t *testing.T) {
	w := newWorld(t)
	for i := range 300 {
		w.catalog.Table(fmt.Sprint("pg.db.s.t", i))
	}
	w.PageSize = 0
	w.push()
	w.SetFaults(failing("/lineage", http.StatusServiceUnavailable))
	report, _, err := w.try(t.Context())
	require.ErrorContains(t, err, "the server keeps failing")
	require.Less(t, len(report.Failures), 150)
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for want, spoil := range map[string]func(*world){
		`version "1.9.17", and 1.13 or later`: func(w *world) { w.Version = "1.9.17" },
		`version "", and 1.13 or later`:       func(w *world) { w.Version = "" },
		"Invalid token Bearer [token]":        func(w *world) { w.options.Token = "expired-s3cret" },
		"the token was refused":               func(w *world) { w.SetFaults(failing("/services", http.StatusUnauthorized)) },
		"no answer":                           func(w *world) { w.SetFaults(func(standin.Request) standin.Fault { return standin.Fault{Lost: true} }) },
		"404 Not Found\nhint: check that":     func(w *world) { w.options.URL += "/explore" },
		"302 Found": func(w *world) {
			w.behind(func(_ http.Handler, response http.ResponseWriter, request *http.Request) {
				http.Redirect(response, request, w.http.URL+request.URL.Path, http.StatusFound)
			})
		},
		"not the JSON": func(w *world) {
			w.behind(func(_ http.Handler, response http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(response, "<html>Sign in")
			})
		},
	} {
		w := newWorld(t)
		spoil(w)
		report, traffic, err := w.try(t.Context())
		require.ErrorContains(t, err, want)
		require.NotContains(t, fmt.Sprint(err, report), "s3cret")
		require.Empty(t, traffic.Writes)
	}
}
