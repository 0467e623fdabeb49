"""What must hold for every estimator, on arrays."""

import numpy as np
import pytest

from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.inference.covariance import COVARIANCES
from xl_linreg.model.many_fits import RowSets, summarise_fits
from xl_linreg.model.work import Budget, TooMuchWork

ARGUMENTS = {"quantile": 0.8}
WEIGHTS_ARE_NOT_COUNTS = {
    "huber": "a weight scales its row's residual, as in MASS::rlm",
    "ridge": "repeated rows fall into other folds",
    "lasso": "repeated rows fall into other folds",
    "elastic net": "repeated rows fall into other folds",
}


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    with np.errstate(all="ignore"):
        yield ESTIMATORS[request.param].with_argument(ARGUMENTS.get(request.param))


def design_of(x):
    return Design(x, ((), *((at,) for at in range(x.shape[1]))))


@pytest.fixture
def data(estimator):
    random = np.random.default_rng(11)
    x = random.normal(size=(120, 3)) * [1, 2, 0.5] + [0, 5, -3]
    y = 1 + x @ [1.0, -0.5, 2.0] + random.standard_t(4, 120)
    if estimator.name == "poisson":
        return Data(design_of(x), random.poisson(np.exp(3 + 0.3 * (x @ [1.0, -0.5, 2.0]))) * 1.0)
    return Data(design_of(x), (y > np.median(y)) * 1.0 if estimator.family.is_chance else y)


def fitted(estimator, data):
    return estimator.fit(data, Budget())


def test_predictions_and_residuals_follow_from_the_coefficients(estimator, data):
    fit, x = fitted(estimator, data), data.design.variables
    eta = fit.coefficients[0] + x @ fit.coefficients[1:]
    assert fit.predict(x) == pytest.approx(eta, abs=1e-11)
    assert fit.linear_predictor == pytest.approx(eta, abs=1e-11)
    means = {"logistic": 1 / (1 + np.exp(-eta)), "poisson": np.exp(eta)}.get(estimator.name, eta)
    assert fit.residuals == pytest.approx(data.y - means, abs=1e-11)


def test_it_finds_the_signal(estimator, data):
    slopes = fitted(estimator, data).coefficients[1:]
    assert slopes / slopes[0] == pytest.approx([1.0, -0.5, 2.0], rel=0.5)


def test_the_units_and_origin_of_a_column_change_nothing_else(estimator, data):
    units, x = np.array([1e-8, 1e6, 3.0]), data.design.variables
    plain, moved = fitted(estimator, data), fitted(estimator, data._replace(design=design_of((x + 1000) * units)))
    assert moved.coefficients[1:] * units == pytest.approx(plain.coefficients[1:], rel=1e-8)
    assert moved.linear_predictor == pytest.approx(plain.linear_predictor, abs=1e-8)


def test_the_order_of_the_rows_changes_nothing(estimator, data):
    order = np.arange(120).reshape(12, 10)[np.random.default_rng(1).permutation(12), ::-1].ravel()  # the folds stay
    plain, shuffled = fitted(estimator, data), fitted(estimator, data.rows(order))
    assert shuffled.coefficients == pytest.approx(plain.coefficients, rel=1e-9)
    errors = [COVARIANCES["classic"].of(fit).standard_errors() for fit in (shuffled, plain)]
    assert errors[0] == pytest.approx(errors[1], rel=1e-8, nan_ok=True)


def test_equal_weights_change_no_coefficient(estimator, data):
    weighted = fitted(estimator, data._replace(weights=np.full(120, 7.5)))
    assert weighted.coefficients == pytest.approx(fitted(estimator, data).coefficients, rel=1e-9)


def test_whole_weights_act_as_repeated_rows(estimator, data):
    counts = np.random.default_rng(2).integers(1, 4, 120)
    weighted = fitted(estimator, data._replace(weights=counts * 1.0)).coefficients
    assert weighted != pytest.approx(fitted(estimator, data).coefficients, rel=1e-4)
    if estimator.name not in WEIGHTS_ARE_NOT_COUNTS:
        repeated = fitted(estimator, data.rows(np.repeat(np.arange(120), counts)))
        assert weighted == pytest.approx(repeated.coefficients, rel=1e-9)


def test_a_redundant_column_is_dropped_or_shared(estimator, data):
    x = data.design.variables
    plain, wider = (
        fitted(estimator, data),
        fitted(estimator, data._replace(design=design_of(np.c_[x, x[:, 0] - x[:, 2]]))),
    )
    if estimator.needs_full_rank:
        assert wider.redundant == {4: [1, 3]}
        assert wider.coefficients == pytest.approx([*plain.coefficients, np.nan], rel=1e-8, nan_ok=True)
    else:
        assert np.corrcoef(wider.linear_predictor, plain.linear_predictor)[0, 1] > 0.999


def test_it_has_the_inference_that_it_declares(estimator, data):
    fit = fitted(estimator, data._replace(clusters=np.arange(120) % 40))
    kinds = COVARIANCES.values() if estimator.has_inference else [COVARIANCES["classic"]]
    classic = COVARIANCES["classic"].of(fit).standard_errors()
    assert np.isfinite(classic).all() if estimator.has_inference else np.isnan(classic).all()
    for kind in kinds:  # the errors are independent and even, so every kind estimates the same thing
        assert kind.of(fit).standard_errors() == pytest.approx(classic, rel=0.5, nan_ok=True)


def test_groups_get_the_fits_that_they_would_get_alone(estimator, data):
    groups = np.arange(120) // 61
    fits = summarise_fits(estimator, data, RowSets.of_groups(groups, 2))
    for group in (0, 1):
        assert fits.coefficients[group] == pytest.approx(fitted(estimator, data.rows(groups == group)).coefficients)


def test_one_step_ahead_uses_only_the_rows_above(estimator, data):
    wanted = [
        fitted(estimator, data.rows(slice(row))).predict(data.design.variables[[row]])[0] for row in (117, 118, 119)
    ]
    assert estimator.predict_one_step_ahead(data, range(117, 120), Budget()) == pytest.approx(wanted)


def test_its_work_is_counted_and_its_data_left_alone(estimator, data):
    budget, before = Budget(), (data.design.variables.copy(), data.y.copy())
    estimator.fit(data, budget)
    assert budget.left < Budget().left
    assert np.array_equal(data.design.variables, before[0]) and np.array_equal(data.y, before[1])
    with pytest.raises(TooMuchWork):
        estimator.fit(data, Budget(-1.0))
