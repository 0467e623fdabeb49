"""kink, step and carryover with no number, on constructed data, against searches by brute force."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import least_squares
from scipy.signal import lfilter

import xl_linreg as xl
from tests.sheets import cells_of, refusal


def kinked(seed, change, rows=60):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows)
    return pd.DataFrame({"x": x, "y": 1 + x + change * np.maximum(x - 6, 0) + random.normal(size=rows)})


def stepped(seed, change, rows=60):
    noise = np.random.default_rng(seed).normal(size=rows)
    months = pd.date_range("2020-01-01", periods=rows, freq="MS")
    return pd.DataFrame({"x": months, "y": 1 + change * (np.arange(rows) >= 0.6 * rows) + noise})


def fading(seed, change, rows=60):
    random = np.random.default_rng(seed)
    x = random.uniform(2, 14, rows + 50)
    return pd.DataFrame({"x": x[50:], "y": 5 + change * lfilter([1], [1, -0.6], x)[50:] + random.normal(size=rows)})


def test_a_kink_and_its_errors_are_those_of_nonlinear_least_squares():
    table = kinked(0, 3, rows=400)
    x, y = table.x.to_numpy(), table.y.to_numpy()
    wanted = least_squares(lambda b: b[0] + b[1] * x + b[2] * np.maximum(x - b[3], 0) - y, [1, 1, 3, 6])
    errors = np.sqrt(np.diag(np.linalg.inv(wanted.jac.T @ wanted.jac)) * 2 * wanted.cost / 396)
    assert xl.linstat("y", table, "kink:x", terms="kink(x)") == pytest.approx(wanted.x[3], abs=2e-4)
    fit = xl.linfit("y", table, terms="kink(x)")
    assert list(fit.Coefficient) == pytest.approx(wanted.x[:3], abs=1e-3)
    assert list(fit["Std error"]) == pytest.approx(errors[:3], rel=0.06)
    assert fit.Note.iloc[2].startswith("A search found the kink of x at 6.0")


@pytest.mark.parametrize("rows", [30, 1500])
def test_a_step_is_at_the_best_of_all_dates(rows):
    table = stepped(1, 2, rows)
    y = table.y.to_numpy()
    best = min(range(2, rows - 1), key=lambda at: at * y[:at].var() + (rows - at) * y[at:].var())
    assert xl.linfit("y", table[::-1], terms="step(x)").index[1] == f"x from {table.x[best]:%Y-%m-%d}"
    assert xl.linstat("y", table, "step:x", terms="step(x)") == (table.x[best] - pd.Timestamp("1899-12-30")).days


def test_two_decays_are_found_together():
    random = np.random.default_rng(2)
    tv, radio = random.uniform(2, 14, (2, 110))
    sales = 2 * lfilter([1], [1, -0.7], tv) + 3 * lfilter([1], [1, -0.25], radio)
    table = pd.DataFrame({"TV": tv, "Radio": radio, "Sales": sales})[50:]
    found = xl.linstat("Sales", table, ["decay:TV", "decay:Radio"], terms="carryover(TV) + carryover(Radio)")
    assert list(found) == pytest.approx([0.7, 0.25], abs=2e-4)


def test_a_kink_in_a_chance_has_the_highest_likelihood():
    random = np.random.default_rng(3)
    x = random.integers(0, 21, 800) / 2
    y = 1.0 * (random.logistic(size=800) < 1.2 * np.maximum(x - 6, 0) - 1.5)

    def likelihood(at):
        return sm.Logit(y, np.column_stack([np.ones(800), x, np.maximum(x - at, 0)])).fit(disp=0).llf

    found = xl.linstat("y", pd.DataFrame({"x": x, "y": y}), "kink:x", terms="kink(x)", method="logistic")
    assert likelihood(found) >= max(map(likelihood, np.arange(1, 9.1, 0.25))) - 1e-6


@pytest.mark.parametrize("se", ["classic", "cluster(g)"])
def test_a_prediction_near_a_found_kink_is_less_sure_than_near_a_typed_one(se):
    table = kinked(1, 2).assign(g=np.arange(60) % 15)
    at = xl.linstat("y", table, "kink:x", terms="kink(x)")
    found, typed = (
        xl.linpredict("y", table, {"x": at}, terms=term, se=se, interval="mean").iloc[0]
        for term in ("kink(x)", f"kink(x, {at})")
    )
    assert found.Lower < typed.Lower < typed.Upper < found.Upper


def test_the_range_from_rows_held_back_does_not_depend_on_the_units_of_y():
    table, options = kinked(0, 3, rows=120), {"terms": "kink(x)", "model": "auto", "interval": "prediction"}
    small, large = (xl.linpredict("y", table.assign(y=table.y * unit), {"x": 6}, **options) for unit in (1, 1e6))
    assert large.Upper.item() == pytest.approx(1e6 * small.Upper.item())


@pytest.mark.slow
def test_the_interval_for_a_mean_holds_at_the_kink():
    options = {"terms": "kink(x)", "interval": "mean"}
    rows = [xl.linpredict("y", kinked(seed, 2, 100), {"x": 6}, **options).iloc[0] for seed in range(400)]
    assert 0.93 <= np.mean([row.Lower < 7 < row.Upper for row in rows]) <= 0.97


def test_a_kink_that_could_be_chance_is_not_given_as_a_bare_number():
    assert "x shows no clear kink" in refusal(
        "y", cells_of(kinked(0, 0)), "kink:x", "terms=kink(x)", function="LINSTAT"
    )
    assert "x shows no clear kink" in " ".join(xl.linexplain("y", kinked(0, 0), terms="kink(x)"))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda table: xl.linfit("y", table, terms="kink(x)*z"), "cannot find its own number in a product"),
        (lambda table: xl.linfit("y", table, terms="kink(x)", method="huber"), "found by least squares"),
        (lambda table: xl.linfit("y", table, terms="kink(z)"), "z has too few different values"),
        (lambda table: xl.linroll("y", table, 20, terms="step(x)"), "for each of many fits"),
        (lambda table: xl.linstat("y", table, "step:x", terms="kink(x, 6)"), "has no step"),
    ],
)
def test_what_cannot_be_searched_says_why(call, words):
    with pytest.raises(xl.InputError, match=words):
        call(kinked(0, 3).assign(z=np.arange(60) % 2))


def test_lincheck_advises_a_step_for_a_jump_but_not_for_a_wandering_series():
    table = stepped(4, 3).rename(columns={"x": "Month"})
    first = xl.lincheck("y", table, terms="trend(Month)").iloc[0]
    assert (first.Check, "2023-01-01" in first.Finding, "step(Month)" in first["What to do"]) == ("Jump", True, True)
    walks = [table.assign(y=np.random.default_rng(seed).normal(size=60).cumsum()) for seed in range(20)]
    assert sum("Jump" in list(xl.lincheck("y", walk, terms="trend(Month)").Check) for walk in walks) <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("make", "term"), [(kinked, "kink(x)"), (stepped, "step(x)"), (fading, "carryover(x)")])
def test_intervals_hold_after_a_search_and_noise_is_seldom_claimed(make, term):
    at = 2 if make is kinked else 1
    rows = [xl.linfit("y", make(seed, 2), terms=term).iloc[at] for seed in range(300)]
    assert 0.93 <= np.mean([row.Lower < 2 < row.Upper for row in rows]) <= 0.97
    assert (
        np.mean([xl.linfit("y", make(seed, 0), terms=term)["p-value"].iloc[at] < 0.05 for seed in range(200)]) <= 0.07
    )


@pytest.mark.slow
def test_a_drivers_test_allows_for_the_search_on_pure_noise():
    tables = (pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 2)), columns=["x", "y"]) for seed in range(150))
    p = [xl.lindrivers("y", table, terms="kink(x)")["p-value"].item() for table in tables]
    assert 0.01 < np.mean(np.less(p, 0.05)) < 0.085


def test_the_summary_and_the_tests_of_several_terms_allow_for_the_search():
    table = kinked(1, 0.4)
    table["y"] -= table.x
    fit, summary = xl.linfit("y", table, terms="kink(x)"), xl.call("LINSUMMARY", "y", cells_of(table), "terms=kink(x)")
    wanted = fit[["Coefficient", "Std error", "t", "p-value", "Lower", "Upper", "Lower", "Upper"]].to_numpy()
    assert np.array([row[1:] for row in summary[-3:]]) == pytest.approx(wanted)
    knot = float(fit.index[-1].split()[-1])
    typed = sm.OLS(table.y, sm.add_constant(np.column_stack([table.x, np.maximum(table.x - knot, 0)]))).fit()
    f, p = summary[11][4:6]
    assert f == pytest.approx(typed.fvalue, rel=1e-4) and p > 2 * typed.f_pvalue
    assert xl.lindrivers("y", table, terms="kink(x)")["p-value"].item() == pytest.approx(p)
