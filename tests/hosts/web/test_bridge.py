"""The add-in's Python, in this Python: no browser is needed."""

import json

import pytest

from xl_linreg import dispatch
from xl_linreg.hosts.calling_formula import cannot_hold_blanks
from xl_linreg.hosts.web import bridge, cells

Y, X = [[3], [5], [7], [20]], [[1], [2], [3], [2]]


def ask(service, *ranges, **details):
    reply = json.loads(bridge.serve(service, json.dumps(details), *map(json.dumps, ranges)))
    return reply.get("refusal") or reply["answer"]


def calculate(name, *ranges, **details):
    plain = {"addresses": [None] * len(ranges), "totals": {}, "doubtful": [], "formula": "", "date1904": False}
    return ask("calculate", *ranges, name=name, **plain | details)


def count(*ranges, **details):
    return calculate("LINSTAT", *ranges, [["n"]], **details)["cells"][0][0]


def test_error_cells_and_rich_values_arrive_as_cells():
    y = [[{"type": "FormattedNumber", "basicType": "Double", "basicValue": 3}], [5], [7], [{"code": "#N/A"}]]
    assert calculate("LINPREDICT", y, X, [[4], [{"basicType": "Error", "basicValue": "#N/A"}]], None)["cells"] == [
        [pytest.approx(9)],
        [{"error": "#N/A"}],
    ]


def test_an_error_that_cannot_be_returned_becomes_value_and_keeps_its_reason():
    answer = calculate("RSQUARED", Y, X * 2)
    assert answer["cells"] == [[{"error": "#VALUE!"}]]
    assert "rows" in answer["reason"]


@pytest.mark.parametrize(
    ("y_address", "totals", "rows"),
    [
        ("'It''s'!AA2:AA5", "'It''s'!Z5:AB5", 3),
        ("'Jobs'!$B$2:$B$5", "Jobs!A5:B5", 3),
        ("Jobs!B:B", "Jobs!A4:B4", 3),
        ("Jobs!C2:C5", "Jobs!A5:B5", 4),
        ("Jobs!B2:B5", "Other!A5:B5", 4),
        ("Jobs!B2:B5", "Jobs!A6:B6", 4),
        ("Jobs!B2:B5", "Jobs!A2:B2", 4),
        (None, "Jobs!A5:B5", 4),
    ],
)
def test_only_the_cells_of_a_totals_row_under_the_data_are_left_out(y_address, totals, rows):
    assert count(Y, X, addresses=[y_address, None, None], totals={"Jobs": totals}) == rows
    assert count(Y, X) == 4  # the parsed range is kept between calls, and must not have changed


@pytest.mark.parametrize("argument", ["0", "{0;1}", "-0", "A1-5", "(100*A1:A9)", "+A1+1", "Jobs[a,b]*1", "--(A1:A9>1)"])
def test_constants_and_operations_hold_no_blanks(argument):
    assert cannot_hold_blanks(f'=1+LINFIT(IF(C1:C9="a,b",B1:B9),{argument})', "LINFIT", 1)


@pytest.mark.parametrize(
    "formula",
    [
        "=LINFIT(0,FILTER(A1:A9,B1:B9*2>0))",
        "=LINFIT(0,+A1:A9)",
        "=LINFIT(0,(Data))",
        "=LINFIT(0,'a-b'!A1#)",
        "=LINFIT(0,Jobs[Cost - tax])",
        "=LINFIT(0,0)+LINFIT(0,Data)",
        "=MyLambda(0,0)",
        "",
    ],
)
def test_anything_else_may(formula):
    assert calculate("LINFIT", Y, X, doubtful=[1], formula=formula).startswith("known_x is calculated and holds a 0")


def test_excel_is_asked_for_its_date_system_only_where_that_changes_the_answer(monkeypatch):
    monkeypatch.setattr(cells, "_SECONDS_WORTH_REPEATING", 1e9)
    days = [[45292], [45293], [45299], [45300]]
    assert not calculate("RSQUARED", Y, days)["dated"]
    assert calculate("LINFIT", Y, days, [["terms=weekday(X1)"]])["dated"]
    monkeypatch.setattr(cells, "_SECONDS_WORTH_REPEATING", -1)
    assert calculate("RSQUARED", Y, days)["dated"]


def test_a_call_with_no_date_in_sight_is_made_once(monkeypatch):
    made, call = [], dispatch.call_with_reason
    monkeypatch.setattr(dispatch, "call_with_reason", lambda *given, **more: made.append(1) or call(*given, **more))
    assert not calculate("LINFIT", [[3.5], [5.5], [8.5], [20.5]], [[1.5], [2.5], [3.5], [7]])["dated"]
    assert len(made) == 1


def test_a_model_that_is_reused_still_depends_on_the_date_system():
    data = [[4], [6], [5], [9]], [[45292], [45293], [45299], [45300]], [["terms=weekday(X1)"]]
    assert calculate("RSQUARED", *data) and calculate("LINFIT", *data)["dated"]


def test_explain_says_when_excel_never_called_the_function():
    assert "whole columns" in ask("advice", error="#CALC!", formula="=LINFIT(B:B,A:A)", was_called=False)
    assert "no room" in ask("advice", error="#SPILL!", formula="=LINFIT(B:B,A:A)", was_called=False)
