"""The one place where a user's bytes become text."""

from __future__ import annotations

import os
from pathlib import Path

from derender.sources.limits import InputError, check_length


def read_text(path: str | os.PathLike[str]) -> str:
    if Path(path).is_file():
        check_length(Path(path).stat().st_size)
    return decode_text(Path(path).read_bytes())


def decode_text(data: bytes) -> str:
    """As its byte order mark says, or else UTF-8, or the code page in which Excel saves CSV. Raises InputError."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text.rstrip("\0"):
        raise InputError("invalid", "This is not text in UTF-8, UTF-16 or Windows-1252.")
    return text
