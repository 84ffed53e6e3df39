"""Figures are drawn by resvg, which has no part in reading them."""

import io

import numpy as np
import pytest
from PIL import Image

from derender.draw.render import render_svg
from derender.sources.picture import Picture
from derender.vision.evidence import Evidence


def _evidence(body, size=(300, 300), background="#fff", after=None, jpeg=None):
    width, height = size
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" fill="none" stroke-width="2">'
    image = Image.fromarray(
        render_svg(f'{svg}<rect width="100%" height="100%" fill="{background}"/>{body}</svg>', size)
    )
    if after:
        image = after(image)
    if jpeg:
        image.save(saved := io.BytesIO(), "JPEG", quality=jpeg)
        image = Image.open(saved)
    return Evidence(Picture(np.array(image.convert("RGB"))))


@pytest.fixture(scope="session")
def figure():
    """The evidence for a picture of some SVG elements."""
    return _evidence


@pytest.fixture
def shapes():
    """The shapes read from some SVG elements, back to front. The reading must pass its check."""

    def read(body, **options):
        evidence = _evidence(body, **options)
        assert evidence.verdict.problems == (), [shape.name for shape in evidence.scene.shapes]
        return evidence.scene.shapes

    return read
