package verify

import (
	"fmt"

	"tributary/internal/render"
)

// The outcomes of a check.
const (
	Passed      = "passed"
	Failed      = "failed"
	CouldNotRun = "could not run"
	Unknown     = "unknown"     // Nothing records who wrote.
	Uncheckable = "uncheckable" // The promise is prose, or about something else than this table.
)

// Check is one promise of a contract, and what became of it.
type Check struct {
	Kind     string `json:"kind"` // contract, schema, column, quality, sla or writer.
	Claim    string `json:"claim"`
	Line     int    `json:"line"`
	Blocking bool   `json:"blocking"`
	Outcome  string `json:"outcome"`
	Detail   string `json:"detail"`
}

// IsAmiss reports whether the promise was broken, or should have been checked and wasn't.
func (c Check) IsAmiss() bool { return c.Outcome == Failed || c.Outcome == CouldNotRun }

// Blocks reports whether the check keeps a snapshot from the tag.
func (c Check) Blocks() bool { return c.Blocking && c.IsAmiss() }

// Summary words a check that didn't pass.
func (c Check) Summary() string {
	switch {
	case c.Outcome != Failed:
		return fmt.Sprintf("%s: %s, as %s", c.Claim, c.Outcome, c.Detail)
	case c.Kind == "sla": // Its detail is an age, and would make the same failure news every night.
		return "not so: " + c.Claim
	default:
		return fmt.Sprintf("not so: %s (%s)", c.Claim, c.Detail)
	}
}

func (c Check) judged(holds bool, detail string) Check {
	if c.Outcome, c.Detail = Failed, detail; holds {
		c.Outcome = Passed
	}
	return c
}

func (c Check) unable(why string) Check {
	c.Outcome, c.Detail = CouldNotRun, why
	return c
}

func (c Check) uncheckable(why string) Check {
	c.Outcome, c.Detail, c.Blocking = Uncheckable, why, false
	return c
}

// noneOf judges a count of offending rows.
func noneOf(c Check, values []string) Check {
	if values[0] == "0" {
		return c.judged(true, "")
	}
	return c.judged(false, render.Count(wholeNumber(values[0]), "row"))
}
