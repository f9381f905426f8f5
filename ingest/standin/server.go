// Package standin answers the Snowflake, BigQuery and Databricks drivers on
// loopback, in their wire formats, for tests. Of SQL it knows only a view's name
// and the comparisons in a fetch.
package standin

import (
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/golang-jwt/jwt/v5"
	"github.com/tidwall/gjson"
)

// Secret is the token, and the client secret, that a server accepts.
const Secret = "open-sesame"

const pageSize = 7

// Faults say how a server misbehaves.
type Faults struct {
	Throttled    int    // So many queries are answered with 429.
	ExpiresAfter int    // After so many queries and pages, all tokens given out so far expire.
	Denied       string // This view may not be read.
	Broken       string // This view's later pages fail.
	Hollow       string // This view's later pages come without their rows.
	Hangs        bool   // Queries get no answer.
}

// Server is one engine.
type Server struct {
	*httptest.Server
	key *rsa.PublicKey

	mutex   sync.Mutex
	views   map[string][]string
	faults  Faults
	granted int // Tokens up to expired are no longer accepted.
	expired int
	results []result
	queries []string
	strays  []string
}

type result struct {
	view string
	rows []string
}

func start(key *rsa.PublicKey, routes func(*Server) map[string]http.HandlerFunc) *Server {
	s := &Server{key: key, views: map[string][]string{}}
	mux := http.NewServeMux()
	for pattern, handler := range routes(s) {
		mux.HandleFunc(pattern, handler)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.strays = append(s.strays, r.URL.Path)
		http.NotFound(w, r)
	})
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		if s.faults.Hangs {
			s.mutex.Unlock()
			_, _ = io.Copy(io.Discard, r.Body) // Only then is a closed connection noticed.
			<-r.Context().Done()
			return
		}
		defer s.mutex.Unlock()
		mux.ServeHTTP(w, r)
	}))
	return s
}

// Set gives a view, by the last part of its name, its rows as JSON.
func (s *Server) Set(view string, rows []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.views[view] = slices.Clone(rows)
}

// Misbehave replaces the faults.
func (s *Server) Misbehave(faults Faults) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = faults
}

// Pending returns the faults that have not yet happened.
func (s *Server) Pending() Faults {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.faults
}

// Asked returns, and forgets, the queries and the paths of requests that no fetch needs, such as telemetry.
func (s *Server) Asked() (queries, strays []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	queries, strays, s.queries, s.strays = s.queries, s.strays, nil, nil
	return queries, strays
}

func (s *Server) grant() string {
	s.granted++
	return fmt.Sprint("granted-", s.granted)
}

// accepts counts a request that needs a token.
func (s *Server) accepts(token string) bool {
	if s.faults.ExpiresAfter > 0 {
		if s.faults.ExpiresAfter--; s.faults.ExpiresAfter == 0 {
			s.expired = s.granted
		}
	}
	var number int
	_, _ = fmt.Sscanf(token, "granted-%d", &number) // Any other token stays at zero.
	return token == Secret || number > s.expired && number <= s.granted
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (s *Server) isSigned(token string) bool {
	_, err := jwt.Parse(token, func(*jwt.Token) (any, error) { return s.key, nil })
	return err == nil
}

func (s *Server) throttles(w http.ResponseWriter) bool {
	if s.faults.Throttled == 0 {
		return false
	}
	s.faults.Throttled--
	w.Header().Set("Retry-After", "0")
	http.Error(w, `{"error":{"code":429,"message":"slow down","errors":[{"reason":"rateLimitExceeded"}]}}`, http.StatusTooManyRequests)
	return true
}

var (
	viewName   = regexp.MustCompile("from \\S*\\.(\\w+)`?\\s")
	comparison = regexp.MustCompile(`([\w.]+) (>=|<) '([\d-]+)'`)
)

// run keeps a query's result, and returns its number. Days and times in UTC compare as text.
func (s *Server) run(query string) (int, error) {
	s.queries = append(s.queries, query)
	var found result
	if name := viewName.FindStringSubmatch(query + "\n"); name != nil {
		found.view = strings.ToLower(name[1])
		if found.view == s.faults.Denied {
			return 0, errors.New("not authorized to read " + found.view)
		}
	}
	tests := comparison.FindAllStringSubmatch(query, -1)
	for _, row := range s.views[found.view] {
		fails := func(test []string) bool { return gjson.Get(row, test[1]).String() >= test[3] != (test[2] == ">=") }
		if !slices.ContainsFunc(tests, fails) && !strings.Contains(query, "limit 0") {
			found.rows = append(found.rows, row)
		}
	}
	// An engine promises no order.
	rand.Shuffle(len(found.rows), func(i, j int) { found.rows[i], found.rows[j] = found.rows[j], found.rows[i] })
	s.results = append(s.results, found)
	return len(s.results) - 1, nil
}

// page returns a result's rows from an offset on, or has answered with a fault.
func (s *Server) page(w http.ResponseWriter, number, offset int) (rows []string, more, ok bool) {
	found := s.results[number]
	end := min(offset+pageSize, len(found.rows))
	switch {
	case offset > 0 && found.view == s.faults.Broken:
		http.Error(w, "the page is gone", http.StatusNotFound)
		return nil, false, false
	case offset > 0 && found.view == s.faults.Hollow:
		return nil, false, true
	}
	return found.rows[offset:end], end < len(found.rows), true
}

type object = map[string]any

func reply(w http.ResponseWriter, body object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // The driver reports what it can't read.
}

func bodyOf(r *http.Request) gjson.Result {
	body, _ := io.ReadAll(r.Body) // A cut request is an empty one.
	return gjson.ParseBytes(body)
}

func integer(text string) int {
	number, _ := strconv.Atoi(text) // None is zero.
	return number
}
