"""What `calc` prints of a workbook's results: each in full, then the headline figures once more, in view."""

import sys
from typing import NamedTuple

from xl_linreg.a1.addresses import Area
from xl_linreg.cli.display import table_lines
from xl_linreg.errors import NA, CellError
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.formulas.values import CellValue
from xl_linreg.workbooks.reading.book import CellFormula

_LINES_ON_A_SCREEN = 24
_MOST_HEADLINES = 10
_MOST_REASONS = 5
_MOST_ROWS_IN_A_TERMINAL, _FIRST_ROWS, _LAST_ROWS = 100, 20, 5
_LONGEST_LABEL = 40
_ANSWERING = {"LINPREDICT", "LINSOLVE"}


class _Headline(NamedTuple):
    cell: Area
    function: str
    value: CellValue
    is_answer: bool
    """Whether it is a prediction or a solution, and not a statistic."""


def print_results(calculation: Calculation) -> int:
    """Print each result under its formula. Gives the number of lines printed."""
    count = 0
    for formula in calculation.ours:
        if result := calculation.results.get(formula):
            notes = [reason for reason in calculation.failures(formula) if reason not in result.grid[0]]
            if not notes and any(NA in row for row in result.grid):
                notes = _reasons_for_gaps(calculation, formula)
            grid = result.grid
            if len(grid) > _MOST_ROWS_IN_A_TERMINAL and sys.stdout.isatty():
                hidden = len(grid) - _FIRST_ROWS - _LAST_ROWS
                notes.append(f"{hidden:,} rows are not shown. For all of them, add -o OUT, or > results.txt")
                grid = [*grid[:_FIRST_ROWS], ["..."] * len(grid[0]), *grid[-_LAST_ROWS:]]
            lines = table_lines(f"{formula.cell}  ={formula.text}", grid, notes)
            print("\n".join(lines), end="\n\n")
            count += len(lines) + 1
    return count


def _reasons_for_gaps(calculation: Calculation, formula: CellFormula) -> list[str]:
    """A bare LINPREDICT has no room to say why a case is #N/A."""
    if "LINPREDICT" not in _functions(calculation, formula):
        return []
    calls = [call for call in calculation.calls_of(formula).values() if call.function == "LINPREDICT"]
    reasons = dict.fromkeys(note for call in calls for note in calculation.our_caller.notes_on_gaps(call))
    return list(reasons)[:_MOST_REASONS]


def print_headlines(calculation: Calculation, lines_printed: int) -> None:
    """Repeat what may have scrolled away: the errors, and the single predictions or else the single statistics."""
    if lines_printed <= _LINES_ON_A_SCREEN:
        return
    found = [headline for formula in calculation.results if (headline := _headline(calculation, formula))]
    found.sort(key=lambda each: (list(calculation.book.sheets).index(each.cell.sheet), each.cell))
    errors = [each for each in found if isinstance(each.value, CellError)]
    figures = [each for each in found if not isinstance(each.value, CellError)]
    if headlines := errors + ([each for each in figures if each.is_answer] or figures):
        rows = [
            [str(each.cell), _label(calculation, each.cell) or each.function, each.value]
            for each in headlines[:_MOST_HEADLINES]
        ]
        more = len(headlines) - len(rows)
        print("\n".join(table_lines("In short:", rows, [f"and {more:,} more above"] if more else [])), end="\n\n")


def _headline(calculation: Calculation, formula: CellFormula) -> _Headline | None:
    """None unless the result is one figure, perhaps with its bounds and a note, or one case under a heading."""
    if not (functions := _functions(calculation, formula)):
        return None
    grid, cell = calculation.results[formula].grid, formula.cell
    is_answer = not _ANSWERING.isdisjoint(functions)
    if is_answer and len(grid) == 2 and isinstance(grid[0][0], str):
        grid, cell = grid[1:], cell.part(1, 0)
    if len(grid) > 1 or isinstance(grid[0][0], str) or not (len(grid[0]) == 1 or isinstance(grid[0][-1], str)):
        return None
    return _Headline(cell, min(functions), grid[0][0], is_answer)


def _functions(calculation: Calculation, formula: CellFormula) -> set[str]:
    named = calculation.book.our_functions.named
    return {name for call in calculation.results[formula].replies if (name := named(call.owner, call.name))}


def _label(calculation: Calculation, cell: Area) -> str:
    """The sheet's own name for a figure: the short text to its left, or else above it."""
    for beside in (cell.part(0, -1), cell.part(-1, 0)):
        text = calculation.grid(cell.sheet, beside.ref)[0][0] if beside.is_on_sheet else None
        if isinstance(text, str) and 0 < len(text) <= _LONGEST_LABEL:
            return text
    return ""
