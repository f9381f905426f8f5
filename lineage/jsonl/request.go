package jsonl

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// usualStatement is a size in bytes that most SQL stays under.
const usualStatement = 4 << 10

type request struct {
	ID             json.RawMessage     `json:"id"`
	Dialect        string              `json:"dialect"`
	SQL            string              `json:"sql"`
	DefaultCatalog string              `json:"default_catalog"`
	DefaultSchema  string              `json:"default_schema"`
	Schema         map[string][]string `json:"schema"`
}

// decode reads the usual request, made of strings, in one pass. It leaves all
// others to encoding/json, which takes about as long as the analysis itself.
func (r *request) decode(line []byte) error {
	if utf8.Valid(line) && r.decodeUsual(string(line)) {
		return nil
	}
	*r = request{}
	return json.Unmarshal(line, r)
}

func (r *request) decodeUsual(line string) bool {
	c := cursor{rest: line}
	c.members(func(key string) {
		switch key {
		case "id":
			c.skipSpace()
			start := c.rest
			c.text()
			r.ID = json.RawMessage(start[:len(start)-len(c.rest)])
		case "dialect":
			r.Dialect = c.text()
		case "sql":
			r.SQL = c.text()
		case "default_catalog":
			r.DefaultCatalog = c.text()
		case "default_schema":
			r.DefaultSchema = c.text()
		case "source": // The name of a benchmark's part.
			c.text()
		case "schema":
			if r.Schema == nil {
				r.Schema = map[string][]string{}
			}
			c.members(func(table string) { r.Schema[table] = c.texts() })
		default:
			c.failed = true
		}
	})
	c.skipSpace()
	return !c.failed && c.rest == ""
}

// cursor reads JSON until it meets something that it doesn't expect.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) skipSpace() {
	for c.rest != "" && (c.rest[0] == ' ' || c.rest[0] == '\n' || c.rest[0] == '\r' || c.rest[0] == '\t') {
		c.rest = c.rest[1:]
	}
}

func (c *cursor) accept(mark byte) bool {
	c.skipSpace()
	if c.failed || c.rest == "" || c.rest[0] != mark {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) expect(mark byte) { c.failed = !c.accept(mark) }

func (c *cursor) sequence(opening, closing byte, item func()) {
	if c.expect(opening); c.accept(closing) {
		return
	}
	for more := !c.failed; more; more = c.accept(',') {
		item()
	}
	c.expect(closing)
}

func (c *cursor) members(value func(key string)) {
	c.sequence('{', '}', func() {
		key := c.text()
		c.expect(':')
		value(key)
	})
}

func (c *cursor) texts() []string {
	list, _, _ := strings.Cut(c.rest, "]")
	texts := make([]string, 0, strings.Count(list, ",")+1)
	c.sequence('[', ']', func() { texts = append(texts, c.text()) })
	return texts
}

func (c *cursor) text() string {
	if c.expect('"'); c.failed {
		return ""
	}
	var unescaped strings.Builder
	rest, start := c.rest, 0
	for i := 0; i < len(rest) && rest[i] >= ' '; i++ {
		switch rest[i] {
		case '"':
			c.rest = rest[i+1:]
			if start == 0 {
				return rest[:i]
			}
			unescaped.WriteString(rest[start:i])
			return unescaped.String()
		case '\\':
			escape := -1
			if i+1 < len(rest) {
				escape = strings.IndexByte(`nt"r\/`, rest[i+1])
			}
			if escape < 0 {
				c.failed = true
				return ""
			}
			if start == 0 {
				unescaped.Grow(min(len(rest), usualStatement))
			}
			unescaped.WriteString(rest[start:i])
			unescaped.WriteByte("\n\t\"\r\\/"[escape])
			i++
			start = i + 1
		}
	}
	c.failed = true
	return ""
}
