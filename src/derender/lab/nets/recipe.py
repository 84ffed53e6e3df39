"""What the trainer needs to know of a network."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from derender.scene.base import Array

if TYPE_CHECKING:
    from torch import Tensor, nn

# The module whose RECIPE makes each network.
NETWORKS = {
    "layout": "derender.lab.nets.layout",
    "markers": "derender.lab.nets.markers",
    "columns": "derender.lab.nets.columns",
    "panels": "derender.lab.nets.panels",
    "diagram": "derender.lab.nets.diagram",
    "drawn": "derender.lab.nets.drawn",
    "thumbnail": "derender.lab.nets.thumbnail",
    "text": "derender.lab.nets.text",
    "chess": "derender.lab.nets.chess",
    "molecules": "derender.lab.nets.molecules",
}


@dataclass(frozen=True)
class Recipe:
    """`batch` takes a seed and a count, and gives the input, (N, C, H, W), and then the targets.

    `losses` and `scores` take the network's outputs and those targets. The losses are added up.
    """

    weights: Path
    outputs: tuple[str, ...]
    network: Callable[[], nn.Module]
    batch: Callable[[str, int], Sequence[Array]]
    losses: Callable[[Sequence[Tensor], Sequence[Tensor]], Mapping[str, Tensor]]
    scores: Callable[[Sequence[Tensor], Sequence[Tensor]], Mapping[str, float]]
    materials: Callable[[], Sequence[str]] = tuple  # what else the result depends on, such as fonts
    quantised: bool = False  # whether readers run it in 8-bit integers


def load_recipe(name: str) -> Recipe:
    recipe: Recipe = import_module(NETWORKS[name]).RECIPE
    return recipe
