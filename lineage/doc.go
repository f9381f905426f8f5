// Package lineage turns SQL text into the tables it reads and writes and the edges
// between their columns. It knows BigQuery, Snowflake, Databricks, PostgreSQL, Trino
// and DuckDB, does no I/O, and keeps no state between statements.
//
// [Parse] reads text once; [Statement.Resolve] can then be called with any number of
// catalogs. [Dialect.Mask] removes literals and comments without changing lineage,
// so masked text can be stored, and used as a cache key, in place of the original.
//
// For compilers, [ParseExpression] gives an expression's full tree and [ParseQuery] a
// query whose tables can be replaced. Parse does none of their work.
//
// # Edges
//
// An edge is direct when the source column appears in the expression that computes
// the target, which includes CASE conditions and a window's keys. It has the
// strongest role on any path between the two: copy, transformation or aggregation.
// Columns that join, filter, group or sort give indirect edges to the whole row.
// A struct or JSON field counts as its top-level column.
//
// Without a schema, a star is the single column "*", and a column named through it
// keeps its name. An INSERT without a column list fills the target's columns by
// position if they are known, and otherwise takes the query's names. An output with
// no name is called _col0, _col1 and so on, by its position. Files and stages are
// not tables.
//
// What cannot be known, such as a bare column among several tables without schemas,
// gives no edge and a note in [Result.Unresolved].
//
// # Names
//
// Names are in lower case unless the engine keeps two spellings apart:
//
//	Trino, Databricks, DuckDB   always lower case
//	PostgreSQL                  a quoted name keeps its case
//	Snowflake                   "Orders" keeps its case; a table "orders" keeps its quotes
//	BigQuery                    datasets and tables keep their case; columns do not
//
// # Errors and limits
//
// Cut-off or invalid text is a [SyntaxError]. Whatever can hold a query or move data
// is parsed in full; administrative statements are recognised by their leading words.
// The grammar is shared, so one engine's syntax is often accepted for another: Parse
// is not a validator. Text is limited to [MaxBytes] and [MaxNesting]. A statement that
// would take more than 20 million steps to resolve is reported as opaque, without edges.
package lineage
