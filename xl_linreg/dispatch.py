"""The cell door: what every spreadsheet host calls."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xl_linreg.errors import NA, NUM, CellError, InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.options import misplaced_options
from xl_linreg.inputs.values.dates import date_system
from xl_linreg.results.table import LONGEST_TEXT, Grid, Result, Table, Values, excel_length, truncate
from xl_linreg.wording import nearest, quoted, short

Cell = float | str | bool | CellError
CellRows = list[list[Cell]]


def call(name: str, *arguments: object, date1904: bool = False) -> CellRows:
    """Calculate a worksheet function. An argument is one cell, a sequence of rows of cells, or None if omitted.

    The result is a rectangle of cells. Bad input never raises: it gives an error, and a reason if there is room.
    `date1904` says that the workbook counts its serial days from 1904.
    """
    with date_system(date1904):
        return _cells_of(_evaluate(name, arguments), name, arguments)


def call_with_reason(name: str, *arguments: object, date1904: bool = False) -> tuple[CellRows, str | None]:
    """What `call` and `reason` give, from one calculation."""
    with date_system(date1904):
        outcome = _evaluate(name, arguments)
    return _cells_of(outcome, name, arguments), _first_error(outcome)


def _cells_of(outcome: Result | InputError, name: str, arguments: Sequence[object]) -> CellRows:
    if isinstance(outcome, InputError):
        function = FUNCTIONS.get(name.upper())
        padded = (*arguments, *[None] * len(function.parameters))[: len(function.parameters)] if function else ()
        return [
            [outcome.error, _reason(outcome)] if not function or function.shows_reason(*padded) else [outcome.error]
        ]
    if isinstance(outcome, Table):
        return _table_cells(outcome)
    if isinstance(outcome, Grid):
        return [[value if isinstance(value, str) else _cell(value) for value in row] for row in _whole_texts(outcome)]
    return [[_cell(outcome)]]


def reason(name: str, *arguments: object, date1904: bool = False) -> str | None:
    """Why `call` gives an error, also where it shows the error alone. None if the input is sound."""
    return call_with_reason(name, *arguments, date1904=date1904)[1]


def _first_error(outcome: Result | InputError) -> str | None:
    cells = (cell for row in _whole_texts(outcome) for cell in row) if isinstance(outcome, Grid) else [outcome]
    return next((str(cell) for cell in cells if isinstance(cell, InputError)), None)


def _evaluate(name: str, arguments: Sequence[object]) -> Result | InputError:
    function = FUNCTIONS.get(name.upper())
    if function is None:
        problem = f"There is no function {quoted(name)}."
        return InputError(problem, nearest(name, FUNCTIONS, problem), CellError("#NAME?"))
    if len(arguments) > len(function.parameters):
        return InputError(f"{function.name} has too many arguments.", f"Write it as {function.signature}.")
    omitted = function.parameters[len(arguments) :]
    for parameter in omitted:
        if not parameter.optional and parameter.name != "known_x":
            return InputError(f"{parameter.name} is missing.", f"Write the formula as {function.signature}.")
    outcome: Result | InputError
    try:
        outcome = function.evaluate(*arguments, *[None] * len(omitted))
    except InputError as error:
        outcome = error
    except Exception as fault:  # a host must get a cell, whatever happens
        logging.getLogger(__name__).exception("%s failed", function.name)
        return InputError(f"xl-linreg hit a fault of its own: {short(repr(fault), 120)}.", "Please report it.")
    if isinstance(outcome, Table) or _first_error(outcome) is None:
        return outcome
    places = zip(function.parameters, arguments)
    causes = (misplaced_options(parameter.name, each, function.signature) for parameter, each in places)
    return next(filter(None, causes), outcome)


def _whole_texts(grid: Grid) -> Sequence[Sequence[float | str | InputError]]:
    """A text that is too long for an array is an error there, never a part of itself."""
    if len(grid.rows) == len(grid.rows[0]) == 1:
        return grid.rows
    too_long = InputError("A text is too long for a range of results.", "Ask for it in a cell of its own.")
    return [
        [too_long if isinstance(each, str) and truncate(each) != each else each for each in row] for row in grid.rows
    ]


def _reason(error: InputError) -> str:
    """The advice matters most, so a long reason gives way in its first part."""
    fix = truncate(error.fix, LONGEST_TEXT - 80)
    return (
        str(error)
        if excel_length(str(error)) <= LONGEST_TEXT
        else f"{truncate(error.problem, LONGEST_TEXT - 1 - excel_length(fix))} {fix}"
    )


def _cell(value: float | str | InputError) -> Cell:
    if isinstance(value, str):
        return truncate(value)
    if isinstance(value, InputError):
        return value.error
    return float(value) if math.isfinite(value) else NA if math.isnan(value) else NUM


def _column_cells(values: Values, gap: Cell) -> list[Any]:
    if not isinstance(values, np.ndarray):
        return list(map(_cell, values))
    cells: list[Any] = values.tolist()
    if values.dtype.kind != "f":
        return cells if 2 * max(map(len, cells), default=0) <= LONGEST_TEXT else list(map(truncate, cells))
    if not math.isfinite(sum(cells)):
        for row in np.flatnonzero(~np.isfinite(values)).tolist():
            cells[row] = gap if math.isnan(cells[row]) else NUM
    return cells


def _table_cells(table: Table) -> CellRows:
    gap = "" if table.gaps_are_blank else NA
    rows: CellRows = list(map(list, zip(*[_column_cells(values, gap) for values in table.columns], strict=True)))
    if table.beside is not None and table.beside.blank is not None:
        for row in np.flatnonzero(table.beside.blank).tolist():
            rows[row] = [""] * len(table.columns)
    headings: list[Any] = list(map(truncate, table.headings))
    if table.footnote:
        rows.append([table.footnote, *[""] * (len(headings) - 1)])
    if table.beside is not None:
        return lay_out_beside(table, rows, headings, "")
    return rows if table.bare or table.is_total else [headings, *rows]


def lay_out_beside(table: Table, rows: list[list[Any]], headings: list[Any], empty: object) -> list[list[Any]]:
    """Lay a per-row result out like the range that it answers."""
    beside = table.beside
    assert beside is not None
    if width := beside.grid_width:
        return [[row[0] for row in rows[at : at + width]] for at in range(0, len(rows), width)]
    above = [[empty] * len(headings) for _ in range(beside.top - beside.headed)] + [headings] * beside.headed
    return list(map(list, zip(*above, *rows))) if beside.across else above + rows
