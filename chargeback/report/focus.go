package report

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

var focusColumns = strings.Fields(`
	BilledCost EffectiveCost ListCost ContractedCost BillingCurrency BillingAccountId BillingAccountName
	BillingPeriodStart BillingPeriodEnd ChargePeriodStart ChargePeriodEnd ChargeCategory ChargeClass ChargeDescription ChargeFrequency
	PricingQuantity PricingUnit InvoiceId InvoiceIssuerName ProviderName PublisherName ServiceProviderName HostProviderName
	ServiceCategory ServiceSubcategory ServiceName ResourceId ResourceName
	AllocatedMethodId AllocatedMethodDetails AllocatedResourceId AllocatedResourceName AllocatedTags
	x_Category x_TableName x_Item x_IsEstimate x_PeriodStatus`)

var serviceNames = map[string]string{
	"snowflake": "Snowflake", "bigquery": "BigQuery", "databricks": "Databricks", "postgres": "PostgreSQL", "trino": "Trino",
}

// ratioPlaces keeps a cent of a billion apart from nothing.
const ratioPlaces = 12

// focusTable has a split row per line. Its origin is a source's bill for the month, or its
// correction of a closed one, as the payer charges it on.
func (s *statement) focusTable() *table {
	t := &table{}
	for _, name := range focusColumns {
		t.columns = append(t.columns, column{name, text})
	}
	p, details := s.period, s.focusDetails()
	times := map[string][2]string{}
	bounds := func(period string) [2]string {
		if _, ok := times[period]; !ok {
			times[period] = [2]string{startOf(period).Format(time.RFC3339), endOf(period).Format(time.RFC3339)}
		}
		return times[period]
	}
	tags := map[string]string{}
	for brand := range groupBy(p.Lines, byBrand) {
		tags[brand] = focusTags(p.booksOf(brand))
	}
	for i, l := range p.Lines {
		payer, class, cost := p.booksOf(l.Brand).payer, "", l.Amount.StringFixed(2)
		if l.Corrects != "" {
			class = "Correction"
		}
		resource := l.Brand
		if resource == chargeback.Unallocated {
			resource = ""
		}
		billing, charge := bounds(p.Name), bounds(cmp.Or(l.Corrects, p.Name))
		t.add(cost, cost, cost, cost, p.Currency, payer, payer,
			billing[0], billing[1], charge[0], charge[1], "Usage", class, describeEntry(p.Name, l.Source, l.Corrects), "Usage-Based",
			cost, "Units", documentID(p.Name), payer, payer, payer, payer, payer,
			"Databases", "Data Warehouses", cmp.Or(serviceNames[s.sourceNamed(l.Source).engine], l.Source), l.Source, l.Source,
			"tributary-"+string(l.Category), details[i], resource, resource, tags[l.Brand],
			string(l.Category), l.Table, l.Item, s.isEstimated(l), p.status())
	}
	return t
}

// focusDetails gives each line its part of its origin; the parts add up to 1.
// A brand gets none, since they would tell it the size of others' bills.
func (s *statement) focusDetails() []string {
	lines := s.period.Lines
	details := make([]string, len(lines))
	if !s.isGroup() {
		return details
	}
	originOf := func(l chargeback.Line) string { return l.Source + "\x00" + l.Corrects }
	members := map[string][]int{}
	for i, line := range lines {
		members[originOf(line)] = append(members[originOf(line)], i)
	}
	for origin, total := range sumBy(lines, originOf) {
		if total.IsZero() {
			continue // Money moved between brands, and the bill stayed the same.
		}
		ratios := make([]decimal.Decimal, len(members[origin]))
		for at, i := range members[origin] {
			ratios[at] = lines[i].Amount.DivRound(total, 2*ratioPlaces)
		}
		for at, part := range roundTogether(ratios, ratioPlaces) {
			details[members[origin][at]] = `{"Elements":[{"AllocatedRatio":` + part.String() + `}]}`
		}
	}
	return details
}

func focusTags(b books) string {
	if b.brand == chargeback.Unallocated {
		return ""
	}
	tags, _ := json.Marshal(struct { // Text always encodes.
		Brand      string `json:"brand"`
		CostCentre string `json:"cost_centre,omitempty"`
	}{b.brand, b.costCentre})
	return string(tags)
}
