package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"tributary/internal/lake"
)

// A visit is a short write between runs, such as `contract verify`. Whoever makes one
// holds this lock too, so that a night waits for it and doesn't take it for a rival.
func visitLock(place lake.Place) *flock.Flock {
	return flock.New(filepath.Join(place.Dir, "visit.lock"))
}

const busyPause = time.Second / 4

// visit writes a lake as inLake does.
func (r run) visit(ctx context.Context, name string, work func(context.Context, *lakeRun) error) (err error) {
	place := Place(r.workspace, name)
	lock := visitLock(place)
	if err := errors.Join(os.MkdirAll(place.Dir, 0o700), lock.RLock()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	r.isVisit = true
	return r.inLake(ctx, name, r.workspace.Memory, work)
}

func isVisited(place lake.Place) bool {
	lock := visitLock(place)
	isFree, err := lock.TryLock()
	return errors.Join(err, lock.Close()) == nil && !isFree
}

// openWriter waits for visits to end.
func (r run) openWriter(ctx context.Context, name string) (*lake.Writer, error) {
	for place := Place(r.workspace, name); ; time.Sleep(busyPause) {
		wasVisited := isVisited(place)
		writer, err := lake.OpenWriter(ctx, place, r.id)
		if !errors.Is(err, lake.ErrBusy) || r.isVisit || ctx.Err() != nil || !wasVisited && !isVisited(place) {
			return writer, err
		}
		r.Observer.Began(name, "waiting for `contract verify`")
	}
}
