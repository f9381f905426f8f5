package trino

import (
	"bytes"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tributary/ingest/export"
	"tributary/ingest/value"
)

// eventsAtOnce bounds the memory that large events take. Others wait their turn.
const eventsAtOnce = 8

// Receiver answers Trino's HTTP event listener. An empty token asks for none.
func Receiver(journal *Journal, token string, warnings *log.Logger) http.Handler {
	turns := make(chan struct{}, eventsAtOnce)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		status, err := http.StatusUnauthorized, errors.New("the token is missing or wrong")
		if token == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) == 1 {
			turns <- struct{}{}
			defer func() { <-turns }()
			status, err = receive(journal, http.MaxBytesReader(w, r.Body, export.MaxRowBytes))
		}
		if err != nil {
			warnings.Printf("refused an event from %s: %v", r.RemoteAddr, err)
			http.Error(w, err.Error(), status)
		}
	})
	return http.NewCrossOriginProtection().Handler(routes) // A web page can reach loopback too.
}

// receive chooses its status for Trino, which sends an event again after 408 and 5xx.
func receive(journal *Journal, body io.Reader) (status int, err error) {
	event, err := io.ReadAll(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, errTooLarge
	} else if err != nil {
		return http.StatusRequestTimeout, err
	}
	line, err := lineOf(event)
	if err != nil || line == nil {
		return http.StatusBadRequest, err
	}
	return http.StatusServiceUnavailable, journal.Append(line, time.Now())
}

var errTooLarge = fmt.Errorf("it is larger than %d MiB", export.MaxRowBytes>>20)

// lineOf returns what is kept of an event; of a split or a query's start, nothing.
// It refuses what a run would quarantine, so that no sender can stop the night.
func lineOf(event []byte) ([]byte, error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(event, &members) != nil || !utf8.Valid(event) {
		return nil, errors.New("it is not one JSON object in UTF-8")
	}
	state := gjson.GetBytes(members["metadata"], "queryState").Str
	if members["taskId"] != nil || members["endTime"] == nil && state != "" && !slices.Contains([]string{"FINISHED", "FAILED"}, state) {
		return nil, nil
	}
	for outer, member := range members {
		var inner map[string]json.RawMessage
		if json.Unmarshal(member, &inner) == nil && inner != nil {
			for _, path := range events.Discard {
				if key, ok := strings.CutPrefix(path, outer+"."); ok {
					delete(inner, key)
				}
			}
			members[outer] = compact(inner)
		}
	}
	line := compact(members)
	if len(line) >= export.MaxRowBytes {
		return nil, errTooLarge
	}
	return line, check(line)
}

// compact encodes members that have been decoded before, which can't fail. It ends in a line end.
func compact(members map[string]json.RawMessage) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(members)
	return text.Bytes()
}

func check(line []byte) error {
	for _, column := range events.Columns {
		text := strings.TrimSpace(gjson.GetBytes(line, column.Title()).String())
		if text == "" && column.Need != export.Optional {
			return fmt.Errorf("it has no %s", column.Title())
		}
		if text != "" && column.Kind.Parsed() {
			parsed, err := value.Append(nil, column.Kind, text, value.Style{DecimalMark: value.Point, Zone: "UTC"})
			if err != nil {
				return fmt.Errorf("its %s %w", column.Title(), err)
			}
			if bytes.HasPrefix(parsed, []byte("-")) {
				return fmt.Errorf("its %s is negative", column.Title())
			}
		}
	}
	return nil
}
