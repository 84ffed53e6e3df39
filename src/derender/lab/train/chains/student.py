"""The network in training: its batches, its trainer and its scores."""

from __future__ import annotations

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from derender.lab.train.chains.attention import decay, looks
from derender.lab.train.chains.curriculum import HEADS_ONLY, order_of, stage_at
from derender.lab.train.chains.objective import ANSWER, PROMPT, Batch, Objective
from derender.lab.train.chains.problem import Problem
from derender.lab.train.chains.settings import ChainSettings
from derender.lab.train.chains.teacher import RIVALS
from derender.lab.train.encodings import Encodings
from derender.lab.train.optimiser import MuonWithAdamW
from derender.lab.train.recipe import Scored, Scores, means
from derender.reason.models.base import Odds
from derender.reason.models.card import Design
from derender.reason.models.grounded.network import Elements
from derender.reason.models.grounded.scribe import Scribe
from derender.reason.models.local import Loaded

WRITTEN_AT_ONCE = 16
_PARTS = (*Batch._fields[:-1], *Elements._fields)


class Grounded:
    def __init__(self, loaded: Loaded, settings: ChainSettings) -> None:
        design = Design(
            element_tokens=settings.element_tokens,
            grounding=settings.grounding,
            spatial=settings.spatial_width,
            visual=settings.visual_width,
            semantic=settings.semantic_width,
        )
        self.design: Design | None = design
        self.scribe, self._settings = Scribe(loaded, design), settings
        self.objective = Objective(self.scribe.network, settings)
        self._encodings = Encodings(self._encode)

    def _encode(self, problem: Problem) -> dict[str, Tensor]:
        """One row of each part of a `Batch` and of its `Elements`."""
        scribe, lesson, task = self.scribe, problem.lesson, problem.task()
        prompt, pixels = scribe.prompt(task)
        parts = [(prompt, PROMPT, 0.0)]
        for k, (step, validity) in enumerate(zip(lesson.steps, lesson.validity, strict=True), 1):
            if self._settings.distillation:
                parts.append((scribe.encode(f"Step {k}: {step}\n", task.vocabulary), k, validity))
        parts.append(
            ([*scribe.encode(f"Answer: {lesson.answer}", task.vocabulary), scribe.loaded.ends[-1]], ANSWER, 0.0)
        )
        pieces, steps, valid = zip(*((piece, k, v) for own, k, v in parts for piece in own), strict=True)
        rivals = torch.tensor(pieces)[:, None].repeat(1, RIVALS)
        odds = torch.zeros(rivals.shape).index_fill(1, torch.tensor(0), 1)
        for place, shares in self._aligned(pieces[len(prompt) :], lesson.odds if self._settings.distillation else ()):
            rivals[len(prompt) + place, : len(shares)] = torch.tensor(list(shares))
            odds[len(prompt) + place, : len(shares)] = torch.tensor(list(shares.values())) / sum(shares.values())
        row = [*map(torch.tensor, (pieces, steps, valid)), rivals, odds, pixels]
        row += [part[0] for part in scribe.elements([task])]
        return dict(zip(_PARTS, row, strict=True))

    def _aligned(self, pieces: Sequence[int], odds: Odds) -> list[tuple[int, dict[int, float]]]:
        """The teacher's odds where both cut the text alike, for the rivals that are one piece of ours."""
        if not odds:
            return []
        loaded, found = self.scribe.loaded, []
        ours = [loaded.tokenizer.decode([piece]) if piece < self.scribe.network.pieces else None for piece in pieces]
        matcher = SequenceMatcher(None, ours, [text for text, _ in odds], autojunk=False)
        for start, theirs, size in matcher.get_matching_blocks():
            for place, (_, rivals) in zip(range(start, start + size), odds[theirs:], strict=False):
                spelt = ((loaded.pieces(text), share) for text, share in islice(rivals.items(), RIVALS) if share > 0)
                shares = {own[0]: share for own, share in spelt if len(own) == 1 and own[0] not in self.scribe.banned}
                found += [(place, shares)] * (pieces[place] in shares)
        return found

    def _collate(self, problems: Sequence[Problem]) -> dict[str, Tensor]:
        """Flat, as a trainer moves and counts it."""
        rows, device = [self._encodings[problem] for problem in problems], self.scribe.loaded.model.device
        return {
            name: pad_sequence([row[name] for row in rows], True, -1 if name == "names" else 0).to(device)
            for name in _PARTS
        }

    def batch(self, problems: Sequence[Problem]) -> Batch:
        return _nested(self._collate(problems))

    def length(self, sample: Problem) -> int:
        return len(self._encodings[sample]["pieces"])

    def trainer(self, arguments: Any, train: Sequence[tuple[Problem, int]], validation: Sequence[Problem]) -> Any:
        settings, network = self._settings, self.scribe.network
        arguments.ddp_find_unused_parameters = True
        count = arguments.max_steps * settings.batch * settings.accumulate * arguments.world_size
        order = order_of([len(one.lesson.steps) for one, _ in train], count, settings.seed, settings.curriculum)
        tuned = [weights for weights in network.backbone.parameters() if weights.requires_grad]
        groups = [
            {"params": tuned, "lr": settings.learning_rate},
            {"params": list(network.heads.parameters()), "lr": settings.heads_rate},
        ]
        if settings.optimiser == "muon":
            optimiser = MuonWithAdamW(groups, network.backbone, settings.weight_decay)
        else:
            optimiser = torch.optim.AdamW(groups, weight_decay=settings.weight_decay)
        return _Trainer(
            self.objective,
            arguments,
            data_collator=self._collate,
            train_dataset=[train[k][0] for k in order],
            eval_dataset=list(validation),
            optimizers=(optimiser, None),
            callbacks=[_Stages(self.objective)] if settings.stages else [],
        )

    def loss(self, trainer: Any, samples: Sequence[Problem]) -> float:
        taught = [one for one in samples if one.lesson.steps]
        return float(trainer.evaluate(taught)["eval_loss"]) if taught else math.nan

    def score(self, samples: Sequence[Problem]) -> Scored:
        scores = []
        for start in range(0, len(samples), WRITTEN_AT_ONCE):
            some = samples[start : start + WRITTEN_AT_ONCE]
            replies = self.scribe.write([one.task() for one in some], self._settings.reply_length)
            scores += [one.marked(reply.text) for one, (reply, _) in zip(some, replies, strict=True)]
        seen = means(looks(self.scribe.network, self.batch([one])) for one in samples if one.lesson.steps)
        return Scored(scores, seen | decay(seen))

    def save(self, folder: Path) -> None:
        self.scribe.save(folder)


def _nested(parts: dict[str, Tensor]) -> Batch:
    elements = Elements(*(parts[name] for name in Elements._fields))
    return Batch(**{name: parts[name] for name in Batch._fields[:-1]}, elements=elements)


class _Stages(transformers.TrainerCallback):
    def __init__(self, objective: Objective) -> None:
        self._objective = objective

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._objective.stage = stage_at(state.global_step, state.max_steps)

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """The gradients are dropped, since several processes cannot change which weights they share."""
        if self._objective.stage == HEADS_ONLY:
            self._objective.network.backbone.zero_grad()


class _Trainer(transformers.Trainer):
    """It logs each part of the loss, and its checkpoints leave out the weights that are frozen."""

    def __init__(self, objective: Objective, *arguments: Any, **named: Any) -> None:
        super().__init__(objective, *arguments, **named)
        self.can_return_loss, self.model_accepts_loss_kwargs = True, False
        self._parts: list[Scores] = []
        self._tuned = {name: weights for name, weights in objective.named_parameters() if weights.requires_grad}

    def compute_loss(self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, **_: Any) -> Any:
        parts = model(_nested(inputs))
        loss = parts.pop("loss")
        if model.training:
            self._parts.append({name: float(part.detach()) for name, part in parts.items()})
        return (loss, {}) if return_outputs else loss

    def log(self, logs: Scores, *arguments: Any, **named: Any) -> None:
        super().log(logs | means(self._parts), *arguments, **named)
        self._parts = []

    def save_model(self, output_dir: str, **_: Any) -> None:
        if self.args.should_save:
            Path(output_dir).mkdir(parents=True, exist_ok=True)
            save_file(self._tuned, Path(output_dir) / transformers.utils.SAFE_WEIGHTS_NAME)

    def _issue_warnings_after_load(self, result: Any) -> None:
        if lost := [name for name in result.missing_keys if name in self._tuned]:
            raise ValueError(f"The checkpoint lacks {lost[0]}, so it is of another model.")
