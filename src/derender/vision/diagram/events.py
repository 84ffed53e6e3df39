"""BPMN's boundary events: circles on a task's border, which the map of nodes runs together with the task."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.vision.diagram.badges import circles_of
from derender.vision.diagram.bodies import ROUND, Body, surely
from derender.vision.diagram.classes import SYMBOLS
from derender.vision.diagram.maps import Maps, likeliest
from derender.vision.diagram.solids import WAYS
from derender.vision.fit.geometry import convex_hull, resample

EVENT_EM = (0.7, 2.2)  # the radius of an event
BULGE = 0.993  # the solidity under which something may stand out from a box
OUTLINE_PX = 1.0  # from the outline of a body to the middle of its stroke


def with_boundary_events(bodies: list[Body], maps: Maps, em: float) -> list[Body]:
    """All the events of a diagram have one size, so those that stand free give the radius to look for."""
    events = [body for body in bodies if body.shape in ROUND and EVENT_EM[0] < body.area.width / 2 / em < EVENT_EM[1]]
    tasks = [body for body in bodies if body.shape in ("rounded", "rectangle") and body.solidity < BULGE]
    if len(events) < 2 or not tasks:
        return bodies
    radius = float(np.median([body.area.width for body in events])) / 2
    for centre in circles_of(radius - OUTLINE_PX, maps):
        host = next((task for task in tasks if -1.5 * radius < task.beyond(centre) < 0), None)
        if host is None or any(event.beyond(centre) < radius / 2 for event in events):
            continue
        border = resample(np.append(host.outline, host.outline[0]), 2)[0]
        rest = border[np.abs(border - centre) > 1.5 * radius]
        if len(rest) > len(border) / 2:
            task = replace(host, outline=convex_hull(rest))
            symbol = likeliest(maps.probabilities(SYMBOLS, centre + radius / 3 * WAYS))
            events.append(Body(centre + radius * WAYS, surely("double_circle"), symbol, 1))
            tasks = [task if one is host else one for one in tasks]
            bodies = [*(task if one is host else one for one in bodies), events[-1]]
    return bodies
