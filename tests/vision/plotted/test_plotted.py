import cv2
import numpy as np
import pytest

from derender.vision.plotted.tints import distance, find_tints
from derender.vision.plotted.tracks import Tracker

WHITE = np.full(3, 255, np.float32)


def test_the_soft_edges_of_lines_are_no_inks_of_their_own():
    pixels = np.full((80, 200, 3), 255, np.uint8)
    cv2.line(pixels, (5, 10), (195, 30), (200, 30, 30), 2, cv2.LINE_AA)
    cv2.line(pixels, (5, 70), (195, 45), (30, 60, 200), 2, cv2.LINE_AA)
    tints = find_tints(pixels, distance(pixels, WHITE) > 15, WHITE, 0, [], 8)
    assert np.array(sorted(tints.colours.tolist())) == pytest.approx(np.array([[30, 60, 200], [200, 30, 30]]), abs=6)


def test_a_curve_goes_straight_on_where_it_is_crossed():
    cover = np.zeros((100, 200), np.float32)
    cv2.line(cover, (0, 10), (199, 90), 1, 2)
    cv2.line(cover, (0, 90), (199, 10), 1, 2)
    chain, _ = Tracker(cover, cover == 0, 10).best(lambda strand: 1)
    assert abs(chain[-1].y[-1] - chain[0].y[0]) == pytest.approx(80, abs=3)
