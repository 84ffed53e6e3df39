"""A sheet of any notation."""

from __future__ import annotations

from random import Random

from derender.lab.generate.graph.paint.boxes import paint_boxes
from derender.lab.generate.graph.paint.casts import CASTS
from derender.lab.generate.graph.paint.drawn.diagram import paint_drawn
from derender.lab.generate.graph.paint.look import Look
from derender.lab.generate.graph.paint.sheet import Sheet
from derender.lab.generate.graph.paint.special import paint_mindmap, paint_sequence, paint_tree
from derender.lab.generate.graph.paint.strangers import paint_stranger

STRANGER, DRAWN = "stranger", "drawn"
OWN_LAYOUT = {"sequence": paint_sequence, "mindmap": paint_mindmap, "tree": paint_tree}
NOTATIONS = (*CASTS, *OWN_LAYOUT)


def paint(notation: str, seed: int, wild: bool = False) -> Sheet:
    look = Look(Random(f"{notation} {seed} {wild}"), wild)
    if notation == STRANGER:
        return paint_stranger(look)
    if notation == DRAWN:
        return paint_drawn(look)
    return OWN_LAYOUT[notation](look) if notation in OWN_LAYOUT else paint_boxes(notation, look)
