"""Each question in the browser, from a selected cell to the formula in the sheet."""

import re

import pytest

from tests.hosts.web.pane import JOBS, SLOPE
from tests.questions import by_key
from xl_linreg import CellError
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS

pytestmark = pytest.mark.application


@by_key
def test_a_question_goes_from_the_selection_to_a_live_formula(pane, picture, example):
    question, excel = example.question, pane.excel
    pane.load(example.path)
    before = dict(excel.sheet.values)
    pane.open(question.text)
    for label, value in example.changes.items():
        pane.choose(label, value)
    assert not pane.has_problem, pane.settled()
    assert pane.page.inner_text("#answer code") == example.formula(
        f"'Bob''s jobs'!{excel.sheet.get_used_range().area.absolute_ref}"
    )
    picture(pane.page, f"-{question.key}")

    message = pane.click("Insert Beside Table" if question.per_row else "Insert on New Sheet")
    assert message.startswith("The answer") and "could not" not in message and not pane.has_problem
    sheet = excel.book.active
    assert any(formula.startswith(f"={question.function}(") for formula in sheet.formulas.values())
    assert example.is_in(sheet.values.values())
    assert len(sheet.charts.items) == bool(question.chart)
    assert before.items() <= excel.sheet.values.items()


def test_a_bridge_is_drawn_as_a_waterfall(pane):
    """Cost is exactly 10 for each hour, and the second year's jobs are 3 hours longer."""
    jobs = [[2025 + later, hours + 3 * later, 10 * hours + 30 * later] for later in (0, 1) for hours in range(1, 8)]
    pane.excel.put("A1", [["Year", "Hours", "Cost"], *jobs])
    pane.open(next(each.text for each in FORMULA_QUESTIONS if each.key == "bridge"))
    assert "could not" not in pane.click("Insert on New Sheet")
    sheet = pane.excel.book.active
    [chart] = sheet.charts.items
    looks = "\n".join(sheet.looks)
    assert chart.kind == "ColumnStacked" and re.findall(r"at\((\d)\)\.format\.fill\.clear", looks) == ["0"]
    ranges = re.findall(r"add\([\w ]+, None\)\.set_values\(Bridge!(\S+)\)", looks)
    assert len(ranges) == 6 and looks.count("overlap=100") == 6
    # The stand-in calculates only our own functions, so the columns' heights are formulas with no values.
    areas = [sheet.get_range(each).area for each in ranges]
    assert all((row, area.left) in sheet.formulas for area in areas for row in range(area.top, area.bottom + 1))
    assert all(pytest.approx(each) in sheet.values.values() for each in (40, 30, 70))


def test_the_form_follows_each_choice_and_the_answer_goes_beside_all_that_the_sheet_holds(pane):
    excel = pane.excel
    excel.put("A3", [[*JOBS[0], "Crew"], *([*row, 1 + number % 3] for number, row in enumerate(JOBS[1:]))])
    excel.put("F40", [["a note"]])
    pane.select("A4")
    pane.open("What does each driver add?")
    pane.choose("Column to explain", "Hours")
    assert pane.chosen["Possible drivers"] == ["Cost", "Crew"]
    pane.choose("Column to explain", "Cost")
    pane.choose("Crew", False)
    assert pane.choose("Hours", False).startswith("No column is chosen")
    assert not pane.page.get_by_role("button", name="Insert on New Sheet").is_visible()
    pane.choose("Hours", True)
    assert excel.sheet.formulas == {} and "101.2" in pane.text

    assert pane.click("Insert Beside Table").startswith("The answer starts at H3")
    assert excel.sheet.formulas[3, 8] == """=LINFIT("Cost", 'Bob''s jobs'!$A$3:$C$10, "terms=Hours")"""
    assert excel.sheet.values[5, 9] == pytest.approx(SLOPE)
    assert not any("wrap_text" in look or look.startswith(tuple("ABCDEF")) for look in excel.sheet.looks)


def test_a_typed_value_goes_into_a_cell_that_the_formula_reads(pane):
    pane.excel.put("A1", JOBS)
    pane.open("What should a new case come to?")
    assert "needs a number" in pane.choose("Hours in this case", "")
    pane.choose("Hours in this case", 7.25)
    pane.click("Insert on New Sheet")
    sheet = pane.excel.book.active
    assert sheet.get_range("A5:A6").cells == [["Hours"], [7.25]]
    assert any("$B$8, $A$5:$A$6," in formula for formula in sheet.formulas.values())


def test_a_heading_that_changed_before_the_insert_is_never_swapped_for_another(pane):
    pane.excel.put("A1", JOBS)
    pane.open("What does each driver add?")
    pane.excel.put("B1", [["Charge"]])
    assert "columns have changed" in pane.click("Insert on New Sheet")
    assert pane.chosen["Column to explain"] == "Charge" and pane.added("formulas") == []


def test_a_function_that_a_cached_list_lacks_is_explained(pane):
    del pane.excel.functions["LINCHECK"]
    pane.excel.put("A1", JOBS)
    pane.open("Can I trust the model?")
    assert "Excel can take a day to learn a new function" in pane.click("Insert on New Sheet")
    assert CellError("#NAME?") in pane.added("values")


def test_a_call_works_with_the_shorter_arguments_of_a_cached_list(excel):
    del excel.functions["RSQUARED"]["parameters"][2:]
    assert excel.call("RSQUARED", [[1.0], [3.0], [2.0]]) == [[pytest.approx(0.25)]]


def test_an_option_that_an_error_offers_can_be_typed(pane):
    pane.excel.put("A1", [*JOBS[:4], [4, "TBC"], *JOBS[5:]])
    assert "missing=" in pane.open("What does each driver add?")
    assert pane.choose("More options", "missing=TBC") == ""
    assert pane.page.inner_text("#answer code").endswith('"missing=TBC")')
