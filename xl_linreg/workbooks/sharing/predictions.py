"""A LINPREDICT or LINSOLVE result as plain formulas, one for each of its cells.

A prediction whose model can be written as a formula stays live. Any other cell, such as an interval's bound, shows its
value only while its inputs are the ones that it was calculated for, so that it never sits stale beside new inputs.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from xl_linreg.a1.addresses import Area, column_letters, quoted
from xl_linreg.a1.syntax import Uncalculable, parse
from xl_linreg.a1.tokens import FilledDown
from xl_linreg.errors import CellError
from xl_linreg.inputs.values.cells import label
from xl_linreg.places import origins_known
from xl_linreg.workbooks.calculating.evaluator import Evaluator, shape
from xl_linreg.workbooks.calculating.our_calls import OurCall
from xl_linreg.workbooks.formulas.acceptance import LONGEST_FORMULA, excel_accepts
from xl_linreg.workbooks.formulas.spelling import literal
from xl_linreg.workbooks.formulas.values import CellGrid, CellValue, Value, as_grid, first_cell
from xl_linreg.workbooks.sharing.live_formulas import live_formulas

CASE_PARAMETERS = {"LINPREDICT": ("new_x",), "LINSOLVE": ("target", "others")}
"""The arguments that a copy's reader is likely to type over, by function."""
OUT_OF_DATE = "Needs the xl-linreg add-in for new inputs"

_OF_BOUNDS = re.compile(r"(?i)\b(?:level|interval|show|new weight)\s*=[^;=]*(?=;|$)")
_HEADINGS = {"Prediction", "Solution", "Lower", "Upper", "Note"}
Addresses = list[list[str]]
"""How a formula refers to each cell of an argument."""
Input = tuple[str, CellValue]
"""How a formula refers to an input, and the input's value."""


@dataclass(frozen=True)
class Predictions:
    formulas: list[list[str | None]]
    """Without `=`. None where the bare value will do."""
    live: int
    guarded: int


def as_formulas(
    evaluator: Evaluator, call: OurCall, addresses: Mapping[str, Addresses], settings: Sequence[Area], in_cell: bool
) -> Predictions:
    """`addresses` refers to the cells of the call's cases, by parameter. `settings` are the cells of its options."""
    height, width = shape(call.reply.grid)
    formulas: list[list[str | None]] = [[None] * width for _ in range(height)]
    if call.reply.reason:  # the call failed, and the formula around it catches the error
        return Predictions(formulas, 0, 0)
    inputs = [
        list(zip(*rows)) for name, cells in addresses.items() for rows in zip(cells, as_grid(call.argument(name)))
    ]
    along_rows = shape(call.argument("known_y"))[0] == 1 < shape(call.argument("known_y"))[1]
    records = list(zip(*call.reply.grid)) if along_rows else call.reply.grid
    offered = _offered(call, addresses, evaluator.state.book.dates_from_1904)
    cases = _cases(inputs, len(records), along_rows) if offered else [_all_of(inputs)] * len(records)
    fixed = [
        (f"{_prefix(area, evaluator.cell, in_cell)}{area.absolute_ref}", evaluator.state.cell(area))
        for area in settings
    ]
    of_the_model = [entry for entry in fixed if not _shapes_only_bounds(entry[1], call.argument("options"))]
    numeric = [any(not isinstance(cell, str) for cell in field) for field in zip(*records)]
    scale = max((abs(cell) for row in call.reply.grid for cell in row if isinstance(cell, float)), default=0.0)

    filled_down = FilledDown()

    def gives(formula: str, row: int, column: int, scale: float) -> bool:
        source, shift = filled_down.origin(formula, row, column)
        try:
            found = first_cell(replace(evaluator, shift=shift).result(parse(source)))
        except Uncalculable:
            return False
        acceptable = len(formula) <= LONGEST_FORMULA and excel_accepts(source)
        return acceptable and agree([[found]], [[call.reply.grid[row][column]]], scale)

    live = guarded = 0
    for number, record in enumerate(records):
        if number == 0 and set(record) <= _HEADINGS:
            continue
        for field, value in enumerate(record):
            row, column = (field, number) if along_rows else (number, field)
            formula = offered[row][column] if offered else None
            if formula and gives(formula := _only_while(of_the_model, formula.removeprefix("=")), row, column, scale):
                formulas[row][column] = formula
                live += 1
                continue
            otherwise = "NA()" if numeric[field] else literal([[OUT_OF_DATE]])
            formula = f"IF({_unchanged([*cases[number], *fixed])},{literal([[value]])},{otherwise})"
            if gives(formula, row, column, 0.0):
                formulas[row][column] = formula
                guarded += 1
    return Predictions(formulas, live, guarded)


def _offered(call: OurCall, addresses: Mapping[str, Addresses], date1904: bool) -> list[list[str | None]] | None:
    if call.function != "LINPREDICT":
        return None
    known_y, known_x, new_x, options, weights = [*call.keyed, None, None][:5]
    with origins_known(call.origins):
        return live_formulas(known_y, known_x, new_x, options, weights, addresses["new_x"], date1904=date1904)


def _shapes_only_bounds(setting: CellValue, options: Value) -> bool:
    """Whether a cell that the options read, such as a confidence level, leaves the predictions as they are.

    B3 in `"level="&B3` does. B3 in `"method=quantile("&B3&")"` does not, and nor does one that cannot be traced.
    """
    joiner = "=" if shape(options)[1] == 2 and "=" not in label(as_grid(options)[0][0]) else ";"
    text = ";".join(joiner.join(map(label, row)) for row in as_grid(options))
    own = label(setting)
    if "=" in own:
        return not _OF_BOUNDS.sub("", own).strip("; ")
    return own in text and own not in _OF_BOUNDS.sub("", text)


def _only_while(settings: Sequence[Input], formula: str) -> str:
    """A copy cannot refit, so a prediction must not outlive the options of its model."""
    return f"IF({_unchanged(settings)},{formula},NA())" if settings else formula


def _prefix(area: Area, caller: Area, in_cell: bool) -> str:
    return "" if in_cell and area.sheet == caller.sheet else f"{quoted(area.sheet)}!"


def addresses_of(area: Area, caller: Area, in_cell: bool) -> Addresses:
    """Rows that run beside the result are relative, so that the formulas can be sorted and filled down."""
    prefix = _prefix(area, caller, in_cell)
    dollar = "" if in_cell and (area.height > 1 or area.top == caller.top) else "$"
    columns = [f"{prefix}${column_letters(column)}{dollar}" for column in range(area.left, area.right + 1)]
    return [[f"{column}{row}" for column in columns] for row in range(area.top, area.bottom + 1)]


def _cases(inputs: list[list[Input]], count: int, along_rows: bool) -> Sequence[Sequence[Input]]:
    """The inputs behind each of `count` records: a row or column of new_x each, or else all of it."""
    columns: Sequence[Sequence[Input]] = list(zip(*inputs))
    for lines in (columns, inputs) if along_rows else (inputs, columns):
        if len(lines) == count:
            return lines
    return [_all_of(inputs)] * count


def _all_of(inputs: list[list[Input]]) -> list[Input]:
    return list(islice(chain.from_iterable(inputs), 256))  # so many are too many for AND, which leaves a bare value


def _unchanged(case: Sequence[Input]) -> str:
    def test(address: str, value: CellValue) -> str:
        if isinstance(value, CellError):
            return f"ISERROR({address})"
        if value is None:
            return f'{address}=""'
        same = f"{address}={literal([[value]])}"
        return f'AND({same},{address}<>"")' if value == 0 else same  # a blank equals 0 too

    tests = [test(*entry) for entry in case]
    return tests[0] if len(tests) == 1 else f"AND({','.join(tests)})"


def agree(found: CellGrid, wanted: CellGrid, scale: float = 0.0) -> bool:
    """Whether two results are the same to nine digits, or differ by rounding beside numbers as large as `scale`."""
    return shape(found) == shape(wanted) and all(
        math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12 * scale)
        if isinstance(one, float) and isinstance(other, float)
        else type(one) is type(other) and one == other
        for rows in zip(found, wanted)
        for one, other in zip(*rows)
    )
