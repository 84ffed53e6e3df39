"""Read each case, compare it with its truth, and time it beside its kind's peer."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from derender.kinds.base import Figure
from derender.kinds.registry import load_kind
from derender.lab.bench.peers import PEERS, Peer
from derender.lab.cases import Case
from derender.pipeline.base import Status
from derender.pipeline.figures import read_source
from derender.pipeline.findings import figure_of
from derender.pipeline.hints import Hints
from derender.pipeline.reader import Options
from derender.scene.base import Problem, Value

R = TypeVar("R")


class Result(Value):
    id: str
    kind: str
    group: str
    read_as: str | None
    status: Status
    problems: tuple[Problem, ...]
    scores: dict[str, float]
    cpu_s: float
    peer: str  # empty if none was run
    peer_cpu_s: float | None  # none for a picture that could not be read
    peer_scores: dict[str, float]  # empty unless the peer reads figures too

    @property
    def main(self) -> float:
        return next(iter(self.scores.values()), 0.0)


def run_cases(
    folder: Path, cases: list[Case], name_kind: bool, peers: Mapping[str, Peer | None], usual: Options | None = None
) -> Iterator[Result]:
    """Ours and the peer take turns on each picture, so that a change in the machine's load falls on both.

    `peers` holds, by kind, another peer than the kind's own, or None for no peer.
    """
    warm: set[str] = set()
    for case in cases:
        if case.kind is None or case.structure is None:
            continue
        options = replace(usual or Options(), hints=Hints(kind=case.kind if name_kind else None))
        peer = peers.get(case.kind, PEERS[load_kind(case.kind).peer.lower()])
        peer = peer if peer and peer.is_installed else None
        if case.kind not in warm:  # The first run of a kind pays for imports, on both sides.
            warm.add(case.kind)
            _run_case(folder / case.image, case, case.kind, options, peer)
        yield _run_case(folder / case.image, case, case.kind, options, peer)


def _run_case(path: Path, case: Case, name: str, options: Options, peer: Peer | None) -> Result:
    kind = load_kind(name)
    reading, seconds = _timed(lambda: next(read_source(path, options)))
    theirs, peer_s = _timed(peer.prepare(path)) if peer and reading.status != "failed" else (None, None)
    return Result(
        id=case.id,
        kind=name,
        group=case.group,
        read_as=reading.kind,
        status=reading.status,
        problems=reading.problems,
        scores=kind.compare(case.structure, figure_of(reading))
        if reading.kind == case.kind
        else kind.missed(case.structure),
        cpu_s=seconds,
        peer=peer.name if peer else "",
        peer_cpu_s=peer_s,
        peer_scores=kind.compare(case.structure, theirs) if isinstance(theirs, Figure) else {},
    )


def _timed(call: Callable[[], R]) -> tuple[R, float]:
    start = _cpu_seconds()
    result = call()
    return result, _cpu_seconds() - start


def _cpu_seconds() -> float:
    """With that of the programs that this process has run, as a peer may be."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
