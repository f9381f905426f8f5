package value

import (
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// read parses the first value, in a file that also holds the others.
func read(kind Kind, zone string, values ...string) string {
	var survey Survey
	for _, text := range values {
		survey.Observe(kind, text)
	}
	style := survey.Style()
	style.Zone = zone
	plain, err := Append(nil, kind, values[0], style)
	switch {
	case err != nil:
		return err.Error()
	case kind == Time:
		micros, _ := strconv.ParseInt(string(plain), 10, 64)
		return time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05.999999")
	case kind == Date || kind == Month:
		return string(plain)
	default:
		return decimal.RequireFromString(string(plain)).String()
	}
}

func TestTwoDigitYears(t *testing.T) {
	for _, file := range [][]string{{"31.03.26", "01.04.26"}, {"31/03/26 10:00", "28/03/26"}, {"3/31/26"}, {"31-Mar-26", "2-Apr-26"}} {
		assert.Equal(t, "2026-03-31", read(Date, "UTC", file...), file)
	}
	for _, file := range [][]string{{"31.03.26"}, {"26-03-31", "26-03-01"}, {"26.03.27", "26.03.28"}, {"25/12/31", "26/01/31"}} {
		assert.Equal(t, errShortYear.Error(), read(Date, "UTC", file...), file)
	}
}

func TestNumbers(t *testing.T) {
	for want, files := range map[string][][]string{
		"1234.5":  {{"1234.5"}, {"1,234.50"}, {"1.234,50"}, {"1 234,5"}, {"1'234.5"}, {"1234,5"}, {"+1.2345E3"}},
		"-12.5":   {{"-12.5"}, {"−12,5"}, {"(12.50)"}, {"12.5-"}},
		"1.234":   {{"1.234"}, {"1,234", "0,5"}},
		"1234":    {{"1,234", "0.5"}, {"1.234", "0,5"}, {"1.234", "1.000.000"}},
		"0.00001": {{"1e-5"}, {".00001"}},

		errAmbiguousNumber.Error(): {{"1,234"}, {"1.234", "0,5", "0.5"}},
		errNotNumber.Error():       {{"N/A"}, {"NaN"}, {"12 USD"}, {"1,23,4.5"}, {"1.2.3"}, {"-"}, {"1e999"}, {"--1"}},
	} {
		for _, file := range files {
			assert.Equal(t, want, read(Number, "", file...), file)
		}
	}
	assert.Equal(t, "12345", read(Integer, "", "12,345"))
	assert.Equal(t, errAmbiguousNumber.Error(), read(Integer, "", "12.345"))
	for _, text := range []string{"90.5", "PT1M30.5S", "90500.00ms"} {
		assert.Equal(t, "90.5", read(Seconds, "", text))
	}
}

func TestTimes(t *testing.T) {
	for _, file := range [][]string{
		{"2026-03-02T09:15:07Z"}, {"2026-03-02 01:15:07.000 -0800"}, {"2026-03-02T14:45:07+05:30"}, {"2026-03-02 09:15:07 UTC"},
		{"2026-03-02 10:15:07 CET"}, {"2026-03-02 13:15:07 +04"}, {"2026-03-02 12:15:07"}, {"2026/3/2 12:15:07"},
		{"02.03.2026 12:15:07"}, {"2/3/2026 12:15:07 PM", "13/3/2026"}, {"3/2/2026 12:15:07", "3/13/2026"},
		{"2 March 2026 12:15:07"}, {"Mar 2, 2026 12:15:07"}, {"2026-03-02 10:15:07 Europe/Berlin"},
		{"1772442907"}, {"1772442907000"}, {"1.772442907E9"}, {"46083.510497685"},
	} {
		assert.Equal(t, "2026-03-02 09:15:07", read(Time, "Europe/Istanbul", file...), file)
	}
	assert.Equal(t, "2026-10-25 00:30:00", read(Time, "Europe/Dublin", "2026-10-25 01:30:00 IST"))
	assert.Equal(t, "2026-10-25 01:30:00.25", read(Time, "Europe/Berlin", "2026-10-25 02:30:00.25 CET"))
	for text, want := range map[string]error{
		"2026-03-02 10:15:07 IST": errZone, "02/03/2026 10:00": errAmbiguousDate, "2026-02-30 10:00": errNotTime,
		"2026-03-02 25:00": errNotTime, "yesterday": errNotTime, "12": errNotTime, "02/03/26": errAmbiguousDate,
	} {
		assert.Equal(t, want.Error(), read(Time, "UTC", text), text)
	}
}

func TestDatesStayAsWritten(t *testing.T) {
	for _, text := range []string{"2026-03-31", "20260331", "2026-03-31 23:00:00 -0800", "31-Mar-2026", "46112"} {
		assert.Equal(t, "2026-03-31", read(Date, "UTC", text), text)
	}
	for _, text := range []string{"202603", "2026-03", "202603.0", "2026-03-01"} {
		assert.Equal(t, "2026-03", read(Month, "UTC", text), text)
	}
	assert.Equal(t, errNotMonth.Error(), read(Month, "UTC", "202613"))
}

func FuzzAppend(f *testing.F) {
	for _, seed := range []string{"(1.234,5)", "2 Mar 2026 1:02:03,5 PM +05:30", "PT1S", "1e9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []Kind{Number, Integer, Seconds, Time, Date, Month} {
			require.NotEmpty(t, read(kind, "Europe/Berlin", text))
		}
	})
}
