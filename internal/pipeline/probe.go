package pipeline

import "context"

// Probe tests one connection or grant, and changes nothing.
type Probe struct {
	Lake    string // The region that needs it, or the group.
	Subject string // A source, a catalog, or "lake".
	Claim   string // What holds if it passes.
	Try     func(ctx context.Context) error
}
