"""Which lines of a cell are whole values. Prose wraps on to a next line, and a value does not."""

from __future__ import annotations

import re
from collections.abc import Sequence

TICK, CROSS = "✓", "✗"
_NUMBER = r"[-−+<>≤≥~]? ?[$€£¥]?(?:\d[\d.,·]*|\.\d+) ?%?"
# A number with its error, its range or a remark in brackets, and any footnote's marks; or a lone sign.
_VALUE = re.compile(
    rf"{_NUMBER}(?: ?(?:±|\+/-|[-–/]|to) ?{_NUMBER})?(?: ?[(\[][^()\[\]]*[)\]])?[*†‡§]*|[{TICK}{CROSS}●–—-]"
)


def is_value(line: str) -> bool:
    return bool(_VALUE.fullmatch(line)) and not line.endswith(",")


def are_stacked_values(lines: Sequence[str]) -> bool:
    """Whether the lines of one cell are two or more values, and so belong to as many rows."""
    return len(lines) > 1 and all(map(is_value, lines)) and any(re.search(rf"\d|[{TICK}{CROSS}]", one) for one in lines)
