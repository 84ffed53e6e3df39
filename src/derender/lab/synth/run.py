"""A run of a recipe: attempts are shared out to a pool, and kept in order until there are enough."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from derender.lab.synth.folder import Folder, Manifest
from derender.lab.synth.recipe import Attempt, Dropped, Sample, Settings, load_recipe, seed_of
from derender.pipeline.pools import Pool, in_order
from derender.sources.limits import InputError

if TYPE_CHECKING:
    from derender.reason.models.model import Model

Maker = Callable[[Attempt, Settings], Sample | Dropped]

MOST_DROPS_IN_A_ROW = 100  # after which the recipe is taken to have nothing more to give


@dataclass(frozen=True)
class Run:
    recipe: str
    seed: int
    settings: Settings  # as the recipe prepared them
    model: Model | None = None

    def open(self, path: Path, resume: bool) -> Folder:
        recipe = load_recipe(self.recipe)
        manifest = Manifest(
            recipe=self.recipe,
            recipe_version=recipe.version,
            seed=self.seed,
            settings=self.settings.model_dump(mode="json"),
            model=self.model.name if self.model else "",
            columns=recipe.columns,
        )
        return Folder(path, manifest, recipe.copies(self.settings), resume)

    def fill(self, folder: Folder, count: int, pool: Pool) -> Iterator[None]:
        """Yields once for each sample that is added. No attempt is started that may not be needed."""
        recipe, in_a_row = load_recipe(self.recipe), 0
        most = recipe.most_attempts(self.settings)
        while numbers := range(folder.attempts, min(folder.attempts + count - folder.kept, most or sys.maxsize)):
            attempts = (Attempt(number, seed_of(self.recipe, self.seed, number), self.model) for number in numbers)
            started = ((None, pool.submit(partial(_make, recipe.make, one, self.settings))) for one in attempts)
            for _, done in in_order(started, pool):
                dropped = folder.add(Dropped(done.lost.code, done.lost.message) if done.lost else done.results[0])
                in_a_row = in_a_row + 1 if dropped else 0
                if not dropped:
                    yield
                elif not most and in_a_row >= MOST_DROPS_IN_A_ROW:
                    last = f"the last by the filter {dropped.filter}. {dropped.reason}".strip()
                    raise InputError("exhausted", f"{in_a_row} attempts in a row were dropped, {last}")


def _make(make: Maker, attempt: Attempt, settings: Settings) -> Iterator[Sample | Dropped]:
    yield make(attempt, settings)
