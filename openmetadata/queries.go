package openmetadata

import (
	"context"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// sharedQuery is one text. The server allows it once, across all services.
type sharedQuery struct {
	sql, service string
	tables       []*table // The first holds its receipts.
	days         []QueryDay
}

func (q *sharedQuery) fqn() string { return fmt.Sprintf("%s.%x", q.service, md5.Sum([]byte(q.sql))) }

func (p *push) pushQueries(ctx context.Context) {
	var queries []*sharedQuery
	byText := map[string]*sharedQuery{}
	for _, query := range p.catalog.Queries {
		var tables []*table
		for _, name := range query.Tables {
			if t := p.byName[name]; t != nil {
				tables = append(tables, t)
			}
		}
		if tables == nil {
			continue
		}
		if byText[query.SQL] == nil {
			byText[query.SQL] = &sharedQuery{sql: query.SQL, service: p.serviceOf(query.Source, tables[0])}
			queries = append(queries, byText[query.SQL])
		}
		byText[query.SQL].add(tables, query.Days)
	}
	each(ctx, p, queries, func(q *sharedQuery) { p.failed("write query "+q.fqn(), p.sendQuery(ctx, q)) })
}

// serviceOf falls back on a table's service for an engine that has no tables of its own.
func (p *push) serviceOf(source string, used *table) string {
	place, _ := p.catalog.Naming.place(source)
	if service := p.services[place[0]]; service != nil && service.entity != nil {
		return service.FQN
	}
	return splitName(used.FQN)[0]
}

func (q *sharedQuery) add(tables []*table, days []QueryDay) {
	for _, t := range tables {
		if !slices.Contains(q.tables, t) {
			q.tables = append(q.tables, t)
		}
	}
	for _, day := range days {
		if at := slices.IndexFunc(q.days, func(other QueryDay) bool { return other.Day == day.Day }); at < 0 {
			q.days = append(q.days, day)
		} else {
			q.days[at].Statements += day.Statements
			q.days[at].Amount = q.days[at].Amount.Add(day.Amount)
		}
	}
}

func (p *push) sendQuery(ctx context.Context, q *sharedQuery) error {
	var stored struct {
		ID          string
		QueryUsedIn []reference
	}
	exists, err := p.find(ctx, byName("/queries", q.fqn())+"?fields=queryUsedIn", &stored)
	if err != nil {
		return err
	}
	var unlinked []reference
	for _, t := range q.tables {
		if !slices.Contains(stored.QueryUsedIn, t.reference()) {
			unlinked = append(unlinked, t.reference())
		}
	}
	holder, taken := q.tables[0], receipt("taken", q.fqn())
	switch {
	case !exists:
		body := object{"query": q.sql, "service": q.service, "queryUsedIn": unlinked}
		if !holder.sent[taken] {
			err = p.write(ctx, Change{Create, "query", q.fqn()}, request{http.MethodPut, "/queries", body, &stored})
		}
		if holder.sent[taken] || statusOf(err) == http.StatusConflict {
			p.keep(holder, taken)
			p.skip("query %s: the server has its text under another name", q.fqn())
			return nil
		}
	case unlinked != nil: // A PUT of the query would replace the list.
		err = p.write(ctx, Change{Update, "query", q.fqn()}, request{method: http.MethodPut, path: "/queries/" + stored.ID + "/usage", body: unlinked})
	}
	if err != nil {
		return err
	}
	return p.sendCosts(ctx, q, stored.ID)
}

// sendCosts sends each day once, since the server's search index may add a corrected day to the first.
func (p *push) sendCosts(ctx context.Context, q *sharedQuery, id string) error {
	for _, day := range q.days {
		start, err := time.Parse(time.DateOnly, day.Day)
		if err != nil {
			return err
		}
		body := object{
			"timestamp": start.UnixMilli(), "queryReference": reference{id, "query"}, "jsonSchema": "queryCostRecord",
			"cost": json.Number(day.Amount.Round(6).String()), "count": day.Statements,
		}
		if err := p.unlessSent(q.tables[0], receipt("cost", id, day.Day), func() error {
			return p.write(ctx, Change{Create, "query cost", q.fqn() + " " + day.Day}, request{method: http.MethodPost, path: "/queryCostRecord", body: body})
		}); err != nil {
			return err
		}
	}
	return nil
}
