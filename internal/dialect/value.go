package dialect

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// Type is what a column or value holds, as far as engines agree on it.
type Type string

// The types. A Timestamp has no zone; an Instant has one.
const (
	Unknown   Type = ""
	Text      Type = "text"
	Integer   Type = "integer"
	Decimal   Type = "decimal"
	Float     Type = "float"
	Boolean   Type = "boolean"
	Date      Type = "date"
	Timestamp Type = "timestamp"
	Instant   Type = "instant"
	Other     Type = "other"
)

// IsNumber reports whether the type is an exact number.
func (t Type) IsNumber() bool { return t == Integer || t == Decimal }

// IsTime reports whether the type has a place in the calendar.
func (t Type) IsTime() bool { return t == Date || t == Timestamp || t == Instant }

// TypeNamed reads a type's name in Iceberg, Ossie, DuckDB or standard SQL.
func TypeNamed(name string) Type {
	name = strings.ToLower(strings.TrimSpace(name))
	first, _, _ := strings.Cut(strings.ReplaceAll(name, "(", " "), " ")
	if strings.HasSuffix(name, "]") {
		return Other
	}
	switch first {
	case "", `"null"`:
		return Unknown
	case "string", "text", "varchar", "char", "character", "enum", "uuid":
		return Text
	case "int", "integer", "long", "bigint", "smallint", "tinyint", "hugeint", "int64", "int2", "int4", "int8",
		"utinyint", "usmallint", "uinteger", "ubigint":
		return Integer
	case "decimal", "numeric", "number", "bignumeric":
		return Decimal
	case "float", "double", "real", "float4", "float8", "float64":
		return Float
	case "boolean", "bool":
		return Boolean
	case "date":
		return Date
	case "timestamptz", "timestamptz_ns", "datetimetz", "timestamp_tz", "timestamp_ltz":
		return Instant
	case "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns", "timestamp_ntz", "datetime":
		if strings.HasSuffix(name, "with time zone") {
			return Instant
		}
		return Timestamp
	}
	return Other
}

// Value is a constant that has been checked against its type, so that it can only ever be a literal.
type Value struct {
	kind Type
	text string
}

const timestampLayout = "2006-01-02 15:04:05.999999"

var (
	integerPattern = regexp.MustCompile(`^-?\d{1,38}$`)
	decimalPattern = regexp.MustCompile(`^-?\d{1,38}(\.\d{1,38})?$`)
	timeLayouts    = []string{
		timestampLayout, time.DateOnly, "2006-01-02 15:04", timestampLayout + "Z07:00", timestampLayout + "Z07", timestampLayout + "Z0700",
		timestampLayout + " Z07:00", timestampLayout + " Z0700", timestampLayout + " UTC",
	}
)

// Parse reads text as a value of a type. An Instant that names no offset is in UTC.
func Parse(kind Type, text string) (Value, error) {
	valid := false
	switch kind {
	case Text:
		valid = utf8.ValidString(text) && !strings.ContainsRune(text, 0)
	case Integer:
		valid = integerPattern.MatchString(text)
	case Decimal:
		valid = decimalPattern.MatchString(text)
	case Boolean:
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			return Value{kind, lower}, nil
		}
	case Date:
		_, err := time.Parse(time.DateOnly, text)
		valid = err == nil
	case Timestamp, Instant:
		spaced := text
		if len(text) > 10 && text[10] == 'T' {
			spaced = text[:10] + " " + text[11:]
		}
		for _, layout := range timeLayouts {
			if moment, err := time.Parse(layout, spaced); err == nil {
				return Value{kind, moment.UTC().Format(timestampLayout)}, nil
			}
		}
	}
	if !valid {
		return Value{}, fmt.Errorf("%.80q is not a valid %s", text, kind)
	}
	return Value{kind, text}, nil
}

// Type is the value's type.
func (v Value) Type() Type { return v.kind }

// String is the value's text, not its SQL.
func (v Value) String() string { return v.text }

// Literal spells a value. The zero Value is NULL.
func (d Dialect) Literal(v Value) string {
	switch v.kind {
	case Text:
		return d.Text(v.text)
	case Integer, Decimal:
		switch _, fraction, _ := strings.Cut(v.text, "."); {
		case d == BigQuery && (fraction != "" || len(v.text) > 18): // Else it would be a float.
			return "BIGNUMERIC '" + v.text + "'"
		case d == Trino && fraction == "" && len(v.text) > 18:
			return "DECIMAL '" + v.text + "'"
		case v.text[0] == '-':
			return "(" + v.text + ")"
		}
		return v.text
	case Boolean:
		return strings.ToUpper(v.text)
	case Date:
		return "DATE '" + v.text + "'"
	case Timestamp:
		switch d {
		case BigQuery:
			return "DATETIME '" + v.text + "'"
		case Snowflake, Databricks:
			return "CAST('" + v.text + "' AS TIMESTAMP_NTZ)"
		}
		return "TIMESTAMP '" + v.text + "'"
	case Instant:
		switch d {
		case DuckDB, Postgres:
			return "TIMESTAMPTZ '" + v.text + "+00:00'"
		case Snowflake:
			return "CAST('" + v.text + " +00:00' AS TIMESTAMP_TZ)"
		case Trino:
			return "TIMESTAMP '" + v.text + " UTC'"
		}
		return "TIMESTAMP '" + v.text + "+00:00'"
	}
	return "NULL"
}
