package metric

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"tributary/internal/config"
	"tributary/internal/dialect"
)

// settings are what Ossie leaves unsaid. They come from custom_extensions, and pass from a model to its parts.
type settings struct {
	zone     string
	currency string
	scale    int // Negative if not given.
	halfEven bool
	dataset  string // Whose rows COUNT(*) counts.
	shift    shift
}

const maxScale = 18

var (
	defaultSettings = settings{zone: "UTC", scale: -1}
	fieldKeys       = []string{"time_zone"}
	modelKeys       = []string{"time_zone", "currency", "scale", "rounding"}
	metricKeys      = append([]string{"dataset", "offset", "cumulative"}, modelKeys...)
)

// with applies the extensions that are ours. Others write under COMMON too, so
// there an unknown key is a fault only if it looks like a slip.
func (s settings) with(file string, extensions []extensionSpec, allowed []string) (settings, error) {
	for _, extension := range extensions {
		vendor := strings.ToUpper(extension.Vendor)
		if vendor != "COMMON" && vendor != "TRIBUTARY" {
			continue
		}
		var values map[string]any
		if err := json.Unmarshal([]byte(extension.Data.text), &values); err != nil {
			return s, &Error{file, extension.Data.line, "data must be a JSON object in a string: " + err.Error()}
		}
		for _, written := range slices.Sorted(maps.Keys(values)) {
			var err error
			switch key := strings.Replace(written, "timezone", "time_zone", 1); {
			case slices.Contains(allowed, key):
				err = s.set(key, fmt.Sprint(values[written]))
			case vendor == "TRIBUTARY" || slices.ContainsFunc(allowed, func(known string) bool { return levenshtein.ComputeDistance(key, known) <= len(known)/4 }):
				err = errors.New(config.Unknown("setting", key, allowed))
			}
			if err != nil {
				return s, &Error{file, extension.Data.line, err.Error()}
			}
		}
	}
	return s, nil
}

func (s *settings) set(key, value string) (err error) {
	switch key {
	case "time_zone":
		s.zone, err = value, checkZone(value)
	case "currency":
		s.currency = value
	case "dataset":
		s.dataset = value
	case "scale":
		if s.scale, err = strconv.Atoi(value); err != nil || s.scale < 0 || s.scale > maxScale {
			return fmt.Errorf("scale must be a whole number from 0 to %d, not %q", maxScale, value)
		}
	case "rounding":
		mode := strings.ToLower(value)
		if s.halfEven = mode == "half_even"; !s.halfEven && mode != "half_up" && mode != "half_away_from_zero" {
			return errors.New(config.Unknown("rounding", value, []string{"half_up", "half_even"}))
		}
	case "offset":
		s.shift.offset, err = parseSpan(value)
	case "cumulative":
		s.shift.accumulates = true
		if grain := dialect.Grain(value); slices.Contains(dialect.Grains, grain) {
			s.shift.reset = grain
		} else if s.shift.window, err = parseSpan(value); value == "all" {
			return nil
		} else if err != nil {
			return fmt.Errorf(`cumulative takes "all", a period such as "year", or a length such as "7 days", not %q`, value)
		}
	}
	return err
}

// checkZone takes names only, since engines disagree on the sign of an offset and on abbreviations.
func checkZone(zone string) error {
	if _, err := time.LoadLocation(zone); err != nil || zone != "UTC" && !strings.Contains(zone, "/") {
		return fmt.Errorf("%q is not the name of a time zone, such as Europe/Istanbul or UTC", zone)
	}
	return nil
}

// span is a length of the calendar.
type span struct{ months, days int }

func parseSpan(text string) (span, error) {
	const most = 100_000
	number, unit, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	count, err := strconv.Atoi(number)
	months, days := dialect.Grain(strings.TrimSuffix(unit, "s")).Length()
	if err != nil || count < 1 || count > most || months+days == 0 {
		return span{}, fmt.Errorf(`%q is not a number of days, weeks, months, quarters or years, such as "1 year"`, text)
	}
	return span{count * months, count * days}, nil
}

// shift says which periods' rows make up a period's figure.
type shift struct {
	offset      span // Those of so long before.
	accumulates bool // With those of earlier periods: all, or since reset, or within window.
	reset       dialect.Grain
	window      span
	over        string // For an OVER clause: the fields of PARTITION BY, sorted, then that of ORDER BY.
}
