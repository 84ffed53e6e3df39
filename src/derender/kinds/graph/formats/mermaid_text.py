"""Text in Mermaid. A character becomes an entity only where it would be taken for something else."""

from __future__ import annotations

import html
import re

from derender.kinds.graph.formats.common import lines_of

NAMES = {'"': "quot", "<": "lt", ">": "gt", "&": "amp"}
# The end of a string, a tag, an entity, a comment, mathematics, a line break, an icon, Markdown's code, and the one
# statement that Mermaid finds even between quotes.
ANYWHERE = r"""["`]|<(?=[A-Za-z/!?])|#(?=\w+;)|(?<=%)%|(?<=\$)\$|\\|:(?=fa-)|(?<=(?i:direction)) """
# Every diagram but the flowchart and the sequence takes its labels for Markdown.
MARKDOWN = r"\*(?=.*\*)|(?<![^\W_])_(?=.*_)|~(?=.*~)|\](?=[(:])"
# What ends a label that has no quotes.
BARE = r"[:;]"


def escaped(text: str, *more: str) -> str:
    """`more` are the patterns of what else is special at this place."""
    special = re.compile("|".join([ANYWHERE, *more]))
    return "<br>".join(_line(line, special) for line in lines_of(text))


def _line(line: str, special: re.Pattern[str]) -> str:
    if html.unescape(line) != line:
        special = re.compile(f"{special.pattern}|&")
    safe = special.sub(lambda found: "".join(f"#{NAMES.get(c, ord(c))};" for c in found[0]), line)
    return re.sub(r":(?=\S*#)", "#58;", safe)  # as in a style's colour, whose last semicolon Mermaid drops


def quoted(text: str, *more: str) -> str:
    return f'"{escaped(text, *more) or " "}"'
