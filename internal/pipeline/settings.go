package pipeline

import (
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
	"tributary/lineage/history"
	"tributary/sql"
)

// settings puts the configuration where the models can join it.
func (l *lakeRun) settings(sources []config.Source, startsOver bool) map[string]model.Compute {
	var labels, principals [][]driver.Value
	for rank, brand := range l.workspace.Brands {
		seen := map[string]bool{}
		for _, label := range append([]string{brand.Name}, brand.Labels...) {
			if label = strings.ToLower(label); !seen[label] {
				seen[label], labels = true, append(labels, []driver.Value{label, brand.Name})
			}
		}
		principals = append(principals, []driver.Value{rank, brand.Name, globPattern(brand.Principals)})
	}
	reachDays := int(history.Reach / (24 * time.Hour))
	return map[string]model.Compute{
		"settings.run":        fixed([]driver.Value{l.id, l.AsOf, l.workspace.Currency, startsOver, reachDays, l.workspace.LineageDays}),
		"settings.labels":     fixed(labels...),
		"settings.principals": fixed(principals...),
		"settings.sources":    model.Ready(model.Each(sources, sourceRow)),
	}
}

func fixed(rows ...[]driver.Value) model.Compute {
	return model.Ready(model.Each(rows, func(row []driver.Value) []driver.Value { return row }))
}

func sourceRow(s config.Source) []driver.Value {
	scope := make([]string, len(s.Scope))
	for i, account := range s.Scope {
		scope[i] = strings.ToLower(account)
	}
	var monthly, currency driver.Value
	if s.MonthlyCost != nil {
		monthly, currency = duck.Money(s.MonthlyCost.Amount), s.MonthlyCost.Currency
	}
	return []driver.Value{
		s.Name, s.Engine, s.Region, duck.OrNull(s.Brand), globPattern(s.Connectors), scope,
		len(s.Files["attribution"]) > 0, duck.Money(s.Discount), monthly, currency,
	}
}

// globPattern turns globs with * and ? into one regular expression that ignores case.
func globPattern(globs []string) driver.Value {
	if len(globs) == 0 {
		return nil
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		patterns[i] = wildcards.Replace(regexp.QuoteMeta(glob))
	}
	return "(?is)" + strings.Join(patterns, "|")
}

// fingerprint changes when any of its arguments does.
func fingerprint(values ...any) string {
	encoded, _ := json.Marshal(values) // Settings always encode.
	sum := sha256.Sum256(encoded)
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

// The keys of the state that a region's published run leaves.
const (
	typingState   = "typing"   // What silver's per-file tables were made with.
	rulesState    = "rules"    // What its per-period tables were made with.
	inputsState   = "inputs"   // Everything that the run saw.
	currencyState = "currency" // Of its amounts.
	sourcesState  = "sources"  // Their names.
)

// regionState describes a region's settings.
func regionState(workspace *config.Config, region string) map[string]string {
	sources := workspace.SourcesIn(region)
	names, zones := map[string]bool{}, map[string]string{}
	for i, source := range sources {
		names[source.Name], zones[source.Name] = true, source.Timezone
		// Paths differ from machine to machine; only whether there is attribution changes a rule.
		sources[i].Files = map[string][]string{"attribution": make([]string, min(len(source.Files["attribution"]), 1))}
	}
	var naming []any
	if slices.ContainsFunc(sources, func(s config.Source) bool { return s.Engine == config.OpenLineage }) {
		// Its events may name any source's tables.
		for _, s := range workspace.Sources {
			naming = append(naming, s.Name, s.Engine, s.Database, s.Schema, s.Mounts, workspace.Namespaces)
		}
	}
	return map[string]string{
		typingState:   fingerprint(program(), zones),
		rulesState:    fingerprint(workspace.Currency, workspace.Brands, sources, naming),
		currencyState: workspace.Currency,
		sourcesState:  fingerprint(names),
	}
}
