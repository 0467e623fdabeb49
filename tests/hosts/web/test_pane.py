"""The pane's screens and tools, in the browser. XL_LINREG_SCREENSHOTS names a folder to save its pictures in."""

import pytest

from tests.hosts.web.browser import FOLDER
from tests.hosts.web.pane import JOBS, Pane
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.web.pane import TRIALS
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS, matching

pytestmark = pytest.mark.application


@pytest.mark.parametrize("words", ["forecast", "Is there a pay gap?", "which drivers are important", "elasticities"])
def test_a_search_finds_what_the_command_line_does(pane, picture, words):
    assert pane.search(words) == [question.text for question in matching(words)]
    picture(pane.page)


def test_a_search_that_finds_nothing_says_so(pane, picture):
    assert pane.search("zebra") == [] and "No question has those words" in pane.text
    pane.search("")
    picture(pane.page)


def test_the_keyboard_alone_gets_an_answer_and_comes_back(pane):
    pane.excel.put("A1", JOBS)
    pane.search("")
    keys, focused = pane.page.keyboard, pane.page.locator(":focus")
    keys.type("slope of a line")
    keys.press("Enter")
    keys.press("Enter")
    pane.settled()
    visited = []
    while "Insert on New Sheet" not in visited[-1:]:
        assert len(visited) < 10
        keys.press("Tab")
        visited.append(focused.get_attribute("name") or focused.text_content())
        if visited[-1] == "options":
            keys.type("level=90%")
    assert visited[:4] == ["Use Selection", "y", "drivers", "options"]
    keys.press("Enter")
    assert pane.settled().startswith("The answer is on the sheet Effects")
    assert all("level=90%" in formula for formula in pane.added("formulas") if "LIN" in formula)
    assert focused.text_content() == "Insert on New Sheet"
    keys.press("Escape")
    assert focused.text_content() == "What does each driver add?"


@pytest.mark.parametrize(
    ("formula", "cell", "explanation"),
    [
        ("=RSQUARED(B1:B8,A1:A8)", "D1", "D1: This cell shows no error now."),
        ("=LINPREDICT(B1:B8,A1:A8,{1;#N/A})", "D2", "show=Note"),
        ("=ROUNDD(RSQUARED(B1:B8,A1:A8))", "D1", "Check its spelling"),
        ("=LINPREDCT(B1:B8,A1:A8,4)", "D1", "Did you mean LINPREDICT?"),
        ("=NA()", "D1", "Select a cell that shows an error from"),
        ('=LINFIT(B1:B8,A1:A8,"levl=90")', "E1", "level"),
        ('=IFERROR(RSQUARED(B1:B8,A1:A8,"levl=90"),RSQUARED(B1:B8,A1:A8))', "D1", "level"),
    ],
)
def test_explain_error(pane, formula, cell, explanation):
    pane.excel.put("A1", JOBS)
    pane.excel.enter("D1", formula)
    pane.select(cell)
    assert explanation in pane.open("Explain Error")


def test_explain_error_follows_cells_that_repeat_it(pane, picture):
    pane.excel.put("A1", JOBS)
    pane.excel.enter("D1", '=RSQUARED(B1:B8,A1:A8,"levl=90")')
    pane.excel.enter("E1", "=D1")
    pane.excel.enter("F1", "=E1")
    pane.select("F1")
    message = pane.open("Explain Error")
    assert message.startswith("F1 repeats the error in 'Bob''s jobs'!D1.") and "level" in message
    picture(pane.page)


def test_explain_error_waits_for_an_outer_call_however_long_the_inner_result_is_held(pane):
    pane.excel.put("A1", JOBS)
    pane.excel.enter("D1", '=RSQUARED(B1:B8,LINPREDICT(B1:B8,A1:A8,A1:A8),"levl=90")')
    pane.excel.busy_seconds = 0.7
    pane.select("D1")
    assert "level" in pane.open("Explain Error")


def report_of(pane):
    pane.open("Run Check")
    pane.click("Start")
    assert pane.excel.book.worksheets.items == [pane.excel.sheet]
    return pane.page.inner_text("#report")


@pytest.mark.parametrize(("blank", "date1904", "finding"), [(None, False, "tells a blank"), (0, True, "blank as 0. ")])
def test_check_passes_and_leaves_no_sheet(start, picture, blank, date1904, finding):
    pane = Pane(start(blank=blank))
    pane.excel.book.date1904 = date1904
    report = report_of(pane)
    assert report.endswith("Every check passed."), report
    assert report.count("\nok ") == 2 + len(TRIALS)
    assert finding in report
    assert "16.0.18000.20000" in report
    assert pane.click("Copy Report") == "Copied."
    picture(pane.page)


def test_check_fails_in_an_excel_that_passes_no_addresses_and_draws_no_series(start):
    excel = start(blank=0)
    excel.refused.add("set_x_axis_values")
    for function in excel.functions.values():
        function["options"]["requiresParameterAddresses"] = False
    failed = [line for line in report_of(Pane(excel)).splitlines() if line.startswith("FAILED")]
    assert [line.split(":")[0][8:] for line in failed[:-1]] == [TRIALS[number].name for number in (2, 3, 6)]
    assert "Analyse Table draws its sheets and charts: Excel could not draw a chart" in failed[-1]


def test_the_lists_and_the_report_work_without_python_and_follow_offices_theme(server, start, picture):
    server.replaced["core.zip"] = None
    pane = Pane(start(dark=True))
    assert pane.page.evaluate("getComputedStyle(document.body).color") == "rgb(255, 255, 255)"
    assert "FAILED  Python starts: Python did not start (core.zip" in report_of(pane)
    pane.open("Functions")
    assert pane.page.locator("summary:visible").all_inner_texts() == list(FUNCTIONS)
    pane.page.get_by_text("LINPREDICT", exact=True).click()
    assert FUNCTIONS["LINPREDICT"].example in pane.page.inner_text("details[open]")
    picture(pane.page)


@pytest.mark.parametrize("has_office", [True, False])
def test_an_ordinary_browser_is_told_what_this_is_and_how_to_add_it(profile, server, picture, has_office):
    if not has_office:
        server.replaced["office.js"] = None
    page = profile.new_page()
    page.goto(f"{server.origin}{FOLDER}index.html")
    page.get_by_role("link", name="manifest.xml").wait_for()
    text = page.inner_text("body")
    assert "an add-in for Excel" in text and "Upload My Add-in" in text and "office.js" not in text
    assert all(question.text in text for question in FORMULA_QUESTIONS)
    assert page.get_by_role("button").count() == 0
    picture(page)
