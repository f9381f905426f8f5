package value

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shopspring/decimal"
)

var (
	errNotTime = errors.New("is not a time: write it as YYYY-MM-DD HH:MM:SS with its offset")
	errZone    = errors.New("ends in an unknown or ambiguous zone: set the source's `timezone`, or export offsets")
)

func appendTime(dst []byte, text string, style Style) ([]byte, error) {
	written, zone, err := readWallClock(text, style.DateOrder)
	if err != nil {
		return nil, err
	}
	offset, err := offsetOf(written, zone, style.Zone)
	if err != nil {
		return nil, err
	}
	return strconv.AppendInt(dst, written.Add(-offset).UnixMicro(), 10), nil
}

// readWallClock returns the time as written, and the text of its zone.
func readWallClock(text string, order Order) (written time.Time, zone string, err error) {
	date, rest, err := readDate(text, order)
	if errors.Is(err, errNotDate) {
		return readCount(text)
	}
	if err != nil || rest == "" {
		return date, "", err
	}
	clock, zone, ok := readClock(strings.TrimLeft(rest, "Tt ,"))
	if !ok {
		return date, "", errNotTime
	}
	return date.Add(clock), zone, nil
}

func readClock(text string) (clock time.Duration, zone string, ok bool) {
	var fields [3]int
	for i, limit := range [3]int{23, 59, 60} {
		if i > 0 && !strings.HasPrefix(text, ":") {
			if i == 1 {
				return 0, "", false
			}
			break
		}
		text = text[min(i, 1):]
		length := leadingDigits(text)
		fields[i], _ = strconv.Atoi(text[:length])
		if length == 0 || length > 2 || fields[i] > limit {
			return 0, "", false
		}
		text = text[length:]
	}
	if len(text) > 1 && (text[0] == '.' || text[0] == ',') {
		length, unit := leadingDigits(text[1:]), time.Second
		for _, digit := range text[1 : 1+length] {
			unit /= 10
			clock += time.Duration(digit-'0') * unit
		}
		text = text[1+length:]
	}
	text = strings.TrimSpace(text)
	if half, rest, _ := strings.Cut(text, " "); strings.EqualFold(half, "AM") || strings.EqualFold(half, "PM") {
		if fields[0], text = fields[0]%12, rest; strings.EqualFold(half, "PM") {
			fields[0] += 12
		}
	}
	return clock + time.Duration(fields[0]*3600+fields[1]*60+fields[2])*time.Second, text, true
}

// readCount reads a spreadsheet's day number, or seconds to nanoseconds since
// 1970. Within this century their ranges don't overlap.
func readCount(text string) (written time.Time, zone string, err error) {
	plain, err := appendNumber(nil, text, "", false)
	if err != nil {
		return written, "", errNotTime
	}
	count, err := decimal.NewFromString(string(plain))
	if err != nil {
		return written, "", errNotTime
	}
	const (
		year2000, year2100 = 946_684_800, 4_102_444_800
		spreadsheet1970    = 25_569
	)
	inCentury := func(seconds decimal.Decimal) bool {
		return seconds.Cmp(decimal.NewFromInt(year2000)) >= 0 && seconds.Cmp(decimal.NewFromInt(year2100)) < 0
	}
	if seconds := count.Sub(decimal.NewFromInt(spreadsheet1970)).Mul(decimal.NewFromInt(86_400)); inCentury(seconds) {
		return time.UnixMilli(seconds.Shift(3).Round(0).IntPart()).UTC(), "", nil
	}
	for _, places := range []int32{0, 3, 6, 9} {
		if seconds := count.Shift(-places); inCentury(seconds) {
			return time.UnixMicro(seconds.Shift(6).IntPart()).UTC(), "Z", nil
		}
	}
	return written, "", errNotTime
}

// abbreviations holds, in hours, those that mean one thing wherever servers stand.
var abbreviations = map[string]time.Duration{
	"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "TRT": 3, "MSK": 3, "JST": 9,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

func offsetOf(written time.Time, zone, sourceZone string) (time.Duration, error) {
	switch zone {
	case "Z", "z", "UTC", "utc", "GMT":
		return 0, nil
	case "":
		zone = sourceZone
	}
	if offset, ok := numericOffset(zone); ok {
		return offset, nil
	}
	if zone == sourceZone || strings.Contains(zone, "/") {
		location := locationNamed(zone)
		if location == nil {
			return 0, errZone
		}
		_, seconds := inLocation(written, location).Zone()
		return time.Duration(seconds) * time.Second, nil
	}
	if location := locationNamed(sourceZone); location != nil {
		// Either side of a clock change may be meant.
		for _, shift := range []time.Duration{0, -2 * time.Hour, 2 * time.Hour} {
			if name, seconds := inLocation(written, location).Add(shift).Zone(); name == zone {
				return time.Duration(seconds) * time.Second, nil
			}
		}
	}
	if hours, ok := abbreviations[zone]; ok {
		return hours * time.Hour, nil
	}
	return 0, errZone
}

func numericOffset(zone string) (time.Duration, bool) {
	zone = strings.TrimPrefix(strings.TrimPrefix(zone, "UTC"), "GMT")
	if zone == "" || zone[0] != '+' && zone[0] != '-' {
		return 0, false
	}
	hours, minutes, hasColon := strings.Cut(zone[1:], ":")
	if !hasColon && len(hours) == 4 {
		hours, minutes = hours[:2], hours[2:]
	} else if !hasColon {
		minutes = "0"
	}
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	offset := time.Duration(h*60+m) * time.Minute
	if zone[0] == '-' {
		offset = -offset
	}
	return offset, allDigits(hours) && allDigits(minutes) && h <= 14 && m < 60
}

func inLocation(t time.Time, location *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), location)
}

var locations sync.Map

func locationNamed(name string) *time.Location {
	if location, ok := locations.Load(name); ok {
		return location.(*time.Location)
	}
	name = strings.Clone(name) // The caller's may be borrowed.
	location, err := time.LoadLocation(name)
	if err == nil {
		locations.Store(name, location)
	}
	return location
}
