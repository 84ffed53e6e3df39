"""Opening a source as the pictures of its figures."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from derender.pipeline.hints import Hints
from derender.scene.base import Problem
from derender.sources.inputs import Source, open_source
from derender.sources.pages import ALL_PAGES, PageCrop, Pages
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.sources.layout import PageView
    from derender.sources.panels import Region


# Why a part of a document is passed over. Any other reason is a fault of the file, and the part has `failed`.
DECLINED = ("logo", "hidden", "covered", "native_chart", "linked_picture", "metafile")


@dataclass(frozen=True)
class Selection:
    """Which figures of a source are wanted, and what is needed to find them."""

    hints: Hints = field(default_factory=Hints)
    ocr_model: Path | None = None
    pages: Pages = ALL_PAGES
    figure: int | None = None  # only the one with this number, on each page
    panel: str | None = None

    def picks(self, figure: int | None, panel: str | None, part: int | None = None) -> bool:
        return self.figure in (None, figure or 1) and self.picks_panel(panel, part)

    def picks_panel(self, panel: str | None, part: int | None = None) -> bool:
        """A letter picks all its parts, and "b.2" the second."""
        return self.panel is None or self.panel.casefold() in ((panel or "").casefold(), f"{panel}.{part}".casefold())


def open_figures(source: Source, options: Selection, sha256: str = "") -> Iterator[Picture]:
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


def _find_figures(options: Selection, page: PageView) -> list[Region]:
    from derender.vision.segment.page import find_figures

    return find_figures(page, options.ocr_model)


def is_incidental(problem: Problem | None) -> bool:
    """Whether it says that this is none of its document's figures."""
    return problem is not None and problem.code in ("logo", "hidden")
