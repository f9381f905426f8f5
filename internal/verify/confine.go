package verify

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tributary/internal/duck"
	"tributary/lineage"
)

var (
	placeholder = regexp.MustCompile(`\$?\{(object|table|model|property|column|field|schema|dataset|project|catalog|database)\}`)
	// quotedOrPlaceholder lets a placeholder between quotes be told from one that needs them.
	quotedOrPlaceholder = regexp.MustCompile("`[^`\n]*`|\"[^\"\n]*\"|'[^'\n]*'|" + placeholder.String())
)

func (e *examination) fillIn(query string, of *field) (_ string, err error) {
	nameOf := func(written string) []string {
		switch server := e.Server; strings.Trim(written, "${}") {
		case "object", "table", "model":
			return []string{e.Terms.Name[strings.LastIndexByte(e.Terms.Name, '.')+1:]}
		case "schema", "dataset":
			return []string{cmp.Or(server.Schema, server.Dataset, server.Namespace)}
		case "project", "catalog", "database":
			return []string{cmp.Or(server.Database, server.Catalog, server.Project)}
		}
		if of == nil || of.from != tableView {
			err = refusal("its query has {property}, and the rule is not on a column")
			return nil
		} else if of.path == of.Name {
			return []string{of.column.Name}
		}
		return strings.Split(of.path, ".")
	}
	filled := quotedOrPlaceholder.ReplaceAllStringFunc(query, func(written string) string {
		if strings.HasSuffix(written, "}") {
			return e.quote(nameOf(written)...)
		}
		return placeholder.ReplaceAllStringFunc(written, func(written string) string { return strings.Join(nameOf(written), ".") })
	})
	return filled, err
}

// confine turns a rule's query into DuckDB's SQL over the snapshot, if it only reads this table.
// isCount says that no column's values flow into its result.
func (e *examination) confine(query string, of *field) (translated string, isCount bool, err error) {
	if query, err = e.fillIn(query, of); err != nil {
		return "", false, err
	}
	statements, err := lineage.Parse(query, e.Dialect)
	if err != nil {
		return "", false, refusal("its query is not valid SQL for " + e.Dialect.Name)
	}
	if len(statements) != 1 {
		return "", false, refusal(oneSelect)
	}
	result := statements[0].Resolve(e)
	if !result.IsQuery || result.Opaque || result.Targets != nil {
		return "", false, refusal(oneSelect)
	}
	for _, read := range result.Reads {
		if read != tableView {
			return "", false, refusal("it reads " + read + ", and may read only its own table")
		}
	}
	translated, err = translate(query, e.Dialect, e.Now, e.isOwn)
	isCount = len(result.Unresolved) == 0 && !slices.ContainsFunc(result.Edges, func(edge lineage.Edge) bool { return edge.Role.Direct() })
	return translated, isCount, err
}

const oneSelect = "its query must be one SELECT"

func (e *examination) quote(parts ...string) string {
	for i, part := range parts {
		if parts[i] = duck.Identifier(part); e.Dialect == lineage.BigQuery || e.Dialect == lineage.Databricks {
			parts[i] = "`" + strings.ReplaceAll(part, "`", "") + "`"
		}
	}
	return strings.Join(parts, ".")
}

// Table implements lineage.Catalog.
func (e *examination) Table(name lineage.Name) lineage.Table {
	if e.isOwn(name) {
		return lineage.Table{ID: tableView}
	}
	return lineage.Table{ID: name.String()}
}

// isOwn takes the table's physical or logical name, qualified as on its server or in its catalog, or not at all.
func (e *examination) isOwn(name []string) bool {
	server := e.Server
	container := []string{cmp.Or(server.Database, server.Catalog, server.Project), cmp.Or(server.Schema, server.Dataset, server.Namespace)}
	written := "." + strings.ToLower(strings.ReplaceAll(strings.Join(name, "."), `"`, ""))
	return slices.ContainsFunc([]string{e.Cover.Table, strings.Join(append(container, e.Terms.Name), "."), e.Terms.LogicalName}, func(full string) bool {
		return strings.HasSuffix("."+strings.ToLower(full), written)
	})
}

// rowFunctions make rows out of their arguments alone.
var rowFunctions = []string{"unnest", "generate_series", "range", "json_each"}

// inspect has DuckDB's own parser confirm what ours found, since it is the one that will run the query.
func (s *scan) inspect(ctx context.Context, query string) error {
	var tree string
	if err := s.db.QueryRowContext(ctx, "select cast(json_serialize_sql("+duck.Literal(query)+") as varchar)").Scan(&tree); err != nil {
		return err
	}
	root := gjson.Parse(tree)
	if root.Get("error").Bool() || root.Get("statements.#").Int() != 1 {
		return refusal("its query is not one SELECT that can be run here")
	}
	var (
		tables, ctes []string
		refused      error
		walk         func(gjson.Result)
	)
	walk = func(node gjson.Result) {
		var kind string
		node.ForEach(func(key, child gjson.Result) bool {
			switch key.Str {
			case "type":
				kind = child.Str
			case "cte_map":
				for _, name := range child.Get("map.#.key").Array() {
					ctes = append(ctes, strings.ToLower(name.Str))
				}
			}
			if child.IsObject() || child.IsArray() {
				walk(child)
			}
			return true
		})
		switch kind {
		case "BASE_TABLE":
			tables = append(tables, strings.ToLower(node.Get("catalog_name").Str+node.Get("schema_name").Str+node.Get("table_name").Str))
		case "TABLE_FUNCTION":
			if name := node.Get("function.function_name").Str; !slices.Contains(rowFunctions, strings.ToLower(name)) {
				refused = refusal(fmt.Sprintf("it reads %s(), and may read only its own table", name))
			}
		case "SHOW_REF":
			refused = refusal(oneSelect)
		}
	}
	if walk(root); refused != nil {
		return refused
	}
	if slices.ContainsFunc(tables, func(name string) bool { return name != tableView && !slices.Contains(ctes, name) }) {
		return refusal("it may read only its own table")
	}
	columns, err := s.db.Describe(ctx, "from query("+duck.Literal(query)+")")
	if err == nil && (len(columns) != 1 || !numberType.MatchString(columns[0].Type)) {
		return refusal("its query must give one number, or true or false")
	}
	return err
}

var numberType = regexp.MustCompile(`^(BOOLEAN|DOUBLE|FLOAT|[A-Z]*INT|U?INTEGER|DECIMAL\(.*\))$`)
