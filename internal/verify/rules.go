package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/internal/contract"
)

func (e *examination) planRules(fields []field) {
	for _, rule := range e.Terms.Quality {
		e.planRule(rule, nil, fields)
	}
	for _, f := range fields {
		for _, rule := range f.Quality {
			e.planRule(rule, &f, fields)
		}
	}
}

// planRule takes nil for a rule of the whole table.
func (e *examination) planRule(rule contract.Rule, of *field, fields []field) {
	check := Check{Kind: "quality", Claim: claimOf(rule, of), Line: rule.Line, Blocking: rule.Blocks()}
	var (
		measures []measure
		isCount  = true
		err      error
	)
	switch {
	case rule.Type == contract.TextRule:
		e.add(check.uncheckable("it is prose"))
		return
	case rule.Type != contract.LibraryRule && rule.Type != contract.SQLRule:
		err = fmt.Errorf("only library and SQL rules can be run, and it is for %s", cmp.Or(rule.Engine, "another engine"))
	case rule.Conditions == nil:
		err = errors.New("it has no condition, such as mustBe")
	case of != nil && of.column == nil:
		err = errors.New(noColumn)
	case rule.Type == contract.SQLRule:
		measures = make([]measure, 1)
		measures[0].query, isCount, err = e.confine(rule.Query, of)
	default:
		measures, err = libraryMeasures(rule, of, fields)
	}
	if err != nil {
		e.add(check.unable(err.Error()))
		return
	}
	// What a query computes from a row's values may be one of them.
	mayShow := isCount || strings.EqualFold(e.Terms.DataClass.Value, contract.Aggregate) && e.Terms.Personal == nil
	e.plan(check, func(c Check, values []string) Check { return judgeRule(c, rule, values, mayShow) }, measures...)
}

var operatorWords = map[string]string{
	"mustBe": "", "mustNotBe": "not ", "mustBeGreaterThan": "over ", "mustBeGreaterOrEqualTo": "at least ",
	"mustBeLessThan": "under ", "mustBeLessOrEqualTo": "at most ", "mustBeBetween": "within ", "mustNotBeBetween": "outside ",
}

func claimOf(rule contract.Rule, of *field) string {
	claim := cmp.Or(rule.Name, rule.ID, rule.Metric, fmt.Sprintf("the %s rule on line %d", rule.Type, rule.Line))
	if of != nil {
		claim += " of " + of.path
	}
	var conditions []string
	for _, condition := range rule.Conditions {
		conditions = append(conditions, operatorWords[condition.Operator]+condition.Value.String())
	}
	if conditions == nil {
		return claim + " holds"
	}
	if claim += " is " + strings.Join(conditions, " and "); isPercent(rule) {
		claim += "%"
	}
	return claim
}

func isPercent(rule contract.Rule) bool {
	return slices.Contains([]string{"percent", "percentage", "pct", "%"}, rule.Unit)
}

// libraryMeasures returns the metric, and for a percentage also the whole.
func libraryMeasures(rule contract.Rule, of *field, fields []field) ([]measure, error) {
	counted, err := libraryMeasure(rule, of, fields)
	switch {
	case err != nil:
		return nil, err
	case isPercent(rule):
		return []measure{counted, {from: counted.from, aggregate: "count(*)"}}, nil
	case !slices.Contains([]string{"rows", "row", "count", "records"}, rule.Unit):
		return nil, fmt.Errorf("its unit is %q, and neither rows nor percent", rule.Unit)
	}
	return []measure{counted}, nil
}

func libraryMeasure(rule contract.Rule, of *field, fields []field) (measure, error) {
	arguments := rule.Arguments
	switch {
	case rule.Metric == contract.RowCount:
		return measure{from: tableView, aggregate: "count(*)"}, nil
	case rule.Metric == contract.DuplicateValues && (of == nil || arguments["properties"] != nil):
		return duplicates(arguments["properties"].List(), fields)
	case !slices.Contains([]string{contract.NullValues, contract.MissingValues, contract.InvalidValues, contract.DuplicateValues}, rule.Metric):
		return measure{}, fmt.Errorf("%q is no metric of the standard", rule.Metric)
	case of == nil:
		return measure{}, errors.New("its metric is one of a column")
	case rule.Metric == contract.DuplicateValues:
		return surplus(*of), nil
	case rule.Metric == contract.NullValues:
		return of.count(of.isNull()), nil
	case rule.Metric == contract.MissingValues:
		values := arguments["missingValues"].List()
		if values == nil {
			values = []*contract.Node{{Kind: contract.String}}
		}
		return of.count(of.isNull() + " or " + of.isAnyOf(values)), nil
	}
	var offences []string
	if values := arguments["validValues"].List(); values != nil {
		offences = append(offences, of.isNoneOf(values))
	}
	if pattern := arguments["pattern"]; pattern.String() != "" {
		offences = append(offences, of.mismatches(pattern))
	}
	if offences == nil {
		return measure{}, errors.New("it has neither validValues nor a pattern")
	}
	return of.count(strings.Join(offences, " or ")), nil
}

// duplicates compares whole rows if no properties are named.
func duplicates(names []*contract.Node, fields []field) (measure, error) {
	if names == nil {
		return surplus(field{from: tableView, value: tableView}), nil
	}
	var key []field
	for _, name := range names {
		i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.LogicalName, name.String()) && f.path == f.Name })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.path, name.String()) })
		}
		if i < 0 || fields[i].column == nil || fields[i].from != tableView {
			return measure{}, fmt.Errorf("%s is not a column of both the contract and the snapshot", name)
		}
		key = append(key, fields[i])
	}
	return surplus(key...), nil
}

// judgeRule compares part/whole without dividing, so that a share just past its limit isn't rounded back within it.
func judgeRule(c Check, rule contract.Rule, values []string, mayShow bool) Check {
	value, ok := numberOf(&contract.Node{Kind: contract.String, Text: values[0]})
	if !ok {
		return c.unable("its query gave null, or no finite number")
	}
	whole, detail := decimal.NewFromInt(1), "it is "+values[0]
	if len(values) > 1 {
		value, whole = value.Shift(2), decimal.NewFromInt(max(1, wholeNumber(values[1])))
		detail = fmt.Sprintf("it is %s%%, %s of %s", value.DivRound(whole, 2), values[0], values[1])
	}
	if !mayShow {
		detail = "its value stays in the region"
	}
	holds := true
	for _, condition := range rule.Conditions {
		var order []int
		for _, written := range condition.Value.List() {
			limit, ok := numberOf(written)
			if !ok {
				return c.unable(condition.Operator + " is neither a number nor true or false")
			}
			order = append(order, value.Cmp(limit.Mul(whole)))
		}
		if isRange := strings.HasSuffix(condition.Operator, "Between"); isRange && len(order) != 2 || !isRange && len(order) != 1 {
			return c.unable(condition.Operator + " has the wrong number of values")
		}
		first, isBetween := order[0], order[0]*order[len(order)-1] <= 0
		holds = holds && map[string]bool{
			"mustBe": first == 0, "mustNotBe": first != 0, "mustBeGreaterThan": first > 0, "mustBeGreaterOrEqualTo": first >= 0,
			"mustBeLessThan": first < 0, "mustBeLessOrEqualTo": first <= 0, "mustBeBetween": isBetween, "mustNotBeBetween": !isBetween,
		}[condition.Operator]
	}
	return c.judged(holds, detail)
}

// numberOf takes true for 1.
func numberOf(n *contract.Node) (decimal.Decimal, bool) {
	if truth, ok := n.Bool(); ok {
		return decimal.NewFromInt(map[bool]int64{true: 1}[truth]), true
	}
	return n.Number()
}
