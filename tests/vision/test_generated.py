"""Pictures from three renderers, in every style that the generator has."""

from statistics import mean

import pytest

import derender
from derender.kinds.shapes.compare import compare_scenes
from derender.lab.generate.shapes import STYLES, generate


@pytest.mark.parametrize("style", STYLES)
def test_generated_pictures_are_read(style):
    scores = []
    for seed in range(6):
        picture, truth = generate(seed, style)
        reading = derender.read(picture, kind="shapes")
        scores.append(compare_scenes(truth, reading.scene, reading.size)["f1"])
    assert mean(scores) > 0.88


def test_the_same_picture_gives_the_same_reading():
    picture, _ = generate(3, "covered")
    assert derender.read(picture, kind="shapes") == derender.read(picture, kind="shapes")
