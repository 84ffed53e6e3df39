"""The order in which samples are learnt."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

SORTED_TOGETHER = 8  # batches


def by_length(lengths: Sequence[int], count: int, batch: int, seed: int) -> list[int]:
    """`count` places in `lengths`, shuffled in each pass. A batch is of like lengths, so that little of it is padding.

    A longer run begins as a shorter one does.
    """
    chance, order, waiting = Random(seed), list[int](), list[int]()
    span = batch * max(1, min(SORTED_TOGETHER, len(lengths) // batch))
    while len(order) < count:
        while len(waiting) < span:
            waiting = chance.sample(range(len(lengths)), len(lengths)) + waiting
        ranked = sorted((waiting.pop() for _ in range(span)), key=lengths.__getitem__)
        for start in chance.sample(range(0, span, batch), span // batch):
            order += ranked[start : start + batch]
    return order[:count]
