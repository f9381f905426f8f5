package metric

import (
	"cmp"
	"math/big"

	"tributary/internal/dialect"
)

// fraction is an exact number in SQL: factor * top / bottom. Top and bottom are
// whole, so no engine has anything to round. An empty bottom is 1; any other is never 0.
type fraction struct {
	d           dialect.Dialect
	factor      *big.Rat
	top, bottom string
}

const maxViewBytes = 1 << 20

func fractionOf(d dialect.Dialect, number string, size dialect.Size) fraction {
	return fraction{d, new(big.Rat).SetFrac(big.NewInt(1), powerOfTen(size.Scale)), d.Units(number, size.Scale), ""}
}

func product(a, b string) string {
	if len(a)+len(b) > maxViewBytes {
		refuse("its SQL would be longer than %d bytes", maxViewBytes)
	}
	if a == "" || b == "" {
		return a + b
	}
	return "(" + a + " * " + b + ")"
}

func (f fraction) scaled(sql string, by *big.Int) string {
	if by.IsInt64() && by.Int64() == 1 {
		return sql
	}
	return product(sql, f.d.Whole(f.d.Literal(numberLiteral(by.String()).value)))
}

// alike gives fractions one factor.
func alike(fractions ...fraction) []fraction {
	common := big.NewInt(1)
	for _, f := range fractions {
		shared := new(big.Int).GCD(nil, nil, common, f.factor.Denom())
		common.Mul(common, shared.Quo(f.factor.Denom(), shared))
	}
	for i, f := range fractions {
		whole := new(big.Rat).Mul(f.factor, new(big.Rat).SetInt(common))
		fractions[i].factor, fractions[i].top = new(big.Rat).SetFrac(big.NewInt(1), common), f.scaled(f.top, whole.Num())
	}
	return fractions
}

// combined adds or subtracts.
func (f fraction) combined(o op, other fraction) fraction {
	both := alike(f, other)
	a, b := both[0], both[1]
	return fraction{f.d, a.factor, spellLogic(o, []string{product(a.top, b.bottom), product(b.top, a.bottom)}), product(a.bottom, b.bottom)}
}

func (f fraction) times(other fraction) fraction {
	return fraction{f.d, new(big.Rat).Mul(f.factor, other.factor), product(f.top, other.top), product(f.bottom, other.bottom)}
}

func (f fraction) over(other fraction) fraction {
	return f.times(fraction{f.d, new(big.Rat).Inv(other.factor), other.bottom, "NULLIF(" + other.top + ", 0)"})
}

// signed has the fraction's sign, and is NULL if it is. Factors are positive.
func (f fraction) signed() string {
	if f.bottom == "" {
		return f.top
	}
	return product(f.top, "CASE WHEN "+f.bottom+" > 0 THEN 1 WHEN "+f.bottom+" < 0 THEN -1 END")
}

func (f fraction) rounded(places int, halfEven bool) fraction {
	unit := new(big.Rat).SetFrac(big.NewInt(1), powerOfTen(places))
	inUnits := new(big.Rat).Quo(f.factor, unit)
	top, bottom := f.scaled(f.top, inUnits.Num()), f.scaled(f.bottom, inUnits.Denom())
	if bottom != "" {
		top = f.d.RoundedQuotient(top, bottom, halfEven)
	}
	return fraction{f.d, unit, top, ""}
}

// decimal spells a fraction that has no bottom.
func (f fraction) decimal() string {
	places, _ := f.factor.FloatPrec()
	return f.d.FromUnits(f.rounded(places, false).top, places)
}

// chosen is CASE, with a last result for when no condition holds.
func chosen(conditions []string, results []fraction) fraction {
	results = alike(results...)
	var tops, bottoms []string
	hasBottom := false
	for i, result := range results {
		if i < len(conditions) {
			tops, bottoms = append(tops, conditions[i]), append(bottoms, conditions[i])
		}
		tops, bottoms, hasBottom = append(tops, result.top), append(bottoms, cmp.Or(result.bottom, "1")), hasBottom || result.bottom != ""
	}
	f := fraction{results[0].d, results[0].factor, product(spellLogic(opCase, tops), ""), ""}
	if hasBottom {
		f.bottom = spellLogic(opCase, bottoms)
	}
	return f
}
