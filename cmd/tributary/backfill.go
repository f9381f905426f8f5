package main

import (
	"errors"
	"strings"

	"tributary/ingest"
	"tributary/internal/config"
)

// monthRange is the flag FROM..TO. It covers whole months, since half a bill would pass for a whole one.
type monthRange struct{ *ingest.Window }

func (m monthRange) Set(text string) error {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	first, fromOK := config.ParseMonth(from)
	last, toOK := config.ParseMonth(to)
	if !fromOK || !toOK || last.Before(first) {
		return errors.New("expected a month, or a first and a last, such as 2026-01..2026-03")
	}
	*m.Window = ingest.Window{From: first, Until: last.AddDate(0, 1, 0)}
	return nil
}

func (monthRange) String() string { return "" }
func (monthRange) Type() string   { return "months" }
