"""All that is known about one picture. Each stage is computed on first use and kept.

Its code is imported then too, since no kind needs every stage.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derender.scene.base import Array, Problem
from derender.scene.model import Scene
from derender.sources.picture import Picture
from derender.vision.photograph import refusal

if TYPE_CHECKING:
    from derender.vision.blobs import Blob, Blobs
    from derender.vision.check import Verdict
    from derender.vision.colour.layers import Layers
    from derender.vision.diagram.diagram import Diagram
    from derender.vision.diagram.thumbnail import ThumbnailEstimate
    from derender.vision.documents.lettering import Lettering
    from derender.vision.fills.read import Fills
    from derender.vision.lattice.finder import Lattices
    from derender.vision.text.writing import Writing


class Evidence:
    def __init__(self, picture: Picture, ocr_model: Path | None = None) -> None:
        self.picture = picture
        self.ocr_model = ocr_model
        self.kept: dict[object, Any] = {}  # what the kinds have made of it

    @cached_property
    def refusal(self) -> Problem | None:
        """Why the picture is no flat drawing, if it is not. Of the other stages, only `lattices` then serves."""
        return refusal(self.picture.pixels)

    @cached_property
    def lettering(self) -> Lettering:
        """What a vector file says of its own text. Any other picture has none."""
        from derender.vision.documents.lettering import Lettering

        return Lettering(self.picture, self.ocr_model)

    @cached_property
    def lattices(self) -> Lattices:
        from derender.vision.lattice.finder import Lattices

        return Lattices(self.picture.pixels)

    @cached_property
    def thumbnail(self) -> ThumbnailEstimate:
        from derender.vision.diagram.thumbnail import classify_thumbnail

        return classify_thumbnail(self.picture.pixels)

    @cached_property
    def diagram(self) -> Diagram:
        """The picture as nodes and links. It needs none of the stages below."""
        from derender.vision.diagram.diagram import Diagram

        return Diagram.of(self.picture.pixels, self.thumbnail.em, self.ocr_model, self.lettering)

    @cached_property
    def layers(self) -> Layers:
        from derender.vision.colour.layers import split_layers

        return split_layers(self.picture.pixels, self.picture.background)

    @cached_property
    def _fills(self) -> Fills:
        from derender.vision.blobs import find_blobs
        from derender.vision.fills.read import Fills

        return Fills(find_blobs(self.layers))

    @cached_property
    def writing(self) -> Writing:
        from derender.vision.assembly.plain import plain_test
        from derender.vision.documents.lettering import with_own_text
        from derender.vision.text.writing import find_writing

        writing = find_writing(self._fills.blobs, plain_test(self._fills), self.ocr_model)
        return with_own_text(writing, self.lettering.texts) if self.lettering.texts else writing

    @property
    def blobs(self) -> Blobs:
        """The pieces of each layer, with letters cut from any shapes that they touch."""
        return self.writing.blobs

    @cached_property
    def scene(self) -> Scene:
        from derender.scene.compose import compose
        from derender.vision.assembly.scene import fit_shapes
        from derender.vision.documents.outlines import exact_shapes
        from derender.vision.fills.read import Fills
        from derender.vision.strokes.dashes import is_dash

        written = frozenset[int]().union(*self.writing.ink)
        fills = self._fills if self.blobs is self._fills.blobs else Fills(self.blobs)
        shapes = fit_shapes(fills, [blob for blob in self.blobs.all if blob.index not in written])
        if self.picture.vector:
            shapes = exact_shapes(shapes, self.picture.vector)
        dashed = [shape for shape in shapes if shape.dash]
        # A dash that turns a corner looks like an L or a 7.
        texts = [
            text
            for text, ink in zip(self.writing.texts, self.writing.ink, strict=True)
            if len(ink) != 1 or not any(is_dash(self.blobs.all[min(ink)].points, shape) for shape in dashed)
        ]
        return compose(self.layers.colour(self.layers.background), shapes, texts)

    @cached_property
    def verdict(self) -> Verdict:
        return self.judge(self.scene)

    def judge(self, scene: Scene) -> Verdict:
        """Whoever proposed the scene."""
        from derender.vision.check import Verdict, check_scene
        from derender.vision.text.unread_glyphs import stray_letters

        verdict = check_scene(scene, self.blobs, self._text_blobs(read=True), self._text_blobs(read=False))
        strays = stray_letters(scene, self.writing)
        return Verdict(verdict.explained, (*verdict.problems, *self.writing.problems, *strays))

    def _text_blobs(self, read: bool) -> list[Blob]:
        pairs = zip(self.writing.texts, self.writing.ink, strict=True)
        return [self.blobs.all[index] for text, ink in pairs if bool(text.text) == read for index in ink]

    def stages(self) -> Iterator[tuple[str, Array]]:
        """A named RGB drawing of each stage, in order."""
        from derender.vision import stages
        from derender.vision.lattice.drawing import draw_lattices

        yield "picture", self.picture.pixels
        if self.refusal is None:
            yield from stages.draw_stages(self.blobs, self.writing.ink, self.scene, self.verdict)
        yield "lattices", draw_lattices(self.lattices)
