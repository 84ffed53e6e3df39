"""The figures of a page: the network's panels, put together by the page's captions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from derender.scene.base import Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, gap_to, grown, scaled_box
from derender.sources.captions import CAPTION
from derender.sources.layout import (
    Caption,
    Line,
    PageView,
    caption_of,
    captions_in,
    captions_of,
    in_margin,
    is_small,
    prose_in,
)
from derender.sources.panels import Region
from derender.sources.ruled import ruled_table, stacked_tables
from derender.vision.segment.detect import Detection, Look, look_at
from derender.vision.segment.panels import Segmentation, reading_order
from derender.vision.segment.pieces import Pieces

LOOK_AREAS_PX = 480**2, 620**2  # at which the network sees a page; the body's type is then 7 and 9 pixels high
USUAL_EM_PT = 7.0  # of a figure's labels
NEAR_PT = 40  # panels that are nearer, with no prose between them, are of one figure
INSET_PT = 9  # by which a rough box may overshoot into a caption
PROSE_SHARE = 0.3  # of a box that is only a tint or a frame for text
LOGO_SHARE = 0.08  # of the page's height: a figure that lies in a margin is taller
BANNER_SHARE = 0.95  # of the page's width: no figure is set so far into both side margins
MARGIN_PT = 3  # round a panel's ink


def find_figures(page: PageView, ocr_model: Path | None) -> list[Region]:
    """In points."""
    scale, side = page.scale, np.sqrt(page.pixels.shape[0] * page.pixels.shape[1])
    look = look_at(page.pixels, [np.sqrt(one) / side for one in LOOK_AREAS_PX])
    rough = [grown(scaled_box(one.box, 1 / scale), -INSET_PT) for one in look.detections if one.name != "legend"]
    lines = page.lines_near([*rough, *page.drawings])
    captions = list(captions_in(lines, rough))
    prose = {line for caption in captions for line in (*caption.lines, *caption.rest)} | set(prose_in(lines, rough))
    look = replace(look, detections=_checked(look, page, captions, lines, prose))
    labels = [line for line in lines if line not in prose and any(not gap_to(box, centre(line.box)) for box in rough)]
    em = median(line.em for line in labels) if len(labels) > 3 and labels[0].text else USUAL_EM_PT
    heads = [line for line in lines if in_margin(line.box, page.box) and line.is_long and line not in labels]
    pieces = Pieces.of(page.pixels, [scaled_box(grown(line.box, 1), scale) for line in (*prose, *heads)])
    pieces = pieces.without_frames([scaled_box(caption.lines[0].box, scale) for caption in captions])
    texts = [text for text in page.texts if len(text.text) < 90]
    found = Segmentation(page.pixels, look, pieces, texts, em * scale, ocr_model)
    regions = list(_figures(found, page, captions, prose))
    return _in_order([*regions, *_passed_over(page, regions, captions, prose)])


def _checked(
    look: Look, page: PageView, captions: Sequence[Caption], lines: Sequence[Line], prose: set[Line]
) -> list[Detection]:
    """With what the file itself says: a figure has graphics, and a table's rules give its extent."""
    kept = []
    for one in look.detections:
        box = scaled_box(one.box, 1 / page.scale)
        drawn = any(not gap_between(box, graphic) for graphic in page.graphics)
        if one.name == "table" and (tables := stacked_tables(box, page.graphics, lines, captions)):
            kept += [Detection(scaled_box(table, page.scale), one.probability, one.support) for table in tables]
            among = (line for line in lines if not gap_to(box, centre(line.box)))
            prose |= {line for line in among if all(gap_to(table, centre(line.box)) for table in tables)}
        elif drawn or (one.name == "table" and any(c.is_table and gap_between(c.box, box) < NEAR_PT for c in captions)):
            kept.append(one)
    seeds = [scaled_box(one.box, 1 / page.scale) for one in kept if one.name == "table"]
    for seed in [*(caption.box for caption in captions if caption.is_table), *seeds]:
        if table := ruled_table(seed, page.graphics, lines, captions):
            box = scaled_box(table, page.scale)
            others = [one for one in kept if area(common(one.box, box)) < 0.5 * min(area(one.box), area(box))]
            if not any(one.name == "chart" and one.support > 0.5 for one in kept if one not in others):
                kept = [*others, Detection(box, {"table": 1.0}, 1.0)]
                prose -= {line for line in lines if not gap_to(table, centre(line.box))}
    return kept


def _figures(found: Segmentation, page: PageView, captions: Sequence[Caption], prose: set[Line]) -> Iterator[Region]:
    boxes = [scaled_box(box, 1 / page.scale) for box in found.boxes]
    legends = [k for k in range(len(boxes)) if found.name(k) == "legend"]
    members = [k for k in range(len(boxes)) if k not in legends and not _is_logo(boxes[k], page.box)]
    sorts = [(boxes[k], found.name(k) == "table") for k in members]
    owners = dict(zip(members, captions_of(sorts, captions, boxes, prose), strict=True))
    groups = _groups(owners, boxes, [k for k in members if found.name(k) == "table"], prose)
    nearest = {k: min(members, key=lambda m: gap_between(boxes[k], boxes[m]), default=None) for k in legends}
    for caption, group in groups:
        whole = bounds(boxes[k] for k in group)
        own = [k for k in legends if nearest[k] in group]
        panels = [one.mapped(lambda box: scaled_box(box, 1 / page.scale)) for one in found.panels(group, own)]
        box = bounds([whole, *(source for one in panels for source, _ in one.borrowed)])
        if all(found.name(k) == "other" for k in group):
            box = _with_rest_of_drawing(box, page, [boxes[k] for k in members if k not in group], prose)
        if not caption and is_small(box, page.box):
            yield Region(box, is_logo=True)
            continue
        if caption and caption.is_table and len(panels) == 1:
            panels = [replace(panels[0], classes=tuple(dict.fromkeys(("table", *panels[0].classes))))]
        elif caption and not caption.is_table:
            # A forest plot and a heat map are set in rows and columns too.
            panels = [replace(one, classes=("table", "chart")) if one.classes == ("table",) else one for one in panels]
        clear = min((gap_between(line.box, box) for line in prose), default=np.inf)
        box = common(grown(box, max(0.0, min(MARGIN_PT, clear - 1))), page.box)
        yield Region(box, caption.text if caption else "", panels=tuple(panels))


def _with_rest_of_drawing(box: Box, page: PageView, others: Sequence[Box], prose: set[Line]) -> Box:
    """The network may see only a part of an illustration, such as a reaction's first steps. The file has it all."""
    taken = [*others, *(line.box for line in prose)]
    for drawing in sorted(page.drawings, key=lambda one: gap_between(one, box)):
        both = bounds([box, drawing])
        if gap_between(drawing, box) < NEAR_PT / 2 and not any(area(common(both, one)) for one in taken):
            box = both
    return box


def _is_logo(box: Box, page: Box) -> bool:
    """Or a banner across the head or the foot of the page."""
    is_banner = extent(box, True) > BANNER_SHARE * extent(page, True)
    return in_margin(box, page) and (is_banner or extent(box, False) < LOGO_SHARE * extent(page, False))


def _groups(
    owners: dict[int, Caption | None], boxes: Sequence[Box], tables: Sequence[int], prose: set[Line]
) -> list[tuple[Caption | None, list[int]]]:
    """The panels of each caption. One with none joins its nearest neighbours, unless either is a table of its own."""
    groups: list[tuple[Caption | None, list[int]]] = [
        (caption, [k for k, own in owners.items() if own is caption])
        for caption in dict.fromkeys(owners.values())
        if caption
    ]
    groups += [(None, [k]) for k, own in owners.items() if not own]
    pairs = sorted((gap_between(boxes[a], boxes[b]), a, b) for a in owners for b in owners if a < b)
    for _, a, b in (pair for pair in pairs if pair[0] < NEAR_PT):
        first, second = sorted((next(g for g in groups if k in g[1]) for k in (a, b)), key=lambda g: not g[0])
        if first is second or second[0] or (first[0].is_table if first[0] else a in tables or b in tables):
            continue
        both = bounds([boxes[a], boxes[b]])
        if not any(line.is_long and common(line.box, both) == line.box for line in prose):
            groups.remove(second)
            first[1].extend(second[1])
    return groups


def _passed_over(
    page: PageView, regions: Sequence[Region], captions: Sequence[Caption], prose: set[Line]
) -> Iterator[Region]:
    """The file's drawings in which the network saw no panel: logos, and figures if a caption is left for them."""
    free = [caption for caption in captions if all(caption.text != region.caption for region in regions)]
    left = [box for box in page.drawings if all(not area(common(box, region.box)) for region in regions)]
    for box in left:
        if sum(area(common(line.box, box)) for line in prose) > PROSE_SHARE * area(box):
            continue
        if not in_margin(box, page.box) and (caption := caption_of(box, False, free, left, prose)):
            free.remove(caption)
            yield Region(common(grown(box, MARGIN_PT), page.box), caption.text)
        elif in_margin(box, page.box) or is_small(box, page.box):
            yield Region(box, is_logo=True)


def _in_order(regions: Sequence[Region]) -> list[Region]:
    """As they are read, but numbered figures take their places in turn."""
    placed = [regions[k] for k in reading_order([region.box for region in regions])]
    series: dict[str, dict[int, list[int]]] = {}
    for k, region in enumerate(placed):
        if (opening := CAPTION.match(region.caption)) and (number := re.findall(r"\d{1,9}", opening["number"])):
            series.setdefault(opening["word"][:3].lower(), {})[k] = list(map(int, number))
    turns = {k: turn for own in series.values() for k, turn in zip(own, sorted(own, key=own.__getitem__), strict=True)}
    return [placed[turns.get(k, k)] for k in range(len(placed))]
