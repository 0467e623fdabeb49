"""Which rows of two ranges belong together, when only one of them may include its heading."""

from typing import NamedTuple

from xl_linreg.errors import REF, InputError
from xl_linreg.inputs.layout.heading_cells import VALUES, data_like, heads_numbers, is_words
from xl_linreg.inputs.layout.headings import Top
from xl_linreg.inputs.layout.number_headings import is_unlike_column
from xl_linreg.inputs.ranges import Rows, filled_height
from xl_linreg.inputs.values.cells import kind_of, label
from xl_linreg.wording import counted


class Placed(NamedTuple):
    """A range, with the place of its headings and of its first data row."""

    rows: Rows
    heading_row: int | None
    top: int
    filled: int


def place(rows: Rows, top: Top) -> Placed:
    return Placed(rows, top.heading_row, top.height, filled_height(rows))


def place_beside(y: Placed, rows: Rows, names: tuple[str, str], line: str, settled: bool) -> Placed:
    """Line a range up with y: row for row, or one row apart where only one of them has a heading.

    `names` are y's and the range's. `settled` says that the range is known to start where y does.
    """
    beside = Placed(rows, y.heading_row, y.top, filled_height(rows))
    if settled:
        found = beside if _fits(y, beside, y.top) else None
    elif y.heading_row is None:
        found = _beside_bare_y(y, beside, names, line)
    else:
        found = _beside_headed_y(y, beside, y.heading_row, names, line) if y.heading_row < len(rows) else None
    if found is None:
        lengths = min(len(y.rows), y.filled or 1), min(len(rows), beside.filled or 1)
        raise different_lengths(names[0], lengths[0], names[1], lengths[1], line)
    return found


def _fits(y: Placed, other: Placed, top: int) -> bool:
    """With its data starting at `top`, each range has a row for every filled row of the other."""
    room = min(len(other.rows) - top, len(y.rows) - y.top)
    return top <= len(other.rows) and max(other.filled - top, y.filled - y.top) <= room


def _beside_bare_y(y: Placed, other: Placed, names: tuple[str, str], line: str) -> Placed | None:
    rows, extra = other.rows, len(other.rows) - len(y.rows)
    has_heading = any(map(is_words, rows[0])) and (heads_numbers(rows, 0) or not data_like(rows, 0))
    if extra == 1 and not has_heading:
        has_heading = all(kind_of(cell) in VALUES and is_unlike_column(rows, 0, at) for at, cell in enumerate(rows[0]))
    if has_heading and _fits(y, other, 1) and (extra == 1 or not _fits(y, other, 0) or other.filled == y.filled + 1):
        if _fits(y, other, 0) and extra == 0:
            raise misaligned(names[1], names[0], line)
        return other._replace(heading_row=0, top=1)
    return other if _fits(y, other, 0) else None


def _beside_headed_y(y: Placed, other: Placed, row: int, names: tuple[str, str], line: str) -> Placed | None:
    rows, extra = other.rows, len(other.rows) - len(y.rows)
    if not heads_numbers(rows, row):
        suspects = data_like(rows, row)
        ordinary = [at for at in suspects if not is_unlike_column(rows, row, at)]
        if row == 0 and _fits(y, other, 0):
            if not _fits(y, other, y.top) or (extra == -y.top and (other.filled < y.filled or ordinary)):
                return other._replace(heading_row=None, top=0)
            if suspects and (extra or other.filled != y.filled):
                raise misaligned(*names, line)
        # B1:B13 beside A2:A14 is as long, and only its first cell shows that it has no heading.
        last = rows[other.filled - 1]
        is_data = (kind_of(rows[row][at]) in VALUES or "total" in label(last[at]).lower() for at in ordinary)
        if row == 0 and _fits(y, other, y.top) and any(is_data):
            raise misaligned(*names, line)
    return other if _fits(y, other, y.top) else None


def misaligned(headed: str, bare: str, line: str) -> InputError:
    return InputError(
        f"{headed} starts with a heading and {bare} does not, so they may be one {line} out of step.",
        f'Start both ranges at the headings, or both at the first {line} of data. If they do, add "headings=1".',
        REF,
    )


def different_lengths(first: str, first_length: int, second: str, second_length: int, line: str) -> InputError:
    return InputError(
        f"{first} has {counted(first_length, line)} but {second} has {second_length:,}.",
        f"Select the same {line}s in both, with the headings in both or in neither.",
        REF,
    )
