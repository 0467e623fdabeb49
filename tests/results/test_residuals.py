import numpy as np
import pytest
import statsmodels.api as sm

from tests.sheets import COSTS, HOURS, NA, X, Y, across, by_heading, column, table
from xl_linreg import call


def test_each_row_agrees_with_statsmodels(model):
    found = by_heading(call("LINRESID", *model.ranges, model.options, model.weights))
    influence = model.ols.get_influence()
    wanted = {
        "Fitted": model.wls.fittedvalues,
        "Residual": model.wls.resid,
        "Studentized": influence.resid_studentized_external,
        "Leverage": influence.hat_matrix_diag,
        "Cook's D": influence.cooks_distance[0],
    }
    for heading, values in wanted.items():
        assert [cell != NA for cell in found[heading]] == list(model.used)
        np.testing.assert_allclose([cell for cell in found[heading] if cell != NA], values, rtol=1e-8)


def test_normal_scores_are_those_of_r():
    # R: qqnorm(c(3, 1, 9, 4, 7))$x, and the largest of qqnorm(1:12)$x
    found = by_heading(call("LINRESID", column("y", 3, 1, 9, 4, 7), None, "terms=none"))["Normal score"]
    assert found == pytest.approx([-0.497200570681554, -1.17976111761186, 1.17976111761186, 0, 0.497200570681554])
    assert max(by_heading(call("LINRESID", Y, X))["Normal score"]) == pytest.approx(1.73166439612225)


def test_rows_keep_their_place_and_say_why_they_are_left_out():
    y = column("Jobs", "Cost", 10, None, 33, 39, 52, 134, None, None)
    x = column(None, "Hours", 1, None, 3, 4, 5, 13)
    assert call("LINRESID", y, x, "show=Note") == column(
        "", "Note", "", "Left out: no Cost.", "", "", "", "Left out: a totals row."
    )


def test_the_result_follows_the_ranges_headings_and_direction():
    whole = call("LINRESID", Y, X)
    assert call("LINRESID", Y[1:], X[1:]) == whole[1:]
    assert call("LINRESID", across(Y), across(X)) == across(whole)


def test_with_a_log_of_y_fitted_and_residual_add_up_to_y():
    found = by_heading(call("LINRESID", Y, X, "log=y"))
    assert np.add(found["Fitted"], found["Residual"]) == pytest.approx(COSTS)
    assert "the rest on the log scale" in found["Note"][0]


def test_a_huge_outlier_keeps_its_digits():
    # Without the last row the mean is 2 and the standard deviation 1.
    found = call("LINRESID", column(1, 2, 3, 1e12), None, "terms=none; show=Studentized")
    assert found[3] == [pytest.approx((1e12 - 2) / (4 / 3) ** 0.5, rel=1e-12)]


def test_a_row_that_cannot_be_judged_says_so():
    found = by_heading(call("LINRESID", "y", table(kind=[*"AAAAB"], y=[1, 1, 1, 6, 5])))
    assert found["Studentized"][3:] == [NA, NA]
    assert found["Leverage"][4] == 1
    assert found["Note"][3:] == [
        "Every other row fits exactly, and this one does not.",
        "The fit must pass through this row, so it cannot be judged.",
    ]


def test_a_grossly_mistyped_x_is_judged_against_the_other_rows():
    others = sm.OLS(COSTS[1:], sm.add_constant(HOURS[1:])).fit().get_prediction([1, 99_999_999])
    x = column("Hours", 99_999_999, *HOURS[1:])
    wanted = (COSTS[0] - others.predicted_mean[0]) / others.se_obs[0]
    assert by_heading(call("LINRESID", Y, x))["Studentized"][0] == pytest.approx(wanted, rel=1e-11)
    assert call("LINCHECK", Y, x)[1][2].startswith("Row 2 of the range is an outlier.")
