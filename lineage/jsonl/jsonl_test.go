package jsonl_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage/jsonl"
)

func serve(t *testing.T, requests ...string) []string {
	var out strings.Builder
	require.NoError(t, jsonl.Serve(strings.NewReader(strings.Join(requests, "\n")), &out, ""))
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

func TestAnswers(t *testing.T) {
	answers := serve(t,
		`{"id": "a", "dialect": "snowflake", "sql": "insert into u select * from t where x > 0", "default_catalog": "d", "default_schema": "s", "schema": {"d.s.t": ["x"]}}`,
		``,
		`{"id": 2, "dialect": "postgres", "sql": "select \"A\\\t\" from d.s.t", "other": [{"id": "]}"}]}`,
		`{"id": 3, "dialect": "trino", "sql": "select * from d.s.t", "schema": null, "default_schema": null}`,
	)
	require.Len(t, answers, 3)
	assert.JSONEq(t, `{"id": "a", "reads": ["d.s.t"], "writes": ["d.s.u"], "unresolved": [], "error": null, "columns": [
		{"from": "d.s.t.x", "to": "d.s.u.*", "kind": "indirect", "role": "filter"},
		{"from": "d.s.t.x", "to": "d.s.u.x", "kind": "direct", "role": "copy"}]}`, answers[0])
	assert.JSONEq(t, `{"id": 2, "reads": ["d.s.t"], "writes": [], "unresolved": [], "error": null, "columns": [
		{"from": "d.s.t.a\\\t", "to": "a\\\t", "kind": "direct", "role": "copy"}]}`, answers[1])
	assert.Contains(t, answers[2], `"from":"d.s.t.*"`, "a schema holds for its own request only")
}

func TestBadRequestsGetErrorsAndStopNothing(t *testing.T) {
	for _, request := range []string{
		`not json`,
		`[1]`,
		`{"id": "a", "dialect": "postgres", "sql": "select 1"`,
		`{"id": "a", "dialect": "postgres", "sql": "select 1"} more`,
		`{"id": nope, "dialect": "postgres", "sql": "select 1"}`,
		`{"id": "a", "dialect": "oracle", "sql": "select 1"}`,
		`{"id": "a", "dialect": "postgres"}`,
		`{"id": "a", "dialect": "postgres", "sql": 1}`,
		`{"id": "a", "dialect": "postgres", "sql": "select 1", "schema": {"t": 1}}`,
		`{"id": "a", "dialect": "postgres", "sql": "select ("}`,
	} {
		answers := serve(t, request, `{"id": "b", "dialect": "postgres", "sql": "select 1"}`)
		require.Len(t, answers, 2, request)
		var first struct{ Error string }
		require.NoError(t, json.Unmarshal([]byte(answers[0]), &first), request)
		assert.NotEmpty(t, first.Error, request)
		assert.Contains(t, answers[1], `"error":null`, request)
	}
}

func TestLongLine(t *testing.T) {
	answers := serve(t, `{"dialect": "trino", "sql": "select 1 from t where x in (`+strings.Repeat("1, ", 100_000)+`1)"}`)
	assert.Contains(t, answers[0], `"reads":["t"]`)
}

func TestCallerMayWaitForEachAnswer(t *testing.T) {
	requests, ask := io.Pipe()
	answers, out := io.Pipe()
	done := make(chan error)
	go func() { done <- jsonl.Serve(requests, out, "") }()
	_, err := io.WriteString(ask, `{"id": "a", "dialect": "trino", "sql": "select 1"}`+"\n")
	require.NoError(t, err)
	answer, err := bufio.NewReader(answers).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, answer, `"id":"a"`)
	require.NoError(t, ask.Close())
	assert.NoError(t, <-done)
}

func TestReadFailureIsReturned(t *testing.T) {
	broken := errors.New("broken")
	assert.ErrorIs(t, jsonl.Serve(iotest.ErrReader(broken), io.Discard, ""), broken)
}
