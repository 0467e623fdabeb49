"""Pointing at the user's cells in a message: by the sheet's own address where the host knows it, or else by counting.

A `Place` holds no address, so a model that is kept between calls can hold one. Words are made when it is printed.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from xl_linreg.a1.addresses import Area, column_letters
from xl_linreg.wording import capitalised, listing, short

_DATA = ("", "known_y", "known_x")


class Origin(NamedTuple):
    """What a host knows of an argument, besides its values."""

    area: Area | None = None
    """Where its cells are. The sheet's name is empty if the formula is on the same sheet."""
    summary_rows: frozenset[int] = frozenset()
    """The rows, counted from 0 in the argument, that the workbook itself shows to be totals of other rows."""
    summary_columns: frozenset[int] = frozenset()


_origins = ContextVar[Mapping[str, Origin]]("origins")


@contextmanager
def origins_known(origins: Mapping[str, Origin]) -> Iterator[None]:
    """For the length of one call. The keys are the names of the function's parameters."""
    token = _origins.set(origins)
    try:
        yield
    finally:
        _origins.reset(token)


def origin_of(argument: str) -> Origin:
    """With no name, the first range of the data."""
    known = _origins.get({})
    return known.get(argument or next((name for name in _DATA if name in known), "")) or Origin()


class Place(NamedTuple):
    """One cell of an argument. It prints as "Cost in B14", or as "Cost in row 5 of the range"."""

    argument: str
    row: int
    """Counted from 0 at the top of the argument, headings included."""
    column: int = 0
    line: str = "row"
    """What `row` counts: "column" if the data runs across the sheet, or "cell" for a rectangle read row by row."""
    heading: str = ""

    @property
    def cell(self) -> Area | None:
        if (area := origin_of(self.argument).area) is None:
            return None
        down, across = divmod(self.row, area.width) if self.line == "cell" else (self.row, self.column)
        if self.line == "column":
            down, across = across, down
        # One row may stand beside a column, and is then read as a column.
        return next(filter(area.overlaps, [area.part(down, across), area.part(across, down)]), None)

    def __str__(self) -> str:
        cell = self.cell
        where = str(cell) if cell else _counted(self.argument, self.line, [self.row], 1)
        if self.heading in ("", self.argument):
            return f"Cell {where}" if cell else capitalised(where)
        return f"{short(self.heading)} in {where}"


def name_rows(argument: str, rows: Iterable[int], line: str = "row", most: int = 5, total: int = 0) -> str:
    """As in "rows 14 and 17", "column D of Jobs" or "rows 5 and 8 of the range". `total` counts rows not passed."""
    rows = list(rows)
    shown, total = rows[:most], total or len(rows)
    cells = [cell for row in shown if (cell := Place(argument, row, 0, line).cell)]
    if not cells or len(cells) < len(shown):
        return _counted(argument, line, shown, total)
    area = origin_of(argument).area
    assert area is not None
    if line == "cell":
        names = [cell.ref for cell in cells]
    elif (area.height == 1 < area.width and any(shown)) or (line == "column" and area.width > 1):
        line, names = "column", [column_letters(cell.left) for cell in cells]
    else:
        line, names = "row", [str(cell.top) for cell in cells]
    return _listed(line, names, total) + (f" of {area.sheet}" if area.sheet else "")


def _counted(argument: str, line: str, rows: list[int], total: int) -> str:
    return f"{_listed(line, [str(row + 1) for row in rows], total)} of {'the range' if argument in _DATA else argument}"


def _listed(line: str, names: list[str], total: int) -> str:
    return f"{line}{'s' * (total > 1)} {listing(names, len(names), total=total)}"
