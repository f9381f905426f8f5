package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tributary/internal/contract"
	"tributary/internal/lake"
	"tributary/lineage"
)

const (
	localTimes = "timestamp timestamp_ns"
	zonedTimes = "timestamptz timestamptz_ns"
	timestamps = localTimes + " " + zonedTimes
)

// logicalTypes gives the Iceberg types that meet each of ODCS's.
var logicalTypes = map[string]string{
	"string": "string uuid binary fixed", "boolean": "boolean", "integer": "int long whole", "number": "int long float double decimal",
	"date": "date", "timestamp": timestamps, "time": "time", "object": "struct map variant", "map": "map", "array": "list", "vector": "list",
}

// physicalTypes does the same for the engines' names, without their parameters.
var physicalTypes = invert(map[string]string{
	"boolean":        "boolean, bool",
	"int":            "int, integer, int4, int32, smallint, int2, short, tinyint, byteint, serial",
	"long":           "bigint, long, int8, int64, bigserial",
	"float":          "real, float4, float32",
	"double":         "double, double precision, float8, float64",
	"float double":   "float",
	"decimal":        "decimal, dec, numeric, bignumeric, bigdecimal",
	"int long whole": "number",
	"string uuid":    "string, text, varchar, nvarchar, varchar2, char, nchar, character, character varying, uuid",
	"binary fixed":   "binary, varbinary, bytes, bytea, blob, fixed",
	"date":           "date",
	"time":           "time, time without time zone",
	timestamps:       "timestamp",
	localTimes:       "datetime, timestamp_ntz, timestampntz, timestamp without time zone, timestamp_ns",
	zonedTimes:       "timestamptz, timestamp_tz, timestamp_ltz, timestamp with time zone, timestamp with local time zone, timestamptz_ns",
	"list":           "array, list",
	"map":            "map",
	"struct":         "struct, row, record",
})

func invert(namesByTypes map[string]string) map[string]string {
	typesByName := map[string]string{}
	for types, names := range namesByTypes {
		for name := range strings.SplitSeq(names, ", ") {
			typesByName[name] = types
		}
	}
	return typesByName
}

var (
	parameters = regexp.MustCompile(`\s*[(<\[].*[)>\]]`)
	precision  = regexp.MustCompile(`^(?:decimal|dec|numeric|number|bignumeric|bigdecimal)\s*\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)$`)
	elementOf  = regexp.MustCompile(`^(?:(?:array|list)\s*[(<](.+)[)>]|(.+)\[\])$`)
)

// fits goes by the physical type where it knows that, and else by the logical one.
func (e *examination) fits(property contract.Property, column lake.Column) bool {
	physical := strings.Join(strings.Fields(strings.ToLower(property.PhysicalType)), " ")
	if element := elementOf.FindStringSubmatch(physical); element != nil {
		return column.Type == "list" && e.fits(contract.Property{PhysicalType: element[1] + element[2]}, column.Parts[0])
	}
	// These two have one integer type, and one of floating point, for all of Iceberg's.
	hasOneWidth := e.Dialect == lineage.BigQuery || e.Dialect == lineage.Snowflake
	if digits := precision.FindStringSubmatch(physical); digits != nil {
		scale := cmp.Or(digits[2], "0")
		return column.Type == "decimal("+digits[1]+", "+scale+")" || hasOneWidth && scale == "0" && isOneOf("int long", column)
	}
	switch types := physicalTypes[parameters.ReplaceAllString(physical, "")]; {
	case hasOneWidth && (types == "int" || types == "long"):
		return isOneOf("int long whole", column)
	case hasOneWidth && (types == "float" || types == "double"):
		return isOneOf("float double", column)
	case types != "":
		return isOneOf(types, column)
	}
	types := logicalTypes[property.LogicalType]
	if types == "date" && strings.HasPrefix(e.Contract.Document.Get("apiVersion").String(), "v3.0") {
		types += " time " + timestamps // It has no other type for them.
	}
	return types == "" || isOneOf(types, column)
}

// isOneOf takes "whole" for a decimal with no fraction.
func isOneOf(types string, column lake.Column) bool {
	names := strings.Fields(types)
	return slices.Contains(names, parameters.ReplaceAllString(column.Type, "")) || slices.Contains(names, "whole") && strings.HasSuffix(column.Type, ", 0)")
}
