"""The diagram network again, for a run that has what people draw in half of its pictures."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derender.lab.generate.graph.examples import WITH_DRAWN, parser_batch
from derender.lab.nets import diagram
from derender.vision.diagram.maps import DRAWN_WEIGHTS

RECIPE = replace(diagram.RECIPE, weights=DRAWN_WEIGHTS, batch=partial(parser_batch, shares=WITH_DRAWN))
