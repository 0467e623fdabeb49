"""Large designs against exact fractions, on both sides of each threshold that chooses how they are solved."""

from fractions import Fraction

import numpy as np
import pytest

from tests.model.designs import as_data
from tests.model.test_fit import exact, inverse
from xl_linreg.model.linalg import exact as exact_solver
from xl_linreg.model.linalg import solve

ROWS = 5_200  # Two blocks, and with four columns too many cells for refinement to be the rule.


def whole_numbers(values):
    exponent = int(np.frexp(values[values != 0])[1].min()) - 53
    return np.array([int(each) for each in np.ldexp(values, -exponent).tolist()], object), Fraction(2) ** exponent


@pytest.fixture
def route(monkeypatch):
    """Solves, holds every figure to 13 digits, and says how: "quick", "refined", or which columns were replaced."""
    refinements, refine = [], exact_solver._refine
    monkeypatch.setattr(exact_solver, "_refine", lambda *arguments: refinements.append(1) or refine(*arguments))

    def solved(x, y, weights=None, intercept=True, dropped=()):
        with np.errstate(all="ignore"):
            solution = solve(as_data(x, y, weights, intercept).design, y, weights)
        assert list(solution.redundant) == list(dropped)
        columns = np.delete([*[np.ones(len(y))] * intercept, *x.T, y], list(dropped), axis=0)
        whole, units = map(np.array, zip(*map(whole_numbers, columns)))
        whole_weights, weight_unit = (1, 1) if weights is None else whole_numbers(weights)
        gram = exact(whole * whole_weights @ whole.T) * units * units[:, None] * weight_unit
        unscaled = inverse(gram[:-1, :-1])
        beta = unscaled @ gram[:-1, -1]
        rss = gram[-1, -1] - beta @ gram[:-1, -1]
        ess = gram[-1, -1] - intercept * gram[0, -1] ** 2 / gram[0, 0] - rss
        kept = ~np.isnan(solution.coefficients)
        errors = (np.linalg.norm(solution.loadings, axis=1) * solution.coefficient_units)[kept]
        some = exact(columns[:-1, :3].T)
        for found, wanted in [
            (solution.coefficients[kept], beta),
            (errors, np.sqrt(unscaled.diagonal().astype(float))),
            ([solution.residual_norm**2, (solution.components[int(intercept) :] ** 2).sum()], [rss, ess]),
            (np.linalg.norm(solution.coordinates(x[:3]), axis=0), [float(row @ unscaled @ row) ** 0.5 for row in some]),
            (solution.predict(x[:3]), some @ beta),
        ]:
            assert list(found) == pytest.approx([float(each) for each in wanted], rel=1e-13, abs=0)
        if solution.preconditioner is None:
            return "quick"
        return "refined" if refinements else np.flatnonzero(solution.preconditioner.replaced).tolist()

    return solved


def twins(gap, seed=0):
    """The second column is the first plus `gap` times as much noise."""
    random = np.random.default_rng(seed)
    x = random.normal(30, 10, (ROWS, 4))
    x[:, 1] = x[:, 0] + gap * (x[:, 1] - 30)
    return x, 500 + x @ [1, 2, -3, 1] + random.normal(0, 9, ROWS)


# The quick solver's limit lies near 0.15, a Gram matrix's at 8e-6, and that of one slice near 5e-8.
@pytest.mark.parametrize("gap", [0.17, 0.14, 1e-2, 1e-4, 1e-5, 6e-6, 3e-7, 1e-8, 1e-10, 1e-12])
def test_only_a_near_twin_is_replaced(route, gap):
    assert route(*twins(gap)) == ("quick" if gap > 0.15 else [2])


@pytest.mark.parametrize(("gap", "replaced"), [(0.29, []), (0.22, [2])])
def test_a_column_that_cancels_little_is_left_alone(route, gap, replaced):
    x, y = twins(gap)
    assert route(x, y / 1e5 + x @ [1, 2, 3, 4]) == replaced


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("gap", [1e-3, 1e-9])
def test_every_column_may_be_collinear_under_uneven_weights(route, gap, intercept):
    random = np.random.default_rng(1)
    x = random.normal(30, 10, (ROWS, 1)) + gap * random.standard_t(2, (ROWS, 4))
    assert route(x, x.sum(axis=1) + random.normal(size=ROWS), random.lognormal(0, 3, ROWS), intercept) != "quick"


def test_powers_of_sorted_years_as_columns(route):
    random = np.random.default_rng(2)
    years = np.sort(random.integers(1990, 2026, ROWS)) * 1.0
    assert route(years[:, None] ** [1, 2, 3, 4], 9 + np.sin(years) + random.normal(0, 0.1, ROWS)) == [2, 3, 4]


@pytest.mark.parametrize("mixture", [[0, 0, 0], [1, 0, -2]])
def test_a_redundant_column_needs_no_refinement(route, mixture):
    x, y = twins(1.0)
    x = x.round()
    x[:, 3] = x[:, :3] @ mixture
    assert route(x, y, dropped=[4]) not in ("quick", "refined")


@pytest.mark.parametrize("rows", [1_500, ROWS])
@pytest.mark.parametrize(("share", "is_quick"), [(0.012, True), (0.008, False), (0.001, False)])
def test_dummies_with_a_rare_baseline(route, rows, share, is_quick):
    random = np.random.default_rng(3)
    levels = random.integers(1, 9, rows)
    levels[: round(share * rows)] = 0
    found = route((levels[:, None] == np.arange(1, 9)) * 1.0, 9 + 3 * levels + random.normal(size=rows))
    assert (found == "quick") == is_quick
    assert found != "refined" or rows < ROWS


@pytest.mark.parametrize(("noise", "is_refined"), [(1e-4, False), (1e-9, False), (1e-11, True)])
def test_a_nearly_exact_fit_is_refined(route, noise, is_refined):
    x, y = twins(1.0)
    assert (route(x, x @ [1, 2, 3, 4] + noise * np.sin(y)) == "refined") == is_refined


@pytest.mark.parametrize(("t", "is_refined"), [(1 / 128, False), (1 / 512, True), (1e-9, True)])
def test_a_coefficient_far_below_its_standard_error_is_refined(route, t, is_refined):
    x, y = twins(1e-2)
    design = np.column_stack([np.ones(ROWS), x])
    y += x[:, 3] * (t * 9 / 10 / ROWS**0.5 - np.linalg.lstsq(design, y)[0][4])
    assert (route(x, y) == "refined") == is_refined


@pytest.mark.parametrize(("noise", "is_refined"), [(0.3, False), (0.2, True)])
def test_a_signal_that_the_first_pass_cannot_see(route, noise, is_refined):
    x, y = twins(1e-9)
    gap = (x[:, 1] - x[:, 0]) * 1e8
    y = 500 + 10 * x[:, 2:].sum(axis=1) + gap + noise * 2**0.5 * np.sin(y)
    assert (route(x, y) == "refined") == is_refined
