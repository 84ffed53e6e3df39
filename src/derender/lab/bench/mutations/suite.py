"""Reading a picture, and verifying each mutation of the reading if that is `checked`."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from derender.kinds.base import Finding
from derender.kinds.registry import load_kind
from derender.lab.bench.mutations import chart, molecule, others
from derender.lab.bench.mutations.changes import Unsuited
from derender.sources.inputs import Source, open_source
from derender.vision.evidence import Evidence

MUTATIONS = others.MUTATIONS | {"chart": chart.MUTATIONS, "molecule": molecule.MUTATIONS}


class Trial(NamedTuple):
    mutation: str
    caught: bool


def trials(kind_name: str, source: Source, seed: str) -> Iterator[Trial]:
    """None, unless the picture is read as the kind, with no problem."""
    kind, evidence = load_kind(kind_name), Evidence(next(iter(open_source(source))))
    found = kind.read(evidence, None)
    if not isinstance(found, Finding) or found.problems or kind.verify(found.figure, evidence).problems:
        return
    for mutate in MUTATIONS[kind_name]:
        try:
            figure = mutate(found.figure, Random(f"{seed} {mutate.__name__}"))
        except Unsuited:
            continue
        yield Trial(mutate.__name__, bool(kind.verify(figure, evidence).problems))
