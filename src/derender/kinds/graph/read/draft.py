"""A graph while it is being read, in the coordinates of the diagram's maps."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from derender.scene.base import Array, Problem
from derender.vision.diagram.areas import Area
from derender.vision.diagram.bodies import Body
from derender.vision.diagram.diagram import Diagram
from derender.vision.diagram.labels import Label

MAY_BE_EDGES = 0.3  # the probability from which a text may be an edge's


@dataclass(eq=False)
class Thing:
    """A node, or a group."""

    area: Area
    shape: str  # a node's, or the sort of a frame
    body: Body | None = None
    is_group: bool = False
    labels: list[Label] = field(default_factory=list)
    text: str = ""
    type: str = ""
    members: list[str] = field(default_factory=list)
    trigger: str = ""
    parent: Thing | None = None
    host: Thing | None = None
    twins: list[Thing] = field(default_factory=list)  # where it is drawn again, as at the foot of a lifeline
    by_user: bool = False

    @property
    def is_frame(self) -> bool:
        return self.shape.endswith("frame")

    @property
    def symbol(self) -> str:
        return self.body.symbol if self.body else "none"

    @property
    def outline(self) -> Array:
        return self.body.outline if self.body else self.area.corners


@dataclass(eq=False)
class Arc:
    """An edge."""

    points: Array
    source: Thing
    target: Thing
    marks: list[str]
    dashed: bool = False
    labels: list[Label] = field(default_factory=list)
    text: str = ""
    end_texts: list[str] = field(default_factory=lambda: ["", ""])
    type: str = ""
    length: float | None = None
    by_user: bool = False

    def turn(self) -> None:
        self.points, self.source, self.target = self.points[::-1], self.target, self.source
        self.marks.reverse()
        self.end_texts.reverse()


@dataclass(eq=False)
class Draft:
    diagram: Diagram
    notation: str = "flowchart"
    things: list[Thing] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    notes: list[list[Label]] = field(default_factory=list)
    notation_lines: list[Array] = field(default_factory=list)  # lines that the notation accounts for, such as lifelines
    problems: list[Problem] = field(default_factory=list)

    @property
    def em(self) -> float:
        return self.diagram.em

    @property
    def nodes(self) -> list[Thing]:
        return [thing for thing in self.things if not thing.is_group]

    @cached_property
    def edge_texts(self) -> list[Area]:
        """The room of each block of lines that is an edge's text, or is in no node and may be."""
        free = [label for label in self.diagram.labels if not self.diagram.near.nearest(label.centre, 0)]
        blocks: list[tuple[Area, bool]] = []
        for label in sorted(free, key=lambda one: one.centre.imag):
            own = label.area, label.roles["edge"] > MAY_BE_EDGES
            for block in [one for one in blocks[-40:] if one[0].gap(label.area) < 0.7 * label.em]:
                blocks.remove(block)
                own = Area.joining([own[0], block[0]]), own[1] or block[1]
            blocks.append(own)
        return [area for area, is_edges in blocks if is_edges]

    def words(self, labels: list[Label]) -> str:
        """The lines as one text. A line that ends in a hyphen runs on with no space."""
        lines = [self.diagram.texts[label].text for label in in_order(labels)]
        return "".join(line if line.endswith("-") and line[-2:-1].isalpha() else line + " " for line in lines).strip()

    def box(self, area: Area) -> tuple[float, float, float, float]:
        """In the picture."""
        low, high = (complex(self.diagram.maps.place(corner)) for corner in area)
        return round(low.real, 1), round(low.imag, 1), round(high.real, 1), round(high.imag, 1)

    def doubt(self, code: str, message: str, area: Area) -> None:
        self.problems.append(Problem(code=code, message=message, box=self.box(area)))


def rows_of(labels: list[Label]) -> list[list[Label]]:
    """From the top, each from the left, as the labels read."""
    rows: list[list[Label]] = []
    heading = max(labels, key=lambda label: label.length).heading if labels else 1
    for label in sorted(labels, key=lambda label: (label.centre / heading).imag):
        if rows and ((label.centre - rows[-1][0].centre) / heading).imag < 0.45 * label.em:
            rows[-1].append(label)
        else:
            rows.append([label])
    return [sorted(row, key=lambda label: (label.centre / heading).real) for row in rows]


def in_order(labels: list[Label]) -> list[Label]:
    return [label for row in rows_of(labels) for label in row]
