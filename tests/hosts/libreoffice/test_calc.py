"""The functions in the running application: beside Calc's own, in the Function Wizard, in files, and after a crash."""

import os
import re
import shlex
import signal
import sys
import time
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from tests.hosts.libreoffice import driver
from xl_linreg.errors import NA, NUM, REF, VALUE, CellError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.libreoffice import package
from xl_linreg.hosts.libreoffice.extension.connection import SAME_RECALCULATION_SECONDS

pytestmark = pytest.mark.application

# Cost = 25 + 80 × Hours, exactly.
JOBS = [["Hours", "Cost"], [1, 105], [2, 185], [4, 345], [7, 585]]


def close(expected):
    return pytest.approx(expected, rel=1e-9)


def test_every_function_is_in_the_function_wizard_with_its_help(calc):
    listed = calc.ask("function_help")
    for name, function in FUNCTIONS.items():
        assert listed[name] == [function.summary, [[item.name, item.help] for item in function.parameters]]


@pytest.mark.parametrize(("options", "const"), [('""', 1), ('"intercept=no"', 0), ("FALSE()", 0)])
def test_results_match_calcs_own_functions(book, options, const):
    random = np.random.default_rng(6)
    x = random.normal(5, 2, (45, 3))
    book.write("A1", np.column_stack([7 + x @ [1.5, -2, 0.5] + random.normal(size=45), x]))
    data = "A1:A40;B1:D40"
    book.enter_array("F1:I5", f"=LINEST({data};{const};1)")
    book.enter_array(f"K1:R{4 + const}", f"=LINFIT({data};{options})")
    book.enter_array("F11:F15", f"=TREND({data};B41:D45;{const})")
    book.enter_array("K11:K15", f"=LINPREDICT({data};B41:D45;{options})")
    book.enter_array("K21:O21", f'=LINSTAT({data};{{"r2";"standard error";"f";"df";"rss"}};{options})')
    book.enter("F31", "=RSQ(A1:A40;B1:B40)")
    book.enter("K31", "=RSQUARED(A1:A40;B1:B40)")
    book.recalculate()
    linest = book.read("F1:I5")
    last_term_first = book.read(f"L2:M{4 + const}")[::-1]
    assert [row[0] for row in last_term_first] == close(linest[0][: 3 + const])
    assert [row[1] for row in last_term_first] == close(linest[1][: 3 + const])
    assert book.read("K21:O21")[0] == close([*linest[2][:2], *linest[3][:2], linest[4][1]])
    assert np.ravel(book.read("K11:K15")) == close(np.ravel(book.read("F11:F15")))
    assert book.value("K31") == close(book.value("F31"))


def test_a_blank_is_not_zero(book):
    book.write("A1", [*JOBS, [9, ""], ["", 999]])
    book.enter("D1", "=LINPREDICT(B:B;A:A;C1)")
    book.enter("D2", '=LINSTAT(B1:B7;A1:A7;"slope";C1)')
    book.enter_array("D3", '=LINSTAT(IF(A2:A7<>2;B2:B7);A2:A7;"n")')
    assert book.read("D1:D3") == [[""], [close(80)], [3]]
    book.write("C1", [[0]])
    assert book.value("D1") == close(25)


def test_a_filter_outside_an_array_formula_is_an_error_of_the_answers_size(book):
    """Ctrl+Shift+Enter takes the array's size from a call that it makes while the old formula is still in the cell."""
    book.write("A1", JOBS)
    fit = "LINFIT(IF(A2:A5<7;B2:B5);A2:A5)"
    book.enter("D2", f"={fit}")
    book.enter("E2", f"=INDEX({fit};1;2)")
    assert book.value("D2") == VALUE
    assert "Sheet1.D2 calculates with a range" in book.value("E2")
    book.enter_array("D5:L8", f"={fit}")
    assert [row.count(NA) for row in book.read("D5:L8")] == [1, 1, 1, 9]


@pytest.mark.parametrize("null_date", [(1899, 12, 30), (1904, 1, 1), (1900, 1, 1)])
def test_dates_count_from_the_workbooks_own_null_date(book, null_date):
    """Sales are 10 for each day since Sunday, so Wednesday 7 February 2024 has 30."""
    book.set_null_date(*null_date)
    days = [date(2024, 1, day) for day in range(1, 29)]
    book.write("A1", [["Date", "Sales"], *([(day - date(*null_date)).days, 10 * day.isoweekday()] for day in days)])
    book.enter("D1", '=LINPREDICT(B1:B29;A1:A29;"2024-02-07";"terms=weekday(Date)")')
    assert book.value("D1") == close(30)


def test_the_documented_way_to_pass_a_blank_and_a_zero_alike(book):
    book.write("A1", JOBS)
    book.write("D2", [[10], [""], [0]])
    book.enter("E2:E4", "=LINPREDICT($B$1:$B$5;$A$1:$A$5;D2:D2)")
    book.recalculate()
    assert book.read("E2:E4") == [[close(825)], [""], [close(25)]]


def test_the_documented_way_to_use_a_range_in_another_file(calc, book, tmp_path):
    with calc.open() as other:
        other.write("A1", [*JOBS, [9, ""]])
        sheet = f"'{other.save(tmp_path / 'jobs.ods').as_uri()}'#$Sheet1."
    book.enter_array("A1", f"=LINPREDICT({sheet}B2:B5;{sheet}A2:A5;10)")
    book.enter_array("A2", f"=LINPREDICT({sheet}B2:B5+0;{sheet}A2:A5+0;10)")
    book.enter_array("A3", f'=LINPREDICT(IF({sheet}B1:B6="";"";{sheet}B1:B6);IF({sheet}A1:A6="";"";{sheet}A1:A6);10)')
    assert book.read("A1:A3") == [[CellError("Err:504")], [close(825)], [close(825)]]


def test_a_tables_totals_row_is_left_out_whatever_it_holds(calc, tmp_path):
    source = openpyxl.Workbook()
    for row in [*JOBS, [4, 585]]:  # a count and a maximum
        source.active.append(row)
    source.active.add_table(Table(displayName="Jobs", ref="A1:B6", totalsRowCount=1))
    source.save(tmp_path / "totals.xlsx")
    with calc.open(tmp_path / "totals.xlsx") as book:
        book.enter("D1", "=LINPREDICT(B1:B6;A1:A6;10)")
        book.enter("D2", '=LINPREDICT("Cost";Jobs[#All];A6)')
        assert book.read("D1:D2") == [[close(825)], [close(345)]]
        book.enter_array("D4", '=LINSTAT(B2:B6/2;A2:A6/2;"slope")')
        assert book.value("D4") == close(80)
        book.enter_array("D5:E5", "=LINFIT(SORT(B2:B6);SORT(A2:A6))")
        assert "may cover a Table's totals row" in book.value("E5")
        book.write("G1", [*JOBS, [5, 425]])
        book.enter_array("D3:E3", "=LINPREDICT(H1:H6;G1:G6;10)")
        assert "known_y in Sheet.D1 covers a Table's totals row" in book.value("E3")


def test_errors_are_real_errors(book):
    book.write("A1", JOBS)
    formulas = ["B2:B5;A2:A3", 'B1:B5;A1:A5;"degree=9"', 'B1:B5;A1:A5;"nonsense"']
    for row, arguments in enumerate(formulas, 1):
        book.enter(f"D{row}", f"=RSQUARED({arguments})")
        book.enter(f"E{row}", f'=IFERROR(RSQUARED({arguments});"caught")')
        book.enter(f"F{row}", f"=SUM(LINFIT({arguments}))")
    assert book.read("D1:F3") == [[error, "caught", error] for error in (REF, NUM, VALUE)]


def test_an_array_range_larger_than_the_result(book):
    book.write("A1", JOBS)
    book.enter_array("D1:L4", "=LINFIT(B1:B5;A1:A5)")
    book.enter_array("D6:D8", "=LINPREDICT(B1:B5;A1:A5;{3|5})")
    table = book.read("D1:L4")
    assert table[2][:2] == ["Hours", close(80)]
    assert {*table[3], *(row[8] for row in table)} == {NA}
    assert book.read("D6:D8") == [[close(265)], [close(425)], [NA]]


def test_text_that_looks_like_a_formula_stays_text(book):
    book.write("A1", [["=1+1", "Cost"], *JOBS[1:]])
    book.enter_array("D1:E3", "=LINFIT(B1:B5;A1:A5)")
    assert book.value("D3") == "=1+1"


def test_the_documented_ways_to_look_up_and_count_a_results_text(book):
    """Calc does not enter an add-in's text in its table of strings, so VLOOKUP and COUNTIF miss it."""
    book.write("A1", JOBS)
    fit = "LINFIT(B1:B5;A1:A5)"
    book.enter_array("D1:E3", f"={fit}")
    book.enter_array("D5:E7", f'=LET(t;{fit};IF(ISTEXT(t);t&"";t))')
    book.enter("G1", '=VLOOKUP("Hours";D1:E3;2;0)')
    book.enter("G2", '=VLOOKUP("Hours";D5:E7;2;0)')
    book.enter("G3", '=COUNTIF(D5:D7;"Hours")')
    book.enter("G4", '=INDEX(E1:E3;MATCH("Hours";D1:D3&"";0))')
    book.enter("G5", f'=INDEX({fit};MATCH("Hours";INDEX({fit};0;1);0);2)')
    book.enter("G6", '=EXACT(D3;"Hours")')
    assert book.value("G1") in (NA, close(80))
    assert book.read("G2:G6") == [[close(80)], [1], [close(80)], [close(80)], [1]]


@pytest.fixture
def quotes(book):
    book.write("A1", JOBS)
    book.enter("D1", "=LINPREDICT(B1:B5;A1:A5;10;;{1|1|1|1})")
    book.enter_array("D3:K5", "=LINFIT(B1:B5;A1:A5)")
    return book


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_saved_workbook_opens_and_recalculates(calc, quotes, tmp_path, suffix):
    with calc.open(quotes.save(tmp_path / f"saved.{suffix}")) as reopened:
        reopened.write("B2", [[115], [205], [385], [655]])  # 25 + 90 × Hours
        reopened.recalculate()
        assert reopened.value("D1") == close(925)
        assert reopened.read("D5:E5") == [["Hours", close(90)]]


def test_a_saved_xlsx_has_the_bare_names(quotes, tmp_path):
    with zipfile.ZipFile(quotes.save(tmp_path / "saved.xlsx")) as saved:
        sheet = saved.read("xl/worksheets/sheet1.xml").decode()
    assert re.findall(r"<f [^>]*>([^(]*)", sheet) == ["LINPREDICT", "LINFIT"]


def test_convert_to_xlsx_stores_the_results_of_bare_formulas(new_profile, tmp_path):
    source = openpyxl.Workbook()
    for row in JOBS:
        source.active.append(row)
    source.active.append([10, "=LINPREDICT(B1:B5,A1:A5,A6)"])
    source.active.append([4.5, "=LINPREDICT($B$1:$B$5,$A$1:$A$5,A7)"])
    source.save(tmp_path / "bare.xlsx")
    converted = new_profile().with_extension().convert(tmp_path / "bare.xlsx", "xlsx", tmp_path / "converted")
    stored = openpyxl.load_workbook(converted, data_only=True).active
    assert [stored["B6"].value, stored["B7"].value] == close([825, 385])


def workers_of(calc):
    """The live workers that this LibreOffice started: the driver gives it a process group of its own."""
    workers = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            ours = os.getpgid(int(process.name)) == calc.process.pid
            if ours and b"libreoffice.worker" in (process / "cmdline").read_bytes():
                workers.append(int(process.name))
        except (ProcessLookupError, FileNotFoundError):
            continue
    return workers


def wait_until_gone(calc):
    for _ in range(600):
        if not workers_of(calc):
            return
        time.sleep(0.05)
    pytest.fail("The worker is still running.")


def test_the_worker_starts_on_first_use_is_replaced_when_killed_and_ends_with_libreoffice(new_profile):
    with driver.Calc(new_profile().with_extension()) as calc, calc.open() as book:
        book.write("A1", JOBS)
        assert workers_of(calc) == []
        book.enter("D1", "=LINPREDICT(B1:B5;A1:A5;C1)")
        book.write("C1", [[10]])
        assert book.value("D1") == close(825)
        [first] = workers_of(calc)
        os.kill(first, signal.SIGKILL)
        wait_until_gone(calc)
        book.write("C1", [[3]])
        assert book.value("D1") == close(265)
        assert len(workers_of(calc)) == 1
    wait_until_gone(calc)


def test_a_python_that_cannot_start_gives_a_reason_until_it_is_back(new_profile, tmp_path):
    launcher = tmp_path / "python"
    profile = new_profile().with_extension(command=[str(launcher), *package.WORKER_COMMAND[1:]])
    with driver.Calc(profile) as calc, calc.open() as book:
        book.write("A1", JOBS)
        book.enter_array("D1:E1", "=LINPREDICT(B1:B5;A1:A5;10)")
        [[error, reason]] = book.read("D1:E1")
        assert error == VALUE
        assert f"Python did not start from {launcher}" in reason
        launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        launcher.chmod(0o755)
        time.sleep(2 * SAME_RECALCULATION_SECONDS)
        book.recalculate()
        assert book.value("D1") == close(825)


def test_a_row_is_left_out_for_its_formula_and_a_message_names_the_cell(book):
    book.write("C11", [*JOBS, [3, 0]])
    book.enter("D16", "=ROUND(MAX(D12:D15)*1.1;0)")
    book.enter("H1", '=LINSTAT(D11:D16;C11:C16;"slope")')
    book.enter_array("H2:I2", '=LINFIT("Cost";C11:D15)')
    assert book.value("H1") == close(80)
    book.write("D13", [["TBC"]])
    assert book.value("I2").startswith("Cost in D13 holds")


def test_labels_beside_the_ranges_and_formulas_behind_a_calculated_one_are_read(book):
    book.write("A1", [["Job A", 3, 1], ["Job B", 5, 2], ["Job C", 7, 3], ["Job D", 9, 4], ["Total", 8, 2]])
    book.enter("E1", "=RSQUARED(B1:B5;C1:C5)")
    assert book.value("E1") == VALUE
    book.write("A5", [["Job E"]])
    book.enter("E2", '=LINSTAT(B1:B5;C1:C5;"n")')
    assert book.value("E2") == 5
    book.enter("B5", "=MAX(B1:B4)-1")
    book.enter_array("E3", '=LINSTAT(2*B1:B5;2*C1:C5;"slope")')
    assert book.value("E3") == close(2)


def test_a_typed_case_may_follow_a_lag(book):
    book.write("A1", [["Hours", "Cost"], [1, 12], [2, 14], [3, 16], [4, 18], [5, 20]])
    book.enter_array("E1", '=SUM(LINPREDICT(B1:B6;A1:A6;{"Hours"|9};"terms=lag(Hours); show=Prediction"))')
    assert book.value("E1") == close(22)
