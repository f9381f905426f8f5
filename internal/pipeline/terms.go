package pipeline

import (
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

// closedTerms returns the terms of every closed period.
func closedTerms(ctx context.Context, workspace *config.Config, db *duck.DB) (map[string]terms, error) {
	closed := map[string]terms{}
	tables, _, err := readLake(ctx, Place(workspace, config.Group), func(table string) bool { return table == "gold.closings" || table == "gold.terms" })
	if errors.Is(err, lake.ErrNoLake) || err == nil && len(tables) < 2 {
		return closed, nil
	}
	if err != nil {
		return nil, err
	}
	var period, content string
	query := fmt.Sprintf("select period, content from (%s) semi join (%s) using (period)", tables["gold.terms"].Select(), tables["gold.closings"].Select())
	return closed, db.Each(ctx, query, []any{&period, &content}, func() error {
		var t terms
		err := json.Unmarshal([]byte(content), &t)
		if closed[period] = t; err == nil && t.Currency != workspace.Currency {
			return &config.Error{Cause: fmt.Sprintf("%s was closed in %s, so `currency` can't become %s", period, t.Currency, workspace.Currency)}
		}
		return err
	})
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
