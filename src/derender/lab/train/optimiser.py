"""Muon for the matrices inside a model, and AdamW for its other weights, as one optimiser for a trainer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from derender.lab.nets.muon import Muon


class MuonWithAdamW(torch.optim.Optimizer):
    def __init__(self, groups: Sequence[dict[str, Any]], model: Any, weight_decay: float) -> None:
        """`groups` have `params` and `lr`. The embeddings and the output layer of `model` are left to AdamW."""
        tables = [layer for layer in model.modules() if isinstance(layer, torch.nn.Embedding)]
        outer = {layer.weight for layer in (*tables, model.get_output_embeddings())}
        matrices, others = [], []
        for group in groups:
            inner = {weights for weights in group["params"] if weights.ndim > 1 and weights not in outer}
            matrices.append(group | {"params": [weights for weights in group["params"] if weights in inner]})
            others.append(group | {"params": [weights for weights in group["params"] if weights not in inner]})
        self._muon = Muon(matrices, 0, weight_decay)
        self._adamw = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)
        super().__init__([*self._muon.param_groups, *self._adamw.param_groups], {})

    def step(self, closure: None = None) -> None:
        """The groups and the state are kept here, where a schedule and a checkpoint find them."""
        half = len(self.param_groups) // 2
        self._muon.param_groups = [
            group | {"params": [weights for weights in group["params"] if weights.grad is not None]}
            for group in self.param_groups[:half]
        ]
        self._adamw.param_groups = self.param_groups[half:]
        for optimiser in (self._muon, self._adamw):
            optimiser.state = self.state
            optimiser.step()
