"""Fonts, colours and words."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from derender.lab.fonts import FONTS, font_path

FALLBACK_FONT = "DejaVu Sans"  # for the signs that another lacks
PALETTES = (
    "1f77b4 ff7f0e 2ca02c d62728 9467bd 8c564b e377c2", "4c78a8 f58518 e45756 72b7b2 54a24b eeca3b b279a2",
    "e69f00 56b4e9 009e73 0072b2 d55e00 cc79a7 999999", "66c2a5 fc8d62 8da0cb e78ac3 a6d854 ffd92f b3b3b3",
    "4472c4 ed7d31 a5a5a5 ffc000 70ad47 9e480e 7030a0", "f44336 3f51b5 009688 ffc107 9c27b0 03a9f4 8bc34a",
    "2166ac 67a9cf b2182b ef8a62 1b7837 7fbf7b 8073ac",
)  # fmt: skip
GREYS = "202020 b4b4b4 6c6c6c dcdcdc"
PALE_GREYS = "e0e0e0 b8b8b8 909090"  # on which the lower half of an error bar shows
LABELS = (
    "France, Germany, Japan, Brazil, Canada, India, Kenya, Mexico, Norway, Spain, Italy, Chile",
    "Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec",
    "Retail, Energy, Health, Finance, Mining, Media, Tourism, Farming, Software, Transport",
    "2011, 2012, 2013, 2014, 2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022",
    "18-24, 25-34, 35-44, 45-54, 55-64, 65-74, 75-84, 85+",
    "WT, KO, Sham, Saline, LPS, IL-6, Drug A, Drug B, Vehicle",
)
LONG_LABELS = (
    "North America, Western Europe, Middle East, South Asia, Central Africa, Pacific Islands, Latin America",
    "Strongly agree, Somewhat agree, No opinion, Somewhat disagree, Strongly disagree, Not asked, No answer",
)
SERIES = (
    "Control, Treated, Placebo, Recovered", "Men, Women, Children, Seniors", "Coal, Wind, Solar, Hydro",
    "Model A, Model B, Baseline, Ensemble", "Imports, Exports, Stocks, Output", "5 mg, 10 mg, 20 mg, 40 mg",
)  # fmt: skip
TITLES = ("Results by group", "Quarterly overview", "Change since the first survey", "Yield under four conditions")
Y_TITLES = ("Revenue", "Concentration (mg/L)", "Score", "Number of cases", "Relative change", "Output per worker")
X_TITLES = ("Time (s)", "Dose", "Distance (km)", "Temperature (°C)", "Step")


@dataclass(frozen=True)
class Look:
    size: tuple[int, int]
    font: str
    font_px: int
    background: str
    panel: str
    ink: str
    grid: str | None
    dashed_grid: bool
    boxed: bool
    edged: bool
    colours: tuple[str, ...]
    line_px: float
    marker_px: float
    legend: str  # right, top or bottom


def text_width(text: str, look: Look) -> float:
    from PIL import ImageFont

    font = ImageFont.truetype(font_path(look.font), look.font_px, layout_engine=ImageFont.Layout.BASIC)
    return max(font.getlength(line) for line in text.split("\n"))


def ink_on(colour: str) -> str:
    """Black or white, whichever shows better."""
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"


def pick(rng: Random, lists: tuple[str, ...], count: int) -> list[str]:
    return rng.choice(lists).split(", ")[:count]


def choose_look(rng: Random, features: Collection[str]) -> Look:
    width, dark, panel = rng.randint(560, 880), "dark" in features, "panel" in features
    background = rng.choice(("#111111", "#1e2430", "#2b2b2b") if dark else ("#ffffff",) * 4 + ("#fdf6e9", "#f6f6f6"))
    grid = "#ffffff" if panel else "#484c54" if dark else rng.choice(("#dddddd", "#e8e8e8", "#bbbbbb"))
    greys = PALE_GREYS if "errors" in features else GREYS
    colours = (greys if "grey" in features else rng.choice(PALETTES)).split()
    turn = 0 if "grey" in features else rng.choice((0, 0, 1, 2))
    return Look(
        size=(width, round(width * rng.uniform(0.62, 0.8))),
        font=rng.choice(list(FONTS)),
        font_px=rng.randint(11, 12 + width // 220),
        background=background,
        panel=rng.choice(("#ebebeb", "#e5ecf6")) if panel else background,
        ink="#e6e6e6" if dark else rng.choice(("#000000", "#333333", "#5a5a5a")),
        grid=grid if panel or rng.random() < 0.6 else None,
        dashed_grid=rng.random() < 0.3,
        boxed=rng.random() < 0.4,
        edged=rng.random() < 0.25 or "grey" in features or "hatched" in features,
        colours=tuple("#" + colour for colour in colours[turn:] + colours[:turn]),
        line_px=rng.choice((1.2, 1.5, 2, 2, 3)),
        marker_px=rng.choice((7, 8, 9, 11)),
        legend=rng.choice(("right", "top", "bottom")),
    )
