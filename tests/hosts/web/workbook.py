"""The part of Excel's JavaScript object model that the add-in uses, behind the real office.js.

office.js names each member in a request, such as GetRange or Formulas. Here it is `get_range` or `formulas`.
"""

import itertools
import re
from types import SimpleNamespace

from tests.hosts.web.documented import is_documented
from xl_linreg import CellError
from xl_linreg.a1.addresses import LAST_ROW, Area, column_number, unquoted
from xl_linreg.a1.tokens import tokenize

_ids = itertools.count(1)
VALUE_TYPES = {type(None): "Empty", float: "Double", str: "String", bool: "Boolean", CellError: "Error"}


class ExcelError(Exception):
    """Its argument is the error's code."""


class Collection:
    def __init__(self, items=()):
        self.items = list(items)

    def get_item(self, key):
        found = [item for item in self.items if key.casefold() in (item.name.casefold(), item.id)]
        if not found:
            raise ExcelError("ItemNotFound")
        return found[0]


class Worksheets(Collection):
    def __init__(self, book):
        super().__init__()
        self.book = book

    def add(self, name=None):
        name = name or f"Sheet{len(self.items) + 1}"
        if self.book.protection.protected:
            raise ExcelError("AccessDenied")
        if any(sheet.name.casefold() == name.casefold() for sheet in self.items):
            raise ExcelError("ItemAlreadyExists")
        self.items.append(Worksheet(self.book, name))
        return self.items[-1]


class Workbook:
    def __init__(self, calculate):
        self.calculate = calculate
        self.date1904 = False
        self.protection = SimpleNamespace(protected=False)
        self.functions = SimpleNamespace(date=self._date)
        self.tables, self.names = Collection(), Collection()
        self.worksheets = Worksheets(self)
        self.active = self.worksheets.add("Bob's jobs")
        self.selection = [self.active.get_range("A1")]
        self.tracked = {}
        """The ranges that the add-in holds on to, by their reference's id."""

    def _date(self, *day):
        assert day == (2000, 1, 1)
        return SimpleNamespace(value=36526 - 1462 * self.date1904)

    def get_selected_range(self):
        if len(self.selection) > 1:
            raise ExcelError("InvalidSelection")
        return self.selection[0]

    def get_active_cell(self):
        return self.selection[0].part(0, 0)

    def add_table(self, name, cells, show_totals=False):
        self.tables.items.append(Table(name, cells, show_totals))
        return self.tables.items[-1]


class Table:
    def __init__(self, name, cells, show_totals):
        """`cells` are the headings and the data."""
        self.name, self.id, self.cells, self.show_totals = name, f"table {name}".casefold(), cells, show_totals
        self.show_headers = True

    def get_range(self):
        return self.cells.part(0, 0, self.cells.row_count + self.show_totals, self.cells.column_count)

    def get_total_row_range(self):
        assert self.show_totals
        return self.cells.get_row(self.cells.row_count)


class Worksheet:
    def __init__(self, book, name):
        self.book, self.name, self.id = book, name, f"sheet {next(_ids)}"
        self.protection = SimpleNamespace(protected=False)
        self.number_formats = {}
        """By column, from 1."""
        self.values, self.formulas, self.spill_parents = {}, {}, {}
        self.tables = SimpleNamespace(add=lambda cells, has_headers: book.add_table(f"Table on {name}", cells))
        self.names, self.hidden_rows = Collection(), set()
        self.looks = []
        """All that was done to formats and charts, such as "A1.format.font.bold=True"."""
        self.charts, self.page_layout = Charts(self.looks), Recorder(self.looks, "page_layout")

    def get_range(self, address):
        if columns := re.fullmatch(r"([A-Z]+):([A-Z]+)", address):
            return Range(self, Area(self.name, 1, column_number(columns[1]), LAST_ROW, column_number(columns[2])))
        return Range(self, Area.parse(self.name, address))

    def get_range_by_indexes(self, top, left, height, width):
        return self.get_range("A1").part(top, left, height, width)

    def get_used_range(self, values_only=None):
        return self.get_range("A:XFD").get_used_range_or_null_object(False) or self.get_range("A1")

    def insert_rows(self, row, count):
        """As a user would. Only values and the ranges that the add-in tracks move."""
        self.values = {(r + count * (r >= row), c): value for (r, c), value in self.values.items()}
        for cells in {*self.book.tracked.values(), *self.book.selection}:
            if cells.worksheet is self:
                top, bottom = (edge + count * (edge >= row) for edge in (cells.area.top, cells.area.bottom))
                cells.area = cells.area._replace(top=top, bottom=bottom)

    def activate(self):
        self.book.active = self

    def delete(self):
        self.book.worksheets.items.remove(self)
        self.book.tables.items = [table for table in self.book.tables.items if table.cells.worksheet is not self]


class Range:
    def __init__(self, worksheet, area):
        self.worksheet, self.area = worksheet, area

    row_index = property(lambda self: self.area.top - 1)
    column_index = property(lambda self: self.area.left - 1)
    row_count = property(lambda self: self.area.height)
    column_count = property(lambda self: self.area.width)

    @property
    def address(self):
        """A:B for whole columns."""
        spelled = str(self.area._replace(sheet=self.worksheet.name))
        return re.sub(rf"(?<=[A-Z])(1(?=:[A-Z]+{LAST_ROW}$)|{LAST_ROW}$)", "", spelled)

    def get_visible_view(self):
        hidden = sum(self.area.top <= row <= self.area.bottom for row in self.worksheet.hidden_rows)
        return SimpleNamespace(row_count=self.area.height - hidden)

    def part(self, *place):
        return Range(self.worksheet, self.area.part(*place))

    def grid(self, cell_at):
        area = self.area
        if area.height == LAST_ROW:
            return None  # as Excel gives for a whole column
        return [[cell_at((r, c)) for c in range(area.left, area.right + 1)] for r in range(area.top, area.bottom + 1)]

    @property
    def cells(self):
        return self.grid(self.worksheet.values.get)

    def fill(self, rows):
        """Store values as they are, from the top left cell on. Gives the range that they cover."""
        covered = self.part(0, 0, len(rows), len(rows[0]))
        cells = [float(cell) if type(cell) is int else cell for row in rows for cell in row]
        self.worksheet.values.update(zip(covered.area.cells(), cells))
        return covered

    def _shown(self, place):
        value = self.worksheet.values.get(place)
        return "" if value is None else value.code if isinstance(value, CellError) else value

    @property
    def values(self):
        return self.grid(self._shown)

    @property
    def value_types(self):
        return self.grid(lambda place: VALUE_TYPES[type(self.worksheet.values.get(place))])

    @property
    def formulas(self):
        return self.grid(lambda place: self.worksheet.formulas.get(place) or self._shown(place))

    @formulas.setter
    def formulas(self, rows):
        """Excel reads each text as if it were typed."""
        if (len(rows), len(rows[0])) != (self.row_count, self.column_count):
            raise ExcelError("InvalidArgument")
        for place, typed in zip(self.area.cells(), (cell for row in rows for cell in row)):
            if isinstance(typed, str) and typed.startswith("="):
                self.worksheet.formulas[place] = typed
            elif isinstance(typed, str):
                is_number = re.fullmatch(r"[0-9.]+", typed)
                self.worksheet.values[place] = float(typed) if is_number else typed.removeprefix("'") or None
            else:
                self.worksheet.values[place] = float(typed) if type(typed) is int else typed
        self.calculate()

    @property
    def number_format(self):
        return self.grid(lambda place: self.worksheet.number_formats.get(place[1], "General"))

    @number_format.setter
    def number_format(self, rows):
        self.worksheet.looks.append(f"{self.area.ref}.number_format={rows[0][0]}")

    def select(self):
        self.worksheet.book.selection = [self]

    def clear(self):
        for place in self.area.cells():
            self.worksheet.values.pop(place, None)
            self.worksheet.formulas.pop(place, None)

    def get_entire_column(self):
        return Range(self.worksheet, self.area._replace(top=1, bottom=LAST_ROW))

    def get_direct_precedents(self):
        sheets = self.worksheet.book.worksheets
        areas = [token for token in tokenize(str(self.formulas[0][0])) if token.kind == "area"]
        if not areas:
            raise ExcelError("ItemNotFound")
        found = [sheets.get_item(unquoted(each.owner) or self.worksheet.name).get_range(each.text) for each in areas]
        return SimpleNamespace(ranges=Collection(found))

    @property
    def format(self):
        return Recorder(self.worksheet.looks, f"{self.area.ref}.format")

    @property
    def conditional_formats(self):
        return Recorder(self.worksheet.looks, f"{self.area.ref}.conditional_formats")

    def __repr__(self):
        return self.address

    def merge(self, *across):
        """Only a look, since the first cell keeps its value."""

    def get_cell(self, row, column):
        return self.part(row, column)

    def get_bounding_rect(self, other):
        tops, lefts, bottoms, rights = zip(self.area[1:], other.area[1:])
        return Range(self.worksheet, Area(self.area.sheet, min(tops), min(lefts), max(bottoms), max(rights)))

    def get_last_cell(self):
        return self.part(self.row_count - 1, self.column_count - 1)

    def get_used_range_or_null_object(self, values_only):
        used = [place for place in self.worksheet.values if self.area.overlaps(Area(self.area.sheet, *place, *place))]
        if not used:
            return None
        rows, columns = zip(*used)
        return Range(self.worksheet, Area(self.area.sheet, min(rows), min(columns), max(rows), max(columns)))

    def calculate(self):
        for row, column in self.area.cells():
            if (row, column) in self.worksheet.formulas:
                self.worksheet.book.calculate(self.part(row - self.area.top, column - self.area.left))

    def get_row(self, row):
        return self.part(row, 0, 1, self.area.width)

    def get_tables(self, fully_contained):
        assert not fully_contained
        tables = self.worksheet.book.tables.items
        return Collection(table for table in tables if table.get_range().area.overlaps(self.area))

    def get_spill_parent_or_null_object(self):
        return self.worksheet.spill_parents.get((self.area.top, self.area.left))

    def get_surrounding_region(self):
        filled = [place for place, value in self.worksheet.values.items() if value is not None]
        area = self.area.part(0, 0)
        while True:
            around = area.part(-1, -1, area.height + 2, area.width + 2)
            near = [(r, c) for r, c in filled if around.overlaps(Area(area.sheet, r, c, r, c))]
            rows, columns = zip(*near, (area.top, area.left), (area.bottom, area.right))
            grown = Area(area.sheet, min(rows), min(columns), max(rows), max(columns))
            if grown == area:
                return Range(self.worksheet, area)
            area = grown


class Recorder:
    """Any object that only changes how things look. It writes down what is set, if Excel would take it, and called."""

    def __init__(self, log, path):
        vars(self).update(_log=log, _path=path)

    def __getattr__(self, name):
        return Recorder(self._log, f"{self._path}.{name}")

    def __setattr__(self, name, value):
        if not is_documented(name, value):
            raise ExcelError("InvalidArgument")
        self._log.append(f"{self._path}.{name}={value}")

    def __call__(self, *arguments):
        self._log.append(path := f"{self._path}({', '.join(map(str, arguments))})")
        return Recorder(self._log, path)


class Charts(Collection):
    def __init__(self, log):
        super().__init__()
        self.log = log

    def add(self, kind, cells, series_by):
        chart = Recorder(self.log, "charts.add")(kind, cells, series_by)
        name = f"chart {next(_ids)}"
        vars(chart).update(id=name, name=name, kind=kind, delete=lambda: self.items.remove(chart))
        self.items.append(chart)
        return chart

    _get_item = Collection.get_item
