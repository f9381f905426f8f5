// Package standin is an Iceberg REST catalog on loopback, for tests.
package standin

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite" // The catalog's driver.
)

// Options are all optional.
type Options struct {
	Warehouse string            // Where tables go; by default a temporary folder.
	Storage   map[string]string // How the server itself reaches the warehouse.
	Vended    map[string]string // Storage properties that come with each table.

	ClientID, ClientSecret string        // With these, every request needs a token.
	TokenLife              time.Duration // An hour by default.

	PageSize int // The most names in one reply.
	NoETags  bool
}

// Server is a running catalog.
type Server struct {
	Options
	URL string

	t       testing.TB
	catalog *sqlcatalog.Catalog
	routes  *http.ServeMux
	commits sync.Mutex // Held from checking a commit's requirements until it is stored.

	mu     sync.Mutex
	hook   Hook
	tokens map[string]time.Time // When each expires.
}

// Start runs a catalog until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	dir := t.TempDir()
	options.Warehouse = cmp.Or(options.Warehouse, "file://"+filepath.Join(dir, "warehouse"))
	options.TokenLife = cmp.Or(options.TokenLife, time.Hour)
	file := (&url.URL{Path: filepath.Join(dir, "catalog.db")}).EscapedPath()
	db, err := sql.Open("sqlite", "file:"+file+"?_pragma=busy_timeout(30000)&_pragma=journal_mode(wal)&_pragma=synchronous(off)&_txlock=immediate")
	require.NoError(t, err)
	properties := iceberg.Properties{"warehouse": options.Warehouse}
	maps.Copy(properties, options.Storage)
	s := &Server{Options: options, t: t, tokens: map[string]time.Time{}}
	s.catalog, err = sqlcatalog.NewCatalog("standin", db, sqlcatalog.SQLite, properties)
	require.NoError(t, err)
	s.routes = s.newRoutes()
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		server.Close()
		require.NoError(t, db.Close())
	})
	return s
}

// Fault is what becomes of a request. The zero value lets it through.
type Fault struct {
	Status int  // Answer with this.
	Drop   bool // Close the connection without an answer.
	After  bool // The request takes effect first.
}

// Hook sees every request before it is served, several at once. It may block.
type Hook func(*http.Request) Fault

// Intercept replaces the hook; nil removes it.
func (s *Server) Intercept(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// IsCommit reports whether a request commits to a table, and to which.
func IsCommit(r *http.Request) (table string, ok bool) {
	if r.Method != http.MethodPost || r.Pattern != http.MethodPost+" "+tablePath {
		return "", false
	}
	return dotted(tableOf(r)), true
}

// IsLoad reports whether a request loads a table, and which.
func IsLoad(r *http.Request) (table string, ok bool) {
	if r.Method != http.MethodGet || r.Pattern != http.MethodGet+" "+tablePath {
		return "", false
	}
	return dotted(tableOf(r)), true
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// handler returns the body of a reply, or nil for none.
type handler func(header http.Header, r *http.Request) (any, error)

func (s *Server) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		hook := s.hook
		s.mu.Unlock()
		var fault Fault
		if hook != nil {
			fault = hook(r)
		}
		var (
			body any
			err  error
		)
		if fault.After || fault == (Fault{}) {
			body, err = handle(w.Header(), r)
		}
		if fault.Drop {
			panic(http.ErrAbortHandler)
		}
		if fault.Status != 0 {
			err = refusal{fault.Status, "InjectedFault", http.StatusText(fault.Status)}
		}
		reply(w, body, err)
	}
}

func reply(w http.ResponseWriter, body any, err error) {
	status := http.StatusOK
	if err != nil {
		refused := refusalOf(err)
		status, body = refused.Code, map[string]any{"error": refused}
	} else if body == nil {
		status = http.StatusNoContent
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Refused where the status has no body, or the client has gone.
}

type refusal struct {
	Code    int    `json:"code"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (r refusal) Error() string { return r.Message }

func refusalOf(err error) refusal {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	for known, refused := range map[error]refusal{
		catalog.ErrNoSuchTable:            {Code: http.StatusNotFound, Type: "NoSuchTableException"},
		catalog.ErrNoSuchNamespace:        {Code: http.StatusNotFound, Type: "NoSuchNamespaceException"},
		catalog.ErrTableAlreadyExists:     {Code: http.StatusConflict, Type: "AlreadyExistsException"},
		catalog.ErrNamespaceAlreadyExists: {Code: http.StatusConflict, Type: "AlreadyExistsException"},
		catalog.ErrNamespaceNotEmpty:      {Code: http.StatusConflict, Type: "NamespaceNotEmptyException"},
	} {
		if errors.Is(err, known) {
			refused.Message = err.Error()
			return refused
		}
	}
	return refusal{http.StatusBadRequest, "BadRequestException", err.Error()}
}
