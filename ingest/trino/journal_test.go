package trino

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestJournalStartsAFileWhenItMust(t *testing.T) {
	j, now := &Journal{Dir: t.TempDir() + "/a/b", extension: ".ndjson"}, time.Now()
	files := func(line []byte, at time.Time) int {
		require.NoError(t, j.Append(line, at))
		entries, err := os.ReadDir(j.Dir)
		require.NoError(t, err)
		return len(entries)
	}
	small, tomorrow := []byte("{}\n"), now.AddDate(0, 0, 1)
	require.Equal(t, 1, files(small, now))
	require.Equal(t, 1, files(make([]byte, fileBytes), now))
	require.Equal(t, 2, files(small, now), "full")
	require.Equal(t, 3, files(small, tomorrow), "a new day")
	require.NoError(t, os.RemoveAll(j.Dir))
	require.Equal(t, 1, files(small, tomorrow), "deleted")
	require.NoError(t, j.Close())
}

func FuzzAnEventIsOneLineOrRefused(f *testing.F) {
	f.Add([]byte(`{"metadata": {"queryId": "q", "queryState": "FAILED", "plan": "x"},` + "\n" +
		`"context": {"user": "u"}, "statistics": {"cpuTime": 0}, "endTime": "2026-03-02T10:00:00Z"}`))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, event []byte) {
		if line, err := lineOf(event); err == nil && line != nil {
			require.True(t, json.Valid(line))
			require.Equal(t, len(line)-1, bytes.IndexAny(line, "\r\n"))
		}
	})
}
