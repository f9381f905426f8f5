package lint

import (
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/contract"
)

// meaning warns of what the standard allows and Tributary can't act on.
func (l *linter) meaning(c contract.Contract) {
	l.missingTerms(c)
	l.terms(c.Shared)
	l.repeatedTerms(c.Document)
	lines := map[string]int{}
	for _, t := range c.Tables {
		l.once(lines, "table", t.Name, t.Line)
		l.terms(t.Terms)
		l.repeatedTerms(t.Node)
		l.distinct(t.Properties)
		if strings.EqualFold(t.DataClass.Value, contract.Aggregate) && t.Personal != nil {
			l.warn(t.Line, "%s is an aggregate with personal columns (%s), so the group may not read it", t.Name, strings.Join(t.Personal, ", "))
		}
	}
	for _, sla := range c.SLAs {
		for _, element := range sla.Elements {
			if element.Table == "" && c.Tables != nil {
				l.warn(sla.Line, "the SLA's element %q is no table or column of this contract", element.Text)
			}
		}
		if _, ok := sla.Duration(); !ok && sla.Property == contract.Latency {
			l.warn(sla.Line, "latency %q is no span of time, so it can't be verified", strings.TrimSpace(sla.Value.String()+" "+sla.Unit))
		}
	}
}

func (l *linter) once(lines map[string]int, kind, name string, line int) {
	if first := lines[strings.ToLower(name)]; first != 0 && name != "" {
		l.warn(line, "%s %q is already on line %d", kind, name, first)
	} else {
		lines[strings.ToLower(name)] = line
	}
}

func (l *linter) distinct(properties []contract.Property) {
	lines := map[string]int{}
	for _, p := range properties {
		l.once(lines, "property", p.Name, p.Line)
		l.distinct(p.Children())
	}
}

func missing(t contract.Terms) (names []string) {
	for i, term := range []contract.Term{t.Label, t.Region, t.Writer, t.DataClass} {
		if term.Value == "" {
			names = append(names, []string{"chargebackLabel", "region", "writerPrincipal", "dataClass"}[i])
		}
	}
	return names
}

// missingTerms speaks once of those that no table has.
func (l *linter) missingTerms(c contract.Contract) {
	everywhere := missing(c.Shared)
	for _, t := range c.Tables {
		everywhere = slices.DeleteFunc(everywhere, func(name string) bool { return !slices.Contains(missing(t.Terms), name) })
	}
	if len(everywhere) > 0 {
		l.warn(c.Line, "customProperties lack Tributary's terms: %s", strings.Join(everywhere, ", "))
	}
	for _, t := range c.Tables {
		if own := slices.DeleteFunc(missing(t.Terms), func(name string) bool { return slices.Contains(everywhere, name) }); len(own) > 0 {
			l.warn(t.Line, "the customProperties of %s lack Tributary's terms: %s", t.Name, strings.Join(own, ", "))
		}
	}
}

func (l *linter) terms(t contract.Terms) {
	l.among(t.Mode, "chargebackMode", contract.ByOwner, contract.ByUsage)
	l.among(t.DataClass, "dataClass", contract.RowLevel, contract.Aggregate)
	for _, term := range []contract.Term{t.Label, t.Region, t.Writer, t.PreviousWriter} {
		if term.Node.Is(contract.List) || term.Node.Is(contract.Map) {
			l.warn(term.Line, "%s must be one name", shortened(term.Value))
		}
	}
	if _, ok := t.PreviousWriterUntil.Deadline(); !ok && t.PreviousWriterUntil.Value != "" {
		l.warn(t.PreviousWriterUntil.Line, "previousWriterUntil must be a date such as 2026-03-31, or an RFC 3339 time")
	} else if !ok && t.PreviousWriter.Value != "" {
		l.warn(t.PreviousWriter.Line, "previousWriterPrincipal needs previousWriterUntil")
	}
}

// repeatedTerms warns of a term that is given twice, since only the first counts.
func (l *linter) repeatedTerms(holder *contract.Node) {
	lines := map[string]int{}
	for _, entry := range holder.Get("customProperties").List() {
		if name := entry.Get("property").String(); contract.IsTerm(name) {
			l.once(lines, "term", name, entry.Line)
		}
	}
}

func (l *linter) among(term contract.Term, name string, allowed ...string) {
	if term.Value != "" && !slices.Contains(allowed, strings.ToLower(term.Value)) {
		l.warn(term.Line, "%s", config.Unknown(name, shortened(term.Value), allowed))
	}
}
