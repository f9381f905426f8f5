package lake

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
	"github.com/cenkalti/backoff/v5"
)

// errTagsBehind marks a failure after the commit that publishes a run.
var errTagsBehind = errors.New("the run is published, but some `verified` tags still show the one before")

// restBackend commits one table at a time, as every REST catalog can: first the
// snapshots, then the record that publishes them, then the tags.
type restBackend struct{ *connection }

func (b restBackend) close() error { return b.release() }

var firstPause = 100 * time.Millisecond

// retried tries a write again if it failed for a reason that may pass. The transport repeats reads.
func retried[T any](ctx context.Context, try func() (T, error)) (T, error) {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.Multiplier = firstPause, 3
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		for _, lasting := range []error{
			ErrOvertaken, ErrUnavailable, catalog.ErrNoSuchTable, catalog.ErrTableAlreadyExists, catalog.ErrNamespaceAlreadyExists,
			rest.ErrBadRequest, rest.ErrForbidden,
		} {
			if errors.Is(err, lasting) {
				return result, backoff.Permanent(err)
			}
		}
		return result, err
	}, backoff.WithBackOff(pace), backoff.WithMaxTries(4))
}

func (b restBackend) load(ctx context.Context, id table.Identifier) (*table.Table, error) {
	tbl, err := b.LoadTable(ctx, id)
	if errors.Is(err, catalog.ErrNoSuchTable) {
		return nil, nil
	}
	return tbl, err
}

func (b restBackend) create(ctx context.Context, id table.Identifier, p blueprint) (*table.Table, error) {
	tbl, err := retried(ctx, func() (*table.Table, error) {
		namespace := catalog.NamespaceFromIdent(id)
		isThere, err := b.CheckNamespaceExists(ctx, namespace)
		if err == nil && !isThere {
			err = b.CreateNamespace(ctx, namespace, nil)
		}
		if err != nil && !errors.Is(err, catalog.ErrNamespaceAlreadyExists) {
			return nil, err
		}
		return b.CreateTable(ctx, id, p.schema, catalog.WithLocation(p.location), catalog.WithPartitionSpec(p.spec), catalog.WithProperties(p.properties))
	})
	if !errors.Is(err, catalog.ErrTableAlreadyExists) {
		return tbl, err
	}
	// The answer to an earlier try was lost, or another run made it.
	if tbl, err = b.load(ctx, id); err == nil && (tbl == nil || tbl.CurrentSnapshot() != nil) {
		err = ErrOvertaken
	}
	return tbl, err
}

func (b restBackend) commit(ctx context.Context, changes []*change) error {
	// A run that is bound to lose shouldn't move the winner's branches first.
	if now, err := b.load(ctx, changes[0].base.Identifier()); err != nil {
		return err
	} else if now == nil || !agree(now.Metadata(), changes[0].base.Metadata(), table.MainBranch) {
		return ErrOvertaken
	}
	snapshots := func(c *change) error { return b.send(ctx, c, c.updates) }
	// Of two runs that come together, one table decides, or each could stop the other.
	split := min(2, len(changes))
	for _, batch := range [][]*change{changes[1:split], changes[split:], changes[:1]} {
		if err := each(batch, snapshots); err != nil {
			return err
		}
	}
	if err := each(changes, func(c *change) error { return b.send(ctx, c, c.afterwards) }); err != nil {
		return fmt.Errorf("%w: %w", errTagsBehind, err)
	}
	return nil
}

// send commits to one table. After a failure it looks whether the commit took effect all the same.
func (b restBackend) send(ctx context.Context, c *change, updates []table.Update) error {
	if len(updates) == 0 {
		return nil
	}
	id, before := c.base.Identifier(), c.base.Metadata()
	wanted, err := table.UpdateTableMetadata(before, updates, "")
	if err != nil {
		return err
	}
	requirements := []table.Requirement{
		table.AssertTableUUID(before.TableUUID()), table.AssertRefSnapshotID(table.MainBranch, refOf(before, table.MainBranch)),
	}
	after, err := retried(ctx, func() (*table.Table, error) {
		metadata, location, err := b.CommitTable(ctx, id, requirements, updates)
		if err == nil {
			return with(c.base, metadata, location), nil
		}
		now, loadErr := b.LoadTable(ctx, id)
		switch {
		case loadErr != nil:
			return nil, backoff.Permanent(err)
		case agree(now.Metadata(), wanted, table.MainBranch) && agree(now.Metadata(), wanted, VerifiedTag):
			return now, nil
		case !agree(now.Metadata(), before, table.MainBranch):
			return nil, ErrOvertaken
		default:
			return nil, err
		}
	})
	if err != nil {
		return fmt.Errorf("commit %s: %w", c.name, err)
	}
	c.base = after
	return nil
}

func agree(a, b table.Metadata, ref string) bool {
	return reflect.DeepEqual(refOf(a, ref), refOf(b, ref))
}
