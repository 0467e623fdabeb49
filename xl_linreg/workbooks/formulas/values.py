"""What a formula works on, and Excel's rules for converting and combining it."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from xl_linreg.a1.syntax import Uncalculable
from xl_linreg.errors import NA, NUM, VALUE, CellError

CellValue = float | str | bool | CellError | None
CellGrid = Sequence[Sequence[CellValue]]
Value = CellValue | CellGrid
"""A grid is a list of rows, so `type(value) is list` tells it from a cell."""

DIV0 = CellError("#DIV/0!")
SPILL = CellError("#SPILL!")
CLASSIC_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")
MAX_ARRAY_CELLS = 20_000_000
LONGEST_CELL_TEXT = 32_767
IN_TOTALS_ROW = "\ufdd0"
"""Stands for a cell of a Table's totals row inside an argument of ours, until the finished argument makes it a blank.

A blank would not last, since B2:B14/1000 makes it 0. Whatever is worked out from this mark cell by cell is the mark,
and SUM and its like pass over it as text. It is a character that Unicode sets aside for a program's own use.
"""

_PLAIN_NUMBER = re.compile(r" *[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? *")
_TYPE_ORDER = {float: 0, str: 1, bool: 2}


class FormulaError(Exception):
    """A spreadsheet error on its way out of the function or operator that met it."""

    def __init__(self, error: CellError) -> None:
        self.error = error


def as_grid(value: Value) -> CellGrid:
    return value if isinstance(value, list) else [[value]]  # type: ignore[list-item]


def first_cell(value: Value) -> CellValue:
    return as_grid(value)[0][0]


def simplest(grid: CellGrid) -> Value:
    return grid[0][0] if len(grid) == 1 and len(grid[0]) == 1 else grid


def is_same(one: CellValue, other: CellValue) -> bool:
    """Python takes TRUE for 1, and a sheet does not."""
    return type(one) is type(other) and one == other


def blanks_as_zeros(value: Value) -> CellGrid:
    """As a formula's own cells show its result."""
    return [[0.0 if cell is None else cell for cell in row] if None in row else row for row in as_grid(value)]


def without_totals(grid: CellGrid) -> CellGrid:
    return [[None if cell == IN_TOTALS_ROW else cell for cell in row] if IN_TOTALS_ROW in row else row for row in grid]


def check_size(height: int, width: int) -> None:
    if height * width > MAX_ARRAY_CELLS:
        raise Uncalculable(f"works on more than {MAX_ARRAY_CELLS:,} cells at once")


def stretched(value: Value, height: int, width: int) -> CellGrid:
    """Fit a value to a shape as array formulas do: a single row or column repeats, and what is missing is #N/A."""
    grid = as_grid(value)
    if len(grid[0]) != width:
        grid = [list(row) * width if len(row) == 1 else [*row, *[NA] * width][:width] for row in grid]
    if len(grid) != height:
        grid = list(grid) * height if len(grid) == 1 else [*grid, *[[NA] * width] * height][:height]
    return grid


def elementwise(function: Callable[..., CellValue], *values: Value) -> Value:
    """Apply a function of single cells, cell by cell where any of the values is a grid."""

    def apply(*cells: Any) -> CellValue:
        if IN_TOTALS_ROW in cells:
            return IN_TOTALS_ROW
        try:
            return function(*cells)
        except FormulaError as failure:
            return failure.error

    grids = [value for value in values if isinstance(value, list)]
    if not grids:
        return apply(*values)
    height, width = max(map(len, grids)), max(len(grid[0]) for grid in grids)
    check_size(height, width)
    return [list(map(apply, *rows)) for rows in zip(*(stretched(value, height, width) for value in values))]


def plain_number(text: str) -> float | None:
    return float(text) if _PLAIN_NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def to_number(cell: CellValue) -> float:
    if isinstance(cell, float):
        return cell
    if isinstance(cell, CellError):
        raise FormulaError(cell)
    if not isinstance(cell, str):
        return float(cell or 0)
    if (number := plain_number(cell)) is not None:
        return number
    if re.search(r"\d", cell):  # a date, or an amount of money, which Excel reads by the computer's regional settings
        raise Uncalculable(f'uses the text "{cell[:40]}" as a number')
    raise FormulaError(VALUE)


def to_text(cell: CellValue) -> str:
    if isinstance(cell, CellError):
        raise FormulaError(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, float):
        return cell or ""
    # Excel writes 15 digits, with an exponent only where they would take more than 20 characters without one.
    mantissa, exponent = f"{cell + 0.0:.14E}".split("E")
    short = f"{mantissa.rstrip('0').rstrip('.')}E{exponent}"
    return plain if len((plain := format(Decimal(short), "f")).lstrip("-")) <= 20 else short


def to_truth(cell: CellValue) -> bool:
    if cell is True or cell is False:
        return cell
    if isinstance(cell, str):
        if cell.upper() not in ("TRUE", "FALSE"):
            raise FormulaError(VALUE)
        return cell.upper() == "TRUE"
    return to_number(cell) != 0


def order_key(cell: float | str | bool) -> tuple[int, Any]:
    """Numbers come before text and text before TRUE and FALSE. Letter case does not count."""
    return _TYPE_ORDER[type(cell)], cell.lower() if isinstance(cell, str) else cell


def check_collation(*cells: CellValue) -> None:
    if IN_TOTALS_ROW in cells:
        raise Uncalculable("sorts a range that covers a Table's totals row (end the range above that row)")
    if not all(re.fullmatch("[A-Za-z0-9 ]*", cell) for cell in cells if isinstance(cell, str)):
        raise Uncalculable("puts text with accents or punctuation in order, which depends on regional settings")


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[[CellValue, CellValue], CellValue]:
    def compare(left: CellValue, right: CellValue) -> CellValue:
        if isinstance(left, CellError):
            return left
        if isinstance(right, CellError):
            return right
        if left is None:
            left = 0.0 if right is None else type(right)()
        if right is None:
            right = type(left)()
        if isinstance(left, float) and isinstance(right, float):
            if math.isclose(left, right, rel_tol=1e-14):  # Excel compares 15 digits
                left, right = float(f"{left:.14e}"), float(f"{right:.14e}")
            return test(left, right)
        if isinstance(left, str) and isinstance(right, str) and test not in (operator.eq, operator.ne):
            check_collation(left, right)
        return test(order_key(left), order_key(right))

    return compare


def _arithmetic(combine: Callable[[float, float], float]) -> Callable[[CellValue, CellValue], CellValue]:
    def calculate(left: CellValue, right: CellValue) -> CellValue:
        try:
            result = combine(to_number(left), to_number(right))
        except ZeroDivisionError:
            return DIV0
        except OverflowError:
            return NUM
        return result if isinstance(result, float) and math.isfinite(result) else NUM

    return calculate


def _power(base: float, exponent: float) -> float:
    """A negative number has odd roots, so (-8)^(1/3) is -2."""
    if base < 0 and 0 < abs(exponent) < 1 and (1 / exponent) % 2 == 1:
        return -math.pow(-base, exponent)
    return base**exponent if base or exponent else math.nan


def without_residue(result: CellValue, left: CellValue) -> CellValue:
    """When a formula's last step is a sum that all but cancels, such as 0.3 - 0.2 - 0.1, Excel shows 0."""
    cancels = isinstance(result, float) and isinstance(left, float) and abs(result) < 8 * math.ulp(left)
    return 0.0 if cancels else result


OPERATORS: dict[str, Callable[[CellValue, CellValue], CellValue]] = {
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(operator.truediv),
    "^": _arithmetic(_power),
    "&": lambda left, right: text if len(text := to_text(left) + to_text(right)) <= LONGEST_CELL_TEXT else VALUE,
    "=": _comparison(operator.eq),
    "<>": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
}
