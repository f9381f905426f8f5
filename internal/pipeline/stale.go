package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"tributary/internal/config"
)

// misses is what a run couldn't reach, by the name of the source or catalog.
type misses struct {
	mu     sync.Mutex
	causes map[string]error
}

// missed reports that a source or catalog, by its configured name, couldn't be
// reached. The run goes on with what it had, marks that as stale, and ends as
// incomplete. The error is printed and never stored. Any goroutine may call it.
func (l *lakeRun) missed(name string, err error) {
	kind := "source"
	if slices.ContainsFunc(l.workspace.Catalogs, func(c config.Catalog) bool { return c.Name == name }) {
		kind = "catalog"
	}
	l.misses.mu.Lock()
	defer l.misses.mu.Unlock()
	if l.misses.causes == nil {
		l.misses.causes = map[string]error{}
	}
	l.misses.causes[name] = errors.Join(l.misses.causes[name], fmt.Errorf("%s %s: %w", kind, name, err))
}

func (m *misses) err() (all error) {
	for _, name := range sortedKeys(m.causes) {
		all = errors.Join(all, m.causes[name])
	}
	return all
}
