package verify

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tributary/internal/duck"
	"tributary/lineage"
)

// alike are the functions that mean in DuckDB what they mean in each engine that has them.
var alike = strings.Fields(`count sum avg min max median stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp
	bool_and bool_or any_value max_by min_by percentile_cont percentile_disc row_number rank dense_rank lag lead first_value last_value ntile
	abs ceil ceiling floor round sign sqrt power pow exp ln log10 mod coalesce nullif ifnull if
	lower upper trim ltrim rtrim length char_length character_length substr substring replace reverse left right lpad rpad
	position strpos instr starts_with ends_with split_part year quarter month day hour minute last_day unnest row generate_series`)

// respelt gives DuckDB's SQL for the others, by "dialect name/arguments" or for every dialect.
// $1 is an argument, and #1 one that names a part of a date.
var respelt = map[string]string{
	"iff/3": "if($1, $2, $3)", "nvl/2": "coalesce($1, $2)", "nvl2/3": "if($1 is not null, $2, $3)", "zeroifnull/1": "coalesce($1, 0)",
	"isnull/1": "($1 is null)", "isnotnull/1": "($1 is not null)", "equal_null/2": "($1 is not distinct from $2)",
	"count_if/1": "count(case when $1 then 1 end)", "countif/1": "count(case when $1 then 1 end)",
	"logical_and/1": "bool_and($1)", "logical_or/1": "bool_or($1)", "booland_agg/1": "bool_and($1)", "boolor_agg/1": "bool_or($1)", "every/1": "bool_and($1)",
	"approx_distinct/1": "count(distinct $1)", "approx_count_distinct/1": "count(distinct $1)",
	"safe_divide/2": "($1 / nullif($2, 0))", "try_divide/2": "($1 / nullif($2, 0))", "div0/2": "if($2 = 0, 0, $1 / $2)",
	"len/1": "length($1)", "btrim/1": "trim($1)", "startswith/2": "starts_with($1, $2)", "endswith/2": "ends_with($1, $2)", "contains/2": "contains($1, $2)",
	"is_nan/1": "isnan($1)", "isnan/1": "isnan($1)",
	"cardinality/1": "len($1)", "array_size/1": "len($1)", "bigquery array_length/1": "len($1)", "databricks size/1": "len($1)",
	"date/1": "cast($1 as date)", "to_date/1": "cast($1 as date)", "bigquery timestamp/1": "cast($1 as timestamptz)",

	"regexp_like/2": "regexp_matches($1, $2)", "regexp_contains/2": "regexp_matches($1, $2)", "databricks rlike/2": "regexp_matches($1, $2)",
	"snowflake regexp_like/2": "regexp_full_match($1, $2)", "snowflake rlike/2": "regexp_full_match($1, $2)",
	"regexp_replace/3": "regexp_replace($1, $2, $3, 'g')", "postgres regexp_replace/3": "regexp_replace($1, $2, $3)",

	"date_trunc/2": "date_trunc(#1, $2)", "bigquery date_trunc/2": "date_trunc(#2, $1)", "bigquery timestamp_trunc/2": "date_trunc(#2, $1)",
	"trino date_diff/3": "date_sub(#1, $2, $3)", "snowflake datediff/3": "date_diff(#1, $2, $3)", "snowflake timestampdiff/3": "date_diff(#1, $2, $3)",
	"bigquery date_diff/3": "date_diff(#3, $2, $1)", "bigquery timestamp_diff/3": "date_sub(#3, $2, $1)",
	"databricks datediff/2": "date_diff('day', cast($2 as date), cast($1 as date))", "databricks datediff/3": "date_sub(#1, $2, $3)",
	"databricks timestampdiff/3": "date_sub(#1, $2, $3)",
	"trino date_add/3":           addition, "dateadd/3": addition, "timestampadd/3": addition,
	"bigquery date_add/2": "($1 + $2)", "bigquery timestamp_add/2": "($1 + $2)", "bigquery date_sub/2": "($1 - $2)", "bigquery timestamp_sub/2": "($1 - $2)",
	"databricks date_add/2": "(cast($1 as date) + cast($2 as integer))", "databricks date_sub/2": "(cast($1 as date) - cast($2 as integer))",
}

const addition = "($3 + $2 * cast('1 ' || #1 as interval))"

var argument = regexp.MustCompile(`[$#]\d`)

func (t *translator) call(name string, inner []piece) string {
	var arguments [][]piece
	for rest := inner; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(p piece) bool { return p.is(",") })
		if end < 0 {
			end = len(rest)
		}
		arguments, rest = append(arguments, rest[:end]), rest[min(end+1, len(rest)):]
	}
	each := func(separator string) string {
		texts := make([]string, len(arguments))
		for i, pieces := range arguments {
			texts[i] = "(" + t.sequence(pieces) + ")"
		}
		return strings.Join(texts, separator)
	}
	key := name + "/" + strconv.Itoa(len(arguments))
	template, ok := respelt[t.dialect.Name+" "+key]
	if !ok {
		template, ok = respelt[key]
	}
	as := slices.IndexFunc(inner, func(p piece) bool { return p.is("as") })
	switch {
	case t.in(lineage.DuckDB):
	case slices.Contains([]string{"cast", "try_cast", "safe_cast"}, name) && as > 0:
		return strings.Replace(name, "safe", "try", 1) + "(" + t.sequence(inner[:as]) + " as " + t.typeName(inner[as+1:]) + ")"
	case name == "extract" && len(inner) > 2:
		if inner[0].is("epoch") {
			return "epoch(" + t.sequence(inner[2:]) + ")"
		}
		return "date_part(" + t.datePart(inner[:1]) + ", " + t.sequence(inner[2:]) + ")"
	case name == "concat" && !t.in(lineage.Postgres): // DuckDB's passes over nulls, as only PostgreSQL's does.
		return "(" + each(" || ") + ")"
	case name == "greatest" || name == "least":
		if t.in(lineage.Postgres, lineage.Databricks) {
			break
		}
		return "if(" + each(" is null or ") + " is null, null, " + name + "(" + each(", ") + "))"
	case name == "count" && len(arguments) > 1 && inner[0].is("distinct"):
		arguments[0] = arguments[0][1:]
		return "count(distinct if(" + each(" is null or ") + " is null, null, row(" + each(", ") + ")))"
	case ok:
		return argument.ReplaceAllStringFunc(template, func(reference string) string {
			if reference[0] == '#' {
				return t.datePart(arguments[reference[1]-'1'])
			}
			return "(" + t.sequence(arguments[reference[1]-'1']) + ")"
		})
	case name != "concat" && !slices.Contains(alike, name):
		return t.refuse("the function " + name)
	}
	return name + "(" + t.sequence(inner) + ")"
}

// datePart leaves out weeks and their days, which start differently from engine to engine.
func (t *translator) datePart(pieces []piece) string {
	part := strings.TrimSuffix(strings.ToLower(strings.Trim(at(pieces, 0).text, `'"`)), "s")
	if len(pieces) != 1 || !slices.Contains([]string{"year", "quarter", "month", "day", "hour", "minute", "second"}, part) {
		return t.refuse("a part of a date")
	}
	return duck.Literal(part)
}

// typeNames gives DuckDB's type, by "dialect name" or for every dialect. Its own DECIMAL would keep three places.
var typeNames = map[string]string{
	"int64": "bigint", "float64": "double", "bytes": "blob", "timestamp_ntz": "timestamp", "timestamp_ltz": "timestamptz", "timestamp_tz": "timestamptz",
	"float": "double", "databricks float": "float", "bigquery timestamp": "timestamptz",
	"number": "decimal(38, 0)", "decimal": "decimal(38, 0)", "numeric": "decimal(38, 0)", "databricks decimal": "decimal(10, 0)",
	"bigquery numeric": "decimal(38, 9)", "bigquery decimal": "decimal(38, 9)", "postgres numeric": "decimal(38, 12)", "postgres decimal": "decimal(38, 12)",
	"snowflake int": "hugeint", "snowflake integer": "hugeint", "bigquery int": "bigint", "bigquery integer": "bigint",
}

func (t *translator) typeName(pieces []piece) string {
	var words []string
	for _, p := range pieces {
		if p.isGroup {
			words = append(words, "("+t.sequence(p.inner)+")")
		} else {
			words = append(words, strings.ToLower(p.text))
		}
	}
	name := strings.Join(words, " ")
	for _, key := range []string{t.dialect.Name + " " + name, name} {
		if known, ok := typeNames[key]; ok && !t.in(lineage.DuckDB) {
			return known
		}
	}
	return strings.Replace(name, "number (", "decimal(", 1)
}
