"""Seeded random Trino queries over a few tables.

Every value is a BIGINT or an array of them, so whatever is generated passes the type check.
Each query has an explicit twin, which takes its values from the same columns without USING or UNNEST.
"""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

# The tables share some names, so that USING has keys and bare names can be ambiguous.
TABLES = {
    "orders": ["id", "customer", "amount", "tax", "items"],
    "customers": ["id", "region", "score", "tags"],
    "payments": ["customer", "amount", "fee", "day"],
    "regions": ["region", "parent", "rate"],
}
ARRAYS = {"items", "tags"}


def definitions() -> list[str]:
    def typed(column: str) -> str:
        return f"{column} {'array(bigint)' if column in ARRAYS else 'bigint'}"

    return [f"create table {table} ({', '.join(map(typed, columns))})" for table, columns in TABLES.items()]


@dataclass(frozen=True)
class Column:
    name: str
    table: str = ""  # Empty for the key of a USING join, which has no qualifier.
    merges: tuple[str, ...] = ()  # What such a key is made of.

    @property
    def explicit(self) -> str:
        return f"{self.table}.{self.name}" if self.table else f"coalesce({', '.join(self.merges)})"

    @property
    def is_array(self) -> bool:
        return self.name in ARRAYS


@dataclass(frozen=True)
class Query:
    sql: str
    names: list[str]


class Generator:
    def __init__(self, seed: int, explicit: bool) -> None:
        self.explicit = explicit
        self.random = random.Random(seed)
        self.numbers = itertools.count(1)
        self.tables = dict(TABLES)

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def one_of(self, *forms: Callable[[], str]) -> str:
        return self.random.choice(forms)()

    def reference(self, scope: list[Column], array: bool = False) -> str:
        fitting = [column for column in scope if column.is_array == array]
        if not fitting:
            return f"array[{self.reference(scope)}]" if array else "cast(1 as bigint)"
        column = self.random.choice(fitting)
        is_unique = sum(other.name == column.name for other in scope) == 1
        is_bare = not column.table or is_unique and self.chance(0.5)
        return column.name if is_bare and not self.explicit else column.explicit

    def value(self, scope: list[Column], depth: int = 2) -> str:
        if depth == 0 or self.chance(0.35):
            return self.reference(scope)

        def inner() -> str:
            return self.value(scope, depth - 1)

        return self.one_of(
            lambda: f"({inner()} {self.random.choice('+-*')} {inner()})",
            lambda: f"coalesce({inner()}, {inner()}, 0)",
            lambda: f"case when {self.condition(scope)} then {inner()} else {inner()} end",
            lambda: f"case {inner()} when 1 then {inner()} end",
            lambda: f"if({self.condition(scope)}, {inner()})",
            lambda: f"cast(cast({inner()} as varchar) as bigint)",
            lambda: f"element_at({self.reference(scope, array=True)}, {inner()})",
            lambda: f"cast(row({inner()}) as row(field bigint)).field",
            lambda: self.over_array(scope),
        )

    def over_array(self, scope: list[Column]) -> str:
        # A parameter sometimes has the name of a column, which it must then hide.
        name = self.random.choice(["x", "amount", "score"])
        rest = [column for column in scope if column.name != name]
        array, other = self.reference(scope, array=True), self.reference(rest)
        return self.one_of(
            lambda: f"cardinality(filter({array}, {name} -> {name} > {other}))",
            lambda: f"array_max(transform({array}, {name} -> {name} + {other}))",
            lambda: f"reduce({array}, bigint '0', (acc, {name}) -> acc + {name}, acc -> acc * {other})",
        )

    def condition(self, scope: list[Column]) -> str:
        a, b = self.reference(scope), self.reference(scope)
        return self.random.choice(
            [f"{a} < {b}", f"{a} is null", f"{a} in (1, {b})", f"{a} between 1 and {b}"]
        )

    def filter(self, scope: list[Column]) -> str:
        table, inner = self.named_table()
        key, qualified = f"{inner[0].table}.{inner[0].name}", [c for c in scope if c.table]
        return self.one_of(
            lambda: self.condition(scope),
            lambda: f"{self.reference(scope)} in (select {self.reference(inner)} from {table})",
            lambda: f"exists (select * from {table} where {key} = {self.reference(qualified * 2)})",
        )

    def item(self, scope: list[Column]) -> str:
        if self.chance(0.65):
            return self.value(scope)
        table, inner = self.named_table()
        keys = f"partition by {self.reference(scope)} order by {self.value(scope, 1)} desc"
        return self.one_of(
            lambda: f"sum({self.value(scope, 1)}) over ({keys} rows between 1 preceding and current row)",
            lambda: f"rank() over ({keys})",
            lambda: f"lag({self.reference(scope)}, 1) over ({keys})",
            lambda: f"(select max({self.value(inner, 1)}) from {table} where {self.condition(inner)})",
        )

    def aggregate(self, scope: list[Column]) -> str:
        return self.one_of(
            lambda: f"{self.random.choice(['sum', 'min', 'count'])}({self.value(scope, 1)})",
            lambda: f"count(distinct {self.reference(scope)})",
            lambda: f"max_by({self.reference(scope)}, {self.reference(scope)})",
            lambda: f"sum({self.reference(scope)}) filter (where {self.condition(scope)})",
            lambda: "count(*)",
        )

    def named_table(self) -> tuple[str, list[Column]]:
        table, alias = self.random.choice(list(self.tables)), self.fresh("t")
        return f"{table} {alias}", [Column(name, alias) for name in self.tables[table]]

    def table(self, depth: int) -> tuple[str, list[Column]]:
        if depth == 0 or self.chance(0.6):
            return self.named_table()
        query, alias = self.query(depth - 1), self.fresh("t")
        names, listed = self.perhaps_renamed(query)
        return f"({query.sql}) {alias}{listed}", [Column(name, alias) for name in names]

    def perhaps_renamed(self, query: Query) -> tuple[list[str], str]:
        if self.chance(0.75):
            return query.names, ""
        names = [name if name in ARRAYS else self.fresh("r") for name in query.names]
        return names, f" ({', '.join(names)})"

    def joined(self, depth: int) -> tuple[str, list[Column]]:
        sql, scope = self.table(depth)
        for _ in range(self.random.choice([0, 0, 1, 1, 2])):
            join, scope = self.unnest(scope) if self.chance(0.2) else self.join(scope, depth)
            sql += f" {join}"
        return sql, scope

    def unnest(self, scope: list[Column]) -> tuple[str, list[Column]]:
        arrays = [self.reference(scope, array=True) for _ in range(self.random.randint(1, 2))]
        alias, names = self.fresh("t"), [self.fresh("e") for _ in arrays]
        sql = f"cross join unnest({', '.join(arrays)}) {alias} ({', '.join(names)})"
        if self.explicit:
            elements = ", ".join(f"element_at({array}, 1)" for array in arrays)
            sql = f"cross join lateral (select {elements}) {alias} ({', '.join(names)})"
        return sql, scope + [Column(name, alias) for name in names]

    def join(self, left: list[Column], depth: int) -> tuple[str, list[Column]]:
        kind = self.random.choice(["join", "left join", "right join", "full join"])
        table, right = self.table(depth)
        left_names = [column.name for column in left]
        keys = [c for c in right if left_names.count(c.name) == 1 and not c.is_array]
        key = self.random.choice(keys) if keys and self.chance(0.6) else None
        # Another column of its name would leave an earlier USING key with no way to be named.
        if any(not c.table and c.name == other.name and other != key for c in left for other in right):
            return "", left
        if key is None:
            return f"{kind} {table} on {self.condition(left + right)}", left + right
        sides = (left[left_names.index(key.name)].explicit, key.explicit)
        condition = f"on {' = '.join(sides)}" if self.explicit else f"using ({key.name})"
        others = [column for column in left + right if column.name != key.name]
        return f"{kind} {table} {condition}", [Column(key.name, merges=sides), *others]

    def star(self, scope: list[Column]) -> tuple[list[str], list[str]]:
        names, last = [column.name for column in scope], scope[-1].table
        if len(set(names)) == len(names):
            return [f"{c.explicit} as {c.name}" for c in scope] if self.explicit else ["*"], names
        if all(column.table for column in scope):
            return [f"{last}.*"], [column.name for column in scope if column.table == last]
        return [], []

    def select(self, depth: int, width: int = 0) -> Query:
        source, scope = self.joined(depth)
        tail = f" where {self.filter(scope)}" if self.chance(0.4) else ""
        items: list[str] = []
        names: list[str] = []
        count = width or self.random.randint(1, 4)
        if self.chance(0.25):
            values = [self.value(scope, 1), *(self.aggregate(scope) for _ in range(count - 1))]
            tail += " group by 1" + (f" having {self.aggregate(scope)} > 0" if self.chance(0.3) else "")
        else:
            values = [self.item(scope) for _ in range(count)]
            if not width and self.chance(0.3):
                items, names = self.star(scope)
        for value in values:
            # An alias is often the name of some other column.
            unused = sorted({column.name for column in scope} - ARRAYS - set(names))
            name = self.random.choice(unused) if unused and self.chance(0.4) else self.fresh("c")
            items, names = [*items, f"{value} as {name}"], [*names, name]
        if self.chance(0.15):
            tail += f" order by {names[-1]} limit 5"
        return Query(f"select {', '.join(items)} from {source}{tail}", names)

    def query(self, depth: int) -> Query:
        if depth > 0 and self.chance(0.3):
            return self.with_query(depth)
        if self.chance(0.75):
            return self.select(depth)
        width = self.random.randint(1, 3)
        first = self.select(depth, width)
        sql = f"({first.sql})"
        for _ in range(self.random.randint(1, 2)):
            operator = self.random.choice(["union all", "union", "intersect", "except"])
            sql += f" {operator} ({self.select(max(depth - 1, 0), width).sql})"
        return Query(sql, first.names)

    def with_query(self, depth: int) -> Query:
        outer, parts = dict(self.tables), []
        # A name of a real table must hide that table.
        for name in [self.fresh("w"), self.random.choice([self.fresh("w"), *TABLES])]:
            query = self.query(depth - 1)
            self.tables[name], listed = self.perhaps_renamed(query)
            parts.append(f"{name}{listed} as ({query.sql})")
        body = self.select(depth - 1)
        self.tables = outer
        return Query(f"with {', '.join(parts)} {body.sql}", body.names)


def random_query(seed: int, explicit: bool = False) -> str:
    return Generator(seed, explicit).query(depth=2).sql
