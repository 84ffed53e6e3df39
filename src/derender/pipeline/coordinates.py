"""Between the coordinates of a user's file and those of the picture after its tilt is taken out (deskewed).

Readers work on the level picture, and users on their own file.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from derender.pipeline.base import R
from derender.scene.base import Box, Point, Value
from derender.scene.deskew import Deskew
from derender.scene.transform import shifted

if TYPE_CHECKING:
    from derender.kinds.base import Hint
    from derender.pipeline.hints import Hints

V = TypeVar("V", bound=Value)
H = TypeVar("H", bound="Hint")

# Every structure and hint can be moved. Those of its numbers that a move by this much changes are an x or a y.
PROBE: Point = (1000.0, 3000.0)
ANGLES = ("rotation", "angle", "start", "direction")  # of a scene's records
SIDES = ("left", "top", "right", "bottom")  # in the order of a box's edges


def in_file_coordinates(reading: R) -> R:
    """A reading that was made from the level picture, as users get it."""
    return _mapped_reading(reading, Deskew(reading.turn, reading.size, undo=True)) if reading.turn else reading


def deskewed(reading: R) -> R:
    """As if its picture had been level. Drawings are made from this."""
    if not reading.turn:
        return reading
    return _mapped_reading(reading, Deskew(reading.turn, reading.size)).model_copy(update={"turn": 0.0})


def deskewed_hints(hints: Hints, deskew: Deskew, frame: Box) -> Hints:
    """`frame` is the level picture's plot area, or a guess at it."""
    if hints.version == 1:  # whose places are the level picture's already
        return hints
    update = {name: deskewed_hint(own, deskew, frame) for name, own in hints.of_kinds().items()}
    return hints.model_copy(update=update | {"crop": hints.crop and deskew.box(hints.crop)})


def deskewed_hint(hint: H, deskew: Deskew, frame: Box) -> H:
    mapped: H = _mapped(hint, hint.moved(PROBE), deskew, frame)
    return mapped


def coordinates_in(hint: Hint) -> Iterator[tuple[float | None, float | None]]:
    """Each of its places as x and y. A tick has only one of the two."""
    return _coordinates(hint, hint.moved(PROBE))


def _coordinates(value: Any, probed: Any) -> Iterator[tuple[float | None, float | None]]:
    if (axes := _axes(value, probed)) is not None:
        yield value if len(axes) == 2 else (value, None) if axes == [0] else (None, value)
    elif isinstance(value, Value):
        for name, part in value:
            yield from _coordinates(part, getattr(probed, name))
    elif isinstance(value, tuple):
        for pair in zip(value, probed, strict=True):
            yield from _coordinates(*pair)


def _axes(value: Any, probed: Any) -> list[int] | None:
    """0 for each x and 1 for each y, if this is a point, a box or a lone coordinate."""
    pairs = list(zip(value, probed, strict=True)) if isinstance(value, tuple) else [(value, probed)]
    if not all(isinstance(old, int | float) and abs(new - old) > 1 for old, new in pairs):
        return None
    axes = [int(abs(new - old - PROBE[1]) < 1) for old, new in pairs]
    return axes if axes in ([0, 1], [0, 1, 0, 1]) or not isinstance(value, tuple) else None


def _mapped_reading(reading: R, deskew: Deskew) -> R:
    problems = tuple(one.model_copy(update={"box": one.box and deskew.box(one.box)}) for one in reading.problems)
    scene = _with_angles(_mapped(reading.scene, shifted(reading.scene, *PROBE), deskew, reading.box), deskew)
    if structure := reading.structure:
        frame = getattr(structure, "frame", None) or reading.box
        structure = _mapped(structure, structure.moved(PROBE), deskew, frame if deskew.undo else deskew.box(frame))
    update = {"box": deskew.box(reading.box), "problems": problems, "scene": scene, "structure": structure}
    return reading.model_copy(update=update)


def _mapped(value: Any, probed: Any, deskew: Deskew, frame: Box, side: str = "") -> Any:
    """`frame` is the level plot area, and `side` that of the axis which the value is part of."""
    if value == probed:
        return value
    match _axes(value, probed):
        case [0, 1]:
            return deskew.point(value)
        case [0, 1, 0, 1]:
            return deskew.box(value)
        case [axis]:
            return deskew.tick(value, axis == 0, frame[SIDES.index(side or ("bottom", "left")[axis])])
    if isinstance(value, Value):
        side = own if (own := getattr(value, "side", None)) in SIDES else side
        parts = {name: _mapped(part, getattr(probed, name), deskew, frame, side) for name, part in value}
        return value.model_copy(update=parts)
    if isinstance(value, tuple):
        return tuple(_mapped(part, other, deskew, frame, side) for part, other in zip(value, probed, strict=True))
    return value


def _with_angles(record: V, deskew: Deskew) -> V:
    update: dict[str, Any] = {}
    for name, value in record:
        if name in ANGLES and isinstance(value, int | float):
            update[name] = deskew.angle(value)
        elif name in ("shapes", "texts"):
            update[name] = tuple(_with_angles(part, deskew) for part in value)
        elif name == "measures" and value:
            update[name] = _with_angles(value, deskew)
    return record.model_copy(update=update)
