package standin

import (
	"crypto/rsa"
	"fmt"
	"net/http"
)

// BigQuery starts a server that accepts the Secret, and gives tokens at /token to a service account.
func BigQuery(key *rsa.PublicKey) *Server {
	return start(key, func(s *Server) map[string]http.HandlerFunc {
		return map[string]http.HandlerFunc{
			"POST /token": func(w http.ResponseWriter, r *http.Request) {
				s.grantIf(w, s.isSigned(r.FormValue("assertion")))
			},
			"POST /bigquery/v2/projects/{project}/queries": func(w http.ResponseWriter, r *http.Request) {
				if s.throttles(w) || !s.bigQueryAccepts(w, r) {
					return
				}
				if number, err := s.run(bodyOf(r).Get("query").Str); err != nil {
					bigQueryError(w, http.StatusForbidden, "accessDenied", err.Error())
				} else {
					s.bigQueryPage(w, r, number, 0)
				}
			},
			"GET /bigquery/v2/projects/{project}/queries/{job}": func(w http.ResponseWriter, r *http.Request) {
				if s.bigQueryAccepts(w, r) {
					s.bigQueryPage(w, r, integer(r.PathValue("job")), integer(r.FormValue("pageToken")))
				}
			},
		}
	})
}

// grantIf answers a request for an OAuth token.
func (s *Server) grantIf(w http.ResponseWriter, isKnown bool) {
	if !isKnown {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	reply(w, object{"access_token": s.grant(), "token_type": "Bearer", "expires_in": 3600})
}

func (s *Server) bigQueryAccepts(w http.ResponseWriter, r *http.Request) bool {
	accepted := s.accepts(bearer(r))
	if !accepted {
		bigQueryError(w, http.StatusUnauthorized, "authError", "the token "+bearer(r)+" is invalid or has expired")
	}
	return accepted
}

func bigQueryError(w http.ResponseWriter, code int, reason, message string) {
	w.WriteHeader(code)
	reply(w, object{"error": object{"code": code, "message": message, "errors": []object{{"reason": reason, "message": message}}}})
}

func (s *Server) bigQueryPage(w http.ResponseWriter, r *http.Request, number, offset int) {
	rows, more, ok := s.page(w, number, offset)
	if !ok {
		return
	}
	var cells []object
	for _, row := range rows {
		cells = append(cells, object{"f": []object{{"v": row}}})
	}
	body := object{
		"jobComplete": true, "jobReference": object{"projectId": r.PathValue("project"), "jobId": fmt.Sprint(number)},
		"schema": object{"fields": []object{{"name": "json", "type": "STRING"}}}, "totalRows": fmt.Sprint(len(s.results[number].rows)), "rows": cells,
	}
	if more {
		body["pageToken"] = fmt.Sprint(offset + len(rows))
	}
	reply(w, body)
}
