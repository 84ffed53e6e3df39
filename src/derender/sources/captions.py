"""How a caption opens."""

from __future__ import annotations

import re

CAPTION = re.compile(
    r"(?i)\s*(?:(?:supplementary|extended data|appendix)\s+)?"
    r"(?P<word>fig(?:ure|ura|uur)?|chart|graph|exhibit|diagram|plate|scheme|abb(?:ildung)?|рис(?:унок)?|图|図|그림|"
    r"tab(?:le|elle|la|leau)?|表)\.?\s*(?P<number>(?-i:[A-Z]?[0-9IVX]+)(?:[.-][0-9]+)*)[a-z]?(?![^\W\d_])(?P<rest>.*)",
    re.DOTALL,
)


def caption_label(caption: str) -> str:
    """Such as "Fig. 3", or nothing."""
    opening = CAPTION.match(caption)
    return caption[: opening.start("rest")].strip() if opening else ""
