package lineage

import "strings"

// What the grammar and the resolver need to know about built-in functions.

func isAggregate(function string) bool {
	return aggregates[function] || strings.HasSuffix(function, "_agg") ||
		strings.HasPrefix(function, "approx_") || strings.HasPrefix(function, "regr_")
}

var aggregates = words(`any_value arbitrary arg_max arg_min argmax argmin arrayagg avg bit_and bit_or bit_xor
	bool_and bool_or collect_list collect_set corr count count_if countif covar_pop covar_samp entropy every first
	geometric_mean group_concat histogram hll json_arrayagg json_objectagg kurtosis last list listagg logical_and
	logical_or mad map_union max max_by mean median min min_by mode percentile percentile_approx percentile_cont
	percentile_disc product quantile quantile_cont quantile_disc skew skewness std stddev stddev_pop stddev_samp
	sum try_avg try_sum var_pop var_samp variance variance_pop variance_samp xmlagg`)

// unitFirstOfThree lists the functions whose first argument of three may be a bare unit.
var unitFirstOfThree = words(`dateadd datediff date_add date_diff timeadd timediff timestampadd timestampdiff`)

var dateParts = words(`year y yy yyy yyyy yr years yrs isoyear quarter q qtr qtrs quarters month mm mon mons months
	week w wk weeks weekofyear woy wy isoweek weekiso week_iso weekofyeariso weekofyear_iso day d dd days dayofmonth
	dayofweek weekday dow dw dayofweekiso weekday_iso dow_iso dw_iso dayofyear yearday doy dy yearofweek yearofweekiso
	hour h hh hr hours hrs minute m mi min minutes mins second s sec seconds secs millisecond ms msec milliseconds
	microsecond us usec microseconds nanosecond ns nsec nanosec nsecond nanoseconds nanosecs nseconds
	epoch epoch_second epoch_seconds epoch_millisecond epoch_milliseconds epoch_microsecond epoch_microseconds
	epoch_nanosecond epoch_nanoseconds timezone_hour tzh timezone_minute tzm`)

// tableFunctionColumns gives the outputs of the built-ins that always have the same ones.
var tableFunctionColumns = map[string][]string{
	"flatten":                   {"seq", "key", "path", "index", "value", "this"},
	"split_to_table":            {"seq", "index", "value"},
	"strtok_split_to_table":     {"seq", "index", "value"},
	"generator":                 {},
	"jsonb_each":                {"key", "value"},
	"json_each_text":            {"key", "value"},
	"jsonb_each_text":           {"key", "value"},
	"variant_explode":           {"pos", "key", "value"},
	"variant_explode_outer":     {"pos", "key", "value"},
	"json_array_elements":       {"value"},
	"jsonb_array_elements":      {"value"},
	"json_array_elements_text":  {"value"},
	"jsonb_array_elements_text": {"value"},
}

// usualColumns gives outputs that depend on the engine or the argument's type.
var usualColumns = map[string][]string{
	"explode":          {"col", "key", "value"},
	"explode_outer":    {"col", "key", "value"},
	"posexplode":       {"pos", "col", "key", "value"},
	"posexplode_outer": {"pos", "col", "key", "value"},
	"json_each":        {"key", "value"},
}

// scalarTableFunctions return one column, which takes the table's alias as its name.
var scalarTableFunctions = words(`unnest generate_series generate_subscripts range regexp_matches regexp_split_to_table
	string_to_table json_object_keys jsonb_object_keys jsonb_path_query`)

// extendingTableFunctions return the columns of their table argument, and perhaps more.
var extendingTableFunctions = words(`appends changes predict gap_fill range_sessionize exclude_columns stream
	generate_text generate_embedding detect_anomalies`)

// opaqueTableFunctions read tables that only a string names.
var opaqueTableFunctions = words(`external_query result_scan dblink query query_table table_changes crosstab
	remote_query postgres_query postgres_scan to_query`)

// builtinNamespaces qualify functions that are not user-defined.
var builtinNamespaces = words(`ml ai pg_catalog information_schema builtin`)

// isPseudoColumn reports whether an engine supplies the name without any table declaring it.
func isPseudoColumn(name string) bool {
	switch name {
	case "_table_suffix", "_partitiontime", "_partitiondate", "_file_name", "_metadata", "ctid", "xmin", "xmax", "tableoid":
		return true
	}
	return name != "" && name[0] == '$' && columnNumber(name) == 0 || strings.HasPrefix(name, "metadata$")
}
