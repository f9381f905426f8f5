package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tributary/internal/duck"
	"tributary/lineage"
)

// piece is a token, or a pair of parentheses with what they hold.
type piece struct {
	class   lineage.TokenClass
	text    string
	isGroup bool
	inner   []piece
}

func (p piece) isName() bool { return p.class == lineage.Word || p.class == lineage.QuotedName }

func (p piece) is(words ...string) bool {
	return !p.isGroup && slices.Contains(words, strings.ToLower(p.text))
}

// translator respells a query for DuckDB. It knows the functions whose meaning it can keep, and refuses the rest:
// a rule that can't run blocks a tag, where one that ran with another meaning could let bad rows by.
type translator struct {
	dialect *lineage.Dialect
	now     time.Time
	isOwn   func(name []string) bool
	ctes    map[string]bool // Those so far, which hide a table of the same name.
	err     error
}

// translate takes a query that has been parsed, so its parentheses match.
func translate(query string, dialect *lineage.Dialect, now time.Time, isOwn func([]string) bool) (string, error) {
	open := [][]piece{nil}
	for class, text := range dialect.Tokens(query) {
		switch last := len(open) - 1; {
		case text == "(":
			open = append(open, nil)
		case text == ")" && last > 0:
			open = append(open[:last-1], append(open[last-1], piece{isGroup: true, inner: open[last]}))
		case text != ";":
			open[last] = append(open[last], piece{class: class, text: text})
		}
	}
	t := &translator{dialect: dialect, now: now.UTC(), isOwn: isOwn, ctes: map[string]bool{}}
	translated := t.sequence(open[0])
	return translated, t.err
}

func (t *translator) refuse(what string) string {
	if t.err == nil {
		t.err = refusal(fmt.Sprintf("%s of %s can't be run here", what, t.dialect.Name))
	}
	return ""
}

func (t *translator) in(dialects ...*lineage.Dialect) bool {
	return slices.Contains(dialects, t.dialect)
}

func at(pieces []piece, i int) piece {
	if i < 0 || i >= len(pieces) {
		return piece{}
	}
	return pieces[i]
}

// beforeGroup are the words that parentheses may follow without being a call.
var beforeGroup = strings.Fields(`select from where and or not in exists on join as by having when then else case between like ilike over filter
	using union all except intersect distinct any some values with lateral qualify is limit group sets rollup cube interval`)

func (t *translator) sequence(pieces []piece) string {
	if t.err != nil {
		return ""
	}
	var (
		out     []string
		isFrom  bool // In a FROM clause.
		isQuery bool // FROM is no part of EXTRACT or the like.
	)
	for i := 0; i < len(pieces); i++ {
		p, before, next := pieces[i], at(pieces, i-1), at(pieces, i+1)
		isQuery = isQuery || p.is("select")
		if p.is("from") && isQuery && !before.is("distinct") || p.is("join") {
			isFrom = true
		} else if p.is("select", "where", "group", "having", "order", "qualify", "window") {
			isFrom = false
		}
		var text string
		switch {
		case p.isGroup:
			text = "(" + t.sequence(p.inner) + ")"
			if name := at(pieces, i-2); before.is("as") && name.isName() {
				t.ctes[strings.ToLower(t.unquote(name.text))] = true
			}
		case p.isName() && isFrom && before.is("from", "join", ",") && !p.is("lateral", "unnest"):
			text, i = t.table(pieces, i)
		case p.class == lineage.QuotedName:
			text = duck.Identifier(t.unquote(p.text))
		case p.class == lineage.Text:
			text = duck.Literal(t.decode(p.text))
		case before.is("::"):
			end := i + 1
			if next.isGroup {
				end++
			}
			text, i = t.typeName(pieces[i:end]), end-1
		case p.is("like", "ilike") && next.class == lineage.Text && !at(pieces, i+2).is("escape", "||") && t.in(lineage.Postgres, lineage.BigQuery, lineage.Databricks):
			text, i = p.text+" "+duck.Literal(t.decode(next.text))+` escape '\'`, i+1
		case p.is("~", "~*", "!~", "!~*") && t.in(lineage.Postgres), p.is("rlike", "regexp") && !next.isGroup:
			text, i = t.match(p, next, at(pieces, i+2)), i+1
		case p.class == lineage.Word && !before.is(".") && t.clock(p.text) != "" && (next.isGroup || strings.HasPrefix(strings.ToLower(p.text), "current_") || p.is("localtimestamp")):
			if text = t.clock(p.text); next.isGroup {
				i++
			}
		case p.class == lineage.Word && next.isGroup && !p.is(beforeGroup...) && !before.is("as") && !before.isGroup && !at(pieces, i+2).isCTEBody(at(pieces, i+3)):
			text, i = t.call(strings.ToLower(p.text), next.inner), i+1
		case p.is("current_time", "localtime"), p.is("similar") && next.is("to") && !t.in(lineage.DuckDB),
			p.is("[", "^", ":") && t.in(lineage.BigQuery, lineage.Snowflake, lineage.Databricks),
			p.class == lineage.Number && !plainNumber.MatchString(p.text):
			t.refuse("the syntax " + map[bool]string{false: strings.ToUpper(p.text), true: "of a number"}[p.class == lineage.Number])
		case p.is("<=>") && t.in(lineage.Databricks):
			text = "is not distinct from"
		default:
			text = p.text
		}
		out = append(out, text)
	}
	joined := strings.Join(out, " ")
	if len(joined) > longestQuery {
		return t.refuse("so long a query")
	}
	return joined
}

// longestQuery stops nested calls, some of which repeat their arguments, from doubling the text at each level.
const longestQuery = 1 << 20

var plainNumber = regexp.MustCompile(`^[\d_.]+([eE][-+]?\d+)?$`)

func (p piece) isCTEBody(next piece) bool { return p.is("as") && next.isGroup }

// afterTable are the words that show a table to have no alias.
var afterTable = strings.Fields("where group having order limit qualify window union except intersect minus join inner left right full cross natural on using fetch offset")

// table respells the name that starts at pieces[i], and returns its last position.
func (t *translator) table(pieces []piece, start int) (string, int) {
	var name string
	end := start
	for ; ; end += 2 {
		if name += t.unquote(pieces[end].text); !at(pieces, end+1).is(".", "-") || end+2 >= len(pieces) {
			break
		}
		name += pieces[end+1].text
	}
	parts, next := strings.Split(name, "."), at(pieces, end+1)
	switch isCTE := len(parts) == 1 && t.ctes[strings.ToLower(name)]; {
	case isCTE || !t.isOwn(parts):
		for i, part := range parts {
			parts[i] = duck.Identifier(part)
		}
		return strings.Join(parts, "."), end
	case next.isName() && !next.is(afterTable...):
		return tableView, end
	default:
		return tableView + " as " + duck.Identifier(parts[len(parts)-1]), end
	}
}

func (t *translator) unquote(name string) string {
	if quote := name[:1]; len(name) > 1 && (quote == `"` || quote == "`") {
		return strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote)
	}
	return name
}

var escape = regexp.MustCompile(`(?s)\\(u[0-9a-fA-F]{4}|.)|''`)

// decode returns the value of a string as the dialect reads it.
func (t *translator) decode(written string) string {
	if strings.HasPrefix(written, "$") {
		tag := strings.IndexByte(written[1:], '$') + 2
		return written[tag : len(written)-tag]
	}
	start := strings.IndexAny(written, `'"`)
	if start < 0 || !slices.Contains([]string{"", "r", "e", "n"}, strings.ToLower(written[:start])) {
		return t.refuse("a kind of string")
	}
	prefix, quotes := strings.ToLower(written[:start]), 1
	if t.in(lineage.BigQuery) && len(written)-start >= 6 && strings.Count(written[start:start+3], written[start:start+1]) == 3 {
		quotes = 3
	}
	body := written[start+quotes : len(written)-quotes]
	switch {
	case prefix == "r":
		return body
	case prefix != "e" && !t.in(lineage.BigQuery, lineage.Snowflake, lineage.Databricks):
		return strings.ReplaceAll(body, "''", "'")
	}
	return escape.ReplaceAllStringFunc(body, func(sequence string) string {
		switch letter := sequence[1:2]; {
		case sequence == "''" && written[start] == '"', strings.ContainsAny(letter, "%_") && t.in(lineage.Databricks):
			return sequence
		case strings.ContainsAny(letter, "ntrb") || len(sequence) == len(`\u0000`):
			value, _ := strconv.Unquote(`"` + sequence + `"`)
			return value
		case strings.ContainsAny(letter, "01234567xU"):
			return t.refuse("an escape by number")
		default:
			return sequence[1:]
		}
	})
}

// match respells an operator for regular expressions. DuckDB's own must match the whole text, as only Snowflake's does.
func (t *translator) match(operator, pattern, after piece) string {
	if pattern.class != lineage.Text || after.is("||", "::") {
		return t.refuse(strings.ToUpper(operator.text) + " with a computed pattern")
	}
	expression := t.decode(pattern.text)
	if !t.in(lineage.Snowflake) {
		expression = "(?s:.*)(?:" + expression + ")(?s:.*)"
	}
	if strings.HasSuffix(operator.text, "*") {
		expression = "(?i)" + expression
	}
	return map[bool]string{true: "not "}[operator.text[0] == '!'] + "similar to " + duck.Literal(expression)
}

// clock writes the time of the check into the query, which also makes it a new measure whenever that changes.
func (t *translator) clock(function string) string {
	moment := duck.Literal(t.now.Format(time.DateTime))
	switch strings.ToLower(function) {
	case "current_date", "today", "curdate":
		return "cast(" + duck.Literal(t.now.Format(time.DateOnly)) + " as date)"
	case "current_timestamp", "now", "getdate", "get_current_timestamp", "transaction_timestamp":
		return "cast(" + moment + " as timestamptz)"
	case "localtimestamp", "current_datetime", "sysdate":
		return "cast(" + moment + " as timestamp)"
	}
	return ""
}
