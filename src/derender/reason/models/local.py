"""A Hugging Face model in this process, with a mask that makes an unknown element impossible."""

from __future__ import annotations

import base64
import io
import os
import re
import sys
from collections.abc import Sequence
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any

from PIL import Image

from derender.reason.models.base import Message, ModelError, Reply, Usage, pictures_of, text_of
from derender.reason.models.mask import Mask, Spellings
from derender.reason.models.settings import LOCAL, Settings

USUAL_REPLY_TOKENS = 512


class Loaded:
    """A model with its processor, or for one that takes only text, its tokeniser."""

    def __init__(self, name: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_UPDATE_CHECK", "1")
        try:
            self.torch, transformers = import_module("torch"), import_module("transformers")
        except ImportError:
            raise ModelError("settings", "A local model needs the train extra: pip install '.[train]'.") from None
        if not sys.stderr.isatty():
            transformers.utils.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self.sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
            reader = transformers.AutoProcessor if self.sees else transformers.AutoTokenizer
            if config.model_type == "smolvlm":  # Its own processor only adds video, for which it needs torchvision.
                reader = transformers.Idefics3Processor
            maker = transformers.AutoModelForImageTextToText if self.sees else transformers.AutoModelForCausalLM
            self.processor = reader.from_pretrained(name, trust_remote_code=False)
            gpu = self.torch.cuda.is_available()
            self.model = maker.from_pretrained(name, trust_remote_code=False, dtype="auto" if gpu else "float32")
        except (OSError, ValueError, ImportError) as error:
            raise ModelError("not_found", f"Cannot load {name}: {' '.join(str(error).split())[:300]}") from None
        self.model.to("cuda" if gpu else "cpu").eval()
        self.tokenizer = getattr(self.processor, "tokenizer", self.processor)
        self.tokenizer.padding_side = "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        if not self.processor.chat_template:
            raise ModelError(
                "settings", f"{name} has no chat template. Name a model that is tuned to follow instructions."
            )
        self.context: int = getattr(config.get_text_config(), "max_position_embeddings", None) or 1 << 30

    @property
    def ends(self) -> list[int]:
        """The pieces that end a reply. Where there are several, the last is the one that ends a turn of chat."""
        ends = self.model.generation_config.eos_token_id
        return ends if isinstance(ends, list) else [self.tokenizer.eos_token_id if ends is None else ends]

    def pieces(self, text: str) -> list[int]:
        """Of plain text, in which nothing is taken for a special piece."""
        pieces: list[int] = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        return pieces

    @cached_property
    def special(self) -> dict[int, str]:
        added = {k: token.content for k, token in self.tokenizer.added_tokens_decoder.items() if token.special}
        return added | dict(zip(self.tokenizer.all_special_ids, self.tokenizer.all_special_tokens, strict=True))

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(pieces_of(self.tokenizer, self.special))


def pieces_of(tokenizer: Any, special: dict[int, str]) -> list[bytes]:
    """Byte-level vocabularies show each byte as a letter; SentencePiece shows a space as ▁ and a stray byte in hex."""
    names = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = (byte for byte in range(256) if byte not in plain)
    letters = {chr(byte): byte for byte in plain} | {chr(256 + k): byte for k, byte in enumerate(hidden)}
    by_bytes = sum("Ġ" in (name or "") for name in names) > sum("▁" in (name or "") for name in names)

    def spelt(name: str) -> bytes:
        if by_bytes and all(letter in letters for letter in name):
            return bytes(letters[letter] for letter in name)
        return bytes.fromhex(name[3:5]) if re.fullmatch(r"<0x[0-9A-F]{2}>", name) else name.replace("▁", " ").encode()

    return [b"" if k in special else spelt(name or "") for k, name in enumerate(names)]


load = lru_cache(maxsize=1)(Loaded)


class LocalChat:
    def __init__(self, model: Settings, rivals: int = 0) -> None:
        """`rivals` is how many of the likeliest pieces each place of a reply should tell."""
        self.usage, self.notes = Usage(), list[str]()
        self._model, self._card, self._rivals = model, model._card(), rivals

    def close(self) -> None:
        """The weights stay loaded for the next question."""

    def complete(self, messages: Sequence[Message], tools: Sequence[Message] = (), tokens: Sequence[str] = ()) -> Reply:
        if tools:
            raise ModelError("no_tools", "A local model calls tools in its text.")
        messages = self._card.suited(messages) if self._card else messages
        loaded, most = load(self._model.name.removeprefix(LOCAL)), self._model.max_tokens or USUAL_REPLY_TOKENS
        if not loaded.sees and any(map(pictures_of, messages)):
            raise ModelError("no_images", f"The model takes no pictures ({self._model.name} reads only text).")
        inputs = inputs_for(loaded, [messages])
        start = inputs["input_ids"].shape[1]
        if start + most > loaded.context:
            raise ModelError(
                "context", f"The prompt has {start} tokens and the reply may take {most}, of {loaded.context}."
            )
        sampling = (
            {"do_sample": True, "temperature": self._model.temperature}
            if self._model.temperature
            else {"do_sample": False}
        )
        masks = [masking(Mask(loaded.spellings, tokens), start)] if tokens else []
        odds: list[dict[str, float]] = []
        masks += [_noting(loaded, odds, self._rivals)] if self._rivals else []
        try:
            output = loaded.model.generate(
                **inputs, **sampling, max_new_tokens=most, max_time=self._model.timeout, logits_processor=masks
            )[0, start:].tolist()
        except (RuntimeError, MemoryError) as error:
            raise ModelError("server", f"The local model failed: {' '.join(str(error).split())[:300]}") from None
        self.usage += Usage(requests=1, input_tokens=start, output_tokens=len(output))
        ended = output[-1] in loaded.ends
        if not ended and len(output) < most:
            raise ModelError(
                "timeout", f"The local model did not finish in {self._model.timeout:g} s. Raise --timeout."
            )
        told = tuple((loaded.tokenizer.decode([piece]), rivals) for piece, rivals in zip(output, odds, strict=False))
        return Reply(loaded.tokenizer.decode(output, skip_special_tokens=True), cut_off=not ended, odds=told)


def _noting(loaded: Loaded, odds: list[dict[str, float]], rivals: int) -> Any:
    """A logits processor that changes nothing, and adds the likeliest pieces at each place to `odds`."""

    def process(_: Any, scores: Any) -> Any:
        shares, pieces = scores[0].softmax(-1).topk(rivals)
        odds.append({loaded.tokenizer.decode([k]): p for k, p in zip(pieces.tolist(), shares.tolist(), strict=True)})
        return scores

    return process


def masking(mask: Mask, start: int) -> Any:
    """A logits processor. `start` is where the reply begins in each row."""

    def process(written: Any, scores: Any) -> Any:
        masked = scores.clone()
        for row, pieces in enumerate(written[:, start:].tolist()):
            only, listed = mask.rule(pieces)
            if only:
                masked[row] = -float("inf")
                # Another processor may have ruled out all that we allow.
                masked[row, listed] = scores[row, listed].clamp(min=-1e4)
            else:
                masked[row, listed] = -float("inf")
        return masked

    return process


def inputs_for(loaded: Loaded, conversations: Sequence[Sequence[Message]]) -> Any:
    """A row for each conversation, up to where its reply begins. Rows are padded on the left."""
    options = {"add_generation_prompt": True, "tokenize": True, "return_dict": True, "return_tensors": "pt"}
    padding: dict[str, Any] = {"processor_kwargs": {"padding": True}} if loaded.sees else {"padding": True}
    turns = [_turns(loaded, messages) for messages in conversations]
    return loaded.processor.apply_chat_template(turns, **options, **padding).to(loaded.model.device)


def _turns(loaded: Loaded, messages: Sequence[Message]) -> list[Message]:
    marks = sorted(loaded.special.values(), key=len, reverse=True)
    steering = re.compile("|".join(map(re.escape, marks)) or "(?!)")
    turns = []
    for message in messages:
        # Text from a figure must not end a turn, or stand for a picture.
        text = steering.sub(lambda found: " ".join(found[0]), text_of(message))
        images = (Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in pictures_of(message))
        parts = [*({"type": "image", "image": image} for image in images), {"type": "text", "text": text}]
        turns.append({"role": message["role"], "content": parts if loaded.sees else text})
    return turns
