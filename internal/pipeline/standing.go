package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/monitor"
)

// Lakes lists those that a run with these options writes.
func (o Options) Lakes(workspace *config.Config) []string {
	switch {
	case o.Region != "":
		return []string{o.Region}
	case o.GroupOnly:
		return []string{config.Group}
	default:
		return append(workspace.Regions(), config.Group)
	}
}

// Standing reads what a run's lakes hold. It returns what it could read, even with an error.
func Standing(ctx context.Context, workspace *config.Config, options Options) (standing monitor.Standing, err error) {
	var published []time.Time
	for _, name := range options.Lakes(workspace) {
		var last time.Time
		err = errors.Join(err, withReader(ctx, workspace, name, "runs source_freshness budgets closings", func(db *duck.DB) (err error) {
			query := fmt.Sprintf("select max(finished_at) from %s where status in (?, ?)", Place(workspace, name).RunsTable)
			if err := db.QueryRowContext(ctx, query, Published, Unchanged).Scan(duck.Optional(&last)); err != nil || last.IsZero() || name != config.Group {
				return err
			}
			if standing.Stale, err = staleSources(ctx, db); err != nil {
				return err
			}
			standing.Overruns, err = overruns(ctx, db)
			return err
		}))
		published = append(published, last)
	}
	standing.PublishedAt = slices.MinFunc(published, time.Time.Compare)
	return standing, err
}

func staleSources(ctx context.Context, gold *duck.DB) ([]monitor.StaleSource, error) {
	return duck.Collect(ctx, gold, "select source, region, stale_reason, good_at from gold.source_freshness where is_stale order by source",
		func(s *monitor.StaleSource) []any {
			return []any{&s.Source, &s.Region, &s.Reason, duck.Optional(&s.GoodAt)}
		})
}

// Missed lists what a region's run says that it couldn't reach. Only the group's tables have the dates.
func Missed(workspace *config.Config, region string, outcome error) (stale []monitor.StaleSource) {
	lacks, _ := errors.AsType[incomplete](outcome)
	lines := "\n" + strings.Join(lacks, "\n")
	for _, name := range sortedKeys(enginesIn(workspace, region)) {
		if strings.Contains(lines, "\nsource "+name+": ") || strings.Contains(lines, "\ncatalog "+name+": ") {
			stale = append(stale, monitor.StaleSource{Source: name, Region: region, Reason: "it couldn't be reached"})
		}
	}
	return stale
}

func overruns(ctx context.Context, gold *duck.DB) ([]monitor.Overrun, error) {
	return duck.Collect(ctx, gold, `
		select period, brand, currency, budget::varchar, charged::varchar from gold.budgets
		where charged > budget and period not in (select period from gold.closings) order by period desc, brand`,
		func(o *monitor.Overrun) []any { return []any{&o.Period, &o.Brand, &o.Currency, &o.Budget, &o.Charged} })
}

// Periods lists the months that are published.
func Periods(ctx context.Context, workspace *config.Config) (periods []string, err error) {
	err = withReader(ctx, workspace, config.Group, "reconciliation", func(gold *duck.DB) error {
		return gold.QueryRowContext(ctx, "select list(distinct period order by period) from gold.reconciliation").Scan(duck.Strings(&periods))
	})
	return periods, err
}

func withReader(ctx context.Context, workspace *config.Config, name, mentions string, use func(*duck.DB) error) error {
	db, err := OpenReader(ctx, workspace, name, mentions)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}
