"""A table that a user gives beside a picture, as a claim or a draft."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypeAlias

from derender.kinds.hints import usable_draft
from derender.pipeline.formats import write
from derender.pipeline.parsing import OURS
from derender.pipeline.reading import Reading
from derender.sources.limits import InputError, blaming
from derender.sources.raster import format_of
from derender.sources.sheets import unfenced
from derender.sources.text import decode_text

MOST_BYTES = 20_000_000

Given: TypeAlias = str | bytes | os.PathLike[str] | Reading


def decoded(data: bytes, noun: str) -> str:
    """Raises InputError, which names what people give by mistake."""
    if len(data) > MOST_BYTES:
        raise InputError("too_large", f"The {noun} is past the limit of {MOST_BYTES // 10**6} MB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError("invalid", "This is a workbook. Save its sheet as CSV.")
    if format_of(data):
        raise InputError("invalid", f"The {noun} is not text. The picture comes first, and then the {noun}.")
    return decode_text(data)


def is_content(text: str) -> bool:
    """Whether a string is a table or JSON itself, and no path."""
    return "\n" in text or "<0x0A>" in text or text.lstrip()[:1] + text.rstrip()[-1:] in ("{}", "[]")


def is_saved_reading(text: str) -> bool:
    return bool(OURS.match(text)) and '"scene"' in text


def draft_table(draft: Given) -> str:
    """The text of a draft, from its path, its content or a reading. Raises InputError."""
    if isinstance(draft, os.PathLike) or (isinstance(draft, str) and not is_content(draft)):
        with blaming(os.fspath(draft)), Path(draft).open("rb") as file:
            return draft_table(file.read(MOST_BYTES + 1))
    try:
        if not isinstance(draft, Reading):
            text = unfenced(draft if isinstance(draft, str) else decoded(draft, "draft"))
            if not is_saved_reading(text):
                return usable_draft(text or " ")
            draft = Reading.from_json(text)
        return usable_draft(write(draft, "csv-long"))
    except InputError:
        raise
    except ValueError as error:
        raise InputError("invalid", f"The draft cannot be used: {str(error).rstrip('.')}.") from None
