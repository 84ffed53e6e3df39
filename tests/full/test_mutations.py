"""Each kind's verifier against every mutation of generated pictures."""

from itertools import islice

import pytest

from derender.lab.bench.mutations.suite import MUTATIONS, trials
from derender.lab.generate.samples import samples_of

PICTURES = {"chart": 12, "graph": 6}


@pytest.mark.parametrize("kind", sorted(MUTATIONS))
def test_mutations_lose_checked(kind):
    samples = islice(samples_of(kind, range(3)), PICTURES.get(kind, 8))
    found = [(one.id, *trial) for one in samples for trial in trials(kind, one.picture, one.id)]
    missed = [(id, mutation) for id, mutation, caught in found if not caught]
    assert len(found) >= 3 and len(missed) <= len(found) // 50, missed
