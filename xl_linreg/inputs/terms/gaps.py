"""`gaps=keep`: a blank category is a category, and a missing number is its column's mean with a term that marks it.

A filled column keeps its `missing` mask, which then says where the gaps were. y is never filled, and nor is a date that
places its row in the calendar.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.ranges import Column, Source
from xl_linreg.inputs.sample import ColumnKey, Columns, Sample
from xl_linreg.inputs.terms.names import Y_COLUMN
from xl_linreg.inputs.terms.transform import NumericTransform, Predictor
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.model.arrays import mean
from xl_linreg.wording import listing, short

BLANK = "(blank)"


def with_gaps_filled(sample: Sample) -> Sample:
    means = _means(sample)
    columns = filled_columns(sample.columns, means)
    columns |= {key: _with_blank_category(each) for key, each in columns.items() if isinstance(each, Categories)}
    numbers = [columns[key] for key in means]
    names = [each.source.name for each in numbers if each.missing is not None and sample.take(each.missing).any()]
    remarks = (f"Gaps in {listing(names, 3)} are filled with the column's mean.",) if names else ()
    return sample._replace(columns=columns, term_remarks=sample.term_remarks + remarks)


def refuse_empty_columns(sample: Sample) -> None:
    for key in _means(sample):
        column = sample.columns[key]
        if column.missing is not None and sample.take(column.missing).all():
            name = short(column.source.name)
            raise InputError(
                f"{name} is empty in every {column.source.line} used, so it has no mean to fill its gaps.",
                f"Leave it out with terms=-{short(bracketed(column.source.name))}.",
                NUM,
            )


def fills(sample: Sample, options: Options) -> dict[ColumnKey, float]:
    """What stands in for a missing number in a new case: the same as in the sample."""
    if options.gaps != "keep":
        return {}
    means = _means(sample)
    for key in means:
        column = sample.columns[key]
        if isinstance(column, Numbers) and column.missing is not None:
            means[key] = float(column.values[column.missing.argmax()])
    return means


def filled_columns(columns: Columns, means: Mapping[ColumnKey, float]) -> Columns:
    filled = dict(columns)
    for key, value in means.items():
        column = columns.get(key)
        if isinstance(column, Numbers) and column.missing is not None:
            filled[key] = column._replace(values=np.where(column.missing, value, column.values))
    return filled


def markers(predictors: Sequence[Predictor], sample: Sample) -> Iterator[NumericTransform]:
    """One for each predictor that rests on a filled gap in some row in use."""
    for predictor in predictors:
        has_gaps = sample.columns[predictor.key].missing is not None
        if has_gaps and isinstance(predictor, NumericTransform) and not predictor.reads_y:
            marker = predictor.gap_marker().learn(sample)
            assert isinstance(marker, NumericTransform)
            if marker.in_sample(sample).any():
                yield marker


def unknown_numbers(count: int) -> Numbers:
    values = np.full(count, np.nan)
    return Numbers(Source("", Column(values), 0), values, np.ones(count, bool))


def _means(sample: Sample) -> dict[ColumnKey, float]:
    means = {}
    for key, column in sample.columns.items():
        if isinstance(column, Numbers) and key[0] != Y_COLUMN and key[0] not in sample.calendar_columns:
            known = sample.take(column.values)
            if column.missing is not None:  # a fold fills again the gaps that all the rows have filled
                known = known[~sample.take(column.missing)]
            known = known[~np.isnan(known)]
            means[key] = mean(known) if len(known) else 0.0
    return means


def _with_blank_category(column: Categories) -> Categories:
    """It comes last, so that it is not the baseline. A pivot table's own "(blank)" is the same category."""
    if (missing := column.missing) is None:
        return column
    if BLANK not in column.keys:
        column = column._replace(keys=[*column.keys, BLANK], cells=[*column.cells, BLANK])
    return column._replace(codes=np.where(missing, column.keys.index(BLANK), column.codes))
