"""The Regression tab's buttons, pressed in the interpreter."""

import subprocess
import tempfile
import zipfile
from urllib.parse import unquote

import pytest
from pyopenvba.apps.excel import Range
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._objects import MemberSpec

from tests.hosts.excel import jobs
from tests.hosts.excel.com import ComError
from tests.hosts.excel.in_process import E_FAIL
from tests.hosts.excel.simulator import Recorder, recorded
from tests.workbooks.books import R_SQUARED, quote
from xl_linreg import CellError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS

CANCEL, YES, NO = 2, 6, 7
SLOPE = pytest.approx(51577 / 526)


@pytest.fixture(autouse=True)
def _jobs(excel):
    jobs.fill(excel)


def sheet_names(excel):
    return [sheet.name for sheet in excel.app.sheets()]


def ask(excel, question, selection, *replies):
    """Later prompts get their defaults."""
    excel.select(selection)
    excel.app.answer_dialogs(*replies)
    return excel.click("Ask", question)


def analyse(excel, selection, heading="Cost"):
    return ask(excel, "analyse", selection, heading)


def explain(excel, address):
    excel.select(address)
    return excel.click("ExplainError")


def test_an_example_opens_linked_to_the_addin_that_is_running(excel, addin, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delattr(subprocess, "run")
    assert excel.click("OpenExample", "repair_company") is None
    assert "repair_company" in excel.app.workbook.name
    with zipfile.ZipFile(tmp_path / "xl-linreg repair_company.xlsx") as example:
        link = unquote(example.read("xl/externalLinks/_rels/externalLink1.xml.rels").decode())
    assert addin.as_posix().lstrip("/") in link.replace("\\", "/")


def test_an_example_that_cannot_be_written_gives_a_message(excel):
    excel.dll.start_faults = [ComError(E_FAIL, "")]
    assert "Python did not start" in excel.click("OpenExample", "repair_company")


def on(excel, sheet):
    """Go to a sheet, and give it."""
    found = excel.app.sheet(sheet).sheet
    found.vba_get("Activate")
    return found


@pytest.mark.slow
def test_analysis_adds_the_summary_and_the_sheets_that_it_reads(excel):
    excel.app.sheet(1).sheet.vba_set("Name", "Bob's jobs")
    before = excel.get("A1:T30")
    assert "Lead with the effect of" in analyse(excel, "A5")
    assert sheet_names(excel) == ["Bob's jobs", "Summary", "Regression", "Chart data"]
    summary = {label: text for label, text in excel.get("A1:B20") if label}
    assert "98.06" in " ".join(filter(None, (text for _, text in excel.get("A1:B20"))))
    assert summary["Verdict"].startswith("OK") and "it missed Cost by" in summary["Accuracy"]

    page = on(excel, "Summary")
    bars, line = (each.parts["Chart",] for each in recorded(page, "ChartObjects").added)
    explained, _ = bars.parts["SeriesCollection",].added
    assert excel.get(explained.settings["Values"][1:])[0] == [pytest.approx(R_SQUARED)]
    fit = line.parts["SeriesCollection",].added[1].settings
    hours, costs = ([cell for (cell,) in excel.get(fit[axis][1:])] for axis in ("XValues", "Values"))
    assert (hours[0], hours[-1]) == (1, 8) and costs == pytest.approx(list(map(quote, hours)))
    _notice, *verdicts = recorded(page, "FormatConditions").added
    assert len({rule.parts["Interior",].settings["Color"] for rule in verdicts}) == 4

    on(excel, "Regression")
    assert excel.get("C7")[2][:2] == ["Hours", SLOPE] and excel.get("L7")[0][0] == "Status"
    excel.put("B4", [["intercept=no"]])
    assert [row[0] for row in excel.get("C7")] == ["Term", "Hours"]
    on(excel, "Summary")
    assert "98.06" not in " ".join(filter(None, (text for _, text in excel.get("A1:B20"))))
    on(excel, 1)
    assert excel.get("A1:T30") == before


def test_a_table_that_cannot_be_fitted_gets_the_reason_and_no_sheets(excel):
    excel.put("B7", [["TBC"]])
    assert "TBC" in analyse(excel, "A5")
    assert sheet_names(excel) == ["Sheet1"]


def test_an_option_that_a_refusal_offers_can_be_typed(excel):
    excel.put("B7", [["TBC"]])
    assert '"missing=TBC")' in ask(excel, "effects", "A5", "Cost", "missing=TBC", CANCEL)


def inserted(excel):
    """The formula of the coefficients on the active sheet, and their slope."""
    formula = next(cell for row in range(1, 9) if "LINFIT" in (cell := excel.range(f"C{row}").vba_get("Formula2")))
    return formula, next(row[1] for row in excel.get("C1:D9") if row[0] == "Hours")


@pytest.mark.parametrize(
    ("totals", "selection", "reference"),
    [(True, "A5", "Table1[[#Headers],[#Data]]"), (False, "A1:B6", "Sheet1!$A$1:$B$6")],
)
def test_a_whole_excel_table_goes_by_its_name(excel, totals, selection, reference):
    excel.put("C2", [["a note beside the table"]])
    jobs.make_table(excel, totals)
    assert f'=LINFIT("Cost", {reference})' in ask(excel, "effects", selection, "Cost", CANCEL)
    assert sheet_names(excel) == ["Sheet1"]


def test_a_title_an_empty_row_and_a_selection_without_headings_lose_no_row(excel):
    rows = excel.get("A1:B13")
    excel.put("A1", [["Repair jobs", None], *rows[:6], [None, None], *rows[6:]])
    for selection in ("A1", "B12", "A3:B15"):
        assert "Sheet1!$A$2:$B$15" in ask(excel, "effects", selection, "Cost", CANCEL)


def test_a_question_asks_again_after_a_slip_and_shows_the_answer_before_it_adds_a_sheet(excel):
    assert "98.06" in ask(excel, "effects", "A5", "Kost", "2", YES)
    assert [prompt.partition("\n")[0] for _, prompt, *_ in excel.app.dialogs[:2]] == [
        "What does each driver add?",
        '"Kost" will not do here.',
    ]
    assert sheet_names(excel) == ["Sheet1", "Effects"]
    assert inserted(excel) == ('=LINFIT("Cost", Sheet1!$A$1:$B$13)', SLOPE)
    assert excel.get("A3") == [[""]]
    on(excel, 1)
    excel.put("A14", [[9, 900]])
    on(excel, "Effects")
    assert excel.get("A3")[0][0].startswith("WARNING: the rows below the table are NOT")


def test_an_answer_beside_the_table_leaves_every_cell_as_it_was(excel):
    before = excel.get("A1:B30")
    ask(excel, "predict", "A5", "Cost", "4.5", NO)
    assert excel.get("D1")[1][0] == jobs.cost_of(4.5)
    assert excel.get("A1:B30") == before and sheet_names(excel) == ["Sheet1"]


@pytest.mark.parametrize(("code", "term"), [("d-mmm-yy", ', "time=Closed")'), ("0", "$C$13)")])
def test_dates_go_by_the_cells_formats(excel, code, term):
    excel.put("C1", [["Closed"], *([45001 + day * day] for day in range(12))])
    excel.range("C2:C13").vba_set("NumberFormat", code)
    assert term in ask(excel, "effects", "A5", "Cost", "1,2", CANCEL)


def refusing(monkeypatch, member):
    original = Recorder.vba_set

    def vba_set(self, name, *others, **named):
        if name == member:
            raise VBARuntimeError(1004, "Refused")
        original(self, name, *others, **named)

    monkeypatch.setattr(Recorder, "vba_set", vba_set)


@pytest.mark.parametrize(("member", "lost"), [("XValues", "a chart"), ("GapWidth", "some formatting")])
def test_the_answer_stands_without_a_chart_or_a_look_that_excel_refuses(excel, monkeypatch, member, lost):
    refusing(monkeypatch, member)
    excel.put("C1", [["Crew"], *([job % 3] for job in range(12))])
    assert ask(excel, "drivers", "A5", "Cost", "1,2", YES).endswith(f"could not draw {lost}: Refused")
    [chart] = recorded(on(excel, "Drivers"), "ChartObjects").added
    assert ("Delete" in chart.settings) == (lost == "a chart") and excel.get("C5")[1][0] == "Hours"
    labels = chart.parts["Chart",].parts["SeriesCollection",].added[0].parts.get(("DataLabels",))
    assert lost == "a chart" or labels.settings == {"NumberFormatLocal": "0%"}


@pytest.mark.parametrize("where", [YES, NO])
def test_nothing_is_left_if_excel_refuses_a_formula(excel, monkeypatch, where):
    def refuse(*_):
        raise VBARuntimeError(1004, "Refused")

    before, spec = excel.get("A1:T30"), Range._vba_members["formula2"]
    monkeypatch.setitem(Range._vba_members, "formula2", MemberSpec("Formula2", "property", spec.getter, refuse))
    assert "nothing was added: Refused" in ask(excel, "effects", "A5", "Cost", where)
    assert sheet_names(excel) == ["Sheet1"] and excel.get("A1:T30") == before


@pytest.mark.slow
def test_a_heading_never_becomes_a_formula(excel):
    excel.put("B1", [["=1+1"]])
    analyse(excel, "A5", "=1+1")
    titles = [
        each.parts["Chart",].parts["ChartTitle",] for each in recorded(on(excel, "Summary"), "ChartObjects").added
    ]
    assert not any(title.settings["Text"].startswith("=") for title in titles)
    on(excel, "Regression")
    assert excel.get("B3") == [["=1+1"]] and excel.get("C7")[2][1] == SLOPE


@pytest.mark.slow
def test_analysis_in_an_excel_without_spills_uses_array_formulas(excel, without_spills):
    analyse(excel, "A5")
    assert dict(excel.get("A1:B20"))["Verdict"].startswith("OK")
    on(excel, "Regression")
    assert excel.get("C9:D10") == [["Hours", SLOPE], ["", ""]]


@pytest.mark.parametrize(
    ("selection", "heading", "message"),
    [
        ("K20", "Cost", "Select a cell in your table"),
        ("A1:B5,A7:B9", "Cost", "Select one block"),
        ("A5", "", "Analyse Table"),
    ],
)
def test_no_sheet_is_added_without_a_table_or_on_cancel(excel, selection, heading, message):
    assert analyse(excel, selection, heading).startswith(message)
    assert sheet_names(excel) == ["Sheet1"]


def test_analysis_says_when_the_workbook_is_protected(excel):
    excel.book.vba_get("Protect", [], {"Structure": True})
    assert "structure is protected" in analyse(excel, "A5")


def test_explain_gives_the_reason_behind_a_lone_error(excel):
    excel.put("B7", [["TBC"]])
    assert excel.enter("=100*rsquared(B1:B13,A1:A13)", "D1") == [[CellError("#VALUE!")]]
    assert explain(excel, "D1").startswith('Cost in B7 holds the text "TBC".')


def test_explain_follows_cells_that_repeat_an_error_from_another_sheet(excel):
    excel.enter('=RSQUARED(B1:B13,A1:A13,"levl=90")', "D1")
    excel.enter("=A2+SUM(D1:D3)", "E1")
    excel.book.add_sheet("Quote")
    on(excel, "Quote")
    excel.enter("=2*Sheet1!E1", "A1")
    message = explain(excel, "A1")
    assert message.startswith("The error comes from Sheet1!D1.") and "levl" in message


def test_explain_keeps_the_reason_when_a_later_function_succeeds(excel):
    excel.enter('=RSQUARED(B1:B13,A1:A13,"levl=90")+RSQUARED(B1:B13,A1:A13)', "D1")
    assert "levl" in explain(excel, "D1")


def test_explain_does_not_make_later_formulas_cross_twice(excel):
    excel.enter(jobs.QUOTE, "D1")
    assert explain(excel, "D1") == "This cell shows no error now."
    excel.requests.clear()
    excel.enter(jobs.QUOTE, "D2")
    assert len(excel.requests) == 1


def test_explain_tries_python_again_at_once(excel):
    excel.dll.start_faults = [ComError(E_FAIL, "")] * 2
    excel.enter(jobs.QUOTE, "D1")
    assert explain(excel, "D1").startswith("Python did not start")
    assert explain(excel, "D1") == "This cell shows no error now."


def test_explain_works_from_inside_a_spill_or_an_array_formula(excel):
    excel.enter("=LINPREDICT(B1:B13,A1:A13,{1;#N/A})", "D1")
    assert "show=Note" in explain(excel, "D2")
    excel.range("F1:G2").vba_set("FormulaArray", '=LINFIT(B1:B13,A1:A13,"levl=90")')
    assert "level" in explain(excel, "G2")


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("=LINFIT(B1:B13,A1:A13)", "no room"),
        ("=ROUNDD(RSQUARED(B1:B13,A1:A13))", "click Repair"),
        ("=1/0", "Select a cell"),
        ("=LINFT(B1:B13,A1:A13)", "Did you mean LINFIT?"),
        ("=RSQUARED(Cost,A1:B13)", "in quotes"),
    ],
)
def test_explain_knows_errors_that_are_not_ours(excel, formula, advice):
    excel.put("E2", [["in the way"]])
    excel.enter(formula, "D1")
    assert advice in explain(excel, "D1")


def test_repair_points_only_our_links_at_this_addin(excel, addin):
    ours = excel.app.evaluate("ThisWorkbook.FullName")
    others = [r"C:\Data\prices.xlsx", r"C:\Data\not-xl-linreg.xlam"]
    excel.book.links = [r"C:\Users\Bob\XLSTART\XL-LINREG.XLAM", "https://example.invalid/xl-linreg.xlam", ours, *others]
    assert "add-in: 2" in excel.click("RepairWorkbook")
    assert excel.book.links == [ours] * 3 + others


def test_repair_lists_a_link_that_excel_will_not_change(excel):
    excel.book.links = [r"C:\Users\Bob\xl-linreg.xlam"]
    excel.app.sheet(1).sheet.vba_get("Protect")
    report = excel.click("RepairWorkbook")
    assert "add-in: 0" in report
    assert r"The link to C:\Users\Bob\xl-linreg.xlam" in report


def test_repair_enters_our_formulas_again_unchanged(excel):
    excel.dll.start_faults = [ComError(E_FAIL, "")]
    formulas = {"D1": "=LINFIT(B1:B13,A1:A13)", "D9": jobs.QUOTE, "D10": "=SUM(A2:A3)"}
    for address, formula in formulas.items():
        excel.enter(formula, address)
    excel.put("D11", [["=LINFIT( is only text here"]])
    assert excel.click("RepairWorkbook").endswith("Formulas entered again: 2")
    assert excel.get("D1")[2][1] == SLOPE
    assert excel.get("D9") == [[jobs.cost_of(4.5)]]
    assert {address: excel.range(address).vba_get("Formula2") for address in formulas} == formulas


def test_repair_works_in_an_excel_without_spills(excel, without_spills):
    excel.range("D1").vba_set("Formula", jobs.QUOTE)
    assert excel.click("RepairWorkbook").endswith("Formulas entered again: 1")


def test_repair_lists_what_it_leaves(excel):
    excel.range("D1:E2").vba_set("FormulaArray", "=LINFIT(B1:B13,A1:A13)")
    excel.enter(jobs.QUOTE, "G1")
    excel.range("G1").vba_set("NumberFormat", "@")
    excel.book.add_sheet("Locked").vba_get("Protect")
    excel.book.add_sheet("Empty")
    left = excel.click("RepairWorkbook").split("Left as they were:\n")[1].splitlines()
    assert sorted(line.split(": ")[0] for line in left) == ["Locked", "Sheet1!D1:E2", "Sheet1!G1"]


def test_help_lists_every_question_and_function_as_text_without_python(excel):
    assert excel.click("ShowHelp") is None
    assert excel.app.workbook is not excel.book
    questions = [[each.text, each.example_formula] for each in FORMULA_QUESTIONS]
    assert excel.get(f"A6:B{5 + len(questions)}") == questions
    wanted = [[function.signature, function.example, function.summary] for function in FUNCTIONS.values()]
    assert excel.get(f"A{8 + len(questions)}:C{7 + len(questions) + len(wanted)}") == wanted
    assert excel.starts == []


def test_a_bridge_is_drawn_as_a_waterfall(excel):
    """Cost is exactly 10 for each hour, and the second year's jobs are 3 hours longer."""
    jobs = [
        [year, hours + 3 * (year - 2025), 10 * (hours + 3 * (year - 2025))]
        for year in (2025, 2026)
        for hours in range(1, 8)
    ]
    excel.put("A1", [["Year", "Hours", "Cost"], *jobs])
    assert "could not" not in ask(excel, "bridge", "A5", "Cost", YES)
    [frame] = recorded(on(excel, 2), "ChartObjects").added
    chart = frame.parts["Chart",]
    gap, level, rise, *_ = series = chart.parts["SeriesCollection",].added
    assert chart.settings["ChartType"] == 52 and len(series) == 6  # xlColumnStacked
    assert gap.parts["Format",].parts["Fill",].settings == {"Visible": False}
    gaps, levels, rises = ([cell for (cell,) in excel.get(each.settings["Values"][1:])] for each in (gap, level, rise))
    assert [levels[0], gaps[1], rises[1], levels[-1]] == pytest.approx([40, 40, 30, 70])
