"""One source to its readings: find its figures, and the panels of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derender.kinds.registry import load_kind
from derender.pipeline.correcting import with_corrections
from derender.pipeline.embedded import read_embedded
from derender.pipeline.findings import finding_of, with_finding
from derender.pipeline.opening import open_figures
from derender.pipeline.outlying_hints import reporting, without_outliers
from derender.pipeline.panels import read_panels
from derender.pipeline.reader import Options, failure, fault
from derender.pipeline.reading import Reading
from derender.sources.inputs import Source, name_of
from derender.sources.limits import InputError
from derender.sources.pages import ALL_PAGES
from derender.sources.picture import Picture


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
    hints, outliers = without_outliers(options.hints, picture)
    taken = read_embedded(picture, options := replace(options, hints=hints))
    readings = [taken][: options.picks_panel(None)] if taken else read_panels(picture, options)
    return with_corrections([reporting(_captioned(one), outliers) for one in readings], picture, options)


def _captioned(reading: Reading) -> Reading:
    if not reading.kind:
        return reading
    return with_finding(reading, load_kind(reading.kind).captioned(finding_of(reading), reading.caption, reading.panel))
