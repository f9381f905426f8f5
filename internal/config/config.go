// Package config reads a workspace's tributary.yaml.
package config

import (
	"path/filepath"
	"slices"

	"github.com/shopspring/decimal"
)

// Names with a fixed meaning.
const (
	FileName      = "tributary.yaml"
	DefaultRegion = "main"
	Group         = "group"       // The lake that is no region's.
	Unallocated   = "unallocated" // The brand of cost that nobody claims.
)

// Config is a workspace.
type Config struct {
	Dir        string `json:"-"` // Paths are relative to it.
	Digest     string `json:"-"` // Changes with any setting but a secret.
	Currency   string
	Rates      []string
	Exchange   string // average or closing.
	FixedRates []FixedRate
	Contracts  []string
	Lake       string
	Lakes      map[string]*RemoteLake // By region, and the group's.
	BronzeDays *int                   // How long history stays in bronze; nil is for good.
	Reports    string
	Memory     int64 // Bytes for DuckDB.
	Brands     []Brand
	Sources    []Source
	Catalogs   []Catalog

	Journal      Journal
	Policy       Policy
	Metrics      Metrics `json:"-"`
	Serve        Serve
	OpenMetadata *OpenMetadata // Nil when there is no push.
	Webhook      *Webhook      // Nil when nobody is told.

	LineageDays int               // How long an edge outlives the runs that stopped producing it.
	Namespaces  map[string]string // The source or catalog of each OpenLineage namespace.
}

// Brand is a company that is charged. Order matters: the first to match a user wins.
type Brand struct {
	Name       string
	Labels     Timeline
	Principals Timeline
	Books      Books `json:"-"` // No charge depends on it.
}

// Source is one account, project or server of an engine.
type Source struct {
	Name       string
	Engine     string
	Region     string
	Brand      Timeline
	Timezone   string
	Database   string
	Schema     string
	Mounts     map[string]string
	Connectors []string
	Files      map[string][]string // Patterns, by the key that names them.
	Scope      []string            // Its accounts, projects or workspaces on a shared bill.
	Discount   decimal.Decimal
	Prices     map[string]Money // The monthly cost and unit prices, by their key.

	StorageBySize bool  `json:"-"` // Only the group applies it.
	Live          *Live `json:"-"` // Nil for a source of files alone.
}

// Money is an amount in a currency.
type Money struct {
	Amount   decimal.Decimal
	Currency string
}

// Path resolves a path of the workspace.
func (c *Config) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// LakeDir is the folder of a region's lake, or the group's.
func (c *Config) LakeDir(name string) string { return filepath.Join(c.Path(c.Lake), name) }

// Regions lists the regions by name.
func (c *Config) Regions() []string {
	var regions []string
	for _, source := range c.Sources {
		regions = append(regions, source.Region)
	}
	for _, catalog := range c.Catalogs {
		regions = append(regions, catalog.Regions()...)
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}

// CheckRegion returns an Error unless the region exists.
func (c *Config) CheckRegion(name string) error {
	if slices.Contains(c.Regions(), name) {
		return nil
	}
	return &Error{Cause: Unknown("region", name, c.Regions())}
}

// SourcesIn lists a region's sources.
func (c *Config) SourcesIn(region string) []Source {
	return slices.DeleteFunc(slices.Clone(c.Sources), func(s Source) bool { return s.Region != region })
}

// BrandNames lists the brands in the file's order.
func (c *Config) BrandNames() []string {
	names := make([]string, len(c.Brands))
	for i, brand := range c.Brands {
		names[i] = brand.Name
	}
	return names
}
