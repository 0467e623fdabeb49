"""A table with its numbers and dates converted as a fit converts them, for writing to a sheet."""

import math
from dataclasses import dataclass

import numpy as np

from xl_linreg.inputs.reasons import NOT_DATA
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.spec import ModelSpec
from xl_linreg.inputs.values.cells import Kind, is_blank, label
from xl_linreg.inputs.values.columns import Categories, is_numeric
from xl_linreg.inputs.values.conversion import Reading, read_column
from xl_linreg.inputs.values.dates import from_serial_day
from xl_linreg.inputs.values.text_numbers import has_suffix


@dataclass(frozen=True)
class TidyTable:
    headings: list[str]
    rows: list[list[object]]
    y_index: int
    categories: dict[int, list[str]]
    not_data: list[int]
    """The rows that are totals, or notes below the data."""
    top: int
    """How many of the given rows lie above the data."""


def tidy_table(spec: ModelSpec) -> TidyTable:
    """Empty columns are dropped. Raises InputError as a formula on these cells would."""
    with np.errstate(all="ignore"):
        sheet, sample = spec.sheet, spec.sample()
    categories = {
        at: [label(column.cells[code]) for code in np.unique(sample.take(column.codes))]
        for (at, _), column in sample.columns.items()
        if isinstance(column, Categories)
    }
    kept, columns = [], []
    for at, source in enumerate(sheet.x):
        reading = sample.readings.get(at) or read_column(source, spec.options)
        used = at in sample.readings
        converts = at not in categories and (used or (is_numeric(reading, None) and not _may_be_codes(reading)))
        if used or not source.column.is_empty:
            kept.append(at)
            columns.append(_cells(reading, converts))
    return TidyTable(
        [sheet.x[at].name for at in kept],
        list(map(list, zip(*columns))),
        kept.index(sheet.y_column or 0),
        {kept.index(at): names for at, names in categories.items()},
        _not_data(sample),
        sheet.y.top,
    )


def _not_data(sample: Sample) -> list[int]:
    totals = sample.left_out_for(*NOT_DATA)
    has_number = np.any([~np.isnan(reading.values) for reading in sample.readings.values()], axis=0)
    has_number[sample.sheet_rows(np.arange(len(sample.y)))] = True  # a logistic model may have only text
    below = np.flatnonzero(has_number).max(initial=-1) + 1
    columns = [source.column for source in sample.sheet.x]
    notes = [
        row
        for row in range(below, len(has_number))
        if sum(not is_blank(column.cell(row)) for column in columns) <= max(2, len(columns) // 2)
    ]
    return sorted({*map(int, totals), *notes})


def _may_be_codes(reading: Reading) -> bool:
    """Converting would spoil 007, 3B, 14:30 or a number of over 15 digits, or would guess at the decimal mark."""
    texts = (cell.strip() for cell in reading.source.column.others if isinstance(cell, str))
    return bool(reading.doubt) or any(
        has_suffix(text) or ":" in text[:5] or (text.isdigit() and (len(text) > 15 or text[0] == "0" != text))
        for text in texts
    )


def _cells(reading: Reading, converts: bool) -> list[object]:
    column = reading.source.column
    cells: list[object] = [None if math.isnan(number) else number for number in column.numbers.tolist()]
    if column.codes is None or reading.kinds is None:
        return cells
    rows = np.flatnonzero(column.codes >= 0)
    found = (each[rows].tolist() for each in (column.codes, reading.kinds, reading.values))
    for row, code, kind, value in zip(rows.tolist(), *found):
        cell = column.others[code]
        if converts and isinstance(cell, str) and not math.isnan(value):
            cell = from_serial_day(value) if kind == Kind.DATE else value
        cells[row] = cell
    return cells
