import math

import numpy as np
import pytest
import statsmodels.api as sm

from tests.sheets import COSTS, HOURS, NA, X, Y, across, column, refusal, table
from xl_linreg import CellError, call

# y = 1 + 2a + 3b + 10 where kind is B, and a goes with b.
A, B, KINDS = [1, 2, 3, 4, 5, 6], [1, 3, 2, 5, 4, 6], [*"ABABBA"]
SHEET = table(
    a=A, note=[None] * 6, b=B, kind=KINDS, y=[1 + 2 * a + 3 * b + 10 * (k == "B") for a, b, k in zip(A, B, KINDS)]
)
TERMS = "terms=kind + b + a"


def cost(hours):
    return pytest.approx((6637 + 51577 * hours) / 526)


@pytest.mark.parametrize("interval", ["prediction", "mean"])
def test_intervals_agree_with_statsmodels(model, interval):
    new_x = [["b", "kind", "a"], [90, "west", 4], [120, "East", 30]]
    design = np.array([[1, 4, 90, 0, 1], [1, 30, 120, 0, 0]])[:, slice(None) if model.intercept else slice(1, 3)]
    wanted = model.wls.get_prediction(design, weights=2.0 if model.weights else 1.0)
    options = f"{model.options} interval={interval}; level=80; new weight=2"
    headings, *rows = call("LINPREDICT", *model.ranges, new_x, options, model.weights)
    assert headings == ["Prediction", "Lower", "Upper", "Note"]
    expected = np.column_stack([wanted.predicted_mean, wanted.conf_int(obs=interval == "prediction", alpha=0.2)])
    np.testing.assert_allclose([row[:3] for row in rows], expected, rtol=1e-9)


def test_robust_errors_govern_the_interval_for_the_mean_alone():
    wanted = sm.OLS(COSTS, sm.add_constant(HOURS)).fit(cov_type="HC3", use_t=True).get_prediction([1, 3]).conf_int()
    assert call("LINPREDICT", Y, X, 3, "interval=mean; se=robust")[0][1:3] == pytest.approx(list(wanted[0]))
    assert call("LINPREDICT", Y, X, 3, "interval=prediction; se=robust") == call(
        "LINPREDICT", Y, X, 3, "interval=prediction"
    )


def test_a_log_model_predicts_in_ys_own_units():
    wanted = sm.OLS(np.log(COSTS), sm.add_constant(np.log(HOURS))).fit().get_prediction([1, math.log(3)])
    found = call("LINPREDICT", Y, X, column(3, 0), "log=both; interval=prediction")
    assert found[0][:3] == pytest.approx(list(np.exp([*wanted.predicted_mean, *wanted.conf_int(obs=True)[0]])))
    assert found[1] == [NA, NA, NA, "ln(Hours) has no value at 0."]


def test_with_one_predictor_bare_predictions_take_the_shape_of_new_x():
    assert call("LINPREDICT", Y, X, [[1, None, "3"], ["n/a", 5, NA]]) == [[cost(1), "", cost(3)], [NA, cost(5), NA]]
    assert call("LINPREDICT", Y, X, [[1, 2]]) == [[cost(1), cost(2)]]
    assert call("LINPREDICT", across(Y), across(X), column(1, 2)) == [[cost(1)], [cost(2)]]
    assert call("LINPREDICT", Y, X, None) == call("LINPREDICT", Y, X, [[None]]) == [[""]]


def test_the_result_lines_up_beside_new_x():
    new_x = column("Quotes", None, "hours", 2, None)
    assert call("LINPREDICT", Y, X, new_x) == column("", "", "Prediction", cost(2), "")
    assert call("LINPREDICT", Y, X, [["Hours", 2, 3]]) == [["Prediction", cost(2), cost(3)]]
    assert call("LINPREDICT", Y, X, [[2, 3]], "show=Note, Prediction") == [["", ""], [cost(2), cost(3)]]
    assert call("LINPREDICT", "y", across(SHEET), column(2, 1, "B"), TERMS) == [[pytest.approx(18)]]


@pytest.mark.parametrize(
    "new_x",
    [
        [[2, 1, "b"]],
        [[2, 1, "b", None, None, None]],
        [[2, "x", 1, "B"]],
        [[2, None, 1, "B", 99]],
        [["KIND", "Customer", "a", "b"], ["B", "x", 2, 1]],
    ],
)
def test_new_x_holds_the_columns_in_use_or_all_of_them_or_names_them(new_x):
    assert call("LINPREDICT", "y", SHEET, new_x, TERMS)[-1] == [pytest.approx(18)]


@pytest.mark.parametrize(
    ("new_x", "words"),
    [
        ([[2, 1]], "#REF! new_x has 2 columns, but the model uses 3: a, b and kind. Give those columns in that order"),
        ([["a", "b", "type"], [2, 1, "B"]], '#REF! new_x has headings, but none is "kind".'),
        ([["a", "b", "kind", "A"], [2, 1, "B", 3]], 'More than one column is headed "a".'),
        ([[2, 1, "B"], [2, "TBC", "B"]], '#VALUE! b in row 2 of new_x holds the text "TBC".'),
        ([[2, CellError("#DIV/0!"), "B"]], "#DIV/0! b in row 1 of new_x holds the error"),
    ],
)
def test_a_new_x_that_cannot_be_read_is_refused(new_x, words):
    assert words in refusal("y", SHEET, new_x, TERMS, function="LINPREDICT")


def test_the_note_says_why_and_flags_extrapolation():
    new_x = [[3, 3, "A"], [None] * 3, [3, None, "A"], [3, 3, "C"], [12, 0.5, "A"], [1, 6, "A"]]
    found = call("LINPREDICT", "y", SHEET, new_x, f"{TERMS}; show=Prediction, Note")
    assert found == [
        [pytest.approx(16), ""],
        ["", ""],
        [NA, "b is missing."],
        [NA, 'The data has no kind like "C".'],
        [pytest.approx(26.5), "b 0.5 is outside the data (1 to 6). a 12 is outside the data (1 to 6)."],
        [pytest.approx(21), "Each value is in range, but the combination is outside the data: no row is like it."],
    ]


def test_a_case_that_breaks_a_tie_in_the_data_is_not_guessed():
    sheet = table(km=[1, 2, 3, 5], m=[1000, 2000, 3000, 5000], vat=[0.2] * 4, y=[2, 4, 6, 10])
    found = call("LINPREDICT", "y", sheet, [[400.1, 400_100, 0.2], [4, 4001, 0.2], [4, 4000, 0.21]], "show=Prediction")
    assert found == [[pytest.approx(800.2)], [NA], [NA]]


def test_the_reason_spills_only_where_a_table_was_asked_for():
    weights = column(*range(1, 13))
    assert call("LINPREDICT", Y, X[:5], 3) == [[CellError("#REF!")]]
    assert "Did you mean" in call("LINPREDICT", Y, X, 3, "interval=predicton")[0][1]
    assert '"new weight=1"' in call("LINPREDICT", Y, X, 3, "interval=prediction", weights)[0][1]


def test_two_numbers_beside_a_table_of_two_columns_are_two_cases():
    sheet = table(Cost=COSTS, Hours=HOURS)
    assert call("LINPREDICT", "Cost", sheet, [[4, 5]]) == [[cost(4), cost(5)]]
    assert call("LINPREDICT", "Cost", sheet, [[None, 5]]) == [[cost(5)]]


def test_a_month_number_is_not_taken_for_a_date():
    sheet = table(day=[45300, 45330, 45666, 45700], y=[1, 2, 3, 5])
    assert (
        call("LINPREDICT", "y", sheet, 3, "terms=month(day)")
        == call("LINPREDICT", "y", sheet, 3, "terms=trend(day)")
        == [[NA]]
    )


def test_another_heading_over_new_x_is_explained():
    assert 'make it "Hours" as in known_x' in refusal(Y, X, column("Planned", 4), function="LINPREDICT")


def test_weights_that_only_filter_need_no_new_weight():
    filtered = call("LINPREDICT", Y, X, 4.5, "interval=prediction", column(*[1] * 10, 0, 0))
    assert filtered == [pytest.approx(call("LINPREDICT", Y[:11], X[:11], 4.5, "interval=prediction")[0])]
