"""A network to an ONNX file with its manifest, and back, so that training can go on from shipped weights."""

from __future__ import annotations

import copy
import hashlib
import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

HALF = ".half"  # the ending of a stored kernel's name


def export(
    network: nn.Module, example: Tensor, outputs: Sequence[str], path: Path, manifest: Mapping[str, Any]
) -> None:
    """Batch norms stay apart and kernels are stored in float16. onnxruntime folds both when it loads the file."""
    free = {0: "batch", 2: "height", 3: "width"}
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter folds the batch norms
        torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            (example.cpu(),),
            buffer,
            input_names=["input"],
            output_names=list(outputs),
            dynamic_axes={"input": free} | {name: {0: "batch"} for name in outputs},
            do_constant_folding=False,
            training=torch.onnx.TrainingMode.PRESERVE,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    for tensor in model.graph.initializer:
        if len(tensor.dims) > 1:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + HALF))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [name + HALF], [name], to=onnx.TensorProto.FLOAT))
    staged = path.with_suffix(".part")
    staged.write_bytes(model.SerializeToString())
    staged.replace(path)
    describe(path, manifest)


def describe(path: Path, manifest: Mapping[str, Any]) -> None:
    described = {**manifest, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
    path.with_suffix(".json").write_text(json.dumps(described, indent=1) + "\n", encoding="utf-8")


def load_export(network: nn.Module, path: Path) -> dict[str, Any]:
    """Put an exported file's weights into `network`, and give its manifest."""
    graph = onnx.load(path).graph
    stored = {one.name: torch.from_numpy(numpy_helper.to_array(one).copy()) for one in graph.initializer}
    # The exporter stores equal tensors once.
    for node in graph.node:
        if node.op_type in ("Cast", "Identity") and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    state = network.state_dict()
    if missing := [name for name, value in state.items() if value.is_floating_point() and name not in stored]:
        raise ValueError(f"{path} is another network: it has no {missing[0]}.")
    network.load_state_dict({name: stored.get(name, value) for name, value in state.items()})
    manifest: dict[str, Any] = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    return manifest
