package metric

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"

	"tributary/internal/dialect"
)

var filterText = regexp.MustCompile(`(?is)^\s*([^=!<>]+?)(?:\s*(!=|<>|<=|>=|=|<|>)|\s+(not\s+in|in|is\s+not\s+null|is\s+null)\b)\s*(.*?)\s*$`)

// ParseFilter reads FIELD OPERATOR VALUE, as in "orders.day >= 2026-03-01" or "orders.country in DE,AT".
// A value is never SQL. One that holds a comma, or starts with a bracket or a quote, goes in double quotes, as in CSV.
func ParseFilter(text string) (Filter, error) {
	fault := &Error{Reason: fmt.Sprintf(`%.80q is not a filter such as orders.day >= 2026-03-01, orders.country in DE,AT or orders.shop = "a, b"`, text)}
	parts := filterText.FindStringSubmatch(text)
	if parts == nil {
		return Filter{}, fault
	}
	operator := strings.ToLower(strings.Join(strings.Fields(parts[2]+parts[3]), " "))
	filter := Filter{Field: parts[1], Operator: Operator(strings.Replace(operator, "<>", "!=", 1))}
	if parts[4] == "" {
		return filter, nil
	}
	reader := csv.NewReader(strings.NewReader(parts[4]))
	reader.TrimLeadingSpace = true
	records, err := reader.ReadAll()
	// SQL's quotes and brackets would be taken for part of the value, and quietly match nothing.
	if err != nil || len(records) != 1 || strings.ContainsAny(parts[4][:1], "'(=<>") {
		return Filter{}, fault
	}
	for _, item := range records[0] {
		if !strings.Contains(parts[4], `"`) {
			item = strings.TrimSpace(item)
		}
		value, err := dialect.Parse(dialect.Text, item)
		if err != nil {
			return Filter{}, &Error{Reason: err.Error()}
		}
		filter.Values = append(filter.Values, value)
	}
	return filter, nil
}
