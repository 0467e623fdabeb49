"""Every window against a fit of its own rows: by exact fractions, and by the exact solver."""

from fractions import Fraction

import numpy as np
import pytest

from xl_linreg.model.design import Design
from xl_linreg.model.linalg.double_double import Extended
from xl_linreg.model.linalg.exact import solve_exactly
from xl_linreg.model.linalg.windows import fit_windows
from xl_linreg.model.work import Budget, TooMuchWork

ROWS = 50


def plain(*columns, intercept=True):
    return Design(
        np.column_stack(columns).astype(float), ((),) * intercept + tuple((at,) for at in range(len(columns)))
    )


def line_by_fractions(x, y):
    """The slope, the intercept and the slope's standard error."""
    x, y = [Fraction(each) for each in x], [Fraction(each) for each in y]
    x_mean, y_mean = sum(x) / len(x), sum(y) / len(y)
    xx = sum((a - x_mean) ** 2 for a in x)
    slope = sum((a - x_mean) * b for a, b in zip(x, y)) / xx
    unexplained = sum((b - y_mean - slope * (a - x_mean)) ** 2 for a, b in zip(x, y))
    return float(slope), float(y_mean - slope * x_mean), float(unexplained / (len(x) - 2) / xx) ** 0.5


@pytest.mark.parametrize("kind", ["prices near 1e9", "a huge x", "a huge y", "a huge row", "a close fit"])
def test_accuracy_does_not_decay(kind):
    rng = np.random.default_rng(1)
    x = rng.normal(size=20_000).cumsum() + (1e9 if kind == "prices near 1e9" else 0)
    y = 2 * x + rng.normal(size=len(x)) * (1e-7 if kind == "a close fit" else 1)
    x[120] += 1e13 * (kind in ("a huge x", "a huge row"))
    y[120] += 1e13 * (kind in ("a huge y", "a huge row"))
    fits = fit_windows(plain(x), y, None, np.ones(len(y), bool), 30, Budget())
    assert fits.trusted[150:].all()
    for end in [end for end in (119, 120, 149, 150, 151, 179, 180, 10_007, 19_999) if fits.trusted[end]]:
        found = fits.coefficients[end, 1], fits.coefficients[end, 0], fits.standard_errors[end, 1]
        assert found == pytest.approx(line_by_fractions(x[end - 29 : end + 1], y[end - 29 : end + 1]), rel=1e-11, abs=0)


def designs():
    rng = np.random.default_rng(2)
    a, b, noise = rng.normal(size=(3, ROWS))
    level = np.arange(ROWS) // 14 % 3
    days = 45_000.0 + np.arange(ROWS)
    crossed = Design(np.column_stack([a + 5, level == 1]), ((), (0,), (1,), (0, 1)))
    return {
        "two numbers": (plain(a, b), a - b + noise),
        "no intercept": (plain(a + 3, b, intercept=False), a + noise),
        "only an intercept": (Design(np.empty((ROWS, 0)), ((),)), noise + 7),
        "categories that come and go": (plain(a, level == 1, level == 2), a + level + noise),
        "a total of two columns": (plain(a + 1e6, b, a + 1e6 + b), a + noise),
        "nearly redundant": (plain(a, a + 1e-7 * b), a + noise),
        "an exact line": (plain(a, b), 3 * a + 1),
        "a y that stays put": (plain(a), level * 0.1),
        "a square of dates": (Design(days[:, None], ((), (0,), (0, 0))), (days - 45_020) ** 2 / 50 + noise),
        "a number by a category": (crossed, a * level + noise),
    }


@pytest.mark.parametrize("name", designs())
@pytest.mark.parametrize(("window", "messy"), [(9, False), (12, True), (ROWS, True)])
def test_each_window_is_the_fit_of_its_rows(name, window, messy):
    design, y = designs()[name]
    rng = np.random.default_rng(3)
    used = rng.random(ROWS) > 0.2 * messy
    weights = rng.uniform(0.1, 30, ROWS) if messy else np.ones(ROWS)
    fits = fit_windows(design.rows(used), y[used], weights[used] if messy else None, used, window, Budget())
    assert fits.trusted[8:].mean() > 0.9
    for end in np.flatnonzero(fits.trusted)[::3]:
        rows = np.flatnonzero(used & (end - window < np.arange(ROWS)) & (np.arange(ROWS) <= end))
        exact = solve_exactly(design.rows(rows), y[rows], weights[rows])
        df = len(rows) - len(exact.components)
        sigma = exact.residual_norm / np.sqrt(df) if df else np.nan
        errors = np.linalg.norm(exact.loadings, axis=1) * exact.coefficient_units * sigma
        np.testing.assert_allclose(fits.coefficients[end], exact.coefficients, rtol=1e-9, atol=1e-13)
        np.testing.assert_allclose(fits.standard_error[end], sigma, rtol=1e-11)
        np.testing.assert_allclose(fits.standard_errors[end], errors, rtol=1e-11)


@pytest.mark.parametrize("extreme", [1e200, 1e-200])
def test_a_value_whose_square_is_beyond_float_puts_only_its_own_windows_in_doubt(extreme):
    x, y = np.random.default_rng(4).normal(size=(2, ROWS))
    x[[20, 33]] = extreme
    doubtful = np.flatnonzero(~fit_windows(plain(x), y, None, np.ones(len(y), bool), 5, Budget()).trusted)
    assert doubtful.tolist() == [0, *range(20, 25), *range(33, 38)]


def test_too_much_work_is_refused_before_it_is_done():
    x = np.zeros((100_000, 150))
    with pytest.raises(TooMuchWork):
        fit_windows(plain(*x[:1].T)._replace(variables=x), x[:, 0], None, np.ones(len(x), bool), 200, Budget())


def test_extended_running_sums_keep_what_float64_loses():
    values = np.random.default_rng(5).normal(size=300) * 10.0 ** (np.arange(300) % 12)
    sums = Extended(values).cumsum(-1)
    assert abs(Fraction(sums.high[-1]) + Fraction(sums.low[-1]) - sum(map(Fraction, values))) < 1e-19
