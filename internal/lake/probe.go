package lake

import (
	"context"
	"errors"
)

// Probe tests that a lake's catalog answers and that its files can be read. One that no run has written yet passes.
func Probe(ctx context.Context, place Place) error {
	if err := refuseFreshStart(place); err != nil {
		return err
	}
	l, err := Open(ctx, place)
	if errors.Is(err, ErrNoLake) {
		return nil
	}
	if err != nil {
		return err
	}
	_, _, err = l.published(ctx, place.RunsTable)
	return errors.Join(err, l.Close())
}
