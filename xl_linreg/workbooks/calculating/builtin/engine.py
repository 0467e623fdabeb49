"""formualizer, asked for one function at a time.

Given a whole workbook it passes omitted arguments as 0, applies many functions to an array's first cell only, and lets
IFERROR catch a function that it lacks. So references, arrays and the order of work are ours.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import formualizer

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Uncalculable
from xl_linreg.errors import CellError
from xl_linreg.workbooks.calculating.evaluator import Operand
from xl_linreg.workbooks.calculating.state import CalculationState
from xl_linreg.workbooks.formulas.spelling import literal
from xl_linreg.workbooks.formulas.values import CellGrid, CellValue, Value, as_grid, simplest
from xl_linreg.workbooks.reading.book import gather

_CODES = {"Div": "#DIV/0!", "Na": "#N/A", "Num": "#NUM!", "Ref": "#REF!", "Value": "#VALUE!", "Null": "#NULL!"}
_CODES |= {"Spill": "#SPILL!", "Calc": "#CALC!"}
_KINDS = {code: kind for kind, code in _CODES.items()}
_MOST_BLANKS_BRIDGED = 1000
"""Empty columns between two filled ones are copied with them, unless that would take more blank cells than this."""


class Engine:
    def __init__(self, state: CalculationState) -> None:
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False
        settings.date_system = "1904" if state.book.dates_from_1904 else "1900"
        self._workbook = formualizer.Workbook(
            config=formualizer.WorkbookConfig(eval_config=settings, enable_changelog=False)
        )
        self._workbook.set_temporal_egress("serial")
        # These two must not refer to `self`: the collector cannot see a cycle that passes through formualizer.
        arrays, results = self._arrays, self._results = dict[int, CellGrid](), list[Any]()
        self._workbook.register_function("ARRAY_ARGUMENT", lambda index: _to_engine(arrays[index]), max_args=1)
        self._workbook.register_function("KEEP_RESULT", results.append, max_args=1)  # so that an array need not spill
        self._state = state
        self._sheets = {name: f"Copy_{index}" for index, name in enumerate(state.book.sheets)}
        for name in ("Scratch", *self._sheets.values()):
            self._workbook.add_sheet(name)
        self._copied: dict[tuple[str, int], tuple[int, int]] = {}
        """The first and last row that the engine holds of each column."""
        self._settled_seen = 0

    def apply(self, name: str, arguments: Sequence[Operand]) -> Value:
        """None is an omitted argument."""
        spelled = ",".join(self._spell(index, argument) for index, argument in enumerate(arguments))
        self._workbook.set_formula("Scratch", 1, 1, f"=KEEP_RESULT({name}({spelled}))")
        outcome = self._workbook.evaluate_cell("Scratch", 1, 1)
        result = self._results.pop() if self._results else outcome
        if not isinstance(result, list):
            return _from_engine(name, result)
        if not (result and result[0]):
            return CellError("#CALC!")
        return simplest([[_from_engine(name, cell) for cell in row] for row in result])

    def _spell(self, index: int, argument: Operand) -> str:
        if isinstance(argument, Area):
            self._copy(argument)
            return f"{self._sheets[argument.sheet]}!{argument.ref}"
        if isinstance(argument, list | CellError):
            self._arrays[index] = as_grid(argument)
            return f"ARRAY_ARGUMENT({index})"
        return "" if argument is None else literal(as_grid(argument))

    def _copy(self, area: Area) -> None:
        """Bring the engine's copy of the cells up to date. A cell is copied once, when it is first needed."""
        state = self._state
        state.require(area)
        for settled in state.settled[self._settled_seen :]:
            for column in range(settled.left, settled.right + 1):
                if (settled.sheet, column) in self._copied:
                    self._copy_block(settled._replace(left=column, right=column))
        self._settled_seen = len(state.settled)
        # Neighbouring columns that lack the same rows go in one block: each block costs the engine a pass over a sheet.
        columns = range(area.left, area.right + 1)
        for held, neighbours in groupby(columns, lambda column: self._copied.get((area.sheet, column))):
            top, bottom = held or (area.top, area.top - 1)
            run = list(neighbours)
            self._copy_block(Area(area.sheet, area.top, run[0], top - 1, run[-1]))
            self._copy_block(Area(area.sheet, bottom + 1, run[0], area.bottom, run[-1]))
            self._copied |= {(area.sheet, column): (min(top, area.top), max(bottom, area.bottom)) for column in run}

    def _copy_block(self, area: Area) -> None:
        columns = self._state.columns[area.sheet]
        area = area._replace(bottom=min(area.bottom, self._state.last_rows[area.sheet]))
        runs: list[list[int]] = []
        for column in range(area.left, area.right + 1):
            if area.height > 0 and columns.get(column):
                if not runs or (column - runs[-1][-1] - 1) * area.height > _MOST_BLANKS_BRIDGED:
                    runs.append([])
                runs[-1].append(column)
        for run in runs:
            rows = _to_engine(gather(columns, area._replace(left=run[0], right=run[-1])))
            self._workbook.set_values_batch(self._sheets[area.sheet], area.top, run[0], rows)


def _to_engine(grid: CellGrid) -> list[list[Any]]:
    error = formualizer.LiteralValue.error
    return [
        [error(_KINDS.get(cell.code, "Name"), None) if isinstance(cell, CellError) else cell for cell in row]
        for row in grid
    ]


def _from_engine(name: str, cell: Any) -> CellValue:
    if type(cell) is int:
        return float(cell)
    if cell is None or isinstance(cell, str | bool) or (isinstance(cell, float) and cell - cell == 0):
        return cell
    if isinstance(cell, dict) and cell.get("kind") in _CODES:
        return CellError(_CODES[cell["kind"]])
    raise Uncalculable(f"uses {name} in a way that xl-linreg cannot calculate")
