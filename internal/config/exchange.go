package config

import (
	"time"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"
)

// FixedRate is a rate that finance has set: units of Currency per unit of the reporting one.
type FixedRate struct {
	Period   string // Empty for every period.
	Currency string
	Rate     decimal.Decimal
}

// fixedRates reads {USD: 1.1}, and {2026-03: {USD: 1.1}} for one month.
func (r *reader) fixedRates(node *yaml.Node) (rates []FixedRate) {
	add := func(period string, e entry) {
		rate, err := decimal.NewFromString(r.text(e.value))
		if err != nil || rate.LessThan(decimal.New(1, -8)) || rate.GreaterThan(decimal.New(1, 9)) || rate.Exponent() < -8 {
			r.fail(e.value, "%q is not a rate such as 1.0850, with at most eight decimals", e.value.Value)
		}
		rates = append(rates, FixedRate{period, r.currency(e.key), rate})
	}
	for _, e := range r.entries(node) {
		if _, err := time.Parse("2006-01", e.key.Value); err != nil {
			add("", e)
			continue
		}
		for _, inMonth := range r.entries(e.value) {
			add(e.key.Value, inMonth)
		}
	}
	return rates
}
