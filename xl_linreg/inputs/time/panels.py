"""The columns, such as Store and Product, that tell apart the rows of each period in a table of several series."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.sheet import Sheet
from xl_linreg.model.arrays import Ints

_MOST_LABEL_COLUMNS = 6


class Panel(NamedTuple):
    columns: tuple[int, ...]
    series: Ints
    """For each row of the sheet, from 0."""


def possible_panels(sheet: Sheet, free: Iterable[int], rows: Ints, periods: Ints, shortest: int) -> Iterator[Panel]:
    """Each one or two `free` columns that give no series a period twice. Text comes before whole numbers."""
    labels = {}
    for at in sorted(free, key=lambda at: sheet.x[at].column.codes is None):
        column = sheet.x[at].column
        values = column.numbers[rows] if column.codes is None else column.codes[rows]
        if not (values % 1).any() and 1 < len(np.unique(values)) <= len(rows) / shortest:
            labels[at] = np.unique(values, return_inverse=True)[1]
    names = list(labels)[:_MOST_LABEL_COLUMNS]
    for columns in (*combinations(names, 1), *combinations(names, 2)):
        series = np.zeros(sheet.block.height, np.intp)
        series[rows] = np.unique(labels[columns[0]] * len(rows) + labels[columns[-1]], return_inverse=True)[1]
        if len(np.unique(periods * len(rows) + series[rows])) == len(rows):
            yield Panel(columns, series)
