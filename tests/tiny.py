"""Models of the presets' architectures, small enough to learn a few samples in seconds. Their weights are random."""

from pathlib import Path

import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

END, PAD = "<end_of_utterance>", "<pad>"
PICTURE_PIECES = ["<image>", "<fake_token_around_image>", "<global-img>"]
TEMPLATE = (
    "{% for message in messages %}{{ message.role }}:"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}{% endif %}<end_of_utterance>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
SIDE, PATCH = 64, 8
VISION = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def _tokenizer(texts, **named):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet, special = pre_tokenizers.ByteLevel.alphabet(), [PAD, END, *PICTURE_PIECES, *named.values()]
    trainer = trainers.BpeTrainer(
        vocab_size=700, special_tokens=special, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=END, pad_token=PAD, chat_template=TEMPLATE, extra_special_tokens=named
    )


def _language(tokenizer, form=transformers.LlamaConfig, **more):
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    ends = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    return form(vocab_size=len(tokenizer), initializer_range=0.1, **sizes, **ends, **more)


def make_text_model(folder: Path, texts) -> str:
    transformers.set_seed(0)
    tokenizer = _tokenizer(texts)
    config = _language(tokenizer)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def make_vision_model(folder: Path, texts) -> str:
    transformers.set_seed(0)
    images = transformers.Idefics3ImageProcessorPil(size={"longest_edge": SIDE}, max_image_size={"longest_edge": SIDE})
    processor = transformers.Idefics3Processor(images, _tokenizer(texts), image_seq_len=4, chat_template=TEMPLATE)
    language = _language(processor.tokenizer)
    config = transformers.Idefics3Config(
        text_config=language,
        vision_config=VISION | {"image_size": SIDE, "patch_size": PATCH},
        scale_factor=4,
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )
    transformers.Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def make_mistral(folder: Path, texts) -> str:
    tokenizer = _tokenizer(texts)
    config = _language(tokenizer, transformers.MistralConfig, num_key_value_heads=1)
    tokenizer.pad_token = config.pad_token_id = None  # Mistral has none.
    transformers.MistralForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def make_gemma3(folder: Path, texts) -> str:
    tokenizer = _tokenizer(texts, boi_token="<start_of_image>", eoi_token="<end_of_image>", image_token="<image>")
    images = transformers.Gemma3ImageProcessorPil(size={"height": SIDE, "width": SIDE})
    template = TEMPLATE.replace("<image>", tokenizer.boi_token)
    config = transformers.Gemma3Config(
        text_config=_language(tokenizer, transformers.Gemma3TextConfig, num_key_value_heads=1, head_dim=24),
        vision_config=VISION | {"image_size": SIDE, "patch_size": PATCH, "vision_use_head": False},
        mm_tokens_per_image=4,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )
    model = transformers.Gemma3ForConditionalGeneration(config)
    model.model.multi_modal_projector.mm_input_projection_weight.data.normal_()  # It begins at zero.
    model.save_pretrained(folder)
    transformers.Gemma3Processor(images, tokenizer, template, image_seq_length=4).save_pretrained(folder)
    return str(folder)


def make_smolvlm2(folder: Path, texts) -> str:
    """With the 2.2B model's side, patch and pooling, and the names of its processors."""
    images = transformers.SmolVLMImageProcessorPil(max_image_size={"longest_edge": 384})
    processor = transformers.Idefics3Processor(images, _tokenizer(texts), image_seq_len=81, chat_template=TEMPLATE)
    config = transformers.SmolVLMConfig(
        text_config=_language(processor.tokenizer),
        vision_config=VISION | {"image_size": 384, "patch_size": 14},
        scale_factor=3,
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )
    transformers.SmolVLMForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    for path in folder.glob("*_config.json"):
        path.write_text(path.read_text().replace("Idefics3Processor", "SmolVLMProcessor"))
    return str(folder)
