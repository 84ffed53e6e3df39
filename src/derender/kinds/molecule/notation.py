"""Telling a SMILES from other text, such as a file's name, without loading RDKit."""

from __future__ import annotations

import re

_SMILES = re.compile(r"(?=.*[A-Za-z])(?:\[[A-Za-z0-9@+:*-]{1,20}\]|Cl|Br|[BCNOPSFIbcnops*0-9%()=#$:/\\.>-])+")


def is_smiles(text: str) -> bool:
    """Whether it is made of the tokens of a SMILES or a reaction SMILES. It may still be no valid one."""
    return bool(_SMILES.fullmatch(text))
