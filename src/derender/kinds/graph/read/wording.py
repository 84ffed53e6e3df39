"""Whose each text is: a node's, an edge's, a group's, or nobody's."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from statistics import fmean

import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.kinds.graph.verify import LABEL_EM, LOGO_EM
from derender.scene.matching import assign
from derender.vision.diagram.areas import Area
from derender.vision.diagram.classes import ROLES
from derender.vision.diagram.labels import Label
from derender.vision.diagram.transcribe import is_ellipsis
from derender.vision.pixels import lookup

LINE_PITCH_EM = 1.75  # the most from one line of a block to the next
# Costs are in ems of distance. A role that the network doubts costs DOUBT for each factor of e.
DOUBT, DEAREST, SECOND_TEXT, NOTE = 0.5, 6.0, 2.0, 3.5
UNNAMED = 1.5  # and a gateway that asks nothing seldom has a name
MOST_BLANKS, SURE_LETTER = 100, 0.8
ICON_LEVELS = 40  # the range within 3 x 3 pixels at the edge of an icon's ink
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
UNWRITTEN = ("dot", "bullseye", "point", "actor", "icon", "table")
CORNER_EM = 2.0  # from a frame's corner to a name that stands in it
REMARK_EM = 2.0  # from a node to a remark on it
TITLE_SIZE, TITLE_PITCH = 1.2, 1.1  # of the other lines' type and of their letters' width: more than either errs by
CENTRED_EM = 1.5  # from the middle of a title to that of the drawing
ANSWER = re.compile(r"(?i)yes|no|true|false")  # is a branch's, and a question is its decision's
MULTIPLICITY = re.compile(r"(\d+|[*nNmM])(\s?\.{2,3}\s?(\d+|[*nNmM]))?")

Block = list[Label]


def place_texts(draft: Draft) -> None:
    texts, free = draft.diagram.texts, []
    for label in (label for label in draft.diagram.labels if label in texts and texts[label].text):
        if owner := _holder(draft, label):
            owner.labels.append(label)
        elif not _is_on_logo(draft, label):
            free.append(label)
    for thing in draft.things:
        thing.labels = [label for label in thing.labels if not _is_sign(draft, thing, label)]
    blocks = _blocks(free, draft)
    titles = [[block.pop()] for block in blocks if len(block) > 1 and _is_title_below(draft, block[-1])]
    placed = _assign(draft, blocks)
    draft.notes = [block for index, block in enumerate(blocks) if index not in placed] + titles
    for thing in draft.things:
        thing.text = draft.words(thing.labels)
    for arc in draft.arcs:
        arc.text = draft.words(arc.labels)


def _is_title_below(draft: Draft, label: Label) -> bool:
    """Whether it is centred under the whole drawing, in larger type than any other words. It ends no caption."""
    texts = draft.diagram.texts
    others = [one for one, text in texts.items() if one is not label and len(text.text) > 1]
    if not others or not draft.things or label.em < TITLE_SIZE * max(one.em for one in others):
        return False
    drawing = Area.joining([thing.area for thing in draft.things] + [one.area for one in others])
    pitch = sum(one.length for one in others) / sum(len(texts[one].text) for one in others)
    return (
        label.centre.imag > drawing.high.imag
        and abs((label.centre - drawing.centre).real) < CENTRED_EM * label.em
        and label.length > TITLE_PITCH * pitch * len(texts[label].text)
    )


def _assign(draft: Draft, blocks: list[Block]) -> set[int]:
    """The cheapest matching of blocks to takers. A block that is left over may be an edge's second text."""
    offers = [dict(_offers(draft, block)) for block in blocks]
    takers = list(dict.fromkeys(taker for each in offers for taker in each))
    costs = np.full((len(blocks), len(takers) + len(blocks)), 2 * DEAREST)
    columns, spares = {taker: k for k, taker in enumerate(takers)}, []
    for row, each in enumerate(offers):
        costs[row, [columns[taker] for taker in each]] = list(each.values())
        arc = min((taker for taker in each if isinstance(taker, Arc)), key=each.__getitem__, default=None)
        alone = min(DEAREST, NOTE - DOUBT * math.log(_probability(blocks[row], "other") + 0.005))
        spares.append(arc if arc and each[arc] + SECOND_TEXT < alone else None)
        costs[row, len(takers) + row] = each[arc] + SECOND_TEXT if arc and spares[row] else alone
    placed = set()
    for row, column in assign(costs).items():
        if taker := takers[column] if column < len(takers) else spares[row]:
            taker.labels += blocks[row]
            placed.add(int(row))
    return placed


def read_blanks(draft: Draft) -> None:
    """The map takes a lone letter or an ellipsis for a sign, so a node that seems blank is read once more."""
    blanks = (node for node in draft.nodes[:MOST_BLANKS] if not node.text and node.shape not in UNWRITTEN)
    for node in blanks:
        for drop in (0, LID_EM):
            centre, length = node.area.centre + 1j * drop * draft.em, min(0.4 * node.area.width, draft.em)
            label = Label(centre, length, draft.em, 1, dict.fromkeys(ROLES, 0.0))
            text = draft.diagram.read(label)
            if is_ellipsis(draft.diagram.maps, label):
                text = text.model_copy(update={"text": "...", "confidence": 1.0})
            elif not (text.text.isascii() and text.text.isalnum() and text.confidence > SURE_LETTER) or _is_pictured(
                draft, node
            ):
                continue
            draft.diagram.texts[label] = text
            node.labels, node.text = [label], text.text
            break


def _is_pictured(draft: Draft, node: Thing) -> bool:
    """Whether the ink in the middle of a node is taller than a letter, as an icon is."""
    across, down = np.linspace(-0.6, 0.6, 13), np.array([[-0.9], [0.9]])
    inked = lookup(draft.diagram.maps.ranges, node.area.centre + (across + 1j * down) * draft.em, 0) > ICON_LEVELS
    return bool(node.area.height > 3.2 * draft.em and node.shape != "cylinder" and inked.any(axis=1).all())


def doubt_unplaced(draft: Draft) -> None:
    for block in draft.notes:
        worded = any(character.isalnum() for character in draft.words(block))
        untitled = _probability(block, "other") < UNPLACED and not _is_title_below(draft, block[0])
        if worded and untitled and not _is_remark(draft, block):
            message = f'The text "{draft.words(block)}" belongs to no node, edge or group.'
            draft.doubt("unplaced_text", message, Area.joining(label.area for label in block))


def _is_remark(draft: Draft, block: Block) -> bool:
    """Whether it stands apart, beside a node that has its name inside it, and by no edge."""
    area = Area.joining(label.area for label in block)
    others = (label for label in draft.diagram.labels if label not in block)
    if any(label.area.gap(area) < 0.7 * draft.em for label in others):
        return False
    named = [node for node in draft.nodes if node.labels and all(node.area.holds(one.area, 2) for one in node.labels)]
    beside = [node for node in draft.nodes if node.area.gap(area) < REMARK_EM * draft.em]
    by_edge = any(area.beyond(arc.points).min() < LABEL_EM * draft.em for arc in draft.arcs)
    return bool(beside) and set(beside) <= set(named) and not by_edge


def _holder(draft: Draft, label: Label) -> Thing | None:
    holders = [thing for thing in draft.nodes if thing.area.beyond(label.centre) < 0]
    holders = [thing for thing in holders if not thing.body or thing.body.beyond(label.centre) < 0]
    holders = [thing for thing in holders if thing.shape != "icon" or label.roles["node"] > 0.5]
    if label.roles["node"] < 0.2:
        holders = [thing for thing in holders if thing.area.holds(label.area) and thing.shape not in CAPTIONED]
    return min(holders, key=lambda thing: thing.area.extent, default=None)


def _is_on_logo(draft: Draft, label: Label) -> bool:
    """The icon in a container's corner may read as one character, beside its name."""
    corners = (thing.area.low for thing in draft.things if thing.is_frame)
    rooms = (Area(corner, corner + LOGO_EM / 2 * draft.em * (1 + 1j)) for corner in corners)
    lone = len(draft.diagram.texts[label].text) == 1 and label.role != "group"
    return lone and any(room.holds(label.area) for room in rooms)


def _is_sign(draft: Draft, thing: Thing, label: Label) -> bool:
    """A gateway's cross or an icon, which reads as one character."""
    text = draft.diagram.texts[label].text
    if len(text) > 1:
        return False
    symbolic = thing.symbol != "none" and thing.shape in CAPTIONED
    return (symbolic and text in "Xx×+") or label.roles["node"] < (0.3 if text.isascii() and text.isalnum() else 0.9)


def _probability(block: Block, role: str) -> float:
    return fmean(label.roles[role] for label in block)


def _blocks(labels: list[Label], draft: Draft) -> list[Block]:
    """Lines that follow each other, centred or flush at one side, and that have the same role."""
    blocks: list[Block] = []
    texts = draft.diagram.texts
    for label in sorted(labels, key=lambda label: (label.centre / label.heading).imag):
        for block in reversed(blocks[-40:]):
            last = block[-1]
            step = (label.centre - last.centre) / last.heading
            overhang = (label.length - last.length) / 2
            sides = (0, overhang, -overhang) if label.role == last.role == "edge" else (0, overhang)
            flush = min(abs(step.real - side) for side in sides) < 0.9 * last.em
            alike = sum(min(label.roles[role], last.roles[role]) for role in label.roles) > 0.15
            alike &= not (len(block) == 1 and ANSWER.fullmatch(texts[last].text) and abs(step.real) > 0.3 * last.em)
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
    return bool(lookup(draft.diagram.maps.masks["line"], across, 0).any(axis=1).all())


def _offers(draft: Draft, block: Block) -> Iterator[tuple[Thing | Arc, float]]:
    area, em = Area.joining(label.area for label in block), draft.em

    words = draft.words(block)

    def doubt(*roles: str) -> float:
        if ANSWER.fullmatch(words):
            return 0 if "edge" in roles else NOTE
        return -DOUBT * math.log(sum(_probability(block, role) for role in roles) + 0.005)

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
                cornered = thing.area.holds(area) and np.abs(thing.area.corners - area.corners).min() < CORNER_EM * em
                yield thing, min(cost, 0.15 if headed else SECOND_TEXT if cornered else math.inf)
        elif not thing.labels and (gap := thing.area.gap(area) / em) < DEAREST:
            off = area.centre - thing.area.centre
            skew = min(abs(off.real), abs(off.imag) + em, 3 * em) / em
            role = 0 if thing.shape == "diamond" and words.endswith("?") else doubt("caption", "node")
            role += UNNAMED * (thing.shape == "diamond" and thing.symbol in ("plus", "pentagon"))
            yield thing, max(gap, 0) + 0.3 * skew + role + 1.5 * (thing.shape not in CAPTIONED)
    reach = DEAREST if _probability(block, "edge") > 0.5 else LABEL_EM
    gaps = {arc: float(area.beyond(arc.points[::2]).min()) / em for arc in draft.arcs}
    if LABEL_EM < min(gaps.values(), default=0) < reach and _is_remark(draft, block):
        return
    for arc, gap in gaps.items():
        if gap < reach:
            middle = float(np.abs(arc.points[::2] - area.centre).min()) / em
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
