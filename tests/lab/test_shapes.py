import io
from random import Random

import numpy as np
import pytest
from PIL import Image

from derender.lab.generate.shapes import STYLES, generate
from derender.lab.generate.shapes.figures import CLOSED, closed_figure
from derender.lab.generate.shapes.layout import Sheet
from derender.lab.generate.shapes.renderers import agg, pillow, resvg
from derender.scene.names import name_of
from derender.scene.outline import as_points
from derender.scene.shapes import Polygon


@pytest.mark.parametrize("style", STYLES)
def test_a_seed_gives_one_picture_and_its_ink_is_where_the_labels_say(style):
    assert generate(0, style) == generate(0, style) != generate(3, style)
    for seed in range(3):
        png, truth = generate(seed, style)
        pixels = np.asarray(Image.open(io.BytesIO(png)), int)
        ink = np.abs(pixels - np.median(pixels[::4, ::4], axis=(0, 1))).max(axis=2) > 40
        unlabelled = ink.copy()
        assert truth.objects
        assert bool(truth.texts) == (style == "text")
        for label in (*truth.objects, *truth.texts):
            x0, y0, x1, y1 = np.maximum(0, np.add(label.box, [-12, -12, 13, 13])).astype(int)
            assert ink[y0:y1, x0:x1].any()
            unlabelled[y0:y1, x0:x1] = False
        assert unlabelled.mean() <= (0.003 if style == "speckled" else 0)


@pytest.mark.parametrize("render", [agg, resvg, pillow])
@pytest.mark.parametrize("paint", [{"fill": (0, 0, 0)}, {"stroke": (0, 0, 0), "width": 3}])
def test_renderers_put_ink_where_it_was_asked_for(render, paint):
    item = closed_figure(Random(0), ["pentagon"], 50.3 + 40.6j, 30, **paint)
    cover = 1 - np.asarray(render(Sheet(Random(0), (110, 90), (255, 255, 255), [item])))[..., 0] / 255
    y, x = np.indices(cover.shape) + 0.5
    assert cover.sum() == pytest.approx(item.paint.area, abs=0.1 * item.spine.length)
    assert (np.average(x, weights=cover), np.average(y, weights=cover)) == pytest.approx((50.3, 40.6), abs=0.25)


@pytest.mark.parametrize("name", [name for name, make in CLOSED.items() if len(make(Random(0))) <= 12])
def test_the_smallest_polygons_are_plainly_what_they_are_called(name):
    for seed in range(40):
        corners = closed_figure(Random(seed), [name], 0j, 26).inks[0].points
        assert name_of(Polygon(type="polygon", vertices=as_points(corners), error=0.5)) == name


def test_an_unknown_style_lists_the_known():
    with pytest.raises(ValueError, match="choose from apart, aliased"):
        generate(0, "cubist")
