package openmetadata

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// entity is what we read of anything that the server stores.
type entity struct {
	ID      string
	Name    string
	FQN     string `json:"fullyQualifiedName"`
	Deleted bool

	// A table's.
	Columns []column
	Owners  []struct {
		reference
		Inherited bool
	}
	Extension    map[string]json.RawMessage
	LifeCycle    *struct{ Updated *access }
	UsageSummary *struct{}

	isNew bool // This push made it, so there is nothing to read about it.
}

// level is services, databases, schemas or tables.
type level struct {
	kind, collection string
	parentField      string
	filter           string // Lists what lies within one ancestor.
	filterDepth      int    // That ancestor's; a service is 1.
	fields           string
}

const tableFields = "columns,tags,owners,extension,lifeCycle,usageSummary"

var levels = [4]level{
	{kind: "service", collection: "/services/databaseServices"},
	{"database", "/databases", "service", "service", 1, ""},
	{"schema", "/databaseSchemas", "database", "database", 2, ""},
	{"table", "/tables", "databaseSchema", "database", 2, tableFields},
}

const bulkSize = 100

// node is something that should exist. Its entity is nil until it is found or made.
type node struct {
	*entity
	name        string
	ancestors   []*node // From the root to its parent.
	children    map[string]*node
	serviceType string
	table       *table
	revives     *entity // The deleted placeholder that writing it restores.
}

func (n *node) parent() *node { return n.ancestors[len(n.ancestors)-1] }
func (n *node) path() string  { return qualify(n.parent().FQN, n.name) }

func (n *node) child(name string) *node {
	if n.children[name] == nil {
		n.children[name] = &node{name: name, ancestors: append(slices.Clip(n.ancestors), n), children: map[string]*node{}}
	}
	return n.children[name]
}

// pushEntities matches or creates every table, level by level.
func (p *push) pushEntities(ctx context.Context) {
	root := p.wantedTree()
	nodes := []*node{root}
	for _, level := range levels {
		var below []*node
		for _, parent := range nodes {
			for _, name := range slices.Sorted(maps.Keys(parent.children)) {
				below = append(below, parent.children[name])
			}
		}
		p.create(ctx, level, p.match(ctx, level, below))
		nodes = slices.DeleteFunc(below, func(n *node) bool { return n.entity == nil })
	}
	for _, n := range nodes {
		n.table.adopt(n.entity)
		p.tables = append(p.tables, n.table)
	}
	maps.DeleteFunc(p.byName, func(_ string, t *table) bool { return t.entity == nil })
	p.services, p.report.Tables = root.children, len(p.tables)
	each(ctx, p, p.tables, func(t *table) { p.failed("add columns to "+t.FQN, p.addColumns(ctx, t)) })
}

func (p *push) wantedTree() *node {
	root := &node{entity: &entity{}, children: map[string]*node{}}
	p.byName = map[string]*table{}
	for _, name := range slices.Sorted(maps.Keys(p.catalog.Tables)) {
		place, serviceType := p.catalog.Naming.place(name)
		service := root.child(place[0])
		service.serviceType = cmp.Or(service.serviceType, serviceType)
		n := service.child(place[1]).child(place[2]).child(place[3])
		if facts := *p.catalog.Tables[name]; n.table == nil {
			n.table = &table{facts: facts}
		} else {
			p.skip("the cost and contract of %s: `services` maps another table to the same name", name)
			n.table.absorb(facts)
		}
		p.byName[name] = n.table
	}
	return root
}

// siblings holds the server's entities by their parent's name. A parent is
// absent from listed when its children couldn't be read.
type siblings struct {
	byParent map[string]spellings[*entity]
	listed   map[*node]bool
}

func (p *push) listAround(ctx context.Context, level level, nodes []*node) siblings {
	found := siblings{byParent: map[string]spellings[*entity]{}, listed: map[*node]bool{}}
	scopes := map[*node]bool{}
	for _, n := range nodes {
		scopes[n.ancestors[level.filterDepth]] = true
	}
	each(ctx, p, slices.Collect(maps.Keys(scopes)), func(scope *node) {
		query := url.Values{"include": {"all"}}
		if level.filter != "" {
			query.Set(level.filter, scope.FQN)
		}
		if level.fields != "" {
			query.Set("fields", level.fields)
		}
		var entities []*entity
		if !p.isPlanned(scope.entity) {
			var err error
			if entities, err = p.list(ctx, level.collection, query); p.failed(strings.TrimSpace("list "+level.kind+"s "+scope.FQN), err) {
				return
			}
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		found.listed[scope] = true
		for _, e := range entities {
			parent := strings.TrimSuffix(strings.TrimSuffix(e.FQN, quote(e.Name)), ".")
			if found.byParent[parent] == nil {
				found.byParent[parent] = spellings[*entity]{}
			}
			found.byParent[parent].add(e.Name, e)
		}
	})
	return found
}

// isPlanned reports whether an entity exists only in a dry run.
func (p *push) isPlanned(e *entity) bool { return p.DryRun && e.isNew }

// match gives nodes their entities, and returns those that have to be made.
func (p *push) match(ctx context.Context, level level, nodes []*node) (missing []*node) {
	found := p.listAround(ctx, level, nodes)
	matched := map[*entity]bool{}
	for _, n := range nodes {
		if !found.listed[n.ancestors[level.filterDepth]] {
			continue
		}
		alike := found.byParent[n.parent().FQN].like(n.name)
		e, err := n.choose(alike)
		switch {
		case err != nil:
			p.skip("%s %s: %v; map it in `services`", level.kind, n.path(), err)
			for _, candidate := range alike {
				p.unsure, matched[candidate] = append(p.unsure, candidate.FQN), true
			}
		case e == nil && !allowed(n.name):
			p.skip("%s %q: OpenMetadata doesn't allow such a name", level.kind, n.path())
		case e == nil:
			missing = append(missing, n)
		case !e.Deleted:
			n.entity, matched[e] = e, true
		case n.table != nil && e.isPlaceholder():
			n.name, n.revives, missing = e.Name, e, append(missing, n)
		default:
			p.skip("%s %s: it is marked as deleted on the server; restore it there, or delete it for good", level.kind, e.FQN)
		}
	}
	if level.kind == "table" {
		p.noteOrphans(found, matched)
	}
	return missing
}

// choose picks among the entities whose names equal the node's, ignoring case.
func (n *node) choose(alike map[string]*entity) (*entity, error) {
	exact := alike[n.name]
	if exact != nil && !exact.Deleted || len(alike) == 0 {
		return exact, nil
	}
	var live, deleted []*entity
	for name, e := range alike {
		switch {
		case n.parent().children[name] != nil: // It is spelled exactly as one of ours.
		case e.Deleted:
			deleted = append(deleted, e)
		default:
			live = append(live, e)
		}
	}
	switch {
	case len(live) > 1 || len(live) == 1 && n.hasRival(alike):
		return nil, errAmbiguous
	case len(live) == 1:
		return live[0], nil
	case exact == nil && len(deleted) == 1:
		return deleted[0], nil
	}
	return exact, nil
}

// hasRival reports whether another node would take the same inexact match.
func (n *node) hasRival(alike map[string]*entity) bool {
	for name, other := range n.parent().children {
		if other != n && alike[name] == nil && strings.EqualFold(name, n.name) {
			return true
		}
	}
	return false
}

func (p *push) noteOrphans(found siblings, matched map[*entity]bool) {
	for _, names := range found.byParent {
		for _, alike := range names {
			for _, e := range alike {
				if !matched[e] && !e.Deleted && e.isPlaceholder() {
					p.orphans = append(p.orphans, e)
				}
			}
		}
	}
}

func (n *node) body(level level) object {
	if level.parentField == "" {
		return object{"name": n.name, "serviceType": n.serviceType}
	}
	body := object{"name": n.name, level.parentField: n.parent().FQN}
	if n.table == nil {
		return body
	}
	var existing []column
	if n.revives != nil {
		existing = n.revives.Columns // A column left out would be deleted, with its description.
	}
	body["columns"] = placeholders(slices.Concat(columnNames(existing), n.table.lacking(existing)))
	if n.table.facts.IsView {
		body["tableType"] = "View"
	}
	return body
}

// create makes entities in bulk. A bulk call answers 200 whatever became of its
// rows, so the list is read again, and what is still missing is sent alone.
func (p *push) create(ctx context.Context, level level, nodes []*node) {
	if !p.DryRun && level.parentField != "" {
		each(ctx, p, slices.Collect(slices.Chunk(nodes, bulkSize)), func(batch []*node) {
			bodies := make([]object, len(batch))
			for i, n := range batch {
				bodies[i] = n.body(level)
			}
			_ = p.send(ctx, request{method: http.MethodPut, path: level.collection + "/bulk", body: bodies})
		})
		found := p.listAround(ctx, level, nodes)
		for _, n := range nodes {
			if e := found.byParent[n.parent().FQN].like(n.name)[n.name]; e != nil && !e.Deleted {
				n.entity, e.isNew = e, n.revives == nil
			}
		}
	}
	each(ctx, p, nodes, func(n *node) {
		if n.entity != nil || !p.failed("create "+level.kind+" "+n.path(), p.createAlone(ctx, level, n)) {
			p.changed(Change{Create, level.kind, n.FQN})
		}
	})
}

func (p *push) createAlone(ctx context.Context, level level, n *node) error {
	made, body := &entity{}, n.body(level)
	if p.DryRun {
		n.entity = &entity{ID: n.path(), Name: n.name, FQN: n.path(), isNew: true}
		columns, _ := body["columns"].([]placeholder)
		n.plan(columns)
		return nil
	}
	method := http.MethodPost
	if n.revives != nil {
		method = http.MethodPut
	}
	err := p.send(ctx, request{method, level.collection, body, made})
	if statusOf(err) == http.StatusConflict {
		path := byName(level.collection, n.path())
		if level.fields != "" {
			path += "?fields=" + level.fields
		}
		err = p.send(ctx, get(path, made))
	}
	if err == nil {
		n.entity = made
	}
	return err
}
