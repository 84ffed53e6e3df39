"""Post-training quantisation to 8-bit integers, which halves the time of a U-Net on a CPU."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace

import onnx
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_static

from derender.scene.base import Array


def quantise(source: Path, target: Path, batches: Iterable[Array]) -> None:
    """The range of each activation is the widest that `batches` give it.

    Kernels get 7 bits. With 8, sums saturate on a CPU that has no VNNI, and the result would depend on the machine.
    """
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(str(source), options)  # folds the batch norms
    model, feeds = onnx.load(target), ({"input": batch} for batch in batches)
    quantize_static(
        model,
        target,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
        nodes_to_exclude=_kept_in_floats(model.graph),
    )


def _kept_in_floats(graph: onnx.GraphProto) -> list[str]:
    """The first layer, which must see faint ink, and all from the heads on, whose logits have a wide range."""
    names, late = [next(node.name for node in graph.node if node.op_type == "Conv")], set[str]()
    for node in graph.node:
        if "head" in node.name or late.intersection(node.input):
            names.append(node.name)
            late.update(node.output)
    return names
