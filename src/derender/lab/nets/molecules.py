"""The molecule network: a small U-Net that finds atoms, characters and bonds, with its targets and its losses."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.kinds.molecule.network import channels
from derender.kinds.molecule.network.channels import AXIS, FIELD_STRIDE, HEADING, PEAK_STRIDE, PEAKS, STROKE, STROKES
from derender.lab.generate.chart.paint.fonts import families
from derender.lab.generate.molecule.lettering import JAPANESE_FAMILIES, installed
from derender.lab.generate.molecule.marks import Marks
from derender.lab.generate.molecule.windows import SIDE, window
from derender.lab.nets.layers import Residual, Up, convolution
from derender.lab.nets.recipe import Recipe
from derender.scene.base import Array

SPREADS_PX = (2.0, 1.5, 3.0)  # of each sort of peak; narrow letters stand only 4 px apart
ON_BOND_PX, OFF_BOND_PX = 3.0, 5.0  # from a bond's axis; cells between the two are not judged
NEAR_VERTEX_PX = 4.5  # within this, a cell belongs to several bonds
BORDER_PX = 5  # what a window's edge cuts through is not judged
NOTE_WEIGHT = 0.25  # of a caption's character, beside a label's
UNJUDGED = -1
CLASSES = {"character": channels.CHARACTER, "script": channels.SCRIPT, "link": channels.LINK}


class MoleculeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(convolution(1, 16, 2, kernel=4), convolution(16, 48, 2, kernel=4), Residual(48))
        self.down8 = nn.Sequential(convolution(48, 96, 2), Residual(96))
        self.down16 = nn.Sequential(convolution(96, 128, 2), Residual(128))
        self.widen = nn.Conv2d(48, 64, 1, bias=False)
        self.up8, self.up4 = Up(128, 96), Up(96, 64)
        self.last = convolution(64, 96, kernel=1)
        self.peak_head = nn.Conv2d(96, len(PEAKS) * (FIELD_STRIDE // PEAK_STRIDE) ** 2, 1)
        self.field_head = nn.Conv2d(96, HEADING.stop, 1)
        self.glyph_head = nn.Conv2d(96, channels.SIZE.stop, 1)
        nn.init.constant_(self.peak_head.bias, -5.0)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(N, 1, H, W) to logits: the peaks at stride 2, and the bonds' fields and the characters at stride 4."""
        at4 = self.down4(ink)
        at8 = self.down8(at4)
        at4 = self.last(self.up4(self.up8(self.down16(at8), at8), self.widen(at4)))
        peaks = functional.pixel_shuffle(self.peak_head(at4), FIELD_STRIDE // PEAK_STRIDE)
        return peaks, self.field_head(at4), self.glyph_head(at4)


def _peaks(marks: Marks) -> Array:
    steps = (np.arange(SIDE // PEAK_STRIDE, dtype=np.float32) + 0.5) * PEAK_STRIDE
    maps = []
    sorts = (marks.vertices, [glyph.centre for glyph in marks.glyphs], marks.circles)
    for listed, spread in zip(sorts, SPREADS_PX, strict=True):
        places = np.array(listed, np.complex64)
        across, down = (np.exp(-0.5 * ((steps - at[:, None]) / spread) ** 2) for at in (places.real, places.imag))
        maps.append(np.minimum(down.T @ across, 1))
    if not marks.glyphs_known:
        maps[PEAKS.index("glyph")][:] = UNJUDGED
    return np.stack(maps)


def _fields(marks: Marks) -> Array:
    """(5, H, W): the stroke of the nearest bond, its axis and its heading."""
    steps = (np.arange(SIDE // FIELD_STRIDE, dtype=np.float32) + 0.5) * FIELD_STRIDE
    cells = steps + 1j * steps[:, None]
    spans = [span for span in marks.spans if abs(span.end - span.start) > 1]
    if not spans:
        return np.zeros((5, *cells.shape), np.float32)
    starts, ends = np.array([(span.start, span.end) for span in spans], np.complex64).T
    lengths, headings = np.abs(ends - starts), (ends - starts) / np.abs(ends - starts)
    local = (cells[..., None] - starts) * headings.conj()
    distances = np.abs(local.imag) + 1.5 * np.abs(local.real - np.clip(local.real, 0, lengths))
    nearest, distance = distances.argmin(-1), distances.min(-1)
    strokes = np.array([STROKES.index(span.stroke) for span in spans])[nearest]
    strokes = np.where(distance < ON_BOND_PX, strokes, np.where(distance < OFF_BOND_PX, UNJUDGED, 0))
    if marks.vertices:
        strokes[np.abs(cells[..., None] - np.array(marks.vertices, np.complex64)).min(-1) < NEAR_VERTEX_PX] = UNJUDGED
    axis, heading = (headings**2)[nearest], (headings * [span.directed for span in spans])[nearest]
    return np.stack([strokes, axis.real, axis.imag, heading.real, heading.imag]).astype(np.float32)


def _glyph_rows(index: int, marks: Marks, rng: Random) -> list[list[float]]:
    """For each character: its window, its place as roughly as a peak gives it, its classes and its size."""
    return [
        [
            index,
            one.centre.real + rng.gauss(0, 0.4),
            one.centre.imag + rng.gauss(0, 0.6),
            channels.ALPHABET.index(one.character),
            channels.SCRIPTS.index(one.script),
            channels.LINKS.index(one.link),
            one.note,
            *np.log(np.maximum((one.size.real, one.size.imag), 1) / channels.USUAL_GLYPH_PX),
        ]
        for one in marks.glyphs
        if min(one.centre.real, one.centre.imag) > BORDER_PX
        and max(one.centre.real, one.centre.imag) < SIDE - BORDER_PX
    ]


def batch(seed: str, size: int) -> list[Array]:
    stock = " ".join(seed.split()[:-1])  # a seed ends in its step
    windows = [window(stock, Random(f"{seed} {index}")) for index in range(size)]
    rows = [row for index, (_, marks) in enumerate(windows) for row in _glyph_rows(index, marks, Random(seed))]
    return [
        np.stack([ink for ink, _ in windows])[:, None],
        np.stack([_peaks(marks) for _, marks in windows]),
        np.stack([_fields(marks) for _, marks in windows]),
        np.array(rows, np.float32).reshape(-1, 9),
    ]


def _at_glyphs(said: Tensor, glyphs: Tensor) -> Tensor:
    """The outputs at each character's centre, interpolated as the reader does."""
    at = (glyphs[:, 1:3] / FIELD_STRIDE - 0.5).clamp(0, said.shape[-1] - 1.001)
    (x, y), (right, low) = at.long().T[..., None], at.frac().T[..., None]
    corners = said.permute(0, 2, 3, 1)[
        glyphs[:, :1].long(), torch.cat([y, y, y + 1, y + 1], 1), torch.cat([x, x + 1] * 2, 1)
    ]
    shares = torch.cat([(1 - low) * (1 - right), (1 - low) * right, low * (1 - right), low * right], 1)
    return (corners * shares[..., None]).sum(1)


def _inside(maps: Tensor, stride: int) -> Tensor:
    border = BORDER_PX // stride
    return maps[..., border:-border, border:-border]


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    """Each is a sum over what a window holds, so that a bond, an atom and a character count about alike."""
    peaks, true_peaks = _inside(outputs[0], PEAK_STRIDE), _inside(targets[0], PEAK_STRIDE)
    fields, true_fields = (
        _inside(one, FIELD_STRIDE).permute(0, 2, 3, 1).flatten(0, 2) for one in (outputs[1], targets[1])
    )
    glyphs, strokes = targets[2], true_fields[:, 0].long()
    said, on_bond, true_on_bond = _at_glyphs(outputs[2], glyphs), fields[strokes > 0], true_fields[strokes > 0]
    judged, heat = (true_peaks >= 0).float(), true_peaks.clamp(min=0)
    entropy = -(torch.xlogy(heat, heat) + torch.xlogy(1 - heat, 1 - heat)).sum()
    binary, near = functional.binary_cross_entropy_with_logits, functional.smooth_l1_loss
    parts = {
        "peaks": 0.8 * (binary(peaks, heat, judged, reduction="sum") - entropy),
        "stroke": 0.2 * functional.cross_entropy(fields[:, STROKE], strokes, ignore_index=UNJUDGED, reduction="sum"),
        "axis": 0.08 * near(on_bond[:, AXIS], true_on_bond[:, 1:3], reduction="sum", beta=0.3),
        "heading": 0.3 * near(on_bond[:, HEADING], true_on_bond[:, 3:], reduction="sum", beta=0.5),
        "note": 0.4 * binary(said[:, channels.NOTE], glyphs[:, 6:7], reduction="sum"),
        "size": 0.7 * near(said[:, channels.SIZE], glyphs[:, 7:], reduction="sum", beta=0.1),
    }
    for column, (name, part) in enumerate(CLASSES.items(), 3):
        weights = (2.0 if name == "character" else 0.6) * (1 - (1 - NOTE_WEIGHT) * glyphs[:, 6])
        parts[name] = (
            weights * functional.cross_entropy(said[:, part], glyphs[:, column].long(), reduction="none")
        ).sum()
    return {name: loss / (2 * len(peaks)) for name, loss in parts.items()}


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """The overlap of the heat maps with the truth, and the accuracy of each class."""
    heat, strokes, glyphs = targets[0].clamp(min=0), targets[1][:, 0], targets[2]
    found = outputs[0].sigmoid() * (targets[0] >= 0)
    if not len(glyphs) or not (strokes > 0).any():
        return {}
    said = _at_glyphs(outputs[2], glyphs)
    return {
        "peaks": float(2 * torch.minimum(found, heat).sum() / (found + heat).sum()),
        "stroke": float((outputs[1][:, STROKE].argmax(1) == strokes)[strokes > 0].float().mean()),
    } | {
        name: float((said[:, part].argmax(1) == glyphs[:, column]).float().mean())
        for column, (name, part) in enumerate(CLASSES.items(), 3)
    }


def _fonts() -> tuple[str, ...]:
    return families() + installed(JAPANESE_FAMILIES)


RECIPE = Recipe(channels.WEIGHTS, ("peaks", "fields", "glyphs"), MoleculeNetwork, batch, losses, scores, _fonts)
