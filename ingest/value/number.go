package value

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// Mark is a file's decimal mark. The zero value is unknown.
type Mark string

// The marks.
const (
	Point       Mark = "point"
	Comma       Mark = "comma"
	LikelyPoint Mark = "likely point" // Enough to read 1.234, but not 1,234.
)

var (
	errNotNumber       = errors.New("is not a number")
	errAmbiguousNumber = errors.New("could have decimals or thousands, and the file's other numbers don't tell: save it without thousands separators and with a decimal point")
	errNotDuration     = errors.New("is not a duration")
)

// unsigned removes a sign, as engines and ledgers write it.
func unsigned(text string) (digits string, negative bool) {
	if text == "" || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return text, false
	}
	for _, sign := range [][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := strings.CutPrefix(text, sign[0]); ok && strings.HasSuffix(rest, sign[1]) {
			return strings.TrimSuffix(rest, sign[1]), true
		}
	}
	return strings.TrimPrefix(text, "+"), false
}

// provenMark returns the only decimal mark with which the digits make sense, if any.
func provenMark(digits string) Mark {
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 {
		return ""
	}
	itself, other := Point, Comma
	if digits[last] == ',' {
		itself, other = Comma, Point
	}
	before, after := digits[:last], digits[last+1:]
	switch {
	case strings.IndexByte(before, digits[last]) >= 0:
		return other
	case len(after) == 3 && allDigits(after) && len(before) <= 3 && allDigits(before) && before[0] != '0':
		return ""
	default:
		return itself
	}
}

func appendNumber(dst []byte, text string, fileMark Mark, whole bool) ([]byte, error) {
	digits, negative := unsigned(text)
	if negative {
		dst = append(dst, '-')
	}
	if allDigits(digits) {
		return append(dst, digits...), nil
	}
	mark, err := markFor(digits, fileMark, whole)
	if err != nil {
		return nil, err
	}
	mantissa, exponent := digits, ""
	if at := strings.IndexAny(digits, "eE"); at >= 0 {
		mantissa, exponent = digits[:at], digits[at:]
		if _, err := strconv.ParseInt(exponent[1:], 10, 8); err != nil {
			return nil, errNotNumber
		}
	}
	integer, fraction, _ := strings.Cut(mantissa, mark)
	if integer = ungrouped(integer); !allDigits(integer + fraction) {
		return nil, errNotNumber
	}
	dst = append(append(dst, '0'), integer...)
	return append(append(append(dst, '.'), fraction...), exponent...), nil
}

func markFor(digits string, fileMark Mark, whole bool) (string, error) {
	mark := provenMark(digits)
	hasComma := strings.Contains(digits, ",")
	switch {
	case mark != "" || !strings.ContainsAny(digits, ".,"):
	case fileMark == Point || fileMark == Comma:
		mark = fileMark
	case whole && hasComma, fileMark == LikelyPoint && !whole && !hasComma:
		mark = Point
	default:
		return "", errAmbiguousNumber
	}
	if mark == Comma {
		return ",", nil
	}
	return ".", nil
}

// ungrouped removes thousands separators that stand where they belong.
func ungrouped(integer string) string {
	first := leadingDigits(integer)
	if first == len(integer) || first == 0 || first > 3 {
		return integer
	}
	for _, separator := range []string{",", ".", " ", "\u00a0", "\u202f", "'", "’"} {
		groups := strings.Split(integer, separator)
		regular := len(groups[0]) == first
		for _, group := range groups[1:] {
			regular = regular && len(group) == 3
		}
		if regular {
			return strings.Join(groups, "")
		}
	}
	return integer
}

// appendSeconds reads a number of seconds, ISO 8601's PT1M2.5S, or Trino's 250.00ms.
func appendSeconds(dst []byte, text string, mark Mark) ([]byte, error) {
	if text == "" || isDigit(text[len(text)-1]) {
		return appendNumber(dst, text, mark, false)
	}
	duration, err := time.ParseDuration(strings.ToLower(strings.TrimPrefix(text, "PT")))
	if err != nil {
		return nil, errNotDuration
	}
	return append(dst, decimal.New(duration.Nanoseconds(), -9).String()...), nil
}
