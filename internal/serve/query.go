package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/metric"
)

// wireQuery is the Query of openapi.yaml.
type wireQuery struct {
	Metrics, By []string
	Where       []struct {
		Field, Op string
		Values    []any
	}
	Limit int
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

// decodeQuery refuses unknown keys: a misspelt filter would otherwise give a figure for everything.
func decodeQuery(text []byte) (request metric.Request, err error) {
	var query wireQuery
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	err = decoder.Decode(&query)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return request, badRequest("the query has a JSON %s where it can't: `%s`; see /openapi.json", wrong.Value, strings.ToLower(wrong.Field))
	} else if err != nil {
		return request, badRequest("read the query: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return request, badRequest("something follows the query")
	}
	if query.Limit < 0 {
		return request, badRequest("`limit` can't be negative")
	}
	request = metric.Request{Metrics: query.Metrics, By: groupsOf(query.By), Limit: query.Limit}
	for _, where := range query.Where {
		filter := metric.Filter{Field: where.Field, Operator: metric.Operator(strings.ToLower(where.Op))}
		for _, item := range where.Values {
			value, err := valueOf(item)
			if err != nil {
				return request, badRequest("the filter on %.80q: %v", where.Field, err)
			}
			filter.Values = append(filter.Values, value)
		}
		request.Filters = append(request.Filters, filter)
	}
	return request, nil
}

// valueOf gives text, which the compiler reads as the field's own type.
func valueOf(item any) (dialect.Value, error) {
	switch item := item.(type) {
	case string:
		return dialect.Parse(dialect.Text, item)
	case json.Number:
		return dialect.Parse(dialect.Text, item.String())
	case bool:
		return dialect.Parse(dialect.Text, strconv.FormatBool(item))
	}
	return dialect.Value{}, errors.New("a value must be text, a number, true or false; for null, use the op `is null`")
}

func groupsOf(names []string) (groups []metric.Group) {
	for _, name := range names {
		groups = append(groups, metric.ParseGroup(name))
	}
	return groups
}

var parameters = []string{"metrics", "by", "where", "limit", "format"}

// parseParameters refuses what it can't read. URL.Query would drop it, and with it a filter.
func parseParameters(raw string) (url.Values, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, badRequest("read the address: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(parameters, name) {
			return nil, badRequest("%s", config.Unknown("parameter", name[:min(len(name), longestName)], parameters))
		}
	}
	if format := values.Get("format"); format != "" && format != "json" && format != "csv" {
		return nil, badRequest("`format` is json or csv")
	}
	return values, nil
}

func requestOf(values url.Values) (request metric.Request, err error) {
	list := func(name string) []string {
		return strings.FieldsFunc(strings.Join(values[name], ","), func(r rune) bool { return r == ',' })
	}
	for _, name := range list("metrics") {
		request.Metrics = append(request.Metrics, strings.TrimSpace(name))
	}
	request.By = groupsOf(list("by"))
	for _, text := range values["where"] {
		filter, err := metric.ParseFilter(text)
		if err != nil {
			return request, badRequest("%v", err)
		}
		request.Filters = append(request.Filters, filter)
	}
	if values.Has("limit") {
		if request.Limit, err = strconv.Atoi(values.Get("limit")); err != nil || request.Limit < 0 {
			return request, badRequest("`limit` is a number of rows")
		}
	}
	return request, nil
}
