"""One sheet, planned from the top down. Each piece returns its region, so that no formula hard-codes an address."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from xl_linreg.presentation.charts import Chart
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import TEXT, WARNING_LOOK, Look, Style

CHART_ROWS = 18
WARNING = "WARNING"
_PORTRAIT_CHARACTERS = 115


def is_sheet_date(cell: object) -> bool:
    """Excel shows a day before 1900 as ####, and is a day out until March of that year."""
    return isinstance(cell, date) and (cell.year, cell.month) >= (1900, 3)


def literal(text: str) -> str:
    """Text inside a formula, where Excel allows it 255 characters."""
    return '"' + text[:255].replace('"', '""') + '"'


@dataclass(frozen=True)
class FormulaText:
    """The only way to write a formula. A plain string is always text, whatever it starts with."""

    text: str


@dataclass(frozen=True)
class Link:
    """A cell that shows a sheet's name, and leads to it."""

    sheet: str


@dataclass(frozen=True)
class Highlight:
    """A conditional format. Of those on one cell, the first whose condition holds is the one that applies."""

    region: Region
    condition: str
    """A formula without its =, as written for the region's first cell."""
    look: Look


@dataclass(frozen=True)
class Validation:
    region: Region
    allowed: Region | tuple[float, float]
    """The cells that list the choices, or the least and the greatest number."""
    message: str


@dataclass
class SheetPlan:
    """Everything that a sheet holds. It knows no file format and no application."""

    name: str
    widths: Sequence[float]
    row: int = 0
    """The next free row, from zero."""
    cells: dict[tuple[int, int], tuple[object, Style]] = field(default_factory=dict)
    spills: list[tuple[Region, str]] = field(default_factory=list)
    """Each formula that returns a table, with the room that is kept for it."""
    long_rows: Sequence[Sequence[object]] = ()
    """Constants for the rows from `row` on, which may be very many. They take `column_styles`."""
    column_styles: Sequence[Style] = ()
    """The look of the cells below everything in `cells`."""
    charts: list[tuple[Region, Chart]] = field(default_factory=list)
    merged: list[Region] = field(default_factory=list)
    """Only for a sentence above a table of narrow columns."""
    highlights: list[Highlight] = field(default_factory=list)
    validations: list[Validation] = field(default_factory=list)
    names: dict[str, Region] = field(default_factory=dict)
    row_heights: dict[int, float] = field(default_factory=dict)
    heading_row: int | None = None
    """The row that stays in view, and is repeated on each printed page."""
    page_breaks: list[int] = field(default_factory=list)
    one_page: bool = False
    printed: Region | None = None
    footer: str = ""
    hidden: bool = False
    is_new: bool = True
    """If not, the plan is for the empty columns of a user's sheet, and the columns before them have a width of 0."""

    @property
    def landscape(self) -> bool:
        return sum(self.widths) > _PORTRAIT_CHARACTERS

    def put(self, row: int, column: int, value: object, style: Style) -> Region:
        self.cells[row, column] = value, style
        return Region(self.name, row, column)

    def title(self, text: str | FormulaText) -> None:
        self.row_heights[self.row] = 26
        self._line(text, TEXT.playing("title"))

    def section(self, text: str) -> None:
        self.skip()
        self._line(text, TEXT.playing("section"))

    def paragraph(self, text: str | FormulaText, role: str = "plain") -> None:
        """Prose across the sheet's width, a line to a row."""
        for line in [text] if isinstance(text, FormulaText) else textwrap.wrap(text, int(sum(self.widths) * 1.05)):
            self._line(line, TEXT.playing(role))

    def notice(self, formula: FormulaText, role: str = "plain", at: Region | None = None) -> Region:
        """A line of text that stands out whenever it starts with WARNING."""
        cell = at or Region(self.name, self.reserve(1), 0)
        self.put(cell.top, cell.left, formula, TEXT.playing(role))
        self.highlight(cell, f'LEFT({cell.local},{len(WARNING)})="{WARNING}"', WARNING_LOOK)
        return cell

    def skip(self, rows: int = 1) -> None:
        self.row += rows

    def reserve(self, rows: int) -> int:
        """Leave rows for something that refers to cells further down; returns the first of them."""
        self.row += rows
        return self.row - rows

    def field(self, label: str, value: object, style: Style, name: str | None = None, remark: str = "") -> Region:
        """A labelled cell, which formulas can call by `name`."""
        self.put(self.row, 0, label, TEXT)
        cell = self.put(self.row, 1, value, style)
        if remark:
            self.put(self.row, 2, remark, Style(align="indented", role="remark"))
        if name:
            self.define(name, cell)
        self.row += 1
        return cell

    def below_headings(self, height: int, width: int = 1) -> Region:
        """Where the rows of the next table will be, for formulas that refer to their own table."""
        return Region(self.name, self.row + 1, 0, height, width)

    def table(self, columns: Sequence[tuple[str | FormulaText, Style]], rows: Iterable[Sequence[object]]) -> Region:
        """A heading row and its rows; returns the rows. A row may be shorter than the headings."""
        for column, (heading, style) in enumerate(columns):
            self.put(self.row, column, heading, style.heading)
        self.row += 1
        return self.rows([style for _, style in columns], rows)

    def rows(self, styles: Sequence[Style], rows: Iterable[Sequence[object]]) -> Region:
        top = self.row
        for row in rows:
            for column, value in enumerate(row):
                self.put(self.row, column, value, styles[column])
            self.row += 1
        return Region(self.name, top, 0, self.row - top, len(styles))

    def spill(
        self, formula: str, styles: Sequence[Style], rows: int, beside: Region | None = None, headed: bool = True
    ) -> Region:
        """A formula that returns a table, with room for `rows` under its headings; returns those rows.

        It starts on the next free row, or on the right of the table that `beside` gives.
        """
        if beside is None:
            body = Region(self.name, self.row + headed, 0, rows, len(styles))
        else:
            body = Region(self.name, beside.top, beside.left + beside.width, rows, len(styles))
        for column, style in enumerate(styles, body.left):
            if headed:
                self.put(body.top - 1, column, None, style.heading)
            for row in range(body.top, body.top + rows):
                self.put(row, column, None, style)
        self.spills.append((body.headed if headed else body, formula))
        self.row = max(self.row, body.top + rows)
        return body

    def chart(self, chart: Chart, columns: range | None = None, row: int | None = None, rows: int = CHART_ROWS) -> None:
        """A chart across `columns` (all by default), on the next free rows or beside a table from `row`."""
        columns = columns or range(len(self.widths))
        top = self.reserve(rows) if row is None else row
        self.charts.append((Region(self.name, top, columns[0], rows, len(columns)), chart))

    def define(self, name: str, region: Region) -> None:
        self.names[name] = region

    def highlight(self, region: Region, condition: str, look: Look) -> None:
        self.highlights.append(Highlight(region, condition, look))

    def keep_headings_in_view(self, table: Region) -> None:
        self.heading_row = table.top - 1

    def print_first_rows(self, table: Region, rows: int = 50, columns: int | None = None) -> None:
        """Print one page that ends so far down a table, which may be long or mostly waiting for data."""
        self.printed = Region(self.name, 0, 0, table.top + rows, columns or len(self.widths))
        self.one_page = True

    def page_break(self) -> None:
        """Start a new printed page here, so that no chart is cut in two."""
        self.page_breaks.append(self.row)

    def accept_numbers(self, region: Region, least: float = 0, most: float = 1e15) -> None:
        wanted = f"from {least:g} to {most:g}" if most < 1e15 else f"of {least:g} or more"
        self.validations.append(Validation(region, (least, most), f"Type a number {wanted}."))

    def accept_choices(self, region: Region, choices: Region) -> None:
        self.validations.append(Validation(region, choices, "Pick a value that the data holds."))

    def _line(self, text: str | FormulaText, style: Style) -> None:
        self.put(self.row, 0, text, style)
        self.row += 1
