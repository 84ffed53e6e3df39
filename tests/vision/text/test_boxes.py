import math

import pytest

from derender.lab.generate.text import Page
from derender.vision.text.boxes import recognise_box


@pytest.mark.parametrize("angle", [0, -45, -90])
def test_a_loose_turned_box_gives_ranked_candidates(angle):
    page = Page((200, 200), (30, 60, 120))
    page.write("Iowa 52", 100 + 100j, 14, angle, (255, 255, 255))
    page.draw.line((0, 20, 200, 20), (255, 255, 255), 3)
    candidates = recognise_box(page.pixels(), (100, 100), 80, 22, angle)
    probability = [candidate.probability for candidate in candidates]
    assert "Iowa 52" in [candidate.text for candidate in candidates[:2]]
    assert probability == sorted(probability, reverse=True) and 0.8 < sum(probability) <= 1.001


@pytest.mark.parametrize("center", [(50, 50), (500, 500)])
def test_a_blank_box_has_none(center):
    assert recognise_box(Page((100, 100)).pixels(), center, 40, 12) == ()


@pytest.mark.parametrize("width", [0, math.nan])
def test_a_box_without_size_is_refused(width):
    with pytest.raises(ValueError, match="width and height"):
        recognise_box(Page((100, 100)).pixels(), (50, 50), width, 12)
