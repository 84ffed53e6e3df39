"""A reading as pixels: redrawn, over its picture, or as the difference between the two."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, cast

from derender.pipeline.base import BaseReading
from derender.pipeline.coordinates import deskewed
from derender.pipeline.findings import figure_of, format_of
from derender.pipeline.frames import frame_of, framed, is_part
from derender.pipeline.framing import turned_to
from derender.scene.base import Array
from derender.scene.boxes import common
from derender.sources.limits import check_size
from derender.sources.picture import Picture

View = Literal["overlay", "difference"]


def redraw(reading: BaseReading) -> Array:
    from derender.draw.render import render_svg

    reading = framed(deskewed(reading))
    check_size(*reading.size)
    svg = cast(str, format_of(reading, "svg").write(figure_of(reading)))
    return render_svg(svg, reading.size)


def as_shown(reading: BaseReading, picture: Picture) -> Picture:
    """A figure that its file holds only as data is shown by its redraw."""
    return picture if reading.pictured else replace(picture, pixels=redraw(reading))


def beside(reading: BaseReading, picture: Picture, view: View) -> Array:
    from derender.draw.compare import difference, overlay

    if view == "difference":  # The redraw is level.
        reading, picture = deskewed(reading), turned_to(picture, reading.turn)
    pixels = picture.pixels
    if is_part(reading):
        x0, y0, x1, y1 = frame_of(reading)
        reading, pixels = framed(reading), pixels[y0:y1, x0:x1]
    if view == "overlay":
        return overlay(pixels, reading.scene, reading.problems)
    if not reading.sha256:  # Parsed from a format that may not state the picture's size.
        reading = reading.model_copy(update={"size": picture.size, "box": (0, 0, *picture.size)})
    x0, y0, x1, y1 = map(round, common(reading.box, (0, 0, *reading.size)))
    redrawn = pixels.copy()  # Outside the box nothing was read, so nothing there can differ.
    redrawn[y0:y1, x0:x1] = redraw(reading)[y0:y1, x0:x1]
    return difference(pixels, redrawn)
