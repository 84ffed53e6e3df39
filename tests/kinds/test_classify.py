import numpy as np
import pytest

import derender
from derender.kinds.chart.kind import KIND as CHART
from derender.kinds.classify import candidate_kinds
from derender.lab.generate.chess import generate
from derender.sources.panels import Panel
from derender.sources.picture import Picture
from derender.vision.evidence import Evidence


def test_a_board_is_not_first_read_as_a_chart(monkeypatch):
    asked = []
    monkeypatch.setattr(CHART, "likelihood", lambda evidence: asked.append(evidence) or 0.0)
    assert (derender.read(generate(0, "plain")[0]).kind, asked) == ("chess", [])


@pytest.mark.parametrize(("dots", "kinds"), [(3, ["shapes"]), (30, [])])
def test_a_busy_panel_that_only_may_be_a_drawing_is_not_fitted_with_shapes(dots, kinds):
    pixels = np.full((500, 500, 3), 255, np.uint8)
    for x, y in np.random.default_rng(0).integers(5, 490, (dots * dots, 2)):
        pixels[y : y + 4, x : x + 4] = 200, 0, 0
    evidence = Evidence(Picture(pixels, panels=(Panel((0, 0, 500, 500), ("graph", "drawing")),)))
    assert [kind.name for kind in candidate_kinds(evidence, None)] == kinds
