package report

import (
	"context"
	"time"

	"tributary/internal/duck"
)

// contractState is how a contracted Iceberg table stood when it was last checked.
type contractState struct {
	table, brand, status, reason, tagNotice string
	passed                                  int64
	dataFrom                                time.Time // Of the verified snapshot.
}

func (l *loader) loadContracts(ctx context.Context) (err error) {
	l.contracts, err = duck.Collect(ctx, l.gold, `
		select table_name, brand, status, reason, tag_notice, checks_passed, verified_committed_at from gold.contract_status
		where checked_at is not null order by status <> 'failed', status = 'verified', tag_notice is null, table_name`,
		func(c *contractState) []any {
			return []any{&c.table, duck.Optional(&c.brand), &c.status, duck.Optional(&c.reason), duck.Optional(&c.tagNotice), &c.passed, duck.Optional(&c.dataFrom)}
		})
	return err
}

func (c contractState) state() any {
	words := map[string]string{"verified": "Verified", "passed": "Passed, but ", "failed": "Broken, ", "not checked": "Not checked: "}[c.status] + c.reason
	switch {
	case c.tagNotice != "":
		return alert(words + "; " + c.tagNotice)
	case c.reason != "":
		return alert(words)
	default:
		return words
	}
}

func (s *statement) contractTable() *table {
	t := &table{
		title: "Data contracts", sheet: "Contracts", note: "Readers of a shared table get its last snapshot that met the contract. A broken contract changes no charge.",
		columns: []column{{"Table", text}, {"Owner", text}, {"Checks passed", count}, {"Readers get data of", date}, {"State", verdict}},
	}
	for _, c := range s.period.contracts {
		t.add(c.table, c.brand, c.passed, c.dataFrom, c.state())
	}
	return t
}
