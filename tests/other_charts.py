"""Plots of the rarer types, as matplotlib draws them. Each function takes the axes."""

import numpy as np

GENES, SAMPLES = ["Actb", "Myc", "Sox2", "Pax6", "Gata4", "Nanog"], ["Day 0", "Day 2", "Day 5", "Day 9"]
LEVELS = np.random.default_rng(0).uniform(-3, 3, (len(GENES), len(SAMPLES))).round(1)
STEPS = {"Start": 120, "Sales": 45, "Refunds": -30, "Wages": -55, "Grants": 25}
BUBBLES = np.array([[1, 20, 100], [2.5, 55, 900], [4, 35, 400], [5.5, 70, 1600], [7, 25, 250], [7.6, 31, 700]])
SHARES = {"Coal": 38, "Gas": 27, "Wind": 20, "Solar": 15}
BROKEN = {"Control": 4, "Low": 8.5, "Mid": 130, "High": 185}


def heat_map(axes, colours="RdBu_r", printed=False, **bar):
    axes.figure.colorbar(axes.imshow(LEVELS, colours, vmin=-3, vmax=3, aspect="auto"), label="Log ratio", **bar)
    axes.set(xticks=range(len(SAMPLES)), xticklabels=SAMPLES, yticks=range(len(GENES)), yticklabels=GENES)
    for (row, column), level in np.ndenumerate(LEVELS) if printed else ():
        axes.text(column, row, f"{level:.1f}", ha="center", va="center", color="w" if abs(level) > 2 else "k")


def waterfall(axes):
    ends = np.cumsum(list(STEPS.values()))
    heights = [*STEPS.values(), ends[-1]]
    colours = ["grey", *("g" if one > 0 else "r" for one in heights[1:-1]), "grey"]
    axes.bar([*STEPS, "End"], heights, bottom=[0, *ends[:-1], 0], color=colours)
    axes.hlines(ends, np.arange(5) + 0.4, np.arange(5) + 0.6, "k", lw=0.6)


def ranges(axes):
    axes.bar(["Jan", "Apr", "Jul", "Oct"], [9, 12, 11, 10], bottom=[2, 6, 15, 8], width=0.6)
    axes.set_ylim(0, 30)


def bubbles(axes, legend=True):
    drawn = axes.scatter(*BUBBLES.T, alpha=0.6)
    axes.set(xlim=(0, 9), ylim=(0, 90))
    if legend:
        keys = drawn.legend_elements("sizes", num=[100, 500, 1000])
        axes.legend(*keys, title="Cases", loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=2.5, borderpad=1.5)


def exploded_pie(axes, explode=(0, 0.15, 0, 0)):
    axes.pie(list(SHARES.values()), explode=explode, labels=list(SHARES))


def broken_bars(axes):
    """The axis has two parts, and each bar is drawn in both."""
    figure = axes.figure
    axes.remove()
    upper, lower = figure.subplots(2, 1, sharex=True, height_ratios=[1, 1.3])
    for part, limits in ((upper, (100, 200)), (lower, (0, 10))):
        part.bar(list(BROKEN), list(BROKEN.values()), 0.6, color="grey", edgecolor="k")
        part.set_ylim(limits)
        part.spines[["top", "right"]].set_visible(False)
    upper.spines["bottom"].set_visible(False)
    upper.tick_params(bottom=False)
    upper.set_yticks([100, 150, 200])
    lower.set_yticks([0, 2, 4, 6, 8, 10])


def trace(axes):
    times = np.linspace(0, 100, 400)
    axes.plot(times, -400 * np.exp(-(((times - 40) / 9) ** 2)) - 150 * np.exp(-(((times - 75) / 5) ** 2)), "k")
    axes.plot([5, 5, 25], [-250, -450, -450], "k")
    axes.text(3, -350, "200 pA", ha="right", va="center")
    axes.text(15, -465, "20 ms", ha="center", va="top")
    axes.set(xlim=(-15, 105), ylim=(-520, 30))
    axes.axis("off")


def with_inset(axes):
    axes.plot([0, 2, 4, 6, 8, 10], [90, 50, 28, 17, 12, 10], "o-")
    inset = axes.inset_axes((0.55, 0.52, 0.4, 0.42))
    inset.plot([1, 2, 3, 4], [0.2, 0.5, 0.6, 0.9], "rs-")


def signed_bars(axes):
    axes.bar(range(4), [10, 42, 18, 27], 0.6, yerr=[2, 5, 3, 4], capsize=4, color="silver", edgecolor="k")
    axes.set_xticks([])
    for depth, (heading, signs) in enumerate({"LPS": "-+-+", "Drug": "--++"}.items(), 1):
        for at, words in ((-0.75, heading), *enumerate(signs)):
            axes.text(at, -0.08 * depth, words, ha="center", va="center", transform=axes.get_xaxis_transform())


GROUPS = {"Blank": [0.1, 0.3, 0.2], "Sham": [10, 10, 10], "Low": [14, 19, 22], "High": [25, 21, 30]}


def dotted_bars(axes):
    """One bar is buried under its dots, and one has equal dots and so no error bar."""
    dots = np.array(list(GROUPS.values()))
    axes.bar(list(GROUPS), dots.mean(axis=1), 0.6, color="silver", edgecolor="k")
    axes.errorbar([2, 3], dots[2:].mean(axis=1), dots[2:].std(axis=1, ddof=1), fmt="none", c="k", capsize=6)
    axes.plot((np.arange(4)[:, None] + [-0.2, 0, 0.2]).ravel(), dots.ravel(), "ko", clip_on=False)


def starred_bars(axes):
    heights, errors = np.array([10, 42, 18, 27]), np.array([2, 5, 3, 4])
    axes.bar(["Sham", "Low", "Mid", "High"], heights, 0.6, yerr=errors, capsize=4, color="silver", edgecolor="k")
    axes.plot([1, 1, 2, 3, 3], [51, 55, 25, 35, 39], "k*", markersize=8)
    axes.set_ylim(0, 60)


def censored(axes):
    times, shares = [0, 6, 14, 20, 31, 44, 60], [100, 88, 71, 60, 42, 30, 30]
    axes.step(times, shares, "b", where="post", lw=1.3)
    axes.plot([10, 25, 37, 52], [88, 60, 42, 30], "b|", markersize=9, markeredgewidth=1.3)
    axes.set(xlim=(0, 62), ylim=(0, 105))


STUDIES = [
    ("Adults",),
    ("North 2011", 1.4, 0.9, 2.2, 21.5),
    ("South 2014", 2.1, 1.2, 3.7, 18.5),
    ("Coast 2016", 2.6, 0.7, 14.0, 10.0),
    ("Subtotal", 1.8, 1.3, 2.5, 50.0),
    ("Children",),
    ("Delta 2012", 0.8, 0.5, 1.3, 27.3),
    ("Lakes 2019", 1.1, 0.6, 2.0, 22.7),
    ("Subtotal", 0.9, 0.6, 1.3, 50.0),
    ("Overall", 1.3, 1.0, 1.7, 100.0),
]


def forest(axes):
    axes.figure.set_layout_engine("none")
    axes.set_position((0.26, 0.1, 0.38, 0.85))
    place = {"va": "center", "transform": axes.get_yaxis_transform()}
    for row, (name, *numbers) in enumerate(STUDIES):
        axes.text(-0.55, row, name, weight="normal" if numbers else "bold", **place)
        if numbers:
            estimate, low, high, weight = numbers
            axes.text(1.05, row, f"{estimate:.2f} ({low:.2f}, {high:.2f})", **place)
            axes.text(1.85, row, f"{weight:.1f}", ha="right", **place)
            if name in ("Subtotal", "Overall"):
                axes.fill([low, estimate, high, estimate], row + np.array([0, 0.3, 0, -0.3]), "k")
            else:
                axes.plot([low, min(high, 7.5)], [row, row], "k", [estimate], [row], "ks", lw=1)
                axes.plot([7.5] * (high > 8), [row] * (high > 8), "k>", markersize=4)
    axes.axvline(1, color="k", lw=0.8)
    axes.set(xscale="log", xlim=(0.4, 8), ylim=(len(STUDIES), -1), yticks=[])
    axes.set_xticks([0.5, 1, 2, 4, 8], ["0.5", "1", "2", "4", "8"])
    axes.minorticks_off()
    axes.spines[["top", "left", "right"]].set_visible(False)


SAMPLED = np.random.default_rng(1).normal([[5], [8], [6.5]], [[1], [1.6], [0.7]], (3, 80))


def violins(axes):
    axes.violinplot(list(SAMPLED), showmedians=True)
    axes.set_xticks([1, 2, 3], ["Sham", "Low", "High"])


def boxed_violins(axes):
    axes.violinplot(list(SAMPLED), showextrema=False)
    axes.boxplot(list(SAMPLED), widths=0.15, tick_labels=["Sham", "Low", "High"], patch_artist=True, showfliers=False)
