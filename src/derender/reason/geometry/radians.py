"""Angles in radians. The theorems work in degrees, so such statements are rewritten."""

from __future__ import annotations

from derender.kinds.geometry.forms import PI, Term, term

_PER_DEGREE = term("Div", PI, term("Num", "180"))
_ANGLES = ("MeasureOf", "CentralAngleOf", "AngleSumOf", "InteriorAngleOf", "ExteriorAngleOf")
_FUNCTIONS = ("SinOf", "CosOf", "TanOf")
FULL_TURN = 7  # a larger number with no π beside it is in degrees


def is_angular(form: Term) -> bool:
    """Whether its only measures are angles, and not their sines or ratios."""
    if form.head in _ANGLES or form.head in _FUNCTIONS:
        return form.head in _ANGLES
    parts = [arg for arg in form.args if isinstance(arg, Term) and not all(part.is_algebra for part in arg.walk())]
    plain = form.is_algebra or form.head in ("Equals", "DifferenceOf")
    return plain and bool(parts) and all(map(is_angular, parts)) and not (form.head == "Div" and form.args[1] in parts)


def gives_radians(form: Term) -> bool:
    return form.head == "Equals" and is_angular(form) and PI in form.walk()


def in_radians(form: Term) -> Term:
    """An angular goal or equation, with its angles in radians unless its numbers are plainly degrees."""
    large = any(part.head == "Num" and float(part.args[0]) >= FULL_TURN for part in form.walk())
    return _scaled(form) if is_angular(form) and (PI in form.walk() or not large or form.head != "Equals") else form


def _scaled(form: Term) -> Term:
    if form.head in _ANGLES:
        return term("Mul", form, _PER_DEGREE)
    if form.head == "Sub" and form.args[0] in (term("Num", "90"), term("Num", "180")):  # a complement or supplement
        return term("Mul", form, _PER_DEGREE)
    return Term(form.head, tuple(_scaled(arg) if isinstance(arg, Term) else arg for arg in form.args))
