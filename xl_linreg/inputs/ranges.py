"""Ranges of cells, and the quick way from their rows to columns of numbers."""

import marshal
import math
import struct
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.values.cells import NUMBER_TYPES, as_float, is_blank, label
from xl_linreg.model.arrays import Floats, Ints, row_blocks
from xl_linreg.places import Place, name_rows
from xl_linreg.wording import short

Rows = Sequence[Sequence[Any]]
_CELLS_AT_ONCE = 8192
_SEQUENCES = (tuple, list, np.ndarray)


class Column(NamedTuple):
    """Numbers in an array; every other cell once in `others`, so that a rule is applied once per distinct cell."""

    numbers: Floats
    """NaN where the cell is not a number."""
    codes: Ints | None = None
    """Each cell's place in `others`, or −1 for a number or an empty cell."""
    others: Sequence[object] = ()
    dates: bool = False
    """The numbers are known to be serial days."""
    categorical: bool = False
    """The column is known to hold categories, whatever they look like."""
    extremes: tuple[float, float] | None = None
    """The lowest and highest of `numbers`, where reading them found these anyway."""

    @property
    def is_empty(self) -> bool:
        if not np.isnan(self.numbers[:1]).all():  # most columns are settled by their first cell
            return False
        return all(map(is_blank, self.others)) and bool(np.isnan(self.numbers).all())

    def cell(self, row: int) -> object:
        if self.codes is not None and self.codes[row] >= 0:
            return self.others[self.codes[row]]
        return None if math.isnan(self.numbers[row]) else float(self.numbers[row])


@dataclass(frozen=True)
class Block:
    """The data rows of one argument."""

    columns: list[Column]
    height: int
    headings: list[str]
    """Empty where the argument has no heading row."""
    top: int
    """How many rows of the argument lie above the data."""
    matrix: Floats | None = None
    """All of the columns, where each cell is a finite number."""
    row_labels: tuple[Column, ...] = ()
    """Names of the rows that are no predictor, but may mark a total."""


class Source(NamedTuple):
    """A column, with what a message needs in order to point at one of its cells."""

    name: str
    column: Column
    top: int
    line: str = "row"
    complete: bool = False
    """Every cell is known to be a finite number."""
    argument: str = ""
    at: int = 0
    """Which parameter of the function holds the column, and where."""

    def place(self, row: int) -> Place:
        return Place(self.argument, self.top + int(row), self.at, self.line, self.name)

    def name_rows(self, rows: Ints | Sequence[int], most: int = 5) -> str:
        return name_rows(self.argument, [self.top + int(row) for row in rows[:most]], self.line, most, len(rows))


@dataclass(frozen=True)
class KeyedRange:
    """An argument whose host vouches that one key always stands for the same cells, so that a fit can be used again."""

    key: Hashable
    decode: Callable[[], object]

    @cached_property
    def cells(self) -> object:
        return self.decode()


def as_rows(argument: object, name: str) -> Rows:
    """One cell, one row of cells or several rows, as a rectangle."""
    if isinstance(argument, KeyedRange):
        argument = argument.cells
    if not isinstance(argument, _SEQUENCES) or (isinstance(argument, np.ndarray) and not argument.ndim):
        return ((argument,),)
    rows: Any = argument if len(argument) and isinstance(argument[0], _SEQUENCES) else (argument,)
    if isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.size:
        return rows if rows.dtype == np.float64 else rows.tolist()  # type: ignore[return-value]
    try:
        widths = set(map(len, rows))
    except TypeError:
        widths = set()
    if len(widths) != 1:
        raise InputError(f"The rows of {name} differ in length.", "Give it as one rectangular range.")
    return rows if widths != {0} else ((None,),)


def transposed(rows: Rows) -> Rows:
    return rows.T if isinstance(rows, np.ndarray) else list(zip(*rows))


def filled_height(rows: Rows) -> int:
    """The number of rows down to the last that holds anything."""
    if isinstance(rows, np.ndarray) and np.isnan(rows[-1]).all():
        return int(np.flatnonzero(~np.isnan(rows).all(axis=1)).max(initial=-1)) + 1
    if type(rows[-1][0]) is float and rows[-1][0] == rows[-1][0]:
        return len(rows)
    height, blank = len(rows), None
    while height:
        row = rows[height - 1]
        if not isinstance(blank, tuple | list) or row != blank:
            if not all(map(is_blank, row)):
                break
            blank = row
        height -= 1
    return height


def to_block(rows: Rows, top: int, height: int, heading_row: int | None) -> Block:
    headings = [] if heading_row is None else [label(cell) for cell in rows[heading_row]]
    width = len(rows[0])
    data = rows[top : top + height] if top or height < len(rows) else rows
    if isinstance(data, np.ndarray):
        return number_block(data, headings, top)
    matrix = np.empty((height, width), order="F")  # all that follows goes down one column at a time
    gaps: list[int] = []
    for part in row_blocks(height, 1 + _CELLS_AT_ONCE // width):
        if gaps or not _copy_floats(data[part], matrix[part]):
            found = _sift(chain.from_iterable(data[part]), matrix[part])
            if found is None:
                return Block([to_column(list(map(itemgetter(at), data))) for at in range(width)], height, headings, top)
            gaps += [gap + part.start * width for gap in found]
    block = number_block(matrix, headings, top)
    if not gaps:
        return block
    others = defaultdict[int, dict[int, object]](dict)
    for gap in gaps:
        row, at = divmod(gap, width)
        if (cell := data[row][at]) is not None:
            others[at][row] = cell
    for at, cells in others.items():
        block.columns[at] = _with_others(block.columns[at].numbers, np.array(list(cells)), list(cells.values()))
    return block


def number_block(matrix: Floats, headings: list[str], top: int) -> Block:
    extremes = list(zip(_down_columns(np.minimum, matrix, math.inf), _down_columns(np.maximum, matrix, -math.inf)))
    complete = all(-math.inf < lowest and highest < math.inf for lowest, highest in extremes)
    columns = [Column(matrix[:, at], extremes=each) for at, each in enumerate(extremes)]
    return Block(columns, len(matrix), headings, top, matrix if complete else None)


def _down_columns(extreme: np.ufunc, matrix: Floats, initial: float) -> Any:
    """numpy is slow to reduce many short rows, so a long matrix is first reduced 256 rows at a time."""
    if matrix.size > 10_000 and not matrix.flags.f_contiguous and (whole := len(matrix) // 256):
        matrix = np.vstack([extreme.reduce(matrix[: 256 * whole].reshape(whole, 256, -1)), matrix[256 * whole :]])
    return extreme.reduce(matrix, initial=initial).tolist()


def to_column(cells: Sequence[object]) -> Column:
    numbers = np.empty(len(cells))
    gaps = (
        [] if cells and isinstance(cells[-1], float) and _copy_floats([cells], numbers[None]) else _sift(cells, numbers)
    )
    if gaps is None:
        return _with_others(np.full(len(cells), np.nan), slice(None), cells)
    return _with_others(numbers, np.array(gaps), [cells[gap] for gap in gaps]) if gaps else Column(numbers)


def _copy_floats(rows: Any, numbers: Floats) -> bool:
    """Fill `numbers`, if every cell is a float. numpy's own conversion would take TRUE and "7" for numbers.

    marshal checks and packs in one pass: five bytes start a sequence, and a float is "g" and its eight bytes.
    That takes a third less time than `_sift` on 100,000 rows of 10 columns.
    """
    try:
        packed = marshal.dumps(rows, 2)
    except ValueError:
        return False
    height, width = numbers.shape
    strides = (5 + 9 * width, 9)
    if len(packed) != 5 + height * strides[0]:
        return False
    numbers[:] = np.ndarray(numbers.shape, "<f8", packed, 11, strides)
    return np.ndarray(numbers.shape, np.uint8, packed, 10, strides).tobytes() == b"g" * numbers.size


def _sift(cells: Iterable[Any], numbers: Floats) -> list[int] | None:
    """Fill `numbers` with the floats, and list the places of other cells. None if those are too many to be quick."""
    floats: list[float] = []
    gaps: list[int] = []
    checked = map(float.conjugate, cells)  # gives a float back, refuses all else, and can then be resumed
    while len(gaps) < 32 + len(floats) // 12:
        try:
            floats.extend(checked)
        except TypeError:
            gaps.append(len(floats))
            floats.append(math.nan)
        else:
            numbers[:] = np.frombuffer(struct.Struct(f"{len(floats)}d").pack(*floats)).reshape(numbers.shape)
            return gaps
    return None


def _with_others(numbers: Floats, rows: Ints | slice, cells: Sequence[Any]) -> Column:
    """Fill in the cells at `rows`, which may be of any type."""
    types = set(map(type, cells))
    if numeric := {each for each in types if issubclass(each, NUMBER_TYPES) and each is not bool}:
        # Set apart first, because as keys 1 and TRUE are the same.
        is_number = np.fromiter(map(numeric.__contains__, map(type, cells)), bool, len(cells))
        objects, places = np.fromiter(cells, object, len(cells)), np.arange(len(numbers))[rows]
        try:
            numbers[places[is_number]] = objects[is_number]
        except (OverflowError, ValueError):
            numbers[places[is_number]] = [as_float(cell) for cell in objects[is_number]]
        rows, cells = places[~is_number], objects[~is_number].tolist()
    if types - numeric <= {type(None)}:
        return Column(numbers)
    places_by_cell: dict[object, int] = defaultdict(count().__next__)
    codes = np.full(len(numbers), -1)
    try:
        codes[rows] = np.fromiter(map(places_by_cell.__getitem__, cells), np.intp, len(cells))
    except TypeError:
        odd = next(cell for cell in cells if type(cell).__hash__ is None or isinstance(cell, tuple))
        raise InputError(f"A cell holds {short(repr(odd))}.", "Give each cell one number, text or date.") from None
    return Column(numbers, codes, list(places_by_cell))
