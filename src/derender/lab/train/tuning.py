"""What the recipes share of transformers, PEFT and Accelerate."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate import PartialState
from peft import LoraConfig, PeftModel, get_peft_model

from derender.lab.train.folder import Folder
from derender.lab.train.recipe import Job, SeeingSettings, Settings
from derender.reason.models.local import Loaded

WARM_UP = 0.05  # of the steps
MOST_CPU_TOKENS = 16384  # at once, with padding
TELL_EVERY_S = 10
WAIT_S = 48 * 3600  # for the first process, which alone asks the teacher and scores


def _on_cpu() -> bool:
    return not (torch.cuda.is_available() or torch.backends.mps.is_available())


def cluster() -> Any:
    """It also gives this process its own GPU."""
    return PartialState(cpu=_on_cpu(), timeout=timedelta(seconds=WAIT_S))


def load_base(base: str, settings: Settings, sees: bool) -> Loaded:
    """In full precision, whatever it was saved in. Raises ModelError, or ValueError if it does not suit the recipe."""
    transformers.logging.disable_progress_bar()
    transformers.set_seed(settings.seed)
    loaded = Loaded(base)
    if sees and not loaded.sees:
        raise ValueError(f"{base} takes no pictures. Set base to a vision-language model.")
    if isinstance(settings, SeeingSettings) and settings.image_side:
        _show_whole(loaded, settings.image_side)
    loaded.model.float()
    return loaded


def _show_whole(loaded: Loaded, side: int) -> None:
    """As one square, where SmolVLM would cut a picture into 17 tiles. The processor is saved with the model."""
    config, images = loaded.model.config, loaded.processor.image_processor
    if not hasattr(images, "do_image_splitting"):
        raise ValueError("image_side is for models of SmolVLM's family. Set it to 0.")
    token_px, most = config.vision_config.patch_size * config.scale_factor, config.vision_config.image_size
    if side % token_px or side > most:
        raise ValueError(f"For this model, image_side is a multiple of {token_px}, up to {most}.")
    images.do_image_splitting, images.size, images.max_image_size = (
        False,
        {"longest_edge": side},
        {"longest_edge": side},
    )
    loaded.processor.image_seq_len = (side // token_px) ** 2


def adapted(loaded: Loaded, settings: Settings) -> Any:
    """LoRA goes on every linear layer of the language model, in place. The result is what `save` takes."""
    model, rank = loaded.model, settings.rank
    if not settings.base:
        for table in (model.get_input_embeddings(), model.get_output_embeddings()):
            table.requires_grad_(not settings.fixed_embeddings)
        return model
    if not rank:
        if loaded.sees:
            model.get_encoder(modality="image").requires_grad_(False)
        return model
    linear = {layer for layer in model.get_decoder().modules() if isinstance(layer, torch.nn.Linear)}
    names = [name for name, layer in model.named_modules() if layer in linear - {model.get_output_embeddings()}]
    return get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names, task_type="CAUSAL_LM"))


def _at_once(batch: int, longest: int) -> int:
    """The greatest even part of a batch that suits a laptop's memory. The parts' gradients are added up."""
    return next((size for size in range(batch, 1, -1) if not batch % size and size * longest <= MOST_CPU_TOKENS), 1)


def arguments(settings: Settings, checkpoints: Path, lengths: Sequence[int]) -> Any:
    each = settings.batch * settings.accumulate * cluster().num_processes
    steps = settings.steps or math.ceil(settings.epochs * len(lengths) / each)
    gpu = torch.cuda.is_available()
    batch = settings.batch if gpu else _at_once(settings.batch, max(lengths))
    options = {
        "output_dir": str(checkpoints),
        "max_steps": steps,
        "learning_rate": settings.learning_rate,
        "weight_decay": settings.weight_decay,
        "lr_scheduler_type": "cosine",
        "warmup_steps": int(WARM_UP * steps),
        "per_device_train_batch_size": batch,
        "per_device_eval_batch_size": batch,
        "gradient_accumulation_steps": settings.accumulate * settings.batch // batch,
        "eval_strategy": "steps",
        "eval_steps": settings.save_every,
        "save_steps": settings.save_every,
        "save_total_limit": 2,
        "load_best_model_at_end": True,
        "metric_for_best_model": "loss",
        "prediction_loss_only": True,
        "logging_steps": 1,
        "report_to": "none",
        "disable_tqdm": True,
        "seed": settings.seed,
        "use_cpu": _on_cpu(),
        "bf16": torch.cuda.is_bf16_supported() if gpu else settings.bfloat16,
        "activation_checkpointing": False,
        "dataloader_pin_memory": False,
        "remove_unused_columns": False,
        "train_sampling_strategy": "sequential",  # A student lists the whole run's samples in their order.
        "ddp_timeout": WAIT_S,
    }
    return transformers.TrainingArguments(**options)


class Diary(transformers.TrainerCallback):
    """Logs each step, tells how far the run is, and ends it on time with a validation and a checkpoint."""

    def __init__(self, job: Job[Any], folder: Folder) -> None:
        self._job, self._folder, self._told = job, folder, -math.inf
        self._earlier = next(reversed(folder.logged()), {"cpu_s": 0.0, "wall_s": 0.0})
        self.cpu_s, self.wall_s = self._earlier["cpu_s"], self._earlier["wall_s"]
        self._began: tuple[float, float] | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = time.process_time(), time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        assert self._began
        late = torch.tensor(
            float(0 < self._job.settings.minutes * 60 < time.monotonic() - self._began[1]), device=args.device
        )
        if args.world_size > 1:  # All must stop at one step.
            torch.distributed.all_reduce(late)
        if late or state.global_step >= state.max_steps:
            control.should_training_stop = control.should_evaluate = control.should_save = True

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if not self._began or not {"loss", "eval_loss"} & set(logs):
            return
        self.cpu_s = self._earlier["cpu_s"] + time.process_time() - self._began[0]
        self.wall_s = self._earlier["wall_s"] + time.monotonic() - self._began[1]
        self._folder.log(
            {"step": state.global_step, "cpu_s": round(self.cpu_s, 1), "wall_s": round(self.wall_s, 1)} | logs
        )
        if "eval_loss" in logs or self.wall_s - self._told > TELL_EVERY_S:
            self._told, name = self.wall_s, "validation loss" if "eval_loss" in logs else "loss"
            loss = float(logs.get("eval_loss", logs.get("loss", 0)))
            self._job.tell(
                f"Step {state.global_step} of {state.max_steps}, {self.wall_s / 60:.1f} min: {name} {loss:.3f}"
            )

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = None


def watch(trainer: Any, job: Job[Any], folder: Folder) -> Diary:
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.add_callback(diary := Diary(job, folder))
    return diary


def fit(trainer: Any, checkpoint: Path | None) -> None:
    """Leaves the model with the weights of the least validation loss."""
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    trainer.model.eval()


def save(tuned: Any, loaded: Loaded, folder: Path) -> None:
    """With LoRA merged in, so that the folder needs neither PEFT nor the base."""
    model = tuned.merge_and_unload() if isinstance(tuned, PeftModel) else tuned
    model.config.get_text_config().use_cache = True  # A trainer turns it off.
    model.save_pretrained(folder)
    loaded.processor.save_pretrained(folder)
