"""Constructed files in the shapes that people export. Each holds the repair jobs, so each must give their line."""

from datetime import date
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.table import Table
from pytest import approx

from tests.workbooks.books import JOBS, SLOPE, jobs_book, saved
from tests.workbooks.data_file import formats
from xl_linreg import InputError
from xl_linreg.workbooks.data_file import read_data_file
from xl_linreg.workbooks.report.analysis import analyse, printed_tables, tidy_file

PLAIN = "".join(f"{hours},{cost}\n" for hours, cost in JOBS)
OTHER = "Region,Staff,Vans,Depots\nNorth,4,2,1\nSouth,6,3,1\nWest,3,1,2\n"


def tidied(path, y="Cost", options=None):
    return tidy_file(read_data_file(path, y), y, options)


def written(folder, text, name="data.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def slope(tidy, term="Hours"):
    assert len(analyse(tidy).facts.used) == 12
    return {row[0]: row[1] for row in printed_tables(tidy)["Fit"]}[term]


@pytest.mark.parametrize("write", [formats.xlsb, formats.ods])
def test_xlsb_and_ods(write, tmp_path):
    assert slope(tidied(write(tmp_path / "jobs", [["Jobs"], [], *JOBS]))) == approx(SLOPE)


def test_xls():
    """LibreOffice saved jobs.xls from the repair jobs, with a column of dates."""
    tidy = tidied(Path(__file__).with_name("jobs.xls"), options="terms=Hours")
    assert slope(tidy) == approx(SLOPE) and tidy.table.rows[0] == [1, 119.75, date(2026, 1, 5)]


def test_text_under_the_name_xls(tmp_path):
    assert slope(tidied(written(tmp_path, PLAIN.replace(",", "\t"), "jobs.xls"))) == approx(SLOPE)


@pytest.mark.parametrize("write", [formats.xlsb, formats.ods])
def test_a_stray_cell_in_a_far_corner_is_refused(write, tmp_path):
    with pytest.raises(InputError, match="stray cell"):
        tidied(write(tmp_path / "jobs", {0: JOBS[0], 1: JOBS[1], 999_999: [*[None] * 200, "x"]}))


@pytest.mark.parametrize("lines", [30, 3000])
def test_a_heading_far_down_and_messages_that_count_from_the_top(lines, tmp_path):
    preamble = "# Logged by the depot's system, in local time, version 4\n" * lines
    assert slope(tidied(written(tmp_path, preamble + PLAIN.replace(",", ";")))) == approx(SLOPE)
    with pytest.raises(InputError, match=f"Cost in B{lines + 6} "):
        tidied(written(tmp_path, preamble + PLAIN.replace("400.0", "TBC")))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (f"{OTHER}\n{PLAIN}", "6 to 18"),
        (f"{PLAIN}\nStaff\n{OTHER}", "1 to 13"),
        (f"{OTHER}\nJobs\n{PLAIN}\n\nType,Cost\nBoiler,480\nCooling,530\n", "7 to 19"),
    ],
)
def test_one_of_several_stacked_tables_is_taken_and_that_is_said(text, rows, tmp_path):
    tidy = tidied(written(tmp_path, text))
    assert slope(tidy) == approx(SLOPE) and f"rows {rows} of the file" in tidy.remarks[0]


def test_two_tables_with_the_same_headings_may_be_one(tmp_path):
    with pytest.raises(InputError, match="row 15"):
        tidied(written(tmp_path, f"{PLAIN}\n{PLAIN}"))


def test_a_tables_declared_totals_row_is_left_out_though_it_adds_nothing_up(tmp_path):
    book = jobs_book({"A14": 12, "B14": 815})
    book.active.add_table(Table(displayName="Jobs", ref="A1:B14", totalsRowCount=1))
    tidy = tidied(saved(book, tmp_path))
    assert slope(tidy) == approx(SLOPE) and "row 14 of the file" in tidy.remarks[0]


def test_a_last_row_with_no_numbers_is_data_with_gaps_and_a_footer_is_not(tmp_path):
    lines = [f"J{n},Boiler,North,{hours},{cost}" for n, (hours, cost) in enumerate(JOBS[1:])]
    text = "\n".join(["Job,Type,Region,Hours,Cost", *lines, "J12,Cooling,South,,", "Exported by the ledger"])
    analysis = analyse(tidied(written(tmp_path, text), options="terms=Hours"))
    assert analysis.rows[-1][0] == "J12" and "row 15 of the file" in analysis.remarks[-1]


def test_a_statistics_office_workbook_with_a_readme_sheet_and_dots_for_gaps(tmp_path):
    book = openpyxl.Workbook()
    preamble = [["Graph observations"], [], ["Hours", "Hours worked"], ["Cost", "Cost of the job"], []]
    for row in preamble:
        book.active.append(row)
    data = book.create_sheet("Monthly")
    for row in [*preamble, ["observation_date", *JOBS[0]], [date(2025, 12, 1), 3, "."]]:
        data.append(row)
    for month, job in enumerate(JOBS[1:], 1):
        data.append([date(2026, month, 1), *job])
    assert slope(tidied(saved(book, tmp_path), options="terms=Hours")) == approx(SLOPE)


def test_a_development_bank_file_with_years_for_headings(tmp_path):
    lines = ['\ufeff"Data Source","Indicators",', "", '"Last Updated Date","2026-06-28",', ""]
    lines.append('"Country Name","Country Code","Indicator Name","1960","2022","2023",')
    lines += [f'"Land {n}","L{n}X","Spending","","{hours}","{cost}",' for n, (hours, cost) in enumerate(JOBS[1:])]
    lines.append('"Not classified","INX","Spending","","..","..",')
    assert slope(tidied(written(tmp_path, "\n".join(lines)), "2023"), "2022") == approx(SLOPE)


def test_a_survey_file_with_question_texts_under_the_names(tmp_path):
    lines = ["ResponseId,Q1,Q2,Q3", 'Response ID,"How many hours,\nroughly?",What did it cost?,Anything else?']
    lines.append(",".join(f'"{{""ImportId"":""{name}""}}"' for name in ("_recordId", "QID1", "QID2", "QID3")))
    lines += [f"R_{n}kq,{hours},{cost},{f'Remark {n}' if n % 3 else ''}" for n, (hours, cost) in enumerate(JOBS[1:])]
    assert slope(tidied(written(tmp_path, "\n".join(lines)), "Q2"), "Q1") == approx(SLOPE)


@pytest.mark.parametrize("spelling", ["%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y"])
def test_text_dates_become_real_ones(spelling, tmp_path):
    days = [date(2026, 1, 31), date(2026, 5, 1), date(2026, 12, 2)]
    text = "Day;Cost\n" + "".join(f"{day:{spelling}};{cost}\n" for day, cost in zip(days, (3, 5, 4)))
    assert [row[0].date() for row in tidied(written(tmp_path, text)).table.rows] == days


@pytest.mark.parametrize("cells", [["1.200", "2.350"], ["007", "12"], ["12E3", "4"], ["1234567890123456", "4"]])
def test_numbers_that_could_be_read_another_way_stay_text_for_the_fit_to_judge(cells, tmp_path):
    rows = read_data_file(written(tmp_path, f"Code,Cost\n{cells[0]},1.5\n{cells[1]},-2\n"), "Cost").rows
    assert rows[1:] == [[cells[0], 1.5], [cells[1], -2]]
