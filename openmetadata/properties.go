package openmetadata

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

const (
	costProperty     = "tributaryMonthlyCost"
	periodProperty   = "tributaryCostPeriod"
	currencyProperty = "tributaryCurrency"
	payerProperty    = "tributaryPaidBy"
	historyProperty  = "tributaryCostHistory"
	changedProperty  = "tributaryChangedAt"
	contractProperty = "tributaryContractStatus"
	receiptsProperty = "tributaryReceipts"
)

type property struct{ name, kind, title, meaning string }

var properties = []property{
	{costProperty, "number", "Monthly cost", "What it cost to build, with what it inherits from upstream. Don't add tables up."},
	{periodProperty, "string", "Cost month", "The month of that cost: the last in which it had any."},
	{currencyProperty, "string", "Cost currency", "The currency of that cost."},
	{payerProperty, "string", "Paid by", "The brands that were charged for it in that month, the largest first."},
	{historyProperty, "markdown", "Cost by month", "Its cost and payers in each recent month."},
	{changedProperty, "string", "Last changed", "When its data last changed."},
	{contractProperty, "string", "Contract status", "Whether it keeps its data contract."},
	{receiptsProperty, "string", "Tributary's receipts", "Lets Tributary send each fact once. Leave it as it is."},
}

// pushProperties makes one patch per table of its properties, freshness, owners and tags.
func (p *push) pushProperties(ctx context.Context) {
	hasProperties := !p.failed("define the custom properties", p.defineProperties(ctx))
	owners := p.findOwners(ctx)
	isClean := p.isClean()
	each(ctx, p, p.tables, func(t *table) {
		p.failed("update "+t.FQN, p.patchTable(ctx, t, "properties", func(e *entity) []operation {
			kept := maps.Clone(t.kept)
			patch := slices.Concat(t.ownerPatch(e, owners, kept), t.tagPatch(e), t.freshnessPatch(e))
			if !hasProperties {
				return patch
			}
			if !isClean {
				maps.Copy(kept, t.sent) // A step that failed didn't get to renew its own.
			}
			return append(patch, extensionPatch(e, t.values(p.catalog.Currency, kept))...)
		}))
	})
}

func (p *push) defineProperties(ctx context.Context) error {
	var tableType struct {
		ID               string
		CustomProperties []struct{ Name string }
	}
	if err := p.send(ctx, get("/metadata/types/name/table?fields=customProperties", &tableType)); err != nil {
		return err
	}
	var kinds struct{ Data []entity }
	for _, wanted := range properties {
		if slices.Contains(tableType.CustomProperties, struct{ Name string }{wanted.name}) {
			continue
		}
		if kinds.Data == nil {
			if err := p.send(ctx, get("/metadata/types?category=field&limit=100", &kinds)); err != nil {
				return err
			}
		}
		at := slices.IndexFunc(kinds.Data, func(kind entity) bool { return kind.Name == wanted.kind })
		if at < 0 {
			return fmt.Errorf("the server has no property type %s", wanted.kind)
		}
		body := object{"name": wanted.name, "displayName": wanted.title, "description": wanted.meaning, "propertyType": reference{kinds.Data[at].ID, "type"}}
		define := request{method: http.MethodPut, path: "/metadata/types/" + tableType.ID, body: body}
		if err := p.write(ctx, Change{Create, "custom property", wanted.name}, define); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) values(currency string, kept receipts) object {
	values := object{}
	if costs := t.facts.Costs; len(costs) > 0 {
		last := costs[len(costs)-1]
		values[costProperty], values[periodProperty] = json.Number(last.Total.StringFixed(2)), last.Period
		values[currencyProperty], values[payerProperty] = currency, last.payers()
		history := "| Month | Own | With upstream | Paid by |\n|---|--:|--:|---|"
		for _, cost := range slices.Backward(costs) {
			history += fmt.Sprintf("\n| %s | %s | %s | %s |", cost.Period, cost.Own.StringFixed(2), cost.Total.StringFixed(2), cost.payers())
		}
		values[historyProperty] = history
	}
	if !t.facts.ChangedAt.IsZero() {
		values[changedProperty] = t.facts.ChangedAt.UTC().Format(time.DateTime) + " UTC"
	}
	if t.facts.Contract != nil {
		values[contractProperty] = t.facts.Contract.Status
	}
	// Receipts that have merely aged out are not worth a write.
	if !slices.ContainsFunc(slices.Collect(maps.Keys(kept)), func(fact string) bool { return !t.sent[fact] }) {
		kept = t.sent
	}
	if len(kept) > 0 {
		values[receiptsProperty] = kept.String()
	}
	return values
}

func (c Cost) payers() string {
	return cmp.Or(strings.Join(c.PaidBy, ", "), "the tables built from it")
}

func extensionPatch(e *entity, values object) (patch []operation) {
	if e.Extension == nil && len(values) > 0 {
		return []operation{set("/extension", values)} // Where there is one, this would erase others' values.
	}
	for _, property := range properties {
		stored, isStored := e.Extension[property.name]
		if value, isWanted := values[property.name]; isWanted && !sameValue(stored, value) {
			patch = append(patch, set("/extension/"+property.name, value))
		} else if isStored && !isWanted {
			patch = append(patch, operation{Op: "remove", Path: "/extension/" + property.name})
		}
	}
	return patch
}

func sameValue(stored json.RawMessage, wanted any) bool {
	if number, ok := wanted.(json.Number); ok { // The server respells 12.50 as 12.5.
		amount, err := decimal.NewFromString(string(stored))
		return err == nil && amount.Equal(decimal.RequireFromString(number.String()))
	}
	var text string
	return json.Unmarshal(stored, &text) == nil && text == wanted
}

type access struct {
	Timestamp int64  `json:"timestamp"`
	Process   string `json:"accessedByAProcess"`
}

func (t *table) freshnessPatch(e *entity) []operation {
	changed := access{t.facts.ChangedAt.UnixMilli(), "as seen by Tributary"}
	switch {
	case t.facts.ChangedAt.IsZero():
		return nil
	case e.LifeCycle == nil:
		return []operation{set("/lifeCycle", object{"updated": changed})}
	case e.LifeCycle.Updated == nil || e.LifeCycle.Updated.Process == changed.Process && e.LifeCycle.Updated.Timestamp < changed.Timestamp:
		return []operation{set("/lifeCycle/updated", changed)}
	}
	return nil
}

// tagPatch leaves a column that has any PII tag: they exclude each other, and a person may have chosen it.
func (t *table) tagPatch(e *entity) (patch []operation) {
	states := map[int]string{}
	for _, personal := range t.facts.Personal {
		at := e.columnAt(personal.Column)
		if at < 0 || slices.ContainsFunc(e.Columns[at].Tags, func(tag struct{ TagFQN string }) bool { return strings.HasPrefix(tag.TagFQN, "PII.") }) {
			continue
		}
		if states[at] = cmp.Or(states[at], "Suggested"); personal.Declared {
			states[at] = "Confirmed"
		}
	}
	for _, at := range slices.Sorted(maps.Keys(states)) {
		tag := object{"tagFQN": "PII.Sensitive", "source": "Classification", "labelType": "Automated", "state": states[at]}
		if path := fmt.Sprintf("/columns/%d/tags", at); e.Columns[at].Tags == nil {
			patch = append(patch, set(path, []object{tag}))
		} else {
			patch = append(patch, set(path+"/-", tag))
		}
	}
	return patch
}
