"""How likely it is that a picture is a geometry diagram."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derender.kinds.base import Finding
from derender.kinds.geometry.structure import Geometry
from derender.scene.model import Text

MOST_TEXTS = 32
NO_DIAGRAM = 0.2
ATOMS = set("BCFHIKNOPS")
_WORD = re.compile(r"[^\W\d_]{4,}|[a-z][a-z][a-z]|[%$Ω]")


def could_be_diagram(texts: Sequence[Text]) -> bool:
    """From the writing alone: a few short labels, hardly any words, and no long row of numbers as on an axis."""
    if not 0 < len(texts) <= MOST_TEXTS or sum(bool(_WORD.search(text.text)) for text in texts) > len(texts) / 4:
        return False
    numbers = [text for text in texts if re.fullmatch(r"[-−\d.,]+", text.text)]
    return all(
        sum(abs(text.box[edge] - other.box[edge]) < 0.15 * text.height for other in numbers) < 5
        for text in numbers
        for edge in (2, 3)
    )


def score_of(finding: Finding[Geometry]) -> float:
    """A diagram's strokes meet, and its labels name their points or measure their parts."""
    diagram, texts = finding.figure.structure, finding.figure.scene.texts
    names = {point.name for point in diagram.points if point.printed}
    placed = {ink for point in diagram.points for ink in point.ink} | {ink for f in diagram.facts for ink in f.ink}
    measures = sum(any(ink.startswith("t") for ink in fact.ink) for fact in diagram.facts)
    share = (sum(text.id in placed for text in texts) + len(diagram.line_names)) / max(len(texts), 1)
    rows = [*diagram.lines, *((*circle.points, circle.center) for circle in diagram.circles)]
    joints = sum(sum(point.name in row for row in rows) > 1 for point in diagram.points)
    # A molecule's letters are those of atoms, and a circuit has many corners for each of its labels.
    telling = measures + (len(names) if len(names) > 1 and {name[0] for name in names} - ATOMS else 0)
    if (
        not telling
        or len(diagram.points) > 6 + 4 * telling + 6 * bool(diagram.circles)
        or not (joints or diagram.circles)
    ):
        return NO_DIAGRAM
    if share < 0.6 or finding.explained < 0.75:
        return NO_DIAGRAM
    # The labels of a circuit's parts name no point, and the parts themselves are neither lines nor marks.
    codes = [problem.code for problem in finding.problems]
    if codes.count("unplaced_label") > 1 and len(codes) > 4:
        return NO_DIAGRAM
    return min(0.95, 0.25 + 0.35 * share + 0.35 * finding.explained - 0.15 * (telling == 1))
