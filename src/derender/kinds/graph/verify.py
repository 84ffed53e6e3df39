"""Whether a graph accounts for its picture: all the ink, the direction of each edge, and every text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

import cv2
import numpy as np

from derender.kinds.graph.structure import ARROWS, Edge, Graph, Node
from derender.scene.base import Array, Box, Point, Problem
from derender.scene.boxes import area, common, gap_to
from derender.scene.model import Scene, Text
from derender.scene.outline import outline
from derender.vision.check import Verdict
from derender.vision.diagram.areas import Area
from derender.vision.diagram.arrowheads import POOR_MATCH, SURE_MATCH, arrowhead_match
from derender.vision.diagram.barbs import barbed_end
from derender.vision.diagram.diagram import Diagram
from derender.vision.diagram.links import flow_along, mark_probabilities, pointedness
from derender.vision.diagram.maps import Maps
from derender.vision.diagram.solids import WAYS, WIDEST_EM
from derender.vision.fit.geometry import as_xy, resample
from derender.vision.pixels import Window, components, grow, lookup

INK_LEVELS, FAINT_LEVELS = 56, 14  # ranges within 3 x 3 pixels: of ink that must be explained, and of any line
LINE_EM, MARK_EM, RIM_EM = 0.45, 1.7, 0.55  # how far ink may lie from a line, a marked end, and a node or text
BADGE_EM, ROUNDING_EM = 1.1, 1.5  # and from a numbered step; and how much of a frame's corner may be cut off
LOGO_EM = 4.5  # the side of the largest icon that only adorns a box or a container
RESIDUAL_EM = 1.3  # unexplained ink of this extent is a fault
BARE_EM = 1.5  # as is a stretch of an edge with no ink under it
SURE_MARK, SURE_TEXT, SOLID = 0.7, 0.65, 0.85
CLEAR_MARK = 0.8
SURE_ARROW, SURE_FAINT_ARROW = 0.5, 0.9  # of at most 2. A thick line's blunt tail can pass for a faint head
LABEL_EM = 2.5  # a label that is farther from its edge may be that of an edge which it hides
MOST_OF_A_CODE = 8
SURE_DIGITS = 0.8
# Shapes that no notation or reader takes for one another.
FAMILIES = dict.fromkeys(("rectangle", "rounded", "stadium", "subroutine"), "box")
FAMILIES |= dict.fromkeys(("ellipse", "circle", "double_circle", "thick_circle", "dot", "bullseye"), "round")
FAMILIES |= {shape: shape for shape in ("diamond", "parallelogram", "trapezoid", "hexagon", "cylinder")}


def verify_graph(graph: Graph, scene: Scene, diagram: Diagram) -> Verdict:
    """`diagram` is what the networks and the recogniser see, with no knowledge of the graph."""
    ranges = diagram.maps.ranges
    ink, redrawn = ranges > _ink_levels(graph, diagram, ranges), _redraw(graph, scene, diagram)
    residual = ink & ~redrawn
    problems = list(_residual_ink(residual, graph, diagram))[:MOST_OF_A_CODE]
    problems += [] if problems else _missed_arrows(graph, diagram)
    faint = grow(ranges > FAINT_LEVELS, 2) | diagram.branches
    for edge in graph.edges:
        if edge.origin == "picture" and len(edge.path) > 1:
            problems += _edge_faults(edge, graph, scene, diagram, faint)
    problems += [*_node_faults(graph, scene, diagram), *_text_faults(graph, scene), *_misread(graph, scene, diagram)]
    return Verdict(1 - int(np.count_nonzero(residual)) / max(1, int(np.count_nonzero(ink))), tuple(problems))


def _node_faults(graph: Graph, scene: Scene, diagram: Diagram) -> Iterator[Problem]:
    """A node has an outline of its shape's family, and its words are not on another node."""
    bodies = [(_place(diagram, body.area), FAMILIES.get(body.shape)) for body in diagram.bodies]
    for node in (one for one in graph.nodes if one.origin == "picture"):
        seen = [family for box, family in bodies if area(common(box, node.box)) > 0.8 * max(area(box), area(node.box))]
        if seen and None not in (*seen, own := FAMILIES.get(node.shape)) and own not in seen:
            message = f'"{node.text}" is not drawn as a {node.shape.replace("_", " ")}.'
            yield Problem(code="doubtful_node", message=message, box=node.box, elements=(node.id,))
        places = [complex(*text.center) for text in scene.texts if text.id in node.ink]
        hosts = (one for one in graph.nodes if one.text and one.id not in {part.parent for part in graph.nodes})
        if (
            places
            and all(gap_to(node.box, at) for at in places)
            and any(not gap_to(one.box, places[0]) for one in hosts)
        ):
            message = f'"{node.text}" is written on another node.'
            yield Problem(code="wrong_text", message=message, box=node.box, elements=(node.id,))


def _misread(graph: Graph, scene: Scene, diagram: Diagram) -> Iterator[Problem]:
    """The scene's texts have the digits that the recogniser is sure of in their places."""
    lines = {line.box: line for line in diagram.texts.values() if line.confidence > SURE_DIGITS}
    used = {ink for part in (*graph.parts.values(), *graph.edges) if part.origin == "picture" for ink in part.ink}
    for text in (one for one in scene.texts if one.id in used and one.box in lines):
        if re.sub("[^2-9]", "", text.text) != re.sub("[^2-9]", "", lines[text.box].text):  # 0 and 1 may be letters
            yield Problem(code="wrong_text", message=f'"{text.text}" is not what is written there.', box=text.box)


def _ink_levels(graph: Graph, diagram: Diagram, ranges: Array) -> float:
    """Where the edges that were read are faint, so is one that was missed."""
    paths = [resample(_seen(diagram, edge.path))[0] for edge in graph.edges if len(edge.path) > 1]
    usual = float(np.quantile(lookup(ranges, np.concatenate(paths), 0), 0.75)) if paths else np.inf
    return min(INK_LEVELS, max(0.6 * usual, 2 * FAINT_LEVELS))


def _seen(diagram: Diagram, points: tuple[Point, ...]) -> Array:
    return np.asarray(diagram.maps.seen_at(np.array([complex(*point) for point in points])))


def _area(diagram: Diagram, box: Box) -> Area:
    return Area(*_seen(diagram, (box[:2], box[2:])))


def _redraw(graph: Graph, scene: Scene, diagram: Diagram) -> Array:
    """Where the graph puts ink. A shape or text of the scene counts only if some part owns it, or if none could."""
    sheet, em = np.zeros(diagram.maps.pixels.shape[:2], np.uint8), diagram.em

    def draw(points: Array, reach: float, filled: bool = False) -> None:
        line = as_xy(points).round().astype(np.int32)
        cv2.polylines(sheet, [line], filled, 1, max(1, round(2 * reach)))
        if filled:
            cv2.fillPoly(sheet, [line], 1)

    holders = {part.parent for part in graph.parts.values()}
    owners = {ink: part for part in graph.parts.values() for ink in part.ink}
    for shape in scene.shapes:
        if part := owners.get(shape.id):
            solid = isinstance(part, Node) and part.id not in holders
            draw(diagram.maps.seen_at(outline(shape)[0]), (RIM_EM if solid else 0.8) * em, solid)
        elif graph.notation in ("sequence", "tree") and not getattr(shape, "ends", (None,))[-1]:
            draw(diagram.maps.seen_at(outline(shape)[0]), 0.8 * em)
    for edge in (edge for edge in graph.edges if len(edge.path) > 1):
        path = _seen(diagram, edge.path)
        wide = lookup(diagram.branches, resample(path)[0], 0).mean() > 0.5
        draw(path, (LINE_EM + (WIDEST_EM / 2 if wide else 0.4 * (graph.notation == "mindmap"))) * em)
        for mark, way in ((edge.tail, path), (edge.head, path[::-1])):
            if mark != "none":
                draw(np.append(way[0], resample(way)[0][: round(MARK_EM * em)]), 0.95 * em)
    on_edges = {ink for edge in graph.edges for ink in edge.ink}
    for text in scene.texts:
        is_step = text.id in on_edges and text.text.isdigit() and len(text.text) < 3
        draw(_area(diagram, text.box).corners, (BADGE_EM if is_step else RIM_EM) * em, filled=True)
    steps = {text.box for text in scene.texts if text.id in on_edges}
    for label, badge in diagram.badges.items():
        if label in diagram.texts and diagram.texts[label].box in steps:
            draw(badge.centre + badge.radius * WAYS, LINE_EM * em, filled=True)
    for group in graph.groups:
        frame = _area(diagram, group.box)
        for corner, inwards in zip(frame.corners, (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j), strict=True):  # It may be round.
            draw(corner + ROUNDING_EM * em * np.array([inwards.real, 1j * inwards.imag]), LINE_EM * em)
        _claim_heading(
            sheet,
            frame,
            [_area(diagram, text.box) for text in scene.texts if text.id in group.ink],
            em,
        )
    return sheet.view(bool)


def _claim_heading(sheet: Array, frame: Area, titles: list[Area], em: float) -> None:
    """A group's name may stand on a tab, or on a strip along its side."""
    if titles:
        title = Area.joining(titles).grown(1.6 * em)
        upright = title.height > title.width
        for part in (
            title,
            Area(
                frame.low,
                complex(title.high.real, frame.high.imag)
                if upright
                else complex(frame.high.real, title.high.imag - 0.6 * em),
            ),
        ):
            cv2.fillPoly(sheet, [as_xy(part.corners).round().astype(np.int32)], 1)


def _place(diagram: Diagram, part: Area) -> Box:
    low, high = (complex(diagram.maps.place(corner)) for corner in part)
    return round(low.real), round(low.imag), round(high.real), round(high.imag)


def _residual_ink(residual: Array, graph: Graph, diagram: Diagram) -> Iterator[Problem]:
    _, windows, areas = components(grow(residual, 2)) if residual.any() else (None, [], np.zeros(0))
    for index in np.argsort(-areas, kind="stable").tolist():
        window = windows[index]
        if max(window.shape) - 6 > RESIDUAL_EM * diagram.em and not _is_logo(window, areas[index], graph, diagram):
            box = _place(diagram, Area(window.origin, complex(window.x1, window.y1)))
            yield Problem(code="unexplained_ink", message="Some ink belongs to no node, edge or group.", box=box)


def _missed_arrows(graph: Graph, diagram: Diagram) -> Iterator[Problem]:
    """An arrow may be so short that the margins of its nodes and its label cover it. Its head is still on no edge."""
    drawn = [resample(_seen(diagram, edge.path), 3)[0] for edge in graph.edges if len(edge.path) > 1]
    points = np.concatenate([np.array([np.inf + 0j]), *drawn])
    for link in (link for link in diagram.links if all(link.ends) and link.ends[0] is not link.ends[1]):
        heads = (way for mark, way in zip(link.marks, (link.points, link.points[::-1]), strict=True) if mark in ARROWS)
        for way in (way for way in heads if np.abs(points - way[0]).min() > diagram.em):
            if (
                arrowhead_match(way, diagram.maps) > POOR_MATCH
                or pointedness(mark_probabilities(way, diagram.maps)) > CLEAR_MARK
            ):
                box = _place(diagram, Area.around(way))
                yield Problem(code="unexplained_ink", message="An arrow belongs to no edge.", box=box)


def _is_logo(window: Window, inked: int, graph: Graph, diagram: Diagram) -> bool:
    """Whether the ink is an icon in a container's corner, or on a box's, and no line leads from it to a node."""
    em, patch = diagram.em, Area(window.origin, complex(window.x1, window.y1))
    if _is_trademark(patch, graph, diagram):
        return True
    if max(window.shape) > LOGO_EM * em or any(
        patch.beyond(link.points).min() < 0 for link in diagram.links if any(link.ends)
    ):
        return False
    touched = [node for node in graph.nodes if _area(diagram, node.box).gap(patch) < em]
    if not touched:
        corners = (_area(diagram, group.box).low for group in graph.groups)
        return any(Area(corner, corner + LOGO_EM * em * (1 + 1j)).holds(patch) for corner in corners)
    solid = min(window.shape) > em and inked > 0.4 * patch.extent
    on_corner = patch.beyond(_area(diagram, touched[0].box).corners).min() < em
    return bool(solid and on_corner and len(touched) == 1 and FAMILIES.get(touched[0].shape) == "box")


def _is_trademark(patch: Area, graph: Graph, diagram: Diagram) -> bool:
    """Whether the ink is in a corner of the picture, clear of the drawing, and beside a name that is no caption."""
    height, width = diagram.maps.pixels.shape[:2]
    reach, corners = 2 * LOGO_EM * diagram.em, Area(0, complex(width, height)).corners
    names = [label.area for label in diagram.labels if label.role == "other" and label.area.gap(patch) < diagram.em]
    if not names or not graph.nodes or max(patch.width, patch.height) > reach:
        return False
    whole, drawing = (
        Area.joining([patch, *names]),
        Area.joining(_area(diagram, one.box) for one in graph.parts.values()),
    )
    return bool(whole.beyond(corners).min() < reach and whole.gap(drawing) > LOGO_EM * diagram.em)


def _edge_faults(edge: Edge, graph: Graph, scene: Scene, diagram: Diagram, inked: Array) -> Iterator[Problem]:
    path, em, parts = resample(_seen(diagram, edge.path))[0], diagram.em, graph.parts
    box = _place(diagram, Area.around(path))
    name = f'The edge from "{parts[edge.source].text}" to "{parts[edge.target].text}"'
    lined = lookup(inked, path, 0).astype(bool)
    if graph.notation == "mindmap":  # A branch may be so wide that its middle is flat.
        lined |= np.any([lookup(inked, path + 0.5 * em * way, 0) for way in (1, -1, 1j, -1j)], axis=0)
    bare = path[~lined]
    for text in scene.texts if len(bare) > BARE_EM * em else ():
        bare = bare[_area(diagram, text.box).beyond(bare) > em]
    if len(bare) > BARE_EM * em + 0.35 * len(path) * edge.dashed:
        yield Problem(code="undrawn_edge", message=f"{name} is not drawn all the way.", box=box)
    for id, tip in ((edge.source, path[0]), (edge.target, path[-1])):
        end = _area(diagram, parts[id].box)
        if (abs(end.centre.real - tip.real) if graph.notation == "sequence" else end.beyond(tip)) > 2.6 * em:
            yield Problem(code="dangling_edge", message=f"{name} does not reach its node.", box=box)
    gaps = [_area(diagram, text.box).beyond(path).min() for text in scene.texts if text.id in edge.ink]
    if min(gaps, default=0) > LABEL_EM * em:
        yield Problem(code="unplaced_text", message=f'{name} is far from its label "{edge.text}".', box=box)
    if graph.notation != "tree" and not _is_marked_so(edge, path, graph, diagram):
        yield Problem(code="doubtful_direction", message=f"{name} may point otherwise. A hint can give it.", box=box)


def _is_marked_so(edge: Edge, path: Array, graph: Graph, diagram: Diagram) -> bool:
    """The network bears out the marks at its ends, or else the shape of the ink there does."""
    ways, maps = (path, path[::-1]), diagram.maps
    tail, head = (1 - float(mark_probabilities(way, maps)[0]) for way in ways)
    if edge.tail in ("circle", "dot") and edge.head in ARROWS:  # The arrowhead alone gives its direction.
        return pointedness(mark_probabilities(ways[1], maps)) - pointedness(
            mark_probabilities(path, maps)
        ) > SURE_ARROW or _fits_one_head(path, maps)
    if edge.tail != "none" or edge.head not in ARROWS:
        return all(
            (1 - probabilities if mark == "none" else probabilities) > SURE_MARK
            or (mark in ARROWS and arrowhead_match(way, maps) > SURE_MATCH)
            for mark, probabilities, way in zip((edge.tail, edge.head), (tail, head), ways, strict=True)
        )
    # A clear mark at its tail is its own, or a missed edge's, unless another edge ends there.
    tips = (other.path[end] for other in graph.edges for end in (0, -1) if other is not edge and other.path)
    near = MARK_EM * diagram.em / maps.scale
    if tail > CLEAR_MARK and len(path) > 3 * diagram.em and all(math.dist(tip, edge.path[0]) > near for tip in tips):
        return (
            head > SURE_MARK and pointedness(mark_probabilities(path, maps)) > SURE_MARK and _fits_one_head(path, maps)
        )
    sign = head - tail + float(flow_along(path, maps).mean())
    if sign > (SURE_ARROW if head > SURE_MARK else SURE_FAINT_ARROW) or (sign > -0.1 and barbed_end(path, maps) > 0):
        return True
    return _fits_one_head(path, maps)


def _fits_one_head(path: Array, maps: Maps) -> bool:
    """Whether the ink has the shape of an arrowhead at the path's last end, and not at its first."""
    return arrowhead_match(path[::-1], maps) > SURE_MATCH and arrowhead_match(path, maps) < POOR_MATCH


def _letters(text: str) -> list[str]:
    return sorted(character for character in text if character.isalnum())


def _text_faults(graph: Graph, scene: Scene) -> Iterator[Problem]:
    """Each part says what its own ink was read as, and that surely."""
    texts = {text.id: text for text in scene.texts}
    for part in (*graph.parts.values(), *graph.edges):
        own: list[Text] = [texts[id] for id in part.ink if id in texts]
        if part.origin != "picture":
            continue
        said, read = _letters(part.text), _letters("".join(text.text for text in own))
        whole = graph.notation not in ("class", "er", "tree")
        if said != read if whole else any(said.count(letter) > read.count(letter) for letter in set(said)):
            yield Problem(
                code="wrong_text",
                message=f'"{part.text}" is not what is written there.',
                box=own[0].box if own else None,
            )
        named = [text for text in own if whole or text.text in part.text]
        for text in (text for text in named if text.confidence < SURE_TEXT):
            yield Problem(
                code="doubtful_text",
                message=f'The text read as "{text.text}" is doubtful. A hint can give it.',
                box=text.box,
            )
