-- Bill lines, and how many sources count them.
-- lake: group
-- store: memory
select
    claims.*,
    sum(case when claims.standing = 'counted' then 1 else 0 end) over same_lines as claimants,
    min(case when claims.standing = 'counted' then claims.source end) over same_lines as first_claimant
from aggregates.claims as claims
window same_lines as (partition by claims.fingerprint);

-- check claimed_once: no bill line is claimed by two sources
select
    min(file) || ': ' || first_claimant || ' and ' || source || ' both claim the lines of ' || coalesce(account, 'no account')
    || '; give each its own `accounts`, `projects` or `workspaces`' as problem
from gold.claims
where standing = 'counted' and claimants > 1 and source <> first_claimant and amount <> 0
group by first_claimant, source, account;

-- warn claimed: every bill line is claimed by a source
select
    min(file) || ': no source claims ' || cast(cast(sum(amount) as decimal(20, 2)) as varchar) || ' ' || currency
    || ' of ' || coalesce(account, 'no account') || ' in ' || period as problem
from gold.claims
where standing = 'unclaimed' and claimants = 0
group by period, source, account, currency
order by period desc, source, account;
