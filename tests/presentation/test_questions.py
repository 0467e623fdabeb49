"""The questions' forms and formulas, with the workbook evaluator in Excel's place."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.presentation.selections import carry_out, selected
from tests.questions import by_key, read_rows
from xl_linreg import CellError, InputError
from xl_linreg.cli import app
from xl_linreg.presentation.questions.answer import Answer
from xl_linreg.presentation.questions.catalogue import QUESTIONS, matching
from xl_linreg.presentation.questions.form import Form
from xl_linreg.presentation.questions.sheets import steps_to_insert
from xl_linreg.workbooks.calculate import calculate

ROOT = Path(__file__).parents[2]


def filled_in(example, table):
    keys = {control.label: control.key for control in Form(example.question, table, {}).controls}
    return Form(example.question, table, {keys[label]: value for label, value in example.changes.items()})


def results(rows, steps, path):
    carry_out(rows, steps, path)
    return [cell for result in calculate(path).results.values() for row in result.grid for cell in row]


@by_key
def test_each_question_gives_its_formula_and_a_sheet_that_calculates(example, tmp_path):
    table = selected(rows := read_rows(example.path))
    form = filled_in(example, table)
    assert Answer(form).preview().formula == example.formula(table.place.reference)
    cells = results(
        rows, steps_to_insert(form, [], table.area if example.question.per_row else None), tmp_path / "a.xlsx"
    )
    assert example.is_in(cells) and CellError("#VALUE!") not in cells


@by_key
def test_an_answer_beside_the_table_touches_no_column_that_the_sheet_uses(example):
    table = selected(read_rows(example.path))
    used = table.area._replace(right=9)
    areas = [used.parse("Data", step.address) for step in steps_to_insert(filled_in(example, table), [], used)]
    assert min(area.left for area in areas) == 11


def test_any_heading_reaches_its_column_and_stays_text(tmp_path):
    awkward, long = 'a "b"; terms=[c] + d', "x" * 250
    rows = [[awkward, long, "Unused", "=1+1"], *([n, n * n % 7, n % 3, 5 + 2 * n + 3 * (n * n % 7)] for n in range(12))]
    form = Form(QUESTIONS["effects"], selected(rows), {"drivers": [awkward, long]})
    steps = steps_to_insert(form, [], None)
    figures = [cell for cell in results(rows, steps, tmp_path / "a.xlsx") if isinstance(cell, float)]
    assert pytest.approx(2) in figures and pytest.approx(3) in figures
    assert not any(str(step.content).startswith("=1+1") and step.action != "text" for step in steps)


def test_columns_that_only_name_a_row_are_not_offered_and_a_fault_is_the_formulas_own():
    rows = [["Job ID", "Hours", "Cost"], *([700 + n, n % 5, 10.5 * n] for n in range(9)), [720, 2, "TBC"]]
    form = Form(QUESTIONS["drivers"], selected(rows), {})
    assert [(control.value, control.options) for control in form.controls[:2]] == [
        ("Cost", ["Hours", "Cost"]),
        (["Hours"], ["Hours"]),
    ]
    with pytest.raises(InputError, match="TBC"):
        Answer(form)
    with pytest.raises(InputError, match='no column that suits "Yes-or-no column"'):
        Form(QUESTIONS["chance"], selected(rows), {})


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("forecast", "forecast"),
        ("pay gap", "gap"),
        ("driver ranking", "drivers"),
        ("churn", "chance"),
        ("break even", "target"),
        ("price elasticity", "elasticity"),
    ],
)
def test_a_search_puts_the_question_that_was_meant_first(words, key):
    assert matching(words)[0].key == key


def test_the_command_line_lists_and_searches_them():
    assert CliRunner().invoke(app, ["questions", "outliers"]).output == (
        'Can I trust the model?\n  =LINCHECK("Cost", Repairs[#All])\n'
    )
    assert CliRunner().invoke(app, ["questions"]).output.count("=LIN") == len(QUESTIONS) - 1
    assert isinstance(CliRunner().invoke(app, ["questions", "zebra"]).exception, InputError)


def options_of(key, rows, **chosen):
    form = Form(QUESTIONS[key], selected(rows), chosen)
    return form.question.options_for(form.picks)


def test_a_forecast_sees_whether_the_rows_are_several_series_or_a_list_of_orders():
    stores = read_rows(ROOT / "docs/examples/stores.csv")
    assert options_of("forecast", stores) == "by=Store; time=Month"
    orders = [[datetime(2023, 1, 1) + timedelta(order * 7 // 10), 5 + order % 11] for order in range(1200)]
    assert options_of("forecast", [["Placed", "Amount"], *orders]) == "per=month; time=Placed"


def test_no_ticks_mean_no_predictors_and_a_typed_option_wins():
    staff = read_rows(ROOT / "docs/examples/staff.csv")
    assert options_of("rank", staff, drivers=[]) == "terms=none"
    assert options_of("gap", staff, options="se=robust") == "terms=Gender + Years; focus=Gender; se=robust"
