"""Analyse Table in the browser: finding the table, and what is left when Excel refuses a step."""

import pytest

from tests.hosts.web.pane import JOBS, SLOPE

pytestmark = pytest.mark.application

WHOLE_TABLE = "'Bob''s jobs'!$A$1:$B$8"


def analyse(pane, selection="A3"):
    pane.select(selection)
    pane.open("Analyse Table")
    return pane.click("Add Analysis")


def has_slope(pane):
    return pytest.approx(SLOPE) in [value for value in pane.added("values") if type(value) is float]


def test_it_adds_live_sheets_and_leaves_the_data_alone(pane, picture):
    excel = pane.excel
    excel.put("B2", JOBS)
    before = dict(excel.sheet.values)
    pane.select("B4")
    assert pane.open("Analyse Table") == ""
    assert pane.chosen["Column to explain"] == "Cost"
    message = pane.click("Add Analysis")
    assert message.startswith("The answer is on the sheet Summary") and "could not" not in message
    picture(pane.page)
    assert any("LINFIT" in formula and "'Bob''s jobs'!$B$2:$C$9" in formula for formula in pane.added("formulas"))
    assert has_slope(pane) and excel.sheet.values == before
    summary = excel.book.active
    assert summary is excel.book.worksheets.items[1] and len(summary.charts.items) == 2
    assert any(look.endswith(".format.line.weight=2") for look in summary.looks)
    assert sum(".custom.format.fill.color=" in look for look in summary.looks) == 4

    # The selection is now on the summary, and the next question is still about the table.
    pane.open("Which drivers matter most?")
    assert pane.page.inner_text("#table").endswith("!B2:C9")


def test_it_names_a_table_and_keeps_a_heading_as_text(pane):
    heading = "=1+<b>1</b>"
    pane.excel.put("A1", [["Hours", heading], *JOBS[1:], [8, 7]])
    pane.excel.book.add_table("Jobs", pane.excel.sheet.get_range("A1:B8"), show_totals=True)
    assert "follows the Table" in analyse(pane)
    assert heading in pane.added("values") and has_slope(pane)
    assert any("Jobs[[#Headers],[#Data]]" in formula for formula in pane.added("formulas"))


def test_it_says_what_is_wrong_with_the_selection_or_the_workbook(pane, picture):
    pane.excel.put("A1", JOBS)
    pane.select("H20")
    assert pane.open("Analyse Table").startswith("Select a cell in your table")
    picture(pane.page)
    pane.select("A1:A8", "B1:B8")
    assert pane.click("Use Selection").startswith("Select one block")
    pane.select("A:B")
    pane.excel.book.protection.protected = True
    pane.click("Use Selection")
    assert pane.page.inner_text("#table").endswith("!A1:B8")
    assert "structure is protected" in pane.click("Add Analysis")


@pytest.mark.parametrize(
    ("rows", "selection", "table"),
    [
        ([["Repair jobs", None], *JOBS], "A1", "A2:B9"),
        (JOBS, "A2:B8", "A1:B8"),
        ([*JOBS[:4], [None, None], *JOBS[4:]], "A3", "A1:B9"),
        ([*JOBS[:4], [None, None], *JOBS[4:]], "B7", "A1:B9"),
    ],
    ids=["a title", "no headings selected", "above an empty row", "below an empty row"],
)
def test_it_finds_the_real_headings_and_every_row(pane, rows, selection, table):
    pane.excel.put("A1", rows)
    pane.select(selection)
    pane.open("Analyse Table")
    assert pane.page.inner_text("#table").endswith(f"!{table}")
    assert pane.page.locator("#field-y option").all_inner_texts() == JOBS[0]


def test_a_cell_that_cannot_be_fitted_gives_the_reason_and_no_sheets(pane, picture):
    pane.excel.put("A1", [*JOBS[:4], [4, "TBC"], *JOBS[5:]])
    assert "TBC" in analyse(pane) and pane.has_problem
    assert pane.excel.book.worksheets.items == [pane.excel.sheet]
    picture(pane.page)


def test_the_summary_warns_of_rows_typed_under_a_plain_range(pane):
    excel = pane.excel
    excel.put("A1", JOBS)
    assert "warns of any typed below" in analyse(pane)
    [(place, formula)] = [each for each in excel.book.active.formulas.items() if "COUNTA" in each[1]]
    assert excel.book.active.values[place] == ""
    excel.put("A9", [[9, 900]])
    assert excel.enter("H1", formula).startswith("WARNING: the rows below the table are NOT")


def test_it_takes_the_table_as_it_is_at_the_second_click(pane):
    pane.excel.put("A1", JOBS)
    pane.select("A3")
    pane.open("Analyse Table")
    pane.excel.sheet.insert_rows(1, 30)
    pane.excel.sheet.name = "Renamed"
    pane.click("Add Analysis")
    assert has_slope(pane) and any("Renamed!$A$31:$B$38" in formula for formula in pane.added("formulas"))


@pytest.mark.parametrize(("heading", "code", "is_date"), [("Closed", "d-mmm-yy", True), ("Ticket", "General", False)])
def test_dates_go_by_the_cells_formats(pane, heading, code, is_date):
    rows = [[45001 + day, 50 + day + 9 * (day % 7 == 2) + day * 5 % 3] for day in range(42)]
    pane.excel.put("A1", [[heading, "Calls"], *rows])
    pane.excel.sheet.number_formats[1] = code
    analyse(pane)
    words = " ".join(value for value in pane.added("values") if isinstance(value, str))
    axes = [look for look in pane.excel.book.active.looks if "category_axis.number_format" in look]
    assert any("yy" in look for look in axes) == is_date
    assert (f"time={heading}" in words) == any("LINFORECAST" in each for each in pane.added("formulas")) == is_date
    assert not is_date or "45,0" not in words


@pytest.mark.parametrize(
    ("refused", "charts", "message"),
    [("set_x_axis_values", 0, "could not draw a chart"), ("weight", 2, "could not draw some formatting")],
)
def test_the_answer_stands_without_a_chart_or_a_look_that_excel_refuses(pane, refused, charts, message):
    pane.excel.put("A1", JOBS)
    pane.excel.refused.add(refused)
    assert message in analyse(pane) and has_slope(pane)
    assert len(pane.excel.book.active.charts.items) == charts
    assert pane.excel.book.worksheets.items[-1].visibility == "Hidden"


def test_nothing_is_left_if_excel_refuses_a_formula(pane):
    pane.excel.put("A1", JOBS)
    pane.select("A3")
    pane.open("Analyse Table")
    pane.excel.refused.add("formulas")
    assert "nothing was added" in pane.click("Add Analysis") and pane.has_problem
    assert pane.excel.book.worksheets.items == [pane.excel.sheet]


def test_it_goes_by_the_formulas_and_counts_hidden_rows(pane):
    excel = pane.excel
    excel.put("A1", [*JOBS, [3, 700]])
    excel.sheet.formulas[len(JOBS) + 1, 2] = f"=MAX(B2:B{len(JOBS)})*1.1"
    excel.sheet.hidden_rows = {4, 5}
    analyse(pane)
    assert has_slope(pane) and any("used like the others: 2." in str(value) for value in pane.added("values"))
