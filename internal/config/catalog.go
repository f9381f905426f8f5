package config

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The types of catalog that are read from disk.
const (
	SQLite        = "sqlite"
	MetadataFiles = "files"
)

// Catalog is an Iceberg catalog whose commits are read.
type Catalog struct {
	Endpoint // Of a catalog on disk, only Type and Storage.

	Name   string
	Path   string
	Region string
	// Namespaces has the region of each namespace that isn't in Region, and "" for one that is skipped.
	Namespaces map[string]string

	Events       []string // Patterns of Polaris's or Lakekeeper's files.
	EventCatalog string   // What the events call it, if they cover several.
}

// RegionOf returns the region that reads a namespace's commits, or "" if none does.
func (c Catalog) RegionOf(namespace []string) string {
	for n := len(namespace); n > 0; n-- {
		if region, ok := c.Namespaces[dotted(namespace[:n])]; ok {
			return region
		}
	}
	return c.Region
}

// HasBelow reports whether a namespace holds one that is listed for the region.
func (c Catalog) HasBelow(namespace []string, region string) bool {
	for name, owner := range c.Namespaces {
		if owner == region && strings.HasPrefix(name, dotted(namespace)+".") {
			return true
		}
	}
	return false
}

func dotted(namespace []string) string { return strings.ToLower(strings.Join(namespace, ".")) }

// Regions lists the regions that read the catalog.
func (c Catalog) Regions() []string {
	regions := slices.AppendSeq([]string{c.Region}, maps.Values(c.Namespaces))
	return slices.DeleteFunc(regions, func(region string) bool { return region == "" })
}

// CatalogsIn lists the catalogs that a region reads.
func (c *Config) CatalogsIn(region string) []Catalog {
	return slices.DeleteFunc(slices.Clone(c.Catalogs), func(c Catalog) bool { return !slices.Contains(c.Regions(), region) })
}

func (r *reader) catalog(e entry) Catalog {
	c := Catalog{Name: r.name(e.key), Region: DefaultRegion, Namespaces: map[string]string{}}
	for _, key := range r.entries(e.value) {
		if key.key.Value == "type" {
			c.Type = r.oneOf(key.value, "catalog type", []string{MetadataFiles, Postgres, REST, SQLite})
		}
	}
	onServer := c.Type == REST || c.Type == Postgres
	known := r.endpointKeys(&c.Endpoint)
	switch c.Type {
	case SQLite:
		known = keys{"storage": known["storage"], "catalog_name": known["catalog_name"]}
	case MetadataFiles:
		known = keys{}
	}
	if !onServer {
		known["path"] = into(&c.Path, r.text)
	}
	assign := func(namespace *yaml.Node, region string) {
		name := strings.ToLower(r.text(namespace))
		if _, ok := c.Namespaces[name]; ok {
			r.fail(namespace, "catalog %s names namespace %s twice", c.Name, name)
		}
		c.Namespaces[name] = region
	}
	maps.Copy(known, keys{
		"type":          func(*yaml.Node) {},
		"region":        into(&c.Region, r.region),
		"events":        into(&c.Events, r.patterns),
		"event_catalog": into(&c.EventCatalog, r.text),
		"namespaces": func(node *yaml.Node) {
			for _, namespace := range r.entries(node) {
				assign(namespace.key, r.region(namespace.value))
			}
		},
		"skip": func(node *yaml.Node) {
			for _, namespace := range items(node) {
				assign(namespace, "")
			}
		},
	})
	r.read(e.value, "catalog "+c.Name+": ", known)
	switch {
	case onServer:
		r.checkEndpoint(e.key, "catalog "+c.Name, &c.Endpoint)
	case c.Type == "" || c.Path == "":
		r.fail(e.key, "catalog %s needs a `type`: rest or postgres with a `uri`, or files or sqlite with a `path`", c.Name)
	}
	return c
}
