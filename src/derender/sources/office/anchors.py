"""Where the drawings of a Word file lie, as nearly as can be told without laying its text out.

Places are in EMU, from the left of the text and the top of a paragraph. What is not known is an interval.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from numpy.linalg import inv

from derender.sources.markup import local_name
from derender.sources.office.attributes import EMU_PER_POINT, YES, child, children, share, value, whole_number
from derender.sources.office.geometry import GROUPS, leaves, members, pair, placement, upright
from derender.sources.office.shown import DEEPEST_STYLE
from derender.sources.office.stacking import Layer
from derender.sources.office.vml import as_frame

EMU_PER_TWIP = 635
FAR = 1e9  # beyond any page
TABLE_EMU = 10_000_000  # the side of a square that holds any table on its page
LINE_EMU = 6 * EMU_PER_POINT, 30 * EMU_PER_POINT  # the least and the most that a line of text takes, with its spacing
LINE_CHARACTERS = 40  # the fewest on a full line
NEIGHBOURS = 2  # Word anchors a shape in the paragraph at its top, so none further off lies over a picture.

Interval = tuple[float, float]


class Drawing(NamedTuple):
    layers: list[Layer]  # from its own top left corner, back to front
    x: Interval
    y: Interval
    origin: str  # of y: its paragraph, the margin or the page
    depth: int  # higher is in front, and the text is at nought
    floats: bool
    pushes: bool  # whether the text flows round it, and with that any picture that is in line


def overlaps_in(document: Element, styles: Element) -> Iterator[tuple[Layer, list[Layer]]]:
    """Each shape, picture and table, with those that may lie over it, in its own coordinates."""
    paragraphs, page = children(document, ".//p"), _Page(document, styles)
    drawings = [list(page.drawings(paragraph)) for paragraph in paragraphs]
    starts = {child(table, ".//p"): table for table in children(document, ".//tbl")}
    for k, own in enumerate(drawings):
        if (table := starts.get(paragraphs[k])) is not None:  # Its rows are as high as their text turns out to be.
            layer = Layer(table, upright(0, 0, TABLE_EMU, TABLE_EMU))
            own = [*own, Drawing([layer], (0, 0), (0, 0), "paragraph", 0, floats=False, pushes=False)]
        nearby = range(max(k - NEIGHBOURS, 0), min(k + NEIGHBOURS + 1, len(paragraphs))) if own else ()
        floating = [(one, _rise(paragraphs, k, j)) for j in nearby for one in drawings[j] if one.floats]
        for drawing in own:
            over = [layer for one, rise in floating for layer in _over(drawing, one, rise)]
            for index, layer in enumerate(drawing.layers):
                yield layer, [*drawing.layers[index + 1 :], *over]


def _over(low: Drawing, high: Drawing, rise: Interval) -> list[Layer]:
    """`rise` is from the top of the first's paragraph to that of the second's."""
    if high.depth <= low.depth or (high.pushes and not low.floats):
        return []
    rise = (-FAR, FAR) if low.origin != high.origin else rise if low.origin == "paragraph" else (0, 0)
    x0, x1 = high.x[0] - low.x[1], high.x[1] - low.x[0]
    y0, y1 = high.y[0] - low.y[1] + rise[0], high.y[1] - low.y[0] + rise[1]
    return [Layer(one.shape, upright(x0, y0, 1, 1) @ one.placed, (0, 0, x1 - x0, y1 - y0)) for one in high.layers]


def _rise(paragraphs: Sequence[Element], start: int, stop: int) -> Interval:
    between = paragraphs[min(start, stop) : max(start, stop)]
    least, most = (sum(_height(list(_flow(one)))[end] for one in between) for end in (0, 1))
    return (least, most) if stop >= start else (-most, -least)


def _flow(element: Element) -> Iterator[Element]:
    """The text, tabs, breaks and drawings of a paragraph, without those of its text boxes."""
    for part in element:
        if local_name(part.tag) in ("t", "tab", "br", "inline", "anchor"):
            yield part
        elif local_name(part.tag) == "pict":
            yield from [] if (frame := as_frame(part)) is None else [frame]
        elif local_name(part.tag) not in ("pPr", "del"):
            yield from _flow(part)


def _height(flow: Sequence[Element]) -> Interval:
    pictures = [pair(part, "extent")[1] for part in flow if local_name(part.tag) == "inline"]
    lines = 1 + sum(len(part.text or "") / LINE_CHARACTERS + (local_name(part.tag) == "br") for part in flow)
    return max([LINE_EMU[0], *pictures]), sum(pictures) + lines * LINE_EMU[1]


class _Page:
    def __init__(self, document: Element, styles: Element) -> None:
        section = next(iter(children(document, ".//sectPr")[-1:]), None)
        self._left, right = (_twips(child(section, "pgMar"), side) for side in ("left", "right"))
        self._width = _twips(child(section, "pgSz"), "w") - self._left - right
        self._styles = {value(style, "styleId"): style for style in children(styles, "style")}
        self._usual = next((key for key, style in self._styles.items() if value(style, "default") in YES), "")
        # In a cell or among columns, the text's own left and width are not known here.
        columns = any(whole_number(value(one, "num")) > 1 for one in children(document, ".//sectPr/cols"))
        self._unplaced = set(children(document, ".//p" if columns or self._width <= 0 else ".//tc/p"))

    def drawings(self, paragraph: Element) -> Iterator[Drawing]:
        flow = list(_flow(paragraph))
        inline = [part for part in flow if local_name(part.tag) != "anchor"]
        for part in flow:
            if local_name(part.tag) == "anchor":
                yield self._floating(part, paragraph)
            elif local_name(part.tag) == "inline":
                yield self._in_line(part, paragraph, inline)

    def _in_line(self, frame: Element, paragraph: Element, flow: Sequence[Element]) -> Drawing:
        indent, before = self._format(paragraph, "ind"), _twips(self._format(paragraph, "spacing"), "before")
        side = {"center": 0.5, "right": 1, "end": 1}.get(value(self._format(paragraph, "jc")), 0)
        left = (
            _twips(indent, "left") + _twips(indent, "start") + _twips(indent, "firstLine") - _twips(indent, "hanging")
        )
        room = self._width - pair(frame, "extent")[0]
        if len(flow) > 1:
            x, y = (0.0, max(room, 0)), (0.0, before + _height([part for part in flow if part is not frame])[1])
        else:
            at = left + side * max(room - left - _twips(indent, "right"), 0)
            x, y = (0, max(room, 0)) if paragraph in self._unplaced and side else (at, at), (0, before)
        return Drawing(_layers(frame), x, y, "paragraph", 0, floats=False, pushes=False)

    def _floating(self, frame: Element, paragraph: Element) -> Drawing:
        across, down = child(frame, "positionH"), child(frame, "positionV")
        start, origin = value(across, "relativeFrom"), value(down, "relativeFrom")
        x, y = _offset(across), _offset(down)
        side = {"left": 0, "center": 0.5, "right": 1}.get("".join(one.text or "" for one in children(across, "align")))
        if side is not None and start in ("column", "margin"):
            x = (side * (self._width - pair(frame, "extent")[0]),) * 2
        if start == "page":
            x = x[0] - self._left, x[1] - self._left
        if start not in ("column", "margin", "page") or (paragraph in self._unplaced and (side or start != "column")):
            x = -FAR, FAR
        depth = 1 + whole_number(frame.get("relativeHeight")) - (1 << 60 if frame.get("behindDoc") in YES else 0)
        pushes = child(frame, "wrapNone") is None
        return Drawing(_layers(frame), x, y, "paragraph" if origin == "line" else origin, depth, True, pushes)

    def _format(self, paragraph: Element, name: str) -> Element | None:
        """Its own, or else its style's."""
        holder, style = paragraph, value(child(paragraph, "pPr/pStyle")) or self._usual
        for _ in range(DEEPEST_STYLE):
            if (found := child(holder, f"pPr/{name}")) is not None or style not in self._styles:
                return found
            holder, style = self._styles[style], value(child(self._styles[style], "basedOn"))
        return None


def _twips(element: Element | None, name: str) -> float:
    return share(value(element, name), 1) * EMU_PER_TWIP


def _offset(position: Element | None) -> Interval:
    offset = child(position, "posOffset")
    return (-FAR, FAR) if offset is None else (share(offset.text, 1),) * 2


def _layers(frame: Element) -> list[Layer]:
    content, whole = child(frame, "graphic/graphicData/*"), upright(0, 0, *pair(frame, "extent"))
    if content is None:
        return []
    name = local_name(content.tag)
    placed = members(content, upright(0, 0, 1, 1)) if name == "wpc" else leaves(content, whole)
    if name not in (*GROUPS, "wpc") and (own := child(content, "spPr/xfrm")) is not None and min(pair(own, "ext")) > 0:
        # It is turned about the middle of its extent.
        placed = iter([(content, whole @ inv(upright(*pair(own, "off"), *pair(own, "ext"))) @ placement(own))])
    return [Layer(*one) for one in placed]
