"""Finding which atoms are bonded: each pair is scored by the network's fields along the line between them."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.molecule.network.channels import AXIS, BOND_PX, HEADING, STROKE, STROKES
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.read.labels import Word
from derender.scene.base import Array
from derender.scene.boxes import gap_to, grown

LEAST_VERTEX = 0.15  # the heat of a peak that is an atom, if bonds bear it out
LEAST_SUPPORT = 0.45  # the mean probability of a bond along a line
LONGEST = 5 * BOND_PX
SHORTEST_PX = 5.0
SAMPLES = 32
NEAR_VERTEX_PX = 4.0  # within which the fields belong to several bonds
LABEL_MARGIN_PX = 1.5
IN_THE_WAY_PX = 3.0  # from a line, within which an atom lies on it
LEAST_ANGLE = 0.3  # radians between two bonds of one atom
STRAIGHT = 0.2  # radians of bend, under which two single bonds are one
MOST_NODES = 3000
BONDS = slice(1, STROKES.index("arrow"))


@dataclass(frozen=True, eq=False)
class Node:
    """An unlabelled atom, or one character of a label."""

    at: complex
    word: Word | None = None
    heat: float = 1.0

    @property
    def atom(self) -> Node | Word:
        return self.word or self


@dataclass(frozen=True, eq=False)
class Link:
    start: Node
    end: Node
    support: float
    strokes: Array  # the probability of each of the bonds' strokes
    heading: float  # from -1 to 1: how plainly it widens toward its end

    @property
    def stroke(self) -> str:
        return STROKES[BONDS][int(self.strokes.argmax())]

    @property
    def length(self) -> float:
        return abs(self.end.at - self.start.at)

    def reversed(self) -> Link:
        return replace(self, start=self.end, end=self.start, heading=-self.heading)

    def leaving(self, atom: Node | Word) -> Link:
        return self if self.start.atom is atom else self.reversed()


def find_links(maps: Maps, words: list[Word]) -> list[Link]:
    labels = [word for word in words if word.note < 0.9 and not word.glyphs[0].is_plus]
    nodes = [
        Node(complex(at), heat=float(heat))
        for at, heat in zip(*maps.peaks("vertex", LEAST_VERTEX), strict=True)
        if heat > 0.6 or all(gap_to(glyph.box, at) for word in labels for glyph in word.glyphs)
    ]
    nodes = [
        one
        for one in nodes
        if not any(one.heat < other.heat and abs(one.at - other.at) < SHORTEST_PX for other in nodes)
    ]
    for word in labels:
        letters = [glyph for glyph in word.glyphs if glyph.script == "base"] or word.glyphs
        nodes += [Node(glyph.centre, word) for glyph in letters]
    if not 1 < len(nodes) <= MOST_NODES:
        return []
    return _straightened(_chosen(_scored(maps, nodes, labels)))


def _label_map(maps: Maps, labels: list[Word]) -> Array:
    """At each pixel, the number of the label that covers it, from 1."""
    owners = np.zeros(maps.seen.shape, np.int16)
    for number, word in enumerate(labels, 1):
        for index, glyph in enumerate(word.glyphs):
            box = glyph.box
            if index and abs((glyph.centre - (last := word.glyphs[index - 1]).centre).imag) < glyph.size.imag:
                box = min(last.box[2], box[0]), *box[1:]  # with the gap between the two
            x0, y0, x1, y1 = (max(round(edge), 0) for edge in grown(box, LABEL_MARGIN_PX))
            owners[y0:y1, x0:x1] = number
    return owners


def _scored(maps: Maps, nodes: list[Node], labels: list[Word]) -> list[Link]:
    """The pairs of nodes that have a bond's field between them, and no atom in the way."""
    places = np.array([node.at for node in nodes])
    numbers = np.array([labels.index(node.word) + 1 if node.word else 0 for node in nodes])
    apart = np.abs(places[:, None] - places)
    a, b = np.nonzero(
        np.triu((apart < LONGEST) & (apart > SHORTEST_PX) & ((numbers[:, None] != numbers) | (numbers == 0)))
    )
    shares, lengths = (np.arange(SAMPLES) + 0.5) / SAMPLES, apart[a, b][:, None]
    points = places[a, None] + (places[b] - places[a])[:, None] * shares
    rows, columns = (
        points.imag.astype(int).clip(0, len(maps.seen) - 1),
        points.real.astype(int).clip(0, maps.seen.shape[1] - 1),
    )
    owners, judged = _label_map(maps, labels)[rows, columns], np.ones(points.shape, bool)
    for end, distances in ((a, shares * lengths), (b, (1 - shares) * lengths)):
        own = numbers[end, None]
        judged &= np.where(own > 0, owners != own, distances > np.minimum(NEAR_VERTEX_PX, 0.3 * lengths))
    # Most pairs have bare paper between them, and are not worth the fields of every sample.
    rough = ((1 - maps.fields_at(points[:, 1::4])[..., 0]) * judged[:, 1::4]).sum(1) >= 0.3 * judged[:, 1::4].sum(1)
    a, b, points, judged = (one[rough & judged.any(1)] for one in (a, b, points, judged))
    said, heading = maps.fields_at(points), (places[b] - places[a]) / apart[a, b]
    axes = said[..., AXIS] @ np.array([1, 1j])
    # Where two bonds cross, the axis is short and says nothing.
    agreement = 1 - np.minimum(np.abs(axes), 1) * (1 - np.cos(np.angle(axes * heading[:, None].conj() ** 2)))
    weights = said[..., STROKE][..., BONDS].sum(-1) * agreement.clip(0) ** 2 * judged
    support, total = weights.sum(1) / judged.sum(1), weights.sum(1) + 1e-6
    strokes = (said[..., STROKE][..., BONDS] * weights[..., None]).sum(1) / total[:, None]
    widening = ((said[..., HEADING] @ np.array([1, 1j]) * heading[:, None].conj()).real * weights).sum(1) / total
    vertices = np.array([node.at for node in nodes if node.heat > 0.3], complex)
    return [
        Link(nodes[a[k]], nodes[b[k]], float(support[k]), strokes[k] / strokes[k].sum(), float(widening[k]))
        for k in np.flatnonzero(support > LEAST_SUPPORT)
        if not _passes_through(vertices, places[a[k]], places[b[k]])
    ]


def _passes_through(vertices: Array, start: complex, end: complex) -> bool:
    local = (vertices - start) * np.conj(end - start) / abs(end - start)
    return bool(((np.abs(local.imag) < IN_THE_WAY_PX) & (local.real > 2) & (local.real < abs(end - start) - 2)).any())


def _chosen(links: list[Link]) -> list[Link]:
    """The best supported first. One ink cannot be two bonds, so a link that runs along a better one is left out."""
    kept: dict[Node | Word, list[Link]] = {}
    chosen = []
    for link in sorted(
        links, key=lambda one: 0.001 * one.length - one.support - 0.2 * min(one.start.heat, one.end.heat, 0.6)
    ):
        ways = (link, link.reversed())
        if not any(_runs_along(way, other) for way in ways for other in kept.get(way.start.atom, ())):
            chosen.append(link)
            for way in ways:
                kept.setdefault(way.start.atom, []).append(way)
    return chosen


def _runs_along(link: Link, other: Link) -> bool:
    """Both leave one atom."""
    if link.end.atom is other.end.atom:
        return True
    angle = abs(cmath.phase((link.end.at - link.start.at) / (other.end.at - other.start.at)))
    return angle < LEAST_ANGLE and (link.start is other.start or _offset(link, other) < IN_THE_WAY_PX)


def _offset(link: Link, other: Link) -> float:
    return abs(((link.start.at - other.start.at) * (other.end.at - other.start.at).conjugate()).imag) / other.length


def _straightened(links: list[Link]) -> list[Link]:
    """Without the atoms that only part a straight line: in the middle of one bond, or where two bonds cross."""
    for node in dict.fromkeys(end for link in links for end in (link.start, link.end) if not end.word):
        own = [link for link in links if node in (link.start, link.end)]
        ways = [link.leaving(node) for link in own]
        pairs = [
            (a, b)
            for index, a in enumerate(ways)
            for b in ways[:index]
            if abs(cmath.phase((node.at - a.end.at) / (b.end.at - node.at))) < STRAIGHT and a.stroke == b.stroke
        ]
        if len(own) == 2 * len(pairs) and _is_no_atom(node, pairs):
            joined = (replace(b, start=a.end, heading=(b.heading - a.heading) / 2) for a, b in pairs)
            links = [link for link in links if link not in own]
            taken = {frozenset((link.start.atom, link.end.atom)) for link in links}
            links += [
                one
                for one in joined
                if len(ends := frozenset((one.start.atom, one.end.atom))) == 2 and ends not in taken
            ]
    return links


def _is_no_atom(node: Node, pairs: list[tuple[Link, Link]]) -> bool:
    if len(pairs) == 1:  # an allene has an atom between its two double bonds
        return pairs[0][0].stroke != "double" or node.heat < 0.5
    return node.heat < 0.4 or any(
        a.length + b.length < 1.25 * BOND_PX and not (a.end.word or b.end.word) for a, b in pairs
    )
