"""A sheet drawn by matplotlib's Agg, by resvg or by Pillow."""

from __future__ import annotations

import numpy as np
import shapely
from PIL import Image, ImageDraw

from derender.draw.render import render_svg
from derender.lab.generate.shapes.layout import Geometry, Ink, Sheet, xy
from derender.scene.base import Colour


def _inks(sheet: Sheet) -> list[Ink]:
    return [ink for item in sheet.items for ink in item.inks]


def agg(sheet: Sheet, smooth: bool = True) -> Image.Image:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path
    from matplotlib.transforms import Affine2D

    def unit(colour: Colour | None) -> str:
        return "#" + bytes(colour).hex() if colour else "none"

    width, height = sheet.size
    # At 72 dots to the inch a point is a pixel; the extra keeps the size from being rounded down.
    figure = Figure(((width + 1e-6) / 72, (height + 1e-6) / 72), dpi=72, facecolor=unit(sheet.background))
    for ink in _inks(sheet):
        path = Path(xy(np.append(ink.points, ink.points[0]) if ink.closed else ink.points), closed=ink.closed)
        path.should_simplify = False
        patch = PathPatch(
            path,
            facecolor=unit(ink.fill),
            edgecolor=unit(ink.stroke),
            linewidth=ink.width,
            linestyle=(0, [length / ink.width for length in ink.dash]) if ink.dash else "solid",
            joinstyle="round" if ink.round_joins else "miter",
            capstyle="butt",
            antialiased=smooth,
            snap=False,
            transform=Affine2D().scale(1, -1).translate(0, height),
        )
        figure.add_artist(patch)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def resvg(sheet: Sheet) -> Image.Image:
    def rgb(colour: Colour | None) -> str:
        return f"rgb{colour}" if colour else "none"

    width, height = sheet.size
    parts = [f'<rect width="{width}" height="{height}" fill="{rgb(sheet.background)}"/>']
    for ink in _inks(sheet):
        points = " ".join(f"{z.real:.3f},{z.imag:.3f}" for z in ink.points)
        dash = f'stroke-dasharray="{ink.dash[0]} {ink.dash[1]}"' if ink.dash else ""
        parts.append(
            f'<{"polygon" if ink.closed else "polyline"} points="{points}" fill="{rgb(ink.fill)}" {dash} '
            f'stroke="{rgb(ink.stroke)}" stroke-width="{ink.width}" stroke-miterlimit="10" '
            f'stroke-linejoin="{"round" if ink.round_joins else "miter"}"/>'
        )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{"".join(parts)}</svg>'
    return Image.fromarray(render_svg(svg, sheet.size))


def pillow(sheet: Sheet, scale: int = 4) -> Image.Image:
    """Pillow does not anti-alias, so its users draw large and shrink. It has no dashes."""
    image = Image.new("RGB", (sheet.size[0] * scale, sheet.size[1] * scale), sheet.background)
    for ink in _inks(sheet):
        if ink.fill:
            _fill(image, shapely.Polygon(xy(ink.points)), ink.fill, scale)
        if ink.stroke:
            _fill(image, ink.band, ink.stroke, scale)
    return image.reduce(scale)


def _fill(image: Image.Image, area: Geometry, colour: Colour, scale: int) -> None:
    mask = Image.new("1", image.size)
    # Pillow paints the pixels that an outline runs through, so the outline is drawn half a pixel in.
    for part in shapely.get_parts(area.buffer(-0.4 / scale, join_style="mitre")):
        for k, ring in enumerate(shapely.get_rings(part)):
            corners = np.floor(shapely.get_coordinates(ring) * scale).astype(int).ravel().tolist()
            ImageDraw.Draw(mask).polygon(corners, fill=int(k == 0), outline=1)
    image.paste(colour, mask=mask)
