"""Finding the picture that a saved reading was made from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derender.pipeline.base import BaseReading
from derender.pipeline.framing import turned_to
from derender.pipeline.hints import Hints
from derender.pipeline.opening import Selection, open_figures
from derender.pipeline.outputs import to_png
from derender.pipeline.views import as_shown
from derender.scene.boxes import area, common
from derender.sources.inputs import Source, name_of, open_source
from derender.sources.limits import InputError
from derender.sources.pages import POINTS_PER_INCH, PageCrop, Pages
from derender.sources.picture import Picture


class Originals:
    """Finds the pictures that saved readings were made from: at `named`, or else where each reading says."""

    def __init__(self, named: Source | None, near: Path) -> None:
        self._named, self._near = named, near
        # The file that is open and its last picture, so that its figures in order cost one pass.
        self._path: Path | None = None
        self._last: Picture | None = None
        self._rest: Iterator[Picture] = iter(())

    def path(self, reading: BaseReading) -> Path | None:
        if self._named is not None:
            return Path(name_of(self._named))
        source = Path(reading.source)
        places = (source, self._near / source, self._near / source.name) if reading.sha256 else ()
        return next((place for place in places if place.is_file()), None)

    def open(self, reading: BaseReading) -> Picture:
        """A picture that the user names may have been saved again, so only its size must agree."""
        path, place = self.path(reading), _place(reading)
        if path is None:
            raise InputError("missing", "Its picture is not to be found. Name it with --picture.", reading.source)
        picture, self._last = self._last if path == self._path else None, None
        source = path if self._named is None else self._named
        if reading.page and reading.dpi and not reading.figure:  # A crop in points, which is no figure of the page.
            picture, self._rest = None, _cropped(source, reading, reading.dpi)
        elif picture is None or place < _place(picture) or bool(picture.figure) != bool(reading.figure):
            # A crop keeps a scan whole, as it was if its reading is no figure within it.
            hints = Hints() if reading.figure else Hints(crop=(0, 0, 1, 1))
            picture, self._rest = None, open_figures(source, Selection(hints, pages=Pages.of(f"{place[0]}-")))
        if picture is None or place != _place(picture):
            picture = next((one for one in self._rest if _place(one) >= place), None)
        if reading.page and reading.dpi and reading.figure and not _holds(picture, reading):
            # Another release found the page's figures otherwise.
            picture = replace(next(_cropped(source, reading, reading.dpi)), figure=reading.figure)
            self._rest = open_figures(source, Selection(pages=Pages.of(f"{place[0]}-")))
        if picture is None or _place(picture) != place or (reading.sha256 and picture.size != reading.size):
            raise InputError("other_picture", "This is not the picture that was read: its size differs.", str(path))
        if self._named is None and picture.sha256 != reading.sha256:
            reason = "The picture has changed since it was read. To use it all the same, name it with --picture."
            raise InputError("other_picture", reason, str(path))
        self._path, self._last = path, picture
        return as_shown(reading, picture)

    def png(self, reading: BaseReading) -> bytes:
        """Level and opaque, as it was read."""
        return to_png(turned_to(self.open(reading), reading.turn).pixels)


def _cropped(source: Source, reading: BaseReading, dpi: float) -> Iterator[Picture]:
    x0, y0, x1, y1 = (edge * POINTS_PER_INCH / dpi for edge in reading.box)
    return open_source(source, Pages.of(reading.page), part=PageCrop((x0, y0, x1, y1), dpi))


def _holds(picture: Picture | None, reading: BaseReading) -> bool:
    if picture is None or (_place(picture), picture.size) != (_place(reading), reading.size):
        return False
    return area(common(picture.box or reading.box, reading.box)) > 0.98 * area(reading.box)


def _place(part: BaseReading | Picture) -> tuple[int, int]:
    return part.page or 1, part.figure or 1
