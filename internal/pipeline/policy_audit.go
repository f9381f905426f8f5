package pipeline

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
	"tributary/internal/policy"
)

// audit puts a region's past commits to the policy.
type audit struct {
	*lakeRun
	changes  []contractChange
	policies map[*tenure]*policy.Policy
	verdicts map[question]verdict
}

func (l *lakeRun) auditModels() map[string]model.Compute {
	a := &audit{lakeRun: l, policies: map[*tenure]*policy.Policy{}, verdicts: map[question]verdict{}}
	return map[string]model.Compute{"bronze.contract_changes": a.contractChanges, "silver.commit_audit": a.commits}
}

type commit struct {
	kind, ref  string
	snapshotID int64
	mayBeTag   bool // Polaris's events don't say which ref moved.
	question
}

// question is all that a verdict depends on.
type question struct {
	*tenure
	table  string
	action policy.Action
	at     time.Time

	byCatalog, byStatement, bySummary string // Who each says it was.
}

type verdict struct{ principal, basis, word, reason string }

const (
	allowed   = "allowed"
	violation = "violation"
)

// A move of main that came with its snapshot is that same commit. Other moves count when an
// event names the mover. So do events that left no snapshot, such as a change of schema.
const auditedCommits = `
	with audited as (
		select * from silver.commits as commits
		where kind = 'snapshot' or kind in ('ref', 'drop') and principal is not null and (ref_name is distinct from 'main' or not exists (
			select 1 from silver.commits as made
			where made.kind = 'snapshot' and made.table_uuid = commits.table_uuid
				and made.snapshot_id = commits.snapshot_id and made.principal = commits.principal
		))
	),
	users as (
		select source as statement_source, statement_id, user_name from silver.statements
		where statement_id in (select statement_id from audited where statement_source is not null)
	)
	select
		table_name, kind, committed_at, snapshot_id, ref_name,
		case when ref_name = '` + lake.VerifiedTag + `' then 'verify' when operation = 'replace' then 'maintain' else 'write' end,
		principal, user_name, json_text(summary, '$.trino_user'), false
	from audited left join users using (statement_source, statement_id)
	union all
	select
		requests.table_name, action, requested_at, null, null, case when action in ('update', 'move ref') then 'maintain' else 'write' end,
		requests.principal, null, null, origin = 'polaris' and action in ('update', 'move ref')
	from (
		select * from silver.catalog_requests
		anti join audited using (table_name, principal, snapshot_id)
		where outcome = 'done' and action not in ('snapshot', 'ref', 'drop') and principal is not null
	) as requests
	asof left join (select table_name, principal, committed_at from audited where kind = 'snapshot') as made
		on requests.table_name = made.table_name and requests.principal = made.principal and requested_at + interval 5 seconds >= made.committed_at
	where made.committed_at is null or requested_at > made.committed_at + interval 1 minute`

func (a *audit) commits(ctx context.Context) (model.Rows, error) {
	byTable, err := a.tenures(ctx)
	if err != nil || byTable == nil {
		return listed(), err
	}
	var (
		c    commit
		rows [][]driver.Value
	)
	into := []any{
		&c.table, &c.kind, &c.at, duck.Optional(&c.snapshotID), duck.Optional(&c.ref), &c.action,
		duck.Optional(&c.byCatalog), duck.Optional(&c.byStatement), duck.Optional(&c.bySummary), &c.mayBeTag,
	}
	err = a.DB.Each(ctx, auditedCommits, into, func() error {
		versions := inForce(byTable[strings.ToLower(c.table)], c.at)
		isExempt := func(t *tenure) bool { return !a.governs(t, c.action) || c.mayBeTag && !a.governs(t, policy.Verify) }
		if len(versions) == 0 || slices.ContainsFunc(versions, isExempt) {
			return nil
		}
		v, err := a.kindestVerdict(ctx, &c, versions)
		if err != nil {
			return err
		}
		rows = append(rows, []driver.Value{
			c.table, c.kind, c.at, duck.OrNull(c.snapshotID), duck.OrNull(c.ref), string(c.action), duck.OrNull(v.principal), duck.OrNull(v.basis),
			c.cover.Contract.ID, c.cover.Contract.Version, v.word, duck.OrNull(v.reason),
		})
		return nil
	})
	return listed(rows...), err
}

// kindestVerdict tries whatever the commit may have been, and leaves in it what the verdict rests on.
func (a *audit) kindestVerdict(ctx context.Context, c *commit, versions []*tenure) (v verdict, err error) {
	actions := []policy.Action{c.action}
	if c.mayBeTag {
		actions = []policy.Action{policy.Verify, c.action}
	}
	for _, c.tenure = range versions {
		for _, c.action = range actions {
			if v, err = a.verdictOn(ctx, c.question); err != nil || v.word != violation {
				return v, err
			}
		}
	}
	return v, nil
}

// tenures is nil when there is nothing to audit.
func (a *audit) tenures(ctx context.Context) (map[string][]*tenure, error) {
	if len(a.changes) == 0 || len(a.workspace.CatalogsIn(a.name)) == 0 {
		return nil, nil
	}
	var hash, content string
	contents := map[string]string{}
	err := a.DB.Each(ctx, "select content_hash, content from bronze.contracts", []any{&hash, &content},
		func() error { contents[hash] = content; return nil })
	return a.tenuresFrom(contents), err
}

// governs is false where nobody is named for the action, so that every commit would be a violation.
func (a *audit) governs(t *tenure, action policy.Action) bool {
	if action == policy.Verify {
		return t.cover.Table != "" && len(a.workspace.Policy.Verifiers) > 0
	}
	return t.cover.Terms.Writer.Value != ""
}

func (a *audit) verdictOn(ctx context.Context, q question) (v verdict, err error) {
	if q.cover.Terms.PreviousWriter.Value == "" {
		q.at = time.Time{} // Nothing then depends on it.
	}
	v, ok := a.verdicts[q]
	if !ok {
		v, err = a.judge(ctx, q)
		a.verdicts[q] = v
	}
	return v, err
}

// Lakekeeper puts the identity provider before the token's subject.
var providerPrefix = regexp.MustCompile(`^(oidc|kubernetes)~`)

func (a *audit) judge(ctx context.Context, q question) (v verdict, err error) {
	unknown := verdict{word: "unknown"}
	if cmp.Or(q.byCatalog, q.byStatement, q.bySummary) == "" {
		return unknown, nil
	}
	rules := a.policies[q.tenure]
	if rules == nil {
		if rules, err = policy.New(policy.NewData(a.workspace, []contract.Cover{q.cover})); err != nil {
			return v, err
		}
		a.policies[q.tenure] = rules
	}
	for _, v = range []verdict{{principal: q.byCatalog, basis: "catalog"}, {principal: q.byStatement, basis: "statement"}, {principal: q.bySummary, basis: "summary"}} {
		if v.principal == "" {
			continue
		}
		var (
			decision    policy.Decision
			actsForMany bool
		)
		for _, spelling := range slices.Compact([]string{v.principal, providerPrefix.ReplaceAllString(v.principal, "")}) {
			this, decideErr := rules.Decide(ctx, policy.Request{Principal: spelling, Action: q.action, Table: q.table, At: q.at})
			isEngine, engineErr := rules.IsEngine(ctx, spelling)
			if err := errors.Join(decideErr, engineErr); err != nil {
				return v, err
			}
			if actsForMany = actsForMany || isEngine; !decision.Allow {
				decision = this
			}
		}
		// An engine of the table's region only passes a user's commit on.
		if actsForMany && (decision.Allow || q.action == policy.Verify) {
			continue
		}
		if v.word, v.reason = violation, decision.Reason; decision.Allow {
			v.word = allowed
		}
		return v, nil
	}
	return unknown, nil
}
