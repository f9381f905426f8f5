// Package focus describes bills in the FinOps Foundation's FOCUS format, 1.0 and later.
package focus

import (
	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
)

// Bill can be any source's.
var Bill = ingest.Feed{Name: "focus_bill", Key: "focus", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "billed_cost", Kind: value.Number, Need: export.Filled, Paths: []string{"BilledCost"}},
		{Name: "billing_currency", Kind: value.Text, Need: export.Filled, Paths: []string{"BillingCurrency"}},
		{Name: "billing_period_start", Kind: value.Date, Need: export.Filled, Paths: []string{"BillingPeriodStart"}},
		{Name: "charge_period_start", Kind: value.Time},
		{Name: "charge_period_end", Kind: value.Time},
		{Name: "charge_category", Kind: value.Text},
		{Name: "charge_description", Kind: value.Prose},
		{Name: "service_category", Kind: value.Text},
		{Name: "service_name", Kind: value.Text},
		{Name: "sub_account_id", Kind: value.Text},
		{Name: "sub_account_name", Kind: value.Text},
		{Name: "resource_id", Kind: value.Text},
		{Name: "tags", Kind: value.Prose},
	},
}}
