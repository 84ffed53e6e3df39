"""From a chart and its caption to the rows of the long table."""

import csv
import io
import shutil
import subprocess
from dataclasses import replace
from statistics import mean, stdev

import pytest
from laid_out import figure_of, lines

from derender.kinds.base import Export, Finding
from derender.kinds.chart.kind import KIND
from derender.kinds.chart.stats.student import critical_t
from derender.kinds.chart.structure import Datum

VALUES = [21.4, 26.9, 30.2, 33.8, 24.1, 37.6]
MEAN, SD = mean(VALUES), stdev(VALUES)
SE = SD / len(VALUES) ** 0.5


def written(caption, reach=SE, dots=(), y=MEAN, low=None, error=0.05, **fields):
    bar = Datum(id="bar", x="O'Hara, KO", y=y, error=error, low=low, high=y + reach, at=(100, 0))
    chart = lines([bar], scale="category", **fields)
    points = tuple(Datum(x=bar.x, y=value, error=error, at=(96 + k, 0)) for k, value in enumerate(dots))
    over = chart.series[0].model_copy(update={"role": "individual", "points": points, "error_bars": "unknown"})
    chart = chart.model_copy(update={"series": (*chart.series, over)})
    found = KIND.captioned(Finding(figure_of(chart), 1, ()), caption, None)
    return KIND.formats["csv-long"].write(replace(found.figure, export=Export(problems=found.problems)))


def row(*given, **named):
    return next(csv.DictReader(io.StringIO(written(*given, **named))))


def cells(found, names):
    return [found[name] for name in names.split()]


@pytest.mark.parametrize(
    ("level", "degrees", "t"), [(95, 1, 12.706), (95, 2, 4.303), (95, 5, 2.571), (90, 10, 1.812), (99, 30, 2.750)]
)
def test_critical_values_are_those_of_the_tables(level, degrees, t):
    assert critical_t(level, degrees) == pytest.approx(t, abs=0.001)


@pytest.mark.parametrize(("term", "reach"), [("SD", SD), ("SEM", SE), ("95% CI", 2.571 * SE), ("90% CI", 2.015 * SE)])
def test_each_meaning_gives_the_same_effect(term, reach):
    found = row(f"Data are mean ± {term} (n = 6).", reach)
    wanted = [MEAN, SD, SE, MEAN - 2.571 * SE, 6]
    assert list(map(float, cells(found, "mean sd se ci95_low n"))) == pytest.approx(wanted, rel=0.001)
    assert cells(found, "n_basis stated") == ["caption", f"mean ± {term}; n = 6"]


@pytest.mark.parametrize(
    ("caption", "filled"),
    [
        ("", ""),
        ("n = 6.", "n"),
        ("Mean ± SEM.", "mean se"),
        ("Mean ± SD, n = 6–8.", "mean sd"),
        ("Mean ± CI, n = 6.", "mean n"),
        ("Error bars show the 95% CI, n = 6.", "n"),
        ("Geometric mean ± SD, n = 6.", "n"),
        ("Median and IQR, n = 6.", "median n"),
    ],
)
def test_nothing_is_converted_unless_meaning_and_n_are_known(caption, filled):
    found = row(caption)
    assert [name for name in ("mean", "median", "sd", "se", "ci95_low", "n") if found[name]] == filled.split()


def test_uneven_arms_are_not_converted():
    assert cells(row("Mean ± 95% CI, n = 6.", 8, low=MEAN - 4), "sd se") == ["", ""]


def test_quoted_words_keep_their_brackets_whole():
    assert row("Mean (SEM) of the weights.")["stated"] == "Mean (SEM)"


def test_a_hint_wins_over_the_caption():
    assert cells(row("Mean ± SEM.", 3, error_bars="sd"), "error_bars sd se") == ["sd", "3", ""]


@pytest.mark.parametrize(
    ("caption", "change", "wanted"),
    [
        ("Mean ± SEM.", {}, ["se", "6", "dots", "yes", ""]),
        ("", {}, ["unknown", "6", "dots", "yes", ""]),
        ("Mean ± SEM, n = 6.", {}, ["se", "6", "both", "yes", ""]),
        ("Mean ± SEM.", {"dots": VALUES[1:]}, ["se", "", "", "no", ""]),
        ("Mean ± SEM, n = 6.", {"dots": VALUES[1:]}, ["se", "6", "caption", "no", ""]),
        ("Mean ± SEM.", {"error": 1.5}, ["se", "", "", "yes", ""]),  # too coarse to show a hidden dot
        ("Mean ± SEM, n = 5 or 6.", {"error": 1.5}, ["se", "6", "both", "yes", ""]),
        ("Mean ± SEM, n = 6–8.", {"error": 1.5}, ["se", "", "", "yes", ""]),
        ("Mean ± SEM, n ≥ 6.", {"error": 1.5}, ["se", "", "", "yes", ""]),
        ("Mean ± SEM, n = 3.", {}, ["se", "", "", "yes", "n_disagrees"]),
        ("Mean ± SEM, n = 6.", {"y": MEAN + 2}, ["se", "6", "both", "no", "dots_disagree"]),
        ("Mean ± SD, n = 6.", {}, ["unknown", "6", "caption", "no", "meaning_disagrees"]),
    ],
)
def test_the_dots_are_counted_and_bear_witness(caption, change, wanted):
    found = row(caption, **{"dots": VALUES} | change)
    assert cells(found, "error_bars n n_basis dots_agree problems") == wanted
    assert found["doubt"] == ("values" if wanted[-1] else "")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_table_loads_into_r_as_it_is():
    script = 'd <- subset(read.csv(file("stdin")), role == "data"); cat(nrow(d), d$n + 1, round(d$sd, 2), d$x)'
    table = written("Mean ± SEM, n = 6.", dots=VALUES).encode()
    done = subprocess.run(["Rscript", "--default-packages=utils", "-e", script], input=table, capture_output=True)
    assert done.stdout.decode() == f"1 7 {SD:.2f} O'Hara, KO"
