package openmetadata

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// findOwners looks the contracts' owners up. Users and teams are never created.
func (p *push) findOwners(ctx context.Context) map[string]reference {
	named, found := map[string]bool{}, map[string]reference{}
	for _, t := range p.tables {
		if t.facts.Contract != nil {
			for _, owner := range t.facts.Contract.Owners {
				named[owner] = owner != ""
			}
		}
	}
	maps.DeleteFunc(named, func(_ string, hasName bool) bool { return !hasName })
	each(ctx, p, slices.Collect(maps.Keys(named)), func(name string) {
		owner, err := p.findOwner(ctx, name)
		if !p.failed("find owner "+name, err) && owner.ID == "" {
			p.skip("owner %s: the server has no such user or team", name)
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		found[name] = owner
	})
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
