package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

func (s *Server) routeSeries() {
	s.route("POST /usage/table/{id}", s.addUsage)
	s.route("PUT /usage/table/{id}", s.addUsage)
	s.route("GET /usage/table/{id}", s.usage)
	s.route("POST /usage/compute.percentile/table/{date}", func(c call) (int, any) {
		s.state.ranked[day(c.PathValue("date")).Format(time.DateOnly)] = true
		return http.StatusCreated, nil
	})
	s.route("PUT /tables/{id}/joins", s.addJoins)
	s.route("PUT /queries/{id}/usage", func(c call) (int, any) {
		query := s.withID(queries, c.PathValue("id"))
		for _, table := range convert[[]any](json.RawMessage(c.raw)) {
			s.validate("type/entityReference.json", table)
			if used := items(query.Object["queryUsedIn"]); !slices.ContainsFunc(used, func(other any) bool { return object(other)["id"] == object(table)["id"] }) {
				query.Object["queryUsedIn"] = append(used, table)
			}
		}
		return http.StatusOK, query.Object
	})
	s.route("POST /queryCostRecord", func(c call) (int, any) {
		s.validate("api/data/createQueryCostRecord.json", c.body)
		s.seriesOf(s.withID(queries, text(object(c.body["queryReference"])["id"])))["cost "+moment(c.body)] = c.body
		return http.StatusOK, c.body
	})
	s.route("PUT /metadata/types/{id}", func(c call) (int, any) {
		s.validate("type/customProperty.json", c.body)
		s.withID(types, text(object(c.body["propertyType"])["id"]))
		entityType := s.withID(types, c.PathValue("id"))
		others := slices.DeleteFunc(items(entityType.Object["customProperties"]), func(other any) bool { return object(other)["name"] == c.body["name"] })
		entityType.Object["customProperties"] = append(others, c.body)
		return http.StatusOK, entityType.Object
	})
}

func (s *Server) seriesOf(r *record) Object { return inner(s.state.series, r.id()) }

func day(date string) time.Time {
	parsed, err := time.Parse(time.DateOnly, date)
	expect(err == nil, "bad date %q", date)
	return parsed
}

// moment is a body's timestamp, as a key.
func moment(body Object) string {
	digits := fmt.Sprintf("%.0f", number(body["timestamp"]))
	expect(len(digits) >= 12, "timestamp %s is not in milliseconds", digits)
	return digits
}

func usageKey(date time.Time) string { return "usage " + date.Format(time.DateOnly) }

// addUsage replaces a table's count on POST and adds to it on PUT. Both add to its schema's and database's.
func (s *Server) addUsage(c call) (int, any) {
	s.validate("type/dailyCount.json", c.body)
	table, date := s.withID(tables, c.PathValue("id")), day(text(c.body["date"]))
	for _, r := range []*record{table, table.parent, table.parent.parent} {
		series, count := s.seriesOf(r), number(c.body["count"])
		if r != table || c.Method == http.MethodPut {
			count += number(series[usageKey(date)])
		}
		series[usageKey(date)] = count
	}
	series, weekly := s.seriesOf(table), 0.0
	for back := range 7 {
		weekly += number(series[usageKey(date.AddDate(0, 0, -back))])
	}
	series["weekly "+usageKey(date)] = weekly
	if text(object(table.Object["usageSummary"])["date"]) <= text(c.body["date"]) {
		table.Object["usageSummary"] = Object{"date": c.body["date"], "dailyStats": Object{"count": series[usageKey(date)]}}
	}
	return http.StatusCreated, nil
}

func (s *Server) usage(c call) (int, any) {
	table, last := s.withID(tables, c.PathValue("id")), day(c.FormValue("date"))
	days, err := strconv.Atoi(cmp.Or(c.FormValue("days"), "1"))
	expect(err == nil, "bad days")
	usage := []Object{}
	for back := range min(days, 30) {
		date := last.AddDate(0, 0, -back)
		if count, ok := s.seriesOf(table)[usageKey(date)]; ok {
			usage = append(usage, Object{"date": date.Format(time.DateOnly), "dailyStats": Object{"count": count}})
		}
	}
	return http.StatusOK, Object{"entity": table.reference(), "usage": usage}
}

// addJoins stores a pair once for both directions. One unknown table fails the call.
func (s *Server) addJoins(c call) (int, any) {
	s.validate("entity/data/table.json#/definitions/tableJoins", c.body)
	table, date := s.withID(tables, c.PathValue("id")), text(c.body["startDate"])
	age := time.Since(day(date))
	expect(age >= 0 && age < 30*24*time.Hour, "Date range can only include past 30 days starting today")
	joins := items(c.body["directTableJoins"])
	for _, join := range joins {
		s.named(tables, text(object(join)["fullyQualifiedName"]))
	}
	for _, join := range joins {
		other := text(object(join)["fullyQualifiedName"])
		s.seriesOf(s.named(tables, min(table.fqn(), other)))["joins "+date+" with "+max(table.fqn(), other)] = object(join)["joinCount"]
	}
	return http.StatusOK, table.Object
}
