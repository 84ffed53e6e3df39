"""Train the quick recogniser: `python -m derender.lab.nets.lettering OUTPUT.onnx`.

It sees only lines that are drawn here, in the fonts of the Debian packages in PACKAGES.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn

from derender.lab.generate.lettering.strips import Labelled, has, labelled_strip
from derender.vision.text.quick import ALPHABET, OTHER, STEP_PX
from derender.vision.text.recogniser import STRIP_HEIGHT_PX

PACKAGES = (
    "wamerican fonts-adf-verana fonts-b612 fonts-cabin fonts-cantarell fonts-clear-sans fonts-comic-neue "
    "fonts-crosextra-caladea fonts-crosextra-carlito fonts-dejavu-core fonts-dejavu-extra fonts-inconsolata "
    "fonts-league-spartan fonts-liberation fonts-liberation2 fonts-lmodern fonts-manrope fonts-open-sans fonts-oxygen "
    "fonts-paratype fonts-quicksand fonts-roboto-unhinted fonts-stix fonts-urw-base35 fonts-vollkorn fonts-karla "
    "fonts-wqy-microhei fonts-go fonts-lato"
)
# Their letters are symbols, or small capitals, or too fine to survive in a picture.
UNFIT_FONTS = ("symbol", "d050", "math", "caps", "nonunicode", "dunh", "thin", "hair", "extralight", "z003")
ROW_PX = 1024  # lines are laid end to end, so that no time goes on padding
ROWS = {"cuda": 48, "cpu": 6}  # of a batch
REPEATS = {"cuda": 2, "cpu": 1}  # how often a row is learnt from; a GPU learns faster than rows are drawn
CHANNELS = 128


class Network(nn.Module):
    """(N, 1, 48, W) coverage to (N, W / 4, classes) scores. It sees about three characters to either side."""

    def __init__(self) -> None:
        super().__init__()

        def layer(
            before: int, after: int, size: tuple[int, int], stride: tuple[int, int], pad: tuple[int, int]
        ) -> nn.Module:
            return nn.Sequential(
                nn.Conv2d(before, after, size, stride, pad, bias=False), nn.BatchNorm2d(after), nn.ReLU()
            )

        self.stem = nn.Sequential(
            layer(1, 16, (4, 4), (2, 2), (1, 1)),
            layer(16, 32, (4, 4), (2, 2), (1, 1)),
            layer(32, 48, (3, 3), (2, 1), (1, 1)),
            layer(48, 64, (3, 3), (2, 1), (1, 1)),
            layer(64, CHANNELS, (3, 1), (1, 1), (0, 0)),
        )
        self.context = nn.ModuleList(layer(CHANNELS, CHANNELS, (1, 5), (1, 1), (0, 2)) for _ in range(5))
        self.head = nn.Conv2d(CHANNELS, len(ALPHABET), 1)

    def forward(self, strips: Tensor) -> Tensor:
        features = self.stem(strips)
        for layer in self.context:
            features = features + layer(features)
        scores: Tensor = self.head(features)[:, :, 0].transpose(1, 2)
        return scores


def _row(lines: Iterator[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    """Pixels, and each step's class. A character is named at its centre, by which its glyph is later cut out."""
    pixels, classes = np.zeros((STRIP_HEIGHT_PX, ROW_PX), np.uint8), np.zeros(ROW_PX // STEP_PX, np.uint8)
    start = 0
    while start + (one := next(lines)).pixels.shape[1] <= ROW_PX:
        width, last = one.pixels.shape[1], -2
        pixels[:, start : start + width] = one.pixels
        for k, (character, place) in enumerate(zip(one.text, one.places, strict=True)):
            doubled = k > 0 and character == one.text[k - 1] != OTHER  # CTC needs a blank between the two
            last = min(max(int(place // STEP_PX), last + 1 + doubled, 0), width // STEP_PX - 1)
            classes[start // STEP_PX + last] = ALPHABET.index(character)
        start += width + 8 * STEP_PX
    # The network must know both ends of a strip, so every other row or so ends where its last line does.
    spare = (ROW_PX - start + 8 * STEP_PX) * (len(one.text) % 2)
    return np.roll(pixels, spare, 1), np.roll(classes, spare // STEP_PX)


class Rows(torch.utils.data.IterableDataset[tuple[Tensor, Tensor]]):
    def __init__(self, fonts: Sequence[Path], words: Sequence[str], count: int, seed: int) -> None:
        self.fonts, self.words, self.count, self.seed = fonts, words, count, seed

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        cv2.setNumThreads(1)
        worker = torch.utils.data.get_worker_info()
        rng = Random(f"{self.seed} {worker and worker.id}")
        lines = iter(lambda: labelled_strip(self.fonts, self.words, rng), None)
        while True:
            pixels, classes = zip(*(_row(lines) for _ in range(self.count)), strict=True)
            yield torch.from_numpy(np.stack(pixels)), torch.from_numpy(np.stack(classes))


def _loss(scores: Tensor, classes: Tensor) -> Tensor:
    """CTC over the paths that name each character within a step of its centre."""
    near = nn.functional.max_pool1d(nn.functional.one_hot(classes, len(ALPHABET)).transpose(1, 2).float(), 3, 1, 1)
    near[:, 0] = 1
    logs = scores.float().log_softmax(2) - 30 * (1 - near.transpose(1, 2))
    # PyTorch's gradient holds only for odds that sum to 1, so the share that was ruled out is added apart.
    kept = logs.logsumexp(2, keepdim=True)
    steps, counts = torch.full((len(classes),), classes.shape[1]), (classes > 0).sum(1)
    paths = nn.functional.ctc_loss((logs - kept).transpose(0, 1), classes[classes > 0], steps, counts, 0, "sum", True)
    return (paths - kept.sum()) / counts.sum()


@torch.no_grad()
def _restore(network: Network, path: Path, sample: Tensor) -> None:
    """In the file each convolution has its normalisation folded in, so that is set from a sample to undo itself."""
    graph = onnx.load(path).graph
    stored = {one.name.removesuffix(".half"): onnx.numpy_helper.to_array(one) for one in graph.initializer}
    nodes = (node for node in graph.node if node.op_type == "Conv")
    *layers, head = ([torch.tensor(stored[name]).float() for name in node.input[1:]] for node in nodes)
    network.head.load_state_dict(dict(zip(("weight", "bias"), head, strict=True)))
    for (convolution, norm, _), (weight, bias) in zip([*network.stem, *network.context], layers, strict=True):
        convolution.weight.copy_(weight)
        norm.momentum, usual = 1.0, norm.momentum
        network(sample)
        norm.momentum = usual
        norm.weight.copy_((norm.running_var + norm.eps).sqrt())
        norm.bias.copy_(norm.running_mean + bias.to(sample.device))


@torch.no_grad()
def _step_orthogonally(weights: Tensor, momentum: Tensor, rate: float) -> None:
    """Muon (Jordan et al., 2024). PyTorch's own takes no convolutions, and works in a precision that CPUs lack."""
    momentum.lerp_(weights.grad, 0.1)
    step = weights.grad.lerp(momentum, 0.9).flatten(1)
    step = step / (step.norm() + 1e-7)
    for _ in range(4):
        square = step @ step.T
        step = 3.4445 * step + (-4.775 * square + 2.0315 * square @ square) @ step
    weights.sub_(step.reshape(weights.shape), alpha=rate * float(weights.norm()) / len(weights) ** 0.5)


def train(
    fonts: Sequence[Path], words: Sequence[str], minutes: float, seed: int, first: Path | None, halved: bool
) -> Network:
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    workers = min(os.cpu_count() or 1, 16) - 1 if device == "cuda" else 0
    rows = iter(
        torch.utils.data.DataLoader(Rows(fonts, words, ROWS[device], seed), batch_size=None, num_workers=workers)
    )
    network = Network().to(device, memory_format=torch.channels_last)
    if first:
        _restore(network, first, next(rows)[0][:, None].to(device) / 255)
    hidden = {layer[0].weight: torch.zeros_like(layer[0].weight) for layer in [*network.stem[1:], *network.context]}
    optimiser = torch.optim.AdamW([one for one in network.parameters() if one not in hidden], weight_decay=0)
    kept, losses = list[tuple[Tensor, ...]](), list[float]()
    start, rng, step = time.monotonic(), Random(seed), 0
    while (done := (time.monotonic() - start) / (60 * minutes)) < 1:
        fresh = step % REPEATS[device] == 0
        if fresh:
            kept = kept if REPEATS[device] > 1 else []
            kept.append(tuple(part.to(device) for part in next(rows)))
        pixels, classes = kept[-1] if fresh else rng.choice(kept)
        rate = min(done / 0.03 + 0.02, 1 - done)
        optimiser.param_groups[0]["lr"] = 1e-3 * rate
        with torch.autocast(device, torch.bfloat16, enabled=halved):
            scores = network(pixels[:, None] / 255)
        loss = _loss(scores, classes.long())
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        for weights, momentum in hidden.items():
            _step_orthogonally(weights, momentum, 8e-3 * rate)
        losses += [loss.item()] * fresh
        if step % 250 == 0:
            print(f"step {step}, {done:.0%}: loss {np.mean(losses):.4f} a character, on new lines", file=sys.stderr)
            losses.clear()
        step += 1
    return network.cpu().eval()


def export(network: Network, path: Path) -> None:
    """Weights are stored at half precision, and widened once when the file is loaded."""
    names = {"input_names": ["strip"], "output_names": ["odds"], "dynamic_axes": {"strip": {3: "w"}, "odds": {1: "s"}}}
    example = torch.zeros(1, 1, STRIP_HEIGHT_PX, 96)
    torch.onnx.export(nn.Sequential(network, nn.Softmax(2)).eval(), (example,), path, dynamo=False, **names)
    model = onnx.load(path)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, halved = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(halved, f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=f"Train the quick recogniser. It needs: apt install {PACKAGES}")
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="where those packages' files are")
    parser.add_argument("--minutes", type=float, default=20, help="how long to train")
    parser.add_argument("--start", type=Path, help="an earlier ONNX file, whose training goes on")
    parser.add_argument("--bfloat16", action="store_true", help="quicker, on a processor that has it")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files = sorted(path for path in options.share.rglob("*.[ot]t[fc]") if path.is_file())
    fit = (path for path in files if not any(part in path.name.lower() for part in UNFIT_FONTS))
    fonts = [path for path in fit if all(has(path, one) for one in "agQ7%@[")]
    listed = options.share / "dict" / "american-english"
    if not fonts or not listed.is_file():
        parser.error(f"there are no fonts or no word list under {options.share}. Install: {PACKAGES}")
    # Most figures are set in upright type with no serifs.
    usual = [path for path in fonts if any(n in path.name.lower() for n in ("sans", "roboto", "carlito", "go-"))]
    fonts += 2 * [path for path in usual if not any(n in path.name.lower() for n in ("ital", "obli", "mono", "light"))]
    words = [word for word in listed.read_text(encoding="utf-8").split() if word.isascii() and word.isalpha()]
    export(train(fonts, words, options.minutes, options.seed, options.start, options.bfloat16), options.output)


if __name__ == "__main__":
    main()
