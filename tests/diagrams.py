"""Geometry diagrams written down in a line, for the solver's tests."""

import re

from derender.kinds.geometry.formats.logic import from_forms


def _names(word):
    return ", ".join(word)


def _form(fact):
    """`AB=5`, `<ABC=x+1`, `(AB=40` for an arc, `AB|CD` for perpendicular and `AB/CD` for parallel."""
    if marked := re.fullmatch(r"([A-Z]{2})([|/])([A-Z]{2})", fact):
        head = "Parallel" if marked[2] == "/" else "Perpendicular"
        return f"{head}(Line({_names(marked[1])}), Line({_names(marked[3])}))"
    fact = re.sub(r"<([A-Z]{3})", lambda found: f"MeasureOf(Angle({_names(found[1])}))", fact)
    fact = re.sub(r"\(([A-Z]{2})\b", lambda found: f"MeasureOf(Arc({_names(found[1])}))", fact)
    fact = re.sub(r"\b([A-Z]{2})\b", lambda found: f"LengthOf(Line({_names(found[1])}))", fact)
    return f"Equals({fact.replace('=', ', ')})"


def diagram(places, lines, facts="", circles="", forms=()):
    """`places` maps letters to complex numbers. A circle is its centre and then its points."""
    layout = [f"PointLiesOnCircle({p}, Circle({circle[0]}))" for circle in circles.split() for p in circle[1:]]
    points = {name: (complex(at).real, complex(at).imag) for name, at in places.items()}
    return from_forms(points, lines.split(), [*layout, *map(_form, facts.split()), *forms], "user")
