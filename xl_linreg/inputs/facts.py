"""What the workbook shows about the rows of the data, beyond the values in the arguments.

It is evidence for telling data from totals, and never enters a model. A spreadsheet does not recalculate when a label
outside the arguments changes, so until it does, a result stands as it would have with the old label.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.inputs.ranges import Column, Source, to_column
from xl_linreg.places import origin_of, ranges_behind


class Facts(NamedTuple):
    totals: list[int]
    doubtful: dict[int, str]
    """Each with the reason in words."""
    labels: list[Column]
    """Columns that stand beside the ranges."""
    derived: set[int]
    """The rows whose y is calculated from other rows, unlike the rest of its column."""


class _Line(NamedTuple):
    """One column of a range, from the top of the argument."""

    facts: SheetFacts
    cells: Area
    across: bool
    source: Source

    def data_rows(self, rows: frozenset[int]) -> set[int]:
        return {row - self.source.top for row in rows if 0 <= row - self.source.top < len(self.source.column.numbers)}


def workbook_facts(amounts: Sequence[Source], others: Sequence[Source]) -> Facts:
    """`amounts` are the columns of numbers in use, y first. `others` are any further columns of the arguments."""
    if not (lines := [line for source in amounts for line in _lines(source)]):
        return Facts([], {}, [], set())
    judged = [(line, line.facts.judge(line.cells, line.across)) for line in lines]
    totals = set().union(*(line.data_rows(found.summaries) for line, found in judged))
    # One figure of its own makes a row an observation, in which some other figure was estimated.
    derived = set.intersection(*(line.data_rows(found.derived) for line, found in judged))
    doubtful = dict.fromkeys(sorted(derived), "its formula is unlike its column's, and reads other rows")
    first, found = judged[0]
    doubtful |= dict.fromkeys(sorted(first.data_rows(found.skipped)), "the sheet's own totals leave it out")
    labels = _labels(first, [*amounts, *others])
    doubtful = {row: why for row, why in doubtful.items() if row not in totals}
    return Facts(sorted(totals), doubtful, labels, first.data_rows(found.derived))


def _lines(source: Source) -> list[_Line]:
    """A calculated argument has one for each range that it is made of. A single column stands for every column."""
    lines = []
    for area, facts, _ in ranges_behind(source.argument):
        across = area.height == 1 or (source.line == "column" and area.width > 1)
        upright = area.transposed if across else area
        cells = upright.part(0, source.at if upright.width > 1 else 0, upright.height, 1)
        if facts and cells.overlaps(upright):
            lines.append(_Line(facts, cells.transposed if across else cells, across, source))
    return lines


def _labels(y: _Line, given: Sequence[Source]) -> list[Column]:
    def upright(area: Area) -> Area:
        return area.transposed if y.across else area

    areas = {upright(origin.area) for name in {each.argument for each in given} if name and (origin := origin_of(name))}
    data = upright(y.cells).part(y.source.top, 0, len(y.source.column.numbers), 1)
    start = next((area.left for area in areas if area.overlaps(data)), data.left)
    beside = y.facts.labels(data._replace(left=start, right=start), y.across)
    return [
        to_column(cells)
        for column, cells in beside.items()
        if not any(area.overlaps(data._replace(left=column, right=column)) for area in areas)
    ]
