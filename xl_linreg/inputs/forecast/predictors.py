"""The columns that `terms=` names, as one number for each group and period."""

from collections.abc import Callable, Sequence

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.forecast.future import FutureRows
from xl_linreg.inputs.new_cases import read_like
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import ColumnKey, ColumnRequest, Sample
from xl_linreg.inputs.terms.encoding import build_encoding
from xl_linreg.inputs.terms.lags import SeriesTransform
from xl_linreg.inputs.terms.parser import Expression
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.model.arrays import Floats
from xl_linreg.wording import quoted


class Terms:
    """A lag or a carry-over runs along the calendar, so it is taken after the rows have become periods."""

    def __init__(self, expressions: Sequence[Expression]) -> None:
        self.plain: list[Expression] = []
        self.lagged: list[SeriesTransform] = []
        for expression in expressions:
            transforms = [transform for transform, _ in expression.factors]
            looks_back = [each for each in transforms if isinstance(each, SeriesTransform)]
            text = f"LINFORECAST cannot use {quoted(expression.text)}"
            if any(each.reads_y for each in transforms):
                raise InputError(f"{text}, because it follows y's own history by itself.", "Take it out of terms=.")
            if expression.lacks_number:
                raise InputError(f"{text} with no number.", "Give the number, which LINFIT can estimate for you.")
            if looks_back and sum(power for _, power in expression.factors) > 1:
                raise InputError(f"{text}.", "Write a lag or a carry-over as a term by itself.")
            self.lagged += looks_back
            self.plain += [] if looks_back else [expression]

    @property
    def requests(self) -> list[ColumnRequest]:
        return [ColumnRequest(each.column, "numbers", allows_gaps=True) for each in self.lagged]

    @property
    def columns(self) -> list[int]:
        return sorted({at for each in self.plain for at in each.columns} | {each.column for each in self.lagged})

    def by_period(
        self,
        sample: Sample,
        future: FutureRows,
        options: Options,
        averaged: Callable[[Floats], Floats],
        shape: tuple[int, int],
    ) -> tuple[list[str], Floats]:
        """The terms' names, and groups × periods × terms. `averaged` takes the data's rows, then the future's."""
        encoding = build_encoding(self.plain, sample, options)
        limits.check_cells(shape[0] * shape[1], len(encoding.names) + len(self.lagged))
        columns = {key: future_column(key, future, sample, options) for key in sample.columns if key[0] in self.columns}
        rows = [(sample.columns, sample.sheet.block.height), (columns, len(future.filled))]
        variables = np.vstack([encoding.encode(*each) for each in rows])
        values = [averaged(variables[:, list(monomial)].prod(axis=1)) for monomial in encoding.monomials[1:]]
        for term in self.lagged:
            column = term.numbers_in(sample)
            series = averaged(np.concatenate([column.values, term.numbers_among(columns).values]))
            values.append(np.array([_along(term, column, each) for each in series]))
        return [*encoding.names[1:], *(each.name for each in self.lagged)], np.stack(values, axis=-1)


def _along(term: SeriesTransform, column: Numbers, values: Floats) -> Floats:
    """A carry-over opens as if its first periods had long been usual, and a gap adds nothing to it."""
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        return values
    series, opening = values[known[0] :], np.nan
    if not term.delay:
        series, opening = np.nan_to_num(series), float(values[known[:6]].mean())
    found = np.append(values[: known[0]], term.after_long_at(opening).apply(column._replace(values=series)))
    return found if term.delay else np.where(np.isnan(values), np.nan, found)


def future_column(key: ColumnKey, future: FutureRows, sample: Sample, options: Options) -> Numbers | Categories:
    """A column that the future lacks is all gaps."""
    if key[0] in future.sources:
        return read_like(key, future.sources[key[0]], sample, options, ~future.filled)
    if isinstance(known := sample.columns[key], Categories):
        return known._replace(codes=np.full(len(future.filled), -1), missing=future.filled)
    return known._replace(values=np.full(len(future.filled), np.nan), missing=future.filled)
