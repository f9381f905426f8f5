package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/contract"
)

// Data is what the Rego reads as data.contracts. All names of tables are in lower case.
type Data struct {
	Tables      map[string]Table    `json:"tables"`
	Spaces      map[string][]string `json:"spaces"`   // The tables under each leading part of a name.
	Catalogs    map[string]string   `json:"catalogs"` // Our name for each that Polaris knows by another.
	TrinoMounts map[string]string   `json:"trino_mounts"`
	Settings    settings            `json:"settings"`

	// These spare a search through all tables for one that is open to a principal. Named has the tables
	// that name it. Samples has, by space, one table of each kind that is alike to everybody else.
	Named   map[string][]string `json:"named"`
	Samples map[string][]string `json:"samples"`
}

// Table is a contract's terms for one table.
type Table struct {
	Contract            string   `json:"contract"`
	Version             string   `json:"version"`
	Writer              string   `json:"writer"`
	PreviousWriter      string   `json:"previous_writer"`
	PreviousWriterUntil int64    `json:"previous_writer_until"` // The first Unix second that is too late.
	Readers             []string `json:"readers"`
	Maintainers         []string `json:"maintainers"`
	Region              string   `json:"region"`
	Aggregate           bool     `json:"aggregate"`
	Personal            []string `json:"personal"`
}

// IsOpen reports whether the group may read it.
func (t Table) IsOpen() bool { return t.Aggregate && len(t.Personal) == 0 }

type settings struct {
	Group      []string            `json:"group,omitempty"`
	Admins     []string            `json:"admins,omitempty"`
	Verifiers  map[string][]string `json:"verifiers,omitempty"`
	Engines    map[string][]string `json:"engines,omitempty"`
	Ungoverned map[string]area     `json:"ungoverned,omitempty"`
}

type area struct {
	Principals []string `json:"principals"`
	Region     string   `json:"region"`
}

// NewData takes the terms of the covers that have a table. A term that can't be read grants nothing.
func NewData(workspace *config.Config, covers []contract.Cover) *Data {
	own := workspace.Policy
	d := &Data{
		Tables: map[string]Table{}, Catalogs: map[string]string{}, TrinoMounts: map[string]string{},
		Settings: settings{own.Group, own.Admins, own.Verifiers, own.Engines, map[string]area{}},
	}
	for prefix, principals := range own.Ungoverned {
		d.Settings.Ungoverned[prefix] = area{principals, Home(workspace, prefix+".")}
	}
	for _, catalog := range workspace.Catalogs {
		if theirs := cmp.Or(catalog.EventCatalog, catalog.Warehouse); theirs != "" {
			d.Catalogs[strings.ToLower(theirs)] = catalog.Name
		}
	}
	for _, cover := range covers {
		if cover.Table == "" {
			continue
		}
		name, terms := strings.ToLower(cover.Table), cover.Terms
		table := Table{
			Contract: cover.Contract.ID, Version: cover.Contract.Version, Writer: terms.Writer.Value,
			Readers: append([]string{}, terms.Readers.List()...), Maintainers: append([]string{}, terms.Maintainers.List()...),
			Region:    cmp.Or(strings.ToLower(terms.Region.Value), Home(workspace, name)),
			Aggregate: strings.EqualFold(terms.DataClass.Value, contract.Aggregate), Personal: append([]string{}, terms.Personal...),
		}
		if until, ok := terms.PreviousWriterUntil.Deadline(); ok {
			table.PreviousWriter, table.PreviousWriterUntil = terms.PreviousWriter.Value, until.Unix()
		}
		d.Tables[name] = table
	}
	d.index()
	return d
}

func (d *Data) index() {
	d.Spaces, d.Named, d.Samples = map[string][]string{}, map[string][]string{}, map[string][]string{}
	sampled := map[[2]string]bool{}
	for _, name := range slices.Sorted(maps.Keys(d.Tables)) {
		table := d.Tables[name]
		for _, principal := range slices.Concat([]string{table.Writer, table.PreviousWriter}, table.Readers, table.Maintainers) {
			if principal != "" {
				d.Named[principal] = append(d.Named[principal], name)
			}
		}
		kind := fmt.Sprintf("%q %q %q %t", patterns(table.Readers), patterns(table.Maintainers), table.Region, table.IsOpen())
		for end, letter := range name {
			if letter != '.' {
				continue
			}
			space := name[:end]
			d.Spaces[space] = append(d.Spaces[space], name)
			if key := [2]string{space, kind}; !sampled[key] {
				sampled[key], d.Samples[space] = true, append(d.Samples[space], name)
			}
		}
	}
}

func patterns(principals []string) []string {
	return slices.DeleteFunc(slices.Clone(principals), func(name string) bool { return !strings.Contains(name, "*") })
}

// Home returns the region of the source or catalog that holds a table, or "" if the workspace has neither.
func Home(workspace *config.Config, table string) string {
	parts := strings.Split(table, ".")
	for _, catalog := range workspace.Catalogs {
		if catalog.Name == parts[0] && len(parts) > 1 {
			return catalog.RegionOf(parts[1 : len(parts)-1])
		}
	}
	for _, source := range workspace.Sources {
		if source.Name == parts[0] {
			return source.Region
		}
	}
	return ""
}

// MountTrino adds the names that Trino uses. Its requests don't say which cluster
// sent them, so without the name of a source all clusters must agree.
func (d *Data) MountTrino(workspace *config.Config, only string) error {
	for _, source := range workspace.Sources {
		if source.Engine != config.Trino || only != "" && source.Name != only {
			continue
		}
		mounts := map[string]string{}
		for _, space := range slices.Concat(slices.Collect(maps.Keys(d.Spaces)), slices.Collect(maps.Keys(d.Settings.Ungoverned))) {
			if parts := strings.Split(space, "."); len(parts) > 1 && parts[0] == source.Name {
				mounts[parts[1]] = source.Name + "." + parts[1]
			}
		}
		for lead, name := range source.Mounts {
			mounts[strings.ToLower(lead)] = name
		}
		for _, lead := range slices.Sorted(maps.Keys(mounts)) {
			if other, taken := d.TrinoMounts[lead]; taken && other != mounts[lead] {
				return &config.Error{Cause: fmt.Sprintf("Trino's %s is %s on one cluster and %s on another: choose one with --source", lead, other, mounts[lead])}
			}
			d.TrinoMounts[lead] = mounts[lead]
		}
	}
	for _, catalog := range workspace.Catalogs {
		d.TrinoMounts[catalog.Name] = cmp.Or(d.TrinoMounts[catalog.Name], catalog.Name)
	}
	return nil
}
