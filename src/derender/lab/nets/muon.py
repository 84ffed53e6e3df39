"""The Muon optimiser (Jordan et al., 2024) for convolutions. PyTorch's own takes only matrices, in bfloat16."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # the published quintic, which takes singular values toward 1
ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so that one learning rate serves both."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    def step(self) -> None:
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
                    velocity.lerp_(weight.grad, 1 - MOMENTUM)
                    update = _orthogonalise(weight.grad.lerp(velocity, MOMENTUM).reshape(len(weight), -1))
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.add_(update.reshape(weight.shape), alpha=-group["lr"] * 0.2 * max(update.shape) ** 0.5)


def _orthogonalise(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
