"""Read-only, bounded SQL over a reading's tables, in a database that lives for one query."""

from __future__ import annotations

import json
import math
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from itertools import count

from pydantic import Field

from derender.kinds.reasoning import Result, Table
from derender.reason.board import Board
from derender.reason.tools.base import MOST_CHARACTERS, figure
from derender.scene.base import Value

MOST_ROWS = 100
MOST_STEPS = 10_000_000  # of SQLite's machine: enough to set each of 1000 elements beside every other
STEPS_PER_LOOK = 10_000
LAST_GUARD_S = 3.0
MOST_VALUE_BYTES = 4000
LONGEST_CELL = 200
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
FUNCTIONS = frozenset({
    "abs", "avg", "cast", "ceil", "ceiling", "coalesce", "count", "date", "floor", "glob", "group_concat", "ifnull",
    "iif", "instr", "julianday", "length", "like", "lower", "ltrim", "max", "min", "nullif", "replace", "round",
    "rtrim", "sign", "strftime", "substr", "substring", "sum", "total", "trim", "typeof", "upper", "row_number",
    "rank", "dense_rank", "percent_rank", "ntile", "lag", "lead", "first_value", "last_value", "nth_value", "sqrt",
    "pow", "power", "ln", "log10", "exp", "hypot", "pi", "mod",
})  # fmt: skip
# Not every build of SQLite has these.
_MATHS = {"sqrt": math.sqrt, "pow": math.pow, "power": math.pow, "hypot": math.hypot, "ln": math.log}


class Query(Value):
    sql: str = Field(max_length=4000, description="One SELECT statement, in SQLite's dialect.")


def outline(tables: Iterable[Table]) -> str:
    return "; ".join(f"{table.name}({', '.join(table.columns)})" for table in tables)


def query(board: Board, arguments: Query) -> Result:
    with closing(sqlite3.connect(":memory:")) as database:
        _fill(database, board.tables)
        _confine(database)
        try:
            cursor = database.execute(arguments.sql)
            rows = cursor.fetchmany(MOST_ROWS + 1)
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            raise ValueError(_explained(error, board)) from None
        if cursor.description is None:
            raise ValueError("There is no SELECT statement.")
        lines = [json.dumps([name[:LONGEST_CELL] for name, *_ in cursor.description], ensure_ascii=False)]
    room = MOST_CHARACTERS - len(lines[0]) - 100
    for row in rows[:MOST_ROWS]:
        line = f"[{', '.join(map(_cell, row))}]"
        if (room := room - len(line) - 1) < 0 and len(lines) > 1:
            break
        lines.append(line)
    shown = len(lines) - 1
    end = (
        f"Only the first {shown} rows are shown. Filter or aggregate."
        if shown < len(rows)
        else f"{shown} row{'s' * (shown != 1)}."
    )
    return Result("\n".join([*lines, end]))


def _fill(database: sqlite3.Connection, tables: Iterable[Table]) -> None:
    for table in tables:
        database.execute(f"CREATE TABLE {table.name} ({', '.join(table.columns)})")
        database.executemany(f"INSERT INTO {table.name} VALUES ({', '.join('?' * len(table.columns))})", table.rows)
    database.commit()
    for name, function in _MATHS.items():
        database.create_function(name, -1, lambda *numbers, f=function: None if None in numbers else f(*numbers))


def _confine(database: sqlite3.Connection) -> None:
    def allow(action: int, _: str | None, name: str | None, *__: str | None) -> int:
        allowed = action in READING or (action == sqlite3.SQLITE_FUNCTION and (name or "").lower() in FUNCTIONS)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    looks, deadline = count(), time.monotonic() + LAST_GUARD_S
    database.execute("PRAGMA query_only = ON")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MOST_VALUE_BYTES)
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 64)
    database.set_authorizer(allow)
    database.set_progress_handler(
        lambda: next(looks) * STEPS_PER_LOOK > MOST_STEPS or time.monotonic() > deadline, STEPS_PER_LOOK
    )


def _explained(error: Exception, board: Board) -> str:
    cause = str(error)[:200].rstrip(".")
    if cause == "interrupted":
        return "The query is too much work. Join fewer rows."
    if "authoriz" in cause or "prohibited" in cause:
        return f"Only a SELECT with plain functions is allowed ({cause})."
    return f"SQL error: {cause}." + f" The tables are: {outline(board.tables)}." * cause.startswith("no such")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return figure(value)
    if isinstance(value, str | bytes):
        value = str(value) if len(value) <= LONGEST_CELL else f"{str(value)[:LONGEST_CELL]}…"
    return json.dumps(value, ensure_ascii=False)
