"""Molecules as RDKit and Indigo draw them, with the places of their atoms and characters."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np
import skia
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from derender.lab.generate.molecule.marks import Glyph, Marks, Span, clear_of
from derender.lab.generate.molecule.pictures import indigo_with
from derender.lab.generate.molecule.sketches import RDKIT_BOND, skeleton_of
from derender.scene.base import Array

DRAWN_BOND_PX = 64
MARGIN = 1.5  # bond lengths


@dataclass(frozen=True)
class Rendering:
    """A grey picture, the same with only its labels, and each atom's place in it."""

    grey: Array
    letters: Array
    places: list[complex]


def _rasterise(svg: str, size: tuple[int, int]) -> Array:
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    skia.SVGDOM.MakeFromStream(skia.MemoryStream(svg.encode(), True)).render(skia.Canvas(pixels))
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2GRAY)


def by_rdkit(molecule: Chem.Mol, rng: Random) -> Rendering:
    width, height = (np.ptp(molecule.GetConformer().GetPositions()[:, :2], axis=0) / RDKIT_BOND + 2 * MARGIN).tolist()
    size = round(width * DRAWN_BOND_PX), round(height * DRAWN_BOND_PX)
    drawer = rdMolDraw2D.MolDraw2DSVG(*size)
    options = drawer.drawOptions()
    options.prepareMolsBeforeDrawing, options.fixedBondLength = False, DRAWN_BOND_PX / RDKIT_BOND
    options.bondLineWidth, options.fixedFontSize = rng.uniform(1.5, 4), rng.randint(22, 36)
    options.multipleBondOffset, options.additionalAtomLabelPadding = rng.uniform(0.12, 0.2), rng.uniform(0, 0.12)
    if rng.random() < 0.6:
        options.useBWAtomPalette()
    drawer.DrawMolecule(molecule)
    drawer.FinishDrawing()
    svg = drawer.GetDrawingText()
    letters = re.sub(r"<path (?!class='atom-)[^>]*>", "", svg)
    places = [complex(*drawer.GetDrawCoords(index)) for index in range(molecule.GetNumAtoms())]
    return Rendering(_rasterise(svg, size), _rasterise(letters, size), places)


def by_indigo(molecule: Chem.Mol, rng: Random) -> Rendering:
    """Indigo does not say where it drew an atom, so a bond is put in each of two corners, found, and rubbed out."""
    indigo, renderer = indigo_with({
        "render-output-format": "svg", "render-label-mode": "hetero", "render-bond-length": DRAWN_BOND_PX,
        "render-margins": "8, 8", "render-relative-thickness": rng.uniform(0.8, 1.7),
        "render-coloring": rng.random() < 0.3,
    })  # fmt: skip
    loaded = indigo.loadMolecule(Chem.MolToMolBlock(molecule))
    points = molecule.GetConformer().GetPositions()[:, :2]
    (left, low), (right, high) = points.min(0) - MARGIN * RDKIT_BOND, points.max(0) + MARGIN * RDKIT_BOND
    for x, y in ((left, high), (right, low)):
        first, second = loaded.addAtom("C"), loaded.addAtom("C")
        first.setXYZ(x - RDKIT_BOND / 2, y, 0)
        second.setXYZ(x + RDKIT_BOND / 2, y, 0)
        first.addBond(second, 1)
    svg = bytes(renderer.renderToBuffer(loaded)).decode()
    width, height = (math.ceil(float(side)) for side in re.findall(r'viewBox="0 0 (\S+) (\S+?)"', svg)[0])
    svg = re.sub(r'(width|height)="([\d.]+)pt"', r'\1="\2"', svg)
    grey = _rasterise(svg, (width, height))
    corners = []
    for rows in (slice(0, 16), slice(height - 16, height)):
        moments = cv2.moments(255 - grey[rows])
        corners.append(complex(moments["m10"], moments["m01"]) / moments["m00"] + complex(0.5, rows.start + 0.5))
        grey[rows] = 255
    scale = (corners[1] - corners[0]).real / (right - left)
    head, _, body = svg.rpartition("</defs>")
    letters = _rasterise(f"{head}</defs>{re.sub(r'<path [^>]*>', '', body)}" if head else "<svg/>", (width, height))
    return Rendering(grey, letters, [corners[0] + complex(x - left, high - y) * scale for x, y in points])


RENDERERS: dict[str, Callable[[Chem.Mol, Random], Rendering]] = {"rdkit": by_rdkit, "indigo": by_indigo}


def marks_of(molecule: Chem.Mol, rendering: Rendering) -> Marks | None:
    """The truth of a rendering, or None if its characters touch or cannot be told apart."""
    skeleton, places = skeleton_of(molecule), rendering.places
    labelled = [index for index, (symbol, _, charge) in enumerate(skeleton.atoms) if symbol != "C" or charge]
    labels: dict[int, list[Glyph]] = {index: [] for index in labelled}
    for x, y, width, height, _ in cv2.connectedComponentsWithStats((rendering.letters < 170).view(np.uint8))[2][1:]:
        glyph = Glyph("", complex(x + width / 2, y + height / 2), complex(width, height))
        if not labelled:
            return None
        labels[min(labelled, key=lambda index: abs(places[index] - glyph.centre))].append(glyph)
    marks = Marks([at for index, at in enumerate(places) if index not in labels])
    for index, glyphs in labels.items():
        if not (named := _name_glyphs(glyphs, skeleton.atoms[index], places[index])):
            return None
        marks.glyphs += named
    for a, b, stroke in skeleton.bonds:
        start, end = (clear_of(labels.get(x, ()), places[x], places[y], 3) for x, y in ((a, b), (b, a)))
        marks.spans.append(Span(start, end, stroke, stroke in ("wedge", "hash")))
    return marks


def _name_glyphs(glyphs: list[Glyph], atom: tuple[str, int, int], at: complex) -> list[Glyph]:
    """Tell which character each blob of an atom's label is, by its size and place."""
    symbol, hydrogens, charge = atom
    if len(glyphs) != len(symbol) + min(hydrogens, 2) + abs(charge) or (len(symbol) > 1 and hydrogens + abs(charge)):
        return []
    rest = sorted(glyphs, key=lambda one: one.centre.real if len(symbol) > 1 else abs(one.centre - at))
    named = [replace(rest.pop(0), character=letter) for letter in symbol]
    if hydrogens:
        rest.sort(key=lambda one: -one.size.imag)
        named.append(replace(rest.pop(0), character="H"))
    rest.sort(key=lambda one: one.centre.imag)
    if charge:
        named.append(replace(rest.pop(0), character="+" if charge > 0 else "-", script="super"))
    named += [replace(one, character=str(hydrogens), script="sub") for one in rest]
    rise = (named[1].centre - named[0].centre).imag if hydrogens else 0
    if abs(rise) > named[0].size.imag / 2:
        links = ["first", "above" if rise < 0 else "below", "next", "next"]
    else:
        named.sort(key=lambda one: one.centre.real)
        links = ["first", "next", "next", "next"]
    return [replace(one, link=link) for one, link in zip(named, links, strict=False)]
