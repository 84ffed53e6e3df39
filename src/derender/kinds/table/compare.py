"""A table scored against the true one."""

from __future__ import annotations

from derender.kinds.table.structure import Table


def compare_tables(truth: Table, table: Table) -> dict[str, float]:
    """`cells` is the share that have the right text in the right place, of the larger table's."""
    pairs = [pair for rows in zip(truth.rows, table.rows, strict=False) for pair in zip(*rows, strict=False)]
    count = max(one.shape[0] * one.shape[1] for one in (truth, table))
    cells = sum(a.replace("−", "-") == b.replace("−", "-") for a, b in pairs) / count
    return {
        "cells": cells,
        "size": float(table.shape == truth.shape),
        "spans": float(set(table.spans) == set(truth.spans)),
    }
