package metric

import "math/big"

// A value above the measures is an exact fraction: 1 or 0 for a truth, and nil for NULL.

func truth(holds bool) *big.Rat {
	if holds {
		return big.NewRat(1, 1)
	}
	return new(big.Rat)
}

type evaluator func(n *node, args []*big.Rat) *big.Rat

// strict makes an evaluator that gives NULL for a NULL.
func strict(apply func(a, b *big.Rat) *big.Rat) evaluator {
	return func(_ *node, args []*big.Rat) *big.Rat {
		a, b := args[0], args[len(args)-1]
		if a == nil || b == nil {
			return nil
		}
		return apply(a, b)
	}
}

func comparing(holds func(order int) bool) evaluator {
	return strict(func(a, b *big.Rat) *big.Rat { return truth(holds(a.Cmp(b))) })
}

// connective is AND, which false decides, or OR, which true does.
func connective(deciding bool) evaluator {
	return func(_ *node, args []*big.Rat) *big.Rat {
		result := truth(!deciding)
		for _, arg := range args {
			if arg == nil {
				result = nil
			} else if (arg.Sign() != 0) == deciding {
				return arg
			}
		}
		return result
	}
}

// evaluators holds all that a metric may do outside its aggregates.
var evaluators = map[op]evaluator{
	opMeasure:  nil,
	opLiteral:  func(n *node, _ []*big.Rat) *big.Rat { return n.number },
	opAdd:      strict(func(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }),
	opSubtract: strict(func(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }),
	opMultiply: strict(func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }),
	opDivide: strict(func(a, b *big.Rat) *big.Rat {
		if b.Sign() == 0 {
			return nil
		}
		return new(big.Rat).Quo(a, b)
	}),
	opRound: func(n *node, args []*big.Rat) *big.Rat { return roundTo(args[0], n.count, false) },

	opEqual:          comparing(func(order int) bool { return order == 0 }),
	opNotEqual:       comparing(func(order int) bool { return order != 0 }),
	opLess:           comparing(func(order int) bool { return order < 0 }),
	opLessOrEqual:    comparing(func(order int) bool { return order <= 0 }),
	opGreater:        comparing(func(order int) bool { return order > 0 }),
	opGreaterOrEqual: comparing(func(order int) bool { return order >= 0 }),
	opAnd:            connective(false),
	opOr:             connective(true),
	opNot:            strict(func(a, _ *big.Rat) *big.Rat { return truth(a.Sign() == 0) }),
	opIsNull:         func(_ *node, args []*big.Rat) *big.Rat { return truth(args[0] == nil) },
	opCase: func(_ *node, args []*big.Rat) *big.Rat {
		for ; len(args) > 1; args = args[2:] {
			if args[0] != nil && args[0].Sign() != 0 {
				return args[1]
			}
		}
		return args[0]
	},
}

func (n *node) evaluate(measure func(*node) *big.Rat) *big.Rat {
	if n.op == opMeasure {
		return measure(n)
	}
	args := make([]*big.Rat, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.evaluate(measure)
	}
	return evaluators[n.op](n, args)
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// roundTo takes a half away from zero, or else to the even digit.
func roundTo(x *big.Rat, places int, halfEven bool) *big.Rat {
	if x == nil {
		return nil
	}
	unit := powerOfTen(places)
	units, rest := new(big.Int).QuoRem(new(big.Int).Mul(x.Num(), unit), x.Denom(), new(big.Int))
	if order := rest.Lsh(rest, 1).CmpAbs(x.Denom()); order > 0 || order == 0 && (!halfEven || units.Bit(0) == 1) {
		units.Add(units, big.NewInt(int64(x.Sign())))
	}
	return new(big.Rat).SetFrac(units, unit)
}
