"""How like its picture a redraw is, in pixels and to an image encoder."""

from __future__ import annotations

import os
from importlib import import_module

import cv2
import numpy as np
from PIL import Image, ImageOps

from derender.scene.base import Array

# As in Wang et al. (2004).
WINDOW_PX, SIGMA_PX = 11, 1.5
C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
# Encoders crop to the middle 224 of 256 pixels, and none of the figure may be lost to that.
MARGIN = 256 / 224


def ssim(first: Array, second: Array) -> float:
    """The mean structural similarity of two (height, width, 3) pictures, on their brightness."""
    a, b = (cv2.cvtColor(np.ascontiguousarray(one), cv2.COLOR_RGB2GRAY).astype(np.float64) for one in (first, second))

    def local(values: Array) -> Array:
        return cv2.GaussianBlur(values, (WINDOW_PX, WINDOW_PX), SIGMA_PX, borderType=cv2.BORDER_REFLECT)

    mean_a, mean_b = local(a), local(b)
    product, squares = mean_a * mean_b, mean_a**2 + mean_b**2
    index = (2 * product + C1) * (2 * (local(a * b) - product) + C2)
    index /= (squares + C1) * (local(a * a + b * b) - squares + C2)
    rim = WINDOW_PX // 2
    return float((index[rim:-rim, rim:-rim] if min(a.shape) >= WINDOW_PX else index).mean())


class Encoder:
    """A Hugging Face image model, such as DINOv2, or the vision half of one such as CLIP."""

    def __init__(self, name: str) -> None:
        """`name` is a folder, or a name on the hub. Raises ValueError if it cannot be loaded."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            self._torch, transformers = import_module("torch"), import_module("transformers")
        except ImportError:
            raise ValueError("An encoder needs the train extra: pip install '.[train]'.") from None
        try:
            self._processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False, dtype="float32")
        except (OSError, ValueError, ImportError) as error:
            raise ValueError(f"Cannot load the encoder {name}: {' '.join(str(error).split())[:300]}") from None
        self._device = "cuda" if self._torch.cuda.is_available() else "cpu"
        self.name, self._model = name, getattr(model, "vision_model", model).to(self._device).eval()

    def similarity(self, first: Array, second: Array) -> float:
        """The cosine of the flattened last layers, as in VDLM (Wang et al., 2024)."""
        side, background = round(max(first.shape[:2]) * MARGIN), tuple(first[0, 0].tolist())
        left, top = (side - first.shape[1]) // 2, (side - first.shape[0]) // 2
        border = left, top, side - first.shape[1] - left, side - first.shape[0] - top
        images = [ImageOps.expand(Image.fromarray(one), border, background) for one in (first, second)]
        pixels = self._processor(images=images, return_tensors="pt")["pixel_values"].to(self._device)
        with self._torch.inference_mode():
            a, b = self._model(pixel_values=pixels).last_hidden_state.flatten(1).double()
        return max(-1.0, min(1.0, float(a @ b / (a.norm() * b.norm()))))
