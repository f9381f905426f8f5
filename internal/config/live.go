package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Live is a source's connection to its engine.
type Live struct {
	Fetch   []string      // The keys of the feeds that come from it.
	Since   time.Time     // The first month to fetch; zero for the one before the first run.
	Timeout time.Duration // Of one try at one feed.
	Retries int

	// Where BigQuery's views are.
	Projects, Locations []string
	BillingTable        string

	settings, secrets map[string]*Secret
}

// liveKeys says what each engine's `live` holds.
var liveKeys = map[string]struct {
	required, optional []string
	secrets            []string
	signIns            []string // One of these secrets is needed.
	usual, onRequest   []string // Feeds.
}{
	BigQuery: {
		optional: []string{"url"},
		secrets:  []string{"credentials", "token"}, signIns: []string{"credentials", "token"},
		usual: []string{"queries", "bill", "columns"},
	},
	Databricks: {
		required: []string{"url", "http_path"}, optional: []string{"client_id"},
		secrets: []string{"token", "client_secret"}, signIns: []string{"token", "client_secret"},
		usual: []string{"queries", "usage", "prices", "table_lineage", "column_lineage", "columns"},
	},
	Postgres: {
		secrets: []string{"url", "password"}, signIns: []string{"url"},
		usual: []string{"statistics", "columns"},
	},
	Snowflake: {
		required: []string{"account", "user"}, optional: []string{"warehouse", "role", "url"},
		secrets: []string{"private_key", "passphrase", "token", "oauth_token"}, signIns: []string{"private_key", "token", "oauth_token"},
		usual: []string{"queries", "metering", "bill", "columns"}, onRequest: []string{"attribution", "access_history"},
	},
	// Only metrics are asked of Trino, which may take a user's word for who they are.
	Trino: {required: []string{"url", "user"}, optional: []string{"certificate"}, secrets: []string{"password", "token"}},
}

// Fetches reports whether a feed comes from the connection. A source without one has a nil Live.
func (l *Live) Fetches(key string) bool { return l != nil && slices.Contains(l.Fetch, key) }

// Reveal looks up the connection's values, by their keys, and says which of them must not be shown.
func (l *Live) Reveal() (values map[string]string, hidden []string, err error) {
	values = map[string]string{}
	for _, group := range []map[string]*Secret{l.settings, l.secrets} {
		for _, key := range slices.Sorted(maps.Keys(group)) {
			if values[key], err = group[key].Reveal(); err != nil {
				return nil, nil, err
			}
			if values[key] == "" && group[key].IsSet() {
				return nil, nil, &Error{Cause: "`" + key + "` is empty"}
			}
			if values[key] != "" && l.secrets[key] != nil {
				hidden = append(hidden, values[key])
			}
		}
	}
	return values, hidden, nil
}

// Has reports whether a feed comes from files or from the connection.
func (s Source) Has(key string) bool { return len(s.Files[key]) > 0 || s.Live.Fetches(key) }

// live is read after the source's other keys, on which its defaults depend.
func (r *reader) live(s Source, node *yaml.Node) *Live {
	engine := liveKeys[s.Engine]
	l := &Live{Timeout: 30 * time.Minute, Retries: 2, settings: map[string]*Secret{}, secrets: map[string]*Secret{}}
	known := keys{
		"since":   into(&l.Since, r.month),
		"timeout": into(&l.Timeout, r.liveTimeout),
		"retries": into(&l.Retries, r.liveRetries),
		"fetch": func(list *yaml.Node) {
			for _, item := range items(list) {
				l.Fetch = append(l.Fetch, r.oneOf(item, "feed", slices.Concat(engine.usual, engine.onRequest)))
			}
		},
	}
	for _, key := range slices.Concat(engine.required, engine.optional) {
		known[key] = func(node *yaml.Node) { l.settings[key] = new(r.secret(node)) }
	}
	for _, key := range engine.secrets {
		l.secrets[key] = &Secret{}
		r.addSecret(known, key, l.secrets[key])
	}
	if s.Engine == BigQuery {
		known["projects"] = into(&l.Projects, r.bigQueryNames)
		known["locations"] = into(&l.Locations, r.bigQueryNames)
		known["billing_table"] = into(&l.BillingTable, r.bigQueryName)
	}
	where := "source " + s.Name + ": `live`"
	r.read(node, where+": ", known)

	if l.Fetch == nil {
		l.Fetch = slices.DeleteFunc(slices.Clone(engine.usual), func(key string) bool {
			isBill := key == "bill" || key == "usage" || key == "prices"
			return isBill && (s.Has("focus") || s.Engine == BigQuery && l.BillingTable == "")
		})
	}
	need := func(key string, isThere bool) {
		if !isThere {
			r.fail(node, "%s needs `%s`", where, key)
		}
	}
	for _, key := range engine.required {
		need(key, l.settings[key] != nil)
	}
	if given := slices.DeleteFunc(slices.Clone(engine.signIns), func(key string) bool { return !l.secrets[key].IsSet() }); len(given) > 1 {
		r.fail(node, "%s has both `%s` and `%s`: keep one", where, given[0], given[1])
	} else {
		need(strings.Join(engine.signIns, "` or `"), len(given) == 1 || engine.signIns == nil)
		need("client_id", l.settings["client_id"] != nil || !slices.Contains(given, "client_secret"))
	}
	if s.Engine == BigQuery {
		need("projects", len(l.Projects) > 0)
		need("locations", len(l.Locations) > 0)
		need("billing_table", l.BillingTable != "" || !l.Fetches("bill"))
	}
	return l
}

// ParseMonth reads a month, or a date in it, and returns its first day.
func ParseMonth(text string) (time.Time, bool) {
	if len(text) == len("2006-01") {
		text += "-01"
	}
	day, err := time.Parse(time.DateOnly, text)
	return day.AddDate(0, 0, 1-day.Day()), err == nil && day.Year() >= 2000 && day.Year() < 2100
}

func (r *reader) month(node *yaml.Node) time.Time {
	month, ok := ParseMonth(r.text(node))
	if !ok {
		r.fail(node, "%q is not a month such as 2026-03", node.Value)
	}
	return month
}

func (r *reader) liveTimeout(node *yaml.Node) time.Duration {
	timeout, err := time.ParseDuration(r.text(node))
	if err != nil || timeout <= 0 {
		r.fail(node, "%q is not a time such as 90s or 30m", node.Value)
	}
	return timeout
}

func (r *reader) liveRetries(node *yaml.Node) int {
	retries, err := strconv.Atoi(r.text(node))
	if err != nil || retries < 0 || retries > 10 {
		r.fail(node, "%q is not a number from 0 to 10", node.Value)
	}
	return retries
}

// These names go into SQL, between backticks.
var bigQueryLetters = regexp.MustCompile(`^[\w.:-]+$`)

func (r *reader) bigQueryName(node *yaml.Node) string {
	name := r.text(node)
	if !bigQueryLetters.MatchString(name) {
		r.fail(node, "%q is not a name in BigQuery: use letters, digits and _ - . :", cmp.Or(name, node.Value))
	}
	return name
}

func (r *reader) bigQueryNames(node *yaml.Node) (names []string) {
	for _, item := range items(node) {
		if name := strings.ToLower(r.bigQueryName(item)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
