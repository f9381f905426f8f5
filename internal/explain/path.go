package explain

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
	"tributary/internal/duck"
	"tributary/internal/render"
)

// deepest is how many tables upstream a path is shown.
const deepest = 6

// step is a row of gold.cost_steps.
type step struct {
	kind, item, pool, brand, from, to string
	parts, of                         int64
	amount                            decimal.Decimal
}

// path follows one source's money.
type path struct {
	*Explainer
	source, region string
	steps          []step
	into           map[string][]step // By table.
}

func (e *Explainer) pathIn(ctx context.Context, source string) (*path, error) {
	steps, err := duck.Collect(ctx, e.Gold, fmt.Sprintf(
		"select step, item, pool, brand, from_table, to_table, parts, of_parts, amount from %s where source = %s",
		e.inPeriod("cost_steps"), duck.Literal(source)), func(s *step) []any {
		return []any{
			&s.kind, duck.Optional(&s.item), duck.Optional(&s.pool), duck.Optional(&s.brand), duck.Optional(&s.from), duck.Optional(&s.to),
			duck.Optional(&s.parts), duck.Optional(&s.of), duck.Exact(&s.amount),
		}
	})
	p := &path{Explainer: e, source: source, steps: steps, into: map[string][]step{}}
	for _, s := range steps {
		p.into[s.to] = append(p.into[s.to], s)
	}
	return p, err
}

// sums lists the steps that name gives a name.
func (p *path) sums(name func(step) string) []entry {
	return groups(p.steps, func(s step) (string, decimal.Decimal) { return name(s), s.amount }).plain()
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (p *path) heading(format string, args ...any) { p.say(1, format, args...) }

func (e *Explainer) follow(ctx context.Context, line chargeback.Line) error {
	e.say(0, "")
	e.say(0, "%s %s, %s: %s", render.Money(line.Amount), e.currency, line.Category, subject(line))
	if line.Category == chargeback.TrueUp {
		e.say(1, "%s.", rules[line.Category])
		e.say(1, "It is what %s would be charged for %s today, less all that is booked for it.", line.Brand, line.Corrects)
		e.say(1, "For the booked month: tributary explain %s --period %s --source %s", line.Brand, line.Corrects, line.Source)
		return nil
	}
	p, err := e.pathIn(ctx, line.Source)
	if err != nil {
		return err
	}
	switch line.Category {
	case chargeback.Query:
		return p.toRunner(ctx, line.Brand)
	case chargeback.Idle:
		return p.toIdle(ctx, line)
	case chargeback.Overhead:
		return p.toOverhead(ctx, line)
	}
	facts, err := e.tableFacts(ctx, line.Table)
	if err == nil {
		err = p.toTable(ctx, line.Table)
	}
	p.heading("Brand: %s", facts.rule())
	p.list(2, p.outOf(line.Table))
	return err
}

// fromBill shows the bill, and the pools in which some steps took place.
func (p *path) fromBill(ctx context.Context, pools map[string]bool) error {
	var (
		bill            decimal.Decimal
		original, files string
		isEstimate      bool
	)
	err := p.Gold.QueryRowContext(ctx, fmt.Sprintf(`
		select region, bill, is_estimate,
			if(billed_currency <> currency, round(billed_amount, 2) || ' ' || billed_currency || ' at ' || round(rate, 6), null),
			(select min(file) || if(count(*) > 1, ' and ' || count(*) - 1 || ' more', '') from gold.inputs as inputs
				where inputs.source = bills.source and (feed like '%%bill' or feed like '%%usage'))
		from %s as bills where source = %s`, p.inPeriod("reconciliation"), duck.Literal(p.source)),
	).Scan(&p.region, duck.Exact(&bill), &isEstimate, duck.Optional(&original), duck.Optional(&files))
	p.heading("Bill of %s%s, from %s", p.source, when(isEstimate, " (an estimate)"), cmp.Or(files, "the configuration"))
	p.amount(2, bill, "%s", cmp.Or(original, "in all"))
	if len(pools) > 0 {
		p.heading("Pools: each hour's or day's charge is divided over the pool's statements by their weight in it")
	}
	for _, pool := range shorten(p.sums(func(s step) string { return when(s.kind == "bill" && pools[s.pool], "%s", s.pool) })) {
		inPool := func(name func(step) string) (texts []string) {
			for _, part := range p.sums(func(s step) string { return when(s.pool == pool.name, "%s", name(s)) }) {
				texts = append(texts, part.name+" "+render.Money(part.amount))
			}
			return texts
		}
		billed := inPool(func(s step) string { return when(s.kind == "bill", "%s", s.item) })
		spent := inPool(func(s step) string { return when(s.kind != "bill", "%s", s.kind) })
		p.amount(2, pool.amount, "%s%s", pool.name, when(billed != nil, ": billed as %s; went to %s", strings.Join(billed, ", "), strings.Join(spent, ", ")))
	}
	return err
}

func (p *path) toRunner(ctx context.Context, brand string) error {
	pools := map[string]bool{}
	queries := p.sums(func(s step) string {
		if s.kind != "statements" || s.to != "" || s.brand != brand {
			return ""
		}
		pools[s.pool] = true
		return "in " + s.pool
	})
	if err := p.fromBill(ctx, pools); err != nil {
		return err
	}
	p.heading("Brand: %s", rules[chargeback.Query])
	p.list(2, queries)
	return p.statements(ctx, "costs.runner = "+duck.Literal(brand)+" and coalesce(len(costs.writes), 0) = 0")
}

func (p *path) toIdle(ctx context.Context, line chargeback.Line) error {
	err := p.fromBill(ctx, map[string]bool{line.Item: true})
	p.heading("Brand: %s, which was", rules[chargeback.Idle])
	p.list(2, p.sums(func(s step) string { return when(s.kind == "statements" && s.pool == line.Item, "%s", s.brand) }))
	return err
}

func (p *path) toOverhead(ctx context.Context, line chargeback.Line) error {
	err := p.fromBill(ctx, nil)
	worked := map[string]bool{}
	for _, s := range p.steps {
		worked[s.pool] = worked[s.pool] || s.kind == "statements"
	}
	p.heading("Bill lines that no statement took")
	p.list(2, p.sums(func(s step) string {
		isOverhead := s.kind == "overhead" || s.kind == "idle" && !worked[s.pool]
		return when(isOverhead && s.item == line.Item, "%s%s%s", s.item, when(s.pool != "", " in %s, where nothing ran", s.pool), when(s.brand != "", ", labelled %s", s.brand))
	}))
	p.heading("Brand: %s", rules[chargeback.Overhead])
	return err
}

func (p *path) toTable(ctx context.Context, table string) error {
	pools, tables := map[string]bool{}, []string{table}
	seen := map[string]bool{table: true, "": true}
	for i := 0; i < len(tables); i++ {
		for _, s := range p.into[tables[i]] {
			if pools[s.pool] = true; !seen[s.from] {
				seen[s.from], tables = true, append(tables, s.from)
			}
		}
	}
	delete(pools, "")
	if err := p.fromBill(ctx, pools); err != nil {
		return err
	}
	p.heading("Tables: a statement's cost goes into what it writes, and a table's into what its reads write")
	p.amount(2, sum(p.into[table], func(s step) decimal.Decimal { return s.amount }), "%s", table)
	p.upstream(table, 3, map[string]bool{table: true})
	return p.statements(ctx, "list_has_any(list_transform(costs.writes, lambda name: split_part(name, '#', 1)), "+duck.List(tables)+")")
}

func (p *path) upstream(table string, depth int, shown map[string]bool) {
	feeds := groups(p.into[table], func(s step) (string, decimal.Decimal) {
		return cmp.Or(
			when(s.kind == "flow", "%d of %d reads of %s", s.parts, s.of, s.from),
			when(s.kind == "storage", "storage, by its size"),
			fmt.Sprintf("statements of %s in %s", s.brand, s.pool),
		), s.amount
	})
	for i, feed := range shorten(feeds.plain()) {
		p.amount(depth, feed.amount, "%s", feed.name)
		if from := feeds[i].items[0].from; feed.name == feeds[i].name && from != "" && !shown[from] && depth < deepest+2 {
			shown[from] = true
			p.upstream(from, depth+1, shown)
		}
	}
}

func (p *path) outOf(table string) []entry {
	return p.sums(func(s step) string {
		return when(s.from == table, "to %s%s", cmp.Or(s.brand, s.to), when(s.of > 1, ", for %d of %d reads", s.parts, s.of))
	})
}

// statements shows the costliest of those that meet a condition, from the region's own lake.
func (p *path) statements(ctx context.Context, condition string) error {
	region := p.Region(p.region)
	if region == nil {
		p.heading("Statements: their detail stays in region %s, whose lake can't be read here", p.region)
		return nil
	}
	type recurring struct {
		count                    int64
		user, runner, rule, text string
		amount                   decimal.Decimal
	}
	costliest, err := duck.Collect(ctx, region, fmt.Sprintf(`
		with top as (
			select statements.shape_id, user_name, costs.runner, runner_rule, count(*) as runs, sum(amount) as amount,
				arg_max(file || ':' || line, (amount, statement_id)) as place
			from gold.statement_cost as costs join silver.statements as statements using (source, statement_id)
			where costs.period = %s and source = %s and %s
			group by all order by abs(sum(amount)) desc, place limit 5
		)
		select runs, user_name, runner, runner_rule, place || '  ' || coalesce(left(sql_text, 100), ''), amount
		from top left join silver.shapes using (shape_id) order by abs(amount) desc, place`,
		duck.Literal(p.Period), duck.Literal(p.source), condition), func(r *recurring) []any {
		return []any{&r.count, duck.Optional(&r.user), &r.runner, &r.rule, &r.text, duck.Exact(&r.amount)}
	})
	p.heading("Statements: the costliest, as region %s has them now", p.region)
	why := map[string]string{"principal": "by its principals", "tag": "by the tag", "source": "as the source's brand", "none": "as no brand's `principals` match"}
	for _, r := range costliest {
		p.amount(2, r.amount, "%s by %s, who is %s %s", render.Count(r.count, "run"), cmp.Or(r.user, "no user"), r.runner, why[r.rule])
		p.say(9, "%s", r.text)
	}
	return err
}
