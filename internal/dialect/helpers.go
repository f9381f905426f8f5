package dialect

// Helper is a function that the SQL models call, spelled for one engine.
type Helper struct {
	Call string // Its name and parameters.
	Body string
}

// MoneyScale is the number of decimal places that unrounded money keeps.
const MoneyScale = 12

// Helpers are those of the models' helpers that metrics need too. A model and a
// metric thus round money, and find a local day, in the same way.
func (d Dialect) Helpers() []Helper {
	return []Helper{
		{"money(amount)", d.Decimal("amount", Size{MaxDigits, MoneyScale})},
		{"whole(number)", d.Whole("number")},
		{"units(amount)", d.Units("amount", MoneyScale)},
		{"from_units(units)", d.FromUnits("units", MoneyScale)},
		{"quotient(dividend, divisor)", d.Quotient("dividend", "divisor")},
		{"pacific_day(moment)", d.Cast(d.LocalTime("moment", Timestamp, "America/Los_Angeles"), Date)},
	}
}
