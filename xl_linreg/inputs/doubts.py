"""Rows that may or may not be data. Each doubt is an error that offers both ways out, until an option settles it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.layout.totals import Totals
from xl_linreg.inputs.values.cells import is_blank, label
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.inputs.values.suspects import find_missing_codes
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.wording import short


class Doubt(NamedTuple):
    """One that is not about totals, so that `doubts=` settles it."""

    column: Numbers
    rows: Ints
    error: InputError


def refuse_doubtful_totals(totals: Totals, y_as_read: Floats, in_use: Sequence[Numbers | Categories]) -> None:
    """A row that has a gap in a column in use is left out either way, so there is nothing to settle."""

    def is_filled(column: Numbers | Categories, row: int) -> bool:
        if isinstance(column, Numbers):
            return not np.isnan(column.values[row])
        return not is_blank(column.source.column.cell(row))

    has_y = ~np.isnan(y_as_read)  # once y is coded as two outcomes, the rows in doubt have none
    rows = [row for row in totals.doubtful if has_y[row] and all(is_filled(column, row) for column in in_use[1:])]
    if rows:
        y = in_use[0].source
        them, they_are = (y.name_rows(rows, 7), "they are") if rows[1:] else ("it", "it is")
        keep = "proven" if totals.rows else "keep"  # totals=keep would fit the sure totals as well
        raise InputError(
            f"{y.place(rows[0])} may not be data: {totals.doubtful[rows[0]]}.",
            f'Add "totals=drop" to leave {them} out, or "totals={keep}" if {they_are} data.',
        )


def find_doubts(y: Numbers, predictors: Sequence[Numbers], used: Ints | None) -> Iterator[Doubt]:
    for column in (y, *predictors):
        values, source = column.values if used is None else column.values[used], column.source
        extremes = source.column.extremes if values is source.column.numbers else None
        for code in find_missing_codes(values, only_sure=True, extremes=extremes):
            fix = f'Add "missing={label(code)}" if that means no value, or "doubts=keep" if it is data.'
            rows = np.flatnonzero(values == code) if used is None else used[values == code]
            where = f"{short(source.name)} is {label(code)} in {source.name_rows(rows, 3)}"
            problem = f"{where}, far outside its other values."
            yield Doubt(column, rows, InputError(problem, fix))
        if column is y and (count := _closing_zeros(values)):
            rows = np.arange(len(values))[-count:] if used is None else used[-count:]
            error = InputError(
                f"{short(source.name)} ends with 0 in {source.name_rows(rows, 3)}, but was never near 0 before.",
                'Add "doubts=drop" if they are not yet filled in, or "doubts=keep" if they are data.',
            )
            yield Doubt(column, rows, error)


def _closing_zeros(y: Floats) -> int:
    """How many zeros end a series that had none, and was not falling toward them. A single one is no doubt."""
    if len(y) < 5 or y.item(-1) or y.item(-2):
        return 0
    earlier = y[: int((y == 0).argmax())]
    if len(earlier) < 3 or y[len(earlier) :].any() or len(np.unique(earlier)) < 2:
        return 0
    usual = np.median(np.abs(earlier))
    is_near_zero = (usual <= 5 and not (earlier % 1).any()) or np.abs(earlier[-2:]).mean() < 0.2 * usual
    return 0 if is_near_zero else len(y) - len(earlier)
