"""A category that is filled only on each group's first row, as merged cells and pivot tables leave it.

Region  Sales
North   521
        540     North too, or unknown?
South   601
        655
"""

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.values.cells import Kind
from xl_linreg.inputs.values.columns import Categories, as_categories
from xl_linreg.inputs.values.conversion import Reading, read_column
from xl_linreg.model.arrays import Mask
from xl_linreg.wording import short


def read_categories(reading: Reading, y: Reading, set_aside: Mask | None, options: Options) -> Categories:
    """Raises InputError if the blanks look like merged cells and `gaps=` does not say what they are."""
    categories = as_categories(_filled_down(reading) if options.gaps == "fill down" else reading, set_aside)
    if options.gaps is None and categories.missing is not None:
        _refuse_merged_labels(reading, y, set_aside)
    return categories


def with_merged_years(reading: Reading, y: Reading, set_aside: Mask | None, options: Options) -> Reading:
    """A year is a number, but heads its group of rows just as a category does."""
    if reading.source.complete or options.gaps not in (None, "fill down"):
        return reading
    values = reading.values[~np.isnan(reading.values)]
    if not len(values) or values.min() < 1900 or values.max() > 2100 or (values % 1).any():
        return reading
    if options.gaps is None:
        _refuse_merged_labels(reading, y, set_aside)
    return _filled_down(reading) if options.gaps else reading


def read_filled(source: Source, options: Options) -> Reading:
    """For a column of labels or times, which `gaps=fill down` fills."""
    reading = read_column(source, options)
    return _filled_down(reading) if options.gaps == "fill down" else reading


def _filled_down(reading: Reading) -> Reading:
    """The column with each blank cell replaced by the nearest filled cell above it."""
    column, kinds = reading.source.column, reading.kinds_without(None)
    above = np.maximum.accumulate(np.where(kinds == Kind.BLANK, 0, np.arange(len(kinds))))
    codes = None if column.codes is None else column.codes[above]
    source = reading.source._replace(column=column._replace(numbers=column.numbers[above], codes=codes))
    return reading._replace(source=source, values=reading.values[above], kinds=kinds[above])


def _refuse_merged_labels(reading: Reading, y: Reading, set_aside: Mask | None) -> None:
    """Gaps by accident are few, and fall between equal labels too. Merged labels change at every filled cell."""
    has_label = reading.kinds_without(None) != Kind.BLANK
    is_data = y.kinds_without(set_aside) != Kind.BLANK
    gaps = is_data & ~has_label
    if 4 * gaps.sum() < is_data.sum() or gaps.sum() < 2 or not has_label[: gaps.argmax()].any():
        return
    rows = np.flatnonzero(has_label | is_data)
    heads_a_gap = has_label[rows[:-1]] & gaps[rows[1:]]
    labelled = has_label & (is_data if set_aside is None else ~set_aside)
    labels = as_categories(reading, ~labelled).codes[labelled]
    changes = int(np.count_nonzero(np.diff(labels)))
    if 2 * heads_a_gap.sum() >= len(labels) and changes >= 0.9 * (len(labels) - 1):
        source = reading.source
        raise InputError(
            f"{source.place(int(gaps.argmax()))} is blank, and {short(source.name)} is filled only at the start of "
            "each group, as merged cells leave it.",
            f'Add "gaps=fill down" to repeat each label, or "gaps=drop" to leave those {source.line}s out.',
        )
