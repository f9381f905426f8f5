"""Seeded random metrics, and orders on which engines tend to disagree."""

import json
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

Json = dict[str, Any]

ZONE = "Europe/Istanbul"
CHANNELS = ["web", "Web", "web ", "", "İzmir", "izmir", "ırmak", "Ärmel", "o'brien\\", "_", None]
CITIES = ["İstanbul", "Izmir", "ankara", "Zürich", None]
# Ends of months, of a year and of a leap February, and a night on which Istanbul still changed its clocks.
EDGES = [(2026, 1, 31), (2025, 12, 31), (2024, 2, 29), (2025, 1, 31), (2026, 3, 1), (2016, 3, 26)]

ORDERS = {
    "id": "bigint",
    "shop_id": "bigint",
    "customer": "text",
    "channel": "text",
    "paid": "boolean",
    "quantity": "integer",
    "gross": "decimal(18,3)",
    "refund": "decimal(18,2)",
    "rate": "decimal(12,8)",
    "placed": "timestamptz",
    "booked": "timestamp",
}
SHOPS = {"id": "bigint", "city": "text", "rent": "decimal(18,2)"}


def orders(rng: random.Random, count: int) -> list[Json]:
    def sometimes(value: Any) -> Any:
        return None if rng.random() < 0.1 else value

    def moment() -> datetime:
        midnight = datetime(*rng.choice(EDGES), 21, tzinfo=UTC)  # In Istanbul.
        near = timedelta(microseconds=rng.choice([-1, 0, 1]), minutes=rng.choice([0, 0, 30, 179, 180, 300]))
        return midnight + rng.choice([near, near, timedelta(hours=rng.randint(-900, 900))])

    def gross() -> Decimal:
        half_cent = rng.randint(-2000, 9000) * 10 + 5
        # The last has more digits than a float holds.
        return Decimal(rng.choice([half_cent] * 8 + [0, 5, -5, 2500, 9_007_199_254_740_993])).scaleb(-3)

    return [
        {
            "id": number,
            "shop_id": sometimes(rng.randint(1, 9)),  # The ninth shop doesn't exist.
            "customer": sometimes(f"c{rng.randint(1, 40)}@example.com"),
            "channel": rng.choice(CHANNELS),
            "paid": sometimes(rng.random() < 0.7),
            "quantity": sometimes(rng.choice([-7, -1, 0, 1, 2, 3, 7, 2_000_000_000])),
            "gross": sometimes(gross()),
            "refund": sometimes(Decimal(rng.choice([0, 0, 1, -1, rng.randint(0, 5000)])).scaleb(-2)),
            "rate": sometimes(Decimal(rng.choice([12345678, 50000000, rng.randint(1, 10**9)])).scaleb(-8)),
            "placed": sometimes(moment()),
            "booked": sometimes(moment().replace(tzinfo=None)),
        }
        for number in range(count)
    ]


def shops(rng: random.Random) -> list[Json]:
    return [
        {"id": number, "city": rng.choice(CITIES), "rent": Decimal(rng.randint(0, 10**6)).scaleb(-2)}
        for number in range(1, 9)
    ]


AMOUNTS = [
    "orders.gross",
    "orders.refund",
    "orders.quantity",
    "orders.gross - COALESCE(orders.refund, 0)",
    "orders.gross * orders.rate",
    "orders.refund * orders.quantity",
    "orders.quantity * 3 + 1",
    "ROUND(orders.gross, 2)",
    "ROUND(orders.gross * orders.rate, 2)",
    "ROUND(orders.refund / 8, 2)",
    "ROUND(orders.refund / orders.quantity, 2)",
    "orders.gross / 100",
    "ABS(orders.gross)",
    "FLOOR(orders.gross)",
    "CEIL(-orders.refund)",
    "MOD(orders.quantity, 3)",
    "GREATEST(orders.gross, orders.refund)",
    "LEAST(orders.refund, 0.005)",
    "NULLIF(orders.refund, 0)",
    "CAST(orders.gross AS DECIMAL(18,2))",
    "LENGTH(orders.channel)",
]
CONDITIONS = [
    "orders.paid",
    "NOT orders.paid",
    "orders.gross < 0",
    "orders.refund IS NULL",
    "orders.quantity BETWEEN -1 AND 2",
    "orders.channel = 'web'",
    "orders.channel <> ''",
    "orders.channel > 'Z'",
    "orders.channel IN ('İzmir', 'ırmak', 'o''brien\\')",
    "orders.channel LIKE '_zmir'",
    "TRIM(orders.channel) = 'web'",
    "shops.city NOT IN ('Izmir', 'Zürich')",
    "CAST(orders.placed AS DATE) >= DATE '2026-02-01'",
    "EXTRACT(MONTH FROM orders.booked) = 1",
    "DATE_TRUNC('week', orders.placed) = DATE '2026-02-23'",
    "orders.placed > orders.booked",
]
PERIODS = [{"offset": "1 month"}, {"offset": "1 year"}, {"cumulative": "all"}, {"cumulative": "year"}]


def expression(sql: str) -> Json:
    return {"dialects": [{"dialect": "ANSI_SQL", "expression": sql}]}


def settings(**values: Any) -> list[Json]:
    return [{"vendor_name": "COMMON", "data": json.dumps(values)}]


def metric(name: str, sql: str, **values: Any) -> Json:
    return {"name": name, "expression": expression(sql), "custom_extensions": settings(**values)}


def metrics(rng: random.Random, count: int) -> list[Json]:
    """Takes the amounts and conditions in turn, so that few metrics cover many."""
    amounts, conditions = rng.sample(AMOUNTS, len(AMOUNTS)), rng.sample(CONDITIONS, len(CONDITIONS))

    def next_of(choices: list[str]) -> str:
        choices.append(choices.pop(0))
        return choices[-1]

    def measure(functions: list[str]) -> str:
        amount, function = next_of(amounts), rng.choice(functions)
        if amount.endswith("/ 100"):  # Only a total can be divided exactly.
            return f"SUM({amount})"
        if rng.random() < 0.5:
            return f"{function}{amount})"
        if rng.random() < 0.5:
            return f"{function}{amount}) FILTER (WHERE {next_of(conditions)})"
        return f"{function}CASE WHEN {next_of(conditions)} THEN {amount} END)"

    additive = ["SUM(", "SUM(", "SUM(", "AVG(", "MIN(", "MAX(", "COUNT("]
    made: list[Json] = []
    for number in range(count):
        own: Json = rng.choice([{}, {"scale": 2}, {"scale": 2, "rounding": "half_even"}])
        match number % 6:
            case 0 | 1:
                sql = measure(additive)
            case 2:
                sql = f"{measure(additive)} / {measure(additive)}"
            case 3:
                sql = measure(["COUNT(DISTINCT ", "SUM(DISTINCT "])
            case 4:
                sql = f"m{number - 4} - m{number - 3} * 0.5"
            case _:
                sql, own = measure(additive), own | rng.choice(PERIODS)
        made.append(metric(f"m{number}", sql, **own))
    return made


def model(name: str, orders_table: str, shops_table: str, fields: list[str], defined: list[Json]) -> Json:
    def dataset(dataset_name: str, source: str) -> Json:
        columns = [field.split(".")[1] for field in fields if field.startswith(dataset_name)]
        described = [{"name": column, "expression": expression(column)} for column in columns]
        return {"name": dataset_name, "source": source, "primary_key": ["brand", "id"], "fields": described}

    shop = {"name": "shop", "from": "orders", "to": "shops"}
    shop_keys = {"from_columns": ["brand", "shop_id"], "to_columns": ["brand", "id"]}
    return {
        "version": "0.2.0.dev0",
        "name": name,
        "custom_extensions": settings(time_zone=ZONE),
        "datasets": [dataset("orders", orders_table), dataset("shops", shops_table)],
        "relationships": [shop | shop_keys],
        "metrics": defined,
    }
