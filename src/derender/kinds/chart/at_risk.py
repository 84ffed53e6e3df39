"""The table of numbers at risk under a Kaplan-Meier plot."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.page import cut_text, joined
from derender.kinds.chart.structure import Axis, Chart, RiskRow, Series
from derender.scene.base import Problem
from derender.scene.boxes import bounds
from derender.scene.model import Text

ROW_SLACK = 0.5  # text heights between the middles of one row's texts
ROW_GAP = 4.0  # text heights from the heading or a row to the next; the axis's title or an arm's name may lie between
COLUMN_SLACK = 1.2  # text heights from a number's middle to its time; columns may be set flush right
SAME_COLOUR = 60.0  # RGB distance from a row's figures to its curve; thin type is paler than a line
LEAST_CHROMA = 40  # levels between a colour's channels, under which it is the grey of any text
_HEADING = re.compile(r"(?i)\bat.?risk\b")
_OTHER_TABLE = re.compile(r"(?i)censor|event|death")
# A count, and perhaps the number that were censored, in brackets.
_CELL = re.compile(r"(?<!\S)(\d{1,3}(?:,\d{3})+|\d{1,9})(?: ?\([\d.,%]+\))?(?!\S)")
_CELLS = re.compile(rf"(?:{_CELL.pattern} *)+$")


def read_at_risk(ledger: Ledger, chart: Chart) -> tuple[tuple[RiskRow, ...], list[Problem]]:
    axis, curves = chart.axes[0], [one for one in chart.data.series if one.mark == "line"]
    below = [text for text in ledger.free if _is_under(text, chart)]
    heading = next((text for text in ledger.page.texts if _HEADING.search(text.text) and _is_under(text, chart)), None)
    if not (heading and curves and axis.horizontal and axis.scale == "linear"):
        return (), []
    rows, problems, title, last = list[RiskRow](), list[Problem](), list[Text](), heading.center[1]
    colours, start = [], max(chart.frame[0], axis.pixel_of(0))  # a number left of time 0 is part of a label
    for line in _lines([text for text in below if text.center[1] > last - ROW_SLACK * heading.height]):
        parts = [part for text in line for part in _parted(text)]
        cells = [one for one in parts if _CELL.fullmatch(one.text) and one.box[2] > start - one.height]
        label = [one for one in parts if one not in cells and one is not heading]
        if line[0].center[1] - last > ROW_GAP * heading.height or (rows and _OTHER_TABLE.search(joined(label))):
            break
        if len(cells) < 2:
            title = label
            continue
        label = [one for one in label if one.box[0] < cells[0].box[0]] or title
        times = [_time_at(axis, cell) for cell in cells]
        counts = [int(re.split(r"[ (]", cell.text)[0].replace(",", "")) for cell in cells]
        kept = [(time, n) for time, n in zip(times, counts, strict=True) if time is not None]
        if kept and all(time == n for time, n in kept) and len(kept) > 2:  # the times, printed again
            continue
        id, box = f"risk{len(rows) + 1}", bounds(text.box for text in line)
        rows.append(RiskRow(id=id, ink=ledger.take([*label, *cells]), name=joined(label), counts=tuple(kept)))
        colours.append(cells[0].color)
        title, last = [], line[0].center[1]
        if len(kept) < len(cells) or not _is_sound(kept):
            message = "A row of numbers at risk rises, has a gap, or is not under the ticks. Give a text hint."
            problems.append(Problem(code="doubtful_at_risk", message=message, box=box, elements=(id,)))
    owners = _owners(rows, colours, curves)
    return tuple(row.model_copy(update={"series": owners.get(k, "")}) for k, row in enumerate(rows)), problems


def _is_under(text: Text, chart: Chart) -> bool:
    return text.center[1] > chart.frame[3] and abs(text.angle) < 5


def _lines(texts: Sequence[Text]) -> Iterator[list[Text]]:
    """From the top, each from the left."""
    rest = sorted(texts, key=lambda text: text.center[1])
    while rest:
        count = sum(text.center[1] - rest[0].center[1] <= ROW_SLACK * rest[0].height for text in rest)
        yield sorted(rest[:count], key=lambda text: text.center[0])
        rest = rest[count:]


def _parted(text: Text) -> list[Text]:
    """Close columns are read as one line, and so are a label and its first number."""
    cells = _CELLS.search(text.text)
    cuts = [one.start() for one in _CELL.finditer(text.text, cells.start()) if one.start()] if cells else []
    return cut_text(text, cuts) if cuts and len(text.characters) == len(text.text) else [text]


def _time_at(axis: Axis, cell: Text) -> float | None:
    """That of the tick over it, or of the middle between two."""
    ticks = sorted(tick.value for tick in axis.ticks if tick.value is not None)
    ticks = [0.0, *ticks] if ticks and ticks[0] > 0 else ticks
    slack = max(COLUMN_SLACK * cell.height, cell.width / 2)
    for times in (ticks, [(a + b) / 2 for a, b in pairwise(ticks)]):
        gap, time = min(((abs(axis.pixel_of(time) - cell.center[0]), time) for time in times), default=(math.inf, 0))
        if gap <= slack:
            return time
    return None


def _is_sound(counts: Sequence[tuple[float, int]]) -> bool:
    """It starts at time 0, never rises, and has its columns at even steps."""
    steps = [after[0] - before[0] for before, after in pairwise(counts)]
    falls = all(before[1] >= after[1] for before, after in pairwise(counts))
    return bool(steps) and counts[0][0] == 0 and falls and 0 < max(steps) < 1.5 * min(steps)


def _owners(rows: Sequence[RiskRow], colours: Sequence[Sequence[int]], curves: Sequence[Series]) -> dict[int, str]:
    """Each row's curve, where its name or colour leaves only one. The order of the rows says nothing."""
    if len(rows) == len(curves) == 1:
        return {0: curves[0].id}
    options = {k: _candidates(row, colour, curves) for k, (row, colour) in enumerate(zip(rows, colours, strict=True))}
    owners: dict[int, str] = {}
    for _ in rows:
        left = {k: ids - set(owners.values()) for k, ids in options.items() if k not in owners}
        owners |= {k: min(ids) for k, ids in left.items() if len(ids) == 1 and list(left.values()).count(ids) == 1}
    return owners


def _candidates(row: RiskRow, colour: Sequence[int], curves: Sequence[Series]) -> set[str]:
    def words(name: str) -> set[str]:
        return set(re.findall(r"\w+|[+<>≤≥]|-(?!\w)", name.casefold().replace("−", "-")))

    own, named = words(row.name), [(one.id, words(one.name)) for one in curves if one.name and row.name]
    tinted = max(colour) - min(colour) > LEAST_CHROMA
    return (
        {id for id, name in named if name == own}
        or {id for id, name in named if len(named) == len(curves) and (own <= name or name <= own)}
        or {one.id for one in curves if tinted and math.dist(colour, one.style.color) < SAME_COLOUR}
    )
