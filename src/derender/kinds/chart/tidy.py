"""Mending what the text stage makes of a chart: samples and ticks read as letters, and powers read as digits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from derender.kinds.chart.figures import completed
from derender.kinds.chart.page import Page, box_window, cut_text
from derender.scene.base import Array
from derender.scene.boxes import bounds, middle, overlap, span
from derender.scene.colours import as_colour
from derender.scene.compose import reading_order
from derender.scene.model import Text
from derender.vision.pixels import Window, components, runs, shrink
from derender.vision.plotted.tints import commonest, distance
from derender.vision.text.strips import turn

SAME_HUE_COSINE = 0.97  # on a clean picture
LINE_LENGTH = 1.5  # text heights; no letter has a longer stroke through its middle
_POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_RAISE = str.maketrans("0123456789-", _POWERS)


def tidied(page: Page) -> Page:
    texts = [part for text in _glued(page) for part in (_mended(page, text) if abs(text.angle) < 3 else [text])]
    texts = _thousands(_rejoined(page, completed(page, texts)))
    return replace(page, texts=tuple(part for text in texts for part in _numbers(text)))


def _mended(page: Page, text: Text) -> list[Text]:
    window = box_window(text.box, 1).within(page.window)
    if len(text.text) == 1 or min(window.shape) < 4:
        return [text]
    ground = commonest(page.pixels[window.grown(2).within(page.window).slices].reshape(-1, 3))
    strength = distance(page.pixels[window.slices], ground)
    inked = strength > max(1.5 * page.faintest, 0.35 * min(float(np.quantile(strength, 0.97)), 300))
    inked = _unboxed(inked)
    if not inked.any():
        return [text]
    foreign = _samples(
        page.pixels[window.slices] - ground, inked, SAME_HUE_COSINE - 0.004 * page.quality.noise
    ) | _ticks(page, text, window, inked)
    if len(text.characters) > 2 and text.characters[0][0] - text.box[0] > 1.1 * text.height:  # hatching, left unread
        gaps = runs(~inked[:, : int(text.characters[0][0]) - window.x0].max(axis=0))
        foreign[: gaps[-1, 0] if len(gaps) else 0] = True
    if foreign.any():
        words = list(_words(page, text, window, inked, foreign))
        if len(words) == 1 and text.text.endswith(tuple(_POWERS)):
            return [words[0].model_copy(update={"text": text.text.lstrip("-–— "), "alternatives": ()})]
        # Bold letters that touch can pass for a sample, but no sample goes on a word that was surely read.
        whole = len(words) == 1 and text.confidence > 0.95 and text.text.startswith(words[0].text)
        return [text] if not words or (whole and text.text[len(words[0].text) :].isalnum()) else words
    return [_raised(text, inked)]


def _unboxed(inked: Array) -> Array:
    """Without a border round all of it, as a legend of one row has."""
    labels, pieces, areas = components(inked)
    for index, (piece, area) in enumerate(zip(pieces, areas, strict=True), 1):
        whole = all(side >= most - 4 for side, most in zip(piece.shape, inked.shape, strict=True))
        if whole and len(pieces) > 3 and 1.8 * sum(piece.shape) < area < 0.3 * inked.size:
            return np.asarray(inked & (labels != index))
    return inked


def _samples(offsets: Array, inked: Array, same_hue: float) -> Array:
    """The columns that hold a legend's sample: ink of another hue, a solid patch, or a long line."""
    foreign = np.zeros(inked.shape[1], bool)
    labels, pieces, areas = components(inked)
    hues = np.array([np.bincount(labels.ravel(), offsets[..., k].ravel())[1:] for k in range(3)]).T
    hues = hues / np.linalg.norm(hues, axis=1, keepdims=True).clip(1e-6)
    size = float(np.quantile([piece.shape[0] for piece in pieces], 0.7))
    dots: list[Window] = []
    usual = np.median(hues[np.argsort([piece.x0 for piece in pieces])[(len(pieces) + 1) // 3 :]], axis=0)
    for index, (piece, area, hue) in enumerate(zip(pieces, areas, hues, strict=True), 1):
        own = labels[piece.slices] == index
        height, width = piece.shape
        coloured = hue @ usual / np.linalg.norm(usual).clip(1e-6) < same_hue
        if width < 0.5 * size or area < 8:
            dots += [piece] * bool(coloured and height < 0.4 * size and 0 < piece.y0 < piece.y1 < len(inked) - 1)
            continue
        solid = (
            min(height, width) >= 5
            and area > 0.74 * height * width
            and shrink(np.pad(own, 1), max(2, round(0.25 * size))).any()
        )
        level = own[height // 3 : height - height // 3].all(axis=1).any()
        # Bold letters that touch have a level stroke too, but no stretch where it is all that there is.
        level &= np.mean(height - own.argmax(axis=0) - own[::-1].argmax(axis=0) <= 0.45 * size + 1) > 0.3
        sides = own[:2].max(axis=0), own[-2:].max(axis=0), own[:, :2].max(axis=1), own[:, -2:].max(axis=1)
        level |= height > 0.6 * size and min(side.mean() for side in sides) > 0.97
        if coloured or solid or (level and width > LINE_LENGTH * size + 2):
            foreign[piece.x0 : piece.x1] = True
    if len(dots) > 2 and np.ptp([dot.y0 for dot in dots]) <= 1:
        start, end = min(dot.x0 for dot in dots), max(dot.x1 for dot in dots)
        foreign[start:end] |= all(piece in dots for piece in pieces if start <= piece.x0 < end)
    return foreign


def _ticks(page: Page, text: Text, window: Window, inked: Array) -> Array:
    """The columns at either end that hold the edge of a frame, or a tick on it. A minus sign stands free."""
    foreign = np.zeros(inked.shape[1], bool)
    size, y = min(text.height, 1.2 * page.type_size), int(text.center[1])
    rows = np.clip(y + np.outer([-1, 1], np.arange(round(0.9 * size), round(2 * size))), 0, len(page.pixels) - 1)
    for way in (-1, 1):
        order = np.arange(inked.shape[1])[::-way]  # from that end inward
        order = order[inked[:, order].max(axis=0).argmax() :]
        steps = np.arange(-3, round(1.3 * size) if len(text.text) > 1 else 0)
        columns = np.clip(window.x0 + order[0] - way * steps, 0, page.pixels.shape[1] - 1)
        beside = page.pixels[rows[..., None], columns].astype(int)
        edged = (np.abs(np.diff(beside, axis=2)).max(axis=3) > 10 + 0.5 * page.quality.noise).all(axis=1).any(axis=0)
        if edged.any():
            depth = max(0, int(steps[1:][edged].max()))
            thin = inked[:, order[depth + 1 :]].sum(axis=0)
            stub = int(np.r_[(thin == 0) | (thin > 0.3 * size + 1), True].argmax())
            if (
                depth < len(order) - 0.4 * size
                and (depth > 1 or stub > 1)
                and (depth <= 3 or inked[:, order[: depth - 2]].sum(axis=0).max() <= 0.3 * size + 1)
            ):
                foreign[order[: depth + 1 + stub]] = True
    return foreign


def _words(page: Page, text: Text, window: Window, inked: Array, foreign: Array) -> Iterator[Text]:
    """What lies between the foreign columns, read again."""
    wide = cv2.morphologyEx(
        foreign.view(np.uint8)[None], cv2.MORPH_CLOSE, np.ones((1, round(0.7 * text.height) | 1), np.uint8)
    )
    coloured = [run for run in runs(wide[0].view(bool)).tolist() if len(runs(foreign[slice(*run)])) > 3]  # a word
    foreign = foreign.copy()
    for start, stop in coloured:
        foreign[start:stop] = True
    for start, stop in sorted(runs(~foreign).tolist() + coloured):
        ys, xs = np.nonzero(inked[:, start:stop])
        if len(ys) < 6 or np.ptp(ys) < 4:
            continue
        low, high = complex(start + xs.min(), ys.min()), complex(start + xs.max() + 1, ys.max() + 1)
        again = page.reread(window.origin + (low + high) / 2, (high - low).real, (high - low).imag)
        if again and again.confidence > 0.5 and any(character.isalnum() for character in again.text):
            pixels = page.pixels[window.slices][ys, start + xs]
            colour = pixels[np.argsort(distance(pixels, page.ground))[int(0.85 * len(pixels))]]
            yield _raised(
                again.model_copy(update={"color": as_colour(colour), "bold": text.bold}), inked[:, start:stop]
            )


def _raised(text: Text, inked: Array) -> Text:
    """10³, where it was read as 103 and its last glyph stands clear of the line."""
    match = re.fullmatch(r"(.*10) ?([-−]?[\dOo°]\d?)", text.text)
    pieces = components(inked)[1] if match else []
    tallest = max((piece.shape[0] for piece in pieces), default=0)
    glyphs = sorted((p for p in pieces if p.shape[0] > 0.45 * tallest and p.shape[1] > 1), key=lambda piece: piece.x1)
    if not match or len(glyphs) < 2 or glyphs[-1].y1 > max(piece.y1 for piece in glyphs[:-1]) - 0.25 * tallest:
        return text
    power = re.sub("[Oo°]", "0", match[2]).replace("−", "-").translate(_RAISE)
    return text.model_copy(update={"text": match[1] + power, "alternatives": ()})


def _numbers(text: Text) -> list[Text]:
    """Tick labels that touch: -300-200-100, 200520102015, or 2011/12 2012/13."""
    cuts = [match.start() for match in re.finditer(r"[-−]", text.text)][1:]
    if not re.fullmatch(r"([-−]\d+(\.\d+)? ?){3,}", text.text):
        cuts = []
        for width in (4, 3, 5, 6):
            parts = re.findall("." * width, text.text) if text.text.isdecimal() and len(text.text) % width == 0 else []
            if len(parts) > 2 and len(steps := set(np.diff([int(part) for part in parts]))) == 1 and steps != {0}:
                cuts = list(range(width, len(text.text), width))
    if re.fullmatch(r"(\d{1,3},\d{3}){3,}", text.text):
        cuts = [match.end() for match in re.finditer(r",\d{3}", text.text)][:-1]
    dates = list(re.finditer(r"\d{2,4}(?:[-/]\d\d?){1,2}(?![\d/-])", text.text))
    if len(dates) > 1 and " ".join(date[0] for date in dates) == text.text and abs(text.angle) < 3:
        cuts = [date.start() for date in dates[1:]]
    return cut_text(text, cuts) if cuts and len(text.characters) == len(text.text) else [text]


def _rejoined(page: Page, texts: list[Text]) -> list[Text]:
    """The words of a slanted label, where they were read apart, read again as one line."""
    result: list[Text] = []
    for text in sorted(texts, key=lambda text: -text.width):
        for index, other in enumerate(result if len(texts) < 400 else ()):
            offset = (complex(*text.center) - complex(*other.center)) / turn(other.angle)
            gap = abs(offset.real) - (text.width + other.width) / 2
            if (
                8 < abs(other.angle) < 82
                and abs(offset.imag) < 0.35 * other.height
                and -1 < gap < 1.1 * other.height
                and text.height < 1.5 * other.height
            ):
                ends = -other.width / 2, other.width / 2, offset.real - text.width / 2, offset.real + text.width / 2
                centre = complex(*other.center) + (min(ends) + max(ends)) / 2 * turn(other.angle)
                again = page.reread(centre, max(ends) - min(ends) + 1, other.height + 1, other.angle)
                if again and again.confidence > 0.6:
                    result[index] = again.model_copy(update={"color": other.color})
                    break
        else:
            result.append(text)
    return reading_order(result)


def _thousands(texts: list[Text]) -> list[Text]:
    """250 and 000, where a wide space parted them. Other groups are joined only in line with such a number."""
    groups = [text for text in texts if re.fullmatch(r"\d{3}( \d{3})*", text.text) and not text.angle]
    edges = [text.box[2] for text in groups if text.text.startswith("000")]
    rows = [text.center[1] for text in texts if re.fullmatch(r"000|\D?\d{1,3}( \d{3})+", text.text)]
    result = list(texts)
    for group in sorted(groups, key=lambda text: text.box[0]):
        in_row = any(abs(group.center[1] - y) < 1.5 for y in rows)
        if group.text[0] != "0" and not in_row and all(abs(group.box[2] - edge) > 1.5 for edge in edges):
            continue
        for index, text in enumerate(result):
            level = abs(text.center[1] - group.center[1]) < 0.25 * text.height
            if (
                level
                and 0
                < group.box[0] - text.box[2]
                < (0.9 if in_row and group.text[0] != "0" and len(text.text) > 1 else 1.5) * text.height
                and re.fullmatch(r"\D?\d{1,3}( \d{3})*|[Il]", text.text)
            ):
                box = bounds([text.box, group.box])
                place = {"box": box, "center": (middle(box, True), middle(box, False)), "width": box[2] - box[0]}
                result[index] = text.model_copy(
                    update=place
                    | {
                        "text": f"{'1' if text.text in 'Il' else text.text} {group.text}",
                        "characters": (),
                        "alternatives": (),
                    }
                )
                result.remove(group)
                break
    return result


def _glued(page: Page) -> list[Text]:
    """Digits that were read one by one, although they all but touch, read again as one number."""
    groups: list[list[Text]] = []
    digits = [text for text in page.texts if re.fullmatch(r"[-\d.%Oo]{1,3}", text.text) and not text.angle]
    for text in sorted(digits, key=lambda text: text.box[0]) if len(digits) < 400 else ():
        for group in groups:
            last, size = group[-1], max(group[-1].height, text.height)
            level = overlap(span(last.box, False), span(text.box, False)) > 0.45 * min(last.height, text.height)
            if (
                level
                and -0.5 * size < text.box[0] - last.box[2] < 0.4 * min(size, page.type_size)
                and min(len(text.text), len(last.text)) == 1
            ):
                group.append(text)
                break
        else:
            groups.append([text])
    result = list(page.texts)
    for group in (group for group in groups if len(group) > 1 and any(text.text not in "1Oo" for text in group)):
        x0, y0, x1, y1 = bounds(text.box for text in group)
        again = page.reread(complex(x0 + x1, y0 + y1) / 2, x1 - x0, y1 - y0)
        if again and again.confidence > 0.6 and len(again.text) >= len(group):
            result = [text for text in result if text not in group] + [
                again.model_copy(update={"color": group[0].color})
            ]
    return result
