package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"tributary/lineage"
)

// defaults complete the names in a statement.
type defaults struct {
	database string
	path     string // Schemas, joined by pathSeparator so that defaults can key a map.
}

const pathSeparator = "\x00"

func (d defaults) firstSchema() string {
	first, _, _ := strings.Cut(d.path, pathSeparator)
	return first
}

// session is what a database session remembers between statements.
type session struct {
	used  defaults              // Set by USE or search_path.
	temps map[string]*temporary // By the name that finds them.
	byID  map[string]*temporary
}

// temporary is a temporary table or view.
type temporary struct {
	key, id string
	known   *knowledge
	holds   *holding
}

func (s *session) isEmpty() bool { return s.used == defaults{} && len(s.temps) == 0 }

func (s *session) add(t *temporary) {
	if s.temps == nil {
		s.temps, s.byID = map[string]*temporary{}, map[string]*temporary{}
	}
	if old := s.temps[t.key]; old != nil {
		s.remove(old)
	}
	s.temps[t.key], s.byID[t.id] = t, t
}

func (s *session) remove(t *temporary) {
	delete(s.temps, t.key)
	delete(s.byID, t.id)
}

// holdingOf is nil for lasting tables, and empty for a temporary one whose
// making was not seen.
func (s *session) holdingOf(table string) *holding {
	if !isTemporary(table) {
		return nil
	}
	if t := s.byID[table]; t != nil && t.holds != nil {
		return t.holds
	}
	return &holding{}
}

// defaultsAt returns the defaults in force as an event starts. What the engine
// reports wins over what the session remembers.
func defaultsAt(e *Event, used defaults) defaults {
	s := e.Source
	database := s.storedPart(e.Database)
	if database != "" && used.database != "" && database != used.database {
		used.path = ""
	}
	return defaults{
		database: cmp.Or(database, used.database, s.configured(s.Database)),
		path:     cmp.Or(s.storedPart(e.Schema), used.path, s.configured(s.Schema)),
	}
}

// use applies USE, SET search_path or DISCARD to the rest of the script and the session.
func (r *run) use(u *lineage.Use) {
	r.isPrivate = true
	if u.DropsTemporary {
		r.session.temps, r.session.byID = nil, nil
	}
	used := &r.session.used
	if u.Database != "" {
		used.database = strings.Clone(u.Database)
		r.defaults.database = used.database
		if home := r.habits.homeSchema; home != "" {
			used.path, r.defaults.path = home, home
		}
	}
	if u.SearchPath == nil {
		return
	}
	var path []string
	for _, schema := range u.SearchPath {
		if schema != "" && unquote(schema) != "$user" && !r.isTempSchema(schema) {
			path = append(path, schema)
		}
	}
	used.path = strings.Clone(strings.Join(path, pathSeparator))
	r.defaults.path = cmp.Or(used.path, r.source.configured(r.source.Schema))
}

// sessionTag tells one session's temporary tables from another's. It depends on
// the event alone, so every replay that holds the event agrees on it.
func sessionTag(e *Event) string {
	identity := e.Session
	if identity == "" {
		identity = "\x00" + strconv.FormatInt(e.At.UnixMicro(), 10) + "\x00" + e.SQL
	}
	sum := sha256.Sum256([]byte(e.Source.Name + "\x00" + identity))
	return hex.EncodeToString(sum[:6])
}
