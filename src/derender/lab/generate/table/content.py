"""What generated tables say."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from derender.kinds.table.structure import Span, Table

NAMES = (
    "Austria", "Brazil", "Canada", "Denmark", "Egypt", "France", "Ghana", "Hungary", "Japan", "Kenya", "Mexico",
    "Norway", "New Zealand", "South Korea", "Portugal", "Sweden",
)  # fmt: skip
HEADS = ("Total", "Price", "Share", "Year", "Count", "Mean", "Status", "Change", "Weight (kg)", "Rate", "Score", "Code")
NOTES = (
    "Shipped in two parts by sea", "Price is under review", "Sold out until the next spring", "None", "Paid",
    "Ask the branch for a new quote",
)  # fmt: skip
VALUES: tuple[Callable[[Random], str], ...] = (
    lambda rng: str(rng.randint(0, 99)),
    lambda rng: f"{rng.randint(100, 99999):,}",
    lambda rng: f"{rng.uniform(-50, 200):.2f}",
    lambda rng: f"{rng.uniform(0, 100):.1f}%",
    lambda rng: f"${rng.randint(1, 900)}",
    lambda rng: f"{rng.randint(1990, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
    lambda rng: rng.choice(["yes", "no", "open", "closed", "pending"]),
)


def random_table(rng: Random, merged: bool) -> Table:
    """With some cells empty, often a column of notes that wrap, and if `merged` a heading and a name that span."""
    makers = [rng.choice(VALUES) for _ in range(rng.randint(2, 5))]
    rows = [["Country", *rng.sample(HEADS, len(makers))]]
    rows += [
        [name, *(make(rng) if rng.random() > 0.06 else "" for make in makers)]
        for name in rng.sample(NAMES, rng.randint(3, 9))
    ]
    if rng.random() < 0.4:
        rows = [[*row, rng.choice(NOTES) if k else "Notes"] for k, row in enumerate(rows)]
    spans = []
    if merged and rng.random() < 0.6:
        rows.insert(0, ["Region", "Main figures", "", *["Other"] * (len(rows[0]) - 3)])
        rows[3][0] = ""
        spans = [Span(row=0, column=1, columns=2), Span(row=2, column=0, rows=2)]
    return Table(rows=tuple(map(tuple, rows)), spans=tuple(spans))


def random_sudoku(rng: Random) -> Table:
    digits = rng.sample("123456789", 9)
    return Table(
        rows=tuple(tuple(digits[(3 * r + r // 3 + c) % 9] * (rng.random() < 0.4) for c in range(9)) for r in range(9))
    )


def random_heat(rng: Random) -> Table:
    """Its last row is the labels under it."""
    heads = rng.sample(("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul"), rng.randint(3, 7))
    rows = [(name, *(f"{rng.random():.2f}" for _ in heads)) for name in rng.sample(NAMES, rng.randint(3, 7))]
    return Table(rows=(*rows, ("", *heads)))
