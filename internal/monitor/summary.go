// Package monitor tells machines and people how a run went: as a summary, as
// Prometheus metrics, and through a webhook.
package monitor

import (
	"time"
)

// The statuses of a run.
const (
	Published   = "published"
	Incomplete  = "incomplete"
	Stopped     = "stopped"
	Failed      = "failed"
	Interrupted = "interrupted"
)

// What became of the webhook's message.
const (
	Sent    = "sent"
	NotSent = "failed"
)

// Summary is how a run went. Error and Warnings may quote rows, as the log does.
// Amounts are text, so that no reader takes them for floats.
type Summary struct {
	Scope      string    `json:"scope"` // A region, group, or all.
	Status     string    `json:"status"`
	ExitCode   int       `json:"exit_code"`
	AsOf       string    `json:"as_of"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	Error      string    `json:"error,omitempty"`
	Problems   []Problem `json:"problems"`
	Stages     []Stage   `json:"stages"`
	Warnings   []Stage   `json:"warnings"`
	Totals     []Total   `json:"totals"`
	Webhook    string    `json:"webhook,omitempty"` // Empty when there was none, or nothing to say.
	Standing
}

// The kinds of Problem.
const (
	Gate          = "gate"
	Configuration = "configuration"
	Failure       = "failure"
	Unreachable   = "unreachable"
	Push          = "push"
)

// Problem is what went wrong, in words that hold no personal data.
type Problem struct {
	Kind    string `json:"kind"`
	Lake    string `json:"lake,omitempty"`
	Message string `json:"message"`
}

// Stage is a line of a run's progress.
type Stage struct {
	Lake    string  `json:"lake"`
	Name    string  `json:"stage"`
	Message string  `json:"message"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Total is what the run published for a period.
type Total struct {
	Period   string            `json:"period"`
	Currency string            `json:"currency"`
	Amount   string            `json:"amount"`
	IsStale  bool              `json:"is_stale"` // Some source's part is old, or missing.
	Brands   map[string]string `json:"brands"`
}

// Standing is what the lakes hold, whichever run published it.
type Standing struct {
	// PublishedAt is when the lake that has waited longest was last published. It is zero if that is unknown.
	PublishedAt time.Time     `json:"published_at,omitzero"`
	Stale       []StaleSource `json:"stale_sources"`
	Overruns    []Overrun     `json:"budget_overruns"`
}

// StaleSource is a source whose last good figures are shown.
type StaleSource struct {
	Source string    `json:"source"`
	Region string    `json:"region"`
	Reason string    `json:"reason"`
	GoodAt time.Time `json:"good_at,omitzero"` // Zero if it was never read, and in a region's run.
}

// Overrun is a brand that is charged more than its budget in an open period.
type Overrun struct {
	Period   string `json:"period"`
	Brand    string `json:"brand"`
	Currency string `json:"currency"`
	Budget   string `json:"budget"`
	Charged  string `json:"charged"`
}
