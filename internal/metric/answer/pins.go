package answer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"tributary/internal/config"
	"tributary/internal/lake"
)

// Table is the snapshot of a table that may be served.
type Table struct {
	Snapshot
	Columns []lake.Column // Of the snapshot's own schema.
	// Personal lists, in lower case, the columns that must not show.
	Personal []string
	// Main identifies the table's metadata if its main branch and schema are the snapshot's, and is empty if not.
	Main string
	// Run is the published run, for one of Tributary's own tables.
	Run string
	// Rows prepares the snapshot for DuckDB.
	Rows func(ctx context.Context) (lake.Rows, error)
}

func (t *Table) key() string { return fmt.Sprint(t.Table, "@", t.ID) }

// pinLife is how long a table's verified snapshot is remembered. Looking it up can take longer
// than a query, and the last one is stale at worst. A commit to an embedded lake ends it at once.
const pinLife = 15 * time.Second

// pinPatience bounds a look-up, which outlives any one of the requests that wait for it.
const pinPatience = 2 * time.Minute

type pins struct {
	workspace *config.Config
	find      func(ctx context.Context, table string) (*Table, error)
	isFrozen  bool // No table is looked up twice.

	known  sync.Map // Of *pin, by table.
	flight singleflight.Group
}

// pin is a table's snapshot, or why it has none.
type pin struct {
	*Table
	err   error
	at    time.Time
	stamp string
}

// pinned holds a request's pins, by table.
type pinned map[string]*pin

func (p *pins) stamp() string {
	var stamps strings.Builder
	for _, name := range append(p.workspace.Regions(), config.Group) {
		stamps.WriteString(lake.Stamp(p.workspace.LakeDir(name)))
	}
	return stamps.String()
}

// all pins each table once. Tributary's own come from one run.
func (p *pins) all(ctx context.Context, tables []string) pinned {
	found := p.each(ctx, tables)
	if found.spansRuns() {
		for _, table := range tables {
			p.known.Delete(table)
		}
		found = p.each(ctx, tables)
	}
	if found.spansRuns() {
		for _, table := range tables {
			found[table] = &pin{err: refuse(Unverified, "a run was published meanwhile: ask again")}
		}
	}
	return found
}

func (p pinned) spansRuns() bool {
	var runs []string
	for _, pin := range p {
		if pin.err == nil && pin.Run != "" && !slices.Contains(runs, pin.Run) {
			runs = append(runs, pin.Run)
		}
	}
	return len(runs) > 1
}

func (p *pins) each(ctx context.Context, tables []string) pinned {
	found, pending, stamp := pinned{}, map[string]<-chan singleflight.Result{}, p.stamp()
	for _, table := range tables {
		known, _ := p.known.Load(table)
		if last, ok := known.(*pin); ok && (p.isFrozen || last.err == nil && last.stamp == stamp && time.Since(last.at) < pinLife) {
			found[table] = last
			continue
		}
		pending[table] = p.flight.DoChan(table+stamp, func() (any, error) {
			limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), pinPatience)
			defer cancel()
			fresh := &pin{at: time.Now(), stamp: stamp}
			fresh.Table, fresh.err = p.find(limited, table)
			p.known.Store(table, fresh)
			return fresh, nil
		})
	}
	for table, done := range pending {
		select {
		case result := <-done:
			found[table] = result.Val.(*pin)
		case <-ctx.Done():
			found[table] = &pin{err: ctx.Err()}
		}
	}
	return found
}
