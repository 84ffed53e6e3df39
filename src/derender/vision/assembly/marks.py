"""Arrowheads and dots on the ends of lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from derender.scene.base import Array
from derender.scene.outline import as_point, is_closed
from derender.scene.shapes import Arc, Curve, End, Line, Shape, Spline
from derender.vision.fills.options import Patch
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import arc_lengths, resample, unit
from derender.vision.fit.solve import Targets, polish
from derender.vision.parts import Part

LARGEST_MARK = 14  # line widths, of lines at least 1.5 px wide
LARGEST_DOT = 7


@dataclass(frozen=True)
class _LineEnd:
    part: int
    side: int
    at: complex
    outward: complex


@dataclass(frozen=True, eq=False)
class Body:
    """Filled ink that could be a mark: one fitted shape, or a patch that will be a free outline."""

    item: Part | Patch
    layer: int
    boundary: Targets
    fit: t.Fit | None
    on_stroke: bool  # it was cut from a stroke, whose ink runs on through it


def mark_ends(strokes: Sequence[Part], bodies: Sequence[Body]) -> tuple[list[Part], list[Body]]:
    """Make a mark of each small body that is the head of one line, and stop other lines where they enter a body."""
    result = list(strokes)
    ends = [end for k, part in enumerate(strokes) for end in _ends_of(k, part)]
    if not ends:
        return result, list(bodies)
    places, layers = np.array([end.at for end in ends]), np.array([strokes[end.part].layers[0] for end in ends])
    reaches = np.array([2 + 2.5 * (s := strokes[end.part].shape).line_width + sum(s.dash or ()) for end in ends])
    kept = []
    for body in bodies:
        points = body.boundary.points
        centre = points.mean()
        near = (layers == body.layer) & (np.abs(places - centre) < np.abs(points - centre).max() + reaches)
        arriving = [ends[k] for k in np.flatnonzero(near)]
        marked = [(end, head) for end in arriving[:4] if (head := _mark(body.boundary, end, result[end.part]))]
        if len(marked) == 1:
            end, (at, mark) = marked[0]
            result[end.part] = _with_end(result[end.part], end.side, at, mark)
            continue
        kept.append(body)
        for end in arriving:
            if body.on_stroke and body.fit and (stop := _stop(body.fit, end, result[end.part])) is not None:
                result[end.part] = _with_end(result[end.part], end.side, stop, None)
    return result, kept


def is_mark(lump: Patch, strokes: Sequence[Part]) -> bool:
    return not mark_ends(strokes, [Body(lump, lump.layer, lump.targets, None, True)])[1]


def carry_dashes_on(parts: Sequence[Part]) -> list[Part]:
    """A dashed line's last dash may be joined to a mark, and so read as a short line of its own. Make them one."""
    result = list(parts)
    stubs = [k for k, part in enumerate(parts) if isinstance(part.shape, Line) and any(part.shape.ends)]
    dashed = [end for k, part in enumerate(parts) if part.shape.dash for end in _ends_of(k, part)]
    for end in dashed:
        period, width = sum(parts[end.part].shape.dash or ()), parts[end.part].shape.line_width
        for k in stubs:
            stub = parts[k]
            assert isinstance(stub.shape, Line)
            side = int(stub.shape.ends[1] is not None)
            near, far = (stub.lines[0][[side - 1, -side]] - end.at) / end.outward
            mark = stub.shape.ends[side]
            in_line = max(abs(near.imag), abs(far.imag) - 0.2 * abs(far)) < 1 + width
            short = mark is not None and -2 < near.real < period and near.real < far.real < 2 * period + mark.length
            if in_line and short and stub.layers == parts[end.part].layers and not stub.shape.dash:
                result[end.part] = _with_end(result[end.part], end.side, end.at + far * end.outward, mark)
                stubs.remove(k)
                result[k] = stub.changed(stroke=None)
                break
    return [part for part in result if part.shape.stroke or part.shape.fill]


def _ends_of(index: int, part: Part) -> list[_LineEnd]:
    if not isinstance(part.shape, Line | Arc | Curve) or is_closed(part.shape):
        return []
    ends = []
    for side, inward in enumerate((part.lines[0], part.lines[0][::-1])):
        behind = inward[1] if isinstance(part.shape, Line) else np.interp(8, arc_lengths(inward), inward)
        if part.shape.ends[side] is None:
            ends.append(_LineEnd(index, side, complex(inward[0]), complex(unit(inward[0] - behind))))
    return ends


def _mark(boundary: Targets, end: _LineEnd, part: Part) -> tuple[complex, End] | None:
    """The dot or arrowhead, on the line's axis, that the boundary follows; and the line's new end."""
    width = part.shape.line_width
    if boundary.size > LARGEST_MARK * max(width, 1.5) or boundary.size > arc_lengths(part.lines[0])[-1]:
        return None
    local = (boundary.points - end.at) / end.outward
    beside = np.abs(local.imag) > width / 2 + 0.5
    if np.count_nonzero(beside) < 4:
        return None
    # Edges in line with the shaft and behind the mark are the shaft's own.
    shaft = ~beside & (local.real < local.real[beside].mean())
    soft = boundary.may_hide
    targets = Targets(local[~shaft], soft[~shaft], soft[~shaft], max(boundary.error, 0.12))
    back, front, half = local.real[beside].min(), local.real.max(), np.abs(local.imag[beside]).max()
    starts = {
        t.DISC: np.array([local.real[beside].mean(), 0, half]),
        t.ISOSCELES: np.array([back, 0, np.pi, half + 0.5, front - back + width * soft.any()]),
    }
    best: tuple[float, complex, End] | None = None
    for template, start in starts.items():
        fit = polish(template, start, targets, 8)
        if fit is None or abs(fit.params[1]) > 0.5 + 0.15 * half:
            continue
        distances = fit.distance(targets.points)
        cost = float(targets.residual_ink(distances) + targets.roughness(distances))
        if (
            float(targets.residual_ink(distances)) < 1
            and (found := _as_end(fit, width))
            and (best is None or cost < best[0])
        ):
            best = cost, end.at + end.outward * found[0], found[1]
    return best[1:] if best else None


def _as_end(fit: t.Fit, width: float) -> tuple[complex, End] | None:
    x, y, *rest = fit.params.tolist()
    if fit.template is t.DISC:
        size = round(2 * rest[0], 2)
        return (x, End(type="dot", length=size, width=size)) if size < LARGEST_DOT * max(width, 1.5) else None
    turn, half, length = rest
    tip = complex(x, y) - length * np.exp(1j * turn)
    if np.cos(turn) > -0.96 or length < 0.5 * half:
        return None
    return tip, End(type="arrow", length=round(length, 2), width=round(2 * half, 2))


def _stop(fit: t.Fit, end: _LineEnd, part: Part) -> complex | None:
    """A line's ink runs on through a body of its colour. It ends at a small disc's centre, or else at the rim."""
    if not isinstance(part.shape, Line):
        return None
    vertices = part.lines[0] if end.side else part.lines[0][::-1]
    points: Array = resample(vertices[-2:], 0.5)[0]
    inside = np.flatnonzero(fit.distance(points) < 0)
    if len(inside) and inside[0] > 0 and len(points) - inside[-1] < 4 + 2 * part.shape.line_width:
        small = fit.template is t.DISC and 2 * fit.params[2] < LARGEST_DOT * max(part.shape.line_width, 1.5)
        return complex(points[inside[len(inside) // 2] if small else inside[0]])
    return None


def _with_end(part: Part, side: int, at: complex, mark: End | None) -> Part:
    shape: Shape = part.shape
    assert isinstance(shape, Line | Arc | Curve)
    ends = (shape.ends[0], mark) if side else (mark, shape.ends[1])
    point = as_point(at)
    if isinstance(shape, Line):
        vertices = (*shape.vertices[:-1], point) if side else (point, *shape.vertices[1:])
        return part.changed(vertices=vertices, ends=ends)
    if isinstance(shape, Arc):
        moved = float(
            np.angle((at - complex(*shape.center)) / (part.lines[0][-side] - complex(*shape.center)), deg=True)
        )
        start, sweep = (shape.start, shape.sweep + moved) if side else (shape.start + moved, shape.sweep - moved)
        return part.changed(start=round(start % 360, 2), sweep=round(min(360, max(0.01, sweep)), 2), ends=ends)
    *steps, last = shape.spline.steps
    moved_last = (point,) if len(last) == 1 else (last[0], last[1], point)
    spline = Spline(start=shape.spline.start if side else point, steps=(*steps, moved_last if side else last))
    return part.changed(spline=spline, ends=ends)
