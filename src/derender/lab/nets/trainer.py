"""The trainer of every network: seeded, bounded by steps and resumable, on a CPU or a GPU."""

from __future__ import annotations

import copy
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from derender.lab.nets.export import describe, export, load_export
from derender.lab.nets.muon import Muon
from derender.lab.nets.quantise import quantise
from derender.lab.nets.recipe import Recipe, load_recipe
from derender.vision.runtime import open_session, quantised

WARM_UP_STEPS = 60
WEIGHT_DECAY = 0.05
AVERAGE_STEPS = 100  # the memory of the averaged weights, which are the ones exported
MOST_GRADIENT = 10.0


@dataclass(frozen=True)
class Run:
    """All that decides the weights. The rate is constant, and falls to nothing over the last `decay` steps."""

    network: str
    steps: int
    decay: int = 0
    batch: int = 6
    rate: float = 3e-3
    seed: int = 0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / WARM_UP_STEPS, 1, (self.steps - step) / max(self.decay, 1))

    @property
    def command(self) -> str:
        options = (f"--{name} {value}" for name, value in asdict(self).items() if name != "network")
        return f"python -m derender.lab.nets {self.network} FOLDER {' '.join(options)}"


class _Batches(Dataset):
    """Each step's batch depends on the seed and the step alone, so a resumed run sees what an unbroken one would."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __getitem__(self, step: int) -> list[Tensor]:
        arrays = load_recipe(self.run.network).batch(f"train {self.run.seed} {step}", self.run.batch)
        return [torch.from_numpy(array) for array in arrays]


class Trainer:
    """Takes up the checkpoint in `folder` if there is one, and else the exported weights `start`, if given."""

    def __init__(self, run: Run, folder: Path, start: Path | None = None, device: str | None = None) -> None:
        self.run, self.folder, self.recipe = run, folder, load_recipe(run.network)
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.manual_seed(run.seed)
        self.network = self.recipe.network().to(self.device, memory_format=torch.channels_last)
        self.step = 0
        self.earlier: list[dict[str, Any]] = []  # the runs that led to the starting weights
        checkpoint = folder / "checkpoint.pt"
        if start and not checkpoint.exists():
            self.earlier = load_export(self.network, start)["runs"]
        self.average = copy.deepcopy(self.network).eval()
        self.optimisers = _optimisers(self.network, run.rate)
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location=self.device)
            self.step, self.earlier = saved["step"], saved["earlier"]
            for part, state in zip(self._parts, saved["states"], strict=True):
                part.load_state_dict(state)

    @property
    def _parts(self) -> list[Any]:
        return [self.network, self.average, *self.optimisers]

    def train(self, every: int, validation: int, workers: int = 0, report: Callable[[str], None] = print) -> Path:
        """Save a checkpoint and an export each `every` steps, scored on `validation` batches. Gives the export."""
        steps = range(self.step, self.run.steps)
        losses, began = defaultdict(list), time.monotonic()
        for batch in DataLoader(_Batches(self.run), batch_size=None, sampler=steps, num_workers=workers):
            for name, loss in self._learn([tensor.to(self.device) for tensor in batch]).items():
                losses[name].append(loss)
            if self.step % every == 0 and self.step < self.run.steps:
                self.save(validation)
                shown = " ".join(f"{name}={mean(values):.2f}" for name, values in losses.items())
                report(f"step {self.step}, {time.monotonic() - began:.0f} s: {shown}")
                losses.clear()
        return self.save(validation, last=True)

    def _learn(self, batch: Sequence[Tensor]) -> dict[str, float]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=_has_bfloat16(self.device)):
            outputs = self.network(batch[0].contiguous(memory_format=torch.channels_last))
        losses = self.recipe.losses([output.float() for output in outputs], batch[1:])
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), MOST_GRADIENT, error_if_nonfinite=True)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.run.rate_at(self.step)
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        share = 1 / min(1 + self.step / 10, AVERAGE_STEPS)
        for kept, latest in zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True):
            if kept.is_floating_point():
                kept.lerp_(latest, share)
        return {name: loss.item() for name, loss in losses.items()}

    def save(self, validation: int, last: bool = False) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        staged = self.folder / "checkpoint.part"
        states = [part.state_dict() for part in self._parts]
        torch.save({"step": self.step, "earlier": self.earlier, "states": states}, staged)
        staged.replace(self.folder / "checkpoint.pt")
        this = {"command": self.run.command, "seed": self.run.seed, "steps": self.step, "batch": self.run.batch}
        manifest: dict[str, Any] = {
            "runs": [*self.earlier, this] if self.step else self.earlier,
            "materials": list(self.recipe.materials()),
            "validation": validate(self.recipe, self.average, validation, self.run.batch, self.device),
        }
        path = self.folder / self.recipe.weights.name
        example = torch.from_numpy(self.recipe.batch("example", 1)[0])
        export(self.average, example, self.recipe.outputs, path, manifest)
        if last and self.recipe.quantised:
            quantise(path, quantised(path), (self.recipe.batch(f"calibrate {k}", 2)[0] for k in range(4 * validation)))
            scores = validate(self.recipe, partial(_run, open_session(quantised(path))), validation, self.run.batch)
            describe(path, manifest | {"validation_int8": scores})
        return path


def _run(session: Any, picture: Tensor) -> list[Tensor]:
    return [torch.from_numpy(one) for one in session.run(None, {"input": picture.contiguous().numpy()})]


def _has_bfloat16(device: torch.device) -> bool:
    """A CPU without these instructions emulates them, many times slower than float32."""
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden kernels, and AdamW for the rest: biases, norms, and the heads, which are named so."""
    hidden = {name for name, one in network.named_parameters() if one.ndim > 1 and "head" not in name}
    return [
        Muon([one for name, one in network.named_parameters() if name in hidden], rate, WEIGHT_DECAY),
        torch.optim.AdamW([one for name, one in network.named_parameters() if name not in hidden], rate, (0.9, 0.98)),
    ]


def validate(
    recipe: Recipe, network: Callable[[Tensor], Sequence[Tensor]], batches: int, size: int, device: Any = "cpu"
) -> dict[str, float]:
    """The mean of each score over batches that no run trains on."""
    scores = defaultdict(list)
    with torch.no_grad():
        for index in range(batches):
            picture, *targets = (torch.from_numpy(one).to(device) for one in recipe.batch(f"validate {index}", size))
            for name, score in recipe.scores(network(picture), targets).items():
                scores[name].append(score)
    return {name: round(mean(values), 3) for name, values in scores.items()}
