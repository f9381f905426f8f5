package openmetadata

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// findOwners looks the contracts' owners up. Users and teams are never created.
func (p *push) findOwners(ctx context.Context) map[string]reference {
	var named, unknown []string
	for _, t := range p.tables {
		if t.facts.Contract != nil {
			named = append(named, t.facts.Contract.Owners...)
		}
	}
	slices.Sort(named)
	named = slices.DeleteFunc(slices.Compact(named), func(name string) bool { return name == "" })
	found := map[string]reference{}
	each(ctx, p, named, func(name string) {
		if owner, err := p.findOwner(ctx, name); !p.failed("find owner "+name, err) {
			p.mutex.Lock()
			defer p.mutex.Unlock()
			if found[name] = owner; owner.ID == "" {
				unknown = append(unknown, name)
			}
		}
	})
	if slices.Sort(unknown); unknown != nil {
		p.skip("owners that are no user or team on the server: %s", strings.Join(unknown, ", "))
	}
	return found
}

// findOwner also tries an address's first part, which is how the server names users.
func (p *push) findOwner(ctx context.Context, name string) (reference, error) {
	short, _, _ := strings.Cut(name, "@")
	for _, candidate := range slices.Compact([]string{name, cmp.Or(short, name)}) {
		for _, kind := range []string{"user", "team"} {
			var owner struct{ ID, Email, TeamType string }
			exists, err := p.find(ctx, byName("/"+kind+"s", candidate), &owner)
			if err != nil {
				return reference{}, err
			}
			if exists && (kind == "user" || owner.TeamType == "Group") && (candidate == name || strings.EqualFold(owner.Email, name)) {
				return reference{owner.ID, kind}, nil
			}
		}
	}
	return reference{}, nil
}

// ownerPatch sets owners where there are none, or those that we set. It adds its receipt to kept.
func (t *table) ownerPatch(e *entity, known map[string]reference, kept receipts) []operation {
	if t.facts.Contract == nil {
		return nil
	}
	var wanted, stored []reference
	for _, name := range t.facts.Contract.Owners {
		if owner := known[name]; owner.ID != "" && !slices.Contains(wanted, owner) {
			wanted = append(wanted, owner)
		}
	}
	// The server allows several users, or one team.
	if team := slices.IndexFunc(wanted, func(owner reference) bool { return owner.Type == "team" }); team >= 0 {
		wanted = wanted[team : team+1]
	}
	for _, owner := range e.Owners {
		if !owner.Inherited {
			stored = append(stored, owner.reference)
		}
	}
	byID := func(a, b reference) int { return cmp.Compare(a.ID, b.ID) }
	slices.SortFunc(wanted, byID)
	slices.SortFunc(stored, byID)
	isOurs := t.sent[receipt("owners", stored)]
	switch {
	case wanted == nil || slices.Equal(wanted, stored):
		if isOurs {
			kept[receipt("owners", stored)] = true
		}
	case stored == nil || isOurs:
		kept[receipt("owners", wanted)] = true
		return []operation{set("/owners", wanted)}
	}
	return nil
}
