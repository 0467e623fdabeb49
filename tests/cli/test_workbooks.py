import re
import signal
import sys
from pathlib import Path

import pytest

from tests.workbooks.books import DATA, jobs_book, saved, stored
from xl_linreg.cli import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command on in.xlsx, which holds the jobs and `cells`. Gives how it ended and what it printed."""

    def command(cells, *arguments):
        saved(jobs_book(cells), tmp_path)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["xl-linreg", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr().out

    return command


def test_calc_prints_results_and_writes_nothing(run, tmp_path):
    code, out = run({"D1": f"=LINPREDICT({DATA},4.5)"}, "calc", "in.xlsx")
    assert (code, out) == (0, f"S!D1  =LINPREDICT({DATA},4.5)\n  453.87\n\n")
    assert [path.name for path in tmp_path.iterdir()] == ["in.xlsx"]


def test_calc_may_write_over_its_input_if_asked(run, tmp_path):
    run({"D1": f"=ROUND(LINPREDICT({DATA},4.5),2)"}, "calc", "in.xlsx", "-o", "in.xlsx")
    assert stored(tmp_path / "in.xlsx", "D1") == 453.87


@pytest.mark.parametrize(
    ("formula", "times"),
    [("RSQUARED({})", 1), ("LINFIT({})", 1), ("2*RSQUARED({})", 1), ("IFERROR(RSQUARED({}),0)", 0)],
)
def test_an_errors_reason_is_printed_once_unless_it_is_caught(run, formula, times):
    _, out = run({"B4": "TBC", "D1": "=" + formula.format(DATA)}, "calc", "in.xlsx")
    assert out.count('"TBC"') == times


def test_cells_that_were_not_calculated_are_listed(run):
    cells = {"D1": "=MYSTERY(1)", "E1": "=$D$1", "E2": "=$D$1", "E3": "=E2", "E5": "=E3"}
    assert run(cells, "calc", "in.xlsx")[1].splitlines()[-3:] == [
        "  S!D1 uses MYSTERY, which xl-linreg cannot calculate.",
        "  S!E1:E3 depends on S!D1, which was not calculated.",
        "  S!E5 depends on S!D1, which was not calculated.",
    ]


def test_share_says_what_is_frozen_and_what_is_live(run):
    cells = {"D1": f"=LINFIT({DATA})", "D5": f"=LINPREDICT({DATA},A2)"}
    code, out = run(cells, "share", "in.xlsx", "-o", "out.xlsx")
    frozen, live = out.split("\n\n")[1:3]
    assert code == 0
    assert frozen.startswith("Frozen") and frozen.endswith("S!D1:K3")
    assert "stay live" in live and live.endswith("S!D5")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["calc", "jobs.csv"], 'xl-linreg report "jobs.csv"'),
        (["calc", "gone.xlsx"], "Could not read gone.xlsx"),
        (["calc", "in.xlsx", "-o", "out.csv"], "ending .xlsx"),
        (["share", "in.xlsx", "-o", "out.xlsm"], "ending .xlsx"),
        (["share", "in.xlsx", "-o", "./in.xlsx"], "another name"),
    ],
)
def test_refusals(run, tmp_path, arguments, words):
    message, _ = run({}, *arguments)
    assert words in message
    assert [path.name for path in tmp_path.iterdir()] == ["in.xlsx"]


def last_block(out):
    return [line.split() for line in out.strip().split("\n\n")[-1].splitlines()]


def test_the_first_command_of_the_readme_ends_with_the_quote(run):
    _, out = run({}, "calc", str(Path(__file__).parents[2] / "templates/repair_company.xlsx"))
    assert last_block(out)[:2] == [["In", "short:"], ["Quote!B4", "Quote", "453.87"]]
    assert len(last_block(out)) < 15


def test_long_output_ends_with_errors_then_predictions_under_the_sheets_labels(run):
    cells = {"D1": "Fit", "E1": f"=RSQUARED({DATA})", "E3": "Price", "E4": f"=LINPREDICT({DATA},4.5)"}
    cells |= {"E6": f'=LINFIT({DATA},"degree=x")', "H1": f"=LINSUMMARY({DATA})", "S1": "Hours", "S2": 12}
    _, out = run(cells | {"T1": f"=LINPREDICT({DATA},S1:S2)"}, "calc", "in.xlsx")
    assert last_block(out)[1:] == [
        ["S!E6", "LINFIT", "#VALUE!"],
        ["S!T2", "Prediction", "1189.28"],
        ["S!E4", "Price", "453.87"],
    ]


def test_long_output_with_no_prediction_ends_with_its_statistics(run):
    _, out = run(
        {"D1": "Fit", "E1": f"=RSQUARED({DATA})", "H1": f"=LINSUMMARY({DATA})", "S1": f"=LINFIT({DATA})"},
        "calc",
        "in.xlsx",
    )
    assert last_block(out)[1:] == [["S!E1", "Fit", "0.99428"]]


def test_a_column_of_formulas_does_not_make_the_ending_long(run):
    _, out = run({f"D{row}": f"=LINPREDICT({DATA},{row})" for row in range(1, 31)}, "calc", "in.xlsx")
    assert len(last_block(out)) == 12 and out.endswith("and 20 more above\n\n")


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_is_spared_the_middle_of_a_long_table(run, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    _, out = run({"D1": f"=LINPREDICT({DATA},SEQUENCE(200))"}, "calc", "in.xlsx")
    assert (len(re.findall(r"\d\.\d\d\n", out)), "175 rows are not shown" in out) == (25 if terminal else 200, terminal)
    assert "19623.64" in out  # (6637 + 51577 × 200) / 526


@pytest.mark.parametrize("options", ["", ',"level=90%"', ',{"level",0.9}', ',"interval=mean"'])
def test_calc_says_once_why_a_case_has_no_prediction(run, options):
    cells = {"D1": f'=LINPREDICT({{1;2;5;6}},{{"North";"North";"South";"South"}},{{"North";"Suoth"}}{options})'}
    assert run(cells, "calc", "in.xlsx")[1].partition("\n")[2].count("Suoth") == 1


def test_a_lack_of_memory_is_one_line(run, monkeypatch):
    def no_memory(*_):
        raise MemoryError

    monkeypatch.setattr("xl_linreg.workbooks.sharing.share.Calculation", no_memory)
    assert run({}, "share", "in.xlsx", "-o", "out.xlsx")[0].startswith("There is not enough memory")


def test_a_command_that_is_told_to_stop_leaves_no_temporary_file(run, monkeypatch, tmp_path):
    monkeypatch.setattr("os.fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert run({}, "share", "in.xlsx", "-o", "out.xlsx")[0] == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["in.xlsx"]
