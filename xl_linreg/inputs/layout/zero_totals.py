"""Subtotals of 0, in a sheet whose other totals are known.

    Ann            3    71.5
    Bob            2       0
    North összesen 5    71.5
    Cy             4       0
    Di             1       0
    South összesen 5       0

Any of the last three rows sums the zeros before it, so y cannot say which is a subtotal. But a sheet writes all of
its subtotals alike. Whatever marks out the known ones, such as a word, a gap or an empty row, marks out these too.
Failing that, the other columns must add up. Where there are none, the zeros are in doubt.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from xl_linreg.inputs.layout import evidence
from xl_linreg.inputs.layout.evidence import agrees
from xl_linreg.inputs.layout.runs import Figures
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.arrays import Floats, Ints, Mask

_SURE = 1.2
"""Little evidence is asked, since the sheet is known to have subtotals."""
_LONGEST_GROUP = 200
_WORD = re.compile(r"[^\W\d]+")


def find_zero_totals(
    figures: Figures, columns: Sequence[Column], found: dict[int, Cause], stand_above: bool
) -> tuple[list[int], list[int]]:
    """The rows that are subtotals of 0, and those in doubt. `stand_above` says where the known totals stand."""
    y = figures.y
    is_data = np.ones(len(y), bool)
    is_data[list(found)] = False
    if not is_data.any() or y[is_data].all():
        return [], []
    subtotals = _subtotals(y, found, is_data)
    if not subtotals:  # the one total may be a subtotal, if all other groups are 0
        odd = figures.breaks_pattern
        is_telling = odd[list(found)].all() and not odd[is_data & (y != 0)].any()
        return [], np.flatnonzero(odd & is_data).tolist() if is_telling else []
    stretches = _stretches(y, is_data, stand_above)
    marks = [
        mark
        for mark in _marks(figures, columns, subtotals[0], stand_above)
        if mark[subtotals].all() and not mark[is_data & (y != 0)].any() and 2 * mark.sum() <= len(y)
    ]
    if marks:
        is_marked = np.any(marks, axis=0)
        return [row for rows in stretches for row in rows if is_marked[row] and y[row] == 0], []
    others = figures.others[figures.rows]
    others = others[:, ~np.isnan(others[subtotals]).any(axis=0)]
    verdicts = [each for rows in stretches for each in _by_other_columns(rows, y, others)]
    return [row for row, is_sure in verdicts if is_sure], [row for row, is_sure in verdicts if not is_sure]


def _subtotals(y: Floats, found: dict[int, Cause], is_data: Mask) -> list[int]:
    """The known totals, other than a grand total at either end."""
    data, whole = np.flatnonzero(is_data), float(y[is_data].sum())
    totals = [row for row, kind in sorted(found.items()) if kind is Cause.TOTAL and y[row]]
    inner = [row for row in totals if data[0] < row < data[-1]]
    if not inner:  # of two equal totals, the first is the subtotal of the only group that is not 0
        return totals[:1] if len(totals) > 1 else []
    return inner + [row for row in totals if not data[0] < row < data[-1] and not agrees(y[row], whole)]


def _stretches(y: Floats, is_data: Mask, stand_above: bool) -> list[list[int]]:
    """After each known total, the rows up to the last one at which both y and its running sum are 0."""
    stretches = []
    data = np.flatnonzero(is_data)[:: -1 if stand_above else 1]
    for rows in np.split(data, np.flatnonzero(np.abs(np.diff(data)) > 1) + 1):
        sums_to_zero = (y[rows] == 0) & (np.abs(np.cumsum(y[rows])) <= 1e-12 * np.abs(y[rows]).max())
        if sums_to_zero.any():
            stretches.append(rows[: np.flatnonzero(sums_to_zero)[-1] + 1].tolist())
    return stretches


def _marks(figures: Figures, columns: Sequence[Column], subtotal: int, stand_above: bool) -> Iterator[Mask]:
    """Ways in which a subtotal may look unlike data, each as the rows that look so."""
    rows = figures.rows
    yield np.isin(np.arange(len(rows)), list(figures.labels))
    yield np.append(stand_above, np.diff(rows) > 1)  # an empty row before it
    yield np.append(np.diff(rows) > 1, not stand_above)
    for column in columns:
        yield np.isnan(column.numbers[rows]) & _holds(column, rows, None)
        for word in _words(column.cell(rows[subtotal])):
            yield _holds(column, rows, word)


def _words(cell: object) -> list[str]:
    return _WORD.findall(label(cell).lower())[:5] if isinstance(cell, str) else []


def _holds(column: Column, rows: Ints, word: str | None) -> Mask:
    """Which rows have a text with this word. With None, which have no text."""
    if column.codes is None:
        return np.full(len(rows), word is None)
    holds = [word in _words(cell) if word else not label(cell) for cell in column.others]
    return np.asarray(np.array([*holds, word is None])[column.codes[rows]])


def _by_other_columns(rows: list[int], y: Floats, others: Floats) -> Iterator[tuple[int, bool]]:
    """Each row that may be a subtotal of two or more before it, and whether it surely is."""
    starts = [0]  # each group's place in `data`
    data: list[int] = []
    for row in rows:
        groups = [data[start:] for start in starts[-_LONGEST_GROUP:] if 2 <= len(data) - start <= _LONGEST_GROUP]
        if data and starts[-1] < len(data):
            groups = groups[-1:] if len(data) - starts[-1] >= 2 else []  # only a total of totals spans groups
        is_zero = [group for group in groups if not y[row] and agrees(0.0, float(y[group].sum()))]
        strength = max((_of_summary(others[row], others[group]) for group in is_zero), default=-1.0)
        if strength >= 0:
            yield row, strength >= _SURE
        if strength < _SURE:
            data.append(row)
        elif starts[-1] < len(data):
            starts.append(len(data))


def _of_summary(values: Floats, parts: Floats) -> float:
    """That a row's other columns are sums or means. It is 0 if there are no such columns, and −1 if none agrees."""
    signs = []
    for value, column in zip(values.tolist(), parts.T):
        known = column[~np.isnan(column)]
        if len(known) and evidence.is_sum(value, known):
            signs.append(evidence.of_sum(value, known) + evidence.of_size(value, known))
        elif len(known) and agrees(value, float(known.mean())):
            signs.append(evidence.of_mean(value, known))
    return sum(signs) if signs or not len(values) else -1.0
