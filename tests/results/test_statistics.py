import math

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.stattools import durbin_watson

from tests.sheets import COSTS, HOURS, NA, X, Y, column, refusal, statistic, table
from xl_linreg import CellError, call
from xl_linreg.results.statistics import PER_TERM, WHOLE_MODEL


def test_every_statistic_agrees_with_statsmodels(model):
    fit, weights, at = model.wls, model.roots**2, int(model.intercept)
    design, y = fit.model.exog, fit.model.endog
    tss = fit.centered_tss if model.intercept else fit.uncentered_tss
    press = model.ols.get_influence().ess_press
    others = sm.WLS(design[:, at], np.delete(design, at, 1), weights).fit()
    wanted = {
        "intercept": fit.params[0] * model.intercept,
        "r2": fit.rsquared,
        "adjusted r2": fit.rsquared_adj,
        "predicted r2": 1 - press / tss,
        "multiple r": math.sqrt(fit.rsquared),
        "rss": fit.ssr,
        "tss": tss,
        "ess": fit.ess,
        "standard error": math.sqrt(fit.scale),
        "rmse": math.sqrt(fit.ssr / weights.sum()),
        "mae": np.average(abs(fit.resid), weights=weights),
        "press": press,
        "f": fit.fvalue,
        "f p-value": fit.f_pvalue,
        "n": fit.nobs,
        "df": fit.df_resid,
        "rows left out": (~model.used).sum(),
        # R counts the error variance as a parameter; statsmodels does not.
        "aic": fit.aic + 2,
        "bic": fit.bic + math.log(fit.nobs),
        "durbin-watson": durbin_watson(fit.wresid),
        "coefficient:a": fit.params[at],
        "se:a": fit.bse[at],
        "t:a": fit.tvalues[at],
        "p:a": fit.pvalues[at],
        "lower:a": fit.conf_int()[at, 0],
        "upper:a": fit.conf_int()[at, 1],
        "vif:a": 1 / (1 - others.rsquared),
        "standardized:a": fit.params[at]
        * math.sqrt(np.cov(design[:, at], aweights=weights) / np.cov(y, aweights=weights)),
    }
    of_other_methods = {"auc", "deviance", "penalty", "odds ratio:a", "rate ratio:a", "dispersion"}
    of_other_methods |= {"model", "held-back error"}
    assert {*wanted, *of_other_methods, "slope", "equation", "formula"} == {
        *WHOLE_MODEL,
        *(f"{name}:a" for name in PER_TERM),
    }
    found = call("LINSTAT", *model.ranges, [list(wanted)], model.options, model.weights)[0]
    assert dict(zip(wanted, found)) == pytest.approx(wanted, rel=1e-8, abs=0)


def test_with_a_log_of_y_only_rmse_and_mae_are_in_ys_units():
    fit = sm.OLS(np.log(COSTS), sm.add_constant(HOURS)).fit()
    errors = COSTS - np.exp(fit.fittedvalues)
    wanted = [fit.ssr, math.sqrt(np.mean(errors**2)), np.mean(abs(errors))]
    assert call("LINSTAT", Y, X, [["rss", "rmse", "mae"]], "log=y") == [pytest.approx(wanted)]


def test_a_range_of_names_keeps_its_shape_and_a_wrong_name_spoils_one_cell():
    assert call("LINSTAT", Y, X, [[" N ", None], ["nope", "DF"]]) == [[12, ""], [CellError("#VALUE!"), 10]]


def test_names_are_forgiving():
    assert statistic("R²", Y, X) == statistic("R-squared", Y, X) == call("RSQUARED", Y, X)[0][0]
    sheet = table(x=[1, 2, 3, 4, 6, 9], k=[*"ababab"], y=[2, 5, 3, 9, 4, 20])
    assert statistic("coefficient: X * k:B", "y", sheet, "terms=x*k") == call("LINFIT", "y", sheet, "terms=x*k")[4][1]


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("adjusted", None, 'There is no statistic "adjusted". Did you mean "adjusted r2"?'),
        ("p:Hour", None, 'The model has no term "Hour". Did you mean "Hours"?'),
        ("vif", None, "The statistic vif needs a term. Write it as vif:Hours."),
        ("slope", "degree=2", "slope needs a model with one term, but the terms are Hours and Hours^2."),
        (None, None, "No statistic is named."),
    ],
)
def test_a_wrong_name_is_an_error_alone_with_a_reason_on_request(name, options, words):
    assert call("LINSTAT", Y, X, name, options) == [[CellError("#VALUE!")]]
    assert words in refusal(Y, X, name, options, function="LINSTAT")


def test_a_constant_y_has_no_r_squared():
    y = column("Cost", *[0.1] * 12)
    assert refusal(y, X, function="RSQUARED").startswith("#N/A Cost is the same in every row")
    assert call("LINSTAT", y, X, [["intercept", "slope", "r2", "tss"]]) == [[0.1, 0, NA, 0]]


def test_a_sum_of_squares_beyond_float64_is_an_error():
    for unit in (1e200, 1e-200):
        assert statistic("rss", column(unit, 3 * unit, 2 * unit), None) == CellError("#NUM!")


def test_terms_that_differ_by_a_space_are_told_apart():
    sheet = table(k=["Air", "North East", "Northeast"] * 2, y=[0, 1, 5, 2, 3, 9])
    assert call("LINSTAT", "y", sheet, [["coefficient:k: North East", "coefficient:k: Northeast"]]) == [
        pytest.approx([1, 6])
    ]
