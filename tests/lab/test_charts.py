import io
from random import Random

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from derender.lab.generate.chart import FEATURES, RENDERERS, TYPES, generate
from derender.lab.generate.chart.data import make_plan
from derender.lab.generate.chart.features import choose
from derender.lab.generate.chart.scales import Axis


def pixels(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGB")).astype(int)


def coloured(data):
    """The boxes of the marks, from the left, in a chart whose only colour is theirs."""
    labels, _ = ndimage.label(np.ptp(pixels(data), axis=2) > 35)
    return sorted(ndimage.find_objects(labels), key=lambda box: box[1].start)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_bars_are_as_long_as_the_truth_says(renderer):
    data, truth = generate(2, renderer=renderer, type="bar", features=())
    heights = np.array([rows.stop - rows.start for rows, _ in coloured(data)])
    values = np.array([point.y for point in truth.series[0].points])
    assert np.abs(np.polyval(np.polyfit(values, heights, 1), values) - heights).max() < 1.5
    assert heights / heights.max() == pytest.approx(values / values.max(), abs=0.01)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_markers_lie_where_the_truth_says(renderer):
    data, truth = generate(2, renderer=renderer, type="scatter", features=())
    for field, side, sign in (("x", 1, 1), ("y", 0, -1)):
        centres = np.sort([sign * (box[side].start + box[side].stop) / 2 for box in coloured(data)])
        values = np.sort([getattr(point, field) for point in truth.series[0].points])
        assert np.abs(np.polyval(np.polyfit(values, centres, 1), values) - centres).max() < 1.2


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_seed_gives_the_same_bytes(renderer):
    assert generate(5, renderer=renderer) == generate(5, renderer=renderer) != generate(6, renderer=renderer)


def test_every_feature_and_type_comes_up_and_all_data_lie_inside_their_axes():
    seen = set()
    for seed in range(700):
        rng = Random(seed)
        renderer, type, features = choose(rng, None, None, None)
        seen |= {renderer, type, *features}
        for trace in make_plan(rng, type, features).traces:
            tops = np.add(trace.ys, trace.bases) if "stacked" in features else trace.ys
            ends = [end for point in trace.points for end in (point.low, point.high) if end is not None]
            assert trace.points
            assert trace.y.ends[0] < min(*tops, *ends) <= max(*tops, *ends) < trace.y.ends[1], seed
    assert seen == {*RENDERERS, *TYPES, *FEATURES}


def test_removing_printed_values_keeps_the_chart():
    (printed, truth), (bare, same) = (
        generate(1, type="bar", renderer="vega", features=["printed"], values=v) for v in (1, 0)
    )
    assert truth.series == same.series
    assert "printed" in truth.tags and "printed" not in same.tags
    assert 0 < (pixels(printed) != pixels(bare)).any(axis=2).mean() < 0.02


def test_stretching_and_jpeg():
    height, width, _ = pixels(generate(1, renderer="pygal")[0]).shape
    data, _ = generate(1, renderer="pygal", stretch=0.5, jpeg=60)
    assert data.startswith(b"\xff\xd8")
    assert pixels(data).shape == (2 * height, width, 3)


@pytest.mark.parametrize(
    ("numbers", "value", "text"),
    [
        ("commas", 1234.5, "1,234.5"), ("european", 1234.5, "1.234,5"), ("spaces", 1234, "1 234"), ("plain", -3, "−3"),
        ("percent", 45, "45%"), ("currency", 2000, "$2k"), ("words", 1.5e9, "1.5 billion"), ("powers", 0.001, "10⁻³"),
    ],
)  # fmt: skip
def test_numbers_are_printed_as_people_do(numbers, value, text):
    assert Axis("linear", (), (0, 1), numbers=numbers, minus="−").write(value) == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"renderer": "excel"}, "no renderer 'excel'"),
        ({"features": ["3d"]}, "no feature '3d'"),
        ({"renderer": "pygal", "type": "box"}, "cannot be drawn together: pygal, box"),
        ({"features": ["log", "negative"]}, "cannot be drawn together: log, negative"),
        ({"stretch": 0}, "stretch must"),
    ],
)
def test_what_cannot_be_drawn_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        generate(0, **options)
