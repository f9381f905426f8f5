"""Answers BigQuery's jobs.query on loopback: SQLGlot translates the SQL, and DuckDB runs it.

Run it in fakesnow's environment, with a port and a file of DuckDB statements that make the tables.
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import duckdb  # type: ignore[import-not-found]
import sqlglot
from sqlglot import exp

OPTIONS = re.compile(r"FROM `(\w+)`\.`(\w+)`\.INFORMATION_SCHEMA\.TABLE_OPTIONS")
DESCRIPTIONS = r"""FROM (
    SELECT table_name, 'description' AS option_name, CONCAT('"', comment, '"') AS option_value
    FROM duckdb_tables WHERE database_name = '\1' AND schema_name = '\2')"""


def translate(sql: str) -> str:
    tree = sqlglot.parse_one(OPTIONS.sub(DESCRIPTIONS, sql), "bigquery")
    # SQLGlot would make these timestamps, keep five places, and divide as floats.
    for date in list(tree.find_all(exp.DateTrunc, exp.DateAdd)):
        date.replace(cast := exp.Cast(to=exp.DataType.build("date")))
        cast.set("this", date)
    for kind in list(tree.find_all(exp.DataType)):
        if kind.is_type("bigdecimal"):
            kind.replace(exp.DataType.build("decimal(38, 11)"))
    for division in list(tree.find_all(exp.IntDiv)):
        for side in ["this", "expression"]:
            division.set(side, exp.Cast(this=division.args[side], to=exp.DataType.build("int128")))
    return tree.sql("duckdb")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["query"]
        try:
            result = database.execute(translate(query))
            fields = [{"name": column[0], "type": "STRING"} for column in result.description]
            rows = [{"f": [{"v": cell} for cell in row]} for row in result.fetchall()]
            job = {"projectId": "lakehouse", "jobId": "1"}
            answer = {"schema": {"fields": fields}, "rows": rows, "totalRows": str(len(rows))}
            self.reply(200, answer | {"jobComplete": True, "jobReference": job})
        except (duckdb.Error, sqlglot.errors.SqlglotError) as error:
            self.reply(400, {"error": {"code": 400, "message": str(error)}})

    def reply(self, status: int, body: dict[str, Any]) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("set TimeZone = 'UTC';" + Path(sys.argv[2]).read_text())
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
