package iceberg

import (
	"strings"

	"tributary/internal/config"
)

// scope is the part of a catalog that one region reads.
type scope struct {
	workspace *config.Config
	catalog   config.Catalog
	region    string
}

// Wants implements lake.Namespaces.
func (s scope) Wants(namespace []string) bool {
	return s.catalog.RegionOf(namespace) == s.region
}

// WantsBelow implements lake.Namespaces.
func (s scope) WantsBelow(namespace []string) bool { return s.catalog.HasBelow(namespace, s.region) }

func (s scope) owns(table []string) bool { return s.Wants(table[:len(table)-1]) }

func (s scope) tableName(table []string) string {
	return strings.ToLower(s.catalog.Name + "." + strings.Join(table, "."))
}
