package pipeline

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tributary/chargeback"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
	"tributary/internal/render"
)

// terms is what a period was worked out under: a row of gold.terms. Once the
// period is closed, late data is measured under the same terms.
type terms struct {
	Currency     string                      `json:"currency"`
	Regions      map[string]regionTerms      `json:"regions"`
	Contracts    map[string]chargeback.Terms `json:"contracts"`
	SourceBrands map[string]string           `json:"source_brands"`
	BySize       map[string]bool             `json:"storage_by_size"`
	Homes        map[string]string           `json:"source_regions"`
}

// regionTerms names the region's rules and doesn't hold them, since principals may be people.
type regionTerms struct {
	Rules string    `json:"rules"`
	AsOf  time.Time `json:"as_of"`
	Rates []rate    `json:"rates"`
}

// rate leads from a currency to the reporting one.
type rate struct {
	Currency    string `json:"currency"`
	Numerator   int64  `json:"numerator"`
	Denominator int64  `json:"denominator"`
	Method      string `json:"method"`
}

// rateOf prefers a region's own rate.
func (t terms) rateOf(currency, region string) (rate, bool) {
	for _, name := range append([]string{region}, sortedKeys(t.Regions)...) {
		for _, r := range t.Regions[name].Rates {
			if r.Currency == currency {
				return r, true
			}
		}
	}
	return rate{}, false
}

// closedTerms returns the terms of every closed period, from the group's lake.
func closedTerms(ctx context.Context, workspace *config.Config, db *duck.DB) (map[string]terms, error) {
	closed := map[string]terms{}
	tables, _, err := readLake(ctx, Place(workspace, config.Group), func(table string) bool { return table == "gold.closings" || table == "gold.terms" })
	if err != nil || len(tables) < 2 {
		return closed, err
	}
	var period, content string
	query := fmt.Sprintf("select period, content from (%s) semi join (%s) using (period)", tables["gold.terms"].Select(), tables["gold.closings"].Select())
	return closed, db.Each(ctx, query, []any{&period, &content}, func() error {
		var t terms
		err := json.Unmarshal([]byte(content), &t)
		closed[period] = t
		return err
	})
}

func checkCurrency(workspace *config.Config, closed map[string]terms) error {
	for _, period := range sortedKeys(closed) {
		if then := closed[period].Currency; then != workspace.Currency {
			return &config.Error{Cause: fmt.Sprintf("%s was closed in %s, so `currency` can't become %s", period, then, workspace.Currency)}
		}
	}
	return nil
}

// closingsState is the key under which a region's state holds its own part of the closed periods' terms.
const closingsState = "closings"

// knownClosings is closedTerms for a region, which may have no way to the group's lake.
// It then goes on under the closings that it last saw, and the group makes up for the others.
func (l *lakeRun) knownClosings(ctx context.Context) (map[string]terms, error) {
	closed, err := closedTerms(ctx, l.workspace, l.DB)
	if err != nil {
		closed = map[string]terms{}
		if err := json.Unmarshal([]byte(cmp.Or(l.Lake.State()[closingsState], "{}")), &closed); err != nil {
			return nil, err
		}
		if len(closed) > 0 || !errors.Is(err, lake.ErrNoLake) {
			l.warn("closings", "going on with the %s last seen, as the group's lake can't be read: %s", render.Count(len(closed), "closed month"), err)
		}
	}
	l.known = map[string]terms{}
	for period, t := range closed {
		l.known[period] = terms{Currency: t.Currency, Regions: map[string]regionTerms{}}
		if own, wasThere := t.Regions[l.name]; wasThere {
			l.known[period].Regions[l.name] = own
		}
	}
	return l.known, checkCurrency(l.workspace, closed)
}

// frozenRules remembers the present rules, and returns those of each closed period.
func (r *region) frozenRules(ctx context.Context, present rules, closed map[string]terms) (map[string]rules, error) {
	known := map[string]rules{}
	_, err := r.AppendLog(ctx, "bronze.rule_sets", func(ctx context.Context) (model.Rows, error) {
		var id, content string
		err := r.DB.Each(ctx, "select rules_id, content from previous.rule_sets", []any{&id, &content}, func() error {
			var stored rules
			err := json.Unmarshal([]byte(content), &stored)
			known[id] = stored
			return err
		})
		var added [][]driver.Value
		if _, ok := known[fingerprint(present)]; !ok {
			known[fingerprint(present)] = present
			added = append(added, []driver.Value{fingerprint(present), r.started, asJSON(present)})
		}
		return listed(added...), err
	})
	frozen := map[string]rules{}
	for period, t := range closed {
		own, wasThere := t.Regions[r.name]
		if stored, ok := known[own.Rules]; ok {
			frozen[period] = stored
		} else if wasThere && err == nil {
			err = fmt.Errorf("%s was closed under rules that the lake of %s no longer has: restore that lake, or the settings of that time", period, r.name)
		}
	}
	return frozen, err
}
