"""An untrained model of SmolLM2's or SmolVLM's architecture, with a tokeniser made for one set."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from torch import Tensor

from derender.lab.train.recipe import HEAD_WIDTH, SeeingSettings, Settings

PAD, END = "<pad>", "<end_of_utterance>"
SPECIAL = [PAD, END, "<system>", "<user>", "<assistant>", "<image>", "<fake_token_around_image>", "<global-img>"]
TEMPLATE = (
    "{% for message in messages %}<{{ message.role }}>"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)
MOST_PIECES = 4096  # beside the 256 bytes, in which anything else is spelt
CONTEXT = 16384  # tokens
PATCH_PX = 8
INPUT_SCALE = 0.5  # of the embeddings. They are large, so that training does not wash out how they begin.
NUMBER_PERIODS = (3, 600)  # the shortest and longest of the waves that stand for a number
_NUMBER = re.compile(r"(\W*[A-Z]?)(?<!-)(-?\d+)")


def build(folder: Path, settings: Settings, pattern: str, texts: Iterable[str]) -> None:
    """Saves it as any model on the hub is saved. Raises ValueError."""
    transformers.set_seed(settings.seed)
    transformers.logging.disable_progress_bar()
    tokenizer = make_tokenizer(pattern, texts)
    language = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=CONTEXT,
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
        bos_token_id=None,
        **_sizes(settings.width, settings.layers),
    )
    if isinstance(settings, SeeingSettings):
        model, processor = _with_vision(language, tokenizer, settings)
    else:
        model, processor = transformers.LlamaForCausalLM(language), tokenizer
    embeddings = _embeddings(tokenizer.batch_decode([[piece] for piece in range(len(tokenizer))]), settings.width)
    with torch.no_grad():
        model.get_input_embeddings().weight.copy_(INPUT_SCALE * embeddings)
        model.get_output_embeddings().weight.copy_(embeddings / math.sqrt(settings.width))
    model.save_pretrained(folder)
    processor.save_pretrained(folder)


def make_tokenizer(pattern: str, texts: Iterable[str]) -> Any:
    """Each match of the pattern is one piece, and so is the text between two, if it comes more than once."""
    cutter = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(pattern), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    counts = Counter(piece for text in texts for piece, _ in cutter.pre_tokenize_str(text))
    common = [piece for piece, count in counts.most_common(MOST_PIECES) if count > 1]
    pieces = dict.fromkeys([*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet()), *common])
    tokenizer = Tokenizer(models.BPE({piece: k for k, piece in enumerate(pieces)}, [], ignore_merges=True))
    tokenizer.pre_tokenizer, tokenizer.decoder = cutter, decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=END, pad_token=PAD, chat_template=TEMPLATE
    )


def _sizes(width: int, layers: int) -> dict[str, float]:
    return {
        "hidden_size": width,
        "intermediate_size": 2 * width,
        "num_hidden_layers": layers,
        "num_attention_heads": width // HEAD_WIDTH,
        "initializer_range": 0.5 / math.sqrt(width),
    }


def _with_vision(language: Any, tokenizer: Any, settings: SeeingSettings) -> tuple[Any, Any]:
    side, token_px = settings.image_side, PATCH_PX * settings.pooling
    if not side or side % token_px:
        raise ValueError(f"With no base, image_side is a multiple of {token_px}, and not 0.")
    edge = {"longest_edge": side}
    images = transformers.Idefics3ImageProcessorPil(size=edge, max_image_size=edge, do_image_splitting=False)
    processor = transformers.Idefics3Processor(images, tokenizer, (side // token_px) ** 2, chat_template=TEMPLATE)
    config = transformers.Idefics3Config(
        text_config=language,
        vision_config=_sizes(settings.width, 1) | {"image_size": side, "patch_size": PATCH_PX},
        scale_factor=settings.pooling,
        image_token_id=processor.image_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    model = transformers.Idefics3ForConditionalGeneration(config)
    across = side // PATCH_PX
    places = torch.cartesian_prod(torch.arange(across), torch.arange(across))  # (patches, 2): row and column
    waves = _waves(places, settings.width // 2, 3, 4 * across).flatten(1)
    with torch.no_grad():
        model.get_encoder(modality="image").embeddings.position_embedding.weight.copy_(INPUT_SCALE * waves)
    return model, processor


def _embeddings(pieces: list[str], width: int) -> Tensor:
    """(pieces, width), at random, except that numbers which are near begin alike.

    Half of a number's embedding is Fourier features of its value, and half is that of the marks before it. A small
    model then learns sums from examples that leave out most pairs of numbers.
    """
    embeddings, half, marks = torch.randn(len(pieces), width), width // 2, dict[str, Tensor]()
    for row, piece in zip(embeddings, pieces, strict=True):
        if found := _NUMBER.fullmatch(piece):
            row[:half] = _waves(torch.tensor(float(found[2][:9])), half, *NUMBER_PERIODS)
            row[half:] = marks.setdefault(found[1], row[half:])
    return embeddings


def _waves(values: Tensor, width: int, shortest: float, longest: float) -> Tensor:
    """(...) to (..., width), with a mean square of 1. The periods are in a geometric series."""
    phases = math.tau * values[..., None] / torch.logspace(math.log10(shortest), math.log10(longest), width // 2)
    return math.sqrt(2) * torch.cat([phases.sin(), phases.cos()], -1)
