"""Places on a sheet, and how a formula refers to them."""

from dataclasses import dataclass

from xl_linreg.a1.addresses import column_letters, quoted


@dataclass(frozen=True)
class Region:
    """A rectangle of cells, counted from zero. As text it is an absolute reference with the sheet's name."""

    sheet: str
    top: int
    left: int
    height: int = 1
    width: int = 1

    def __str__(self) -> str:
        return f"{quoted(self.sheet)}!{self.local}"

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.top, self.left, self.top + self.height - 1, self.left + self.width - 1

    @property
    def local(self) -> str:
        """The absolute reference for formulas on the same sheet."""
        top, left, bottom, right = self.corners
        first, last = f"${column_letters(left + 1)}${top + 1}", f"${column_letters(right + 1)}${bottom + 1}"
        return first if first == last else f"{first}:{last}"

    @property
    def address(self) -> str:
        """As in B2:D9."""
        return self.local.replace("$", "")

    @property
    def headed(self) -> "Region":
        """With the heading row above it."""
        return Region(self.sheet, self.top - 1, self.left, self.height + 1, self.width)

    @property
    def from_row_one(self) -> "Region":
        """Findings count rows from the top of a range, so over this one they name the sheet's own rows."""
        return Region(self.sheet, 0, self.left, self.top + self.height, self.width)

    def overlaps(self, other: "Region") -> bool:
        top, left, bottom, right = other.corners
        shares_rows = top < self.top + self.height and self.top <= bottom
        return self.sheet == other.sheet and shares_rows and left < self.left + self.width and self.left <= right

    def column(self, index: int, count: int = 1) -> "Region":
        return Region(self.sheet, self.top, self.left + index, self.height, count)

    def rows(self, first: int, count: int) -> "Region":
        return Region(self.sheet, self.top + first, self.left, count, self.width)

    def cell(self, row: int, column: int = 0) -> "Region":
        return Region(self.sheet, self.top + row, self.left + column)

    def relative(self, row: int, column: int = 0, width: int = 1) -> str:
        """A reference to cells of one row, in the form that can be filled down."""
        return f"{quoted(self.sheet)}!{self.rows(row, 1).column(column, width).address}"
