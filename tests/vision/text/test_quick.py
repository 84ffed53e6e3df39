import numpy as np
import pytest
from PIL import Image, ImageDraw

from derender.draw.font import load_font
from derender.vision.pixels import Window
from derender.vision.text.glyphs import Glyph
from derender.vision.text.quick import ALPHABET, is_sure
from derender.vision.text.recogniser import load_recogniser, read_quickly
from derender.vision.text.spelling import settle
from derender.vision.text.strips import Ink, strip_of


def strip(text, angle=0):
    image = Image.new("L", (300, 40))
    ImageDraw.Draw(image).text((8, 8), text, 255, load_font(14))
    return strip_of(Ink(np.asarray(image) / np.float32(255), Window(0, 0, 300, 40), np.zeros(3)), angle).pixels


def said(characters):
    return "".join(character.text for character in characters)


@pytest.mark.parametrize("text", ["2019", "-3.75", "1,250", "45%", "Germany", "Net sales", "25°", "10³", "5 μm"])
def test_plain_print_needs_no_other_recogniser(text):
    assert said(read_quickly(strip(text))) == text


@pytest.mark.parametrize(("text", "angle"), [("Zürich", 0), ("Жители", 0), ("Total 47", 180), ("ooo", 0)])
def test_all_else_is_left_to_the_full_one(text, angle):
    assert read_quickly(strip(text, angle)) is None


@pytest.mark.parametrize("text", ["7", "0.00", "(a)"])
def test_a_lone_or_repeated_mark_is_taken_only_from_a_detected_line(text):
    assert (read_quickly(strip(text)), said(read_quickly(strip(text), detected=True))) == (None, text)


def test_markers_that_were_detected_as_a_line_have_no_characters():
    assert read_quickly(strip("◆▲◆"), detected=True) == ()


def test_the_full_one_then_reads_it():
    assert said(load_recogniser().read(strip("Zürich"))) == "Zürich"


def test_the_room_beside_a_one_is_no_space_in_a_year():
    glyphs = [Glyph(((one, 0.9),), 20 * k, 20 * k + 14, 8, 40) for k, one in enumerate("201 O")]
    assert said(settle(glyphs, 0.8, None)) == "2010"


def probability_of(*steps):
    probability = np.zeros((len(steps), len(ALPHABET)), np.float32)
    for row, step in zip(probability, steps, strict=True):
        row[[ALPHABET.index(character) for character in step]] = list(step.values())
        row[0] += 1 - row.sum()
    return probability


def test_a_possible_point_or_rival_digit_is_doubt_but_a_character_between_two_steps_is_not():
    assert is_sure(probability_of({"1": 0.6}, {"1": 0.4}, {}, {"5": 1}))
    assert not is_sure(probability_of({"1": 1}, {}, {".": 0.2}, {}, {"5": 1}))
    assert not is_sure(probability_of({"1": 1}, {}, {"5": 0.8, "6": 0.2}))
    assert not is_sure(probability_of({"1": 1}, {}, {".": 0.6}, {}, {"5": 1}))


def test_a_colon_stands_in_a_time_but_not_before_three_digits():
    def spelt(text):
        return probability_of(*[step for character in text for step in ({character: 1}, {})])

    assert is_sure(spelt("23:45"))
    assert not is_sure(spelt("23:788"))
