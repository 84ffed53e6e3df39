"""Reading a grid, or a sheet of them, and checking it against the picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from derender.kinds.base import Figure, Finding
from derender.kinds.grid.hints import GridHints
from derender.kinds.grid.read.palette import ARC_LEVELS, MOST_COLOURS, Numbering, arc_misfit, number_colours
from derender.kinds.grid.read.panels import (
    Found,
    best_panel,
    goes_on,
    line_width,
    plain_panel,
    spoilt_cells,
    wrong_shares,
)
from derender.kinds.grid.read.sheets import paired
from derender.kinds.grid.structure import Grid, Panel
from derender.kinds.grid.verify import verify_grid
from derender.scene.base import Array, Box, Problem
from derender.scene.colours import as_colour
from derender.scene.lattice import even_rules
from derender.scene.model import Scene
from derender.scene.shapes import Shape
from derender.vision.lattice.cells import cut_evenly
from derender.vision.lattice.finder import Lattices
from derender.vision.lattice.frames import View

LEAST_EDGES = 4  # lines of an unruled grid on which some colour changes; with fewer, a finer grid is as likely
LEAST_ART_EDGES, LEAST_ART_SEEN = 5, 0.55  # on each axis, for colours that are not ARC's: shapes align by chance
LEAST_OTHER_AREA = 0.06  # of the picture, for such colours: a legend is ruled cells too
LEAST_OTHER_SCORE, LEAST_OTHER_HELD = 0.4, 0.85  # and cells so small that any edge is near a line prove nothing
MOST_OF_SHEET = 0.9  # of the picture: a larger grid has no others beside it
EXACT_LEVELS, LEAST_PLAIN, RIM_PX = 6, 0.75, 8  # for a grid of one colour: its shade, its share, its border
MOST_NAMED_COLOURS = 32  # more are a scale, and no set of symbols
PAPER_LEVELS = 225
MOST_CELL_PROBLEMS = 20


def read_grid(lattices: Lattices, hints: GridHints | None, named: bool) -> Finding[Grid] | Problem:
    first = _hinted(lattices, hints) if hints else _first_panel(lattices, named)
    if first is None:
        return Problem(
            code="no_grid", message="No lattice of evenly coloured cells was found. Hint its size, or crop it."
        )
    found, unread = ([first], []) if hints else _whole_sheet(lattices, first)
    numbering = _numbered(found)
    parts = np.split(np.arange(len(numbering.numbers)), np.cumsum([np.prod(one.cells.shape) for one in found])[:-1])
    panels = [
        _panel(one, numbering.numbers[part].reshape(one.cells.shape).tolist())
        for one, part in zip(found, parts, strict=True)
    ]
    order, panels, doubts = _in_order(panels)
    found, parts = [found[k] for k in order], [parts[k] for k in order]
    palette = tuple(map(as_colour, numbering.palette))
    grid = Grid(**dict(panels[0]), palette=palette, arc=numbering.arc, others=tuple(panels[1:]))
    explained, problems = check_grid(grid, found)
    for panel, part in zip(panels, parts, strict=True):
        problems += _doubts(panel, np.argwhere(numbering.doubtful[part].reshape(panel.shape)).tolist())
    if len(palette) > MOST_NAMED_COLOURS:
        message = (
            f"There are {len(palette)} colours. If this is a heat map, the numbers name them and are not its values."
        )
        problems.append(Problem(code="many_colours", message=message))
    scene = Scene(background=lattices.background, shapes=tuple(_shapes(panels, found)))
    size = lattices.pixels.shape[1], lattices.pixels.shape[0]
    own = (*problems, *doubts, *unread)
    return Finding(Figure(grid, scene, size), explained, (*own, *verify_grid(grid, lattices.pixels).problems), own)


def check_grid(grid: Grid, found: Sequence[Found]) -> tuple[float, list[Problem]]:
    """Redraw each cell from its number alone: the share of the cells' insides that is right, and the wrong cells."""
    shares, problems = [], []
    for panel, one in zip(grid.panels, found, strict=True):
        colours, slack = np.array(grid.palette)[np.array(panel.cells)], 4 * one.cells.view.grain.noise
        shares.append(wrong_shares(one.cells, colours, slack).ravel())
        for row, column in np.argwhere(spoilt_cells(one.cells, colours, slack)).tolist() if shares[-1].any() else []:
            message = f"The cell in row {row}, column {column} is not all {grid.name_of(panel.cells[row][column])}."
            problems.append(Problem(code="mixed_cell", message=message, box=panel.cell_box((row, column), panel.shape)))
    return 1 - float(np.concatenate(shares).mean()), problems[:MOST_CELL_PROBLEMS]


def _first_panel(lattices: Lattices, named: bool) -> Found | None:
    """The largest frame that is a grid. ARC grids on a page are preferred to the page, if that is one by chance."""
    spare = None
    for frame in lattices.main_frames:
        found = best_panel(lattices.even(frame))
        if found and goes_on(found.cells, lattices.pixels) and _numbered([found]).arc:
            continue
        if found and (arc := _numbered([found]).arc) and (named or _is_clear(found, arc, lattices)):
            return found if spare is None or _is_page(spare, found) else spare
        if found and spare is None and (named or _is_clear(found, False, lattices)):
            spare = found
            if np.mean(arc_misfit(found.cells.colours) < ARC_LEVELS) < 0.1:
                break
    if spare and named and (lone := _alone_on(spare, lattices)):
        return lone
    if spare or (spare := _plain(lattices, named)) or not named:
        return spare
    return next((Found(cells, None) for cells in lattices.bitmap(MOST_COLOURS)), None)


def _plain(lattices: Lattices, named: bool) -> Found | None:
    """Unasked, only a picture that is nearly all one of ARC's own hues is a grid of one colour."""
    middle = lattices.pixels[len(lattices.pixels) // 2, lattices.pixels.shape[1] // 2].astype(np.float32)
    if not named and (arc_misfit(middle) > EXACT_LEVELS or np.ptp(middle) < ARC_LEVELS):
        return None
    for frame in lattices.main_frames[:2]:
        steps = lattices.view(frame).steps
        inner = max(float(one[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX].max(initial=0)) for one in steps)
        if inner <= lattices.grain.edge and (named or frame.area > LEAST_PLAIN * lattices.grey.size):
            return plain_panel(lattices.view(frame))
    return None


def _alone_on(page: Found, lattices: Lattices) -> Found | None:
    """A grid of one colour and its margin fit some lattice together, by chance."""
    lone = _plain(lattices, named=True) if len(_numbered([page]).palette) == 2 else None
    return lone if lone and _numbered([lone]).arc and _is_page(page, lone) else None


def _is_page(outer: Found, inner: Found) -> bool:
    """Whether all that is not ARC's in an unruled grid is one colour, which is also at its corners."""
    odd = outer.cells.colours[arc_misfit(outer.cells.colours) > ARC_LEVELS]
    corners = outer.cells.colours[[0, 0, -1, -1], [0, -1, 0, -1]]
    return outer.line is None and inner.cells.view.framed and np.ptp(np.r_[odd, corners], axis=0).max() < ARC_LEVELS


def _is_clear(found: Found, arc: bool, lattices: Lattices) -> bool:
    """Whether it is more than a few rectangles, an empty table, or a chart's legend."""
    cells, spacings = found.cells, (found.cells.across, found.cells.down)
    varied = np.ptp(cells.colours, axis=(0, 1)).max() > ARC_LEVELS
    share = cells.across.count * cells.across.pitch * cells.down.count * cells.down.pitch / lattices.grey.size
    if arc and cells.square and (varied or found.line is not None) and (np.prod(cells.shape) >= 9 or share > 0.3):
        # On a background of its own colours, an unruled frame is an object in some larger grid.
        on_page = arc_misfit(np.array(lattices.background, np.float32)) > ARC_LEVELS
        return bool(found.line is not None or (cells.view.framed and on_page) or share > 0.9)
    sharp = all(
        one.score > LEAST_OTHER_SCORE and (one.held > LEAST_OTHER_HELD or one.score > 3 * LEAST_OTHER_SCORE)
        for one in spacings
    )
    if not sharp or share < LEAST_OTHER_AREA or min(cells.shape) < 2 or spoilt_cells(cells, cells.colours).any():
        return False
    if found.line is not None:
        return bool(np.prod(cells.shape) >= 4 and (varied or (cells.square and cells.colours.mean() < PAPER_LEVELS)))
    return all(
        one.seen >= LEAST_ART_SEEN and one.seen * (one.count - 1) >= LEAST_ART_EDGES - 2 * (one.seen == 1)
        for one in spacings
    )


def _hinted(lattices: Lattices, hints: GridHints) -> Found | None:
    """The frame that is flattest when it is cut as the hint says, and of equals the largest."""
    shape, tries = (hints.rows, hints.columns), []
    for frame in lattices.main_frames:
        own = best_panel([cells for cells in lattices.even(frame) if cells.shape == shape])
        view = lattices.view(frame)
        if own or (view.pixels.shape[0] >= hints.rows and view.pixels.shape[1] >= hints.columns):
            tries.append(Found(own.cells if own else cut_evenly(view, shape), own.line if own else None, hinted=True))
    return min(
        tries,
        key=lambda one: spoilt_cells(one.cells, one.cells.colours).mean() + 0.01 * (not one.cells.square),
        default=None,
    )


def _whole_sheet(lattices: Lattices, first: Found) -> tuple[list[Found], list[Problem]]:
    """With the other grids beside the first, and a problem for each drawing that looks like one and is not read."""
    found, arc = [first], _numbered([first]).arc
    if cv2.contourArea(np.array(first.cells.corners, np.float32)) > MOST_OF_SHEET * lattices.grey.size:
        return found, []
    for frame in lattices.frames:
        if not frame.framed or any(_overlap(frame.corners, one) for one in found):
            continue
        own = best_panel(lattices.even(frame))
        if (
            own
            and own.cells.square
            and _same_lines(own, first)
            and _numbered([own]).arc == arc
            and (arc or own.line is not None)
        ):
            found.append(own)
        elif arc and not _is_page_element(frame.corners, lattices) and (like := _like(lattices.view(frame), first)):
            found.append(like)
    message = "This may be another grid. Crop it, and read it alone."
    return found, [Problem(code="unread_grid", message=message, box=box) for box in _unread(lattices, found) if arc]


def _is_page_element(corners: Array, lattices: Lattices) -> bool:
    """A window's bars and panes run off the picture."""
    return bool(corners.min() < 2 or (corners.max(axis=0) > np.array(lattices.grey.shape[::-1]) - 2).any())


def _like(view: View, first: Found) -> Found | None:
    """A frame with too few edges of its own, cut into cells as large as the first grid's, or as one cell."""
    sides = np.array(view.pixels.shape[:2]) / (first.cells.down.pitch, first.cells.across.pitch)
    fits = sides.min() > 0.8 and np.abs(sides - sides.round()).max() < (0.45 if view.warped else 0.3)
    for rows, columns in [sides.round().astype(int).tolist()] * bool(fits) + [[1, 1]] * bool(sides.min() > 0.8):
        cells = cut_evenly(view, (rows, columns))
        if (
            cells.square
            and _numbered([like := Found(cells, first.line)]).arc
            and not spoilt_cells(cells, cells.colours).any()
        ):
            return like if rows * columns > 1 or not wrong_shares(cells, cells.colours).any() else None
    return None


def _unread(lattices: Lattices, found: Sequence[Found]) -> Iterator[Box]:
    for x0, y0, x1, y1 in lattices.drawings.tolist():
        corners = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
        if (
            not _is_page_element(corners, lattices)
            and min(x1 - x0, y1 - y0) > 2 * found[0].cells.across.pitch
            and not any(_overlap(corners, one) for one in found)
        ):
            sample = lattices.pixels[y0 : y1 : 1 + (y1 - y0) // 24, x0 : x1 : 1 + (x1 - x0) // 24].astype(np.float32)
            if (
                np.mean(
                    (arc_misfit(sample) < 2 * ARC_LEVELS)
                    & (np.abs(sample - lattices.background).max(axis=2) > ARC_LEVELS)
                )
                > 0.5
            ):
                yield x0, y0, x1, y1


def _same_lines(a: Found, b: Found) -> bool:
    if a.line is None or b.line is None:
        return a.line is b.line
    return bool(
        np.abs(a.line - b.line).max() < 2 * ARC_LEVELS
        and max(a.cells.across.pitch, b.cells.across.pitch) < 12 * min(a.cells.across.pitch, b.cells.across.pitch)
    )


def _overlap(corners: Array, found: Found) -> bool:
    quads = corners.astype(np.float32), np.array(found.cells.corners, np.float32)
    return bool(cv2.intersectConvexConvex(*quads)[0] > 0.2 * min(map(cv2.contourArea, quads)))


def _numbered(found: Sequence[Found]) -> Numbering:
    colours = np.concatenate([one.cells.colours.reshape(-1, 3) for one in found])
    return number_colours(colours, any(one.rough for one in found), found[0].cells.view.grain.noise > 0)


def _panel(found: Found, cells: list[list[int]]) -> Panel:
    basis = "user" if found.hinted else "edges" if found.line is None else "lines"
    return Panel.model_validate({"corners": found.cells.corners, "cells": cells, "size_from": basis})


def _in_order(panels: list[Panel]) -> tuple[list[int], list[Panel], list[Problem]]:
    """Each input, and then its output."""
    pairs, sure = paired(panels) if len(panels) > 1 else ([[0]], True)
    known = any(len(pair) == 2 for pair in pairs)
    order, named = [k for pair in pairs for k in pair], list[Panel]()
    for number, pair in enumerate(pairs, 1):
        for k, role in zip(pair, ("input", "output"), strict=False):
            place = {"id": f"g{len(named) + 1}", "ink": (f"s{len(named) + 1}",)}
            named.append(panels[k].model_copy(update=place | ({"role": role, "pair": number} if known else {})))
    message = "The layout does not settle which grids are inputs, and which are their outputs."
    return order, named, [Problem(code="doubtful_pairs", message=message)] * (not sure)


def _doubts(panel: Panel, unsure: list[list[int]]) -> Iterator[Problem]:
    for row, column in unsure[:MOST_CELL_PROBLEMS]:
        message = f"The colour in row {row}, column {column} lies between two of the palette's."
        yield Problem(code="doubtful_colour", message=message, box=panel.cell_box((row, column), panel.shape))
    cells = np.array(panel.cells)
    edges = sum(int(np.diff(cells, axis=axis).any(axis=1 - axis).sum()) for axis in (0, 1))
    if panel.size_from == "edges" and edges < LEAST_EDGES:
        message = "With no lines and few edges, the picture does not fix the size of a cell. Hint `grid`."
        yield Problem(code="cell_size", message=message, box=panel.box_of())


def _shapes(panels: Sequence[Panel], found: Sequence[Found]) -> Iterator[Shape]:
    yield from (panel.outline(panel.ink[0]) for panel in panels)
    ruled = [(panel, one) for panel, one in zip(panels, found, strict=True) if one.line is not None]
    for number, (panel, one) in enumerate(ruled, len(panels) + 1):
        width = line_width(one.cells, np.asarray(one.line))
        yield from panel.rules(f"s{number}", even_rules(panel.shape), as_colour(np.asarray(one.line)), width)
