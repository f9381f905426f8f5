// Package ecb describes the European Central Bank's reference rates.
package ecb

import (
	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
)

// Rates is eurofxref-hist.csv or eurofxref.csv. Each other column is a currency.
var Rates = ingest.Feed{Name: "ecb_rates", Key: "rates", KeepsSingleRows: true, Layout: export.Layout{
	Columns:   []export.Column{{Name: "day", Kind: value.Date, Need: export.Filled, Paths: []string{"Date"}}},
	ExtraKind: value.Number,
}}
