"""Whose each text is: a node's, an edge's, a group's, or nobody's."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from statistics import fmean

import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.scene.matching import assign
from derender.vision.diagram.areas import Area
from derender.vision.diagram.classes import ROLES
from derender.vision.diagram.labels import Label

LINE_PITCH_EM = 1.75  # the most from one line of a block to the next
# Costs are in ems of distance. A role that the network doubts costs DOUBT for each factor of e.
DOUBT, DEAREST, SECOND_TEXT, NOTE = 0.5, 6.0, 2.0, 3.5
MOST_BLANKS, SURE_LETTER = 100, 0.8
LID_EM = 0.45  # by which a cylinder's lid lowers its text
UNPLACED = 0.3  # text that is this little like a title is a fault if it belongs to nothing
CAPTIONED = (
    "circle",
    "double_circle",
    "thick_circle",
    "diamond",
    "dot",
    "bullseye",
    "page",
    "cylinder",
    "actor",
    "icon",
)
MULTIPLICITY = re.compile(r"(\d+|[*nNmM])(\s?\.{2,3}\s?(\d+|[*nNmM]))?")

Block = list[Label]


def place_texts(draft: Draft) -> None:
    texts, free = draft.diagram.texts, []
    for label in (label for label in draft.diagram.labels if label in texts and texts[label].text):
        if owner := _holder(draft, label):
            owner.labels.append(label)
        else:
            free.append(label)
    for thing in draft.things:
        thing.labels = [label for label in thing.labels if not _is_sign(draft, thing, label)]
    blocks = _blocks(free, draft)
    placed = _assign(draft, blocks)
    draft.notes = [block for index, block in enumerate(blocks) if index not in placed]
    for thing in draft.things:
        thing.text = draft.words(thing.labels)
    for arc in draft.arcs:
        arc.text = draft.words(arc.labels)


def _assign(draft: Draft, blocks: list[Block]) -> set[int]:
    """The cheapest matching of blocks to takers. A block that is left over may be an edge's second text."""
    offers = [dict(_offers(draft, block)) for block in blocks]
    takers = list(dict.fromkeys(taker for each in offers for taker in each))
    costs = np.full((len(blocks), len(takers) + len(blocks)), 2 * DEAREST)
    columns, spares = {taker: k for k, taker in enumerate(takers)}, []
    for row, each in enumerate(offers):
        costs[row, [columns[taker] for taker in each]] = list(each.values())
        arc = min((taker for taker in each if isinstance(taker, Arc)), key=each.__getitem__, default=None)
        alone = min(DEAREST, NOTE - DOUBT * math.log(_odds(blocks[row], "other") + 0.005))
        spares.append(arc if arc and each[arc] + SECOND_TEXT < alone else None)
        costs[row, len(takers) + row] = each[arc] + SECOND_TEXT if arc and spares[row] else alone
    placed = set()
    for row, column in assign(costs).items():
        if taker := takers[column] if column < len(takers) else spares[row]:
            taker.labels += blocks[row]
            placed.add(int(row))
    return placed


def read_blanks(draft: Draft) -> None:
    """The map takes a lone letter for a sign, so a node that seems blank is read once more."""
    for node in draft.nodes[:MOST_BLANKS]:
        if not node.text and node.shape not in ("dot", "bullseye", "point", "actor", "icon", "table"):
            for drop in (0, LID_EM):
                centre, length = node.area.centre + 1j * drop * draft.em, min(0.4 * node.area.width, draft.em)
                label = Label(centre, length, draft.em, 1, dict.fromkeys(ROLES, 0.0))
                text = draft.diagram.read(label)
                if text.text.isascii() and text.text.isalnum() and text.confidence > SURE_LETTER:
                    draft.diagram.texts[label] = text
                    node.labels, node.text = [label], text.text
                    break


def doubt_strays(draft: Draft) -> None:
    for block in draft.notes:
        if _odds(block, "other") < UNPLACED:
            message = f'The text "{draft.words(block)}" belongs to no node, edge or group.'
            draft.doubt("unplaced_text", message, Area.joining(label.area for label in block))


def _holder(draft: Draft, label: Label) -> Thing | None:
    holders = [thing for thing in draft.nodes if thing.area.beyond(label.centre) < 0]
    holders = [thing for thing in holders if not thing.body or thing.body.beyond(label.centre) < 0]
    holders = [thing for thing in holders if thing.shape != "icon" or label.roles["node"] > 0.5]
    if label.roles["node"] < 0.2:
        holders = [thing for thing in holders if thing.area.holds(label.area) and thing.shape not in CAPTIONED]
    return min(holders, key=lambda thing: thing.area.extent, default=None)


def _is_sign(draft: Draft, thing: Thing, label: Label) -> bool:
    """A gateway's cross or an icon, which reads as one character."""
    text = draft.diagram.texts[label].text
    if len(text) > 1:
        return False
    symbolic = thing.symbol != "none" and thing.shape in CAPTIONED
    return (symbolic and text in "Xx×+") or label.roles["node"] < (0.3 if text.isascii() and text.isalnum() else 0.9)


def _odds(block: Block, role: str) -> float:
    return fmean(label.roles[role] for label in block)


def _blocks(labels: list[Label], draft: Draft) -> list[Block]:
    """Lines that follow each other, centred or flush left, and that have the same role."""
    blocks: list[Block] = []
    for label in sorted(labels, key=lambda label: (label.centre / label.heading).imag):
        for block in reversed(blocks[-40:]):
            last = block[-1]
            step = (label.centre - last.centre) / last.heading
            flush = min(abs(step.real), abs(step.real - (label.length - last.length) / 2)) < 0.9 * last.em
            alike = sum(min(label.roles[role], last.roles[role]) for role in label.roles) > 0.15
            if (
                abs(label.heading - last.heading) < 0.1
                and 0.5 < step.imag / last.em < LINE_PITCH_EM
                and flush
                and alike
                and (label.role == last.role == "caption" or not _is_parted(draft, last, label))
            ):
                block.append(label)
                break
        else:
            blocks.append([label])
    return blocks


def _is_parted(draft: Draft, upper: Label, lower: Label) -> bool:
    """Whether a line runs between the two, along them."""
    between = (upper.centre + lower.centre) / 2 + upper.heading * np.linspace(-0.4, 0.4, 9) * min(
        upper.length, lower.length
    )
    across = between[:, None] + 1j * upper.heading * np.linspace(-0.5, 0.5, 9) * abs(
        ((lower.centre - upper.centre) / upper.heading).imag
    )
    mask = draft.diagram.maps.masks["line"]
    return bool(
        mask[across.imag.astype(int).clip(0, len(mask) - 1), across.real.astype(int).clip(0, mask.shape[1] - 1)]
        .any(axis=1)
        .all()
    )


def _offers(draft: Draft, block: Block) -> Iterator[tuple[Thing | Arc, float]]:
    area, em = Area.joining(label.area for label in block), draft.em

    def doubt(*roles: str) -> float:
        return -DOUBT * math.log(sum(_odds(block, role) for role in roles) + 0.005)

    for thing in draft.things:
        if thing.is_frame:
            if thing.area.holds(area, 2.2 * em):
                inside = area.low - thing.area.low
                depth = min(
                    abs(inside.imag),
                    abs(inside.real) if block[0].heading != 1 else math.inf,
                    abs((thing.area.high - area.high).imag) + em,
                )
                cost = 0.5 * depth / em + doubt("group") + 0.5 * (thing.area.beyond(area.centre) > 0)
                # A name at the middle of the top is the frame's, though an edge runs through it.
                headed = 0 < inside.imag < em and abs((area.centre - thing.area.centre).real) < 0.3 * em
                yield thing, min(cost, 0.15) if headed else cost
        elif not thing.labels and (gap := thing.area.gap(area) / em) < DEAREST:
            off = area.centre - thing.area.centre
            skew = min(abs(off.real), abs(off.imag) + em, 3 * em) / em
            yield thing, max(gap, 0) + 0.3 * skew + doubt("caption", "node") + 1.5 * (thing.shape not in CAPTIONED)
    for arc in draft.arcs:
        points = arc.points[::2]
        if (gap := float(area.beyond(points).min()) / em) < DEAREST:
            middle = float(np.abs(points - area.centre).min()) / em
            yield arc, max(gap, 0) + 0.25 * min(middle, 3) + doubt("edge") + 0.2


def part_multiplicities(draft: Draft) -> None:
    """A number or a range near an edge's end is that end's."""
    for arc in draft.arcs:
        rest = []
        for label in arc.labels:
            gaps, text = np.abs(arc.points[[0, -1]] - label.centre), draft.diagram.texts[label].text
            if MULTIPLICITY.fullmatch(text) and gaps.min() < 0.7 * gaps.max():
                arc.end_texts[int(gaps.argmin())] = text
            else:
                rest.append(label)
        arc.text = draft.words(rest)
