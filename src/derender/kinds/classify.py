"""Which kinds a picture is read as, and in what order: by hints, segmentation's classes and each kind's score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from derender.kinds.base import CERTAIN
from derender.kinds.registry import FALLBACK, KINDS, AnyKind, load_kind
from derender.sources.panels import Panel
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


# These need no flat colours, so where one is named or seen, shading or texture does not stop it.
UNSHADED = ("chart", "graph", "table")
TABLE = "table"
MOST_BLOBS = 600

SeenAs = Literal["chart", "graph", "table", "drawing", "other"]


def is_overlooked_table(evidence: Evidence, named: str | None) -> bool:
    """In a thumbnail, a table with few rules can pass for a chart or a blot. Its own reader can tell.

    A lettered panel keeps its class, since the rows of signs over a blot would read as a table too.
    """
    classes = classes_of(evidence.picture)
    if classes and evidence.picture.panels[0].letter:
        return False
    return bool(classes) and not named and TABLE not in classes and load_kind(TABLE).likelihood(evidence) >= CERTAIN


def candidate_kinds(evidence: Evidence, named: str | None) -> list[AnyKind]:
    """The likeliest first. `named` is the kind that the hints name or imply."""
    fallback = load_kind(FALLBACK)
    if named:
        return list(dict.fromkeys([load_kind(named), fallback]))
    classes = classes_of(evidence.picture)
    if classes[:1] not in ((), ("chart",)):
        unclassified = [name for name in KINDS if load_kind(name).unclassified]
        if (likeliest := _ranked(evidence, [FALLBACK, *unclassified])[0]) is not fallback:
            return [likeliest]
    if not classes or "drawing" in classes:
        ranked = _ranked(evidence, KINDS)
        unfit = classes[:1] == ("other",) or (ranked[0] is fallback and _is_busy(evidence))
        return ranked[: ranked.index(fallback)] if unfit else ranked[: ranked.index(fallback) + 1]
    # A segmented panel is not read as shapes, which would only mislead. Readers are asked only if it is in doubt.
    named_kinds = [name for name in classes if name in KINDS]
    if classes[0] == "graph" and is_overlooked_table(evidence, named):
        return [load_kind(TABLE)]
    if len(classes) == 1:
        return [load_kind(name) for name in named_kinds]
    likely = _ranked(evidence, [FALLBACK, *named_kinds])
    return likely[: likely.index(fallback)] or [load_kind(name) for name in classes[:1] if name in KINDS]


def _is_busy(evidence: Evidence) -> bool:
    """Whether it has too many blobs to be fitted with shapes on the mere chance that it is a drawing."""
    doubtful = "drawing" in classes_of(evidence.picture)[1:] and not evidence.refusal
    return doubtful and len(evidence.blobs.all) > MOST_BLOBS


def classes_of(picture: Picture) -> tuple[str, ...]:
    """What segmentation says that the picture may be."""
    return picture.panels[0].classes if len(picture.panels) == 1 else ()


def _ranked(evidence: Evidence, names: Sequence[str]) -> list[AnyKind]:
    """The likeliest first. Once a kind is certain, the dearer ones after it in the table are not asked."""
    likelihoods: dict[str, float] = {}
    for name in sorted(names, key=lambda name: name != FALLBACK and not load_kind(name).goes_first(evidence)):
        kind = load_kind(name)
        asked = name == FALLBACK or kind.photographed or not (evidence.refusal or (kind.fitted and _is_busy(evidence)))
        likelihoods[name] = kind.likelihood(evidence) if asked else 0.0
        if likelihoods[name] >= CERTAIN:
            break
    return [load_kind(name) for name in sorted(likelihoods, key=lambda name: -likelihoods[name])]


def could_be_one_drawing(panels: Sequence[Panel]) -> bool:
    """Whether none of the panels has a letter, or is seen as a chart or a table."""
    return not any(one.letter or one.classes[:1] not in (("other",), ("drawing",), ("graph",)) for one in panels)
