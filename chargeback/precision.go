package chargeback

import "github.com/shopspring/decimal"

const (
	// digits is how many significant digits a quotient keeps.
	digits = 40
	// tiePlaces is where amounts are compared. Statements' costs arrive with
	// twelve places, and their last ones must not decide what names should.
	tiePlaces = 8
)

// magnitude is the number of digits before the point; below zero for a small fraction.
func magnitude(d decimal.Decimal) int32 { return int32(d.NumDigits()) + d.Exponent() }

func divide(a, b decimal.Decimal) decimal.Decimal {
	return a.DivRound(b, digits-magnitude(a)+magnitude(b))
}

func trim(d decimal.Decimal) decimal.Decimal {
	if d.NumDigits() <= digits {
		return d
	}
	return d.Round(digits - magnitude(d))
}

func portion(amount decimal.Decimal, parts, of int64) decimal.Decimal {
	if parts == of {
		return amount
	}
	return divide(amount.Mul(decimal.NewFromInt(parts)), decimal.NewFromInt(of))
}

// amounts is money by name.
type amounts map[string]decimal.Decimal

func (a amounts) add(name string, amount decimal.Decimal) { a[name] = a[name].Add(amount) }

func (a amounts) total() (total decimal.Decimal) {
	for _, amount := range a {
		total = total.Add(amount)
	}
	return total
}
