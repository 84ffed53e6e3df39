"""The kind `chart`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Kind, Review, once
from derender.kinds.chart.doubts import touched
from derender.kinds.chart.edits import EDITS
from derender.kinds.chart.formats import FORMATS, describe
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.structure import Chart
from derender.scene.base import Array, Box, Problem
from derender.sources.panels import Panel

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from derender.kinds.chart.detect.maps import Maps
    from derender.kinds.chart.page import Page
    from derender.kinds.chart.read import Outcome
    from derender.kinds.chart.truth import Truth
    from derender.sources.picture import Picture
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

CLOSER = "chart, closer"  # under which the evidence keeps a second look


class ChartKind(Kind[Chart, ChartHints, "Truth"]):
    name = "chart"
    markdown = True
    upright = True
    photographed = True  # a scan has as much grain, and the network tells a photograph from a chart
    structure = Chart
    hints = ChartHints
    edits = EDITS
    formats = FORMATS

    @property
    def truth(self) -> type[Truth]:
        from derender.kinds.chart.truth import Truth

        return Truth

    def likelihood(self, evidence: Evidence) -> float:
        return _unhinted(evidence).likelihood if _shows_chart(evidence) or _shows_traces(evidence) else 0.0

    def read(self, evidence: Evidence, hints: ChartHints | None) -> Finding[Chart] | Problem:
        found = (_read(evidence, hints) if hints else _unhinted(evidence)).result
        if hints and hints.draft and isinstance(found, Finding):
            from derender.kinds.chart.drafts.wording import with_draft_words

            return with_draft_words(found, hints.draft, lambda figure: self.verify(figure, evidence, hints))
        return found

    def verify(self, figure: Figure[Chart], evidence: Evidence, hints: ChartHints | None = None) -> Verdict:
        from derender.kinds.chart.read import hinted_page
        from derender.kinds.chart.verify.chart import verify_chart

        return verify_chart(figure, hinted_page(_page(evidence), hints or ChartHints()), _marks_look(evidence))

    def empty(self, evidence: Evidence) -> Figure[Chart]:
        from derender.kinds.chart.editing.empty import empty_chart

        return empty_chart(_page(evidence))

    def stages(self, evidence: Evidence) -> Iterator[tuple[str, Array]]:
        from derender.kinds.chart.stages import draw_stages

        if _shows_chart(evidence):
            yield from draw_stages(_page(evidence))
            if closer := evidence.kept.get(CLOSER):  # only if the reading took a second look
                yield from ((f"{name}-closer", drawing) for name, drawing in draw_stages(closer))

    def read_embedded(self, evidence: Evidence, hints: ChartHints | None) -> Finding[Chart]:
        from derender.kinds.chart.embedded import read_embedded

        return read_embedded(evidence.picture, hinted=hints is not None)

    def describe(self, figure: Figure[Chart]) -> str:
        return describe(figure)

    def compare(self, truth: Truth, figure: Figure[Chart]) -> dict[str, float]:
        from derender.kinds.chart.compare import compare_charts

        return compare_charts(truth, figure.structure)

    def touched(self, figure: Figure[Chart], boxes: Sequence[Box]) -> list[tuple[str, ...]]:
        return [touched(figure, box) for box in boxes]

    def parts(self, finding: Finding[Chart]) -> Sequence[Panel]:
        """The plot without its inset, and the inset."""
        inset = next((one.box for one in finding.problems if one.code == "inset"), None)
        whole = 0, 0, *finding.figure.size
        return (Panel(whole, ("chart",), erased=(inset,)), Panel(inset, ("chart",))) if inset else ()

    def together(self, findings: Sequence[Finding[Chart]], picture: Picture) -> Sequence[Finding[Chart]]:
        from derender.kinds.chart.shared import with_shared_names

        return with_shared_names(findings, picture)

    def captioned(self, finding: Finding[Chart], caption: str, panel: str | None) -> Finding[Chart]:
        from derender.kinds.chart.stats.groups import with_statistics

        return with_statistics(finding, caption, panel)

    def review(self, figure: Figure[Chart]) -> Review:
        from derender.kinds.chart.formats.review import review

        return review(figure)

    def missed(self, truth: Truth) -> dict[str, float]:
        from derender.kinds.chart.compare import compare_charts

        return compare_charts(truth, Chart(type=truth.type))


def _shows_chart(evidence: Evidence) -> bool:
    return _has_glyphs(evidence) and _first_look(evidence).shows_chart


def _shows_traces(evidence: Evidence) -> bool:
    from derender.kinds.chart.axes.scale_bars import scale_bar_axes

    seen = _has_glyphs(evidence) and _first_look(evidence).shows_traces
    return seen and scale_bar_axes(_page(evidence)) is not None


@once
def _has_glyphs(evidence: Evidence) -> bool:
    from derender.kinds.chart.detect.glyphs import has_glyphs

    return has_glyphs(evidence.picture.pixels)


@once
def _first_look(evidence: Evidence) -> Maps:
    from derender.kinds.chart.detect.maps import first_look

    return first_look(evidence.picture.pixels)


@once
def _page(evidence: Evidence) -> Page:
    from derender.kinds.chart.page import read_page

    return read_page(evidence.picture, _first_look(evidence), evidence.ocr_model, evidence.lettering.texts)


def _closer_page(evidence: Evidence) -> Page | None:
    from derender.kinds.chart.page import closer_page

    if CLOSER not in evidence.kept:
        evidence.kept[CLOSER] = closer_page(_page(evidence))
    closer: Page | None = evidence.kept[CLOSER]
    return closer


@once
def _marks_look(evidence: Evidence) -> Maps:
    from derender.kinds.chart.detect.maps import for_marks

    return for_marks(_page(evidence).pixels, _page(evidence).maps)


def _read(evidence: Evidence, hints: ChartHints) -> Outcome:
    from derender.kinds.chart.second_look import read_with_second_look

    return read_with_second_look(_page(evidence), lambda: _closer_page(evidence), hints)


@once
def _unhinted(evidence: Evidence) -> Outcome:
    return _read(evidence, ChartHints())


KIND = ChartKind()
