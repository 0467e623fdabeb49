import math

import pytest

from tests.sheets import NA, column, refusal
from xl_linreg import call


def test_scores_are_those_worked_by_hand():
    # The errors are -2, 4 and 10 about a mean of 20.
    found = call("LINSCORE", column("Actual", 10, 20, None, 30), column("Guess", 12, "16", 5, 20))
    wanted = {"Rows": 3, "RSS": 120, "TSS": 200, "R²": 0.4, "RMSE": 40**0.5, "MAE": 16 / 3, "MAPE": 11 / 45, "Bias": 4}
    assert [row[0] for row in found] == list(wanted)
    assert dict(found) == pytest.approx(wanted)


def test_r_squared_can_be_one_or_negative():
    assert dict(call("LINSCORE", column(1, 2, 3), [[1, 2, 3]]))["R²"] == 1
    assert dict(call("LINSCORE", column(1, 2, 3), column(3, 2, 1)))["R²"] == pytest.approx(-3)


def test_what_cannot_be_defined_spoils_only_itself():
    found = dict(call("LINSCORE", 0, 2))
    assert (found["MAPE"], found["R²"], found["RMSE"]) == (NA, NA, 2)


@pytest.mark.parametrize(
    ("predicted", "words"),
    [
        (column(1, 2), "#REF! actual has 3 rows but predicted has 2."),
        ([[1, 0, 2]] * 3, "#REF! predicted is 3 columns wide."),
        (column(1, "a", "b"), 'Row 2 of predicted holds the text "a".'),
    ],
)
def test_predictions_that_do_not_match_are_refused(predicted, words):
    assert words in refusal(column(1, 2, 3), predicted, function="LINSCORE")


def test_a_number_is_never_the_heading_of_the_predictions():
    assert "out of step" in refusal(column("Actual", 1, 2, 3), column(1, 2, 3, 4), function="LINSCORE")


WON, CHANCES = column("Yes", "No", "Yes", "No", "No", "No"), column(0.9, 0.8, 0.5, 0.5, 0.2, 0.1)


def test_chances_also_get_auc_and_log_loss():
    found = dict(call("LINSCORE", WON, CHANCES))
    # Of the eight pairs, 0.9 wins four, and 0.5 wins two and ties one.
    assert found["AUC"] == 6.5 / 8
    assert found["Log loss"] == pytest.approx(-math.log(0.9 * 0.2 * 0.5 * 0.5 * 0.8 * 0.9) / 6)
    points = dict(call("LINSCORE", column(1, 0, 1, 0, 0, 0), column(90, 80, 50, 50, 20, 10)))
    assert (points["AUC"], points["Log loss"]) == (6.5 / 8, NA)


def test_a_gains_table_puts_the_best_band_first_and_keeps_equal_scores_together():
    headings, *bands = call("LINSCORE", WON, CHANCES, "bands=3")
    assert headings == ["Band", "Rows", "Lowest score", "Actual", "Predicted", "Lift", "Captured"]
    wanted = [[1, 2, 0.8, 0.5, 0.85, 1.5, 0.5], [2, 2, 0.5, 0.5, 0.5, 1.5, 1], [3, 2, 0.1, 0, 0.15, 0, 1]]
    assert bands == [pytest.approx(band) for band in wanted]
    assert [band[1] for band in call("LINSCORE", WON, CHANCES, "bands=2")[1:]] == [2, 4]


def test_other_outcomes_need_their_event_and_a_model_option_is_refused():
    fates = column("Left", "Stayed", "Left", "Stayed", "Stayed", "Stayed")
    assert 'Add "event=Left" or "event=Stayed"' in refusal(fates, CHANCES, function="LINSCORE")
    assert dict(call("LINSCORE", fates, CHANCES, "event=Left"))["AUC"] == 6.5 / 8
    assert "cannot use degree=" in refusal(WON, CHANCES, "degree=2", function="LINSCORE")
