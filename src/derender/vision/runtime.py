"""Running ONNX networks. Every network of ours, and each OCR model, is opened here."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path
from typing import Any

from derender.scene.base import Array


def open_session(path: Path) -> Any:
    """On one thread, since batches run a process for each core. Raises ValueError if the file is no model."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    import onnxruntime  # type: ignore[import-untyped, unused-ignore]

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # a plan is kept for each size, and nearly every input has its own
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        raise ValueError(f"{path} is no ONNX model that onnxruntime can load.") from error


_loaded = cache(open_session)


def run_network(weights: Path, batch: Array) -> list[Array]:
    """The outputs of a network that has one input. It is loaded once in a process."""
    session = _loaded(weights)
    outputs: list[Array] = session.run(None, {session.get_inputs()[0].name: batch})
    return outputs
