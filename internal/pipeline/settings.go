package pipeline

import (
	"database/sql/driver"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
	"tributary/lineage/history"
)

// settings puts the configuration where the models can join it.
func (l *lakeRun) settings(sources []config.Source, startsOver bool) map[string]model.Compute {
	reachDays := int(history.Reach / (24 * time.Hour))
	return map[string]model.Compute{
		"settings.run": fixed([]driver.Value{l.id, l.AsOf, l.workspace.Currency, startsOver, reachDays, l.workspace.LineageDays, l.workspace.Exchange}),
		"settings.sources": model.Ready(model.Each(sources, func(s config.Source) []driver.Value {
			return []driver.Value{s.Name, s.Engine, s.Region, duck.OrNull(s.BrandOn(l.AsOf))}
		})),
	}
}

// ruleSettings gives the models each era's rules.
func ruleSettings(eras []era) map[string]model.Compute {
	var spans, labels, principals, sources [][]driver.Value
	for set, e := range eras {
		until := lastDay
		if set+1 < len(eras) {
			until = eras[set+1].From.AddDate(0, 0, -1)
		}
		spans = append(spans, []driver.Value{set, e.From, until})
		for rank, brand := range e.Rules.Brands {
			for _, label := range names(brand.Words()) {
				labels = append(labels, []driver.Value{set, label, brand.Name})
			}
			principals = append(principals, []driver.Value{set, rank, brand.Name, globPattern(brand.Principals.On(e.From))})
		}
		for _, source := range e.Rules.Sources {
			sources = append(sources, append([]driver.Value{set, source.Name, duck.OrNull(source.BrandOn(e.From))}, sourceRules(source)...))
		}
	}
	return map[string]model.Compute{
		"settings.eras": fixed(spans...), "settings.labels": fixed(labels...),
		"settings.principals": fixed(principals...), "settings.source_rules": fixed(sources...),
	}
}

func sourceRules(s config.Source) []driver.Value {
	scope := make([]string, len(s.Scope))
	for i, account := range s.Scope {
		scope[i] = strings.ToLower(account)
	}
	row := []driver.Value{globPattern(s.Connectors), scope, len(s.Files["attribution"]) > 0, duck.Money(s.Discount)}
	for _, price := range []string{"monthly_cost", "price_per_credit", "price_per_tib", "price_per_slot_hour"} {
		if money, ok := s.Prices[price]; ok {
			row = append(row, duck.Money(money.Amount), money.Currency)
		} else {
			row = append(row, nil, nil)
		}
	}
	return row
}

// rateSettings gives the models the rates that don't come from the ECB's files.
func (r *region) rateSettings(closed map[string]terms) map[string]model.Compute {
	var rates, dates, currencies [][]driver.Value
	for period, t := range closed {
		dates = append(dates, []driver.Value{period, t.Regions[r.name].AsOf})
		for _, frozen := range t.Regions[r.name].Rates {
			rates = append(rates, []driver.Value{0, period, frozen.Currency, frozen.Numerator, frozen.Denominator, frozen.Method})
		}
	}
	units := func(d decimal.Decimal) int64 { return d.Shift(8).IntPart() }
	for _, set := range r.workspace.FixedRates {
		precedence := 1
		if set.Period == "" {
			precedence = 2
		}
		rates = append(rates, []driver.Value{precedence, duck.OrNull(set.Period), set.Currency, units(decimal.NewFromInt(1)), units(set.Rate), "fixed"})
	}
	for _, currency := range brandCurrencies(r.workspace) {
		currencies = append(currencies, []driver.Value{currency})
	}
	return map[string]model.Compute{
		"settings.set_rates": fixed(rates...), "settings.closed": fixed(dates...), "settings.currencies": fixed(currencies...),
	}
}

func brandCurrencies(workspace *config.Config) []string {
	currencies := []string{workspace.Currency}
	for _, brand := range workspace.Brands {
		if own := brand.Books.Currency; own != "" && !slices.Contains(currencies, own) {
			currencies = append(currencies, own)
		}
	}
	return currencies
}

func listed(rows ...[]driver.Value) model.Rows {
	return model.Each(rows, func(row []driver.Value) []driver.Value { return row })
}

func fixed(rows ...[]driver.Value) model.Compute { return model.Ready(listed(rows...)) }

// globPattern turns globs with * and ? into one regular expression that ignores case.
func globPattern(globs []string) driver.Value {
	if len(globs) == 0 {
		return nil
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		patterns[i] = wildcards.Replace(regexp.QuoteMeta(glob))
	}
	return "(?is)" + strings.Join(patterns, "|")
}
