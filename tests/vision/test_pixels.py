import cv2
import numpy as np

from derender.vision import pixels


def test_a_large_picture_is_filtered_in_bands_with_no_seams(monkeypatch):
    first, second = np.random.default_rng(0).integers(0, 256, (2, 301, 20, 3), np.uint8)
    whole = pixels.contrast(first, 2)
    monkeypatch.setattr(pixels, "BAND_PIXELS", 1)
    assert np.array_equal(pixels.contrast(first, 2), whole)
    assert np.array_equal(pixels.channel_gaps(first, second), cv2.absdiff(first, second).max(axis=2))


def test_the_median_colour_is_numpys():
    for count in (1, 2, 7, 8):
        colours = np.random.default_rng(count).integers(0, 256, (count, 3), np.uint8)
        assert np.array_equal(pixels.median_colour(colours), np.median(colours, axis=0))


def test_a_window_that_is_off_the_picture_has_no_components():
    labels, windows, areas = pixels.components(np.zeros((0, 7), bool))
    assert (labels.shape, windows, len(areas)) == ((0, 7), [], 0)
