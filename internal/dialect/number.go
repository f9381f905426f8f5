package dialect

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxDigits is the widest decimal that every engine has.
const MaxDigits = 38

// keptScale is the scale that Spark, and Trino from 477, keep when a result would pass MaxDigits.
const keptScale = 6

// Size is how many digits an exact number has in all, and after the point. The zero Size is unknown.
type Size struct{ Digits, Scale int }

// IntegerSize holds any 64-bit integer.
var IntegerSize = Size{Digits: 19}

// Known reports whether the size is known.
func (s Size) Known() bool { return s.Digits > 0 }

// Whole is the number of digits before the point.
func (s Size) Whole() int { return s.Digits - s.Scale }

// SizeNamed reads the size in a type's name, such as decimal(18, 2).
func SizeNamed(name string) Size {
	if TypeNamed(name) == Integer {
		return IntegerSize
	}
	_, inside, _ := strings.Cut(strings.TrimRight(name, ") "), "(")
	digits, scale, _ := strings.Cut(inside, ",")
	var s Size
	if TypeNamed(name) == Decimal {
		s.Digits, _ = strconv.Atoi(strings.TrimSpace(digits))
		s.Scale, _ = strconv.Atoi(strings.TrimSpace(scale))
	}
	return s
}

// Decimal converts a number that has no more places than the size.
func (d Dialect) Decimal(number string, size Size) string {
	if d == BigQuery { // Its casts take no size.
		return "CAST(" + number + " AS BIGNUMERIC)"
	}
	return fmt.Sprintf("CAST(%s AS DECIMAL(%d, %d))", number, size.Digits, size.Scale)
}

// Product multiplies without losing places. What doesn't fit is an error on the engine.
func (d Dialect) Product(a, b string, sizeA, sizeB Size) string {
	scale, known := sizeA.Scale+sizeB.Scale, sizeA.Known() && sizeB.Known()
	switch {
	case d == BigQuery && (!known || scale > 9):
		a = d.Decimal(a, sizeA)
	case !known:
	case d == Snowflake && scale > max(sizeA.Scale, sizeB.Scale, 12): // It keeps the larger scale, or 12.
		a = d.Decimal(a, Size{MaxDigits, scale})
	case (d == Databricks || d == Trino) && scale > keptScale && sizeA.Digits+sizeB.Digits >= MaxDigits:
		room := MaxDigits - 1 - scale
		wholeB := min(sizeB.Whole(), max(room/2, room-sizeA.Whole()))
		a, b = d.Decimal(a, Size{room - wholeB + sizeA.Scale, sizeA.Scale}), d.Decimal(b, Size{wholeB + sizeB.Scale, sizeB.Scale})
	case d == DuckDB && sizeA.Digits+sizeB.Digits > 18: // It would stay within 64 bits.
		a = d.Decimal(a, Size{MaxDigits, sizeA.Scale})
	case scale == 0 && d != BigQuery: // It might stay within 32 bits.
		a = d.Whole(a)
	}
	return "(" + a + " * " + b + ")"
}

// Remainder has the sign of the dividend.
func (d Dialect) Remainder(dividend, divisor string) string {
	if d == DuckDB {
		return "(" + dividend + " % " + divisor + ")"
	}
	return "MOD(" + dividend + ", " + divisor + ")"
}

// Whole converts a number without a fraction to the widest type for such numbers.
func (d Dialect) Whole(number string) string {
	if d == DuckDB {
		return "CAST(" + number + " AS HUGEINT)"
	}
	return d.Decimal(number, Size{Digits: MaxDigits})
}

// Units is a number of some scale as a Whole count of its last place.
func (d Dialect) Units(number string, scale int) string {
	if scale == 0 {
		return d.Whole(number)
	}
	return d.Whole(d.Decimal(number, Size{MaxDigits, scale}) + " * " + d.Literal(Value{Integer, "1" + strings.Repeat("0", scale)}))
}

// FromUnits undoes Units.
func (d Dialect) FromUnits(units string, scale int) string {
	size := Size{Digits: MaxDigits}
	if (d == Databricks || d == Trino) && scale > keptScale {
		size.Digits -= scale + 2
	}
	if scale == 0 {
		return d.Decimal(units, size)
	}
	return "(" + d.Decimal(units, size) + " * " + d.Literal(Value{Decimal, "0." + strings.Repeat("0", scale-1) + "1"}) + ")"
}

// Quotient divides Whole numbers and drops the fraction.
func (d Dialect) Quotient(dividend, divisor string) string {
	switch d {
	case DuckDB:
		return "(" + dividend + " // " + divisor + ")"
	case Postgres, BigQuery:
		return "DIV(" + dividend + ", " + divisor + ")"
	}
	return d.Whole("(" + dividend + " - " + d.Remainder(dividend, divisor) + ") / " + divisor) // Nothing is left to round.
}

// RoundedQuotient divides Whole numbers and rounds to the nearest. A half goes
// away from zero, or else to the even number. The divisor must not be zero.
func (d Dialect) RoundedQuotient(dividend, divisor string, halfEven bool) string {
	size := "ABS(" + divisor + ")"
	raised, twice := "(2 * ABS("+dividend+") + "+size+")", "(2 * "+size+")"
	quotient := d.Quotient(raised, twice)
	if halfEven {
		quotient = "(" + quotient + " - CASE WHEN " + d.Remainder(raised, "(2 * "+twice+")") + " = " + twice + " THEN 1 ELSE 0 END)"
	}
	return "(CASE WHEN (" + dividend + " < 0) = (" + divisor + " < 0) THEN 1 ELSE -1 END * " + quotient + ")" // Spark's SIGN is a float.
}
