"""Someone else's scene, judged against the one that was read."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import ValidationError

from derender.kinds.reasoning import Difference, Judgement
from derender.kinds.shapes.compare import COLOUR_TOLERANCE, LabelledText, Truth
from derender.kinds.shapes.describe import quoted
from derender.kinds.shapes.formats.pvd import read_pvd
from derender.scene.base import Array, Box, Colour
from derender.scene.colours import colour_name, hex_of
from derender.scene.matching import best_pairs
from derender.scene.model import Scene, Text
from derender.scene.outline import outline
from derender.scene.shapes import Shape

# PVD is in whole pixels, and people measure to the edge of a stroke as often as to its middle.
PLACE_SLACK_PX = 2.0
# Every claimed shape is set beside every one that was read.
MOST_SHAPES = 5000


@dataclass(frozen=True)
class Claimed:
    name: str
    box: Box
    color: Colour | None
    shape: Shape | None = None  # where the claim has the whole geometry


@dataclass(frozen=True)
class Claim:
    shapes: Sequence[Claimed]
    texts: Sequence[LabelledText] | None  # None where the format has no place for text


def claim_of(scene: Scene, worded: bool = True) -> Claim:
    shapes = [Claimed(shape.name, shape.box, shape.fill or shape.stroke, shape) for shape in scene.shapes]
    return Claim(shapes, [LabelledText(text=text.text, box=text.box) for text in scene.texts] if worded else None)


def parse_claim(text: str) -> Claim:
    """PVD, or the `objects` and `texts` of a labelled case."""
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        record = None
    if isinstance(record, dict) and ("objects" in record or "texts" in record):
        # JSON can spell half a character, which no verdict could quote.
        claim = _from_objects(json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace")))
    else:
        claim = claim_of(read_pvd(text, MOST_SHAPES)[0], worded=False)
    if max(len(claim.shapes), len(claim.texts or ())) > MOST_SHAPES:
        raise ValueError(f"it is past the limit of {MOST_SHAPES} shapes")
    return claim


def _from_objects(record: dict[str, Any]) -> Claim:
    try:
        truth = Truth.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
    shapes = [Claimed(one.name.strip().lower(), one.box, one.color) for one in truth.objects]
    return Claim(shapes, truth.texts if "texts" in record else None)


def judge(scene: Scene, size: tuple[int, int], claim: Claim, tolerance: float) -> Judgement:
    slack = PLACE_SLACK_PX + tolerance * max(size)
    pairs = _paired(claim.shapes, scene.shapes, slack)
    faults = [list(_faults(i + 1, claim.shapes[i], scene.shapes[j], slack)) for i, j in pairs.items()]
    differences = [fault for some in faults for fault in some]
    for i in sorted(set(range(len(claim.shapes))) - set(pairs)):
        one = claim.shapes[i]
        message = f"The claim's shape {i + 1}, a {_called(one.color, one.name)}, is not in the picture."
        differences.append(Difference(type="extra", message=message, box=one.box, claimed=one.name))
    for j in sorted(set(range(len(scene.shapes))) - set(pairs.values())):
        shape = scene.shapes[j]
        message = f"The claim lacks this {_called(shape.fill or shape.stroke, shape.name)}."
        differences.append(Difference(type="missing", message=message, element=shape.id, box=shape.box))
    matched = sum(not some for some in faults)
    if claim.texts is None:
        return Judgement(matched, differences, ["The claim has no text, so none was compared."] * bool(scene.texts))
    wording = list(_wording(claim.texts, scene.texts))
    return Judgement(matched + len(claim.texts) - sum(d.type != "missing" for d in wording), differences + wording)


def _called(colour: Colour | None, name: str) -> str:
    return f"{colour_name(colour)} {name}".strip()


def _paired(claimed: Sequence[Claimed], shapes: Sequence[Shape], slack: float) -> dict[int, int]:
    """Two are the same thing if their boxes are near for their size, or else if they look alike."""
    if not claimed or not shapes:
        return {}
    ours, theirs = np.array([shape.box for shape in shapes]), np.array([one.box for one in claimed])
    apart = np.abs(theirs[:, None, 0] - ours[:, 0])
    for side in (1, 2, 3):
        apart = np.maximum(apart, np.abs(theirs[:, None, side] - ours[:, side]))
    reach = slack + (ours[:, 2:] - ours[:, :2]).max(axis=1) / 2
    looks = np.array([_called(shape.fill or shape.stroke, shape.name) for shape in shapes])
    alike = np.array([_called(one.color, one.name) for one in claimed])[:, None] == looks
    # A shape in its right place is never traded away for two that are nearly so.
    gain = (apart <= reach) + 0.5 * alike + 4.0 * (apart <= slack)
    gain += (gain > 0) * 0.25 / (1 + apart)
    return dict(best_pairs(gain))


def _faults(number: int, claimed: Claimed, shape: Shape, slack: float) -> Iterator[Difference]:
    def fault(type: Any, words: str, said: str, shown: str) -> Difference:
        message = f"The claim's shape {number} {words}."
        return Difference(type=type, message=message, element=shape.id, box=shape.box, claimed=said, shown=shown)

    off = _off(claimed, shape) - shape.error - shape.line_width / 2
    # Outlines that coincide are one shape, whatever rounding has done to its name.
    named = claimed.name in (shape.name, shape.type) or (claimed.shape is not None and off <= slack)
    if not named:
        yield fault("name", f"is a {claimed.name}, and the picture's a {shape.name}", claimed.name, shape.name)
    elif off > slack:
        said, shown = ("({:.0f}, {:.0f}) to ({:.0f}, {:.0f})".format(*box) for box in (claimed.box, shape.box))
        yield fault("place", f"lies up to {_off(claimed, shape):.0f} px off, in {said}", said, shown)
    if claimed.shape and (claimed.shape.fill is None) != (shape.fill is None) and named and _is_broad(shape, slack):
        said, shown = ("outlined", "filled") if shape.fill else ("filled", "outlined")
        yield fault("color", f"is {said}, and the picture's {shown}", said, shown)
    colour = shape.fill or shape.stroke
    if claimed.color and colour and np.abs(np.subtract(claimed.color, colour)).max() > COLOUR_TOLERANCE:
        said, shown = (f"{colour_name(one)} ({hex_of(one)})" for one in (claimed.color, colour))
        yield fault("color", f"is {said}, and the picture's {shown}", said, shown)


def _is_broad(shape: Shape, slack: float) -> bool:
    """A thin filled bar and a line are the same ink."""
    measures = shape.measures
    return bool(measures and measures.area and measures.length and measures.area / measures.length > slack)


def _off(claimed: Claimed, shape: Shape) -> float:
    """The furthest that either outline, or failing that either box, is from the other."""
    import shapely

    if claimed.shape is None:
        return float(np.abs(np.subtract(claimed.box, shape.box)).max())

    def plain(line: Array) -> Array:
        return np.column_stack([line.real, line.imag])

    a, b = (shapely.MultiLineString([plain(line) for line in outline(one)]) for one in (claimed.shape, shape))
    return float(shapely.hausdorff_distance(a.simplify(0.1), b.simplify(0.1), densify=0.25))


def _wording(claimed: Sequence[LabelledText], texts: Sequence[Text]) -> Iterator[Difference]:
    left, unfound = list(texts), []
    for one in claimed:
        if same := next((t for t in left if t.text.split() == one.text.split() and _holds(one.box, t)), None):
            left.remove(same)
        else:
            unfound.append(one)
    for one in unfound:
        if other := next((text for text in left if one.box and _holds(one.box, text)), None):
            left.remove(other)
            message = f"The claim says {quoted(one.text)}, and the picture {quoted(other.text)}."
            facts: dict[str, Any] = {"claimed": one.text, "shown": other.text, "element": other.id, "box": other.box}
            yield Difference(type="name", message=message, certain=one.text not in other.alternatives, **facts)
        else:
            message = f"The claim's text {quoted(one.text)} is not {'there' if one.box else 'in the picture'}."
            yield Difference(type="extra", message=message, box=one.box, claimed=one.text)
    for text in left:
        message = f"The claim lacks the text {quoted(text.text)}."
        yield Difference(type="missing", message=message, element=text.id, box=text.box, shown=text.text)


def _holds(box: Box | None, text: Text) -> bool:
    return box is None or (box[0] <= text.center[0] <= box[2] and box[1] <= text.center[1] <= box[3])
