package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
)

// rules is the part of the configuration that a region's figures depend on.
type rules struct {
	Brands  []config.Brand
	Sources []config.Source
}

func rulesOf(workspace *config.Config, region string) rules {
	sources := workspace.SourcesIn(region)
	for i, source := range sources {
		// Paths differ from machine to machine; only whether there is attribution changes a rule.
		sources[i].Files, sources[i].Live = map[string][]string{"attribution": {}}, nil
		if source.Has("attribution") {
			sources[i].Files["attribution"] = []string{""}
		}
	}
	return rules{Brands: workspace.Brands, Sources: sources}
}

// on keeps what is in force on a day, without its dates.
func (r rules) on(day time.Time) rules {
	undated := func(t config.Timeline) (plain config.Timeline) {
		for _, name := range t.On(day) {
			plain = append(plain, config.Dated{Name: name})
		}
		return plain
	}
	r.Brands, r.Sources = slices.Clone(r.Brands), slices.Clone(r.Sources)
	for i, brand := range r.Brands {
		r.Brands[i].Labels, r.Brands[i].Principals = undated(brand.Labels), undated(brand.Principals)
	}
	for i, source := range r.Sources {
		r.Sources[i].Brand = undated(source.Brand)
	}
	return r
}

func (r rules) changes() (days []time.Time) {
	for _, brand := range r.Brands {
		days = slices.Concat(days, brand.Labels.Changes(), brand.Principals.Changes())
	}
	for _, source := range r.Sources {
		days = append(days, source.Brand.Changes()...)
	}
	return days
}

// over lays frozen rules over the present ones. A source added since has only its present rules.
func (r rules) over(present rules) rules {
	sources := slices.Clone(present.Sources)
	for i, source := range sources {
		if at := slices.IndexFunc(r.Sources, func(s config.Source) bool { return s.Name == source.Name }); at >= 0 {
			sources[i] = r.Sources[at]
		}
	}
	return rules{Brands: r.Brands, Sources: sources}
}

// era is a stretch of days with one set of rules. Its place in a list is its rule_set in the models.
type era struct {
	From  time.Time
	Rules rules
}

// The days that statements and bills can have.
var (
	firstDay = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	lastDay  = time.Date(2099, time.December, 31, 0, 0, 0, 0, time.UTC)
)

// erasOf cuts time wherever a dated rule starts or stops, and where a closed period has rules of its own.
func erasOf(present rules, frozen map[string]rules) (eras []era) {
	days := append(present.changes(), firstDay)
	for period, r := range frozen {
		days = append(append(days, r.changes()...), startOf(period), startOf(period).AddDate(0, 1, 0))
	}
	slices.SortFunc(days, time.Time.Compare)
	for _, day := range days {
		r := present
		if closed, ok := frozen[day.Format(periodLayout)]; ok {
			r = closed.over(present)
		}
		r = r.on(day)
		if !day.Before(firstDay) && !day.After(lastDay) && (eras == nil || fingerprint(r) != fingerprint(eras[len(eras)-1].Rules)) {
			eras = append(eras, era{day, r})
		}
	}
	return eras
}

// eraAt returns the place of a moment's era.
func eraAt(eras []era, moment time.Time) int {
	at, found := slices.BinarySearchFunc(eras, moment, func(e era, moment time.Time) int { return e.From.Compare(moment) })
	if found {
		return at
	}
	return max(at-1, 0)
}

const periodLayout = "2006-01"

func startOf(period string) time.Time {
	start, _ := time.Parse(periodLayout, period) // Periods come from the models.
	return start
}

func endOf(period string) time.Time { return startOf(period).AddDate(0, 1, -1) }

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func names(t config.Timeline) (all []string) {
	for _, d := range t {
		all = append(all, strings.ToLower(d.Name))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
