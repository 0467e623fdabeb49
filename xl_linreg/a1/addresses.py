"""Rectangles of cells and their A1 spellings. Rows and columns count from 1."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_CELL = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]+)")


@cache
def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters.upper())))


@cache
def column_letters(column: int) -> str:
    higher, last = divmod(column - 1, 26)
    return (column_letters(higher) if higher > 0 else "") + chr(ord("A") + last)


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def quoted(sheet: str) -> str:
    """A sheet's name as a formula must spell it."""
    plain = re.fullmatch(r"[A-Za-z_]\w*", sheet, re.ASCII) and not re.match(r"(?i)[A-Z]{1,3}\d|R?C?$", sheet)
    return sheet if plain else "'" + sheet.replace("'", "''") + "'"


def unquoted(owner: str) -> str:
    return owner[1:-1].replace("''", "'") if owner.startswith("'") else owner


class Area(NamedTuple):
    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, sheet: str, text: str) -> "Area":
        """From `B2` or `B2:D9`."""
        corners = _CELL.findall(text)
        rows = [int(row) for _, row in corners]
        columns = [column_number(letters) for letters, _ in corners]
        return cls(sheet, min(rows), min(columns), max(rows), max(columns))

    @classmethod
    def of(cls, address: str) -> "Area":
        """From `Jobs!B2:D9`, `'Old jobs'!B:D` or `Jobs!2:9`, as an application gives it to an add-in."""
        sheet, _, cells = address.rpartition("!")
        corners = [CORNER.findall(corner)[0] for corner in cells.split(":")]
        (_, left, _, top), (_, right, _, bottom) = corners[0], corners[-1]
        first, last = column_number(left or "A"), column_number(right or "XFD")
        return cls(unquoted(sheet), int(top or 1), first, int(bottom or LAST_ROW), last)

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def is_cell(self) -> bool:
        return self.top == self.bottom and self.left == self.right

    @property
    def is_on_sheet(self) -> bool:
        return 1 <= self.top <= self.bottom <= LAST_ROW and 1 <= self.left <= self.right <= LAST_COLUMN

    @property
    def transposed(self) -> "Area":
        return Area(self.sheet, self.left, self.top, self.right, self.bottom)

    @property
    def ref(self) -> str:
        first = cell_name(self.top, self.left)
        return first if self.is_cell else f"{first}:{cell_name(self.bottom, self.right)}"

    @property
    def absolute_ref(self) -> str:
        return _CELL.sub(r"$\1$\2", self.ref)

    def __str__(self) -> str:
        return f"{quoted(self.sheet)}!{self.ref}" if self.sheet else self.ref

    def part(self, down: int, across: int, height: int = 1, width: int = 1) -> "Area":
        """The rectangle of that size which starts so far from this one's top-left cell."""
        top, left = self.top + down, self.left + across
        return Area(self.sheet, top, left, top + height - 1, left + width - 1)

    def overlaps(self, other: "Area") -> bool:
        return (
            self.top <= other.bottom
            and other.top <= self.bottom
            and self.left <= other.right
            and other.left <= self.right
            and self.sheet == other.sheet
        )

    def runs_into(self, totals: "Area") -> bool:
        """From above. A range that starts in a totals row was pointed at it on purpose."""
        return self.top < totals.top and self.overlaps(totals)

    def shared_cells(self, other: "Area") -> Iterator[tuple[int, int]]:
        first, last = map(max, self[1:3], other[1:3]), map(min, self[3:], other[3:])
        return Area(self.sheet, *first, *last).cells() if self.sheet == other.sheet else iter(())

    def cells(self) -> Iterator[tuple[int, int]]:
        return (
            (row, column) for row in range(self.top, self.bottom + 1) for column in range(self.left, self.right + 1)
        )
