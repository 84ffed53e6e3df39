"""One source to its readings: find its figures, and the panels of each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from derender.kinds.base import Finding
from derender.kinds.chart.structure import Chart
from derender.kinds.registry import FALLBACK, load_kind
from derender.pipeline.correcting import with_corrections
from derender.pipeline.crop import cut
from derender.pipeline.embedded import read_embedded
from derender.pipeline.formats import figure_of
from derender.pipeline.reader import Attempt, Options, failure, fault
from derender.pipeline.reading import Reading
from derender.pipeline.stray_hints import reporting, without_strays
from derender.scene.boxes import bounds, centre, gap_to, moved
from derender.scene.deskew import Deskew
from derender.scene.transform import shifted
from derender.sources.inputs import Source, name_of, open_source
from derender.sources.limits import InputError
from derender.sources.pages import PageCrop
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.vision.documents.panels import Panel

PLOTTED = "chart"  # the kind whose panels are told apart even with no letters
SEVERAL = frozenset({"several_plots", "doubtful_axis", "uneven_axis", "unread_axis", "repeated_label", "twin_axes"})
FEWEST_NUMBERS = 4  # among the texts of two plots


def open_figures(source: Source, options: Options, sha256: str = "") -> Iterator[Picture]:
    """Every way in opens a source by this. Raises InputError.

    A crop says where the figure is, so a scan is then not searched.
    """
    hints = options.hints
    for picture in open_source(source, options.pages, sha256, hints.crop_points and PageCrop(hints.crop_points)):
        figures = [picture]
        if picture.scanned and not hints.crops:
            from derender.vision.documents.scans import figures_in_scan

            figures = figures_in_scan(picture, options.ocr_model)
        yield from (
            one for one in figures if options.figure in (None, one.figure or 1) or (one.scanned and hints.crops)
        )


def read_source(source: Source, options: Options, sha256: str = "") -> Iterator[Reading]:
    """A reading for each figure. A source that cannot be used gives a `failed` one, and never an exception.

    With the file's `sha256`, this is one of several calls for its pages, and may give nothing.
    """
    found = bool(sha256)
    try:
        for picture in open_figures(source, options, sha256):
            readings = read_figure(picture, options)
            found = found or bool(readings)
            yield from readings
    except InputError as error:
        yield failure(source, error.problem)
    except TypeError:
        raise
    except Exception as error:  # A fault of ours on one file must not end a batch.
        yield failure(source, fault(error))
    else:
        yield from [] if found else [no_figures(source, options)]


def none_found(source: Source, options: Options) -> InputError:
    wanted = ", ".join(f"{name} {value}" for name in ("figure", "panel") if (value := getattr(options, name)))
    reason = f"There is no {wanted}." if wanted else "No figure was found in the document."
    if options.panel and not options.figure:
        reason += " Drawings that stand apart with no common caption are figures, and are picked by number."
    return InputError("no_figures", reason, name_of(source))


def no_figures(source: Source, options: Options) -> Reading:
    problem = none_found(source, options).problem
    return Reading(source=name_of(source), status="declined", problems=(problem,))


def read_figure(picture: Picture, options: Options) -> list[Reading]:
    """One reading, or one for each panel that is wanted. Raises InputError if the hints do not suit the picture."""
    hints, strays = without_strays(options.hints, picture)
    if taken := read_embedded(picture, replace(options, hints=hints)):
        readings = [taken]
    else:
        whole = Attempt(picture, replace(options, hints=hints))
        readings = (_may_have_panels(whole.reading, options) and _read_panels(whole)) or [whole.finished()]
    readings = [reporting(_captioned(one), strays) for one in readings if options.picks_panel(one.panel)]
    return with_corrections(readings, picture, options)


def _captioned(reading: Reading) -> Reading:
    if not reading.kind:
        return reading
    return _with_finding(reading, load_kind(reading.kind).captioned(_finding(reading), reading.caption, reading.panel))


def _finding(reading: Reading) -> Finding[Any]:
    return Finding(figure_of(reading), reading.explained, reading.problems)


def _with_finding(reading: Reading, found: Finding[Any]) -> Reading:
    status = reading.status if found.problems == reading.problems else "partial" if found.problems else "checked"
    update = {"structure": found.figure.structure, "problems": found.problems, "status": status}
    return reading.model_copy(update=update)


def _may_have_panels(whole: Reading, options: Options) -> bool:
    """A crop, an axis or another kind among the hints says that the user means one figure."""
    hints, words = options.hints, [text.text for text in whole.scene.texts]
    if hints.crops or hints.kind not in (None, PLOTTED) or (hints.chart and hints.chart.axes):
        return False
    numbers = sum(bool(re.search(r"\d", word)) for word in words)
    if whole.kind == PLOTTED and SEVERAL.isdisjoint(problem.code for problem in whole.problems):
        numbers = 0  # the layout network saw one plot, and its axes hold together
    lettered = any(re.search(r"(^|\()[AaBb]\)", word) for word in words)
    return lettered or (whole.kind in (PLOTTED, FALLBACK) and numbers >= FEWEST_NUMBERS)


def _read_panels(whole: Attempt) -> list[Reading]:
    """None, unless they are lettered or are plainly several plots."""
    from derender.vision.documents.panels import find_panels, picture_of

    part, (x, y, _, _) = cut(whole.picture, None)
    panels = find_panels(part.pixels, shifted(whole.reading.scene, -x, -y).texts)
    lettered, as_one = any(panel.bracketed for panel in panels), _reads_as_one(whole.reading, panels, complex(x, y))
    if not panels or (as_one and not lettered and whole.reading.status == "checked"):
        return []
    attempts: list[Attempt] = []
    for number, panel in enumerate(panels, 1):
        picture = _on_page(picture_of(panel, part), whole.picture, x, y)
        attempts.append(Attempt(picture, _for_panel(whole.options, number, panel, complex(x, y))))
        others = sum(not _is_plot(attempt.reading) for attempt in attempts)
        if not lettered and others > (0 if as_one else len(panels) - 2 + bool(panel.letter)):
            return []
    _share(attempts)
    to_file = Deskew(whole.picture.turn, whole.picture.size, undo=True)
    return [
        attempt.finished().model_copy(
            update={"panel": panel.letter or str(k), "box": to_file.box(moved(panel.box, complex(x, y)))}
        )
        for k, (attempt, panel) in enumerate(zip(attempts, panels, strict=True), 1)
    ]


def _for_panel(options: Options, number: int, panel: Panel, corner: complex) -> Options:
    own = bounds(moved(window, by + corner) for window, by in [(panel.box, 0j), *panel.borrowed])
    hints = options.hints.model_copy(update={"chart": options.hints.chart and options.hints.chart.within(own)})
    return replace(options, hints=hints, debug=options.debug and options.debug / f"panel-{number}")


def _is_plot(reading: Reading) -> bool:
    """One bar, or one stack or group, cut from a chart is none."""
    chart = reading.structure
    return isinstance(chart, Chart) and any(len(series.points) > 1 for series in chart.series)


def _reads_as_one(whole: Reading, panels: Sequence[Panel], corner: complex) -> bool:
    """Whether one plot's marks span all these drawings, as bars with no axis line under them do."""
    if whole.kind != PLOTTED or not whole.scene.shapes or any(p.code == "several_plots" for p in whole.problems):
        return False
    marks = bounds(shape.box for shape in whole.scene.shapes)
    return not any(gap_to(marks, centre(panel.body) + corner) for panel in panels)


def _on_page(part: Picture, page: Picture, x: float, y: float) -> Picture:
    pixels, (width, height), corner = page.pixels.copy(), part.size, complex(x, y)
    pixels[round(y) : round(y) + height, round(x) : round(x) + width] = part.pixels
    box, vector = part.box and moved(part.box, corner), part.vector and part.vector.moved(corner)
    return replace(page, pixels=pixels, box=box, vector=vector)


def _share(attempts: Sequence[Attempt]) -> None:
    for kind in {attempt.reading.kind for attempt in attempts if attempt.reading.kind}:
        own = [attempt for attempt in attempts if attempt.reading.kind == kind]
        findings = [_finding(attempt.reading) for attempt in own]
        for attempt, found in zip(own, load_kind(kind).together(findings), strict=True):
            attempt.reading = _with_finding(attempt.reading, found)
