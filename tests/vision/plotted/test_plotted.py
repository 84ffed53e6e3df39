import cv2
import numpy as np
import pytest

from derender.vision.plotted.markers import OUTLINES, PATCH_SIDE, Stamping, match_outlines, stamp_of
from derender.vision.plotted.tints import distance, find_tints
from derender.vision.plotted.tracks import Tracker

WHITE = np.full(3, 255, np.float32)


def test_the_soft_edges_of_lines_are_no_inks_of_their_own():
    pixels = np.full((80, 200, 3), 255, np.uint8)
    cv2.line(pixels, (5, 10), (195, 30), (200, 30, 30), 2, cv2.LINE_AA)
    cv2.line(pixels, (5, 70), (195, 45), (30, 60, 200), 2, cv2.LINE_AA)
    tints = find_tints(pixels, distance(pixels, WHITE) > 15, WHITE, 0, [], 8)
    assert np.array(sorted(tints.colours.tolist())) == pytest.approx(np.array([[30, 60, 200], [200, 30, 30]]), abs=6)


def test_merged_discs_are_parted():
    cover, stamp = np.zeros((40, 60), np.float32), stamp_of("circle", 13, 15)
    for x, y in ((10, 10), (17, 13), (26, 12)):
        part = cover[y : y + len(stamp), x : x + len(stamp)]
        np.maximum(part, stamp, out=part)
    found = sorted(
        (at for at, _ in Stamping(cover, cover < 0, [stamp], 0.08).complete(np.full(cover.shape, 0.14))),
        key=lambda at: at.real,
    )
    assert found == pytest.approx([17.5 + 17.5j, 24.5 + 20.5j, 33.5 + 19.5j], abs=0.8)


def test_a_curve_goes_straight_on_where_it_is_crossed():
    cover = np.zeros((100, 200), np.float32)
    cv2.line(cover, (0, 10), (199, 90), 1, 2)
    cv2.line(cover, (0, 90), (199, 10), 1, 2)
    chain, _ = Tracker(cover, cover == 0, 10).best(lambda strand: 1)
    assert abs(chain[-1].y[-1] - chain[0].y[0]) == pytest.approx(80, abs=3)


def test_a_marker_is_named_in_spite_of_a_stem_through_it():
    patch, weights = np.roll(stamp_of("square", 9, PATCH_SIDE, 1.4), 1, axis=1), np.ones((PATCH_SIDE, PATCH_SIDE))
    patch[:, 9], weights[:, 8:11] = 1, 0.1
    match = match_outlines(patch.reshape(1, -1), weights.reshape(1, -1))
    assert np.unravel_index(match.misfits.argmin(), (len(OUTLINES), 2)) == (list(OUTLINES).index("square"), 1)
    assert (match.widths[0], match.offsets[0]) == (0.9, pytest.approx(0.1))
