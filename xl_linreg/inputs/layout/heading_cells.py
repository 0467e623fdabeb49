"""What the cells near the top of a range look like: names, units or data."""

import re

from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.values.cells import Kind, category_key, kind_of

VALUES = (Kind.NUMBER, Kind.DATE)
ROWS_TO_LOOK_AT = 200
_UNIT = re.compile(r"[(\[]?(?:(?:US)?[$€£¥₹] ?['’]?0(?:00)(?:[,.]000)?|['’]000|[$€£¥₹%#°])[)\]]?|[(\[]000[)\]]")
_NEARLY_A_VALUE = re.compile(r"(?i)[<>≤≥~≈]=? ?[-$€£]?[\d.,]+ ?%?|tb[acd]|pending|unknown|missing|none|nil|nd")


def is_unit(cell: object) -> bool:
    """Such as "$000" and "%", which lower down would be a zero and a missing mark."""
    return isinstance(cell, str) and bool(_UNIT.fullmatch(cell.strip()))


def is_words(cell: object) -> bool:
    return type(cell) is not float and (kind_of(cell) is Kind.TEXT or is_unit(cell))


def is_nearly_a_value(cell: object) -> bool:
    """Such as "<0.5" and "TBC"."""
    return isinstance(cell, str) and bool(_NEARLY_A_VALUE.fullmatch(cell.strip()))


def next_kind(rows: Rows, row: int, column: int) -> Kind:
    """The kind of the first cell below this one that is not missing."""
    for below in range(row + 1, min(len(rows), row + ROWS_TO_LOOK_AT)):
        if (kind := kind_of(rows[below][column])) <= Kind.FALSE:
            return kind
    return Kind.BLANK


def heads_numbers(rows: Rows, row: int) -> bool:
    """Some cell of this row is a text with a number below it."""
    return any(next_kind(rows, row, at) in VALUES for at, cell in enumerate(rows[row]) if is_words(cell))


def data_like(rows: Rows, row: int) -> list[int]:
    """The columns in which this row holds a value, or a category that comes again below."""

    def is_data(at: int, cell: object) -> bool:
        if not is_words(cell):
            return kind_of(cell) <= Kind.TRUE or kind_of(cell) is Kind.FALSE
        below = (category_key(line[at]) for line in rows[row + 1 : row + ROWS_TO_LOOK_AT])
        return next_kind(rows, row, at) not in VALUES and not is_unit(cell) and category_key(cell) in below

    return [at for at, cell in enumerate(rows[row]) if is_data(at, cell)]
