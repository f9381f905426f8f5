package contract

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"tributary/internal/config"
)

// The chargeback modes.
const (
	ByOwner = "owner"
	ByUsage = "usage"
)

// Cover is a contract's hold on one table, or the reason why it has none.
type Cover struct {
	File     string
	Line     int
	Contract Contract
	Terms    Table
	Server   Server // The one that the table is on.
	Table    string // Empty when no source or catalog fits.
	Brand    string
	Mode     string
	Problem  string

	named bool
}

// Covers reads contract files, given by name, and returns at most one Cover per table.
func (p *Places) Covers(files map[string]string) []Cover {
	var unplaced []Cover
	byTable := map[string][]Cover{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		contracts, err := Parse(files[file])
		if strings.TrimSpace(files[file]) == "" {
			err = errors.New("the file is empty")
		}
		if err != nil {
			unplaced = append(unplaced, unreadable(file, err))
		}
		for _, contract := range contracts {
			for _, table := range contract.Tables {
				for _, cover := range p.place(p.withTerms(Cover{File: file, Line: table.Line, Contract: contract, Terms: table})) {
					if cover.Table == "" || cover.Problem != "" {
						unplaced = append(unplaced, cover)
					} else {
						byTable[cover.Table] = append(byTable[cover.Table], cover)
					}
				}
			}
		}
	}
	for _, table := range slices.Sorted(maps.Keys(byTable)) {
		unplaced = append(unplaced, prevailing(byTable[table]))
	}
	return unplaced
}

func unreadable(file string, err error) Cover {
	fault := Fault{1, err.Error()}
	errors.As(err, &fault)
	return Cover{File: file, Line: fault.Line, Problem: "not an ODCS contract: " + fault.Cause}
}

func (p *Places) withTerms(c Cover) Cover {
	c.Mode = strings.ToLower(cmp.Or(c.Terms.Mode.Value, ByOwner))
	if modes := []string{ByOwner, ByUsage}; !slices.Contains(modes, c.Mode) {
		c.Line, c.Problem = c.Terms.Mode.Line, config.Unknown("chargebackMode", c.Terms.Mode.Value, modes)
	}
	if label := c.Terms.Label; label.Value != "" {
		var ok bool
		if c.Brand, ok = p.Workspace.BrandFor(label.Value, p.Day); !ok {
			c.Line, c.Problem = label.Line, fmt.Sprintf("chargebackLabel %q names no brand: add it to a brand's `labels`", label.Value)
		}
	}
	return c
}

func (p *Places) place(c Cover) (covers []Cover) {
	for _, server := range c.Contract.Servers {
		found, err := p.find(server, c.Terms.Name)
		placed := c
		placed.Table, placed.named, placed.Server = found.table, found.named, server
		if err != nil {
			placed.Problem = err.Error()
		}
		if placed.Table != "" || err != nil {
			covers = append(covers, placed)
		}
	}
	if covers == nil {
		return []Cover{c}
	}
	return covers
}

// prevailing picks among contracts for one table: one whose server is named, then
// an active one, then the higher version of the same contract. Equals must agree on who pays.
func prevailing(covers []Cover) Cover {
	standing := func(c Cover) (rank int) {
		if c.named {
			rank += 2
		}
		if c.Contract.Status == "active" {
			rank++
		}
		return rank
	}
	compare := func(a, b Cover) int {
		if order := standing(a) - standing(b); order != 0 || a.Contract.ID != b.Contract.ID {
			return order
		}
		version := func(c Cover) string { return "v" + strings.TrimPrefix(c.Contract.Version, "v") }
		return semver.Compare(version(a), version(b))
	}
	best := slices.MaxFunc(covers, compare)
	for _, other := range covers {
		if compare(best, other) == 0 && (other.Brand != best.Brand || other.Mode != best.Mode) {
			best.Problem = fmt.Sprintf("%s:%d gives %s other chargeback terms", other.File, other.Line, best.Table)
		}
	}
	return best
}
