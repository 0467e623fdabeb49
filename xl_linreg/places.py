"""What a host knows of where an argument's cells are, and pointing at those cells in a message.

A `Place` holds no address, so a model that is kept between calls can hold one. Words are made when it is printed.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import NamedTuple

from xl_linreg.a1.addresses import Area, column_letters
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.context import holding
from xl_linreg.wording import capitalised, listing, short

_DATA = ("", "known_y", "known_x")


class Origin(NamedTuple):
    """What a host knows of an argument that is a range, or is calculated from ranges, besides its values."""

    area: Area
    """Its sheet's name is empty if the calling formula is on the same sheet."""
    facts: SheetFacts | None = None
    inputs: tuple["Origin", ...] = ()
    """For an argument such as LN(B2:B14), the ranges that it follows row for row. Its `area` is then no address."""

    @classmethod
    def calculated_from(cls, inputs: Sequence["Origin"]) -> "Origin | None":
        """Only the longest count: a single cell, or a row of factors, is repeated down the others."""
        longest = max([2, *(max(each.area.height, each.area.width) for each in inputs)])
        kept = tuple(each for each in inputs if longest in (each.area.height, each.area.width))
        return cls(kept[0].area, None, kept) if kept else None

    @property
    def key(self) -> Hashable:
        """For a cache, which must not answer with another range's addresses or totals."""
        return self.area, self.facts and self.facts.key, *[each.key for each in self.inputs]


TYPED = Origin(Area("", 0, 0, 0, 0))
"""Of a constant in the formula itself, such as {"TV";5}."""

_origins = ContextVar[Mapping[str, Origin]]("origins")


def origins_known(origins: Mapping[str, Origin]) -> AbstractContextManager[None]:
    """For the length of one call. The keys are the names of the function's parameters."""
    return holding(_origins, origins)


def origin_of(argument: str) -> Origin | None:
    """None unless it is a range. With no name, the first range of the data."""
    ranges = {name: origin for name, origin in _origins.get({}).items() if not origin.inputs and origin != TYPED}
    return ranges.get(argument or next((name for name in _DATA if name in ranges), ""))


def is_calculated(argument: str) -> bool:
    """It is neither a range nor a constant. False where the host says nothing of the data either."""
    return bool(origin_of("") and not origin_of(argument) and _origins.get().get(argument) != TYPED)


def ranges_behind(argument: str) -> tuple[Origin, ...]:
    origin = _origins.get({}).get(argument)
    return () if origin is None else origin.inputs or (origin,)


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
        if (origin := origin_of(self.argument)) is None:
            return None
        area = origin.area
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
    if (origin := origin_of(argument)) is None or len(cells) < len(shown):
        return _counted(argument, line, shown, total)
    if line == "cell":
        names = [cell.ref for cell in cells]
    elif origin.area.width > 1 and (line == "column" or (origin.area.height == 1 and any(shown))):
        line, names = "column", [column_letters(cell.left) for cell in cells]
    else:
        line, names = "row", [str(cell.top) for cell in cells]
    return _listed(line, names, total) + (f" of {origin.area.sheet}" if origin.area.sheet else "")


def _counted(argument: str, line: str, rows: list[int], total: int) -> str:
    return f"{_listed(line, [str(row + 1) for row in rows], total)} of {'the range' if argument in _DATA else argument}"


def _listed(line: str, names: list[str], total: int) -> str:
    return f"{line}{'s' * (total > 1)} {listing(names, len(names), total=total)}"
