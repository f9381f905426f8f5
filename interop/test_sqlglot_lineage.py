"""sqlglot finds the same tables and direct edges in long real queries, apart from its known faults."""

import json
import re
import sys
from collections import Counter

import pytest
import sqlglot
from parsing import PUBLIC, answers, direct_edges
from sqlglot import exp

pytestmark = pytest.mark.skipif(not PUBLIC.exists(), reason="the public cases are not beside the repository")

SYNTAX_FIXTURES = {"sqlfluff/sqlfluff", "DTStack/dt-sql-parser"}


def names_in(nodes):
    return {name.name.lower() for node in nodes for name in node.find_all(exp.Identifier)}


def has_star_beside_join(tree):
    return any(
        select.args.get("joins")
        and any(item.is_star and isinstance(item, exp.Column) for item in select.selects)
        for select in tree.find_all(exp.Select)
    )


def why_sqlglot_lacks(tree, column):
    """Names the fault that would make sqlglot lose an edge from this column."""
    windows = [window for select in tree.find_all(exp.Select) for window in select.args.get("windows") or []]
    units = [call.args["unit"] for call in tree.find_all(exp.DateTrunc)]
    if column in names_in(windows):
        return "it ignores the keys of a window that has a name"
    if column in names_in(tree.find_all(exp.Unnest)):
        return "it loses an array on the way to its elements' fields"
    if column in {unit.name.lower() for unit in units}:
        return "it takes any second argument of DATE_TRUNC for a unit"
    if has_star_beside_join(tree):
        return "it loses the columns behind t.* in a join"
    return None


def why_sqlglot_invents(tree, table, column):
    """Names the fault that would make sqlglot report an edge from a column that is no source."""
    if table in cte_names(tree):
        return "it takes a CTE that is recursive without the keyword for a table"
    if column in {
        node.alias.lower() for node in tree.find_all(exp.Table) if node.name == table.split(".")[-1]
    }:
        return "it takes a table's alias for its column"
    if has_star_beside_join(tree) and column in {node.alias.lower() for node in tree.find_all(exp.Alias)}:
        return "it loses the columns behind t.* in a join"
    for join in tree.find_all(exp.Join):
        keys = {key.name.lower() for key in join.args.get("using") or []}
        if keys and column not in keys and join.this.name.lower() == table.split(".")[-1]:
            return "it guesses that a USING key is in every table of the join"
    return None


def cte_names(tree):
    return {cte.alias.lower() for cte in tree.find_all(exp.CTE)}


def with_sqlglots_names(edges, tree):
    """Outputs without a name go by position. A string is no name to us, since masking removes it."""

    def renamed(target):
        if not (unnamed := re.fullmatch(r"_col(\d+)", target)):
            return target
        return tree.selects[int(unnamed[1])].alias.lower() or f"_col_{unnamed[1]}"

    return {(source, renamed(target)) for source, target in edges}


def with_shards_folded(answer):
    """To us, events_20260101 and events_2026* in BigQuery are both events_*."""

    def folded(name):
        return re.sub(r"(?<=[^\d.])(\d{8}|\d+\*)(?=\.|$)", "*", name)

    columns = [edge | {"from": folded(edge["from"])} for edge in answer["columns"]]
    return answer | {"reads": sorted(set(map(folded, answer["reads"]))), "columns": columns}


def differences(case, ours, theirs):
    """Yields each difference with the fault that explains it, or None."""
    if case["dialect"] == "bigquery":
        theirs = with_shards_folded(theirs)
    our_edges, their_edges = direct_edges(ours), direct_edges(theirs)
    if our_edges == their_edges and ours["reads"] == theirs["reads"]:
        return
    tree = sqlglot.parse_one(case["sql"], dialect=case["dialect"])
    our_edges = with_sqlglots_names(our_edges, tree)
    for table in set(ours["reads"]) - set(theirs["reads"]):
        yield f"only we read {table}", None
    for table in set(theirs["reads"]) - set(ours["reads"]):
        yield f"only sqlglot reads {table}", why_sqlglot_invents(tree, table, "*")
    for source, target in our_edges - their_edges:
        yield f"only we have {source} -> {target}", why_sqlglot_lacks(tree, source.rsplit(".", 1)[1])
    for source, target in their_edges - our_edges:
        yield f"only sqlglot has {source} -> {target}", why_sqlglot_invents(tree, *source.rsplit(".", 1))


def test_long_queries():
    lines = [
        line for path in sorted(PUBLIC.glob("cases/coverage-*")) for line in path.read_text().splitlines()
    ]
    cases = [case for case in map(json.loads, lines) if case["source"] not in SYNTAX_FIXTURES]
    peer = [sys.executable, "-B", str(PUBLIC / "peer_sqlglot.py")]
    unexplained, faults, identical = [], Counter(), 0
    for case, ours, theirs in zip(cases, answers(cases), answers(cases, peer), strict=True):
        assert (ours["error"], theirs["error"]) == (None, None), case["id"]
        assert ours["writes"] == theirs["writes"], case["id"]
        found = list(differences(case, ours, theirs))
        identical += not found
        faults.update({fault for _, fault in found if fault})
        unexplained += [f"{case['id']}: {difference}" for difference, fault in found if not fault]
    print(
        f"{identical} of {len(cases)} identical", *(f"{n}: {fault}" for fault, n in faults.items()), sep="\n"
    )
    assert unexplained == []
    assert identical >= 0.96 * len(cases)  # So that the rules cannot come to excuse a fault of ours.
