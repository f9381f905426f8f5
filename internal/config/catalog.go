package config

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Catalog is an Iceberg catalog whose commits are read.
type Catalog struct {
	Name       string
	Type       string // sqlite or files.
	Path       string
	Region     string
	Namespaces map[string]string // The region of each namespace that isn't in Region.
}

// RegionOf returns the region that reads a namespace's commits.
func (c Catalog) RegionOf(namespace []string) string {
	for n := len(namespace); n > 0; n-- {
		if region, ok := c.Namespaces[strings.ToLower(strings.Join(namespace[:n], "."))]; ok {
			return region
		}
	}
	return c.Region
}

// Regions lists the regions that read the catalog.
func (c Catalog) Regions() []string {
	regions := []string{c.Region}
	for _, region := range c.Namespaces {
		regions = append(regions, region)
	}
	return regions
}

func (r *reader) catalog(e entry) Catalog {
	c := Catalog{Name: r.name(e.key), Region: DefaultRegion, Namespaces: map[string]string{}}
	r.read(e.value, "catalog "+c.Name+": ", keys{
		"type":   func(node *yaml.Node) { c.Type = r.oneOf(node, "catalog type", []string{"files", "sqlite"}) },
		"path":   into(&c.Path, r.text),
		"region": into(&c.Region, r.region),
		"namespaces": func(node *yaml.Node) {
			for _, namespace := range r.entries(node) {
				c.Namespaces[strings.ToLower(namespace.key.Value)] = r.region(namespace.value)
			}
		},
	})
	if c.Type == "" || c.Path == "" {
		r.fail(e.key, "catalog %s needs a `type` (files or sqlite) and a `path`", c.Name)
	}
	return c
}
