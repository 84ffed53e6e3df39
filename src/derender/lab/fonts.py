"""The open fonts that the `synth` extra brings."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

# Each family, the package that brings it under an open licence, and its file there.
FONTS = {
    "DejaVu Sans": ("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf"),
    "DejaVu Serif": ("matplotlib", "mpl-data/fonts/ttf/DejaVuSerif.ttf"),
    "DejaVu Sans Mono": ("matplotlib", "mpl-data/fonts/ttf/DejaVuSansMono.ttf"),
    "STIXGeneral": ("matplotlib", "mpl-data/fonts/ttf/STIXGeneral.ttf"),
    "Roboto": ("font_roboto", "files/Roboto-Regular.ttf"),
    "Source Sans Pro": ("font_source_sans_pro", "files/SourceSansPro-Regular.ttf"),
    "Source Serif Pro": ("font_source_serif_pro", "files/SourceSerifPro-Regular.ttf"),
    "Caladea": ("font_caladea", "files/Caladea-Regular.ttf"),
}


def font_path(family: str) -> Path:
    package, file = FONTS[family]
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"generating charts needs {package}: install the `synth` extra", name=package)
    return Path(spec.origin).parent / file
