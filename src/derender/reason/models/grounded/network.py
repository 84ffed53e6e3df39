"""ChainGeo's additions to a vision-language model (sections 3.2 and 3.3, appendix A).

B is the batch, T the tokens of a row, E the elements of a problem, N the picture's patches and H the backbone's width.
Piece V + k stands for element k of its own problem, where V is the size of the backbone's vocabulary.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.reason.models.card import Design
from derender.reason.models.grounded.vocabulary import NOUNS

WIDTH = 128  # of the grounding attention, and of the choice of an element
LAYERS, HEADS = 2, 4
NEIGHBOURS = 4  # whose overlap is part of an element's place
NAME_PIECES = 6
TRAITS = 3
OCTAVES = 5  # in the code of a position
BINS = 3  # each way, of RoIAlign


class Elements(NamedTuple):
    nouns: Tensor  # (B, E)
    names: Tensor  # (B, E, NAME_PIECES): the backbone's pieces for the noun and each point, then -1
    places: Tensor  # (B, E, PLACES, 2), as shares of the picture's width and height
    traits: Tensor  # (B, E, TRAITS)
    known: Tensor  # (B, E): the vocabulary's mask


class Seen(NamedTuple):
    picture: Tensor  # (B, picture tokens, H)
    elements: Tensor  # (B, E, H)
    attention: Tensor | None  # (B, E, N), as logarithms


def _mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.GELU(), nn.Linear(outputs, outputs))


def _waves(positions: Tensor) -> Tensor:
    """(..., 2) to (..., 4 * OCTAVES). An MLP learns fine places slowly from bare coordinates."""
    phases = (positions[..., None] * math.pi * 2 ** torch.arange(OCTAVES, device=positions.device)).flatten(-2)
    return torch.cat([phases.sin(), phases.cos()], -1)


def _overlaps(low: Tensor, high: Tensor, known: Tensor) -> Tensor:
    """(B, E, NEIGHBOURS): the greatest IoUs of each box with the others."""
    both = (torch.minimum(high[:, :, None], high[:, None]) - torch.maximum(low[:, :, None], low[:, None])).clamp(min=0)
    shared, areas = both.prod(-1), (high - low).prod(-1)
    others = known[:, None] & ~torch.eye(known.shape[1], dtype=torch.bool, device=known.device)
    overlaps = shared / (areas[:, :, None] + areas[:, None] - shared + 1e-6) * others
    return functional.pad(overlaps, (0, NEIGHBOURS)).topk(NEIGHBOURS).values


def regions(places: Tensor, patches: int) -> Tensor:
    """(B, E, N): the share of each element that lies in each patch."""
    side = math.isqrt(patches)
    column, row = (places * side).long().clamp(0, side - 1).unbind(-1)
    shares = torch.full(row.shape, 1 / row.shape[-1], device=places.device)
    return shares.new_zeros(*row.shape[:2], patches).scatter_add(-1, row * side + column, shares)


class Heads(nn.Module):
    def __init__(self, design: Design, hidden: int, seen: int) -> None:
        super().__init__()
        width = design.spatial + design.visual + design.semantic
        self.spatial = _mlp(4 + NEIGHBOURS + 4 * OCTAVES, design.spatial)
        self.patch_norm, self.visual = nn.LayerNorm(seen), _mlp(seen, design.visual)
        self.noun, self.semantic = nn.Embedding(len(NOUNS), design.semantic), _mlp(TRAITS, design.semantic)
        layer = nn.TransformerEncoderLayer(
            width, math.gcd(width, HEADS), 2 * width, 0, batch_first=True, norm_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, LAYERS, nn.LayerNorm(width), enable_nested_tensor=False)
        self.query, self.key = nn.Linear(width, WIDTH), nn.Linear(seen + 4 * OCTAVES, WIDTH)
        # An element starts as its name, which the backbone can already read.
        self.spelling = nn.Parameter((1 + torch.randn(NAME_PIECES, hidden)) / 3)
        self.value, self.out = nn.Linear(seen, hidden, bias=False), nn.Linear(width, hidden, bias=False)
        nn.init.zeros_(self.value.weight), nn.init.zeros_(self.out.weight)
        self.gate, self.point, self.plan, self.target = (
            nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, size)) for size in (1, WIDTH, WIDTH, WIDTH)
        )
        nn.init.zeros_(self.gate[1].weight), nn.init.constant_(self.gate[1].bias, -2)

    def encode(self, elements: Elements, patches: Tensor) -> Tensor:
        """(B, E, width), from the spatial, visual and semantic parts side by side."""
        low, high = elements.places.amin(2), elements.places.amax(2)
        place = [(low + high) / 2, high - low, _overlaps(low, high, elements.known), _waves(elements.places).mean(2)]
        side = math.isqrt(patches.shape[1])
        steps = (torch.arange(BINS, device=low.device) + 0.5) / BINS
        bins = low[:, :, None] + torch.cartesian_prod(steps, steps) * (high - low)[:, :, None]  # (B, E, BINS², 2)
        grid = patches.transpose(1, 2).unflatten(2, (side, side))
        pooled = functional.grid_sample(grid, 2 * bins - 1, padding_mode="border", align_corners=False).mean(-1)
        semantic = self.noun(elements.nouns) + self.semantic(elements.traits)
        parts = [self.spatial(torch.cat(place, -1)), self.visual(pooled.transpose(1, 2)), semantic]
        absent = ~elements.known
        absent[:, 0] = False  # Attention over nothing is not a number.
        return self.encoder(torch.cat(parts, -1), src_key_padding_mask=absent)

    def attend(self, encoded: Tensor, patches: Tensor) -> Tensor:
        side = math.isqrt(patches.shape[1])
        middles = (torch.arange(side, device=patches.device) + 0.5) / side
        where = _waves(torch.cartesian_prod(middles, middles).flip(-1)).expand(len(patches), -1, -1)
        keys = self.key(torch.cat([patches, where * math.sqrt(patches.shape[-1] / where.shape[-1])], -1))
        return (self.query(encoded) @ keys.transpose(1, 2) / math.sqrt(WIDTH)).float().log_softmax(-1)


class Network(nn.Module):
    def __init__(self, backbone: Any, design: Design, banned: list[int]) -> None:
        """`banned` are the text pieces that could spell an element, and so evade the mask."""
        super().__init__()
        self.backbone, self.design = backbone, design
        self.pieces, hidden = backbone.get_input_embeddings().weight.shape
        self.heads = Heads(design, hidden, backbone.config.vision_config.hidden_size).to(backbone.device)
        self.register_buffer("banned", torch.tensor(banned, dtype=torch.long, device=backbone.device), persistent=False)

    def see(self, pixels: Tensor, elements: Elements) -> Seen:
        features = self.backbone.get_image_features(pixels, return_dict=True)
        patches = self.heads.patch_norm(features.last_hidden_state.float())
        encoded = self.heads.encode(elements, patches)
        spelt = self.backbone.get_input_embeddings()(elements.names.clamp(min=0)) * (elements.names >= 0)[..., None]
        embedded = (spelt * self.heads.spelling).sum(2) + self.heads.out(encoded)
        attention = self.heads.attend(encoded, patches) if self.design.grounding else None
        if attention is not None:
            embedded = embedded + self.heads.value(attention.exp() @ patches)
        return Seen(torch.stack(list(features.pooler_output)), embedded, attention)

    def read(self, pieces: Tensor, seen: Seen, **options: Any) -> Any:
        """The decoder's output for (B, T) pieces, among which are the picture's and the elements'."""
        embedded = self.backbone.get_input_embeddings()(pieces.clamp(max=self.pieces - 1))
        rows = torch.arange(len(pieces), device=pieces.device)[:, None]
        elements = seen.elements[rows, (pieces - self.pieces).clamp(min=0)].to(embedded.dtype)
        embedded = torch.where((pieces >= self.pieces)[..., None], elements, embedded)
        if (pictured := pieces == self.backbone.config.image_token_id).any():
            embedded = embedded.masked_scatter(pictured[..., None], seen.picture.to(embedded.dtype))
        return self.backbone.get_decoder()(inputs_embeds=embedded, **options)

    def choose(self, head: nn.Module, states: Tensor, rows: Tensor, seen: Seen, known: Tensor) -> Tensor:
        """(S, E) log-probabilities of the elements, for (S, H) states that come from these rows of the batch."""
        # One product with every row's elements is quicker than a copy of its own row's for each state.
        every = torch.einsum("sw,bew->sbe", head(states.float()), self.heads.target(seen.elements))
        scores = every[torch.arange(len(rows), device=rows.device), rows] / math.sqrt(WIDTH)
        return scores.float().masked_fill(~known[rows], -1e9).log_softmax(-1).masked_fill(~known[rows], -math.inf)

    def next_pieces(self, states: Tensor, rows: Tensor, seen: Seen, known: Tensor) -> Tensor:
        """(S, V + E) log-probabilities. Whatever is no element of the row's own diagram has none."""
        words = self.backbone.get_output_embeddings()(states).float().index_fill(-1, self.banned, -math.inf)
        gate = self.heads.gate(states.float()).float().masked_fill(~known[rows].any(-1, keepdim=True), -1e9)
        elements = self.choose(self.heads.point, states, rows, seen, known)
        return torch.cat(
            [words.log_softmax(-1) + functional.logsigmoid(-gate), elements + functional.logsigmoid(gate)], -1
        )
