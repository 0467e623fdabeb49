"""What the task pane's buttons decide and say. The scripts only read the sheet, and carry out what is returned."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from xl_linreg.a1.addresses import Area
from xl_linreg.hosts import error_advice
from xl_linreg.hosts.checks import ANALYSING, CATCHING_ERRORS, SKIPPING_TOTALS, TABLE_TO_ANALYSE, Trial, line, mismatch
from xl_linreg.hosts.error_advice import calls_ours  # the scripts ask for it too
from xl_linreg.hosts.origins import range_origin
from xl_linreg.hosts.web.cells import cells_at
from xl_linreg.inputs.values.dates import date_system
from xl_linreg.places import origins_known
from xl_linreg.presentation import selection
from xl_linreg.presentation.questions.answer import Answer
from xl_linreg.presentation.questions.catalogue import QUESTIONS
from xl_linreg.presentation.questions.form import Form
from xl_linreg.presentation.questions.sheets import steps_to_insert
from xl_linreg.presentation.selection import ExcelTable, SelectedTable, TablePlace

_TO_RECONNECT = (
    "After an upgrade, Excel can take a day to learn a new function. "
    "If the workbook was made with the add-in for Windows, run xl-linreg calc BOOK -o OUT --for web."
)

_GAP: list[tuple[float, float | str]] = [*line(4), (5.0, ""), (6.0, 13.0)]
_ERROR: list[tuple[float, float | str]] = [*line(4), (5.0, "=NA()"), (6.0, 13.0)]
_MONDAYS_AND_TUESDAYS = [(f"=DATE(2024,1,{day})", y) for day, y in ((1, 10.0), (2, 20.0), (8, 12.0), (9, 22.0))]
_MANY_ROWS = 20_000  # twice the cells at which Excel on the web is said to cap a range

TRIALS = (
    Trial("A formula calculates", "=LINPREDICT(B1:B9,A1:A9,20)", 41, line(9)),
    Trial("A result spills", "=ROWS(LINFIT(B1:B9,A1:A9))", 3, line(9)),
    Trial("A blank is not fitted as 0", '=LINSTAT(B1:B6,A1:A6,"n")', 5, _GAP),
    Trial("A 0 is fitted", '=LINSTAT(B1:B6,A1:A6,"n")', 6, [(0.0, 1.0), *line(5)]),
    Trial("A row with #N/A is left out", '=LINSTAT(B1:B6,A1:A6,"n")', 5, _ERROR),
    CATCHING_ERRORS,
    SKIPPING_TOTALS,
    Trial(
        "Dates are read in this workbook's system",
        '=LINPREDICT(B1:B4,A1:A4,"2024-01-15","terms=weekday(X1)")',
        11,
        _MONDAYS_AND_TUESDAYS,
    ),
    Trial(
        f"{_MANY_ROWS:,} rows work", f'=LINSTAT(B1:B{_MANY_ROWS},A1:A{_MANY_ROWS},"n")', _MANY_ROWS, line(_MANY_ROWS)
    ),
)


def find_table(values: str, *, block: str, selected: str, tables: list[dict[str, Any]]) -> dict[str, Any]:
    """The `place` of the table that a selection means, and the cells from which to take its columns' formats."""
    known = [
        ExcelTable(each["name"], Area.of(each["address"]), each["showHeaders"], each["showTotals"]) for each in tables
    ]
    place, samples = selection.find_table(cells_at(block, values, {}), Area.of(block), Area.of(selected), known)
    return {"place": place._asdict(), "samples": samples}


@contextmanager
def _form(values: str, *, question: str, chosen: dict[str, Any], table: dict[str, Any]) -> Iterator[Form]:
    """`table` is what scripts/table.js has read, and `values` are its cells."""
    place = TablePlace(**table["place"]).hiding(table["hidden"])
    with date_system(table["date1904"]), origins_known({"known_x": range_origin(place.address, table["facts"])}):
        cells = cells_at(place.address, values, table["totals"])
        yield Form(QUESTIONS[question], SelectedTable(place, Area.of(place.address), cells, table["formats"]), chosen)


def controls(values: str, **asked: Any) -> list[dict[str, Any]]:
    with _form(values, **asked) as form:
        return [control._asdict() for control in form.controls]


def preview(values: str, **asked: Any) -> dict[str, Any]:
    with _form(values, **asked) as form:
        return Answer(form).preview()._asdict()


def steps(values: str, *, taken: list[str], used: str | None, **asked: Any) -> list[tuple[object, ...]]:
    """For scripts/draw.js."""
    with _form(values, **asked) as form:
        return [(*step, step.need) for step in steps_to_insert(form, taken, Area.of(used) if used else None)]


def advice(error: str | None, formula: str, was_called: bool) -> str:
    """For a cell whose formula gave no reason when it was calculated again."""
    if was_called or error in (None, "#NAME?", "#SPILL!") or not calls_ours(formula):
        return error_advice.advice(error, formula, _TO_RECONNECT)
    return (
        "Excel did not pass this formula to the add-in. A range may be too large: use a Table or the rows that hold "
        "data, not whole columns. Otherwise the error comes from another part of the formula."
    )


def trials() -> dict[str, Any]:
    return {"formulas": list(map(vars, TRIALS)), "analysis": {"name": ANALYSING, "rows": TABLE_TO_ANALYSE}}


def verdict(number: int, found: object) -> str | None:
    """What is wrong with the value that Excel shows for a trial, or None."""
    return mismatch(TRIALS[number].formula, found, TRIALS[number].answer)
