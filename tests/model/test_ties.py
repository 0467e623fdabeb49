"""A tie on paper must break the same way whatever the last bits are, since those differ between machines."""

import math

import numpy as np

from xl_linreg.model.inference.influence import normal_scores
from xl_linreg.model.subsets.branch_and_bound import best_subsets


def blurred(values, seed):
    return values * (1 + 1e-15 * np.random.default_rng(seed).integers(-3, 4, np.shape(values)))


def test_equal_residuals_take_their_normal_scores_in_row_order():
    for seed in range(10):
        scores = normal_scores(blurred(np.array([0.7, -1.3, math.nan, 0.7, -1.3, 0.7]), seed))
        assert np.argsort(scores).tolist() == [1, 4, 0, 3, 5, 2]


def test_equally_good_subsets_give_one_answer():
    gram = np.eye(5)
    gram[-1, :-1] = gram[:-1, -1] = 0.4
    answers = {tuple(best_subsets((noisy := blurred(gram, seed)) + noisy.T, [1] * 4)) for seed in range(10)}
    assert len(answers) == 1
