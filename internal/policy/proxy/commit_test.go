package proxy

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tributary/internal/policy"
)

// A catalog that ignores the case of keys must find no move of the tag that we missed.
func FuzzTheTagNeverMovesUnnoticed(f *testing.F) {
	for _, update := range []string{
		`{"action": "set-snapshot-ref", "ref-name": "verified", "snapshot-id": 1}`,
		`{"action": "set-snapshot-ref", "ref-name": "verified", "ref-name": "main"}`,
		`{"action": "set-snapshot-ref", "ref-name": "main", "ref-nAme": "verified"}`,
		`{"action": "remove-snapshot-ref", "ref-name": "v\u0065rified"}`,
		`{"action": "add-snapshot", "snapshot": {"snapshot-id": 1, "summary": {"operation": "replace"}}}`,
		`{"action": "remove-snapshots", "snapshot-ids": [1e3]}`,
	} {
		f.Add(`{"updates": [` + update + `]}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var value any
		if decode(strings.NewReader(text), &value) != nil {
			return
		}
		change, unplain := objectOf(value)
		actions, _, refused := actionsOf(change)
		if unplain != nil || refused != nil {
			return
		}
		require.NotEmpty(t, actions)
		passedOn, err := json.Marshal(change)
		require.NoError(t, err)
		var theirs struct {
			Updates []struct {
				Action string
				Ref    any `json:"ref-name"`
			}
		}
		require.NoError(t, json.Unmarshal(passedOn, &theirs))
		for _, update := range theirs.Updates {
			if strings.HasSuffix(update.Action, "-snapshot-ref") && update.Ref == verifiedTag {
				require.Contains(t, actions, policy.Verify)
			}
		}
	})
}
