"""Quantile regression against quantreg's stored answers, a linear program, and every vertex of small problems."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.model.designs import as_data, problem
from xl_linreg.model.estimators import simplex
from xl_linreg.model.estimators.quantile import Quantile
from xl_linreg.model.failures import NotConverged
from xl_linreg.model.inference.covariance import COVARIANCES, classic_covariance
from xl_linreg.model.work import Budget, TooMuchWork

QUANTREG = json.loads(Path(__file__).with_name("quantreg.json").read_text("utf-8"))["cases"]


def fit(x, y, weights=None, quantile=0.5, intercept=True):
    return Quantile(quantile).fit(as_data(x, y, weights, intercept), Budget())


def loss(x, y, weights, quantile, coefficients):
    residuals = y - coefficients[0] - x @ coefficients[1:]
    return np.sum(residuals * (quantile - (residuals < 0)) * (1 if weights is None else weights))


def least_loss(x, y, weights, quantile):
    """From the dual linear program."""
    weights = np.ones(len(y)) if weights is None else weights
    columns = np.linalg.qr(np.column_stack([np.ones(len(y)), x - x.mean(axis=0)]))[0].T
    bounds = np.outer(weights, [quantile - 1, quantile])
    return -linprog(-y, A_eq=columns, b_eq=np.zeros(len(columns)), bounds=bounds).fun


@pytest.mark.parametrize("case", QUANTREG, ids=lambda case: f"{case['kind']}, {case['rows']} rows")
def test_coefficients_and_errors_are_quantregs(case):
    found = fit(*problem(case["kind"], case["seed"], case["rows"]), case["quantile"])
    assert found.coefficients == pytest.approx(case["coefficients"], rel=1e-9, abs=0)
    assert classic_covariance(found).standard_errors() == pytest.approx(case["errors"], rel=1e-8, abs=0)
    assert found.is_unique


@pytest.mark.parametrize("kind", ["random", "badly scaled", "nearly collinear", "ties", "category", "mostly zeros"])
@pytest.mark.parametrize(("seed", "quantile"), [(0, 0.5), (1, 0.9), (2, 0.25), (3, 0.01)])
def test_the_loss_is_the_least_whatever_the_order_of_the_rows(kind, seed, quantile):
    x, y, weights = problem(kind, seed)
    found = fit(x, y, weights, quantile)
    assert loss(x, y, weights, quantile, found.coefficients) == pytest.approx(least_loss(x, y, weights, quantile), 1e-9)
    assert np.count_nonzero(found.residuals == 0) >= 5

    repeated = np.repeat(np.arange(len(y)), 1 if weights is None else weights.astype(int))[::-1]
    again = fit(x[repeated], y[repeated], None, quantile)
    assert again.coefficients == pytest.approx(found.coefficients, rel=1e-9, abs=1e-12)
    assert again.is_unique == found.is_unique


def test_a_tie_goes_to_the_lowest_line_and_is_reported():
    random, ties = np.random.default_rng(0), 0
    for _ in range(40):
        x, y = np.append([0.0, 1.0], random.integers(4, size=6))[:, None], random.integers(4, size=8).astype(float)
        pairs = [(i, j) for i, j in itertools.combinations(range(8), 2) if x[i] != x[j]]
        lines = {tuple(np.polyfit(x[[i, j], 0], y[[i, j]], 1)[::-1].round(11)) for i, j in pairs}
        losses = {line: round(loss(x, y, None, 0.5, np.array(line)), 8) for line in lines}
        best = [line for line in lines if losses[line] == min(losses.values())]
        lowest = min(best, key=lambda line: (round(line[0] + line[1] * x.mean(), 8), line[1]))
        found = fit(x, y)
        assert found.coefficients == pytest.approx(lowest, abs=1e-9)
        assert found.is_unique == (len(best) == 1)
        ties += len(best) > 1
    assert 5 < ties < 35


@pytest.mark.parametrize("kind", ["random", "ties", "mostly zeros", "rare category"])
def test_the_working_set_changes_nothing(kind, monkeypatch):
    x, y, weights = problem(kind, 1, 6_000, 3)
    if kind == "rare category":
        x[:, 0] = np.isin(np.arange(len(y)), [5, 77, 4_001, 5_000])
        y += 1_000 * x[:, 0]
    quick = fit(x, y, weights, 0.75)
    monkeypatch.setattr(simplex, "working_set_size", lambda rows, columns: rows)
    assert quick.coefficients == pytest.approx(fit(x, y, weights, 0.75).coefficients, rel=1e-11, abs=1e-14)


def test_a_category_gets_its_own_quantiles_exactly():
    groups = np.array([[7, 1, 3, 9, 5], [5, 5, 2, 8, 6], [0.1, 0.2, 0.3, 0.4, 0.5]])
    found = fit(np.repeat(np.eye(3)[:, 1:], 5, axis=0), groups.ravel())
    assert found.coefficients.tolist() == [5, 0, 0.3 - 5]


@pytest.mark.parametrize("outlier", [1e6, 1e15, 1e100])
def test_the_size_of_an_outlier_costs_no_digits(outlier):
    x, y, _ = problem("random", 0)
    usual = fit(x, np.append(y[1:], 1_000))
    found = fit(x, np.append(y[1:], outlier))
    assert found.coefficients == pytest.approx(usual.coefficients, rel=1e-12)
    assert found.predict(x) == pytest.approx(usual.predict(x), rel=1e-11)
    errors = [classic_covariance(each).standard_errors() for each in (found, usual)]
    assert errors[0] == pytest.approx(errors[1], rel=1e-9)


def test_a_category_of_one_row_loses_only_its_own_error():
    x, y, _ = problem("random", 0, 200, 2)
    errors = classic_covariance(fit(np.column_stack([x, np.arange(200) == 0]), y)).standard_errors()
    assert np.isnan(errors[3])
    assert errors[:3] == pytest.approx(classic_covariance(fit(x[1:], y[1:])).standard_errors(), rel=0.01)


def test_a_y_that_is_nearly_always_the_same_has_no_errors():
    found = fit(np.arange(60.0)[:, None], np.where(np.arange(60) % 20 == 7, 9.0, 2.0))
    assert found.coefficients.tolist() == [2, 0]
    assert np.isnan(classic_covariance(found).standard_errors()).all()


def test_r_squared_is_the_share_of_the_loss_that_is_removed():
    x, y, weights = problem("random", 1)
    expected = 1 - least_loss(x, y, weights, 0.8) / least_loss(x[:, :0], y, weights, 0.8)
    assert fit(x, y, weights, 0.8).r_squared == pytest.approx(expected, rel=1e-9)


def test_no_answer_is_given_without_a_proof(monkeypatch):
    monkeypatch.setattr(simplex._Simplex, "rounding_error", lambda self, rows: -1.0)
    with pytest.raises(NotConverged):
        fit(*problem("random", 0))


def test_too_large_a_problem_is_refused_before_any_work():
    data, budget = as_data(np.broadcast_to(0.0, (50_000, 900)), np.zeros(50_000)), Budget()
    with pytest.raises(TooMuchWork):
        Quantile().fit(data, budget)
    assert budget == Budget()


@pytest.mark.slow
@pytest.mark.parametrize("se", COVARIANCES)
def test_intervals_cover_the_true_slope(se):
    """The errors share a part within clusters, or within neighbouring rows, only where `se` allows for that."""
    random, covered, rows = np.random.default_rng(1), 0, 600
    clusters = np.arange(rows) // (3 if se == "hac" else 10)
    for _ in range(300):
        shared = random.normal(size=(2, rows))[:, clusters] * (se in ("hac", "cluster"))
        x, noise = shared + random.normal(size=(2, rows))
        data = as_data(x[:, None], 2 * x + noise)._replace(clusters=clusters)
        estimates = COVARIANCES[se].of(Quantile(0.75).fit(data, Budget())).estimates(0.95)
        covered += estimates.lower[1] < 2 < estimates.upper[1]
    assert 0.9 < covered / 300 < 0.985
