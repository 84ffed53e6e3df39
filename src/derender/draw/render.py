"""SVG to pixels, by resvg."""

from __future__ import annotations

import io
import re

import numpy as np
from PIL import Image

from derender.draw.font import BOLD, FAMILY, REGULAR
from derender.scene.base import Array

# resvg opens any file that these elements name, and an entity could spell one of them.
_READS_FILES = re.compile(r"<(?:[^\s<>:]+:)?(?:image|feImage)\b|<!ENTITY")


def render_svg(svg: str, size: tuple[int, int]) -> Array:
    """(height, width, 3) uint8 RGB, on white. Only the shipped font is used, so every machine draws the same."""
    if _READS_FILES.search(svg):
        raise ValueError("cannot draw an SVG that holds an image or declares an entity")
    return np.array(render_trusted(svg, size, "#ffffff").convert("RGB"))


def render_trusted(svg: str, size: tuple[int, int], background: str | None = None) -> Image.Image:
    """As RGBA, of an SVG whose images are known to be within it. Raises ValueError if resvg refuses it."""
    import resvg_py

    try:
        png = resvg_py.svg_to_bytes(
            svg_string=svg,
            width=size[0],
            height=size[1],
            background=background,
            skip_system_fonts=True,
            font_files=[str(REGULAR), str(BOLD)] if "text" in svg else [],
            font_family=FAMILY,
            sans_serif_family=FAMILY,
            serif_family=FAMILY,
            monospace_family=FAMILY,
        )
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which is no Exception and cannot be imported
            raise
        raise ValueError("the renderer broke on it, as it does on huge or tiny sizes") from None
    image = Image.open(io.BytesIO(bytes(png)))
    # resvg keeps the drawing's proportions, whatever size it is asked for.
    return image if image.size == tuple(size) else image.resize(size, Image.Resampling.BICUBIC)
