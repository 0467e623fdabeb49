"""The cells during one pass of calculation: which are settled, which must wait, and which cannot be trusted."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TypeVar

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Uncalculable
from xl_linreg.workbooks.formulas.values import CellGrid, CellValue, Value, check_size, is_same
from xl_linreg.workbooks.reading.book import CellFormula, ValuesByColumn, WorkbookFile, gather

_LAST_ROW_OF = itemgetter(0)
_MOST_ANSWERS = 10_000

_Item = TypeVar("_Item")


class InputsPending(Exception):
    """The cells that were asked for belong to formulas that have not been calculated yet."""

    def __init__(self, formulas: list[CellFormula]) -> None:
        self.formulas = formulas


class InputNotCalculated(Uncalculable):
    def __init__(self, origin: Area) -> None:
        super().__init__(f"depends on {origin}, which was not calculated")
        self.origin = origin


class FormulaAreas:
    """Which formulas fill which cells. The areas never overlap, so each column's are kept in order."""

    def __init__(self) -> None:
        self._sheets: defaultdict[str, dict[int, list[tuple[int, int, CellFormula]]]] = defaultdict(dict)

    def add(self, area: Area, formula: CellFormula) -> None:
        for column in range(area.left, area.right + 1):
            spans = self._sheets[area.sheet].setdefault(column, [])
            insort(spans, (area.bottom, area.top, formula), key=_LAST_ROW_OF)

    def remove(self, area: Area) -> None:
        for column in range(area.left, area.right + 1):
            spans = self._sheets[area.sheet][column]
            del spans[bisect_left(spans, area.bottom, key=_LAST_ROW_OF)]

    def within(self, area: Area) -> Iterator[CellFormula]:
        for spans in _in_columns(self._sheets[area.sheet], area):
            for index in range(bisect_left(spans, area.top, key=_LAST_ROW_OF), len(spans)):
                if spans[index][1] > area.bottom:
                    break
                yield spans[index][2]


def _in_columns(by_column: Mapping[int, _Item], area: Area) -> list[_Item]:
    """The entries for an area's columns. A whole row has 16,384 of those, and few of them have an entry."""
    if area.right - area.left < len(by_column):
        return [by_column[column] for column in range(area.left, area.right + 1) if column in by_column]
    return [by_column[column] for column in sorted(by_column) if area.left <= column <= area.right]


class _RangesRead:
    """Grouped by their columns. The ranges of a filled-down formula form one group, which is ruled out at one look."""

    def __init__(self) -> None:
        self._groups: defaultdict[tuple[str, int, int], set[Area]] = defaultdict(set)
        self._outlines: dict[tuple[str, int, int], Area] = {}

    def add(self, area: Area) -> None:
        key = area.sheet, area.left, area.right
        if area not in self._groups[key]:
            self._groups[key].add(area)
            old = self._outlines.get(key, area)
            self._outlines[key] = old._replace(top=min(old.top, area.top), bottom=max(old.bottom, area.bottom))

    def overlap(self, area: Area) -> bool:
        near = (self._groups[key] for key, outline in self._outlines.items() if outline.overlaps(area))
        return any(area.overlaps(read) for group in near for read in group)


class CalculationState:
    """`expected` is where each formula's result is thought to lie: where it lay in the file, or in the last pass."""

    def __init__(
        self, book: WorkbookFile, expected: Mapping[CellFormula, Area], unbounded: Iterable[CellFormula] = ()
    ) -> None:
        self.book = book
        self.extents = dict(expected)
        self.origins: dict[CellFormula, Area] = {}
        """For each formula that was not calculated, the cell where the trouble began."""
        self.blocked: set[CellFormula] = set()
        self.settled: list[Area] = []
        """Where each result has landed, in order."""
        self.saw_a_change = False
        """Set when a cell is read whose value is no longer the one in the file."""
        self.misread = False
        """Whether a cell was read as blank before a spill that nobody expected filled it."""
        self.columns: dict[str, ValuesByColumn] = {}
        self.last_rows: dict[str, int] = {}
        self._unbounded = list(unbounded)
        self._waiting, self._failed, self._taken = FormulaAreas(), FormulaAreas(), FormulaAreas()
        self._changed_rows: defaultdict[str, dict[int, list[int]]] = defaultdict(dict)
        self._blanks_read = _RangesRead()
        self._grid = lru_cache(maxsize=32)(self._gather)  # a thousand predictions read the same data
        self.derived = lru_cache(maxsize=16)(lambda make, area: make(self.grid(area)))
        """What `make` builds from a range's cells, such as an index to search. `require` the range first."""
        self._answers: dict[tuple[object, ...], Value] = {}
        for name, sheet in book.sheets.items():
            self.columns[name] = defaultdict(dict, sheet.columns)
            self.last_rows[name] = max((max(cells) for cells in sheet.columns.values() if cells), default=1)
        self._clear(formula.extent for formula in expected)
        for formula, extent in expected.items():
            if extent != formula.extent:  # whoever reads a cell that it has left will not wait for it
                self._mark_changed(extent.sheet, formula.extent.cells())
            self._waiting.add(extent, formula)
            self._taken.add(extent, formula)
            self.last_rows[extent.sheet] = max(self.last_rows[extent.sheet], extent.bottom)

    def pending(self, area: Area) -> Iterator[CellFormula]:
        """The formulas in `area` that have not been calculated yet."""
        return self._waiting.within(area)

    def require(self, area: Area, apart_from: Container[CellFormula] = ()) -> None:
        """Raise unless every cell of `area` holds its final value. Every reading of cells starts here."""
        if waiting := [formula for formula in self._waiting.within(area) if formula not in apart_from]:
            raise InputsPending(waiting)
        if self._changed_rows and not self.saw_a_change:
            for rows in _in_columns(self._changed_rows[area.sheet], area):
                self.saw_a_change |= bisect_left(rows, area.top) < bisect_right(rows, area.bottom)
        if self.origins:
            for formula in self._failed.within(area):
                raise InputNotCalculated(self.origins[formula])
        if area.top not in self.columns[area.sheet].get(area.left, ()):
            for formula in self._unbounded:
                # Its table could be any size, so an empty cell below or right of it may only look empty.
                if formula.cell.sheet == area.sheet and formula.cell.top <= area.top and formula.cell.left <= area.left:
                    raise InputNotCalculated(formula.cell)
        elif area.is_cell:
            return
        self._blanks_read.add(area)

    def cell(self, area: Area) -> CellValue:
        self.require(area)
        return self.columns[area.sheet][area.left].get(area.top)

    def grid(self, area: Area) -> CellGrid:
        self.require(area)
        return self._grid(area)

    def answer(self, function: str, given: Sequence[Value | Area], work: Callable[[], Value]) -> Value:
        """A function's result, worked out once: a filled-down formula asks about the same ranges in every row."""
        if any(isinstance(each, list) for each in given) or all(each.is_cell for each in given if type(each) is Area):
            return work()
        question = (function, *given, *map(type, given))  # TRUE would otherwise pass for 1
        if question not in self._answers:
            if len(self._answers) >= _MOST_ANSWERS:
                self._answers.clear()
            self._answers[question] = work()
        elif self._changed_rows:
            for area in given:
                if isinstance(area, Area):
                    self.require(area)
        return self._answers[question]

    def in_use(self, area: Area) -> Area:
        """`area` without the rows below everything on its sheet."""
        return area._replace(bottom=max(area.top, min(area.bottom, self.last_rows[area.sheet])))

    def obstacle(self, formula: CellFormula, area: Area) -> str | None:
        """What stops `formula` from spilling over `area`."""
        if not area.is_on_sheet:
            return "the edge of the sheet"
        if any(area.overlaps(table.area) for table in self.book.tables.values()):
            return "an Excel Table"
        if any(map(area.overlaps, self.book.sheets[area.sheet].merged)):
            return "a merged cell"
        for other in self._taken.within(area):
            if other is not formula:
                return f"the formula in {other.cell.ref}"
        columns = self.columns[area.sheet]
        for row, column in area.cells():
            if row in columns[column]:
                return f"the value in {Area(area.sheet, row, column, row, column).ref}"
        return None

    def settle(self, formula: CellFormula, grid: CellGrid) -> None:
        expected, extent = self.extents[formula], formula.cell.part(0, 0, len(grid), len(grid[0]))
        self._waiting.remove(expected)
        if extent != expected:
            self.extents[formula] = extent
            self._taken.remove(expected)
            self._taken.add(extent, formula)
            self.misread = self.misread or self._blanks_read.overlap(extent)
            self.last_rows[extent.sheet] = max(self.last_rows[extent.sheet], extent.bottom)
        rows = list(range(extent.top, extent.bottom + 1))
        for column, cells in enumerate(zip(*grid), extent.left):
            self._own_column(extent.sheet, column).update(zip(rows, cells))
            self._share_if_unchanged(extent.sheet, column)
        self.settled.append(extent)
        self._note_changes(formula, extent)

    def give_up(self, formula: CellFormula, origin: Area) -> None:
        """The formula keeps its stored result, and nothing may be calculated from it."""
        self._waiting.remove(self.extents[formula])
        self._failed.add(self.extents[formula], formula)
        self.origins[formula] = origin

    def _note_changes(self, formula: CellFormula, extent: Area) -> None:
        if self.book.values_may_be_stale:  # every formula is calculated, so nobody will ask
            return
        old, new = self.book.sheets[extent.sheet].columns, self.columns[extent.sheet]
        places: Iterable[tuple[int, int]]
        if extent == formula.extent:
            cells = extent.cells()
            places = [(row, column) for row, column in cells if not is_same(old[column].get(row), new[column][row])]
        else:  # every cell counts, since A1# and ROWS(A1#) change with the size alone
            places = [*formula.extent.cells(), *extent.cells()]
        self._mark_changed(extent.sheet, places)

    def _mark_changed(self, sheet: str, places: Iterable[tuple[int, int]]) -> None:
        for row, column in places:
            rows = self._changed_rows[sheet].setdefault(column, [])
            index = bisect_left(rows, row)
            rows[index : bisect_right(rows, row)] = [row]

    def _clear(self, areas: Iterable[Area]) -> None:
        emptied: defaultdict[tuple[str, int], list[range]] = defaultdict(list)
        for area in areas:
            for column in range(area.left, area.right + 1):
                emptied[area.sheet, column].append(range(area.top, area.bottom + 1))
        for (sheet, column), spans in emptied.items():
            cells, rows = self.columns[sheet][column], set().union(*spans)
            self.columns[sheet][column] = {row: cell for row, cell in cells.items() if row not in rows}

    def _share_if_unchanged(self, sheet: str, column: int) -> None:
        """A column that has come out just as it is stored is held only once."""
        new, old = self.columns[sheet][column], self.book.sheets[sheet].columns.get(column, {})
        if len(new) == len(old) and all(map(is_same, new.values(), map(old.get, new))):
            self.columns[sheet][column] = old

    def _own_column(self, sheet: str, column: int) -> dict[int, CellValue]:
        """A column is the file's own until it is first changed, so that a table of constants is held only once."""
        columns = self.columns[sheet]
        if columns[column] is self.book.sheets[sheet].columns.get(column):
            columns[column] = dict(columns[column])
        return columns[column]

    def _gather(self, area: Area) -> CellGrid:
        check_size(area.height, area.width)
        return gather(self.columns[area.sheet], area)
