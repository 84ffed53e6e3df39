"""A reading as Markdown, to stand in a converted document where its picture stood."""

from __future__ import annotations

import re

from derender.kinds.chart.formats.text import plain
from derender.kinds.registry import FALLBACK, load_kind
from derender.pipeline.findings import figure_of
from derender.pipeline.formats import write
from derender.pipeline.reading import Reading


def is_wanted(reading: Reading, partial: bool) -> bool:
    """A list of shapes tells a document's reader nothing."""
    return reading.kind not in (None, FALLBACK) and (reading.status == "checked" or partial)


def notice(reading: Reading) -> str:
    """What must go with a reading that is not checked. Empty for one that is."""
    if reading.status == "checked":
        return ""
    first = plain(reading.problems[0].message) if reading.problems else ""
    origin = "the file's own data" if reading.embedded else "a picture"
    return f"**Not checked:** this was read from {origin}, and may be wrong. {first}".rstrip()


def passage(reading: Reading) -> str:
    """A table, a Mermaid block, or the figure in words. Only for a reading that has a kind."""
    lead = f"Panel {plain(reading.panel_name)}." if reading.panel_name else ""
    return "\n\n".join(filter(None, (" ".join(filter(None, (lead, notice(reading)))), _body(reading))))


def _body(reading: Reading) -> str:
    kind = load_kind(reading.kind or FALLBACK)
    for form in (form for form in ("markdown", "mermaid") if form in kind.formats):
        try:
            text = write(reading, form).rstrip()
        except ValueError:  # This figure has no such form.
            continue
        return _fenced(text, form) if form == "mermaid" else text
    text = kind.describe(figure_of(reading)).rstrip()
    return text if kind.markdown else _fenced(text, "text")


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
