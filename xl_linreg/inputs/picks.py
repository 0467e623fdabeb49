"""Rows of the data that a text such as "Year=2025" or "Zone=A; Date=2025 Q3" picks."""

import re

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.layout.merged_labels import read_categories, with_merged_years
from xl_linreg.inputs.options import Options, split_outside, unbracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.arguments import typed_date
from xl_linreg.inputs.time.columns import read_times
from xl_linreg.inputs.time.step import months_of
from xl_linreg.inputs.values.cells import category_key, label
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.inputs.values.dates import named_period
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.wording import match_key, nearest, quoted, short


def picked_rows(text: str, sample: Sample, options: Options) -> tuple[Mask, set[int]]:
    """Which rows of the sheet meet every condition, and the columns that the conditions are on."""
    rows, columns = np.ones(sample.sheet.block.height, bool), set()
    for condition in filter(None, split_outside(text, ";")):
        name, _, value = (unbracketed(each.strip()) for each in condition.partition("="))
        columns.add(at := _column(name, sample))
        rows &= _rows_with(value, at, sample, options)
    if not sample.take(rows).any():
        raise InputError(f"No {sample.sheet.y.line} that the model uses has {quoted(text)}.", "Pick others.", NA)
    return rows, columns


def _column(name: str, sample: Sample) -> int:
    """With no column of that name, "Year" stands for the only column of dates."""
    if (at := sample.sheet.find(name)) is not None:
        return at
    if match_key(name) == "year":
        dated = [each.at for each in sample.time_index.candidates if each.dates and each.at is not None]
        if len(dated) == 1:
            return dated[0]
    raise sample.sheet.unknown_column(name)


def _rows_with(value: str, at: int, sample: Sample, options: Options) -> Mask:
    y, source = sample.readings[sample.sheet.y_column], sample.sheet.x[at]
    cells = with_merged_years(read_column(source, options), y, sample.set_aside, options)
    column = read_categories(cells, y, sample.set_aside, options)
    if (key := category_key(value)) in column.keys:
        return np.asarray(column.codes == column.keys.index(key))
    if re.fullmatch(r"\d{4}", value) or not np.isnan(typed_date(value)):
        times = read_times(sample.sheet, at, options, sample.set_aside)
        if times.dates:
            return _in_period(value, times.values)
    problem = f"{short(source.name)} is never {quoted(value)}."
    raise InputError(problem, nearest(value, map(label, column.cells[:1000]), problem), NA)


def _in_period(period: str, days: Floats) -> Mask:
    """A year, a quarter, a month, a week or a day."""
    if not period.isdigit() and np.isnan(named_period(period)):
        return np.asarray(np.floor(days) == typed_date(period))
    if "w" in period.lower():
        return np.asarray((days >= named_period(period)) & (days < named_period(period) + 7))
    if period.isdigit():
        first, length = 12 * (int(period) - 1970), 12
    else:
        first, length = months_of(np.array([named_period(period)]))[0], 3 if "q" in period.lower() else 1
    months = months_of(days)
    return np.asarray((months >= first) & (months < first + length))
