"""VDLM's route (Wang et al., 2024): trace the picture, decompose it, have a model describe each path, and aggregate."""

from __future__ import annotations

import io
from collections.abc import Iterable

import numpy as np
from PIL import Image

from derender.kinds.shapes.formats.pvd import read_pvd
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Case
from derender.reason.agents.panel import Panel
from derender.reason.models.base import Message, user
from derender.reason.models.card import PVD_ROLE
from derender.scene.base import Array, Colour, Problem
from derender.scene.compose import compose
from derender.scene.model import Scene
from derender.scene.shapes import Shape
from derender.scene.transform import shifted

BACKGROUND_LEVELS = 24  # in any channel; JPEG's ringing stays this near the background
LEAST_GAIN = 0.005  # of the ink; less is no reason to trade fitted shapes for guessed ones
FARTHEST = 4  # sides of the picture; a shape that reaches further is a slip of the digits, and dear to draw


def paths_in(pixels: Array, background: Colour) -> tuple[str, ...]:
    """The paths that matter, back to front. The background is made clear, as it is in training."""
    from derender.vision.tracing import decompose, trace

    inked = np.abs(pixels.astype(np.int16) - background).max(axis=2) > BACKGROUND_LEVELS
    file = io.BytesIO()
    Image.fromarray(np.dstack([pixels, inked * np.uint8(255)])).save(file, "PNG", compress_level=1)
    return decompose(trace(file.getvalue())).paths


def asked_of(path: str) -> list[Message]:
    return [{"role": "system", "content": PVD_ROLE}, user(path)]


def shapes_in(reply: str, size: tuple[int, int]) -> tuple[Shape, ...]:
    """Empty if the reply is no PVD of a picture of this size."""
    try:
        shapes = read_pvd(reply)[0].shapes
    except ValueError:
        return ()
    reaches = (abs(number) for shape in shapes for number in (*shape.box, shape.line_width))
    return shapes if max(reaches, default=0) <= FARTHEST * max(size) else ()


def aggregate(described: Iterable[tuple[Shape, ...]], background: Colour) -> Scene:
    return compose(background, [shape for shapes in described for shape in shapes])


def propose_shapes(panel: Panel, case: Case) -> Reading:
    """A single agent has no rival. Otherwise its scene replaces the fitted one only if it redraws better."""
    ours, background = case.reading, case.reading.scene.background
    x0, y0, x1, y1 = map(round, ours.box)
    replies = (panel.chat.complete(asked_of(path)) for path in paths_in(case.picture.pixels[y0:y1, x0:x1], background))
    described = [shapes_in(reply.text, (x1 - x0, y1 - y0)) for reply in replies]
    shapes = shifted(aggregate(described, background), x0, y0).shapes
    theirs = case.check(compose(background, shapes, ours.scene.texts))
    if lost := described.count(()):
        message = f"The model gave no PVD for {lost} of the {len(described)} paths."
        problems = (Problem(code="no_pvd", message=message), *theirs.problems)
        theirs = theirs.model_copy(update={"status": "partial", "problems": problems})
    if case.agents == "single":
        return theirs
    # That a likelier kind could not be read is as true of either scene.
    doubts = tuple(problem for problem in ours.problems if problem.code == "fell_back")
    mended = theirs.status == "checked" and len(ours.problems) > len(doubts)
    if not mended and theirs.explained < ours.explained + LEAST_GAIN:
        return ours
    return (
        theirs.model_copy(update={"status": "partial", "problems": (*doubts, *theirs.problems)}) if doubts else theirs
    )
