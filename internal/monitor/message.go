package monitor

import (
	"fmt"
	"strings"
	"time"
)

// mostLines keeps the text within what chat services take. The fields have everything.
const mostLines = 20

// message lists its fields one by one, so that nothing added to Summary leaves the machine unnoticed.
type message struct {
	Text       string        `json:"text"`
	Scope      string        `json:"scope"`
	Status     string        `json:"status"`
	ExitCode   int           `json:"exit_code"`
	AsOf       string        `json:"as_of"`
	FinishedAt time.Time     `json:"finished_at"`
	Problems   []Problem     `json:"problems"`
	Stale      []StaleSource `json:"stale_sources"`
	Overruns   []Overrun     `json:"budget_overruns"`
}

func messageOf(run Summary, overruns []Overrun) message {
	m := message{
		Scope: run.Scope, Status: run.Status, ExitCode: run.ExitCode, AsOf: run.AsOf, FinishedAt: run.FinishedAt,
		Problems: list(run.Problems), Stale: list(run.Stale), Overruns: list(overruns),
	}
	// Slack would take <!channel> in a name for an order.
	m.Text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(strings.Join(m.lines(), "\n"))
	return m
}

func (m message) lines() []string {
	outcome := map[string]string{
		Published: "was published", Incomplete: "was published, but not all of it worked", Stopped: "was stopped by a gate", Failed: "failed",
	}[m.Status]
	lines := []string{fmt.Sprintf("Tributary's run (%s) as of %s %s: exit code %d.", m.Scope, m.AsOf, outcome, m.ExitCode)}
	for _, problem := range m.Problems {
		lines = append(lines, "• "+strings.TrimPrefix(problem.Lake+": ", ": ")+problem.Message)
	}
	for _, stale := range m.Stale {
		line := fmt.Sprintf("• %s is stale: %s", stale.Source, stale.Reason)
		if !stale.GoodAt.IsZero() {
			line += "; its figures are of " + stale.GoodAt.Format(time.DateOnly)
		}
		lines = append(lines, line)
	}
	for _, over := range m.Overruns {
		lines = append(lines, fmt.Sprintf("• %s is over budget in %s: %s of %s %s", over.Brand, over.Period, over.Charged, over.Budget, over.Currency))
	}
	if len(lines) > mostLines {
		return append(lines[:mostLines], fmt.Sprintf("and %d more", len(lines)-mostLines))
	}
	return lines
}

// card is the message as Teams' workflows want it. A TextRun is not read as Markdown.
func (m message) card() any {
	type object = map[string]any
	var body []object
	for _, line := range m.lines() {
		body = append(body, object{"type": "RichTextBlock", "inlines": []object{{"type": "TextRun", "text": line}}})
	}
	return object{"type": "message", "attachments": []object{{
		"contentType": "application/vnd.microsoft.card.adaptive",
		"content":     object{"type": "AdaptiveCard", "version": "1.2", "body": body},
	}}}
}
