package standin

import (
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Snowflake starts a server that accepts a key pair or the Secret. Results come as JSON, in chunks.
func Snowflake(key *rsa.PublicKey) *Server {
	return start(key, func(s *Server) map[string]http.HandlerFunc {
		return map[string]http.HandlerFunc{
			"POST /session/v1/login-request": s.snowflakeLogin,
			"POST /session/token-request": func(w http.ResponseWriter, _ *http.Request) {
				reply(w, object{"success": true, "data": object{"sessionToken": s.grant(), "masterToken": "master"}})
			},
			"POST /session":                  func(w http.ResponseWriter, _ *http.Request) { reply(w, object{"success": true}) },
			"POST /queries/v1/query-request": s.snowflakeQuery,
			"GET /chunks/{result}/{offset}": func(w http.ResponseWriter, r *http.Request) {
				if rows, _, ok := s.page(w, integer(r.PathValue("result")), integer(r.PathValue("offset"))); ok {
					list, _ := json.Marshal(snowflakeCells(rows)) // Texts always encode.
					_, _ = w.Write(list[1 : len(list)-1])         // A chunk has no outer brackets.
				}
			},
		}
	})
}

func (s *Server) snowflakeLogin(w http.ResponseWriter, r *http.Request) {
	login := bodyOf(r).Get("data")
	if platform := login.Get("CLIENT_ENVIRONMENT.PLATFORM.0").Str; platform != "disabled" {
		s.strays = append(s.strays, "a look for the cloud platform")
	}
	token := login.Get("TOKEN").Str
	if token != Secret && !s.isSigned(token) || login.Get("SESSION_PARAMETERS.TIMEZONE").Str != "UTC" {
		reply(w, object{"success": false, "code": "390144", "message": "the token " + token + " is invalid"})
		return
	}
	reply(w, object{"success": true, "data": object{"token": s.grant(), "masterToken": "master", "sessionId": 1}})
}

func (s *Server) snowflakeQuery(w http.ResponseWriter, r *http.Request) {
	if s.throttles(w) {
		return
	}
	if !s.accepts(strings.Trim(strings.TrimPrefix(r.Header.Get("Authorization"), "Snowflake Token="), `"`)) {
		reply(w, object{"success": false, "code": "390112", "message": "the session has expired"})
		return
	}
	number, err := s.run(bodyOf(r).Get("sqlText").Str)
	if err != nil {
		reply(w, object{"success": false, "code": "002003", "message": err.Error(), "data": object{"sqlState": "02000"}})
		return
	}
	all := s.results[number].rows
	var columns, chunks []object
	gjson.Parse(append(all[:len(all):len(all)], `{"nothing":null}`)[0]).ForEach(func(name, _ gjson.Result) bool {
		columns = append(columns, object{"name": strings.ToUpper(name.Str), "type": snowflakeType(name.Str), "nullable": true})
		return true
	})
	for offset := pageSize; offset < len(all); offset += pageSize {
		chunks = append(chunks, object{"url": fmt.Sprintf("%s/chunks/%d/%d", s.URL, number, offset), "rowCount": min(pageSize, len(all)-offset)})
	}
	first, _, _ := s.page(w, number, 0)
	reply(w, object{"success": true, "data": object{
		"queryId": fmt.Sprint(number), "queryResultFormat": "json", "statementTypeId": 0x1000,
		"rowtype": columns, "rowset": snowflakeCells(first), "total": len(all), "returned": len(all), "chunks": chunks,
	}})
}

func snowflakeType(column string) string {
	switch {
	case column == "execution_time", strings.HasPrefix(column, "credits"), column == "usage_in_currency":
		return "fixed"
	case strings.HasSuffix(column, "_time"):
		return "timestamp_ltz"
	case strings.HasSuffix(column, "_date"):
		return "date"
	default:
		return "text"
	}
}

// snowflakeCells needs every row to have the same keys in the same order.
func snowflakeCells(rows []string) [][]*string {
	table := make([][]*string, len(rows))
	for i, row := range rows {
		gjson.Parse(row).ForEach(func(name, member gjson.Result) bool {
			cell := new(member.String())
			switch kind := snowflakeType(name.Str); {
			case member.Type == gjson.Null:
				cell = nil
			case kind == "timestamp_ltz":
				*cell = fmt.Sprintf("%d.%09d", member.Time().Unix(), member.Time().Nanosecond())
			case kind == "date":
				day, _ := time.Parse(time.DateOnly, member.Str) // A test's own.
				*cell = fmt.Sprint(day.Unix() / 86400)
			}
			table[i] = append(table[i], cell)
			return true
		})
	}
	return table
}
