package serve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/metric"
	"tributary/internal/metric/answer"
)

func TestTheCacheKeepsTheNewestWithinItsSize(t *testing.T) {
	const limit = 10_000
	c, random := newCache(limit), rand.New(rand.NewPCG(1, 2))
	for i := range 1_000 {
		key, result := fmt.Sprint(i), &metric.Result{Rows: metric.Rows{{new(strings.Repeat("9", random.IntN(1<<random.IntN(16))))}}}
		c.put(key, result)
		_, isKept := c.get(key)
		require.Equal(t, sizeOf(key, result) <= limit, isKept)
		var held int64
		for _, key := range c.results.Keys() {
			kept, _ := c.results.Peek(key)
			held += sizeOf(key, kept)
		}
		require.LessOrEqual(t, held, int64(limit))
		require.Equal(t, limit-held, c.room)
	}
}

func TestRequestsWaitForATurnAndThenAreTurnedAway(t *testing.T) {
	s := New(nil, nil, config.Serve{Timeout: time.Minute, Concurrency: 1}, nil)
	s.turns <- struct{}{}
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, _, err := s.result(late, &answer.Resolved{})
	require.Equal(t, http.StatusGatewayTimeout, s.explain(err).Status)

	for range waitingPerTurn {
		_, done, err := s.admit(t.Context())
		require.NoError(t, err)
		t.Cleanup(done)
	}
	_, err = s.Query(t.Context(), Local, metric.Request{})
	require.Equal(t, http.StatusTooManyRequests, s.explain(err).Status)
}
