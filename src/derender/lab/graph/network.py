"""The two networks that `vision.diagram` runs, and their form on disk. Needs PyTorch and ONNX."""

# mypy: allow-subclassing-any
from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

from derender.vision.diagram.classes import COARSE, MAPS, MARKS


def _layer(before: int, after: int, stride: int = 1, dilation: int = 1, kernel: int = 3) -> Any:
    padding = dilation * (kernel - 1) // 2
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, stride, padding, dilation, bias=False), nn.BatchNorm2d(after), nn.ReLU()
    )


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.body = _layer(width, width, dilation=dilation)[:2]

    def forward(self, x: Any) -> Any:
        return functional.relu(x + self.body(x))


class Parser(nn.Module):
    """A U-Net of about 11,000 products a pixel. Widths are multiples of 16, which vector units take whole."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([
            _layer(3, 32, 2, kernel=4),
            nn.Sequential(_layer(32, 48, 2), Residual(48)),
            nn.Sequential(_layer(48, 64, 2), Residual(64), Residual(64)),
            nn.Sequential(_layer(64, 96, 2), Residual(96), Residual(96, 2)),
            nn.Sequential(_layer(96, 96, 2), Residual(96), Residual(96, 2), Residual(96, 3)),
        ])  # fmt: skip
        self.narrow = nn.ModuleList(_layer(a, b, kernel=1) for a, b in ((96, 96), (96, 64), (64, 48), (48, 32)))
        self.up = nn.ModuleList([Residual(96), nn.Sequential(Residual(64), Residual(64)), Residual(48), Residual(32)])
        self.maps = nn.Conv2d(32, 4 * len(MAPS), 1)
        self.lines = nn.Conv2d(32, len(MARKS) + 3, 1)
        self.coarse = nn.Conv2d(48, sum(map(len, COARSE)), 1)

    def forward(self, x: Any) -> tuple[Any, Any, Any]:
        """Logits. Each 2 x 2 block of a map comes as four channels."""
        skips = []
        for stage in self.down:
            x = stage(x)
            skips.append(x)
        levels = []
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            x = stage(skip + functional.interpolate(narrow(x), scale_factor=2.0))
            levels.append(x)
        return self.maps(x), self.lines(x), self.coarse(levels[-2])


class Glance(nn.Module):
    """For each place of a thumbnail: its weight, the logit that this is a diagram, and the log of its text's size."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _layer(3, 16, 2, kernel=4), _layer(16, 32, 2), _layer(32, 48, 2), Residual(48), _layer(48, 64, 2),
            Residual(64), _layer(64, 64, 2), Residual(64), Residual(64), nn.Conv2d(64, 3, 1),
        )  # fmt: skip

    def forward(self, x: Any) -> Any:
        return self.body(x)


def export(network: Any, path: Path, outputs: list[str]) -> None:
    """Weights are stored at half precision, and widened when they are loaded."""
    sides = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in ("picture", *outputs)}
    example = (torch.zeros(1, 3, 64, 64),)
    network = network.float().cpu().to(memory_format=torch.contiguous_format).eval()
    torch.onnx.export(
        network,
        example,
        str(path),
        input_names=["picture"],
        output_names=outputs,
        dynamic_axes=sides,
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(str(path))
    for weight in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(weight), weight.name
        if values.ndim == 4 and isinstance(network, Parser):
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}_half"))
            model.graph.node.insert(
                0, onnx.helper.make_node("Cast", [f"{name}_half"], [name], to=onnx.TensorProto.FLOAT)
            )
    onnx.save(model, str(path))
