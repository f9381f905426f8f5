// Package iceberg reads the commit logs of Iceberg catalogs, and the events that
// say who committed, into bronze.iceberg_log.
package iceberg

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
)

// Reader adds what is new in one catalog to one region's log.
type Reader struct {
	scope
	now  time.Time
	past *past

	add      duck.AddRow
	failed   error // To add a row.
	failures []error
}

// NewReader learns what the region has from earlier runs, in previous.iceberg_log.
func NewReader(ctx context.Context, db *duck.DB, workspace *config.Config, catalog config.Catalog, region string, now time.Time) (*Reader, error) {
	past, err := readPast(ctx, db, catalog.Name)
	return &Reader{scope: scope{workspace, catalog, region}, now: now, past: past}, err
}

// Read adds the rows. What it couldn't read is returned as unreachable, and
// doesn't keep it from the rest.
func (r *Reader) Read(ctx context.Context, add duck.AddRow) (unreachable, err error) {
	r.add = add
	if r.catalog.Type == config.MetadataFiles {
		r.readMetadataFiles()
	} else {
		r.readTables(ctx)
	}
	r.readEventFiles(ctx)
	const shown = 5
	if more := len(r.failures) - shown; more > 1 {
		r.failures = append(r.failures[:shown], fmt.Errorf("and %d more", more))
	}
	return errors.Join(r.failures...), errors.Join(r.failed, ctx.Err())
}

func (r *Reader) miss(err error) {
	if err != nil {
		r.failures = append(r.failures, err)
	}
}

// entry is a row of the log.
type entry struct {
	file, hash  string
	uuid, table string
	kind        string
	id          int64
	at          time.Time
	content     any
}

func (r *Reader) write(e entry) {
	content, err := json.Marshal(e.content)
	if r.failed == nil {
		r.failed = errors.Join(err, r.add(r.catalog.Name, e.file, e.hash, r.now, e.uuid, e.table, e.kind, e.id, e.at, string(content)))
	}
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
