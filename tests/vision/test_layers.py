import cv2
import numpy as np
import pytest

from derender.vision.colour import layers
from derender.vision.pixels import frame_of


@pytest.mark.parametrize("known", [None, (200, 30, 30)], ids=["voted", "not-the-margin"])
def test_a_blank_margin_is_passed_over_and_changes_nothing(monkeypatch, known):
    pixels = np.full((301, 403, 3), (250, 240, 220), np.uint8)
    cv2.circle(pixels, (151, 120), 40, (200, 30, 30), cv2.FILLED, cv2.LINE_AA)
    cv2.line(pixels, (90, 71), (230, 190), (0, 0, 90), 1, cv2.LINE_AA)
    quick = layers.split_layers(pixels, known)
    assert (quick.inked == frame_of(pixels)) == bool(known)
    monkeypatch.setattr(layers, "MOST_INKED", 0)
    whole = layers.split_layers(pixels, known)
    assert np.array_equal(quick.pixels, whole.pixels)
    assert np.array_equal(quick.palette[quick.label], whole.palette[whole.label])
    assert np.array_equal(quick.share, whole.share)


def test_dots_within_a_blank_margin_are_no_speckle():
    pixels = np.full((400, 400, 3), 255, np.uint8)
    pixels[tuple(np.random.default_rng(0).integers(100, 300, (2, 80)))] = 0
    assert np.array_equal(layers.split_layers(pixels).pixels, pixels)
