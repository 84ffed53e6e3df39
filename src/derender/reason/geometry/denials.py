"""Clauses that deny what the solver takes from a drawing: that things touch, meet or are in line."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import combinations

from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.question import Question

_NOT = r"(?:no[nt]?|nor|none|neither|never|cannot|' t|without|fails?|almost|nearly|whether)"
_INCIDENT = (
    r"(?:tangen\w+|touch\w*|contact|intersect\w*|common|shar(?:e[ds]?|ing)|collinear|on|through|pass\w*|"
    r"diameter|center|inscribed|circumscribe[ds]|cyclic)"
)
_DENIAL = re.compile(rf"(?<!\w){_NOT} (?:.* )?{_INCIDENT}\b")
_APART = re.compile(r"\b(?:apart|disjoint|separat\w+|gaps?|clearance|overlap\w*|miss(?:es)?)\b")


def with_denials(question: Question, diagram: Geometry) -> Question:
    """An unread clause that may deny the drawing is an obstacle, since to leave it out is to answer as drawn."""
    touching = any(len(set(a.points) & set(b.points)) == 1 for a, b in combinations(diagram.circles, 2))
    denials = [said for said in question.unread if _DENIAL.search(said) or (touching and _APART.search(said))]
    return replace(question, obstacles=list(dict.fromkeys([*question.obstacles, *denials])))
