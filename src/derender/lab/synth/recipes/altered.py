"""Socratic Chart's two tests, applied to charts that somebody else drew."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from PIL import Image
from pydantic import Field

from derender.kinds.chart.structure import Chart
from derender.lab.bench.sets.table import open_set
from derender.lab.cases import Case
from derender.lab.generate.chart.erasing import erased, printed_values
from derender.lab.generate.chart.page import save
from derender.lab.synth.recipe import Attempt, Dropped, Recipe, Sample
from derender.lab.synth.recipes.charts import Alterations
from derender.pipeline.api import read
from derender.sources.inputs import open_source
from derender.sources.limits import InputError

if TYPE_CHECKING:
    from derender.reason.models.model import Model

ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")


class AlteredSettings(Alterations):
    source: str = Field(default="", description="A folder of pictures, or a set that `derender bench` opens.")
    layout: str = Field(default="", description="The public set that it is, such as chartqa.")
    split: str = Field(default="", description="By default, the one that is usually scored.")
    partial: bool = Field(
        default=False, description="Whether to keep a chart whose labels may not all have been found."
    )


@lru_cache(1)
def _opened(source: str, layout: str, split: str) -> tuple[Path, list[Case], TemporaryDirectory[str]]:
    """Once in a process. Pictures that a set keeps in tables are unpacked to a folder that lasts as long as this."""
    folder, work = Path(source), TemporaryDirectory()
    if layout or (folder / "cases.jsonl").is_file():
        return *open_set(source, layout or None, split or None, Path(work.name))[:2], work
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.suffix.lower() in ENDINGS)
    return folder, [Case(id=name, image=name, extra={"unlabelled": True}) for name in names], work


class Altered(Recipe[AlteredSettings]):
    summary = "Your own charts, stretched or with their printed values removed."
    columns = ("original", "removed")
    settings = AlteredSettings

    def prepare(self, settings: AlteredSettings, model: Model | None) -> AlteredSettings:
        if not settings.source or not Path(settings.source).is_dir():
            raise ValueError(f"--set source= must name a folder of charts, and {settings.source!r} is none.")
        if settings.stretch == 1 and not settings.remove_labels:
            raise ValueError("Nothing would change. Give --set remove_labels=true, --set stretch=1.4, or both.")
        settings = settings.model_copy(update={"source": str(Path(settings.source).resolve())})
        if not self.most_attempts(settings):
            raise ValueError(f"There are no pictures in {settings.source}.")
        return settings

    def most_attempts(self, settings: AlteredSettings) -> int:
        return len(_opened(settings.source, settings.layout, settings.split)[1])

    def make(self, attempt: Attempt, settings: AlteredSettings) -> Sample | Dropped:
        folder, cases, _ = _opened(settings.source, settings.layout, settings.split)
        case, labels = cases[attempt.number], []
        try:
            pixels = next(open_source(folder / case.image)).pixels
            reading = read(pixels, kind="chart") if settings.remove_labels else None
        except InputError as error:
            return Dropped("unreadable", f"{case.image}: {error}", case.group)
        if reading:
            if not isinstance(reading.structure, Chart) or not (reading.status == "checked" or settings.partial):
                return Dropped("unchecked", f"{case.image} was read as {reading.status}.", case.group)
            labels = printed_values(reading.structure, reading.scene)
            pixels = erased(pixels, labels)
        picture = save(Image.fromarray(pixels), settings.aspect(attempt), None)
        questions = tuple(one.model_copy(update={"images": (), "tags": case.tags | one.tags}) for one in case.questions)
        # Any other kind's truth holds places, which stretching moves.
        truth = case.structure if case.kind == "chart" else None
        texts = {"original": case.id, "removed": "\n".join(label.text for label in labels)}
        return Sample(picture, "chart" if truth else None, truth, questions, case.group, texts)


RECIPE = Altered()
