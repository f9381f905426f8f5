package dialect

// Cast converts to Text, Integer, Boolean, Date, Timestamp or Instant.
func (d Dialect) Cast(value string, to Type) string {
	name, ok := typeNames[d][to]
	if !ok {
		name = typeNames[DuckDB][to]
	}
	return "CAST(" + value + " AS " + name + ")"
}

// typeNames holds DuckDB's names, and where the others differ.
var typeNames = map[Dialect]map[Type]string{
	DuckDB:     {Text: "VARCHAR", Integer: "BIGINT", Boolean: "BOOLEAN", Date: "DATE", Timestamp: "TIMESTAMP", Instant: "TIMESTAMPTZ"},
	BigQuery:   {Text: "STRING", Integer: "INT64", Boolean: "BOOL", Timestamp: "DATETIME", Instant: "TIMESTAMP"},
	Snowflake:  {Timestamp: "TIMESTAMP_NTZ", Instant: "TIMESTAMP_TZ"},
	Databricks: {Text: "STRING", Timestamp: "TIMESTAMP_NTZ", Instant: "TIMESTAMP"},
	Trino:      {Timestamp: "TIMESTAMP(6)", Instant: "TIMESTAMP(6) WITH TIME ZONE"},
}

// AsText spells a value as text that no setting of the session changes.
func (d Dialect) AsText(value string, kind Type) string {
	switch {
	case d != Snowflake && d != Postgres:
	case kind == Date:
		return "TO_CHAR(" + value + ", 'YYYY-MM-DD')"
	case kind == Timestamp:
		return "TO_CHAR(" + value + ", 'YYYY-MM-DD HH24:MI:SS.FF6')"
	}
	return d.Cast(value, Text)
}

// Ordered makes text compare by code point, which all but PostgreSQL do by default.
func (d Dialect) Ordered(value string, kind Type) string {
	if d == Postgres && kind == Text {
		return "(" + value + ` COLLATE "C")`
	}
	return value
}

// Trim removes spaces, and no other white space, from both ends.
func (d Dialect) Trim(text string) string {
	if d == BigQuery || d == Snowflake {
		return "TRIM(" + text + ", ' ')"
	}
	return "TRIM(BOTH ' ' FROM " + text + ")"
}
