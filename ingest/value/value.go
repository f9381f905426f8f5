// Package value reads the numbers and times in exports, as engines, spreadsheets
// and people spell them. What one value leaves open is settled by the rest of
// its file, or refused.
package value

// Kind is what a column holds.
type Kind string

// The kinds. Append gives each parsed one a single spelling.
const (
	Text    Kind = "text"    // A name or code.
	Prose   Kind = "prose"   // SQL, messages and JSON, where a bad byte does no harm.
	Number  Kind = "number"  // A plain decimal.
	Integer Kind = "integer" // A plain decimal.
	Seconds Kind = "seconds" // A plain decimal.
	Time    Kind = "time"    // Microseconds since 1970, UTC.
	Date    Kind = "date"    // YYYY-MM-DD.
	Month   Kind = "month"   // YYYY-MM.
)

// Parsed reports whether values of the kind need Append.
func (k Kind) Parsed() bool { return k != Text && k != Prose }

// Style is how a file spells what could be read two ways.
type Style struct {
	DecimalMark Mark
	DateOrder   Order
	Zone        string // Of times that name none.
}

// Append adds the plain spelling of text to dst. Its errors complete the
// sentence that starts with the text.
func Append(dst []byte, kind Kind, text string, style Style) ([]byte, error) {
	switch kind {
	case Number, Integer:
		return appendNumber(dst, text, style.DecimalMark, kind == Integer)
	case Seconds:
		return appendSeconds(dst, text, style.DecimalMark)
	case Time:
		return appendTime(dst, text, style)
	case Date:
		return appendDate(dst, text, style.DateOrder, "2006-01-02")
	case Month:
		return appendMonth(dst, text, style.DateOrder)
	default:
		return append(dst, text...), nil
	}
}

// Survey gathers what a file's values prove about its style.
type Survey struct {
	// Semicolons says that the file's separator hints at decimal commas.
	Semicolons bool
	// Typed says that the format spells its own numbers, with a point.
	Typed bool

	point, comma         bool
	dayFirst, monthFirst bool
	years                shortYears
}

// Observe takes one value into account.
func (s *Survey) Observe(kind Kind, text string) {
	switch kind {
	case Number, Integer, Seconds:
		digits, _ := unsigned(text)
		mark := provenMark(digits)
		s.point, s.comma = s.point || mark == Point, s.comma || mark == Comma
	case Time, Date, Month:
		s.years.observe(text)
		order := provenOrder(text)
		s.dayFirst, s.monthFirst = s.dayFirst || order == DayFirst, s.monthFirst || order == MonthFirst
	}
}

// Style returns what the values proved.
func (s *Survey) Style() Style {
	var style Style
	switch {
	case s.point && !s.comma:
		style.DecimalMark = Point
	case s.comma && !s.point && !s.Typed:
		style.DecimalMark = Comma
	case s.Typed || !s.point && !s.Semicolons:
		style.DecimalMark = LikelyPoint
	}
	switch {
	case s.dayFirst && !s.monthFirst:
		style.DateOrder = DayFirst
	case s.monthFirst && !s.dayFirst:
		style.DateOrder = MonthFirst
	}
	if s.years.areLast() {
		style.DateOrder += yearLast
	}
	return style
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func allDigits(text string) bool { return text != "" && leadingDigits(text) == len(text) }
