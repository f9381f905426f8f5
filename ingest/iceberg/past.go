package iceberg

import (
	"context"
	"encoding/json"
	"strings"

	"tributary/internal/duck"
	"tributary/internal/lake"
)

// past is what the log already holds of a catalog.
type past struct {
	hashes     map[string]bool  // Of metadata files and events.
	kept       map[item]bool    // Snapshots and schemas, which later metadata repeats.
	tables     map[string]state // Those that are not gone, by nameKey.
	eventFiles map[string]eventFile
}

type item struct {
	uuid, kind string
	id         int64
}

// state is the content of a state or gone row.
type state struct {
	Name     []string      `json:"name"` // As the catalog spells it.
	Location string        `json:"location"`
	Revision lake.Revision `json:"revision"`
	uuid     string
}

func nameKey(name []string) string { return strings.Join(name, "\x00") }

func readPast(ctx context.Context, db *duck.DB, catalog string) (*past, error) {
	p := &past{map[string]bool{}, map[item]bool{}, map[string]state{}, map[string]eventFile{}}
	log := "from previous.iceberg_log where source = " + duck.Literal(catalog)
	var (
		hash, file string
		row        item
		content    []byte
	)
	err := db.Each(ctx, "select content_hash, table_uuid, kind, id "+log+" and kind in ('state', 'snapshot', 'schema', 'event')",
		[]any{&hash, &row.uuid, &row.kind, &row.id}, func() error {
			if row.kind == "state" || row.kind == "event" {
				p.hashes[hash] = true
			} else {
				p.kept[row] = true
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return p, db.Each(ctx, "select kind, file, table_uuid, content "+log+` and kind in ('state', 'gone', 'event file')
		qualify row_number() over (
			partition by table_uuid, coalesce(json_extract_string(content, '$.name'), file) order by loaded_at desc, recorded_at desc
		) = 1 order by loaded_at`, []any{&row.kind, &file, &row.uuid, &content}, func() (err error) {
		switch row.kind {
		case "state":
			table := state{uuid: row.uuid}
			if err = json.Unmarshal(content, &table); table.Name != nil {
				p.tables[nameKey(table.Name)] = table
			}
		case "event file":
			var read eventFile
			err = json.Unmarshal(content, &read)
			p.eventFiles[file] = read
		}
		return err
	})
}
