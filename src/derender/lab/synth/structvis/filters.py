"""The paper's filters on one diagram, and the marks by which its duplicates are known."""

from __future__ import annotations

import hashlib

import numpy as np
from PIL import Image
from scipy.fft import dctn

from derender.kinds.code.diagram import Diagram, canonical_form
from derender.lab.synth.structvis.subject import Subject

WHITE_FROM, BLACK_TO = 205, 50  # grey levels
BLANK_SHARE = 0.992


def size_fault(subject: Subject, diagram: Diagram) -> str | None:
    for noun, (count, least, most) in subject.sizes.items():
        if not least <= (number := count(diagram)) <= most:
            return f"It has {number} {noun}, and not from {least} to {most}."
    return None


def aspect_fault(subject: Subject, picture: Image.Image) -> str | None:
    wide = max(picture.size) > subject.aspect * min(picture.size)
    return f"It is {picture.width} by {picture.height} px, past {subject.aspect:g} to 1." if wide else None


def blank_fault(picture: Image.Image) -> str | None:
    grey = np.asarray(picture.convert("L"))
    share = max(float(np.mean(grey >= WHITE_FROM)), float(np.mean(grey <= BLACK_TO)))
    return f"It is {share:.1%} white or black." if share >= BLANK_SHARE else None


def code_mark(type: str, diagram: Diagram) -> str:
    """By the canonical form, which also knows copies that differ in more than their spacing."""
    return hashlib.sha256(f"{type} {canonical_form(diagram)}".encode()).hexdigest()[:24]


def perceptual_hash(picture: Image.Image) -> str:
    """pHash (Zauner 2010): which of the 8 by 8 lowest frequencies of a 32 px copy are above their median."""
    small = np.asarray(picture.convert("L").resize((32, 32), Image.Resampling.LANCZOS), dtype=float)
    lowest = dctn(small)[:8, :8]
    return np.packbits(lowest > np.median(lowest)).tobytes().hex()
