import re
from graphlib import TopologicalSorter
from typing import get_args

import pytest

from derender.apps.web.api import STATIC
from derender.apps.web.wording import for_people
from derender.kinds.graph.structure import Mark, NodeShape, Notation
from derender.pipeline.edits import AnyEdit


def test_the_scripts_import_each_other_in_no_cycle_and_all_are_used():
    imports = {
        path: {(path.parent / name).resolve() for name in re.findall(r'from "(\.[^"]+)"', path.read_text("utf-8"))}
        for path in STATIC.resolve().rglob("*.js")
    }
    assert set(TopologicalSorter(imports).static_order()) == imports.keys()
    assert [path.name for path in imports.keys() - set().union(*imports.values())] == ["main.js"]


def test_the_page_has_words_for_every_edit_and_offers_all_that_a_graph_can_have():
    edits = [edit.model_fields["do"].default for edit in get_args(get_args(AnyEdit)[0])]
    for script, names in (("work/wording.js", edits), ("kinds/graph.js", get_args(Mark | NodeShape | Notation))):
        names = {word for name in names for word in get_args(name) or [name]}
        assert names <= set(re.findall(r"\w+", (STATIC / script).read_text("utf-8")))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Some writing in row 2 could not be read. Hint `table.texts`.", "Some writing in row 2 could not be read."),
        ("The axis is unread. Give two of its ticks with --tick.", "The axis is unread."),
        ('The text "A. hint" is doubtful.', 'The text "A. hint" is doubtful.'),
        (
            'The text "in row 1, column 1" in row 0, column 9 is odd.',
            'The text "in row 1, column 1" in row 1, column 10 is odd.',
        ),
        ("Nothing gives LengthOf(Line(A, B)).", "Nothing gives AB."),
    ],
)
def test_problems_are_told_without_hints_flags_or_logic_forms(message, shown):
    assert for_people(message) == shown
