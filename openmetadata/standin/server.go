// Package standin is an OpenMetadata server in memory, for tests. It follows
// the real one's source, traps included: it drops unknown columns with a 200,
// replaces whole edges, and adds usage twice. It shares no code with the connector.
package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The tokens that the stand-in accepts.
const (
	BotToken    = "bot-s3cret-token"
	PersonToken = "person-s3cret-token"
)

var users = map[string]string{"Bearer " + BotToken: "tributary-bot", "Bearer " + PersonToken: "ayla"}

const root = "/api/v1"

// Object is a JSON object.
type Object = map[string]any

// Request is one that the stand-in received.
type Request struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Body   json.RawMessage `json:"body,omitempty"`
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool { return r.Method != http.MethodGet }

// Fault is what goes wrong with one request. The zero value is nothing.
type Fault struct {
	Status     int    // The answer, with the Authorization header echoed in it.
	RetryAfter string // Its header.
	Applied    bool   // The request takes effect all the same.
	Lost       bool   // The connection is cut in place of an answer.
}

// Server is the stand-in. Set its fields before it serves.
type Server struct {
	Version  string
	Latency  time.Duration
	PageSize int      // If set, no page is longer.
	Schemas  *Schemas // If set, every body is validated.

	routes *http.ServeMux

	mutex    sync.Mutex
	state    state
	faults   func(Request) Fault
	requests []Request
	invalid  []string
	busy     int
	peak     int
}

// New returns an empty server.
func New() *Server {
	s := &Server{Version: "2.0.7", routes: http.NewServeMux(), state: newState()}
	s.routeEntities()
	s.routeLineage()
	s.routeSeries()
	s.routeQuality()
	s.route("GET /system/version", func(call) (int, any) {
		return http.StatusOK, Object{"version": s.Version, "revision": "stand-in", "timestamp": 1767225600000}
	})
	return s
}

// call is a request as handlers see it. They run one at a time.
type call struct {
	*http.Request
	user string
	raw  []byte
	body Object
}

func (c call) byBot() bool { return strings.HasSuffix(c.user, "-bot") }

// refusal is thrown by a handler, as the real server throws exceptions.
type refusal struct {
	status  int
	message string
}

func refuse(status int, format string, args ...any) {
	panic(refusal{status, fmt.Sprintf(format, args...)})
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		refuse(http.StatusBadRequest, format, args...)
	}
}

func attempt(do func() (int, any)) (status int, reply any) {
	defer func() {
		thrown := recover()
		if refused, ok := thrown.(refusal); ok {
			status, reply = refused.status, Object{"code": refused.status, "message": refused.message}
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	return do()
}

func (s *Server) route(pattern string, handle func(call) (int, any)) {
	method, path, _ := strings.Cut(pattern, " ")
	s.routes.HandleFunc(method+" "+root+path, func(w http.ResponseWriter, r *http.Request) {
		c := call{Request: r, user: users[r.Header.Get("Authorization")]}
		c.raw, _ = io.ReadAll(r.Body)      // ServeHTTP has buffered it.
		_ = json.Unmarshal(c.raw, &c.body) // Some bodies are arrays, and some requests have none.
		s.mutex.Lock()
		defer s.mutex.Unlock()
		status, reply := attempt(func() (int, any) {
			if c.user == "" && path != "/system/version" {
				refuse(http.StatusUnauthorized, "Not Authorized! Invalid token %s", r.Header.Get("Authorization"))
			}
			expect(len(c.raw) == 0 || json.Valid(c.raw), "unreadable body")
			return handle(c)
		})
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		if reply != nil {
			_ = json.NewEncoder(w).Encode(reply) // The client may have been killed.
		}
	})
}

// discarded takes the answer that a fault replaces.
type discarded struct{ http.ResponseWriter }

func (discarded) WriteHeader(int)                {}
func (discarded) Write(data []byte) (int, error) { return len(data), nil }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	fault := s.admit(Request{r.Method, strings.TrimPrefix(r.URL.RequestURI(), root), body})
	time.Sleep(s.Latency)
	s.mutex.Lock()
	s.busy--
	s.mutex.Unlock()
	if fault == (Fault{}) {
		s.routes.ServeHTTP(w, r)
		return
	}
	if fault.Applied {
		s.routes.ServeHTTP(discarded{w}, r)
	}
	if fault.Lost {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Retry-After", fault.RetryAfter)
	w.WriteHeader(fault.Status)
	_ = json.NewEncoder(w).Encode(Object{"code": fault.Status, "message": "fault for " + r.Header.Get("Authorization")})
}

func (s *Server) admit(request Request) Fault {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.busy++
	s.requests, s.peak = append(s.requests, request), max(s.peak, s.busy)
	if s.faults == nil {
		return Fault{}
	}
	return s.faults(request)
}

// SetFaults lets a function, called for one request at a time, say what goes wrong. Nil ends that.
func (s *Server) SetFaults(faults func(Request) Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = faults
}

// Traffic is what reached the server.
type Traffic struct {
	Requests, Writes []Request
	Invalid          []string // Why bodies failed their schemas.
	MostAtOnce       int
}

// TakeTraffic returns the traffic since it was last called.
func (s *Server) TakeTraffic() Traffic {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	traffic := Traffic{Requests: s.requests, Invalid: s.invalid, MostAtOnce: s.peak}
	for _, request := range s.requests {
		if request.IsWrite() {
			traffic.Writes = append(traffic.Writes, request)
		}
	}
	s.requests, s.invalid, s.peak = nil, nil, 0
	return traffic
}

func (s *Server) isFrom(version string) bool { return s.Version >= version }

func text(value any) string    { typed, _ := value.(string); return typed }
func number(value any) float64 { typed, _ := value.(float64); return typed }
func items(value any) []any    { typed, _ := value.([]any); return typed }
func object(value any) Object  { typed, _ := value.(Object); return typed }

// convert copies a value by way of JSON.
func convert[T any](value any) (copied T) {
	encoded, err := json.Marshal(value)
	expect(err == nil && json.Unmarshal(encoded, &copied) == nil, "unreadable body")
	return copied
}
