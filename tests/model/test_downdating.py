"""Leaving rows out of a fit, against fitting the other rows with numpy."""

import numpy as np
import pytest

from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.downdating import predict_without
from xl_linreg.model.estimators.least_squares import least_squares


def fresh_predictions(design, y, weights, rows):
    """Like the solver, it keeps each column that adds to those on its left."""
    training, kept = np.delete(np.arange(len(y)), rows), []
    for column in range(design.shape[1]):
        if np.linalg.matrix_rank(design[training][:, [*kept, column]]) > len(kept):
            kept.append(column)
    roots = np.sqrt(weights[training])
    return design[rows][:, kept] @ np.linalg.lstsq(design[training][:, kept] * roots[:, None], y[training] * roots)[0]


@pytest.mark.parametrize("absent", [[], [3], [0], [0, 2, 5]], ids=str)
def test_rows_are_predicted_as_a_fresh_fit_would_also_where_a_category_leaves_with_them(absent):
    random = np.random.default_rng(0)
    stores, weights = np.arange(90) % 6, random.uniform(0.5, 2, 90)
    x = np.column_stack([random.normal(50, 5, 90), stores[:, None] == np.arange(1, 6)])
    y = 2 * x[:, 0] + 7 * stores + random.normal(size=90)
    rows = np.flatnonzero(np.isin(stores, absent) | (np.arange(90) < 9))
    fit = least_squares(Data(Design(x, ((), (0,), (0, 0), *((at,) for at in range(1, 6)))), y, weights))
    wanted = fresh_predictions(np.column_stack([np.ones(90), x[:, 0], x[:, 0] ** 2, x[:, 1:]]), y, weights, rows)
    assert predict_without(fit, rows) == pytest.approx(wanted, rel=1e-10)


def test_a_row_that_holds_nearly_all_of_a_columns_spread_needs_a_fresh_fit():
    x = np.append(np.arange(20.0), 1e5)[:, None]
    assert predict_without(least_squares(Data(Design(x, ((), (0,))), np.sin(x[:, 0]))), np.array([20])) is None


@pytest.mark.parametrize(("value", "weight"), [(1e9, 1.0), (1e14, 1.0), (1.0, 1e16)])
def test_an_extreme_row_is_not_taken_for_a_category_that_leaves(value, weight):
    x, weights = np.append(np.arange(20) % 2, value)[:, None], np.append(np.ones(20), weight)
    fit = least_squares(Data(Design(x, ((), (0,))), np.sin(np.arange(21.0)), weights))
    assert predict_without(fit, np.array([20])) is None
