package history_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage"
	"tributary/lineage/history"
)

var (
	rewrite = flag.Bool("rewrite", false, "replace the expectations in testdata")
	epoch   = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
)

// TestCases runs the files in testdata. Blank lines part the cases, and each has
// comments, a command, its input, "----" and the expected output:
//
//	replay DIALECT [source=] [database=] [schema=] [mount=LEAD:REPLACEMENT] [learned]
//	declare TABLE COLUMN,... [at=DURATION]
//	DURATION [session=] [database=] [schema=] [reads=] [writes=] [edge=FROM>TO] [connector] | SQL
//
// The input of analyze, which has the same options, is declare lines and a script.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			var rewritten []string
			for block := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
				input, want, _ := strings.Cut(block, "\n----")
				got := runCase(t, input)
				rewritten = append(rewritten, strings.TrimSpace(input+"\n----\n"+got)+"\n")
				if !*rewrite {
					assert.Equal(t, strings.TrimSpace(want), got, input)
				}
			}
			if *rewrite {
				require.NoError(t, os.WriteFile(path, []byte(strings.Join(rewritten, "\n")), 0o600))
			}
		})
	}
}

type options map[string][]string

func parseOptions(words []string) options {
	o := options{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		o[key] = append(o[key], strings.Split(value, ",")...)
	}
	return o
}

func (o options) one(key string) string { return strings.Join(o[key], ",") }

func after(t *testing.T, duration string) time.Time {
	d, err := time.ParseDuration(duration)
	require.NoError(t, err)
	return epoch.Add(d)
}

func runCase(t *testing.T, input string) string {
	var command, lines []string
	var declared []history.Schema
	for line := range strings.SplitSeq(input, "\n") {
		switch words := strings.Fields(line); {
		case words[0] == "#":
		case command == nil:
			command = words
		case words[0] == "declare":
			schema := history.Schema{Table: words[1], Columns: strings.Split(words[2], ",")}
			if at := parseOptions(words[3:]).one("at"); at != "" {
				schema.At = after(t, at)
			}
			declared = append(declared, schema)
		default:
			lines = append(lines, line)
		}
	}
	dialect, ok := lineage.DialectNamed(command[1])
	require.True(t, ok, command[1])
	o := parseOptions(command[2:])
	source := &history.Source{
		Name: o.one("source"), Dialect: dialect, Database: o.one("database"), Schema: o.one("schema"),
		Mounts: map[string]string{},
	}
	for _, mount := range o["mount"] {
		lead, replacement, _ := strings.Cut(mount, ":")
		source.Mounts[lead] = replacement
	}
	if command[0] == "analyze" {
		return analyzeCase(strings.Join(lines, "\n"), source, declared)
	}

	replay := history.NewReplay(nil, declared)
	shapes := shapes{}
	for _, line := range lines {
		e := parseEvent(t, line)
		e.Source, e.Shape = source, shapes.of(e.SQL)
		replay.Add(e)
	}
	outcome := replay.Finish()
	require.Len(t, outcome.EffectOf, len(lines))
	var out report
	for i, index := range outcome.EffectOf {
		out.effect(fmt.Sprint(i+1, " "), &outcome.Effects[index], o["columns"] != nil)
	}
	if o["learned"] != nil {
		for _, s := range outcome.Learned {
			out.add("learned", s.At.Sub(epoch), s.Table, s.Kind, s.Columns, s.Refreshes)
		}
	}
	return strings.Join(out, "\n")
}

type shapes map[string]int64

func (s shapes) of(sql string) int64 {
	if s[sql] == 0 {
		s[sql] = int64(len(s) + 1)
	}
	return s[sql]
}

func parseEvent(t *testing.T, line string) history.Event {
	head, sql, _ := strings.Cut(line, "|")
	words := strings.Fields(head)
	o := parseOptions(words[1:])
	e := history.Event{
		At: after(t, words[0]), SQL: strings.TrimSpace(sql), ReadsNothing: o["connector"] != nil,
		Session: o.one("session"), Database: o.one("database"), Schema: o.one("schema"),
	}
	if o["reads"] == nil && o["writes"] == nil {
		return e
	}
	e.Record = &history.Record{}
	for _, name := range o["reads"] {
		e.Record.Reads = append(e.Record.Reads, strings.Split(name, "."))
	}
	for _, name := range o["writes"] {
		e.Record.Writes = append(e.Record.Writes, strings.Split(name, "."))
	}
	for _, edge := range o["edge"] {
		left, right, _ := strings.Cut(edge, ">")
		from, to := strings.Split(left, "."), strings.Split(right, ".")
		e.Record.Edges = append(e.Record.Edges, history.RecordedEdge{
			From: from[:len(from)-1], FromColumn: from[len(from)-1], To: to[:len(to)-1], ToColumn: to[len(to)-1],
		})
	}
	return e
}

func analyzeCase(sql string, source *history.Source, declared []history.Schema) string {
	schemas := map[string][]string{}
	for _, s := range declared {
		schemas[s.Table] = s.Columns
	}
	analysis, err := history.Analyze(sql, source, schemas)
	if err != nil {
		return "error"
	}
	var out report
	out.list("reads", analysis.Reads)
	out.list("writes", analysis.Writes)
	for _, e := range analysis.Edges {
		out.add(spellEdge(e))
	}
	if len(analysis.Unresolved) > 0 {
		out.add("unresolved")
	}
	return strings.Join(out, "\n")
}

type report []string

func (r *report) add(words ...any) {
	*r = append(*r, strings.Join(strings.Fields(fmt.Sprintln(words...)), " "))
}

func (r *report) list(label string, names []string) {
	if len(names) > 0 {
		r.add(label, strings.Join(names, ", "))
	}
}

func (r *report) effect(prefix string, e *history.Effect, withColumns bool) {
	witnesses := [...]string{"(none)", "", "(record)", "(both)"}
	if e.Status != history.Resolved {
		r.add(prefix, e.Status)
	}
	r.list(prefix+"reads", e.Reads)
	r.list(prefix+"writes", e.Writes)
	r.list(prefix+"beneath", e.Beneath)
	r.list(prefix+"through", e.Through)
	for _, l := range e.Links {
		r.add(prefix, l.From, "=>", l.To, witnesses[l.Evidence])
	}
	for _, edge := range e.Edges {
		r.add(prefix, spellEdge(edge.Edge), witnesses[edge.Evidence])
	}
	for _, c := range e.Columns {
		if withColumns {
			r.add(prefix, "uses", c.Table+"."+c.Name)
		}
	}
	for _, d := range e.Defines {
		if d.IsView {
			r.add(prefix, "view", d.Table, d.Reads)
		} else {
			r.add(prefix, "table", d.Table)
		}
	}
}

func spellEdge(e lineage.Edge) string {
	return fmt.Sprintf("%s.%s -> %s %s", e.From.Table, e.From.Name, strings.TrimPrefix(e.To.Table+"."+e.To.Name, "."), e.Role)
}

func TestTableName(t *testing.T) {
	mounts := map[string]string{"lake": "lakehouse", "DW.Shared": "partner.db", "dw.shared.x": "special", "pg": "firat_pg.dwh"}
	for _, c := range []struct {
		dialect          *lineage.Dialect
		database, schema string
		name, want       string
	}{
		{lineage.Snowflake, "DW", "stg", "t", "src.dw.stg.t"},
		{lineage.Snowflake, "dw", "", "t", "src.dw.t"},
		{lineage.Snowflake, "", "stg", "dw..t", "src.dw.public.t"},
		{lineage.Snowflake, "", "", `lake."a".Mixed`, "lakehouse.a.mixed"},
		{lineage.Snowflake, "dw", "", "shared.t", "partner.db.t"},
		{lineage.Snowflake, "dw", "", "shared.x", "special"},
		{lineage.Trino, "", "", "lakeside.a.t", "src.lakeside.a.t"},
		{lineage.Trino, "", "", "pg.stg.t", "firat_pg.dwh.stg.t"},
		{lineage.Postgres, "dwh", "", "t", "src.dwh.public.t"},
		{lineage.Databricks, "main", "", "t", "src.main.default.t"},
		{lineage.BigQuery, "p", "", "Mart.INFORMATION_SCHEMA.TABLES", "src.p.Mart.INFORMATION_SCHEMA.TABLES"},
		{lineage.BigQuery, "", "", "My-Project.Mart.Sales", "src.my-project.Mart.Sales"},
	} {
		source := history.Source{Name: "src", Dialect: c.dialect, Database: c.database, Schema: c.schema, Mounts: mounts}
		assert.Equal(t, c.want, source.TableName(strings.Split(c.name, ".")), c.name)
	}
}
