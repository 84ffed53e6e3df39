"""ChainGeo's losses, of a token, of a step and of the chain (section 3.4). S is the count of tokens that carry loss."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from derender.lab.train.chains.curriculum import CONSISTENCY
from derender.lab.train.chains.settings import ChainSettings
from derender.reason.models.grounded.network import Elements, Network, Seen, regions

PROMPT, ANSWER = 0, -1  # in place of a step's number


class Batch(NamedTuple):
    pieces: Tensor  # (B, T), padded on the right, where no earlier piece sees it
    steps: Tensor  # (B, T): the step that each piece is in, from 1; padding counts as the prompt
    validity: Tensor  # (B, T): of that step
    rivals: Tensor  # (B, T, K): the pieces that the teacher might have written there
    odds: Tensor  # (B, T, K): their probabilities, which add up to 1
    pixels: Tensor
    elements: Elements


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-9)


class Objective(nn.Module):
    def __init__(self, network: Network, settings: ChainSettings) -> None:
        super().__init__()
        self.network, self.settings, self.stage = network, settings, CONSISTENCY

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Validation always has the last stage's loss, so that checkpoints can be compared."""
        parts, settings = self.parts(batch), self.settings
        late = self.stage == CONSISTENCY or not self.training
        counted = {
            "grounding": settings.consistency,
            "logic": settings.step_level and late,
            "coherence": settings.consistency and settings.step_level and late,
        }
        step = sum(parts[name] for name, counts in counted.items() if counts)
        loss = (
            settings.token_weight * parts["token"]
            + settings.step_weight * step
            + settings.chain_weight * parts["chain"]
        )
        return {"loss": loss} | parts

    def parts(self, batch: Batch) -> dict[str, Tensor]:
        network, known = self.network, batch.elements.known
        seen = network.see(batch.pixels, batch.elements)
        states = network.read(batch.pieces, seen, use_cache=False).last_hidden_state
        rows, places = at = (batch.steps != PROMPT).nonzero(as_tuple=True)
        scores = network.next_pieces(states[rows, places - 1], rows, seen, known)  # (S, V + E)
        odds, steps = batch.odds[at], batch.steps[at]
        # Where the teacher tells no probabilities, all of them is on its own piece, and this is the cross-entropy.
        divergence = (odds.xlogy(odds) - odds * scores.gather(1, batch.rivals[at]).masked_fill(odds == 0, 0)).sum(1)
        surprise = -scores.gather(1, batch.pieces[at][:, None])[:, 0]
        _, step, sizes = torch.stack([rows, steps]).unique(dim=1, return_inverse=True, return_counts=True)
        return {
            "token": divergence.mean(),
            "grounding": self._grounding(batch, seen),
            "logic": _mean(surprise, batch.validity[at] / sizes[step]),
            "coherence": self._coherence(batch, seen, states),
            "chain": _mean(surprise, steps == ANSWER),
        }

    def _grounding(self, batch: Batch, seen: Seen) -> Tensor:
        """The KL divergence of an element's attention from its region, over all the elements that have tokens."""
        if seen.attention is None:
            return seen.elements.new_zeros(())
        wanted = regions(batch.elements.places, seen.attention.shape[-1])
        return _mean((wanted.xlogy(wanted) - wanted * seen.attention).sum(-1), batch.elements.known)

    def _coherence(self, batch: Batch, seen: Seen, states: Tensor) -> Tensor:
        """How badly the state before each step foretells the elements that the step names."""
        rows, places = ((batch.steps > PROMPT) & (batch.pieces >= self.network.pieces)).nonzero(as_tuple=True)
        starts = (batch.steps[rows] == batch.steps[rows, places][:, None]).int().argmax(1)
        scores = self.network.choose(
            self.network.heads.plan, states[rows, starts - 1], rows, seen, batch.elements.known
        )
        return -scores.gather(1, batch.pieces[rows, places][:, None] - self.network.pieces).sum() / max(1, len(rows))
