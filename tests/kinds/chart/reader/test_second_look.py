"""A first look is spoilt on purpose, by blanking a part of the network's maps."""

from dataclasses import replace

import pytest

from derender.kinds.chart.detect.channels import FINE
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.page import closer_page
from derender.kinds.chart.second_look import read_with_second_look

HEIGHTS = [3, 7, 5, 6]


@pytest.fixture(scope="module")
def page(drawn, page_of):
    return page_of(drawn(lambda axes: axes.bar(["Oak", "Ash", "Elm", "Fir"], HEIGHTS)))


def values(outcome):
    return [point.y for point in outcome.result.figure.structure.series[0].points]


def test_a_sound_reading_takes_no_second_look(page):
    assert values(read_with_second_look(page, pytest.fail, ChartHints())) == pytest.approx(HEIGHTS, abs=0.05)


def test_bars_that_the_first_look_missed_are_read_by_the_second(page):
    fine = page.maps._fine.copy()
    fine[[FINE.index("bar"), FINE.index("edge")]] = -20
    blind = replace(page, maps=replace(page.maps, _fine=fine, _kept={}))
    assert read_with_second_look(blind, lambda: None, ChartHints()).result.code == "unknown_chart"
    found = read_with_second_look(blind, lambda: closer_page(blind), ChartHints())
    assert values(found) == pytest.approx(HEIGHTS, abs=0.05)
