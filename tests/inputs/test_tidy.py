from datetime import datetime

from tests.sheets import tidied


def test_numbers_and_dates_are_converted_and_all_else_is_kept():
    rows = [
        ["Jobs", None, None, None],
        ["Code", "Day", "Type", "Cost"],
        ["007", "2025-01-31", "b", "1.200,50"],
        ["008", "2025-02-01", "A", "n/a"],
        ["009", "2025-02-02", "a", "7"],
    ]
    tidy = tidied(rows, "cost", "terms=Type + Day")
    assert (tidy.headings, tidy.y_index, tidy.categories) == (rows[1], 3, {2: ["A", "b"]})
    assert tidy.rows[:2] == [["007", datetime(2025, 1, 31), "b", 1200.5], ["008", datetime(2025, 2, 1), "A", "n/a"]]


def test_totals_and_closing_notes_are_not_data_but_a_future_row_is():
    rows = [["x", "y"], ["1", "2"], ["2", None], ["3", "7"], ["Total", "9"], ["4", None], ["Source: ledger", None]]
    assert tidied(rows, "y").not_data == [3, 5]


def test_an_exposure_need_not_be_among_the_terms():
    rows = [["Claims", "Age", "Policies"], *([at % 4, 20 + at, f"{10 + at % 7}"] for at in range(20))]
    assert tidied(rows, "Claims", "terms=Age; method=poisson; exposure=Policies").rows[1] == [1, 21, 11]
