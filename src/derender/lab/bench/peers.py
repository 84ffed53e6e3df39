"""The tools that the kinds are timed beside. Each prepares a picture, and returns the call to be timed."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from derender.kinds.base import Figure
from derender.kinds.molecule.structure import Molecule
from derender.pipeline.outputs import to_png
from derender.scene.model import Scene
from derender.sources.inputs import open_source
from derender.sources.raster import format_of


class Peer(NamedTuple):
    name: str
    prepare: Callable[[Path], Callable[[], object]]  # If the call returns a Figure, that is scored too.
    program: str = ""  # that it runs. Where that is not installed, the peer is left out.

    @property
    def is_installed(self) -> bool:
        return not self.program or shutil.which(self.program) is not None


def _vtracer(path: Path) -> Callable[[], object]:
    """The bare trace to polygons, decoding included."""
    import vtracer

    data = path.read_bytes()
    if format_of(data) not in ("PNG", "JPEG"):  # It panics on some files that we open.
        data = to_png(next(open_source(path)).pixels)
    ending = "jpg" if format_of(data) == "JPEG" else "png"
    return lambda: vtracer.convert_raw_image_to_svg(data, img_format=ending, mode="polygon")


@cache
def _ocr_engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{pool}_op_num_threads": 1 for pool in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "error", **threads})


def _rapidocr(path: Path) -> Callable[[], object]:
    """One pass with its stock settings, on one thread: detection, direction and recognition."""
    engine, pixels = _ocr_engine(), next(open_source(path)).pixels[..., ::-1].copy()  # It takes BGR.
    return lambda: engine(pixels)


def _osra(path: Path) -> Callable[[], object]:
    """Debian's `osra` with its stock settings, on one thread. Its first SMILES is scored too."""

    def read() -> Figure[Molecule]:
        command, settings = ["osra", os.fspath(path.absolute())], os.environ | {"OMP_NUM_THREADS": "1"}
        lines = subprocess.run(command, capture_output=True, text=True, env=settings, check=False).stdout.split()
        return Figure(Molecule(smiles=lines[0] if lines else ""), Scene(), (0, 0))

    return read


PEERS = {
    "osra": Peer("OSRA", _osra, "osra"),
    "vtracer": Peer("vtracer", _vtracer),
    "rapidocr": Peer("RapidOCR", _rapidocr),
}
