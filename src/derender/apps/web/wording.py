"""What the page says, where a message was written for the command line or by a library."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from derender.kinds.geometry.describe import fact_in_words

# The page has a control in the place of such advice.
_ADVICE = re.compile(r"(?i)\bhints?\b|\bdraft\b|(^|\s)--[a-z]|`")
_SENTENCE = re.compile(r'(?:"[^"]*"|[^"])+?(?:[.!?](?=\s|$)|$)')
_QUOTED = re.compile(r'"[^"]*"')
_FORM = re.compile(r"\b[A-Z][A-Za-z]+\(.*\)")
_CELL = re.compile(r'"[^"]*"|(in row )(\d+)(, column )(\d+)|^(Column )(\d+)')
_MODEL_TROUBLES = {
    "not_found": "The model's server does not know a model of that name.",
    "unreachable": "The model's server cannot be reached.",
    "timeout": "The model did not answer in time.",
}


def for_people(message: str) -> str:
    """Without the sentences about hints files and flags, and with any logic form in words."""
    first, *rest = [one.strip() for one in _SENTENCE.findall(message)] or [message]
    kept = [sentence for sentence in rest if not _ADVICE.search(_QUOTED.sub("", sentence))]
    first = re.sub(r"^A hint( in `[\w.]+`)?", "A correction", first).replace("so the hints", "so the corrections")
    words = " ".join([first, *kept]) if "".join([first, *rest]).count('"') == message.count('"') else message
    words = _CELL.sub(_from_one, words)
    return words if '"' in words else _FORM.sub(lambda form: fact_in_words(form[0]), words)


def _from_one(place: re.Match[str]) -> str:
    """A reading counts a table's rows and columns from 0, and the page from 1. Quoted text stays as it is."""
    return "".join(str(int(part) + 1) if part.isdigit() else part for part in place.groups("")) or place[0]


def model_trouble(code: str) -> str:
    """By its code alone, since its message may name the model's address."""
    return _MODEL_TROUBLES.get(code, f"The model gave no answer: {code.replace('_', ' ')}.")


def invalid(errors: Sequence[Mapping[str, Any]]) -> str:
    """The first fault of a request."""
    names = [part for part in errors[0]["loc"][1:] if isinstance(part, str) and part.isidentifier() and part.islower()]
    name = next((name for name in reversed(names) if name not in ("float", "str")), "request").replace("_", " ")
    reason = errors[0]["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if errors[0]["type"] == "extra_forbidden":
        return f'There is no such field as "{name}".'[:400]
    return f"The {name} cannot be used: {reason[:1].lower()}{reason[1:]}."[:400]
