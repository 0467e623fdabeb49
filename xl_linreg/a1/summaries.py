"""What a sheet's own formulas, PivotTables and labels show about its rows. Hosts only fetch the facts.

A formula that is filled down its column is data. One that breaks the pattern, and reads other rows of the data, is a
*summary* if it gathers or compares them, or reads a summary. Otherwise it is only *derived*, as an estimate is too.

The text speaks of the rows of a column. For data that runs across the sheet, the two directions are swapped.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from .addresses import Area
from .row_by_row import SUMMARISING
from .syntax import Call, Node, Operation, Reference, Uncalculable, parse, walk
from .tokens import FilledDown, copied

_AVERAGES = frozenset({"AVERAGE", "AVERAGEA", "GEOMEAN", "MEDIAN"})
_STEPS_ALONG_A_ROW = 3


class Judged(NamedTuple):
    summaries: frozenset[int]
    derived: frozenset[int]
    skipped: frozenset[int]
    """The rows that a total such as =SUM(B2:B5, B7:B9) steps over, and that no other total counts."""


class SheetFacts:
    """Some or all of one sheet. Each formula is held as its *pattern*: the text that it would have if copied to A1."""

    def __init__(
        self,
        sheet: str,
        formulas: Iterable[tuple[int, int, str]],
        pivot_totals: Sequence[Area] = (),
        typed: Callable[[Area], Sequence[object]] = lambda _: (),
    ) -> None:
        """Each formula comes with its row and column. `pivot_totals` are whole rows or columns of PivotTables.

        `typed` gives one row or column of cells, with None for a blank and "" for a formula's result, which may not
        have been calculated yet.
        """
        self._sheet, self._formulas, self._pivot_totals, self._typed = sheet.upper(), formulas, pivot_totals, typed
        self.key = object()  # a cache can hold this without holding the formulas
        self._lines: dict[bool, dict[int, dict[str, list[int]]]] = {}
        self._judged = lru_cache(maxsize=1024)(self._judge)
        self.labels = lru_cache(maxsize=4)(self._labels)

    def judge(self, line: Area, across: bool) -> Judged:
        """For one column of cells, with its rows counted from 0 at its top."""
        line = line.transposed if across else line
        found = self._judged(across, line.left, range(line.top, line.bottom + 1), _STEPS_ALONG_A_ROW)
        pivots = (total.transposed if across else total for total in self._pivot_totals)
        declared = (
            total.top for total in pivots if total.height == 1 and total.overlaps(line._replace(sheet=total.sheet))
        )
        found = found._replace(summaries=found.summaries.union(declared))
        return Judged(*(frozenset(row - line.top for row in rows) for rows in found))

    def columns_read(self, column: int) -> frozenset[int]:
        """The other columns from which most of a column's formulas are calculated, row by row."""
        pattern, rows = max(self._line(False, column).items(), key=lambda item: len(item[1]), default=("", [1]))
        return frozenset(_Formula(pattern, rows[0], column, False, self._sheet).beside())

    def _labels(self, upright: Area, across: bool) -> dict[int, Sequence[object]]:
        """By column: those with text in the block to the left of these cells, and its first, which may hold dates.

        An empty column ends the block, unless it only parts the figures from their labels.
        """
        found: dict[int, Sequence[object]] = {}
        first: dict[int, Sequence[object]] = {}
        has_gap = False
        for column in range(upright.left - 1, 0, -1):
            line = upright._replace(left=column, right=column)
            cells = self._typed(line.transposed if across else line)
            distinct = set(cells) - {None}
            if not distinct and not (found or has_gap):
                has_gap = True
            elif any(cell and isinstance(cell, str) for cell in distinct):
                found[column], first = cells, {}
            elif distinct and not has_gap:
                first = {column: cells} if distinct != {""} else {}
            else:
                break
        return dict(sorted((found | first).items()))

    def _judge(self, across: bool, column: int, span: range, steps: int) -> Judged:
        summaries: set[int] = set()
        derived: set[int] = set()
        off_pattern, carried_on = [], set[int]()
        for pattern, all_rows in self._line(across, column).items():
            if not (rows := all_rows[bisect_left(all_rows, span.start) : bisect_left(all_rows, span.stop)]):
                continue
            first = _Formula(pattern, rows[0], column, across, self._sheet)
            for other in first.beside() if steps else ():  # a margin in a row of totals is no data either
                summaries.update(self._judged(across, other, span, steps - 1).summaries.intersection(rows))
            if first.own_rows() == [range(first.row - 1, first.row)]:
                carried_on.update(rows)
            if not _is_filled_down(first, rows):
                off_pattern += [first._replace(row=row) for row in rows]
        own_rows = {formula.row: formula.own_rows() for formula in off_pattern}
        for formula in off_pattern:
            own = own_rows[formula.row]
            # In a range that holds only the quarters' totals, those are the data.
            if not any(rows.start < span.stop and span.start < rows.stop for rows in own):
                derived.update([formula.row] if _gathers_rows_above(formula, span) else [])
            elif not _is_data(formula, own):
                (summaries if _summarises(formula, own) else derived).add(formula.row)
        of_other_rows = [formula.row for formula in off_pattern if not formula.beside()] if summaries else []
        for row in [*of_other_rows, *reversed(of_other_rows)]:  # as a variance reads a total
            if any(len(rows) == 1 and rows.start in summaries for rows in own_rows[row]):
                summaries.add(row)
        # A balance that is rolled forward has a pattern, whatever each row adds to it.
        derived -= {row for row in derived & carried_on if row - 1 in carried_on or row + 1 in carried_on}
        skipped = _skipped({row: own for row, own in own_rows.items() if row in summaries})
        return Judged(frozenset(summaries), frozenset(derived - summaries), frozenset(skipped))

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

    def other_rows(self) -> list[Area]:
        return [area for area in self.areas() if not area.top == area.bottom == self.row]

    def own_rows(self) -> list[range]:
        """The other rows that it reads in its own column."""
        own = (area for area in self.other_rows() if area.left <= self.column <= area.right)
        return [range(area.top, area.bottom + 1) for area in own]

    def beside(self) -> set[int]:
        """The other columns that it reads in its own row, and would in the next if it were filled down."""
        pairs = zip(self.areas(), self._replace(row=self.row + 1).areas())
        beside = (here for here, there in pairs if here.top == here.bottom == self.row == there.top - 1)
        return {column for area in beside for column in range(area.left, area.right + 1)} - {self.column}


def _is_filled_down(first: _Formula, rows: list[int]) -> bool:
    """A summary makes few cells of many. A running total or a moving average has more cells than it starts from."""
    read = [*first.own_rows(), *first._replace(row=rows[-1]).own_rows()]
    if not read:
        return len(rows) > 1 and rows[-1] - rows[0] < 2 * len(rows) - 2
    reach = range(min(each.start for each in read), max(each.stop for each in read))
    return len(rows) > len(reach) - sum(row in reach for row in rows)


def _gathers_rows_above(formula: _Formula, span: range) -> bool:
    """As =SUM(D2:D13)/SUM(E2:E13) does under a column of margins."""
    read = [area for area in formula.other_rows() if area.height > 1]
    are_above = bool(read) and all(span.start <= area.top and area.bottom < formula.row for area in read)
    return are_above and bool(_summarising_calls(formula.nodes()))


def _is_data(formula: _Formula, own: list[range]) -> bool:
    """A gap that is filled from its two neighbours, or "Other": a typed total less the rest."""
    nodes, cells = formula.nodes(), sorted({row for rows in own for row in (rows[0], rows[-1])})
    operations = [node for node in nodes if isinstance(node, Operation)]
    if len(cells) == 2 and cells[0] < formula.row < cells[1] and all(len(rows) == 1 for rows in own):
        names = {call.name for call in _summarising_calls(nodes)}
        return any(each.symbol in "/*" for each in operations) or not names.isdisjoint(_AVERAGES)
    is_remainder = len(own) == len(set(own)) and sum(map(len, own)) > 2
    return is_remainder and any(map(_takes_cells_away, operations))


def _summarises(formula: _Formula, own: list[range]) -> bool:
    nodes = formula.nodes()
    calls, symbols = _summarising_calls(nodes), {node.symbol for node in nodes if isinstance(node, Operation)}
    if ":" in symbols or any(len(rows) > 1 for rows in own):
        return bool(calls)
    if len(set(own)) == 1:  # the total of a group of one
        return any(call.name in ("SUM", "SUBTOTAL", "AVERAGE") for call in calls) and not symbols
    # A sum gathers, and a difference or ratio compares. B13+(B13-B12) and B13*B2/B1 carry a trend on.
    return bool(calls) or ("-" not in symbols if "+" in symbols else "*" not in symbols)


def _skipped(totals: dict[int, list[range]]) -> set[int]:
    found: set[int] = set()
    for row, read in totals.items():
        read = sorted(read, key=lambda rows: rows.start)
        gaps = [range(above.stop, below.start) for above, below in pairwise(read)]
        if 0 < 2 * sum(map(len, gaps)) < sum(map(len, read)):  # a total of typed subtotals steps over most rows
            found.update(*gaps, range(read[-1].stop, row))
        if read and len(between := range(row + 1, read[0].start)) <= 3:  # as a goal is, under a total at the top
            found.update(between)
    for read in totals.values() if found else ():
        found.difference_update(*read)
    return found


def _takes_cells_away(operation: Operation) -> bool:
    """MAX less MIN does not."""
    from_cells = any(isinstance(node, Reference) for node in walk(operation.right))
    return operation.symbol == "-" and from_cells and not _summarising_calls(walk(operation.left))


def _summarising_calls(nodes: Iterable[Node]) -> list[Call]:
    return [node for node in nodes if isinstance(node, Call) and node.name in SUMMARISING]
