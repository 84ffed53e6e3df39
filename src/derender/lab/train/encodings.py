"""Samples as tensors, kept in memory. A small model takes a step in less time than its batch takes to encode."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Generic, TypeVar

from torch import Tensor

MOST_BYTES = 2**30  # Samples past this are encoded again whenever they are due.
SHARED_FROM_BYTES = 8192  # A tensor so large is a picture, which several questions may have.

X = TypeVar("X")


class Encodings(Generic[X]):
    def __init__(self, encode: Callable[[X], dict[str, Tensor]]) -> None:
        self._encode, self._bytes = encode, 0
        self._kept: dict[int, tuple[X, dict[str, Tensor]]] = {}  # by the id of the sample, which is held with it
        self._shared: dict[object, Tensor] = {}

    def __getitem__(self, sample: X) -> dict[str, Tensor]:
        if id(sample) in self._kept:
            return self._kept[id(sample)][1]
        tensors = {name: tensor.cpu() for name, tensor in self._encode(sample).items()}
        if self._bytes < MOST_BYTES:
            self._kept[id(sample)] = sample, {name: self._keep(tensor) for name, tensor in tensors.items()}
        return tensors

    def _keep(self, tensor: Tensor) -> Tensor:
        if tensor.nbytes >= SHARED_FROM_BYTES:
            key = tensor.shape, tensor.dtype, hashlib.sha256(tensor.numpy().tobytes()).digest()
            if key in self._shared:
                return self._shared[key]
            self._shared[key] = tensor
        self._bytes += tensor.nbytes
        return tensor
