package main

import (
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

func TestANightWaitsForAVerificationAndNotForARival(t *testing.T) {
	t.Parallel()
	s := newSharedTable(t, "")
	s.commit(1, 1, "1")
	s.verify(0)
	writer, visit := flock.New(s.path("lake/eu/writer.lock")), flock.New(s.path("lake/eu/visit.lock"))
	require.NoError(t, writer.Lock())
	code, _, stderr := s.try("run", "--region", "eu")
	require.Equal(t, exitFailed, code)
	require.Contains(t, stderr, "another run")

	require.NoError(t, visit.RLock())
	released := make(chan bool, 1)
	time.AfterFunc(time.Second, func() { released <- writer.Close() == nil && visit.Close() == nil })
	s.must("run", "--region", "eu")
	require.True(t, <-released)
}
