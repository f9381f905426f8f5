package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"tributary/internal/metric"
	"tributary/internal/render"
)

// MostRequestBytes bounds a request's body, and its address with its headers.
const MostRequestBytes = 256 << 10

// Handler serves the API to those whom caller names.
func (s *Service) Handler(caller func(*http.Request) (string, error)) http.Handler {
	routes := http.NewServeMux()
	route := func(pattern string, handle func(w http.ResponseWriter, r *http.Request, principal string) error) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			principal, err := caller(r)
			if isCrossSite(r) {
				err = refuse(http.StatusForbidden, "pages of other sites may not call this server")
			}
			if err == nil {
				err = handle(w, r, principal)
			}
			if err != nil {
				writeRefusal(w, s.explain(err))
			}
		})
	}
	route("GET /{$}", describe)
	route("GET /openapi.json", describe)
	route("GET /v1/query", s.answer)
	route("POST /v1/query", s.answer)
	route("GET /v1/metrics", func(w http.ResponseWriter, r *http.Request, principal string) error {
		listing, err := s.List(r.Context(), principal)
		if err == nil {
			writeJSON(w, http.StatusOK, listing)
		}
		return err
	})
	route("/mcp", func(w http.ResponseWriter, r *http.Request, principal string) error {
		s.mcpHandler(principal).ServeHTTP(w, r)
		return nil
	})
	return routes
}

func describe(w http.ResponseWriter, _ *http.Request, _ string) error {
	writeJSON(w, http.StatusOK, openAPI())
	return nil
}

func (s *Service) answer(w http.ResponseWriter, r *http.Request, principal string) error {
	values, err := parseParameters(r.URL.RawQuery)
	if err != nil {
		return err
	}
	query, err := readRequest(w, r, values)
	if err != nil {
		return err
	}
	answer, err := s.Query(r.Context(), principal, query)
	if err != nil {
		return err
	}
	w.Header().Set("Tributary-Spec-Version", answer.SpecVersion)
	for _, snapshot := range answer.Snapshots {
		w.Header().Add("Tributary-Snapshot", fmt.Sprintf(`%+q;id="%d";age=%d`, snapshot.Table, snapshot.ID, snapshot.AgeSeconds))
	}
	if format := values.Get("format"); format == "csv" || format == "" && strings.HasPrefix(r.Header.Get("Accept"), "text/csv") {
		writeCSV(w, answer)
	} else {
		writeJSON(w, http.StatusOK, answer)
	}
	return nil
}

func readRequest(w http.ResponseWriter, r *http.Request, values url.Values) (request metric.Request, err error) {
	if r.Method != http.MethodPost {
		return requestOf(values)
	}
	if len(values) > min(1, len(values["format"])) {
		return request, badRequest("a POST has its whole query in its body, and only `format` in its address")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MostRequestBytes))
	if _, isLong := errors.AsType[*http.MaxBytesError](err); isLong {
		return request, refuse(http.StatusRequestEntityTooLarge, "a request may have %d KiB at most", MostRequestBytes>>10)
	} else if err != nil {
		return request, badRequest("the body was cut short")
	}
	return decodeQuery(body)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The caller may have gone.
}

func writeCSV(w http.ResponseWriter, answer *Answer) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	columns := make([]render.Column, len(answer.Columns))
	for i, column := range answer.Columns {
		columns[i].Name = column.Name
	}
	out, err := render.New(w, "csv", columns)
	for i := 0; i < len(answer.Rows) && err == nil; i++ {
		err = out.Row(answer.Rows[i]...)
	}
	_ = out.Close() // The caller may have gone.
}

func writeRefusal(w http.ResponseWriter, refusal *Refusal) {
	switch refusal.Status {
	case http.StatusUnauthorized:
		w.Header()["Www-Authenticate"] = []string{`Bearer realm="tributary"`, `Basic realm="tributary"`}
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, refusal.Status, refusal)
}
