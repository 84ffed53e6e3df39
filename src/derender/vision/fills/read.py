"""Choosing among the readings of filled ink, so that each edge between two colours is some shape's own."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from derender.scene.base import Array
from derender.scene.indices import distinct
from derender.vision.blobs import Blob, Blobs
from derender.vision.fills.boundary import blob_loops
from derender.vision.fills.options import Option, Patch
from derender.vision.fills.unions import union_option
from derender.vision.fit.geometry import thinned

UNOWNED_PRICE = 0.6  # for each edge point that the shapes on both sides put down to the other
MOST_PAIRINGS = 24  # tried in one family of fragments
OPENING_PRICE = 4.0
BORDER_SHARE = 0.1  # of its size; a shape that shows no more than this round another is its outline


@dataclass(eq=False)
class Choice:
    """A patch, its readings from the cheapest, and the one in hand."""

    patch: Patch
    options: list[Option]
    chosen: Option
    apart: Sequence[Choice] = ()  # the fragments' own readings, where the patch joins several


class Fills:
    """Reads blobs as fills, each only once."""

    def __init__(self, blobs: Blobs) -> None:
        self.blobs = blobs
        self._patches: dict[Blob, Patch | None] = {}
        self._choices: dict[Blob, Choice] = {}

    def patch(self, blob: Blob) -> Patch | None:
        if blob not in self._patches:
            loops = blob_loops(self.blobs, blob)
            self._patches[blob] = Patch(self.blobs, [blob], loops) if loops and loops[0].area > 0 else None
        return self._patches[blob]

    def choice(self, blob: Blob) -> Choice | None:
        if blob not in self._choices and (patch := self.patch(blob)):
            self._choices[blob] = choose(patch)
        return self._choices.get(blob)

    def family(self, members: Sequence[Blob]) -> list[Choice]:
        """Readings of blobs of one colour, with those that are fragments of one covered shape joined."""
        choices = [choice for blob in members if (choice := self.choice(blob))]
        fragments = [choice for choice in choices if choice.patch.targets.may_hide.any()]
        if len(fragments) < 2:
            return choices
        whole = self._joined(fragments) if len(fragments) > 2 else None
        joined = [whole] if whole else self._paired(fragments)
        return [choice for choice in choices if not choice.patch.targets.may_hide.any()] + joined

    def _paired(self, fragments: Sequence[Choice]) -> list[Choice]:
        fragments = sorted(fragments, key=lambda choice: -len(choice.patch.across))
        group = {choice: choice for choice in fragments}
        pairs = [(a, b) for a, b in combinations(fragments[:60], 2) if _covers(a) & _covers(b)]
        for a, b in pairs[:MOST_PAIRINGS]:
            if group[a] is not group[b] and (both := self._joined([group[a], group[b]])):
                parts = group[a], group[b]
                group = {choice: both if now in parts else now for choice, now in group.items()}
        return list(dict.fromkeys(group.values()))

    def _joined(self, fragments: Sequence[Choice]) -> Choice | None:
        members = [blob for choice in fragments for blob in choice.patch.members]
        patch = Patch(self.blobs, members, [loop for choice in fragments for loop in choice.patch.loops])
        largest = max(fragments, key=lambda choice: len(choice.patch.across)).chosen
        option = patch.weigh(largest.fits[0]) if len(largest.fits) == 1 else None
        if not (option and option.exact):
            option = patch.options[0] if patch.may_be_one() and patch.options else None
        if option and option.exact and option.cost < sum(choice.chosen.cost for choice in fragments) - 1:
            apart = [part for choice in fragments for part in choice.apart or [choice]]
            return Choice(patch, [option], option, apart)
        return None


def choose(patch: Patch) -> Choice:
    options = list(patch.options)
    if patch.open_holes:
        outline = patch.as_outline(options[0]) if options else None
        # Where the background shows through a fill, a shape of the background's colour must be painted over it.
        painted_over = all(hole.across.min() >= 0 or hole.area > -4 for hole in patch.open_holes)
        price = OPENING_PRICE * len(patch.open_holes)
        options = [replace(option, cost=option.cost + price) for option in options if painted_over]
        options = sorted([*options, *filter(None, [outline])], key=lambda option: option.cost)
    elif (
        options
        and (outline := patch.as_outline(options[0]))
        and outline.line_width < 1 + BORDER_SHARE * patch.targets.size
    ):
        options = [outline]
    best = options[0] if options else None
    if not (best and best.exact and best.cost < 9 and not len(best.hidden)):
        named = best is not None and best.exact and best.fits[0].price < 7
        options.append(replace(patch.free, cost=max(patch.free.cost, best.cost + 1)) if best and named else patch.free)
        one_will_do = best and (best.line_width or (named and best.cost < 14))
        if not one_will_do and (union := union_option(patch, min(option.cost for option in options))):
            options.append(union)
    options.sort(key=lambda option: option.cost)
    return Choice(patch, options, options[0])


def _covers(choice: Choice) -> set[int]:
    across = choice.patch.across[choice.patch.targets.may_hide]
    return set(distinct(across[across >= 0]).tolist())


def settle(choices: Iterable[Choice]) -> list[Choice]:
    """Change readings, the greatest gain first, until no two neighbours each claim to be under the other."""
    settled = list(choices)
    for _ in range(8):
        holder = {blob.index: choice for choice in settled for blob in choice.patch.members}
        gains = [(gain, k) for k, choice in enumerate(settled) if (gain := _best_change(choice, holder)[0]) > 0]
        if not gains:
            break
        for _, k in sorted(gains, reverse=True):
            choice = settled[k]
            gain, option = _best_change(choice, holder)
            if gain > 0 and option:
                choice.chosen = option
            elif gain > 0:
                holder.update({blob.index: part for part in choice.apart for blob in part.patch.members})
                settled += choice.apart
        settled = [choice for choice in settled if holder[choice.patch.members[0].index] is choice]
    return settled


def _best_change(choice: Choice, holder: dict[int, Choice]) -> tuple[float, Option | None]:
    """The gain from the best other reading, and that reading; None for taking joined fragments apart."""
    if not len(choice.chosen.hidden):
        return 0.0, None

    def total(part: Choice, option: Option) -> float:
        return option.cost + UNOWNED_PRICE * _unowned(part.patch, option, holder)

    now = total(choice, choice.chosen)
    if now == choice.chosen.cost:
        return 0.0, None
    if choice.apart:
        return now - sum(min(total(part, option) for option in part.options) for part in choice.apart), None
    best = min(choice.options, key=lambda option: total(choice, option))
    return now - total(choice, best), best


def _unowned(patch: Patch, option: Option, holder: dict[int, Choice]) -> int:
    count = 0
    across = patch.across[option.hidden]
    for index in distinct(across).tolist():
        other = holder.get(index)
        if other is None or other.patch.layer == patch.layer:
            continue
        mine = patch.targets.points[option.hidden[across == index]]
        if other.patch.members[0] is patch.members[0].parent:
            count += len(mine)
        elif len(other.chosen.hidden):
            count += _near(mine, other.patch.targets.points[other.chosen.hidden])
    return count if count > 3 else 0


def _near(points: Array, others: Array) -> int:
    few = thinned(points, 100)
    return round(float((np.abs(few[:, None] - others).min(axis=1) < 1.2).mean()) * len(points))
