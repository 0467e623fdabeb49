"""Which rows a sheet's own formulas and PivotTables show to be summaries of other rows. Hosts only fetch the facts.

The text speaks of the rows of a column. For data that runs across the sheet, the two directions are swapped.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from .addresses import Area
from .syntax import Call, Node, Operation, Reference, Uncalculable, parse, walk
from .tokens import FilledDown, copied

_AVERAGES = frozenset({"AVERAGE", "AVERAGEA", "GEOMEAN", "MEDIAN"})
_SUMMARISING = _AVERAGES.union(
    """AGGREGATE AVERAGEIF AVERAGEIFS COUNT COUNTA COUNTIF COUNTIFS HARMEAN LARGE MAX MAXIFS MIN MINIFS MODE MODE.SNGL
    PERCENTILE PERCENTILE.EXC PERCENTILE.INC QUARTILE QUARTILE.EXC QUARTILE.INC SMALL STDEV STDEV.P STDEV.S STDEVP
    SUBTOTAL SUM SUMIF SUMIFS SUMPRODUCT TRIMMEAN VAR VAR.P VAR.S VARP""".split()  # noqa: SIM905
)
_STEPS_ALONG_A_ROW = 3


class SheetFormulas:
    """Some or all of one sheet's formulas, each as its *pattern*: the text that it would have if copied to A1."""

    def __init__(self, sheet: str, formulas: Iterable[tuple[int, int, str]], pivot_totals: Sequence[Area] = ()) -> None:
        """Each formula comes with its row and column. `pivot_totals` are whole rows or columns of PivotTables."""
        self._sheet, self._formulas, self._pivot_totals = sheet.upper(), formulas, pivot_totals
        self.key = object()  # a cache can hold this without holding the formulas
        self._lines: dict[bool, dict[int, dict[str, list[int]]]] = {}
        self._found: dict[tuple[bool, int, range, int], frozenset[int]] = {}

    def summaries(self, line: Area, across: bool) -> frozenset[int]:
        """The summary rows within one column of cells, counted from 0 at its top."""
        line = line.transposed if across else line
        found = self._summaries(across, line.left, range(line.top, line.bottom + 1), _STEPS_ALONG_A_ROW)
        pivots = (total.transposed if across else total for total in self._pivot_totals)
        declared = (
            total.top for total in pivots if total.height == 1 and total.overlaps(line._replace(sheet=total.sheet))
        )
        return frozenset(row - line.top for row in found.union(declared))

    def skipped(self, line: Area, across: bool) -> frozenset[int]:
        """The rows that a total such as =SUM(B2:B5, B7:B9) steps over, and that no other total counts."""
        summaries, line = self.summaries(line, across), line.transposed if across else line
        totals = {
            row: sorted(_Formula(pattern, row, line.left, across, self._sheet).own_rows(), key=lambda each: each.start)
            for pattern, rows in (self._line(across, line.left).items() if summaries else ())
            for row in rows
            if row - line.top in summaries
        }
        found: set[int] = set()
        for row, read in totals.items():
            gaps = [range(above.stop, below.start) for above, below in pairwise(read)]
            if 0 < 2 * sum(map(len, gaps)) < sum(map(len, read)):  # a total of typed subtotals steps over most rows
                found.update(*gaps, range(read[-1].stop, row))
        for read in totals.values() if found else ():
            found.difference_update(*read)
        return frozenset(row - line.top for row in found)

    def columns_read(self, column: int) -> frozenset[int]:
        """The other columns from which most of a column's formulas are calculated, row by row."""
        pattern, rows = max(self._line(False, column).items(), key=lambda item: len(item[1]), default=("", [1]))
        return frozenset(self._beside(_Formula(pattern, rows[0], column, False, self._sheet)))

    def _summaries(self, across: bool, column: int, span: range, steps: int) -> frozenset[int]:
        if (key := (across, column, span, steps)) not in self._found:
            found: set[int] = set()
            off_pattern = []
            for pattern, all_rows in self._line(across, column).items():
                if not (rows := all_rows[bisect_left(all_rows, span.start) : bisect_left(all_rows, span.stop)]):
                    continue
                first = _Formula(pattern, rows[0], column, across, self._sheet)
                for other in self._beside(first) if steps else ():  # a margin in a row of totals is no data either
                    found.update(self._summaries(across, other, span, steps - 1).intersection(rows))
                if first.own_rows() and not _is_filled_down(first, rows):
                    off_pattern += [first._replace(row=row) for row in rows]
            self._found[key] = frozenset(_with_summaries(found, off_pattern, span))
        return self._found[key]

    def _beside(self, formula: _Formula) -> set[int]:
        """The other columns that it reads in its own row, and would in the next if it were filled down."""
        below = formula._replace(row=formula.row + 1)
        pairs = zip(formula.areas(), below.areas())
        beside = (here for here, there in pairs if here.top == here.bottom == formula.row == there.top - 1)
        return {column for area in beside for column in range(area.left, area.right + 1)} - {formula.column}

    def _line(self, across: bool, column: int) -> dict[str, list[int]]:
        """The rows of each pattern, in order."""
        if across not in self._lines:
            lines = self._lines[across] = defaultdict(lambda: defaultdict(list))
            for row, at, pattern in self._patterns:
                lines[row if across else at][pattern].append(at if across else row)
        return self._lines[across].get(column, {})

    @cached_property
    def _patterns(self) -> list[tuple[int, int, str]]:
        filled_down, patterns = FilledDown(), []
        for row, column, text in sorted(self._formulas):
            source, (down, _) = filled_down.origin(text, row, column)
            patterns.append((row, column, _pattern(source, row - down, column)))
        return patterns


@lru_cache(maxsize=1024)
def _pattern(formula: str, row: int, column: int) -> str:
    return copied(formula.removeprefix("="), 1 - row, 1 - column)


class _Formula(NamedTuple):
    pattern: str
    row: int
    column: int
    across: bool
    sheet: str

    def nodes(self) -> list[Node]:
        try:
            return list(walk(parse(self.pattern)))
        except Uncalculable:
            return []

    def areas(self) -> list[Area]:
        """What it reads on its own sheet."""
        shift = (self.column - 1, self.row - 1) if self.across else (self.row - 1, self.column - 1)
        references = (node for node in self.nodes() if isinstance(node, Reference))
        areas = (each.area("", shift) for each in references if each.owner.upper() in ("", self.sheet))
        return [area.transposed if self.across else area for area in areas]

    def own_rows(self) -> list[range]:
        """The other rows that it reads in its own column."""
        own = (area for area in self.areas() if area.left <= self.column <= area.right)
        return [range(area.top, area.bottom + 1) for area in own if not area.top == area.bottom == self.row]


def _is_filled_down(first: _Formula, rows: list[int]) -> bool:
    """A summary makes few cells of many. A running total or a moving average has more cells than it starts from."""
    read = [*first.own_rows(), *first._replace(row=rows[-1]).own_rows()]
    reach = range(min(each.start for each in read), max(each.stop for each in read))
    return len(rows) > len(reach) - sum(row in reach for row in rows)


def _with_summaries(found: set[int], formulas: list[_Formula], span: range) -> set[int]:
    """`found`, with the formulas that summarise rows of the span, and those made of summaries, as a variance is."""
    derived = {}
    for formula in formulas:
        own = formula.own_rows()
        # In a range that holds only the quarters' totals, those are the data.
        if any(rows.start < span.stop and span.start < rows.stop for rows in own) and _summarises(formula, own):
            found.add(formula.row)
        elif len(own) == len(formula.areas()):
            derived[formula.row] = {rows.start for rows in own if len(rows) == 1}
    for row in [*derived, *reversed(derived)]:
        if not found.isdisjoint(derived[row]):
            found.add(row)
    return found


def _summarises(formula: _Formula, own: list[range]) -> bool:
    nodes = formula.nodes()
    calls = _summarising_calls(nodes)
    operations = [node for node in nodes if isinstance(node, Operation)]
    cells, symbols = sorted({rows.start for rows in own}), {each.symbol for each in operations}
    if any(map(_takes_cells_away, operations)):
        return False
    if ":" in symbols or any(len(rows) > 1 for rows in own):
        return bool(calls)
    if len(cells) == 1:  # the total of a group of one
        return any(call.name in ("SUM", "SUBTOTAL", "AVERAGE") for call in calls) and not operations
    averages = not symbols.isdisjoint("/*") or any(call.name in _AVERAGES for call in calls)
    fills_a_gap = averages and len(cells) == 2 and cells[0] < formula.row < cells[1]
    return not fills_a_gap and (bool(calls) or "+" in symbols)


def _takes_cells_away(operation: Operation) -> bool:
    """As a typed total less the rest gives "Other", or the last two rows give the next. MAX less MIN is a summary."""
    from_cells = any(isinstance(node, Reference) for node in walk(operation.right))
    return operation.symbol == "-" and from_cells and not _summarising_calls(walk(operation.left))


def _summarising_calls(nodes: Iterable[Node]) -> list[Call]:
    return [node for node in nodes if isinstance(node, Call) and node.name in _SUMMARISING]
