package pipeline

import (
	"context"
	"database/sql/driver"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// contractChange is a row of bronze.contract_changes.
type contractChange struct {
	file, hash       string
	unseenAt, seenAt time.Time
}

// contractChanges adds what this run is the first to see.
func (a *audit) contractChanges(ctx context.Context) (model.Rows, error) {
	runs, err := a.published(ctx, Place(a.workspace, a.name).RunsTable)
	if err != nil {
		return nil, err
	}
	lastRun := "null"
	if runs != "" {
		lastRun = "(select max(started_at) from (" + runs + ") where status in " + duck.List([]string{Published, Unchanged}) + ")"
	}
	a.changes, err = duck.Collect(ctx, a.DB, `
		with known as (select file, arg_max_null(content_hash, seen_at) as content_hash from previous.contract_changes group by file)
		select file, content_hash, unseen_at, seen_at from previous.contract_changes
		union all
		select file, present.content_hash, `+lastRun+`, timestamp `+duck.Literal(a.startedAt.Format("2006-01-02 15:04:05.000000"))+`
		from known full join (select file, content_hash from bronze.contracts where is_current) as present using (file)
		where known.content_hash is distinct from present.content_hash
		order by seen_at, file`,
		func(c *contractChange) []any {
			return []any{&c.file, duck.Optional(&c.hash), duck.Optional(&c.unseenAt), &c.seenAt}
		})
	return model.Each(a.changes, func(c contractChange) []driver.Value {
		return []driver.Value{c.file, duck.OrNull(c.hash), duck.OrNull(c.unseenAt), c.seenAt}
	}), err
}

// tenure is the time for which one version of a contract held a table. Its cover is zero if none did.
type tenure struct {
	unseenAt, seenAt time.Time
	cover            contract.Cover
}

// tenuresFrom gives each table's in order. Each version is read alone, and again with others only where they share a table.
func (a *audit) tenuresFrom(contents map[string]string) map[string][]*tenure {
	hashes, tablesOf, filesOf := map[string]string{}, map[string][]string{}, map[string]map[string]bool{}
	read := map[string]map[string]contract.Cover{}
	coversOf := func(files ...string) map[string]contract.Cover {
		var key strings.Builder
		texts := map[string]string{}
		for _, file := range files {
			texts[file] = contents[hashes[file]]
			key.WriteString(file + "\x00" + hashes[file] + "\x00")
		}
		if read[key.String()] == nil {
			covers := map[string]contract.Cover{}
			for _, cover := range catalogCovers(a.workspace, texts, a.AsOf) {
				covers[strings.ToLower(cover.Table)] = cover
			}
			delete(covers, "")
			read[key.String()] = covers
		}
		return read[key.String()]
	}
	byTable, touched := map[string][]*tenure{}, map[string]bool{}
	for i, change := range a.changes {
		for _, table := range tablesOf[change.file] {
			touched[table] = true
			delete(filesOf[table], change.file)
		}
		hashes[change.file] = change.hash
		tablesOf[change.file] = slices.Collect(maps.Keys(coversOf(change.file)))
		for _, table := range tablesOf[change.file] {
			if filesOf[table] == nil {
				filesOf[table] = map[string]bool{}
			}
			touched[table], filesOf[table][change.file] = true, true
		}
		if i+1 < len(a.changes) && a.changes[i+1].seenAt.Equal(change.seenAt) {
			continue
		}
		for table := range touched {
			byTable[table] = append(byTable[table], &tenure{change.unseenAt, change.seenAt, coversOf(sortedKeys(filesOf[table])...)[table]})
		}
		clear(touched)
	}
	return byTable
}

// inForce returns the version at a time, and the next too if that may have come by then.
// A table's first contract stands for all time before it.
func inForce(all []*tenure, at time.Time) []*tenure {
	seen := sort.Search(len(all), func(i int) bool { return all[i].seenAt.After(at) })
	switch {
	case seen == 0:
		return all[:min(1, len(all))]
	case seen < len(all) && at.After(all[seen].unseenAt):
		return all[seen-1 : seen+1]
	default:
		return all[seen-1 : seen]
	}
}
