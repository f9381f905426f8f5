package value

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Order says whether 01/02/2026 starts with the day. The zero value is unknown.
type Order string

// The orders.
const (
	DayFirst   Order = "day first"
	MonthFirst Order = "month first"

	// yearLast follows any order in a file that shows 31.03.26 to end with its year.
	yearLast = ", year last"
)

var (
	errNotDate       = errors.New("is not a date: write it as YYYY-MM-DD")
	errShortYear     = errors.New("could start or end with the year, and the file's other dates don't tell: write it as YYYY-MM-DD")
	errAmbiguousDate = errors.New("could start with the day or the month, and the file's other dates don't tell: write it as YYYY-MM-DD")
)

// datePart is a run of digits, or a month's name.
type datePart struct {
	number int
	digits int
}

// splitDate reads three parts off the front of text.
func splitDate(text string) (parts [3]datePart, dotted bool, rest string, ok bool) {
	for i := range parts {
		if i > 0 {
			dotted = dotted || strings.HasPrefix(text, ".")
			trimmed := strings.TrimLeft(text, "-/., ")
			if len(trimmed) == len(text) {
				return parts, false, "", false
			}
			text = trimmed
		}
		length := leadingDigits(text)
		if length == 0 {
			parts[i].number, length = monthNamed(text)
		} else if length <= 4 {
			parts[i].number, _ = strconv.Atoi(text[:length])
			parts[i].digits = length
		}
		if parts[i].number == 0 {
			return parts, false, "", false
		}
		text = text[length:]
	}
	return parts, dotted, text, true
}

func monthNamed(text string) (month, length int) {
	for m := time.January; m <= time.December; m++ {
		for _, name := range []string{m.String(), m.String()[:3]} {
			if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
				return int(m), len(name)
			}
		}
	}
	return 0, 0
}

func provenOrder(text string) Order {
	if leadingDigits(text) > 2 {
		return ""
	}
	parts, _, _, ok := splitDate(text)
	switch {
	case !ok || parts[0].digits == 0 || parts[1].digits == 0:
		return ""
	case parts[0].number > 12:
		return DayFirst
	case parts[1].number > 12:
		return MonthFirst
	default:
		return ""
	}
}

// shortYears gathers whether dates such as 26.03.27 end with the year, or may start with it.
type shortYears struct {
	seen, proven bool
	first, last  struct{ least, most int }
}

func (s *shortYears) observe(text string) {
	if leadingDigits(text) > 2 {
		return
	}
	parts, _, _, ok := splitDate(text)
	if !ok || parts[2].digits != 2 {
		return
	}
	first, last := parts[0].number, parts[2].number
	if !s.seen {
		s.seen, s.first.least, s.last.least = true, first, last
	}
	s.first.least, s.first.most = min(s.first.least, first), max(s.first.most, first)
	s.last.least, s.last.most = min(s.last.least, last), max(s.last.most, last)
	s.proven = s.proven || parts[0].digits == 0 || parts[1].number > 12
}

// areLast holds when the ends keep to two years of this decade or later, and the starts can't be such years.
func (s *shortYears) areLast() bool {
	endsAreYears := s.seen && s.last.least >= 20 && s.last.most-s.last.least <= 1
	return s.proven || endsAreYears && (s.first.least < 20 || s.first.most-s.first.least > 1)
}

// readDate returns midnight UTC of the date that text starts with.
func readDate(text string, order Order) (date time.Time, rest string, err error) {
	if leadingDigits(text) == 8 {
		date, err = time.Parse("20060102", text[:8])
		if err != nil {
			return date, "", errNotDate
		}
		return date, text[8:], nil
	}
	parts, dotted, rest, ok := splitDate(text)
	plain, endsInYear := strings.CutSuffix(string(order), yearLast)
	if order = Order(plain); endsInYear && parts[0].digits <= 2 && parts[2].digits == 2 {
		parts[2] = datePart{2000 + parts[2].number, 4}
	}
	year, month, day := parts[2], parts[1], parts[0]
	switch {
	case !ok:
	case parts[0].digits <= 2 && year.digits == 2:
		return date, "", errShortYear
	case parts[0].digits == 4:
		year, day = day, year
	case month.digits == 0:
	case day.digits == 0, order == MonthFirst:
		month, day = day, month
	case order == DayFirst, dotted, day == month:
	case year.digits == 4:
		return date, "", errAmbiguousDate
	}
	date = time.Date(year.number, time.Month(month.number), day.number, 0, 0, 0, 0, time.UTC)
	if !ok || year.digits != 4 || day.digits == 0 || month.number > 12 || date.Day() != day.number || day.number > 31 {
		return date, "", errNotDate
	}
	return date, rest, nil
}

// appendDate keeps the date as written, whatever time and zone follow it.
func appendDate(dst []byte, text string, order Order, layout string) ([]byte, error) {
	written, _, err := readWallClock(text, order)
	if errors.Is(err, errNotTime) {
		err = errNotDate
	}
	if err != nil {
		return nil, err
	}
	return written.AppendFormat(dst, layout), nil
}

func appendMonth(dst []byte, text string, order Order) ([]byte, error) {
	for _, layout := range []string{"200601", "2006-01", "2006/01", "01/2006", "01.2006", "Jan 2006", "January 2006"} {
		if month, err := time.Parse(layout, strings.TrimSuffix(text, ".0")); err == nil {
			return month.AppendFormat(dst, "2006-01"), nil
		}
	}
	if allDigits(text) {
		return nil, errNotMonth
	}
	month, err := appendDate(dst, text, order, "2006-01")
	if errors.Is(err, errNotDate) {
		err = errNotMonth
	}
	return month, err
}

var errNotMonth = errors.New("is not a month: write it as YYYYMM")
