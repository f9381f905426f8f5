package lint

import (
	"slices"

	"tributary/internal/contract"
)

var (
	anyRule = annotations.with("name description businessImpact method schedule scheduler severity unit", identified, keys{
		"type":      oneOf("library sql text custom"),
		"dimension": oneOf("accuracy completeness conformity consistency coverage timeliness uniqueness"),
	})
	operators = keys{
		"mustBe": anything, "mustNotBe": anything, "mustBeBetween": bounds, "mustNotBeBetween": bounds,
		"mustBeGreaterThan": number, "mustBeGreaterOrEqualTo": number, "mustBeLessThan": number, "mustBeLessOrEqualTo": number,
	}
	plainRule   = section(anyRule)
	libraryRule = section(anyRule.with("rule", operators, keys{
		"metric": newer(oneOf("nullValues missingValues invalidValues duplicateValues rowCount")), "arguments": newer(anyMap),
	}))
	// ruleOf30 may list its values beside its name.
	ruleOf30   = section(anyRule.with("rule", operators, keys{"validValues": anything, "arguments": newer(anyMap)}))
	sqlRule    = section(anyRule.with("query!", each(operators, newer)))
	customRule = section(anyRule.with("engine!", keys{"implementation!": implementation}))
)

func each(k keys, wrap func(check) check) keys {
	wrapped := keys{}
	for name, inner := range k {
		wrapped[name] = wrap(inner)
	}
	return wrapped
}

func rule(l *linter, n *node, name string) {
	hasMetric, hasRule := n.Get("metric") != nil, n.Get("rule") != nil
	switch ruleType := n.Get("type").String(); {
	case ruleType == contract.SQLRule:
		sqlRule(l, n, "a SQL rule")
		l.requireOperator(n)
	case ruleType == contract.CustomRule:
		customRule(l, n, "a custom rule")
	case hasMetric:
		libraryRule(l, n, name)
		l.requireOperator(n)
	case hasRule && ruleType != contract.TextRule:
		if ruleOf30(l, n, name); l.minor > 0 {
			l.warn(n.Find("rule").Line, "since 3.1, a library rule names a `metric`, not a `rule`")
		}
	case ruleType == contract.LibraryRule:
		l.requireValue(n, "a library rule", "metric")
	case ruleType == "" && n.Find("query") != nil:
		l.since31(func() { l.fail(n.Line, "a rule with a `query` needs `type: sql`") })
	default:
		plainRule(l, n, name)
	}
}

// requireOperator lets a rule have several, as the standard's text does.
func (l *linter) requireOperator(n *node) {
	if !slices.ContainsFunc(contract.Operators, func(operator string) bool { return n.Find(operator) != nil }) {
		l.since31(func() { l.fail(n.Line, "the rule needs an operator, such as `mustBe`") })
	}
}

func bounds(l *linter, n *node, name string) {
	if setOf("a bound", number)(l, n, name); n.Is(contract.List) && len(n.Items) != 2 {
		l.fail(n.Line, "%s must be a list of two numbers", name)
	}
}

func implementation(l *linter, n *node, name string) {
	l.expect(n.Is(contract.String) || n.Is(contract.Map), n, name, "text or a map")
}
