"""A table as a pandas data frame."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from derender.kinds.base import Figure
from derender.kinds.table.structure import Table
from derender.scene.words import distinct
from derender.sources.sheets import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame


_PLAIN_NUMBER = re.compile(r"[-+−]?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")  # 007 is a name, and 1,204 may be 1.204


def to_frame(figure: Figure[Table], wide: bool) -> DataFrame:
    """A table is always wide, and its first row is the header.

    A column of plain numbers has numbers, with NaN for an empty cell.
    """
    header, *rows = figure.structure.rows
    frame = data_frame(distinct(header), rows)
    for name in frame:
        if any(frame[name]) and all(_PLAIN_NUMBER.fullmatch(cell) for cell in frame[name] if cell):
            frame[name] = [float(cell.replace("−", "-") or "nan") for cell in frame[name]]
    return frame
