"""Colours from measured levels, and their names."""

from __future__ import annotations

import colorsys
import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from derender.scene.base import Array, Colour

# Each hue's name holds up to this many degrees round the colour wheel.
HUES = (
    (14, "red"), (45, "orange"), (69, "yellow"), (165, "green"), (192, "cyan"),
    (257, "blue"), (290, "purple"), (322, "magenta"), (344, "pink"), (361, "red"),
)  # fmt: skip
GRAYS = ((40, "black"), (100, "dark gray"), (180, "gray"), (243, "light gray"), (256, "white"))
# A hue has a name of its own below this value (its brightest channel, 0 to 1).
DARKER = {
    "orange": (0.72, "brown"), "yellow": (0.62, "olive"), "cyan": (0.62, "teal"),
    "magenta": (0.62, "purple"), "pink": (0.62, "dark red"),
}  # fmt: skip
PALER = {"red": "pink", "magenta": "pink", "orange": "beige"}
SAME_SHADE = 30  # levels between two colours that the eye takes for one
DARK_VALUE = 0.45
PALE_VALUE, PALE_SATURATION = 0.75, 0.42


def colour_name(colour: Colour | None) -> str:
    """One or two plain words, such as `red` or `light blue`; empty for no colour."""
    if colour is None:
        return ""
    hue, saturation, value = colorsys.rgb_to_hsv(*(level / 255 for level in colour))
    if max(colour) - min(colour) < 20 or saturation < 0.1 or max(colour) < GRAYS[0][0]:
        return next(name for limit, name in GRAYS if sum(colour) / 3 < limit)
    name = next(name for limit, name in HUES if hue * 360 < limit)
    if name == "red" and value < 0.65 and saturation < 0.65:
        return "brown"
    if name in DARKER and value < DARKER[name][0]:
        return DARKER[name][1]
    if value < DARK_VALUE:
        return f"dark {name}"
    if value > PALE_VALUE and saturation < PALE_SATURATION:
        return PALER.get(name, f"light {name}")
    return name


def as_colour(levels: Array) -> Colour:
    red, green, blue = np.rint(levels).clip(0, 255).astype(int).tolist()
    return red, green, blue


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def shade_names(colours: Iterable[Colour]) -> dict[Colour, str]:
    """Names that tell these colours apart. Of two with one name, one is lighter; of more, each has its hex code."""
    shades: dict[str, list[list[Colour]]] = defaultdict(list)
    for colour in dict.fromkeys(colours):
        groups = shades[colour_name(colour)]
        if same := next((group for group in groups if math.dist(group[0], colour) < SAME_SHADE), None):
            same.append(colour)
        else:
            groups.append([colour])
    names: dict[Colour, str] = {}
    for name, groups in shades.items():
        groups.sort(key=lambda group: sum(group[0]))
        told = [f"{name} {hex_of(group[0])}" for group in groups] if groups[1:] else [name]
        if len(groups) == 2 and sum(groups[1][0]) - sum(groups[0][0]) > SAME_SHADE:
            told = [f"darker {name}", f"lighter {name}"]
        names |= {colour: words for words, group in zip(told, groups, strict=True) for colour in group}
    return names
