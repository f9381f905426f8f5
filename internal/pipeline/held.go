package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/internal/duck"
	"tributary/internal/model"
)

// A closed period is measured from the sources that it was closed with. One that its
// region can't measure under the period's terms any more is held: its aggregates
// stay as the group last had them, in the namespace held. They are the last and not
// those of the close, so that late data which has been booked since stays booked.

// The standings of gold.closed_sources.
const (
	live    = "live"
	held    = "held"
	outside = "outside"
)

// part is a source's part in a period.
type part struct{ period, source string }

type standing struct {
	region, kind, reason string
	waits                bool // For its region to learn of the close.
}

// closedSources decides each source's standing in each closed period, and fills the held tables.
func (d *division) closedSources(ctx context.Context) (model.Rows, error) {
	if err := d.exposeEarlier(ctx); err != nil {
		return nil, err
	}
	d.standings = map[part]standing{}
	if len(d.closed) > 0 {
		for _, step := range []func(context.Context) error{d.placeMembers, d.holdSources, d.placeHeirs, d.holdSources, d.holdTables, d.storeHeld} {
			if err := step(ctx); err != nil {
				return nil, err
			}
		}
	}
	return model.Each(slices.Collect(maps.Keys(d.standings)), func(p part) []driver.Value {
		s := d.standings[p]
		return []driver.Value{p.period, p.source, s.region, s.kind, duck.OrNull(s.reason)}
	}), d.checkMoves(ctx)
}

var (
	heldBySource = []string{"accesses", "bills", "claims", "costs", "residue"}
	heldByTable  = []string{"definitions", "table_sizes"}
	heldTables   = slices.Concat(heldBySource, heldByTable)
)

// exposeEarlier starts the held tables empty, beside the last run's as was_held and its copies.
func (d *division) exposeEarlier(ctx context.Context) error {
	script := "create schema held; create schema was_held; create schema copies;"
	for _, table := range heldTables {
		script += fmt.Sprintf("create table held.%s as from aggregates.%[1]s limit 0;", table)
	}
	for _, table := range heldTables {
		if len(d.closed) == 0 {
			break
		}
		columns, err := d.DB.Describe(ctx, "from "+aggregates+table)
		if err != nil {
			return err
		}
		var names []string
		for _, column := range columns {
			names = append(names, duck.Identifier(column.Name))
		}
		for view, stored := range map[string]string{"was_held.": "held.", copies: copies} {
			query, err := d.published(ctx, stored+table)
			if err != nil {
				return err
			}
			// The columns are today's, whichever version wrote the rows.
			rows := "(from aggregates." + table + " limit 0)"
			if query != "" {
				rows += " union all by name " + query
			}
			script += fmt.Sprintf("create view %s%s as select %s from (%s);", view, table, strings.Join(names, ", "), rows)
		}
	}
	return d.DB.Exec(ctx, script)
}

// parts runs a query for periods and sources.
func (d *division) parts(ctx context.Context, query string) (map[part]bool, error) {
	var p part
	found := map[part]bool{}
	return found, d.DB.Each(ctx, query, []any{&p.period, &p.source}, func() error { found[p] = true; return nil })
}

// partsWhere is a relation of the parts whose standing fits.
func (d *division) partsWhere(fits func(standing) bool) string {
	var periods, sources []string
	for p, s := range d.standings {
		if fits(s) {
			periods, sources = append(periods, p.period), append(sources, p.source)
		}
	}
	return fmt.Sprintf("(select unnest(%s::varchar[]) as period, unnest(%s::varchar[]) as source)", duck.List(periods), duck.List(sources))
}

func isHeld(s standing) bool { return s.kind == held }

const wasHeld = "(select period, source from previous.closed_sources where standing = 'held')"

// placeMembers places the sources that a period was closed with, and those that a closed true-up has added to it.
func (d *division) placeMembers(ctx context.Context) error {
	lines, err := d.published(ctx, "gold.chargeback")
	if err != nil {
		return err
	}
	booked, bookedErr := d.parts(ctx, "select distinct corrects, source from ("+lines+") semi join gold.closings using (period) where corrects is not null")
	isBilled, isErr := d.parts(ctx, "select period, source from aggregates.bills")
	wasBilled, wasErr := d.parts(ctx, "select period, source from was_held.bills union select period, source from copies.bills anti join "+wasHeld+" using (period, source)")
	homes := map[part]string{}
	for period, t := range d.closed {
		for source, region := range t.Homes {
			homes[part{period, source}] = region
		}
	}
	var (
		p      part
		region string
	)
	err = d.DB.Each(ctx, "select period, source, region from previous.closed_sources where standing <> 'outside'", []any{&p.period, &p.source, &region}, func() error {
		if homes[p] != "" || booked[p] {
			homes[p] = region
		}
		return nil
	})
	regions := map[string]string{}
	for _, source := range d.workspace.Sources {
		regions[source.Name] = source.Region
	}
	for p, home := range homes {
		now := regions[p.source]
		if now != "" && isBilled[p] && !wasBilled[p] {
			home = now // Its first bill can only be divided where it is.
		}
		s := standing{region: home, kind: held}
		switch {
		case now == "":
			s.reason = "it is no longer configured"
		case now != home:
			s.reason = "it has moved to region " + now
		case slices.Contains(d.unaware[p.period], home):
			s.reason, s.waits = "its region has other rules or rates now, and doesn't know of the close", true
		case wasBilled[p] && !isBilled[p]:
			s.reason = "its bill is gone"
		default:
			s.kind = live
		}
		d.standings[p] = s
	}
	return errors.Join(err, bookedErr, isErr, wasErr)
}

// holdSources fills the held tables that name a source.
func (d *division) holdSources(ctx context.Context) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(d.standings)), isHeld) {
		return nil
	}
	var script strings.Builder
	for _, table := range heldBySource {
		fmt.Fprintf(&script, `delete from held.%[1]s; insert into held.%[1]s
			from (from was_held.%[1]s union all from copies.%[1]s anti join %[2]s using (period, source)) semi join %[3]s using (period, source);`,
			table, wasHeld, d.partsWhere(isHeld))
	}
	return d.DB.Exec(ctx, script.String())
}

// holdTables keeps views and sizes, which name no source, when their table is heard of no more.
func (d *division) holdTables(ctx context.Context) error {
	var script strings.Builder
	for _, table := range heldByTable {
		fmt.Fprintf(&script, `insert into held.%[1]s
			from (from was_held.%[1]s union all from copies.%[1]s)
			anti join aggregates.%[1]s using (period, table_name) where period <= (select max(period) from gold.closings);`,
			table)
	}
	return d.DB.Exec(ctx, script.String())
}

// heirsQuery finds the sources that carry on a held one, by its name, its bill lines or its
// statements. A weak likeness counts only for a source that is new to the period.
const heirsQuery = `
	create table heirs as
	with before as (from held.claims where standing = 'counted' and amount <> 0),
	now as (from aggregates.claims where standing = 'counted' and amount <> 0),
	alike as (
		select period, before.source, now.source as heir
		from (select distinct period, source, account from now) as now
		join (select distinct period, source, account from before) as before using (period, account)
		union select period, before.source, now.source
		from now join before using (period, day, amount) where now.account is null and before.account is null
		union select period, before.source, now.source
		from aggregates.bills as now join held.bills as before using (period, billed_currency, billed_amount) where billed_amount <> 0
		union select period, before.source, now.source
		from aggregates.accesses as now join held.accesses as before using (period, reads, writes, first_at, last_at)
	)
	select period, source, source as heir from %[1]s
	union select period, before.source, now.source from now join before using (period, fingerprint)
	union from alike anti join (select period, source as heir from %[2]s) using (period, heir)`

// placeHeirs keeps a held source's bill from being charged again under another name. Any other
// new source joins a closed period with its bill, but not with only a monthly cost or reads.
func (d *division) placeHeirs(ctx context.Context) error {
	if err := d.DB.Exec(ctx, fmt.Sprintf(heirsQuery, d.partsWhere(isHeld), d.partsWhere(func(standing) bool { return true }))); err != nil {
		return err
	}
	isHeir, heirErr := d.parts(ctx, "select period, heir from heirs")
	isBilled, billErr := d.parts(ctx, "select period, source from aggregates.claims where standing = 'counted' union select period, source from aggregates.bills where is_estimate")
	isActive, activeErr := d.parts(ctx, "select period, source from aggregates.bills union select period, source from aggregates.accesses")
	for period := range d.closed {
		for _, source := range d.workspace.Sources {
			p := part{period, source.Name}
			switch s, isMember := d.standings[p]; {
			case isMember && s.kind == live && isHeir[p]:
				d.standings[p] = standing{region: s.region, kind: held, reason: "it has taken over another source's bill"}
			case isMember || !isActive[p]:
			case isHeir[p]:
				d.standings[p] = standing{region: source.Region, kind: outside, reason: "it carries on a source of that time"}
			case !isBilled[p]:
				d.standings[p] = standing{region: source.Region, kind: outside, reason: "it was added after the close, and has no bill"}
			default:
				d.standings[p] = standing{region: source.Region, kind: live}
			}
		}
	}
	return errors.Join(heirErr, billErr, activeErr, d.DB.Exec(ctx, "insert into heirs select period, source, source from "+d.partsWhere(isHeld)+" except from heirs"))
}

// storeHeld writes the held tables that have changed. Most lakes never have one.
func (d *division) storeHeld(ctx context.Context) error {
	for _, table := range heldTables {
		name := "held." + table
		changes, err := d.DB.Count(ctx, fmt.Sprintf("select count(*) from ((from %s except all from was_%[1]s) union all (from was_%[1]s except all from %[1]s))", name))
		if err == nil && changes > 0 {
			err = d.store(ctx, name, "What closed periods keep of "+aggregates+table+".", "from "+name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lateLinesQuery compares a held source's bill with its heirs', day by day and as billed. A day that
// they lack stays as it was, and so does one that has shrunk along with a file.
const lateLinesQuery = `
	with before as (from held.claims where standing = 'counted'),
	now as (
		select now.period, heirs.source, now.account, now.day, now.currency, now.amount
		from (select *, row_number() over () as line from aggregates.claims where standing = 'counted') as now
		join heirs on now.period = heirs.period and now.source = heirs.heir
		qualify 1 = row_number() over (partition by line order by
			(heirs.source, now.fingerprint) in (select (source, fingerprint) from before) desc,
			(heirs.source, coalesce(now.account, '')) in (select (source, coalesce(account, '')) from before) desc,
			heirs.source = heirs.heir desc, heirs.source)
	),
	days as (
		select period, source, currency, sum(amount) as amount
		from (
			select *, true as is_now, false as is_lost from now
			union all select period, source, account, day, currency, -amount, false, file not in (select file from aggregates.inputs) from before
		)
		group by period, source, account, day, currency
		having bool_or(is_now) and not (bool_or(is_lost) and sum(amount) < 0)
	)
	select period, source, currency, sum(amount) from (
		from days
		-- A first real bill replaces a price.
		union all select period, source, billed_currency, -billed_amount from held.bills
		semi join now using (period, source) anti join before using (period, source)
	) group by all having sum(amount) <> 0 order by all`

// lateBills converts at the period's own rates. A region that only lacks word of the close
// can divide a late bill properly once it has it, so there the bill waits, and the source is stale.
func (d *division) lateBills(ctx context.Context) (model.Rows, error) {
	var (
		rows     [][]driver.Value
		p        part
		currency string
		amount   decimal.Decimal
	)
	if !slices.ContainsFunc(slices.Collect(maps.Values(d.standings)), isHeld) {
		return listed(), nil
	}
	late := map[part]decimal.Decimal{}
	err := d.DB.Each(ctx, lateLinesQuery, []any{&p.period, &p.source, &currency, duck.Exact(&amount)}, func() error {
		r, ok := d.closed[p.period].rateOf(currency, d.standings[p].region)
		if !ok {
			r, ok = d.present[p.period].rateOf(currency, "")
		}
		if !ok {
			return fmt.Errorf("no %s rate for the late bill of %s in %s", currency, p.source, p.period)
		}
		late[p] = late[p].Add(amount.Mul(decimal.NewFromInt(r.Numerator)).DivRound(decimal.NewFromInt(r.Denominator), duck.MoneyScale))
		return nil
	})
	for p, amount := range late {
		if !d.standings[p].waits {
			rows = append(rows, []driver.Value{p.period, p.source, duck.Money(amount)})
			continue
		}
		for i, f := range d.freshness {
			if f.name == p.source && f.reason == "" {
				d.freshness[i].reason = "its late bill for a closed month waits until region " + f.region + " runs where it can read the group's lake"
			}
		}
	}
	return listed(rows...), err
}
