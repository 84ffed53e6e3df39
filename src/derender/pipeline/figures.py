"""One source to its readings: find its figures, and the panels of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from derender.kinds.registry import load_kind
from derender.pipeline.correcting import with_corrections
from derender.pipeline.embedded import read_embedded
from derender.pipeline.findings import finding_of, with_finding
from derender.pipeline.panels import read_panels
from derender.pipeline.reader import Options, failure, fault
from derender.pipeline.reading import Reading
from derender.pipeline.stray_hints import reporting, without_strays
from derender.sources.inputs import Source, name_of, open_source
from derender.sources.limits import InputError
from derender.sources.pages import ALL_PAGES, PageCrop
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.sources.layout import PageView
    from derender.sources.panels import Region


def open_figures(source: Source, options: Options, sha256: str = "") -> Iterator[Picture]:
    """Every way in opens a source by this. Raises InputError.

    A crop says where the figure is, so a scan is then not searched.
    """
    hints = options.hints
    part = PageCrop(hints.crop_points) if hints.crop_points else partial(_find_figures, options)
    for picture in open_source(source, options.pages, sha256, part):
        figures = [picture]
        if picture.scanned and not hints.crops:
            from derender.vision.segment.scans import figures_in_scan

            figures = figures_in_scan(picture, options.ocr_model)
        yield from (
            one for one in figures if options.figure in (None, one.figure or 1) or (one.scanned and hints.crops)
        )


def _find_figures(options: Options, page: PageView) -> list[Region]:
    from derender.vision.segment.page import find_figures

    return find_figures(page, options.ocr_model)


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
    where = "in the document" if options.pages == ALL_PAGES else "on the pages that were read. Others may have one"
    reason = f"There is no {wanted}." if wanted else f"No figure was found {where}."
    if options.panel and not options.figure:
        reason += " Drawings that stand far apart with no common caption are figures, and are picked by number."
    return InputError("no_figures", reason, name_of(source))


def no_figures(source: Source, options: Options) -> Reading:
    problem = none_found(source, options).problem
    return Reading(source=name_of(source), status="declined", problems=(problem,))


def read_figure(picture: Picture, options: Options) -> list[Reading]:
    """One reading, or one for each panel that is wanted. Raises InputError if the hints do not suit the picture."""
    hints, strays = without_strays(options.hints, picture)
    taken = read_embedded(picture, options := replace(options, hints=hints))
    readings = [taken][: options.picks_panel(None)] if taken else read_panels(picture, options)
    return with_corrections([reporting(_captioned(one), strays) for one in readings], picture, options)


def _captioned(reading: Reading) -> Reading:
    if not reading.kind:
        return reading
    return with_finding(reading, load_kind(reading.kind).captioned(finding_of(reading), reading.caption, reading.panel))
