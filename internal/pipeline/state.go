package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"runtime/debug"
	"slices"
	"sync"

	"tributary/internal/config"
	"tributary/sql"
)

// The keys of the state that a region's published run leaves.
const (
	typingState   = "typing"   // What silver's per-file tables were made with.
	periodsState  = "periods"  // What its per-period tables were made with.
	inputsState   = "inputs"   // Everything that the run saw.
	rulesState    = "rules"    // The id of its present rules.
	closedState   = "closed"   // The periods that it knew to be closed.
	currencyState = "currency" // Of its amounts.
	sourcesState  = "sources"  // Their names.
)

// regionState is the part of a region's state that follows from the configuration alone.
func regionState(workspace *config.Config, region string) map[string]string {
	zones := map[string]string{}
	for _, source := range workspace.SourcesIn(region) {
		zones[source.Name] = source.Timezone
	}
	return map[string]string{
		typingState:   fingerprint(program(), zones),
		rulesState:    fingerprint(rulesOf(workspace, region)),
		currencyState: workspace.Currency,
		sourcesState:  fingerprint(sortedKeys(zones)),
	}
}

// foreignNaming is what a region's OpenLineage events need, as they may name any source's tables.
func foreignNaming(workspace *config.Config, region string) (naming []any) {
	if slices.ContainsFunc(workspace.SourcesIn(region), func(s config.Source) bool { return s.Engine == config.OpenLineage }) {
		for _, s := range workspace.Sources {
			naming = append(naming, s.Name, s.Engine, s.Database, s.Schema, s.Mounts, workspace.Namespaces)
		}
	}
	return naming
}

// asJSON is for settings and counts, which always encode.
func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// fingerprint changes when any of its arguments does.
func fingerprint(values ...any) string {
	sum := sha256.Sum256([]byte(asJSON(values)))
	return hex.EncodeToString(sum[:12])
}

// program tells this build from others, whose silver may differ for the same bronze.
var program = sync.OnceValue(func() string {
	parts := []any{sql.DuckDBHelpers}
	if info, ok := debug.ReadBuildInfo(); ok {
		parts = append(parts, info.Main.Version)
	}
	paths, _ := fs.Glob(sql.Models, "*/*.sql")
	for _, path := range paths {
		text, _ := fs.ReadFile(sql.Models, path)
		parts = append(parts, text)
	}
	return fingerprint(parts...)
})
