"""Proposed marks drawn again, so that the reader can choose between proposals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from derender.kinds.chart.marks.model import Trace
from derender.kinds.chart.painting import painted
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import grow


@dataclass(frozen=True, eq=False)
class Redraw:
    plot: Plot
    traces: Sequence[Trace]
    upright: bool

    @cached_property
    def covered(self) -> Array:
        """With the slack of an outline, a soft edge and JPEG's ringing."""
        return grow(
            painted(self.traces, self.upright, self.plot.inked.shape, self.plot.size),
            1 + round(self.plot.page.quality.blur + 0.05 * self.plot.size + min(1, self.plot.noise / 12)),
        )

    @cached_property
    def missed(self) -> Array:
        return np.asarray(self.plot.inked & ~self.covered)

    @cached_property
    def phantom(self) -> Array:
        firm = painted(self.traces, self.upright, self.plot.inked.shape, self.plot.size, self.plot.background)
        return np.asarray(firm & self.plot.bare)
