"""Every kind keeps the same things in modules of the same names."""

from importlib.util import find_spec

import pytest

from derender.kinds.registry import FALLBACK, READ_KINDS, load_kind


@pytest.mark.parametrize("name", READ_KINDS)
def test_a_kind_has_the_usual_modules(name):
    rooms = ["kind", "structure", "formats", "compare", "claims", "reasoning"]
    if name != FALLBACK:  # The scene is read and verified by `vision`.
        rooms += ["read", "verify", "hints", "edits", "editing"]
    assert [room for room in rooms if not find_spec(f"derender.kinds.{name}.{room}")] == []
    assert load_kind(name).structure.__module__ == f"derender.kinds.{name}.structure"
