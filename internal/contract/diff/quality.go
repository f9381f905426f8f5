package diff

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/internal/contract"
)

type rule = contract.Rule

// rules reports each old rule that the new ones don't imply, and each new one that promises more.
func (s scope) rules(olds, news []rule, line int) {
	before, after := byMeasure(olds), byMeasure(news)
	loosened := map[string]bool{}
	for _, old := range olds {
		key := measure(old)
		if old.Type == contract.TextRule || implied(old, after[key]) {
			continue
		}
		if loosened[key] = true; after[key] == nil {
			s.breaking(line, "rule removed or rewritten: %s", title(old))
		} else {
			s.breaking(after[key][0].Line, "rule loosened from %s to %s", title(old), title(after[key][0]))
		}
	}
	for _, r := range news {
		switch key := measure(r); {
		case r.Type == contract.TextRule || loosened[key] || implied(r, before[key]):
		case before[key] == nil:
			s.compatible(r.Line, "rule added: %s", title(r))
		default:
			s.compatible(r.Line, "rule tightened to %s", title(r))
		}
	}
}

func byMeasure(rules []rule) map[string][]rule {
	groups := map[string][]rule{}
	for _, r := range rules {
		key := measure(r)
		groups[key] = append(groups[key], r)
	}
	return groups
}

var (
	sqlToken     = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|\$?\{\w+\}|\w+|\S`)
	placeholders = map[string]string{"{table}": "{object}", "{model}": "{object}", "{column}": "{property}", "{field}": "{property}"}
)

// measure is what a rule counts, without the lists of values, which can be compared.
func measure(r rule) string {
	parts := []string{r.Type, r.Metric, r.Engine, strings.TrimSpace(r.Implementation.String())}
	for _, token := range sqlToken.FindAllString(strings.TrimRight(r.Query, "; \r\n"), -1) {
		if !strings.ContainsAny(token[:1], `'"`) {
			token = strings.ToLower(strings.TrimPrefix(token, "$"))
		}
		if !strings.HasPrefix(token, "--") {
			parts = append(parts, cmp.Or(placeholders[token], token))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Arguments)) {
		if parts = append(parts, name); name != "validValues" && name != "missingValues" {
			parts = append(parts, sorted(values(r.Arguments[name].List()))...)
		}
	}
	if r.Conditions == nil { // In 3.0, such a rule had its limits there.
		parts = append(parts, sorted(values(r.Node.Get("customProperties").List()))...)
	}
	return strings.Join(parts, "\x00")
}

func title(r rule) string {
	parts := []string{cmp.Or(r.Metric, r.Name, oneLine(r.Query), r.Engine, r.Type)}
	for _, name := range slices.Sorted(maps.Keys(r.Arguments)) {
		parts = append(parts, name, r.Arguments[name].String())
	}
	for _, c := range r.Conditions {
		parts = append(parts, c.Operator, c.Value.String())
	}
	if r.Unit != "rows" {
		parts = append(parts, r.Unit)
	}
	if !r.Blocks() {
		parts = append(parts, "("+r.Severity+")")
	}
	return strings.Join(parts, " ")
}

// implied reports whether data that passes all the others, which have the same measure, must pass the rule.
func implied(r rule, others []rule) bool {
	var known []contract.Condition
	found := false
	for _, other := range others {
		isNone := r.Type == contract.LibraryRule && follows(other.Conditions, zero, other)
		if (other.Blocks() || !r.Blocks()) && (other.Unit == r.Unit || isNone) && countsAll(other, r) {
			found, known = true, append(known, other.Conditions...)
		}
	}
	return found && !slices.ContainsFunc(r.Conditions, func(c contract.Condition) bool { return !follows(known, c, r) })
}

var zero = contract.Condition{Operator: "mustBe", Value: &contract.Node{Kind: contract.Number, Text: "0"}}

// countsAll reports whether a finds fault with every value that b does.
func countsAll(a, b rule) bool {
	list := func(r rule, name string) []string { return values(r.Arguments[name].List()) }
	return len(without(list(a, "validValues"), list(b, "validValues")))+len(without(list(b, "missingValues"), list(a, "missingValues"))) == 0
}

// follows tries the numbers at, between and around all the limits, since only there can the answer change.
func follows(known []contract.Condition, wanted contract.Condition, r rule) bool {
	if slices.ContainsFunc(known, func(c contract.Condition) bool {
		return c.Operator == wanted.Operator && c.Value.Canonical() == wanted.Value.Canonical()
	}) {
		return true
	}
	edges := []decimal.Decimal{decimal.Zero}
	for _, c := range append(slices.Clone(known), wanted) {
		edges = append(edges, numbers(c)...)
	}
	slices.SortFunc(edges, decimal.Decimal.Cmp)
	one, half := decimal.NewFromInt(1), decimal.New(5, -1)
	isCount := r.Type == contract.LibraryRule
	for i, edge := range edges {
		for _, x := range []decimal.Decimal{edge, edge.Ceil().Sub(one), edge.Floor().Add(one), edge.Add(edges[max(i-1, 0)]).Mul(half)} {
			if isCount && (x.IsNegative() || r.Unit == "rows" && !x.IsInteger()) {
				continue
			}
			if !holds(wanted, x) && !slices.ContainsFunc(known, func(c contract.Condition) bool { return numbers(c) != nil && !holds(c, x) }) {
				return false
			}
		}
	}
	return numbers(wanted) != nil
}

// numbers returns a condition's limits, or nil if they aren't the numbers that its operator needs.
func numbers(c contract.Condition) (limits []decimal.Decimal) {
	for _, n := range c.Value.List() {
		limit, ok := n.Number()
		if !ok {
			return nil
		}
		limits = append(limits, limit)
	}
	if isRange := strings.HasSuffix(c.Operator, "Between"); isRange && len(limits) != 2 || !isRange && len(limits) != 1 {
		return nil
	}
	return limits
}

func holds(c contract.Condition, x decimal.Decimal) bool {
	limits := numbers(c)
	if limits == nil {
		return false
	}
	first, last := x.Cmp(limits[0]), x.Cmp(limits[len(limits)-1])
	between := first >= 0 && last <= 0
	return map[string]bool{
		"mustBe": first == 0, "mustNotBe": first != 0, "mustBeBetween": between, "mustNotBeBetween": !between,
		"mustBeGreaterThan": first > 0, "mustBeGreaterOrEqualTo": first >= 0, "mustBeLessThan": first < 0, "mustBeLessOrEqualTo": first <= 0,
	}[c.Operator]
}
