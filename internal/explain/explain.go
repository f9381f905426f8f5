// Package explain tells why a brand pays what it does: from the bill, through
// pools, statements and tables, with the rule at each step.
package explain

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/render"
)

// Tables names the group's tables that an Explainer reads.
const Tables = "chargeback reconciliation cost_steps table_cost contract_status closings inputs"

// RegionTables names those that it reads in a region.
const RegionTables = "statement_cost statements shapes"

const (
	fullPaths = 3 // Lines that are followed all the way.
	listed    = 8 // Entries of a list before the rest are summed up.
)

// Explainer answers for one period.
type Explainer struct {
	Gold   *duck.DB
	Period string
	// Region opens a region's tables, or returns nil where there is no access.
	Region func(name string) *duck.DB
	// Mask gives the name under which the group knows a table.
	Mask func(name string) string
	Out  io.Writer

	currency string
}

// Filter picks lines. Empty fields match all.
type Filter struct {
	Brand, Source, Category, Table string
}

var rules = map[chargeback.Category]string{
	chargeback.Query:    "statements that write nothing are paid by the brand that ran them",
	chargeback.Product:  "a table whose contract has a label, in mode owner, is paid by the label's brand",
	chargeback.Unread:   "a table that nobody read is paid by its label's brand, else by its builder",
	chargeback.Shared:   "a table whose contract is in mode usage is paid in equal parts per read",
	chargeback.Staging:  "without a contract, a table's cost stays with its builder, except what the builder's own reads carry on",
	chargeback.Idle:     "a pool's idle cost is shared by its runners, in proportion to their statements' cost",
	chargeback.Overhead: "overhead goes to the bill line's label, else the source's brand, else its runners by cost",
	chargeback.TrueUp:   "late data for a closed month is booked in the next open one, under the closed month's rules and rates",
}

func (e *Explainer) say(depth int, format string, args ...any) {
	fmt.Fprintln(e.Out, strings.TrimRight(strings.Repeat("  ", depth)+render.Printable(fmt.Sprintf(format, args...)), " "))
}

// amount puts money in a column, and the words after it.
func (e *Explainer) amount(depth int, amount decimal.Decimal, format string, args ...any) {
	e.say(depth, "%12s  %s", render.Money(amount), fmt.Sprintf(format, args...))
}

func (e *Explainer) inPeriod(table string) string {
	return fmt.Sprintf("(select * from gold.%s where period = %s)", table, duck.Literal(e.Period))
}

// Explain answers for a brand's lines, or for a table. Names may be typed in any
// case, and a table's without its leading parts.
func (e *Explainer) Explain(ctx context.Context, subject string, f Filter) error {
	var brands, sources, tables, categories []string
	err := e.Gold.QueryRowContext(ctx, fmt.Sprintf(
		"select list(distinct brand), list(distinct source), (select list(table_name) from %s) from gold.chargeback", e.inPeriod("table_cost")),
	).Scan(duck.Strings(&brands), duck.Strings(&sources), duck.Strings(&tables))
	for category := range rules {
		categories = append(categories, string(category))
	}
	pick := func(kind string, name *string, known []string) {
		if *name != "" && err == nil {
			*name, err = config.Pick(kind, *name, slices.Sorted(slices.Values(known)))
		}
	}
	pick("source", &f.Source, sources)
	pick("category", &f.Category, categories)
	f.Table = e.asKnown(f.Table, tables)
	pick("table", &f.Table, tables)
	if len(config.Matching(subject, brands)) > 0 || f != (Filter{}) {
		f.Brand = subject
		pick("brand", &f.Brand, brands)
	} else {
		subject = e.asKnown(subject, tables)
		pick("brand, or table with a cost in "+e.Period+",", &subject, append(tables, brands...))
	}
	switch {
	case err != nil:
		return err
	case f.Brand != "":
		return e.lines(ctx, f)
	default:
		return e.table(ctx, subject)
	}
}

// asKnown drops the quotes of a typed name, and finds a masked table by masking the typed end of it.
func (e *Explainer) asKnown(typed string, tables []string) string {
	plain := strings.NewReplacer(`""`, `"`, `"`, "", "`", "").Replace(typed)
	for _, name := range []string{typed, plain, strings.ToLower(plain)} {
		if len(config.Matching(name, tables)) > 0 {
			return name
		}
		start := strings.LastIndexByte(e.Mask(name), '.') + 1
		for _, table := range tables {
			end := strings.LastIndexByte(table, '.') + 1
			if e.Mask(table[:end]+name[start:]) == table {
				return name[:start] + table[end:]
			}
		}
	}
	return typed
}

// lines explains the lines that a filter picks: all in short, and the largest in full.
func (e *Explainer) lines(ctx context.Context, f Filter) error {
	where := "true"
	for column, value := range map[string]string{"brand": f.Brand, "source": f.Source, "category": f.Category, "table_name": f.Table} {
		if value != "" {
			where += fmt.Sprintf(" and %s = %s", column, duck.Literal(value))
		}
	}
	lines, err := duck.Collect(ctx, e.Gold, fmt.Sprintf(
		"select source, brand, category, table_name, item, corrects, amount from %s where %s order by abs(amount) desc, source, category, table_name, item",
		e.inPeriod("chargeback"), where), func(l *chargeback.Line) []any {
		return []any{&l.Source, &l.Brand, &l.Category, duck.Optional(&l.Table), duck.Optional(&l.Item), duck.Optional(&l.Corrects), duck.Exact(&l.Amount)}
	})
	if err != nil {
		return err
	}
	status, err := e.status(ctx)
	if err != nil {
		return err
	}
	total := sum(lines, func(l chargeback.Line) decimal.Decimal { return l.Amount })
	e.say(0, "%s pays %s %s for %s (%s), in %s", f.Brand, render.Money(total), e.currency, e.Period, status, render.Count(len(lines), "line"))
	if len(lines) > fullPaths {
		e.summarise(lines)
		e.say(0, "")
		e.say(0, "The largest line follows. Pick others with --source, --category and --table.")
		lines = lines[:1]
	}
	for _, line := range lines {
		if err := e.follow(ctx, line); err != nil {
			return err
		}
	}
	return nil
}

func (e *Explainer) status(ctx context.Context) (status string, err error) {
	err = e.Gold.QueryRowContext(ctx, fmt.Sprintf("select if(exists (from %s), 'closed', 'provisional'), (select min(currency) from %s)",
		e.inPeriod("closings"), e.inPeriod("reconciliation"))).Scan(&status, &e.currency)
	return status, err
}

func (e *Explainer) summarise(lines []chargeback.Line) {
	for _, category := range groups(lines, func(l chargeback.Line) (string, decimal.Decimal) { return string(l.Category), l.Amount }) {
		e.say(0, "")
		e.amount(0, category.amount, "%s: %s", category.name, rules[chargeback.Category(category.name)])
		e.list(1, groups(category.items, func(l chargeback.Line) (string, decimal.Decimal) { return subject(l), l.Amount }).plain())
	}
}

func subject(l chargeback.Line) string {
	return strings.TrimSpace(l.Table + l.Item + l.Corrects + " from " + l.Source)
}

// table explains what a table cost, and who pays for it.
func (e *Explainer) table(ctx context.Context, table string) error {
	status, err := e.status(ctx)
	if err != nil {
		return err
	}
	facts, err := e.tableFacts(ctx, table)
	if err != nil {
		return err
	}
	e.say(0, "%s cost %s %s in %s (%s)", table, render.Money(facts.total), e.currency, e.Period, status)
	e.say(1, "%s", facts.rule())
	sources, err := duck.Collect(ctx, e.Gold, fmt.Sprintf(
		"select source from %s where to_table = %s group by 1 order by abs(sum(amount)) desc, 1", e.inPeriod("cost_steps"), duck.Literal(table)),
		func(source *string) []any { return []any{source} })
	for _, source := range sources {
		p, err := e.pathIn(ctx, source)
		if err != nil {
			return err
		}
		if err := p.toTable(ctx, table); err != nil {
			return err
		}
		p.heading("Where it goes")
		p.list(2, p.outOf(table))
	}
	return err
}

type tableFacts struct {
	category          chargeback.Category
	builder, contract string
	reads             int64
	total             decimal.Decimal
}

func (e *Explainer) tableFacts(ctx context.Context, table string) (f tableFacts, err error) {
	err = e.Gold.QueryRowContext(ctx, fmt.Sprintf(
		"select category, builder, file, read_count, total_amount from %s left join gold.contract_status using (table_name) where table_name = %s",
		e.inPeriod("table_cost"), duck.Literal(table))).Scan(&f.category, &f.builder, duck.Optional(&f.contract), &f.reads, duck.Exact(&f.total))
	return f, err
}

func (f tableFacts) rule() string {
	text := fmt.Sprintf("%s: %s. Builder %s, %s", f.category, rules[f.category], f.builder, render.Count(f.reads, "read"))
	if f.contract != "" {
		text += ", contract " + f.contract
	}
	return text + "."
}
