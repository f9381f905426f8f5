package answer

import (
	"maps"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/metric"
)

// share is one region's part of a request.
type share struct {
	region    string
	part      *metric.Part
	relations map[string]relation // By the model's name for each, in lower case.
}

// divide gives each scan to the regions that hold its rows.
func divide(plan *metric.Plan, relations map[string]relation) (shares []share, err error) {
	scans := map[string][]int{}
	for i, scan := range plan.Scans() {
		regions, err := place(scan, relations)
		if err != nil {
			return nil, err
		}
		for _, region := range regions {
			scans[region] = append(scans[region], i)
		}
	}
	for _, region := range slices.Sorted(maps.Keys(scans)) {
		s := share{region, plan.Part(scans[region]), map[string]relation{}}
		for _, dataset := range s.part.Datasets {
			for _, name := range dataset.Tables {
				s.relations[strings.ToLower(name)] = relations[strings.ToLower(name)].in(region)
			}
		}
		shares = append(shares, s)
	}
	return shares, nil
}

// place finds where a scan runs. What it joins must be there too, since no row leaves its region.
func place(scan metric.Scan, relations map[string]relation) ([]string, error) {
	regions, err := regionsOf(scan.Home, relations)
	if err != nil {
		return nil, err
	}
	if len(regions) > 1 && scan.Indivisible != "" {
		return nil, refuse(AcrossRegions, "%s doesn't add up across regions: it takes distinct values, and one value may occur in each of %s",
			scan.Indivisible, strings.Join(regions, ", "))
	}
	for _, joined := range scan.Joined {
		theirs, err := regionsOf(joined, relations)
		if err != nil {
			return nil, err
		}
		if regions == nil && len(theirs) == 1 {
			regions = theirs
		}
		if theirs != nil && (regions == nil || slices.ContainsFunc(regions, func(region string) bool { return !slices.Contains(theirs, region) })) {
			return nil, refuse(AcrossRegions, "joining %s to %s, which is in %s, would move rows between regions",
				scan.Home.Name, joined.Name, strings.Join(theirs, " and "))
		}
	}
	if regions == nil {
		return []string{config.Group}, nil
	}
	return regions, nil
}

// regionsOf gives none for a dataset that any region may read: one of the group's tables, or of no table.
func regionsOf(dataset *metric.Dataset, relations map[string]relation) (regions []string, err error) {
	for _, name := range dataset.Tables {
		if r := relations[strings.ToLower(name)]; !r.isGroups() {
			regions = append(regions, r.regions()...)
		}
	}
	slices.Sort(regions)
	if regions = slices.Compact(regions); len(regions) > 1 && dataset.Query != "" {
		return nil, refuse(AcrossRegions, "the query of dataset %s reads rows in %s: list such tables under `unions`, and make the union its source",
			dataset.Name, strings.Join(regions, " and "))
	}
	return regions, nil
}

// tables lists the stored tables, sorted.
func (s share) tables() (tables []*Table) {
	for _, r := range s.relations {
		for _, p := range r.parts {
			tables = append(tables, p.table)
		}
	}
	slices.SortFunc(tables, func(a, b *Table) int { return strings.Compare(a.Table, b.Table) })
	return slices.Compact(tables)
}

func (s share) bind(d dialect.Dialect, stored func(*Table) (string, error)) metric.Bind {
	return func(name string) (string, error) { return s.relations[strings.ToLower(name)].sql(d, stored) }
}
