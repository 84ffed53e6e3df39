"""A prompt and its reply, learnt by cross-entropy. The prompt is encoded as it is for `read` and `ask`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from derender.lab.train.encodings import Encodings
from derender.lab.train.optimiser import MuonWithAdamW
from derender.lab.train.order import by_length
from derender.lab.train.recipe import Scored, Scores, Settings
from derender.reason.models.base import Message
from derender.reason.models.card import Design
from derender.reason.models.local import Loaded, inputs_for

NO_LOSS = -100
WRITTEN_AT_ONCE = 16


class Pair(Protocol):
    @property
    def prompt(self) -> list[Message]: ...

    @property
    def reply(self) -> str: ...

    def fullest(self) -> Pair:
        """The form whose length counts, so that a control has the same samples as the run that it is set against."""


P = TypeVar("P", bound=Pair)
Write = Callable[[Sequence[Sequence[Message]]], list[str]]


class Supervised(Generic[P]):
    design: Design | None = None

    def __init__(
        self, loaded: Loaded, tuned: Any, settings: Settings, mark: Callable[[Sequence[P], Write], list[Scores]]
    ) -> None:
        self._loaded, self._tuned, self._settings, self._mark = loaded, tuned, settings, mark
        self._encodings = Encodings(self._encode)
        self._trims = "logits_to_keep" in inspect.signature(loaded.model.forward).parameters

    def _encode(self, pair: P) -> dict[str, Tensor]:
        """A batch of one. Only the reply and its end have labels."""
        loaded = self._loaded
        inputs = dict(inputs_for(loaded, [pair.prompt]))
        shape = inputs.pop("attention_mask").shape  # Padding will be on the right, where no earlier token sees it.
        reply = inputs["input_ids"].new_tensor([[*loaded.pieces(pair.reply), loaded.ends[-1]]])
        inputs["labels"] = reply.new_full(shape, NO_LOSS)
        for name in [name for name, values in inputs.items() if values.shape == shape]:
            inputs[name] = torch.cat([inputs[name], reply if name in ("input_ids", "labels") else 0 * reply], 1)
        return inputs

    def batch(self, pairs: Sequence[P]) -> dict[str, Any]:
        rows = [self._encodings[pair] for pair in pairs]
        paddings = {"input_ids": self._loaded.tokenizer.pad_token_id, "labels": NO_LOSS}
        inputs: dict[str, Any] = {name: _joined([row[name] for row in rows], paddings.get(name, 0)) for name in rows[0]}
        if self._trims:  # No logits are worked out for the part that is prompt in every row.
            labels = inputs["labels"][:, int((inputs["labels"] != NO_LOSS).any(0).int().argmax()) - 1 :]
            inputs |= {"labels": labels, "logits_to_keep": labels.shape[1]}
        return inputs

    def length(self, sample: P) -> int:
        prompt = int((self._encodings[sample]["labels"] == NO_LOSS).sum())
        return prompt + len(self._loaded.pieces(sample.fullest().reply)) + 1

    def trainer(self, arguments: Any, train: Sequence[tuple[P, int]], validation: Sequence[P]) -> Any:
        settings, optimiser = self._settings, None
        count = arguments.max_steps * settings.batch * settings.accumulate * arguments.world_size
        order = by_length([length for _, length in train], count, settings.batch, settings.seed)
        if settings.optimiser == "muon":
            tuned = [weights for weights in self._tuned.parameters() if weights.requires_grad]
            groups = [{"params": tuned, "lr": settings.learning_rate}]
            optimiser = MuonWithAdamW(groups, self._loaded.model, settings.weight_decay)
        return transformers.Trainer(
            self._tuned,
            arguments,
            data_collator=self.batch,
            train_dataset=[train[k][0] for k in order],
            eval_dataset=list(validation),
            optimizers=(optimiser, None),
        )

    def loss(self, trainer: Any, samples: Sequence[P]) -> float:
        return float(trainer.evaluate(list(samples))["eval_loss"])

    def score(self, samples: Sequence[P]) -> Scored:
        return Scored(self._mark(samples, lambda prompts: list(self._write(prompts))), {})

    def _write(self, prompts: Sequence[Sequence[Message]]) -> Iterator[str]:
        loaded, most = self._loaded, self._settings.reply_length
        for start in range(0, len(prompts), WRITTEN_AT_ONCE):
            inputs = inputs_for(loaded, prompts[start : start + WRITTEN_AT_ONCE])
            rows = loaded.model.eval().generate(**inputs, max_new_tokens=most, do_sample=False, use_cache=True)
            yield from loaded.tokenizer.batch_decode(rows[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    def save(self, folder: Path) -> None:
        """It has nothing beside the backbone."""


def _joined(tensors: Sequence[Tensor], padding: int) -> Tensor:
    """Batches of one as one batch, padded along the tokens or a picture's tiles where their counts differ."""
    if len({tensor.shape[1:] for tensor in tensors}) == 1:
        return torch.cat(list(tensors))
    return pad_sequence([tensor[0] for tensor in tensors], True, padding)
