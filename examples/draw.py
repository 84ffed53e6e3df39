"""Draw the example pictures with matplotlib and RDKit, and none of our code: `python examples/draw.py`."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle, Wedge
from PIL import Image

BLUE, ORANGE, GREEN, RED, BLACK = "#2563eb", "#f59e0b", "#16a34a", "#dc2626", "#000000"


@contextmanager
def sheet(name, width, height, ground="white"):
    """At 72 dots an inch, a line's width in points is its width in pixels."""
    figure = Figure(figsize=(width / 72, height / 72), dpi=72, facecolor=ground)
    yield figure
    agg = FigureCanvasAgg(figure)
    agg.draw()
    Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB").save(Path(__file__).with_name(name), optimize=True)


@contextmanager
def canvas(name, width, height, ground="white"):
    """Axes in pixels, y down."""
    with sheet(name, width, height, ground) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        yield axes


def shapes():
    """One shape partly covers another, and an outline holds a word."""
    with canvas("shapes.png", 320, 240) as axes:
        axes.add_patch(Rectangle((30, 30), 100, 100, facecolor=ORANGE, snap=False))
        axes.add_patch(Circle((130, 130), 50, facecolor=BLUE))
        axes.add_patch(Circle((245, 75), 45, fill=False, edgecolor=RED, linewidth=3))
        axes.add_patch(Polygon([(210, 210), (290, 210), (290, 150)], facecolor=GREEN))
        axes.text(245, 75, "Hello", size=20, ha="center", va="center")


def rings():
    """Outlines of one colour that run into each other."""
    with canvas("rings.png", 400, 220) as axes:
        for k in range(5):
            axes.add_patch(Circle((80 + 60 * k, 85 + 50 * (k % 2)), 52, fill=False, edgecolor=BLACK, linewidth=3))


def lines():
    """Lines that cross, bend and are dashed, on a dark ground."""
    with canvas("lines.png", 360, 240, ground="#111827") as axes:
        pen = {"linewidth": 3, "solid_capstyle": "butt", "snap": False}
        axes.plot([30, 130, 240], [200, 50, 190], color=ORANGE, **pen)
        axes.plot([30, 250], [90, 130], color="white", **pen)
        axes.plot([30, 330], [220, 220], color=GREEN, dashes=(4, 3), **pen)
        axes.add_patch(Wedge((270, 100), 70, -90, -20, facecolor=BLUE))


def chart():
    """Grouped bars whose values are not printed."""
    with sheet("chart.png", 480, 320) as figure:
        axes = figure.add_axes((0.13, 0.11, 0.83, 0.84))
        axes.bar(np.arange(3) - 0.2, [45.5, 27, 70], 0.4, color=BLUE, label="2023")
        axes.bar(np.arange(3) + 0.2, [52, 38.5, 61], 0.4, color=ORANGE, label="2024")
        axes.set_xticks(range(3), ["Apples", "Pears", "Plums"])
        axes.set_ylabel("Tonnes", size=14)
        axes.tick_params(labelsize=14)
        axes.legend(loc="upper left", fontsize=14)
        axes.set_ylim(0, 80)


def trial():
    """A paper's figure with its caption, as a PDF: each animal is a dot on its group's mean ± SEM."""
    groups = {
        "Vehicle": [21.4, 26.9, 30.2, 33.8, 24.1, 37.6],
        "Low dose": [17.2, 28.4, 22.0, 31.5, 25.3, 19.6],
        "High dose": [8.1, 19.4, 11.7, 15.9, 6.3, 21.8],
    }
    figure = Figure(figsize=(5, 4.4))
    axes = figure.add_axes((0.16, 0.3, 0.7, 0.56), ylim=(0, 50), ylabel="Infarct size (%)")
    values = np.array(list(groups.values()))
    errors = values.std(axis=1, ddof=1) / np.sqrt(values.shape[1])
    axes.bar(list(groups), values.mean(axis=1), 0.6, yerr=errors, capsize=5, color="#93c5fd")
    for k, own in enumerate(values):
        axes.plot(k + np.array([-0.2, 0.2, -0.2, 0.2, 0.2, -0.2]), own, "o", color=BLACK, markersize=4)
    axes.plot([0, 0, 2, 2], [41.5, 43, 43, 41.5], color=BLACK, linewidth=1)
    axes.text(1, 44, "P = 0.002", ha="center")
    axes.spines[["top", "right"]].set_visible(False)
    caption = "Figure 2. Infarct size after a week of treatment. Data are\nmean ± SEM; n = 6 mice per group."
    figure.text(0.08, 0.16, caption, size=9, va="top")
    figure.savefig(Path(__file__).parents[1] / "docs/trial.pdf", metadata={"CreationDate": None})


def figure():
    """Two panels in a journal's style: grey bars with one-sided error bars, and a time course."""
    figure = Figure(figsize=(7.2, 2.7), dpi=130, layout="constrained")
    left, right = figure.subplots(1, 2)
    arms = {
        "Control": ("white", [42, 31, 18], [5, 4, 3], [10, 22, 41, 68]),
        "Treated": ("0.55", [27, 29, 9], [4, 5, 2], [5, 12, 19, 26]),
    }
    for k, (name, (grey, means, errors, course)) in enumerate(arms.items()):
        places = np.arange(3) + 0.36 * k - 0.18
        left.errorbar(places, means, errors, fmt="none", color=BLACK, capsize=4, linewidth=1, zorder=0)
        left.bar(places, means, 0.32, color=grey, edgecolor=BLACK, label=name)
        right.plot([7, 14, 21, 28], course, "-" + "os"[k], color=BLACK, mfc=("white", BLACK)[k], lw=1, label=name)
    left.text(0.18, 33, "**", ha="center")
    left.set_xticks(range(3), ["Liver", "Kidney", "Spleen"])
    left.set(ylabel="Uptake (%)", ylim=(0, 50))
    right.set(xlabel="Day", ylabel="Tumour volume (mm³)", xticks=[7, 14, 21, 28], ylim=(0, 80))
    for letter, axes in zip("ab", (left, right), strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        axes.text(-0.18, 1.02, letter, transform=axes.transAxes, size=14, weight="bold")
    figure.savefig(Path(__file__).parents[1] / "docs/figure.png", metadata={"Software": None})


def triangle():
    """A geometry problem: a right angle, two lengths and an unknown."""
    with canvas("triangle.png", 380, 280) as axes:
        axes.add_patch(Polygon([(70, 40), (70, 220), (330, 220)], fill=False, edgecolor=BLACK, linewidth=2))
        axes.plot([70, 86, 86], [204, 204, 220], color=RED, linewidth=1.5)
        labels = {"A": (58, 26), "C": (54, 236), "B": (346, 232), "7": (50, 130), "x": (195, 240), "14": (216, 112)}
        for words, at in labels.items():
            axes.text(*at, words, size=22, ha="center", va="center")


def flow():
    """A flowchart with a decision and a loop."""
    with canvas("flow.png", 440, 400) as axes:
        paint = {"facecolor": "#e0e7ff", "edgecolor": BLUE, "linewidth": 1.5}
        for words, (x, y) in {"Take order": (130, 45), "Ship": (130, 350), "Restock": (350, 200)}.items():
            axes.add_patch(Rectangle((x - 60, y - 22), 120, 44, **paint))
            axes.text(x, y, words, size=15, ha="center", va="center")
        axes.add_patch(Polygon([(40, 200), (130, 145), (220, 200), (130, 255)], **paint))
        for words, at in {"In stock?": (130, 200), "yes": (150, 285), "no": (250, 186)}.items():
            axes.text(*at, words, size=15, ha="center", va="center")
        axes.plot([350, 350], [178, 45], color=BLACK, linewidth=1.5)
        arrow = {
            "arrowstyle": "-|>",
            "mutation_scale": 20,
            "color": BLACK,
            "linewidth": 1.5,
            "shrinkA": 0,
            "shrinkB": 0,
        }
        for start, end in [
            ((130, 67), (130, 145)),
            ((130, 255), (130, 328)),
            ((220, 200), (290, 200)),
            ((350, 45), (190, 45)),
        ]:
            axes.annotate("", end, start, arrowprops=arrow)


def grid():
    """Cells in the colours of ARC's puzzles."""
    colours = ["#000000", "#0074d9", "#ff4136", "#2ecc40"]
    cells = [list(map(int, row)) for row in ("111000", "131022", "111020", "000000")]
    with canvas("grid.png", 220, 160) as axes:
        for (row, column), number in np.ndenumerate(cells):
            at = 20 + 30 * column, 20 + 30 * row
            axes.add_patch(Rectangle(at, 30, 30, facecolor=colours[number], edgecolor="#555555", linewidth=2))


def maze():
    """Three rows of four cells, with a disc at the start and a star at the end."""
    walls = [[(0, 0), (4, 0), (4, 3), (0, 3), (0, 0)], [(1, 0), (1, 2), (2, 2)], [(2, 1), (3, 1), (3, 3)]]
    with canvas("maze.png", 240, 190) as axes:
        for wall in walls:
            axes.plot(*(20 + 50 * np.array(wall)).T, color=BLACK, linewidth=4)
        axes.add_patch(Circle((45, 45), 11, facecolor=GREEN))
        axes.plot(195, 145, marker="*", markersize=28, markeredgewidth=0, color=RED)


def table():
    """Rules above and below, and none between the columns."""
    rows = [
        ("Fruit", "Tonnes", "Price"),
        ("Apples", "640", "2.10"),
        ("Pears", "1,204", "3.50"),
        ("Plums", "87", "4.25"),
    ]
    with canvas("table.png", 330, 170) as axes:
        for y in (15, 52, 155):
            axes.plot([15, 315], [y, y], color=BLACK, linewidth=1)
        for row, cells in enumerate(rows):
            for text, x, side in zip(cells, (25, 205, 305), ("left", "right", "right"), strict=True):
                axes.text(x, 40 + 34 * row, text, size=17, ha=side)


def chess():
    """A position with its coordinates. A white piece is a black one's glyph in white, under its own outline."""
    black, white = {"g8": "♚", "f7": "♟", "g7": "♟", "h7": "♟"}, {"g1": "♚♔", "d1": "♜♖", "g2": "♟♙", "h2": "♟♙"}
    with canvas("chess.png", 328, 328) as axes:
        for row, column in np.ndindex(8, 8):
            x, y, square = 24 + 36 * column, 16 + 36 * row, "abcdefgh"[column] + str(8 - row)
            axes.add_patch(Rectangle((x, y), 36, 36, facecolor=("#f0d9b5", "#b58863")[(row + column) % 2]))
            for glyph, colour in zip(white.get(square, black.get(square, ""))[::-1], (BLACK, "white"), strict=False):
                axes.text(x + 18, y + 31, glyph, size=36, ha="center", color=colour, zorder=2 + (colour == BLACK))
        for k in range(8):
            axes.text(42 + 36 * k, 320, "abcdefgh"[k], size=13, ha="center")
            axes.text(13, 39 + 36 * k, 8 - k, size=13, ha="center")


def molecule():
    """Naproxen, as RDKit draws it, with two groups abbreviated."""
    from rdkit import Chem
    from rdkit.Chem import rdAbbreviations
    from rdkit.Chem.Draw import rdMolDraw2D

    naproxen = Chem.MolFromSmiles("COc1ccc2cc([C@H](C)C(=O)O)ccc2c1")
    drawer = rdMolDraw2D.MolDraw2DCairo(420, 200)
    drawer.DrawMolecule(rdAbbreviations.CondenseMolAbbreviations(naproxen, rdAbbreviations.GetDefaultAbbreviations()))
    drawer.WriteDrawingText(str(Path(__file__).with_name("molecule.png")))


if __name__ == "__main__":
    shapes()
    rings()
    lines()
    chart()
    trial()
    figure()
    triangle()
    flow()
    grid()
    maze()
    table()
    chess()
    molecule()
