"""The figures that LINEXPLAIN gives of a whole model, as data, against statsmodels and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from sklearn.linear_model import Lasso
from sklearn.metrics import roc_auc_score

from tests.results.test_effects import ROWS, contrast, effects_of, model_of
from xl_linreg.results.case_notes import DataRange
from xl_linreg.results.case_totals import smearing
from xl_linreg.results.drivers import driver_shares
from xl_linreg.results.effects.focus import focus_effects
from xl_linreg.results.methods import method_of
from xl_linreg.search.validation import held_back


def fixed_part(model):
    found = model.estimates()
    return found.coefficients[0], found.lower[0], found.upper[0]


@pytest.mark.parametrize(
    ("options", "formula", "count"),
    [
        ("kind + b + a", "y ~ kind + b + a", 240),
        ("a + category(store)", "y ~ a + C(store)", 20),
        ("a + kind; log=both", "np.log(y) ~ np.log(a) + kind", 240),
        ("a; fixed intercept=25", "I(y - 25) ~ a - 1", 240),
    ],
)
def test_what_a_line_explains_and_how_far_it_misses(options, formula, count):
    model, fit = model_of(f"terms={options}", ROWS[:count]), smf.ols(formula, ROWS[:count]).fit()
    found = model.fit.r_squared, model.fit.adjusted_r_squared, model.test().p
    assert found == approx((fit.rsquared, fit.rsquared_adj, fit.f_pvalue))
    misses = ROWS.y / np.exp(fit.fittedvalues) - 1 if "log" in options else fit.resid
    assert method_of(model).typical_error == approx(np.median(abs(misses)))
    assert "fixed" in options or fixed_part(model) == approx(contrast(fit, {"Intercept": 1}))


def test_logs_give_an_elasticity_and_the_factor_for_a_sum():
    model, fit = model_of("terms=a + kind; log=both", ROWS), smf.ols("np.log(y) ~ np.log(a) + kind", ROWS).fit()
    assert effects_of(model, "a")[0].size == approx(contrast(fit, {"np.log(a)": np.log(1.01)}))
    assert effects_of(model, "kind")[2].size == approx(contrast(fit, {"kind[T.West]": 1}))
    assert smearing(model)[0] == approx(np.exp(fit.resid).mean())


def test_the_shares_and_the_ranges_of_the_drivers():
    def gain(name, before):
        scores = [smf.ols("y ~ " + "+".join(["1", *each]), ROWS).fit().rsquared for each in (before, [*before, name])]
        return scores[1] - scores[0]

    def part(name, one, other):
        return gain(name, []) / 3 + gain(name, [one]) / 6 + gain(name, [other]) / 6 + gain(name, [one, other]) / 3

    model = model_of("terms=kind + b + a", ROWS)
    parts = np.array([part("a", "b", "kind"), part("b", "a", "kind"), part("kind", "a", "b")])
    assert list(driver_shares(model).items()) == list(zip(("a", "b", "kind"), map(approx, parts / parts.sum())))
    for each in model.encoding.numbers:
        assert DataRange.of(each, model)[:2] == tuple(ROWS[each.heading].agg(["min", "max"]))


def test_the_rows_held_back_are_every_tenth():
    found = held_back(model_of("terms=a + b", ROWS))
    wanted = smf.ols("y ~ a + b", ROWS[ROWS.index % 10 != 3]).fit().predict(ROWS[3::10])
    assert found.predicted[found.rows % 10 == 3] == approx(wanted.to_numpy())


def test_clustered_errors_reach_an_effect():
    fit = smf.ols("y ~ a * b", ROWS).fit(cov_type="cluster", cov_kwds={"groups": ROWS.store}, use_t=True)
    model = model_of("terms=a*b; se=cluster(store)", ROWS)
    assert effects_of(model, "a")[0].size == approx(contrast(fit, {"a": 1, "a:b": ROWS.b.mean()}))


def test_a_focus_has_its_size_its_share_and_the_raw_difference():
    fit = smf.ols("y ~ a + b + flag", ROWS).fit()
    (focus,) = focus_effects(model_of("terms=a + b; focus=flag", ROWS))
    assert focus.change == approx(contrast(fit, {"flag": 1}))
    assert focus.percent.value == approx(fit.params.flag / fit.predict(ROWS.assign(flag=0)).mean())
    assert focus.raw == approx(ROWS.groupby("flag").y.mean().diff().iloc[1])


def test_a_chance_moves_by_its_average_over_the_rows():
    rows = ROWS.assign(event=1 * (ROWS.won == "Yes"))
    model, fit = model_of("terms=a + b; method=logistic", ROWS, "won"), smf.logit("event ~ a + b", rows).fit(disp=0)
    before, after = fit.model.exog, fit.model.exog + np.array([0, 1, 0])
    start, end = (fit.model.predict(fit.params, each) for each in (before, after))
    gradient = (end * (1 - end) @ after - start * (1 - start) @ before) / len(rows)
    size, margin = (end - start).mean(), 1.959964 * np.sqrt(gradient @ fit.cov_params() @ gradient)
    assert effects_of(model, "a")[0].size == approx((size, size - margin, size + margin))
    assert (model.fit.r_squared, model.fit.auc) == approx((fit.prsquared, roc_auc_score(rows.event, start)))
    assert fixed_part(model) == approx(contrast(fit, {"Intercept": 1}))


def test_a_quantile_has_its_own_score_and_covers_its_share():
    model, fit = model_of("terms=a; method=quantile(90%)", ROWS), smf.quantreg("y ~ a", ROWS).fit(0.9, p_tol=1e-10)
    assert effects_of(model, "a")[0].size.value == approx(fit.params.a, rel=1e-4)
    assert (model.fit.r_squared, model.fit.share_covered) == approx((fit.prsquared, (fit.resid < 1e-4).mean()), 1e-3)


def test_huber_counts_its_outliers_in_full():
    fit = smf.rlm("y ~ a + b", ROWS, M=sm.robust.norms.HuberT()).fit(tol=1e-12, conv="coefs")
    model = model_of("terms=a + b; method=huber", ROWS)
    assert effects_of(model, "a")[0].size.value == approx(fit.params.a, rel=1e-5)
    assert model.fit.r_squared == approx(1 - fit.resid @ fit.resid / ROWS.y.var() / 239, rel=1e-5)
    assert (model.fit.robustness_weights < 1).sum() == (fit.weights < 1).sum()


def test_an_effect_is_the_one_that_a_penalty_or_a_sign_leaves():
    x = ROWS[["a", "b", "store"]]
    slopes = Lasso(1.0, tol=1e-12).fit(x / x.std(ddof=0), ROWS.y).coef_ / x.std(ddof=0)
    lasso, signed = (
        model_of(f"terms=a + b{each}", ROWS) for each in (" + store; method=lasso; penalty=1", "; positive=all")
    )
    assert effects_of(lasso, "a")[0].size.value == approx(slopes.a)
    assert effects_of(signed, "a")[0].size.value == approx(np.polyfit(ROWS.a, ROWS.y, 1)[0])
