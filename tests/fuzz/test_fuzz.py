import json
import math
from random import Random

import pytest
from fuzz.mutations import mutated
from fuzz.seeds import EDITS
from fuzz.targets import TARGETS, Target, corrected

from derender.kinds.geometry.forms import parse_form
from derender.kinds.registry import all_kinds

TRIES, LONGEST = 12, 4000


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_takes_its_seeds_and_takes_or_clearly_refuses_their_mutations(name):
    target, rng = TARGETS[name], Random(name)
    assert all(map(target.accepts, target.seeds))
    for _ in range(TRIES):
        target.accepts(mutated(rng, rng.choice(target.seeds), target.seeds, LONGEST))


def test_only_an_error_that_we_worded_is_a_refusal():
    assert not Target(parse_form, []).accepts("(")
    with pytest.raises(ValueError, match="domain"):
        Target(lambda text: math.sqrt(float(text)), []).accepts("-1")


@pytest.mark.parametrize("name", EDITS)
def test_the_seeds_of_edits_are_all_applied(name):
    assert [corrected(name, json.dumps({"edits": edits})).unused for edits in EDITS[name]] == [{}] * len(EDITS[name])


def test_every_edit_has_a_seed():
    seeded = {edit["do"] for lists in EDITS.values() for edits in lists for edit in edits}
    assert {edit.model_fields["do"].default for kind in all_kinds() for edit in kind.edits} <= seeded
