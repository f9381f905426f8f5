package duck

import (
	"database/sql"
	"database/sql/driver"
	"fmt"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/shopspring/decimal"

	"tributary/internal/dialect"
)

// MoneyScale is the number of decimal places that unrounded money keeps.
const MoneyScale = dialect.MoneyScale

// Decimal makes a value for a decimal column with the given precision and scale.
func Decimal(d decimal.Decimal, width, scale uint8) driver.Value {
	return duckdb.Decimal{Width: width, Scale: scale, Value: d.Shift(int32(scale)).Round(0).BigInt()}
}

// Money makes a value for a decimal(38, 12) column.
func Money(d decimal.Decimal) driver.Value { return Decimal(d, 38, MoneyScale) }

// OrNull makes a zero value NULL.
func OrNull[T comparable](value T) driver.Value {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

type scanner func(value any) error

func (s scanner) Scan(value any) error { return s(value) }

// Optional scans into a variable, and takes NULL as its zero value.
func Optional[T any](into *T) sql.Scanner {
	return scanner(func(value any) error {
		typed, ok := value.(T)
		if !ok && value != nil {
			return fmt.Errorf("got %T, want %T", value, typed)
		}
		*into = typed
		return nil
	})
}

// Exact scans a decimal column, with no float on the way.
func Exact(into *decimal.Decimal) sql.Scanner {
	return scanner(func(value any) error {
		d, ok := value.(duckdb.Decimal)
		if !ok {
			return fmt.Errorf("got %T, want a decimal", value)
		}
		*into = decimal.NewFromBigInt(d.Value, -int32(d.Scale))
		return nil
	})
}

// Strings scans a list of texts, and takes NULL as nil.
func Strings(into *[]string) sql.Scanner {
	return scanner(func(value any) error {
		*into = nil
		items, _ := value.([]any)
		for _, item := range items {
			text, _ := item.(string)
			*into = append(*into, text)
		}
		return nil
	})
}
