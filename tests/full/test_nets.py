"""Each network trains, resumes and exports, and the painter's labels are where its ink is."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

from derender.kinds.chart.detect.channels import ATTRIBUTES, COARSE, FINE
from derender.lab.generate.chart.paint.figure import SORTS, paint
from derender.lab.generate.chart.paint.sheet import Brush, Font, Sheet, Symbol
from derender.lab.nets.export import load_export
from derender.lab.nets.layout import _MapLoss
from derender.lab.nets.recipe import NETWORKS, load_recipe
from derender.lab.nets.trainer import Run, Trainer, validate
from derender.vision.runtime import open_session


def trained(run, folder, start=None):
    return Trainer(run, folder, start, "cpu").train(every=100, validation=1)


@pytest.mark.parametrize("name", NETWORKS)
def test_an_interrupted_run_ends_as_an_unbroken_one_and_its_export_runs(name, tmp_path):
    run = Run(name, steps=4, batch=2)
    whole = trained(run, tmp_path / "whole")
    trained(replace(run, steps=2), tmp_path / "broken")
    assert trained(run, tmp_path / "broken").read_bytes() == whole.read_bytes()
    assert trained(replace(run, seed=1), tmp_path / "other").read_bytes() != whole.read_bytes()

    recipe = load_recipe(name)
    network, picture = recipe.network().eval(), recipe.batch("test", 1)[0]
    assert load_export(network, whole)["runs"] == [{"command": run.command, "seed": 0, "steps": 4, "batch": 2}]
    with torch.no_grad():
        wanted = network(torch.from_numpy(picture))
    for output, own in zip(
        open_session(whole).run(None, {"input": np.ascontiguousarray(picture)}), wanted, strict=True
    ):
        assert output == pytest.approx(own.numpy(), abs=2e-3)


@pytest.mark.parametrize("name", NETWORKS)
def test_training_goes_on_from_the_shipped_weights(name, tmp_path):
    recipe = load_recipe(name)
    shipped = json.loads(recipe.weights.with_suffix(".json").read_text())
    further = trained(Run(name, steps=2, batch=2, seed=99), tmp_path, recipe.weights)
    network = recipe.network().eval()
    assert load_export(network, further)["runs"][:-1] == shipped["runs"]
    fresh, kept = (validate(recipe, one, 4, 4) for one in (recipe.network().eval(), network))
    score = {"layout": "text", "markers": "density", "columns": "bar"}.get(name, next(iter(kept)))
    assert kept[score] > 0.5 > fresh[score]
    if recipe.quantised:
        scores = json.loads(further.with_suffix(".json").read_text())
        assert scores["validation_int8"][score] == pytest.approx(scores["validation"][score], abs=0.05)


def test_the_written_gradient_of_the_maps_loss_lowers_it():
    truth = torch.zeros((2, 1, 16, 16), dtype=torch.uint8)
    truth[0, 0, 4:9, 4:9] = 255
    logits = torch.zeros(truth.shape, requires_grad=True)
    optimiser = torch.optim.Adam([logits], 0.3)
    for _ in range(40):
        optimiser.zero_grad()
        (loss := _MapLoss.apply(logits, truth).sum()).backward()
        optimiser.step()
    assert loss < 0.02
    assert torch.equal(logits > 0, truth > 0)


MARKS = {
    "bars": "bar", "stacks": "bar", "histogram": "bar", "ranges": "bar", "boxes": "box", "means": "whisker_end",
    "forest": "marker", "scatter": "marker", "lines": "line", "curves": "line", "steps": "line", "areas": "area",
    "pie": "pie", "heat map": "cells", "contours": "cells",
}  # fmt: skip


@pytest.mark.parametrize("sort", SORTS)
def test_each_sort_is_painted_with_its_marks_and_the_same_for_a_seed(sort):
    painted = [paint(Random(seed), (320, 256), sort) for seed in range(25)]
    maps = [dict(zip(FINE + COARSE, [*labels.fine, *labels.coarse], strict=True)) for _, labels in painted]
    assert np.mean([one[MARKS[sort]].any() for one in maps]) > 0.7
    assert np.array_equal(paint(Random(0), (320, 256), sort)[0], painted[0][0])


def test_labels_lie_on_their_ink_in_a_stretched_and_cut_view():
    sheet = Sheet((128, 96), np.array([[1.4, 0, -20], [0, 1, -10]]), 200 + 150j, (255, 255, 255), smooth=True)
    sheet.markers([40.3 + 30.6j], Symbol("square", 8, Brush((255, 0, 0)), None))
    sheet.write("8888", 60 + 80j, Font("", 14, (0, 0, 255)), "value")

    def middle(weights, stride=1):
        ys, xs = np.indices(weights.shape) + 0.5
        return complex(np.average(xs, weights=weights), np.average(ys, weights=weights)) * stride

    fine = dict(zip(FINE, sheet.labels.fine, strict=True))
    assert middle(fine["marker"], 2) == pytest.approx(middle(255 - sheet.pixels[..., 2]), abs=0.1)
    assert middle(fine["text"], 2) == pytest.approx(middle(255 - sheet.pixels[..., 0]), abs=1.2)
    assert ATTRIBUTES["text_role"][int(np.nanmax(sheet.labels.attributes[0]))] == "value"
