"""What a fold, a rotation or a translation says of a figure and its image.

The words give the motion. Where they do not say which point goes to which, the drawing does, as a matter of naming.
"""

from __future__ import annotations

import cmath
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise, permutations

from derender.kinds.geometry.forms import Term
from derender.reason.geometry.figures import bare, points_of
from derender.reason.geometry.layout import Corners, Unknown, corners_of, sides_of
from derender.reason.geometry.polynomial import Poly
from derender.reason.geometry.quantities import Quantities

LOOKS_MATCHED = 0.06  # of the figure's size: how far a point is drawn from the image that it is taken for
NAMED_MATCH = 0.25  # the same, where the words pair the two
KINDS = ("Folds", "Rotates", "Translates")
Pair = tuple[str, str]


def state_motion(quantities: Quantities, parts: Sequence[Term]) -> None:
    """`parts` are all that the question says of one motion. Raises Unknown."""
    kinds = {part.head for part in parts if part.head in KINDS}
    about, by = ({part.args[0] for part in parts if part.head == head} for head in ("About", "By"))
    if len(kinds) != 1 or len(about) > 1 or len(by) > 1:
        raise Unknown("there is more than one motion")
    motion = Motion(quantities, [part.args for part in parts if part.head == "Image"])
    amount = quantities.of(by.pop()).top if by else None
    place = about.pop() if about else None
    if "Folds" in kinds:
        motion.fold(quantities.figures.segment(place) if isinstance(place, Term) else None)
    elif "Rotates" in kinds:
        motion.rotate(place if isinstance(place, str) else None, amount)
    else:
        motion.translate(amount)


class Motion:
    def __init__(self, quantities: Quantities, images: Sequence[tuple[Term | str, ...]]) -> None:
        self.sheet, self.layout = quantities.sheet, quantities.layout
        self.size = max(self.layout.pixels(*two) for two in combinations(self.layout.at, 2))
        self.images = [[(one,) if isinstance(one, str) else points_of(bare(one)) for one in two] for two in images]
        for first, second in self.images:
            self.layout.require(*first)
            self.layout.require(*second)
            if len(first) != len(second) or len(first) > 6:
                raise Unknown(f"{''.join(second)} is no image of {''.join(first)}")

    def _pairs(self, misfit: Callable[[list[Pair]], float]) -> list[Pair]:
        """Each point and its image. Figures match in the order of their letters, unless the drawing belies that."""
        pairs: list[Pair] = []
        for first, second in self.images:
            orders = [list(zip(first, order, strict=True)) for order in permutations(second)]
            best = min(orders, key=misfit)
            if misfit(best) > NAMED_MATCH * self.size:
                raise Unknown(f"{''.join(second)} is not drawn as the image of {''.join(first)}")
            pairs += orders[0] if misfit(orders[0]) < misfit(best) + LOOKS_MATCHED * self.size else best
        used = {point for pair in pairs for point in pair}
        primed = [(point, f"{point}'") for point in self.layout.at if f"{point}'" in self.layout.at.keys() - used]
        return list(dict.fromkeys(pairs + [pair for pair in primed if misfit([pair]) < NAMED_MATCH * self.size]))

    def _rigid(self, pairs: Sequence[Pair]) -> None:
        """Lengths and angles are kept. Those that are stated are the ones drawn, or of a figure that is named."""
        sheet, layout, image = self.sheet, self.layout, dict(pairs)
        sides = {frozenset(side) for two in self.images for one in two if len(one) > 1 for side in sides_of(one)}

        def is_seen(a: str, b: str) -> bool:
            return all(layout.is_drawn(*two) or frozenset(two) in sides for two in ((a, b), (image[a], image[b])))

        for a, b in combinations(image, 2):
            if is_seen(a, b):
                sheet.state(sheet.length(a, b), sheet.length(image[a], image[b]))
        for a, vertex, b in (corner for three in combinations(image, 3) for corner in corners_of(three)):
            if is_seen(a, vertex) and is_seen(vertex, b):
                sheet.state(sheet.angle(a, vertex, b), sheet.angle(image[a], image[vertex], image[b]))

    def rotate(self, centre: str | None, degrees: Poly | None) -> None:
        shared = {point for first, second in self.images for point in first if point in second}
        if centre is None and len(shared) != 1:
            raise Unknown("the centre of the rotation is not named")
        self.layout.require(pivot := centre or shared.pop())
        at = {name: place - self.layout.at[pivot] for name, place in self.layout.at.items()}

        def misfit(pairs: list[Pair]) -> float:
            turn = cmath.rect(1, cmath.phase(sum(at[q] * at[p].conjugate() for p, q in pairs)))
            return max(abs(at[p] * turn - at[q]) for p, q in pairs)

        pairs = [(p, q) for p, q in self._pairs(misfit) if pivot not in (p, q)]
        if not pairs:
            raise Unknown("it is not said where the rotation takes any point")
        # The words may name the image first, but all points turn the same way.
        way = self.layout.sweep(pairs[0][0], pivot, pairs[0][1]) < 180
        pairs = [
            (p, q) if (self.layout.sweep(p, pivot, q) < 180) == way or self.layout.spread(p, pivot, q) > 170 else (q, p)
            for p, q in pairs
        ]
        if degrees is not None and degrees.constant > 180:
            degrees = 360 - degrees
        for p, q in pairs:
            self.sheet.state(self.sheet.length(pivot, p), self.sheet.length(pivot, q))
        for first, second in pairwise(
            [*([degrees] if degrees else []), *(self.sheet.angle(p, pivot, q) for p, q in pairs)]
        ):
            self.sheet.state(second, first)
        self._rigid([(pivot, pivot), *pairs])

    def translate(self, distance: Poly | None) -> None:
        at = self.layout.at

        def misfit(pairs: list[Pair]) -> float:
            return max(abs(at[q] - at[p] - at[pairs[0][1]] + at[pairs[0][0]]) for p, q in pairs)

        pairs = self._pairs(misfit)
        if not pairs or misfit(pairs) > NAMED_MATCH * self.size:
            raise Unknown("it is not said where the translation takes each point")
        for first, second in pairwise(
            [*([distance] if distance else []), *(self.sheet.length(*pair) for pair in pairs)]
        ):
            self.sheet.state(second, first)
        for (p, q), (r, s) in combinations(pairs, 2):
            for one, other in (((p, q), (r, s)), ((p, r), (q, s))):
                if not set(self.layout.join(*one)) & set(self.layout.join(*other)):
                    self.sheet.make_parallel(one, other)
        self._rigid(pairs)

    def _misfit(self, crease: Sequence[str], pairs: list[Pair]) -> float:
        at = self.layout.at
        start, way = at[crease[0]], at[crease[-1]] - at[crease[0]]
        return max(abs(start + way * ((at[p] - start) / way).conjugate() - at[q]) for p, q in pairs)

    def _flaps(self, crease: Corners) -> list[Pair]:
        """Points that are joined to one end of the crease, and are drawn as each other's mirror image."""
        layout = self.layout
        found = {
            (p, q)
            for end in crease
            for p, q in combinations([p for p in layout.at if p not in crease and layout.is_drawn(end, p)], 2)
            if self._misfit(crease, [(p, q)]) < min(LOOKS_MATCHED * self.size, 0.15 * layout.pixels(end, p))
        }
        return sorted(found)

    def fold(self, named: Pair | None) -> None:
        layout, sheet = self.layout, self.sheet
        crease = layout.join(*named) if named else self._crease()
        pairs = [(p, q) for p, q in self._pairs(lambda some: self._misfit(crease, some)) if p != q]
        used = {point for pair in pairs for point in pair}
        pairs += (
            [pair for pair in self._flaps(crease) if not set(pair) & used]
            if not pairs or not self.images or all(len(one) == 1 for one, _ in self.images)
            else []
        )
        if not pairs or any(point in crease for pair in pairs for point in pair):
            raise Unknown("it is not clear where the fold takes any point")
        pairs = [(p, q) if layout.area((crease[0], crease[-1], p)) > 0 else (q, p) for p, q in pairs]
        for p, q in pairs:
            for point in crease:
                if (
                    layout.is_drawn(point, p)
                    or layout.is_drawn(point, q)
                    or point in (named or crease[:1] + crease[-1:])
                ):
                    other = crease[0] if point != crease[0] else crease[-1]
                    sheet.state(sheet.length(point, p), sheet.length(point, q))
                    sheet.state(sheet.angle(other, point, p), sheet.angle(other, point, q))
        self._rigid([*((point, point) for point in crease), *pairs])

    def _crease(self) -> Corners:
        """The drawn line that best mirrors what is said to be folded, or else the only one with a flap."""
        said = [pair for first, second in self.images for pair in zip(first, second, strict=True)]
        said += [(point, f"{point}'") for point in self.layout.at if f"{point}'" in self.layout.at]
        if said and self.layout.drawn:
            return min(self.layout.drawn, key=lambda line: self._misfit(line, said))
        # The place that the paper has left is dashed.
        dashed = {point for ends in self.layout.diagram.dashed for point in ends}
        creases = [
            line for line in self.layout.drawn if any(not dashed or set(pair) & dashed for pair in self._flaps(line))
        ]
        if len(creases) != 1:
            raise Unknown("it is not clear which line is the crease")
        return creases[0]
