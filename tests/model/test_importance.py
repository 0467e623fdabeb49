"""Shapley parts against their definition: a refit of every set, averaged over every order."""

from itertools import permutations

import numpy as np
import pytest

from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.least_squares import least_squares
from xl_linreg.model.importance import least_squares as importance
from xl_linreg.model.importance.least_squares import r_squared_parts, reduce_to_triangle
from xl_linreg.model.ordering import ranking
from xl_linreg.model.work import Budget, TooMuchWork

ROWS = 40


def by_refitting(columns, y, weights, needs, intercept):
    roots = np.sqrt(weights)

    def unexplained(drivers):
        chosen = ~np.delete(needs, list(drivers), axis=1).any(axis=1)
        x = np.column_stack([np.full(len(y), float(intercept)), columns[:, chosen]]) * roots[:, None]
        return ((y * roots - x @ np.linalg.lstsq(x, y * roots, rcond=1e-13)[0]) ** 2).sum()

    orders = list(permutations(range(needs.shape[1])))
    left = {drivers: unexplained(drivers) for drivers in {frozenset(o[:n]) for o in orders for n in range(len(o) + 1)}}
    parts = np.zeros(needs.shape[1])
    for order in orders:
        for step, driver in enumerate(order):
            parts[driver] += left[frozenset(order[:step])] - left[frozenset(order[: step + 1])]
    return parts / len(orders) / left[frozenset()]


def triangle_of(variables, y, drivers, products=(), weights=None, intercept=True):
    monomials = ((),) * intercept + tuple((at,) for at in range(len(drivers))) + products
    needs = np.array(
        [[driver in [drivers[at] for at in each] for driver in range(max(drivers) + 1)] for each in monomials]
    )
    design = Design(np.column_stack(variables).astype(float), monomials)
    with np.errstate(all="ignore"):
        return reduce_to_triangle(least_squares(Data(design, y, weights)), needs), design


def models():
    a, b, c, d = np.random.default_rng(1).normal(size=(4, ROWS))
    level = np.arange(ROWS) % 4
    flags = [level == each for each in (1, 2, 3)]
    return {
        "overlapping numbers": ([a, a + b, c + b, d], [0, 1, 2, 3], ()),
        "a category and powers": ([a, *flags, b + 3], [0, 1, 1, 1, 2], ((0, 0), (4, 4))),
        "crossed": ([a + 2, b, c, *flags], [0, 1, 2, 3, 3, 3], ((0, 1), (0, 2), (1, 2), (0, 1, 2), (0, 3), (0, 4))),
        "a copy and a total": ([a, b, 2 * a, a + b, c], [0, 1, 2, 3, 4], ()),
        "a category within another": ([level > 1, a, *flags], [0, 1, 2, 2, 2], ()),
        "a constant and a zero": ([a, np.ones(ROWS), b, np.zeros(ROWS)], [0, 1, 2, 3], ()),
        "nearly a copy": ([c, a, a + 1e-7 * b, d], [0, 1, 2, 3], ()),
    }


@pytest.mark.parametrize("name", models())
@pytest.mark.parametrize(("weighted", "intercept"), [(False, True), (True, True), (True, False)])
def test_parts_are_those_of_refitting_every_set(name, weighted, intercept):
    variables, drivers, products = models()[name]
    rng = np.random.default_rng(2)
    y = 1.0 * variables[0] - variables[2] + rng.normal(size=ROWS) + 2
    weights = rng.uniform(0.2, 5, ROWS) if weighted else None
    triangle, design = triangle_of(variables, y, drivers, products, weights, intercept)
    columns = np.column_stack([design.column(at) for at in range(intercept, len(design.monomials))])
    expected = by_refitting(columns, y, weights if weighted else np.ones(ROWS), triangle.needs, intercept)
    tolerance = 1e-8 if name == "nearly a copy" else 1e-12
    assert r_squared_parts(triangle, Budget()).values == pytest.approx(expected, abs=tolerance)
    every_order = np.array(list(permutations(range(len(expected)))))
    assert importance.gains_in_orders(triangle, every_order).mean(axis=0) == pytest.approx(expected, abs=tolerance)


def test_a_difference_of_large_columns_is_redundant_despite_their_rounding():
    a, b, c, noise = np.random.default_rng(3).normal(size=(4, ROWS))
    y = a + c + noise
    small = triangle_of([c, a, b, a - b], y, range(4))[0]
    large = triangle_of([c, a + 1e9, b + 1e9, a - b], y, range(4))[0]
    assert r_squared_parts(large, Budget()).values == pytest.approx(r_squared_parts(small, Budget()).values, abs=1e-7)


def test_twenty_unrelated_drivers_each_get_their_own_r_squared():
    rng = np.random.default_rng(4)
    x = np.linalg.qr(np.column_stack([np.ones(60), rng.normal(size=(60, 20))]))[0][:, 1:]
    y = x @ np.arange(20) + rng.normal(size=60)
    parts = r_squared_parts(triangle_of(x.T, y, range(20))[0], Budget())
    assert parts.orders == 0
    assert parts.values == pytest.approx(np.corrcoef(x.T, y)[-1, :-1] ** 2, abs=1e-13)


def test_random_orders_keep_each_share_within_the_margin(monkeypatch):
    rng = np.random.default_rng(5)
    x = rng.normal(size=(14, 200)) + 2 * rng.normal(size=200)
    triangle = triangle_of(x, 3 * x[0] - 2 * x[1] + x[2] + rng.normal(size=200), range(14))[0]
    exact = r_squared_parts(triangle, Budget())
    monkeypatch.setattr(importance, "MOST_EXACT_DRIVERS", 13)
    sampled = r_squared_parts(triangle, Budget())
    assert sampled.orders and sampled.margin <= 0.005
    assert sampled.values / triangle.r_squared == pytest.approx(exact.values / triangle.r_squared, abs=0.005)
    assert sampled.values.sum() == pytest.approx(triangle.r_squared)
    assert r_squared_parts(triangle, Budget()).values.tolist() == sampled.values.tolist()


def test_too_much_work_is_refused_before_it_is_done():
    with pytest.raises(TooMuchWork):
        r_squared_parts(importance.Triangle(np.eye(600), np.ones(600), np.eye(600, dtype=bool)), Budget())


def test_parts_that_differ_by_rounding_keep_their_order():
    assert ranking(np.array([0.1, 0.3, 0.3 + 1e-15, 0.1 + 1e-16, 0.2])) == [1, 2, 4, 0, 3]
