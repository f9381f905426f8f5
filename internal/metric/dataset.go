package metric

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tributary/internal/dialect"
	"tributary/lineage"
)

// Dataset is a table or a query.
type Dataset struct {
	Name        string
	Description string
	Table       string   // The source, if it is a table: dotted, without quotes, and in lower case where it had none.
	Query       string   // The source, if it is a query.
	Tables      []string // Table, or those that Query reads.

	line       int
	zone       string
	path       []lineage.Identifier
	query      *lineage.Query
	unreadable error
	primaryKey []string
	keys       [][]string
	fields     map[string]*formula
	inOrder    []*formula
	links      []*relationship // To the datasets of which it has many rows for one.
}

const namePart = "\"(?:[^\"]|\"\")+\"|`[^`]+`|[\\pL\\pN_$-]+"

var (
	namePartPattern = regexp.MustCompile(namePart)
	tablePattern    = regexp.MustCompile(`^(?:` + namePart + `)(?:\.(?:` + namePart + `))*$`)
	positionPattern = regexp.MustCompile(`#(\s|/\*|--|\d)`) // DuckDB's #3, which lineage takes for a constant.
	// Ossie doesn't say whose SQL a source is.
	sourceGrammars = []*lineage.Dialect{lineage.DuckDB, lineage.Trino, lineage.Snowflake, lineage.Databricks, lineage.BigQuery}
)

// setSource reads a table's name or a query, and returns it spelled one way.
func (s *Dataset) setSource(source string) string {
	if source = strings.TrimSpace(source); tablePattern.MatchString(source) {
		for _, part := range namePartPattern.FindAllString(source, -1) {
			switch inner := part[1:max(1, len(part)-1)]; part[0] {
			case '"':
				s.path = append(s.path, lineage.Identifier{Text: strings.ReplaceAll(inner, `""`, `"`), Quoted: true})
			case '`': // BigQuery quotes a whole path.
				for name := range strings.SplitSeq(inner, ".") {
					s.path = append(s.path, lineage.Identifier{Text: name, Quoted: true})
				}
			default:
				s.path = append(s.path, lineage.Identifier{Text: part})
			}
		}
		s.Table = strings.Join(namesOf(s.path, func(part lineage.Identifier) string {
			if part.Quoted {
				return part.Text
			}
			return strings.ToLower(part.Text)
		}), ".")
		s.Tables = []string{s.Table}
		return source
	}
	s.Query = source
	for _, grammar := range sourceGrammars {
		query, err := lineage.ParseQuery(source, grammar)
		if err == nil {
			s.query, s.Tables, s.unreadable = query, query.Reads, nil
			return grammar.Normalize(source)
		}
		s.unreadable = cmp.Or(s.unreadable, fmt.Errorf("the source of dataset %s is neither a table nor one query: %w", s.Name, err))
	}
	return source
}

// SQL selects all of a dataset's source, for an engine to describe.
func (s *Dataset) SQL(d dialect.Dialect, bind Bind) (string, error) {
	relation, err := s.relation(d, bind)
	return "SELECT * FROM " + relation, err
}

// relation is the source as FROM takes it, under the dataset's name.
func (s *Dataset) relation(d dialect.Dialect, bind Bind) (sql string, err error) {
	switch {
	case s.unreadable != nil:
		return "", &Error{Reason: s.unreadable.Error()}
	case s.query != nil:
		sql, err = s.query.Rewrite(bind)
		sql = "(" + sql + ")"
	case bind != nil:
		sql, err = bind(s.Table)
	default:
		sql = strings.Join(namesOf(s.path, func(part lineage.Identifier) string { return spell(d, part) }), ".")
	}
	return sql + " AS " + s.alias(d), err
}

// alias differs from any column's name, which BigQuery would confuse with it.
func (s *Dataset) alias(d dialect.Dialect) string { return d.Name("_" + s.Name) }

func spell(d dialect.Dialect, name lineage.Identifier) string {
	if name.Quoted {
		return d.Quote(name.Text)
	}
	return d.Name(name.Text)
}

// sourcesOf traces one of the source's columns to tables.
func (s *Dataset) sourcesOf(column string) (sources []Source) {
	column = strings.ToLower(column)
	if s.query == nil {
		return []Source{{s.Table, column}}
	}
	for _, edge := range s.query.Edges {
		switch {
		case !edge.Role.Direct():
		case strings.EqualFold(edge.To.Name, column):
			sources = append(sources, Source{edge.From.Table, edge.From.Name})
		case edge.To.Name == "*" && edge.From.Name == "*" && !slices.Contains(s.query.Outputs, column):
			sources = append(sources, Source{edge.From.Table, column})
		case edge.To.Name == "*" && edge.From.Name != "*":
			sources = append(sources, Source{edge.From.Table, edge.From.Name})
		}
	}
	if len(s.query.Unresolved) > 0 || s.query.Opaque || positionPattern.MatchString(s.Query) {
		for _, table := range s.Tables {
			sources = append(sources, Source{table, "*"})
		}
	}
	return sources
}

func sortSources(sources []Source) []Source {
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column)) })
	return slices.Compact(sources)
}
