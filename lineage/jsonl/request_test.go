package jsonl

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDecodeAgreesWithEncodingJSON(f *testing.F) {
	f.Add([]byte(`{"id": "a\"", "source": "s", "dialect": "trino", "sql": "select\n\t\"é\\\/", "schema": {"t": ["a", "b"], "u": []}}`))
	f.Add([]byte(`{"default_catalog":"d","default_schema":"\u00e9","schema":{}} `))
	f.Add([]byte(`{"sql": "a",}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var want, got request
		require.Equal(t, json.Unmarshal(line, &want), got.decode(line))
		require.Equal(t, want, got)
	})
}
