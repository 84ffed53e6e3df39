"""How far the measures that follow from a reading are from the drawing.

No answer comes from this. It only tells which of a label's readings is the likelier.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations

from derender.reason.geometry.sheet import Sheet

# A misfit of 1 is an angle this far from its drawing, or two lengths this far from their drawn ratio.
UNIT_DEGREES, UNIT_RATIO = 20.0, 1.5
BLUR = 0.03  # of the figure's size: it is added to each length, since short ones are drawn too long


def misfit(sheet: Sheet) -> float:
    """The worst of all the drawn angles and lengths whose values or ratios are known."""
    layout, found = sheet.layout, [0.0]
    for vertex in layout.at:
        for a, b in combinations(layout.rays(vertex, drawn=True), 2):
            if (degrees := sheet.value(sheet.angle(a, vertex, b))) is not None:
                found.append(abs(degrees - layout.spread(a, vertex, b)) / UNIT_DEGREES)
    groups: dict[Hashable, list[tuple[float, float]]] = defaultdict(list)
    for two in (two for line in layout.drawn for two in combinations(line, 2)):
        key, value = sheet.shape_of(sheet.length(*two))
        if key and value > 0:
            groups[key].append((max(layout.pixels(*two), 1), value))
    for group in groups.values():
        pixels, length = max(group)
        scales = [(value / length + BLUR) / (drawn / pixels + BLUR) for drawn, value in group]
        found.append(math.log(max(scales) / min(scales), UNIT_RATIO))
    return max(found)
