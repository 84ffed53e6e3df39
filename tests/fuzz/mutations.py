"""Changes to a valid input that keep enough of its form to reach past a parser's first check."""

import json
import re

NUMBERS = (
    "0", "-0", "-1", "2", "0.5", "61", "261", "1e5", "-1e5", "1e9", "1e-9", "1e18", "1e100", "1e308", "-1e308",
    "1e-320", "1e999", "9" * 20, "9" * 400, "9" * 5000, "0." + "0" * 400 + "1",
)  # fmt: skip
SIGNS = (
    *"\n\r\t\0\x0c\x1c\x85 ,;:.|/\\\"'`#%&*+-=<>()[]{}^_~!?@$", "\ufeff", "\u2028", "\ud800", "\ue000", "\xa0", "²",
    "½", "٣", "①", "İ", "ß", "−", "√", "π", "°", "😀", "^9^9^9", "/0", "NaN", "inf", "```", "<!--", "&#0;", "\\ud800",
)  # fmt: skip
VALUES = (None, True, "", " ", "A", "x", "\ud800", "\0", "9999-12-31", "0001-01-01", [], {}, [[]], [0], [0, 0], [""])
_NUMBER, _WORD = re.compile(r"\d+(?:\.\d+)?"), re.compile(r"\w+|\W")


def mutated(rng, text, seeds, longest):
    """One to three changes, of its values if it is JSON, and else of its characters."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        try:
            record = json.loads(text) if rng.random() < 0.9 else None
            text = (
                _with_value(rng, record) if isinstance(record, dict | list) else _with_text(rng, text, seeds, longest)
            )
        except (ValueError, RecursionError):
            text = _with_text(rng, text, seeds, longest)
    return text[:longest]


def _with_text(rng, text, seeds, longest):
    start, stop = rng.choice([found.span() for found in _WORD.finditer(text[:3000])] or [(0, 0)])
    far, other = stop + rng.randrange(12), rng.choice(seeds)
    sign, word = rng.choice(SIGNS), rng.choice(_WORD.findall(other[:3000]))
    many = rng.choice((2, 30, 300, longest // 4))
    match rng.randrange(9):
        case 0:
            return text[:start] + text[rng.choice((stop, far, len(text))) :]
        case 1:
            return text[:start] + sign + text[rng.choice((start, stop)) :]
        case 2 | 3:
            return text[:start] + word + text[rng.choice((start, stop)) :]
        case 4:
            return text[:start] + other[rng.randrange(len(other)) :][: rng.randrange(80)] + text[stop:]
        case 5:  # A long run is what makes a pattern backtrack.
            return (
                text[:start]
                + (rng.choice((sign, text[start:stop], text[start:far])) * many)[: longest // 2]
                + text[stop:]
            )
        case 6:
            left, right = rng.choice(("()", "[]", "{}", "<>"))
            return text[:start] + left * many + text[start:stop] + right * many + text[stop:]
        case 7:
            lines = text.split("\n")
            lines.insert(rng.randint(0, len(lines)), rng.choice(lines))
            return "\n".join(lines)
    start, stop = rng.choice([found.span() for found in _NUMBER.finditer(text)] or [(start, stop)])
    return text[:start] + rng.choice(NUMBERS) + text[stop:]


def _with_value(rng, record):
    places = list(_places(record)) or [([None], 0)]
    # By name first, so that a field of a long list's items is no likelier than a lone one.
    name = rng.choice(sorted({str(key) for _, key in places}))
    holder, key = rng.choice([place for place in places if str(place[1]) == name])
    value, (other, its_key) = holder[key], rng.choice(places)
    match rng.randrange(6):
        case 0:
            del holder[key]
        case 1:
            holder[key] = rng.choice(VALUES)
        case 2:
            holder[key] = json.loads(json.dumps(other[its_key]))
        case _ if isinstance(value, str):
            alike = [part[at] for part, at in places if isinstance(part[at], str) and part[at]] or ["A"]
            holder[key] = rng.choice(alike) if rng.random() < 0.3 else _with_text(rng, value, alike, 1000)
        case _ if isinstance(value, list):
            holder[key] = rng.choice((value[:1], value[1:], value[::-1], value * 2, value[:1] * len(value), []))
        case _:
            holder[key] = not value if isinstance(value, bool) else json.loads(rng.choice(NUMBERS[:-2]))
    return json.dumps(record)


def _places(record):
    for key, value in record.items() if isinstance(record, dict) else enumerate(record):
        yield record, key
        if isinstance(value, dict | list):
            yield from _places(value)
