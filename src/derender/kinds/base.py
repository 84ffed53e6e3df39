"""What a kind of figure is. Nothing here loads the vision code, so saved readings open quickly."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, Generic, Self, TypeVar, cast

from derender.scene.base import Array, Box, Point, Problem, Value
from derender.scene.boxes import likest
from derender.scene.model import Scene

if TYPE_CHECKING:
    from derender.sources.panels import Panel
    from derender.sources.picture import Picture
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence


# A kind that is this likely is read without asking the others.
CERTAIN = 0.99
UNKNOWN_CHART = "unknown_chart"  # the problem of a plot that is not read. Its shapes would only mislead
NEARLY_CERTAIN = 0.98
UNUSED_HINTS = Problem(code="unused_hint", message="This is the file's own data, so the hints for it were not used.")
_PLACES: tuple[object, ...] = (Point, Point | None, Box, Box | None)
_PATHS: tuple[object, ...] = (tuple[Point, ...], tuple[Point, ...] | None)


class Structure(Value):
    """What drew a figure. Each kind has its own."""

    @abstractmethod
    def moved(self, by: Point) -> Self:
        """The same, with every position moved. This takes a crop's coordinates back to the whole picture's."""

    def vet(self) -> None:
        """Raises ValueError if parts that a reader keeps in step are at odds, as they may be in an edited file."""


class Hint(Value):
    """What a user knows, or a set of such. Every `Point` and `Box` in it is a place in the source picture."""

    def moved(self, by: Point) -> Self:
        """The same, with every place moved. This takes the whole picture's coordinates into a crop's."""
        fields, update = type(self).model_fields, dict[str, object]()
        for name, value in self:
            if value and fields[name].annotation in _PLACES:
                update[name] = tuple(number + by[k % 2] for k, number in enumerate(value))
            elif value and fields[name].annotation in _PATHS:
                update[name] = tuple((x + by[0], y + by[1]) for x, y in value)
            elif isinstance(value, Hint):
                update[name] = value.moved(by)
            elif isinstance(value, tuple):
                update[name] = tuple(part.moved(by) if isinstance(part, Hint) else part for part in value)
        return self.model_copy(update=update)


class TextHint(Hint):
    """What the text at a place says. An empty text removes it."""

    at: Point
    text: str


S = TypeVar("S", bound=Structure)
H = TypeVar("H", bound=Hint | None)  # a kind's own hints
T = TypeVar("T", bound=Value)  # the truth that a kind is compared with
R = TypeVar("R")


@dataclass(frozen=True)
class Export:
    """What a format may need beside the figure: facts of its reading, and the user's wishes."""

    source: str = ""
    page: int | None = None
    status: str = ""
    picture: Callable[[], bytes] | None = None  # fetches the picture, as PNG
    resample: float | None = None  # the step of a common grid of x
    figure: int | None = None
    panel: str | None = None
    problems: tuple[Problem, ...] = ()
    label: str = ""  # the figure's own, as its caption has it: "Fig. 3"
    reviewed: bool = False


@dataclass(frozen=True)
class Figure(Generic[S]):
    """A structure and the ink that it is tied to, on a picture of `size`."""

    structure: S
    scene: Scene
    size: tuple[int, int]
    export: Export = field(default_factory=Export)


@dataclass(frozen=True)
class Finding(Generic[S]):
    """What a reader found, and how it stood its checks. With no problems, it has earned `checked`."""

    figure: Figure[S]
    explained: float
    problems: tuple[Problem, ...]
    doubts: tuple[Problem, ...] = ()  # those of the problems that the reader met itself, and the verifier did not give


def judged(figure: Figure[S], verdict: Verdict, doubts: Sequence[Problem] = ()) -> Finding[S]:
    """A reader may add doubts of its own to the verifier's verdict, and can take nothing from it."""
    return Finding(figure, verdict.explained, (*doubts, *verdict.problems), tuple(doubts))


@dataclass(frozen=True)
class Format(Generic[S]):
    """A way to write a figure, in a file of its own. One that can be read back has `parse`, which raises ValueError."""

    ending: str
    write: Callable[[Figure[S]], str | bytes]  # raises ValueError if this figure has no such form
    parse: Callable[[str], Figure[S]] | None = None
    binary: bool = False
    joins: bool = False  # whether several figures make one file, under the first line of the first
    resamples: bool = False
    deskewed: bool = False  # whether it lays the figure out, and so takes a tilted one as it was read, level


@dataclass(frozen=True)
class Review:
    """A figure as a reviewer checks it: rows, and marks that show each on the picture."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    doubted: Sequence[bool]  # of each row
    marks: str  # SVG elements in the picture's pixels, of the classes data, doubt and other
    notes: Sequence[str] = ()


class Kind(ABC, Generic[S, H, T]):
    """One sort of figure. Its module imports the heavy parts only when they are called."""

    name: ClassVar[str]
    peer: ClassVar[str] = "rapidocr"  # the tool that `bench` times this kind beside
    photographed: ClassVar[bool] = False  # whether it is looked for in photographs too
    upright: ClassVar[bool] = False  # whether it is read from a tilted picture only after that is turned level
    unclassified: ClassVar[bool] = False  # whether segmentation has no class for it, so that it is asked of any panel
    fitted: ClassVar[bool] = False  # whether it is read from the fitted shapes, which are dear in a busy picture
    in_text: ClassVar[bool] = False  # whether a document's own count as its figure only if it has no other
    markdown: ClassVar[bool] = False  # whether `describe` gives Markdown
    structure: type[S]
    hints: type[H] | None = None  # it becomes the field of `Hints` that has this kind's name
    edits: ClassVar[tuple[type[Hint], ...]] = ()  # see `kinds/editing.py`
    formats: Mapping[str, Format[S]]

    @property
    def truth(self) -> type[T]:
        """The type of the `structure` of a labelled case. By default it is the kind's own."""
        return cast(type[T], self.structure)

    def goes_first(self, evidence: Evidence) -> bool:
        """Whether a quick look is reason enough to ask this kind before its turn, and so spare the dearer ones."""
        return False

    @abstractmethod
    def likelihood(self, evidence: Evidence) -> float:
        """How strongly the evidence looks like this kind, from 0 to 1. Above a half beats plain shapes."""

    @abstractmethod
    def read(self, evidence: Evidence, hints: H | None) -> Finding[S] | Problem:
        """Read and check the figure, or say why it cannot be read as this kind.

        `hints` are this kind's own, if any were given, in the evidence's coordinates.
        """

    def verify(self, figure: Figure[S], evidence: Evidence, hints: H | None = None) -> Verdict:
        """The verdict on a structure, whoever made it, from the picture alone. Of the hints it takes what texts say."""
        raise NotImplementedError(f"The kind {self.name} has no verifier.")

    def empty(self, evidence: Evidence) -> Figure[S]:
        """A figure with nothing in it yet, for a user to fill by edits. Its scene has the picture's texts."""
        raise NotImplementedError(f"The kind {self.name} is not made by hand.")

    @abstractmethod
    def describe(self, figure: Figure[S]) -> str:
        """The figure in plain words, for people and language models."""

    @abstractmethod
    def compare(self, truth: T, figure: Figure[S]) -> dict[str, float]:
        """Named scores. The first is the main one, from 0 to 1."""

    def touched(self, figure: Figure[S], boxes: Sequence[Box]) -> list[tuple[str, ...]]:
        """For each place that has a problem, the ids of the elements there."""
        elements = list(import_module(f"derender.kinds.{self.name}.reasoning").REASONING.elements(figure))
        return [tuple(elements[k].id for k in likest(box, [one.box for one in elements])) for box in boxes]

    def read_embedded(self, evidence: Evidence, hints: H | None) -> Finding[S] | Problem:
        """The figure from the data that its file holds, as far as any picture of it bears that out."""
        return Problem(code="no_picture", message=f"No {self.name} is read from a file's own data.")

    def parts(self, finding: Finding[S]) -> Sequence[Panel]:
        """The separate things in a figure, if each is to get a reading of its own."""
        return ()

    def together(self, findings: Sequence[Finding[S]], picture: Picture) -> Sequence[Finding[S]]:
        """The panels of one figure, each with what it can learn from the others and from their `picture`."""
        return findings

    def captioned(self, finding: Finding[S], caption: str, panel: str | None) -> Finding[S]:
        """The last step of a reading: with what its figure's caption, which may be empty, says of this panel."""
        return finding

    def review(self, figure: Figure[S]) -> Review | None:
        """For the HTML report. With none, that shows the scene's overlay and the description."""
        return None

    def stages(self, evidence: Evidence) -> Iterator[tuple[str, Array]]:
        """For `--debug`: a named RGB drawing of each stage that is this kind's own."""
        return iter(())

    def missed(self, truth: T) -> dict[str, float]:
        """The scores of a figure that was not read as this kind. Its main score is 0 in any case."""
        return {}


def once(read: Callable[[Evidence], R]) -> Callable[[Evidence], R]:
    """For a kind that is told by reading it: `read` runs once, and its result lives as long as the evidence."""

    def recall(evidence: Evidence) -> R:
        if read not in evidence.kept:
            evidence.kept[read] = read(evidence)
        result: R = evidence.kept[read]
        return result

    return recall


class LatticeKind(Kind[S, H, S]):
    """A kind of rows and columns. It is told by reading it, which gives up early on any other picture."""

    photographed = True
    telling: ClassVar[tuple[str, ...]] = ()  # the problems that another kind of figure would have, if read as this

    @abstractmethod
    def find(self, evidence: Evidence, hints: H | None, named: bool) -> Finding[S] | Problem:
        """As `read`. Unless the kind was `named`, only a picture that is clearly of this kind is read."""

    def likelihood(self, evidence: Evidence) -> float:
        found = evidence.kept[self] = self.find(evidence, None, named=False)
        if not isinstance(found, Finding):
            return 0.0
        return NEARLY_CERTAIN if any(problem.code in self.telling for problem in found.problems) else CERTAIN

    def read(self, evidence: Evidence, hints: H | None) -> Finding[S] | Problem:
        told = None if hints else evidence.kept.get(self)
        return told if isinstance(told, Finding) else self.find(evidence, hints, named=True)
