"""Slips that analysts make in a formula. Each must get an error whose advice leads to the right answer."""

import numpy as np
import pytest

from tests.sheets import X, Y, refusal, statistic, table
from xl_linreg import call

PAY = table(Gender=["Female", "Male"] * 4, Years=[1, 2, 3, 5, 8, 9, 4, 7], Pay=[30, 36, 35, 44, 49, 55, 37, 50])


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("quantile=90%", "method=quantile(90%)"),
        ("Percentile=90", "method=quantile(90%)"),
        ("quantile(90%)", "method=quantile(90%)"),
        ("cluster=Employee ID", "se=cluster(Store)"),
        ("logistic", '"method=logistic"'),
        ("Lasso=yes", '"method=lasso"'),
        ("robust", '"se=robust"'),
        ("prediction", '"interval=prediction"'),
        ("kink(Hours, 8)", "terms=kink("),
        ("season=12", "month(Date)"),
        ("sum=yes", "total=yes"),
        ("lag=1", "lag(Sales) to terms="),
        ("lags=1", "lag(Sales) to terms="),
    ],
)
def test_an_option_written_another_way_is_told_ours(options, advice):
    assert advice in refusal(Y, X, options)


def test_lags_may_stay_in_a_sheet_that_switches_its_standard_errors():
    assert call("LINFIT", Y, X, "se=classic; lags=2") == call("LINFIT", Y, X)


@pytest.mark.parametrize(
    ("function", "arguments", "parameter"),
    [
        ("LINSOLVE", (Y, X, 500, "interval=prediction"), "others"),
        ("LINSOLVE", ("Pay", PAY, 40, [["terms=Years"]]), "others"),
        ("LINPREDICT", (Y, X, "degree=2"), "new_x"),
        ("LINPREDICT", (Y, X, 4, None, "log=y"), "weights"),
        ("LINFIT", (Y, "Log=y"), "known_x"),
        ("LINSTAT", (Y, X, "degree=2"), "statistic"),
        ("LINROLL", (Y, X, "degree=2"), "window"),
        ("LINFITBY", ("Pay", PAY, "terms=Years"), "groups"),
    ],
)
def test_options_in_another_argument_are_named_as_the_cause(function, arguments, parameter):
    message = refusal(*arguments, function=function)
    assert f"{parameter} holds" in message and "belongs in options" in message and f"{function}(known_y" in message


@pytest.mark.parametrize("term", ["Gender: Female", "gender"])
def test_asking_for_the_baselines_effect_explains_why_it_has_none(term):
    message = refusal("Pay", PAY, f"coefficient:{term}", function="LINSTAT")
    assert "baseline" in message and message.endswith("Use Gender: Male.")
    assert np.isfinite(statistic("coefficient:Gender: Male", "Pay", PAY))


def test_a_column_beside_the_range_is_not_taken_for_a_misspelling():
    assert "Widen the data" in refusal("Pay", PAY, "se=cluster(Employee ID)")
    assert "Widen" not in refusal("Pay", PAY, "se=cluster(Gendr)")
