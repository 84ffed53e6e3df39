import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from derender.scene.matching import assign


@pytest.mark.parametrize("shape", [(1, 1), (5, 5), (3, 8), (9, 4)])
def test_assignment_costs_what_scipys_does(shape):
    for costs in np.random.default_rng(0).uniform(-5, 5, (20, *shape)):
        pairs = assign(costs)
        assert len(set(pairs.values())) == min(shape)
        assert sum(costs[pair] for pair in pairs.items()) == pytest.approx(costs[linear_sum_assignment(costs)].sum())
