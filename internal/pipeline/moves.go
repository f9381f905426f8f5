package pipeline

import (
	"context"
	"fmt"
	"slices"

	"tributary/internal/duck"
	"tributary/internal/model"
)

// movesQuery pairs each source that has left a region with the one that has come in its place:
// under its name, or under a new one with some of its files. A region whose lake has begun again
// is left by all its sources. It lists the files that didn't follow.
const movesQuery = `
	create table left_behind as
	with before as (from (%s) where source <> ''),
	now as (from aggregates.inputs where source <> ''),
	gone as (from before anti join (from settings.sources where not list_contains(%s::varchar[], region)) using (source, region)),
	moves as (
		select source, gone.region, source as heir, sources.region as new_region from gone join settings.sources as sources using (source)
		union
		select gone.source, gone.region, arrived.source, arrived.region
		from gone join (from now anti join before using (source)) as arrived using (content_hash)
		where gone.source not in (select source from settings.sources) and gone.row_count > 0
	)
	select moves.*, count(*) as files, min(file) as file
	from moves join gone using (source, region)
	where not exists (from now where now.source = moves.heir and now.file = gone.file)
		and not exists (from now where now.source = moves.heir and now.content_hash = gone.content_hash)
	group by all`

// figuresQuery gives amounts that fall when rows are lost, for a namespace's days, claims and costs.
const figuresQuery = `
	select period, source, 'statements ' || day as figure, statements as amount from (%s)
	union all select period, source, concat('bill ', day), abs(amount) from (%s) where standing = 'counted'
	union all select period, source, 'costs', amount from (%s)`

const lossesQuery = `
	with before as (select period, source, figure, sum(amount) as amount from (%s) group by all),
	now as (select period, source as heir, figure, sum(amount) as amount from (%s) group by all)
	select format('{} would lose rows of {}: {} of the exports that {} read in region {}, such as {}, are not in the lake that {} has now. '
		|| 'Put them back or export them again, or bring back the source''s old name, region and lake', heir, min(period), files, source, region, file, new_region)
	from left_behind join before using (source) left join now using (period, heir, figure)
	where before.amount > coalesce(now.amount, 0) + 0.005
		and not exists (from %s as frozen where frozen.period = before.period and frozen.source in (left_behind.source, left_behind.heir))
	group by heir, files, source, region, file, new_region order by 1`

// checkMoves stops a source from losing rows on its way to another lake or name. Its bronze
// stays behind, and with it the only copy of the exports that have been deleted.
func (d *division) checkMoves(ctx context.Context) error {
	result := model.Result{Model: "gold.closed_sources", Name: "moved_whole", Claim: "a source has kept its rows under a new name or in a new lake", Blocking: true}
	inputs, err := d.published(ctx, copies+"inputs")
	if err != nil {
		return err
	}
	begunAgain := slices.DeleteFunc(sortedKeys(d.regions), func(region string) bool {
		return reachOf(d.regions[region]).Since.Equal(reachOf(d.copiedState(region)).Since)
	})
	var moves int64
	if inputs != "" {
		if moves, err = d.DB.Count(ctx, fmt.Sprintf(movesQuery, inputs, duck.List(begunAgain))); err != nil {
			return err
		}
	}
	if moves == 0 {
		return d.Judge(result)
	}
	var before, now []any
	for _, table := range []string{"days", "claims", "costs"} {
		query, err := d.published(ctx, copies+table)
		if err != nil {
			return err
		}
		before, now = append(before, query), append(now, "from "+aggregates+table)
	}
	query := fmt.Sprintf(lossesQuery, fmt.Sprintf(figuresQuery, before...), fmt.Sprintf(figuresQuery, now...),
		d.partsWhere(func(s standing) bool { return s.kind != live }))
	if result.Examples, err = duck.Collect(ctx, d.DB, query, func(text *string) []any { return []any{text} }); err != nil {
		return err
	}
	result.Failures = int64(len(result.Examples))
	return d.Judge(result)
}
