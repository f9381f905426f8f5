package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"tributary/ingest/export"
	"tributary/ingest/value"
)

// ColumnsFeed lists tables' columns, from a query that gives table_catalog, table_schema,
// table_name, column_name and ordinal_position. It has a row for each table that is new or changed.
func ColumnsFeed(view View) Feed {
	view.Changes = func(ctx context.Context, connection Connection, state string, now time.Time, add Visit) (string, error) {
		return changedTables(ctx, connection, view.Since(""), state, now, add)
	}
	return Feed{Name: "engine_columns", Key: "columns", View: &view, Layout: export.Layout{Columns: []export.Column{
		{Name: "table_catalog", Kind: value.Prose},
		{Name: "table_schema", Kind: value.Prose},
		{Name: "table_name", Kind: value.Prose},
		{Name: "column_names", Kind: value.Prose},
		{Name: "known_from", Kind: value.Time},
	}}}
}

// changedTables keeps a hash of each table as its state.
func changedTables(ctx context.Context, connection Connection, query, state string, now time.Time, add Visit) (string, error) {
	type column struct {
		position int64
		name     string
	}
	tables := map[[3]string][]column{}
	err := connection.Each(ctx, query, func(row string) error {
		member := func(key string) gjson.Result { return Member(gjson.Parse(row), key) }
		table := [3]string{member("table_catalog").Str, member("table_schema").Str, member("table_name").Str}
		tables[table] = append(tables[table], column{member("ordinal_position").Int(), strings.Clone(member("column_name").Str)})
		return nil
	})
	if err != nil {
		return "", err
	}
	seen := map[string]bool{}
	for hash := range strings.FieldsSeq(state) {
		seen[hash] = true
	}
	var hashes []string
	for _, table := range slices.SortedFunc(maps.Keys(tables), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		slices.SortFunc(tables[table], func(a, b column) int {
			return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.name, b.name))
		})
		var names []string
		for _, column := range slices.Compact(tables[table]) {
			names = append(names, column.name)
		}
		hash := strconv.FormatUint(xxh3.HashString(strings.Join(append(table[:], names...), "\x00")), 36)
		if hashes = append(hashes, hash); seen[hash] {
			continue
		}
		row := map[string]any{"table_catalog": table[0], "table_schema": table[1], "table_name": table[2], "column_names": names}
		if state != "" { // The first list is the best there is for the time before it.
			row["known_from"] = now
		}
		encoded, _ := json.Marshal(row) // Texts and times always encode.
		if err := add(string(encoded)); err != nil {
			return "", err
		}
	}
	return strings.Join(hashes, " "), nil
}
