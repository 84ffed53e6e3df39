"""Whole pictures of molecules, by RDKit and by Indigo as their users call them."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np
from indigo import Indigo
from indigo.renderer import IndigoRenderer
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from derender.lab.degrade import scan
from derender.pipeline.outputs import to_png


def indigo_with(options: dict[str, object]) -> tuple[Indigo, IndigoRenderer]:
    indigo = Indigo()
    renderer = IndigoRenderer(indigo)
    usual = {"ignore-stereochemistry-errors": True, "render-stereo-style": "none", "render-valences-visible": False}
    for name, value in (usual | options).items():
        indigo.setOption(name, value)
    return indigo, renderer


def picture_of(molecule: Chem.Mol, renderer: str, rng: Random, scanned: bool = False) -> bytes:
    """A PNG. The molecule has its coordinates."""
    bond = rng.randint(45 if scanned else 26, 70)
    if renderer == "rdkit":
        drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
        drawer.drawOptions().scalingFactor, drawer.drawOptions().bondLineWidth = bond / 1.5, bond / 25
        if scanned:
            drawer.drawOptions().useBWAtomPalette()
        drawer.DrawMolecule(molecule)
        drawer.FinishDrawing()
        data = bytes(drawer.GetDrawingText())
    else:
        indigo, drawer = indigo_with({
            "render-output-format": "png", "render-background-color": "1, 1, 1", "render-bond-length": bond,
            "render-margins": "10, 10", "render-coloring": not scanned, "render-relative-thickness": 1.3,
            "render-label-mode": rng.choice(("hetero", "terminal-hetero")),
        })  # fmt: skip
        data = bytes(drawer.renderToBuffer(indigo.loadMolecule(Chem.MolToMolBlock(molecule))))
    if not scanned:
        return data
    return to_png(scan(np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)), rng))
