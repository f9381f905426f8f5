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
		Tables: map[string]Table{}, Spaces: map[string][]string{}, Catalogs: map[string]string{}, TrinoMounts: map[string]string{},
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
		for end, letter := range name {
			if letter == '.' {
				d.Spaces[name[:end]] = append(d.Spaces[name[:end]], name)
			}
		}
	}
	return d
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
