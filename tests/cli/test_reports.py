import re
import sys
from pathlib import Path

import pytest
from pytest import approx

from tests.workbooks.books import SLOPE, jobs_book, parts, saved
from tests.workbooks.generated import assert_sound, beside, sheets, text_of
from tests.workbooks.report.exports import GERMAN, jobs, with_totals
from xl_linreg.cli import main, reports
from xl_linreg.functions import FUNCTIONS


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in an empty folder, with no add-in. Gives 0 or its message, and what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("APPDATA", raising=False)
    monkeypatch.setenv("COLUMNS", "160")  # as in a pipe, whatever terminal the tests run in

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["xl-linreg", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr()

    return command


def test_template_alone_lists_them_and_writes_nothing(run, tmp_path):
    code, printed = run("template")
    assert code == 0 and all(name in printed.out for name in ("repair_company", "advertising", "forecast"))
    assert not list(tmp_path.iterdir())


def test_template_overwrites_only_a_file_that_is_named(run):
    existing = Path("repair_company.xlsx")
    existing.write_text("mine")
    assert "already exists" in run("template", "Repair company")[0]
    assert existing.read_text() == "mine"
    assert run("template", "Repair company", "-o", existing.name)[0] == 0
    code, printed = run("calc", existing.name)
    assert code == 0 and "453.87" in printed.out and len(printed.out.splitlines()) < 80


def test_a_mistyped_template_or_file_name(run):
    assert 'Did you mean "forecast"' in run("template", "forcast")[0]
    assert "ends in .xlsx" in run("template", "forecast", "-o", "forecast.csv")[0]


def test_report_with_no_output_prints_the_fit_and_names_the_files_rows(run, tmp_path):
    Path("jobs.csv").write_bytes((GERMAN + "3;\r\n").encode())
    code, printed = run("report", "jobs.csv", "--y", "Kosten in €")
    assert code == 0 and re.search(r"Stunden +98\.055", printed.out)
    assert "Findings" in printed.out and "row 16" in printed.out
    assert [path.name for path in tmp_path.iterdir()] == ["jobs.csv"]


def test_a_german_file_goes_through_report_and_share(run):
    Path("jobs.csv").write_bytes(GERMAN.encode("cp1252"))
    arguments = ["report", "jobs.csv", "--y", "Kosten in €", "-o", "report.xlsx"]
    assert "--encoding" in run(*arguments)[0]
    assert run(*arguments, "--encoding", "cp1252")[0] == 0
    assert run("share", "report.xlsx", "-o", "shared.xlsx")[0] == 0
    for book in (sheets("report.xlsx"), assert_sound(Path("shared.xlsx"))):
        assert beside(book["Coefficients"], "Stunden")[0] == approx(SLOPE, rel=1e-12)
    ours = re.compile(rf"(?:{'|'.join(FUNCTIONS)})\(".encode())
    assert [any(map(ours.search, parts(name).values())) for name in ("report.xlsx", "shared.xlsx")] == [True, False]


def test_report_refuses_to_write_over_its_input(run, tmp_path):
    before = saved(jobs_book(), tmp_path).read_bytes()
    assert "the data file itself" in run("report", "in.xlsx", "--y", "Cost", "-o", str(tmp_path / "in.xlsx"))[0]
    assert Path("in.xlsx").read_bytes() == before


def test_an_error_cell_in_a_workbook_stops_the_report(run, tmp_path):
    saved(jobs_book({"B5": "#DIV/0!"}), tmp_path)
    assert "Cost in B5 holds the error #DIV/0!" in run("report", "in.xlsx", "--y", "Cost")[0]


def test_messages_speak_of_the_command_line(run):
    jobs().to_csv("jobs.csv", index=False)
    message, _ = run("report", "jobs.csv", "--y", "Cost", "--options", "terms=Huors")
    assert message.startswith("The data has") and "known_x" not in message and 'Did you mean "Hours"' in message


def test_each_choice_is_printed_with_the_options_that_make_it(run):
    table = jobs().drop(columns="Date")
    table.assign(Job="J" + table.Job).to_csv("jobs.csv", index=False)
    for output in ([], ["-o", "out.xlsx"]):
        code, printed = run("report", "jobs.csv", "--y", "Cost", *output)
        assert code == 0 and 'Left out Job: names or free text.\nOptions: "terms=-Job".' in printed.out


def test_findings_are_printed_with_the_rows_of_the_data_sheet(run):
    table = jobs()[["Hours", "Cost"]].dropna()
    table.iloc[4, 1] = 9000
    Path("jobs.csv").write_text("Repairs\n\n\n\n" + table.to_csv(index=False, lineterminator="\n\n"))
    _, printed = run("report", "jobs.csv", "--y", "Cost", "-o", "out.xlsx")
    book = sheets("out.xlsx")
    assert book["Data"][7][1] == 9000
    for text in (printed.out, text_of(book["Findings"])):
        assert set(re.findall(r"[Rr]ow (\d+)", text)) == {"8"}


def test_a_focus_leads_the_report(run):
    Path("jobs.csv").write_text(jobs().drop(columns="Date").to_csv(index=False))
    run("report", "jobs.csv", "--y", "Cost", "--focus", "Type", "-o", "out.xlsx")
    assert beside(sheets("out.xlsx")["Summary"], "The answer")[0].startswith("Where Type is ")


def test_slow_work_logs_its_stages(run, tmp_path, monkeypatch):
    saved(jobs_book(), tmp_path)
    monkeypatch.setattr(reports, "_SECONDS_BEFORE_LOGGING", -1)
    _, printed = run("report", "in.xlsx", "--y", "Cost", "-o", "out.xlsx")
    assert "Calculating the formulas" in printed.err and printed.out == (
        "Wrote out.xlsx from in.xlsx, sheet S.\nRows used: 12. Rows left out: 0.\n"
        "For readers with no add-in, make a copy with xl-linreg share.\n"
    )


def test_writing_a_report_tells_of_lost_rows_and_totals(run):
    table = jobs()
    table.loc[:17, "Hours"] = None
    Path("jobs.csv").write_bytes(with_totals(table).encode())
    _, printed = run("report", "jobs.csv", "--y", "Cost", "--options", "terms=Hours; gaps=drop", "-o", "out.xlsx")
    assert "Rows used: 12. Rows left out: 18." in printed.out and "row 32 of the file" in printed.out
    assert re.search("Warning +Rows left out", printed.out) and " OK " not in printed.out


def test_an_unclear_decimal_mark_shows_both_options(run):
    Path("jobs.csv").write_text("Hours;Cost\n1;1,200\n2;2,300\n3;3,100\n")
    message, _ = run("report", "jobs.csv", "--y", "Cost")
    assert 0 < message.index("decimal=.") < message.index("decimal=,") < message.index('--options "')
