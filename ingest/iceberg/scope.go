package iceberg

import (
	"slices"
	"strings"

	"tributary/internal/config"
)

// scope is the part of a catalog that one region reads.
type scope struct {
	workspace *config.Config
	catalog   config.Catalog
	region    string
	ours      []string // The namespaces in it that hold nothing but a lake of this workspace.
}

func newScope(workspace *config.Config, catalog config.Catalog, region string) scope {
	s := scope{workspace: workspace, catalog: catalog, region: region}
	// A secret that can't be looked up is another region's, or fails where it is used.
	uri, _ := catalog.URI.Reveal()
	for _, lake := range workspace.Lakes {
		if lakeURI, _ := lake.URI.Reveal(); uri != "" && lakeURI == uri && lake.Warehouse == catalog.Warehouse && lake.NamespacePrefix != "" {
			for _, layer := range []string{"bronze", "silver", "gold", "aggregates"} {
				s.ours = append(s.ours, lake.NamespacePrefix+layer)
			}
		}
	}
	return s
}

// Wants implements lake.Namespaces.
func (s scope) Wants(namespace []string) bool {
	return s.catalog.RegionOf(namespace) == s.region && !slices.Contains(s.ours, strings.Join(namespace, "."))
}

// WantsBelow implements lake.Namespaces.
func (s scope) WantsBelow(namespace []string) bool { return s.catalog.HasBelow(namespace, s.region) }

func (s scope) owns(table []string) bool { return s.Wants(table[:len(table)-1]) }

func (s scope) tableName(table []string) string {
	return strings.ToLower(s.catalog.Name + "." + strings.Join(table, "."))
}
