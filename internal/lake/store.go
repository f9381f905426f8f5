package lake

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"
)

// ownerProperty names the lake that a table belongs to.
const ownerProperty = "tributary.lake"

// ErrOvertaken means that another run committed to the lake while this one worked.
var ErrOvertaken = errors.New("another run wrote the lake meanwhile")

// backend is a kind of catalog.
type backend interface {
	// load returns nil for a table that doesn't exist.
	load(ctx context.Context, id table.Identifier) (*table.Table, error)
	create(ctx context.Context, id table.Identifier, b blueprint) (*table.Table, error)
	// commit makes changes, unless another writer came first. The first change
	// is the one that publishes the others.
	commit(ctx context.Context, changes []*change) error
	close() error
}

// blueprint is a table to create.
type blueprint struct {
	location   string
	schema     *iceberg.Schema
	spec       *iceberg.PartitionSpec
	properties iceberg.Properties
}

// store is a lake's catalog, and the folder that has its data files or copies of them.
type store struct {
	backend
	place Place
	dir   string

	tables sync.Map // By name: each is loaded once, so that a commit notices another writer.
}

func openStore(ctx context.Context, place Place, writable bool) (s *store, err error) {
	if place.Dir, err = filepath.Abs(place.Dir); err != nil {
		return nil, err
	}
	s = &store{place: place, dir: place.Dir}
	if place.Remote == nil {
		s.backend, err = openEmbedded(ctx, place.Dir, catalogName, writable)
		return s, err
	}
	s.dir = filepath.Join(place.Dir, cacheDir)
	c, err := connect(ctx, &place.Remote.Endpoint)
	switch {
	case err != nil:
	case c.db == nil:
		s.backend = restBackend{c}
	default:
		s.backend, err = openSQLBackend(ctx, c, "select to_regclass('iceberg_tables') is not null and to_regclass('iceberg_namespace_properties') is not null", writable)
	}
	if err != nil {
		return nil, fmt.Errorf("open the catalog of %s: %w", place, err)
	}
	return s, nil
}

func (s *store) identifier(name string) table.Identifier {
	if s.place.Remote != nil {
		name = s.place.Remote.NamespacePrefix + name
	}
	return strings.Split(name, ".")
}

func (s *store) tableDir(name string) string {
	return filepath.Join(s.dir, strings.ReplaceAll(name, ".", string(filepath.Separator)))
}

// dataPath is where a table's data file is on this machine.
func (s *store) dataPath(name, file string) string {
	return filepath.Join(s.tableDir(name), "data", path.Base(file))
}

// locationOf returns "" where the catalog chooses.
func (s *store) locationOf(name string) string {
	switch remote := s.place.Remote; {
	case remote == nil:
		return location(s.tableDir(name))
	case remote.Location == "":
		return ""
	default:
		return remote.Location + "/" + strings.Join(s.identifier(name), "/")
	}
}

// table returns nil for one that doesn't exist.
func (s *store) table(ctx context.Context, name string) (*table.Table, error) {
	if tbl, ok := s.tables.Load(name); ok {
		return tbl.(*table.Table), nil
	}
	tbl, err := s.load(ctx, s.identifier(name))
	if err != nil {
		return nil, fmt.Errorf("load %s from %s: %w", name, s.place, err)
	}
	if tbl != nil && s.place.Remote != nil && tbl.Properties()[ownerProperty] != s.place.Name {
		return nil, fmt.Errorf("the catalog has a table %s that is no part of %s: give the lake a `namespace_prefix` of its own",
			strings.Join(s.identifier(name), "."), s.place)
	}
	s.tables.Store(name, tbl)
	return tbl, nil
}

// ensure starts a change that creates a table, or brings its columns in line with the definition.
func (s *store) ensure(ctx context.Context, def Definition) (*change, error) {
	schema, err := def.schema()
	if err != nil {
		return nil, err
	}
	tbl, err := s.table(ctx, def.Name)
	if err != nil {
		return nil, err
	}
	if tbl == nil {
		b := blueprint{location: s.locationOf(def.Name), schema: schema, spec: iceberg.UnpartitionedSpec, properties: iceberg.Properties{
			"comment": def.Comment, ownerProperty: s.place.Name, table.MetadataPreviousVersionsMaxKey: "1",
		}}
		if field, ok := schema.FindFieldByName(def.PartitionedBy); ok {
			b.spec = new(iceberg.NewPartitionSpec(iceberg.PartitionField{
				SourceIDs: []int{field.ID}, FieldID: iceberg.PartitionDataIDStart, Name: field.Name, Transform: iceberg.IdentityTransform{},
			}))
		}
		if tbl, err = s.create(ctx, s.identifier(def.Name), b); err != nil {
			return nil, err
		}
		s.tables.Store(def.Name, tbl)
	}
	c := newChange(def.Name, tbl)
	return c, c.evolve(schema)
}

// save commits changes, and remembers the tables as they then are.
func (s *store) save(ctx context.Context, changes []*change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return len(c.updates)+len(c.afterwards) == 0 })
	err := s.commit(ctx, changes)
	for _, c := range changes {
		s.tables.Store(c.name, c.base)
	}
	return err
}

// each works on items side by side, and returns the first error.
func each[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(transfers)
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}
