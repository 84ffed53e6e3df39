"""Running ONNX networks. Every network of ours, and each OCR model, is opened here."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path
from typing import Any

from derender.scene.base import Array


@cache
def _runtime() -> Any:
    """All sessions share one arena. Each would else keep the memory of its largest run."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    import onnxruntime  # type: ignore[import-untyped, unused-ignore]

    onnxruntime.disable_telemetry_events()
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, None)
    return onnxruntime


def open_session(path: Path) -> Any:
    """On one thread, since batches run a process for each core. Raises ValueError if the file is no model."""
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # a plan is kept for each size, and nearly every input has its own
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        raise ValueError(f"{path} is no ONNX model that onnxruntime can load.") from error


_loaded = cache(open_session)


def quantised(weights: Path) -> Path:
    """Where the trainer puts a network's 8-bit form. The other is kept for training to go on from."""
    return weights.with_suffix(".int8.onnx")


def run_network(weights: Path, batch: Array) -> list[Array]:
    """The outputs of a network that has one input. It is loaded once in a process."""
    session = _loaded(weights)
    outputs: list[Array] = session.run(None, {session.get_inputs()[0].name: batch})
    return outputs
