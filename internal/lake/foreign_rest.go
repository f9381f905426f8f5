package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"
)

// pageSize spares round trips: iceberg-go would ask for 20 names at a time.
const pageSize = 1000

// namespaceContent is what one namespace holds.
type namespaceContent struct {
	tables   []Listing
	children []table.Identifier
	err      error
}

// listREST goes down one level of namespaces at a time.
func (f *Foreign) listREST(ctx context.Context, wanted Namespaces) (listings []Listing, failures error) {
	ctx = new(rest.Catalog).SetPageSize(ctx, pageSize)
	for level := []table.Identifier{nil}; len(level) > 0; {
		contents := make([]namespaceContent, len(level))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(transfers)
		for i, namespace := range level {
			group.Go(func() error {
				content := &contents[i]
				content.err = f.signedIn(ctx, func(server catalog.Catalog) error { return content.read(ctx, server, namespace, wanted) })
				switch {
				case content.err == nil:
				case errors.Is(content.err, ErrUnavailable) || namespace == nil:
					return content.err
				case errors.Is(content.err, catalog.ErrNoSuchNamespace): // Dropped meanwhile, or it can hold no others.
					content.err = nil
				default:
					content.err = fmt.Errorf("list namespace %s: %w", strings.Join(namespace, "."), content.err)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return listings, fmt.Errorf("list the namespaces: %w", err)
		}
		level = nil
		for _, content := range contents {
			listings, level, failures = append(listings, content.tables...), append(level, content.children...), errors.Join(failures, content.err)
		}
	}
	return listings, failures
}

func (c *namespaceContent) read(ctx context.Context, server catalog.Catalog, namespace table.Identifier, wanted Namespaces) error {
	*c = namespaceContent{}
	if namespace != nil && wanted.Wants(namespace) {
		for id, err := range server.ListTables(ctx, namespace) {
			if err != nil {
				return err
			}
			c.tables = append(c.tables, Listing{Name: id})
		}
	}
	children, err := server.ListNamespaces(ctx, namespace)
	if namespace != nil && errors.Is(err, rest.ErrBadRequest) {
		return nil // So says a catalog whose namespaces don't nest.
	}
	for _, child := range children {
		// Other such catalogs ignore the parent, and list the top level again.
		isChild := len(child) > len(namespace) && slices.Equal(child[:len(namespace)], namespace)
		if isChild && (wanted.Wants(child) || wanted.WantsBelow(child)) {
			c.children = append(c.children, child)
		}
	}
	return err
}

func (f *Foreign) logFromREST(ctx context.Context, listing Listing, known Revision) (*TableLog, error) {
	var (
		load logLoad
		tbl  *table.Table
	)
	err := f.signedIn(ctx, func(server catalog.Catalog) (err error) {
		load.etag = known.ETag
		tbl, err = server.LoadTable(context.WithValue(ctx, logLoad{}, &load), listing.Name)
		return err
	})
	if errors.Is(err, errNotModified) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	log := logOf(tbl.Metadata())
	log.Revision.File, log.Revision.ETag = tbl.MetadataLocation(), load.etag
	if log.Revision.File == known.File && log.Revision.Updated == known.Updated { // An ETag may change by itself.
		return nil, nil
	}
	return log, nil
}
