"""The words of a draw.io cell, and about where they are written."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from html.parser import HTMLParser

from derender.scene.base import Box
from derender.scene.boxes import extent
from derender.scene.words import one_line
from derender.sources.embedded.common import LONGEST_LABEL, to_colour, to_float, too_large
from derender.sources.embedded.model import BLACK, Label
from derender.sources.svg.labels import LETTER_EM, LINE_EM, hides

Style = Mapping[str, str]

MOST_MARKUP = 1_000_000  # characters of one label, which may hold an image
_BLOCKS = ("br", "div", "p", "li", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote")
_EMPTY = ("br", "hr", "img", "meta", "input", "wbr", "col", "link")
_SIDES = {"left": 0, "top": 0, "right": 1, "bottom": 1}


class _Words(HTMLParser):
    """What a browser shows of a label. Labels are HTML as people paste it, and no XML."""

    def __init__(self, em: float) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.sizes: list[tuple[int, float]] = []  # how many characters are of each
        self._open: list[tuple[str, bool, float]] = [("", False, em)]  # each tag, whether it hides, and its font's size

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, (_, hidden, em) = dict(attrs), self._open[-1]
        self.pieces.append("\n" if tag in _BLOCKS else " " if tag in ("td", "th") else "")
        if tag not in _EMPTY:
            style = given.get("style") or ""
            size = re.search(r"font-size:\s*([\d.]+)(?:px|pt|;|$)", style)  # A part within may set it again.
            hidden = hidden or tag in ("script", "style") or "hidden" in given or hides(style.replace("font-size", ""))
            self._open.append((tag, hidden, to_float(size[1], em) if size else em))

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append("\n" if tag in _BLOCKS else "")
        if tag in (tags := [one[0] for one in self._open[:0:-1][:50]]):
            del self._open[-1 - tags.index(tag) :]

    def handle_data(self, data: str) -> None:
        if not self._open[-1][1] and self._open[-1][2] > 0:
            self.pieces.append(data)
            self.sizes.append((len(data.strip()), self._open[-1][2]))


def _lines(value: str, style: Style) -> tuple[list[str], float]:
    """With the size of most of its letters."""
    em = to_float(style.get("fontSize"), 12)
    if len(value) > MOST_MARKUP:
        raise too_large(f"{LONGEST_LABEL:,} characters in a label")
    if style.get("html") == "1":
        words = _Words(em)
        words.feed(value.replace("<![", "&lt;!["))  # The parser raises on a marked section that it does not know.
        words.close()
        value, em = "".join(words.pieces), max(words.sizes, default=(0, em))[1]
    if len(value) > LONGEST_LABEL:
        raise too_large(f"{LONGEST_LABEL:,} characters in a label")
    return [line for line in map(one_line, value.split("\n")) if line], em


def label_of(value: str, style: Style, box: Box) -> Label:
    """`box` is its cell's. Letters are taken to be of a usual width, as the font is not known here."""
    lines, em = _lines(value, style)
    colour = to_colour(style.get("fontColor"), BLACK)
    if not lines or colour is None or em <= 0 or style.get("noLabel") == "1" or style.get("textOpacity") == "0":
        return Label()
    room, upright = _room(style, box), style.get("horizontal") != "0"
    across = extent(room, upright)
    if style.get("whiteSpace") == "wrap" and across > 0:
        most = max(1, int(across / (LETTER_EM * em)))
        lines = [
            part for line in lines for part in textwrap.wrap(line, most, break_long_words=False, break_on_hyphens=False)
        ]
    width, height = max(map(len, lines)) * LETTER_EM * em, len(lines) * LINE_EM * em
    sides = [_SIDES.get(style.get(name, ""), 0.5) for name in ("align", "verticalAlign")]
    if not upright:
        width, height, sides = height, width, [sides[1], 1 - sides[0]]
    left, top, right, bottom = (
        to_float(style.get("spacing"), 2) + to_float(style.get(f"spacing{side}"))
        for side in ("Left", "Top", "Right", "Bottom")
    )
    top += 5 if style.get("verticalAlign") == "top" else 0  # draw.io's own margin
    x = room[0] + left + sides[0] * (extent(room, True) - left - right - width)
    y = room[1] + top + sides[1] * (extent(room, False) - top - bottom - height)
    return Label(tuple(lines), (x, y, x + width, y + height), em, colour)


def _room(style: Style, box: Box) -> Box:
    """The box that the label is aligned in: the cell's, one like it at its side, or a lane's heading."""
    x0, y0, x1, y1 = box
    if style.get("shape") in ("swimlane", "table", "umlLifeline"):
        depth = to_float(style.get("startSize", style.get("size")), 40 if style["shape"] == "umlLifeline" else 23)
        return (x0, y0, x0 + depth, y1) if style.get("horizontal") == "0" else (x0, y0, x1, y0 + depth)
    across = {"left": x0 - x1, "right": x1 - x0}.get(style.get("labelPosition", ""), 0)
    down = {"top": y0 - y1, "bottom": y1 - y0}.get(style.get("verticalLabelPosition", ""), 0)
    return x0 + across, y0 + down, x1 + across, y1 + down
