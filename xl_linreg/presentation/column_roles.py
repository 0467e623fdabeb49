"""Telling the columns that could explain y from those that merely label a row, as in:

Row   Job ID   Customer     Remark              Currency   Month      Hours
1     40217    A. Okafor    Second visit, wet   EUR        2024 Jan   2.5
2     40388    B. Lindqvist                     EUR        2024 Feb   4
"""

import re
from enum import Enum

import numpy as np

from xl_linreg.inputs.values.cells import Kind, label
from xl_linreg.inputs.values.columns import is_numeric
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.inputs.values.dates import named_period, numbered_periods
from xl_linreg.inputs.values.text_numbers import looks_like_date, unit_of
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.results.checks.columns import is_named_like_a_code

_ROW_NUMBER_HEADING = re.compile(
    r"(?i)row ?(names?|numbers?|no\.?|num)?|index|obs|unnamed: ?\d+|\.\.\.\d+|#|no\.?|nr\.?"
)
_ID_HEADING = re.compile(r"(?i:(^|[\W_])(id|uid|uuid|guid|key))$|(?i:^id[\W_])|[a-z](ID|Id)$|^[A-Z]ID$")
_SERIAL_HEADING = re.compile(
    r"(?i)(^|[\W_])(no|nr|num|number|code|ref|reference|order|invoice|serial|ticket|case)\.?$|#$"
)
_TIME_HEADING = re.compile(r"(?i)^t$|time|day|week|month|quarter|period|year|trend")
_CYCLE_HEADING = re.compile(r"(?i)month|mo|mnth|quarter|qtr|weekday|day.?of.?week|season")
_FEW_CATEGORIES, _MOST_CATEGORIES, _ROWS_A_CATEGORY = 10, 500, 3
_MOST_LABELS, _ROWS_A_LABEL, _SHARE_OF_WORDS = 20, 10, 0.05
_SURE_RUN = 20
_TEXTS_SAMPLED = 500


class ColumnRole(Enum):
    """The value of a role that is left out of the model is the reason, as a report gives it."""

    PREDICTOR = "predictor"
    PERIODS = "periods"
    GROUP_ID = "codes that many rows share"
    CYCLE = "places in the calendar"
    LABELS = "a few labels"
    MIXED = "a mix of numbers and words"
    ROW_NUMBERS = "row numbers"
    ID = "ID numbers or codes"
    NAMES = "names or free text"
    UNHEADED = "no heading"
    CONSTANT = "the same in every row"
    EMPTY = "empty"
    UNREADABLE = "cells that cannot be read"
    REPEATS_TIME = "the time, which another column gives"
    PART_OF_Y = "part of what is to be explained, or made from it"


def role_of(column: Reading, heading: str, rows: Mask) -> ColumnRole:
    """Judged on the `rows` that have a y. A column that is merely hard to read is a predictor."""
    if is_numeric(column, ~rows):
        return _role_of_a_mix(column, rows) or _role_of_numbers(column, heading, rows)
    codes, cells = column.source.column.codes, column.source.column.others
    assert codes is not None and column.kinds is not None
    counts = np.bincount(codes[rows & (column.kinds == Kind.TEXT)], minlength=len(cells))
    texts = [label(cells[code]) for code in np.flatnonzero(counts)[:_TEXTS_SAMPLED]]
    if 2 * np.isfinite(list(map(named_period, texts))).sum() > len(texts):
        return ColumnRole.PERIODS
    if 2 * sum(looks_like_date(text) or bool(unit_of(text)) for text in texts) > len(texts):
        return ColumnRole.PREDICTOR
    if not _are_groups(int(np.count_nonzero(counts)), int(counts.sum())):
        return ColumnRole.ID if _ID_HEADING.search(heading) else ColumnRole.NAMES
    if not heading:
        return ColumnRole.UNHEADED
    return ColumnRole.CONSTANT if counts.max() == rows.sum() else ColumnRole.PREDICTOR


def stray_words(column: Reading, rows: Mask) -> list[str]:
    """In a column of numbers, the texts of a few cells that are none, such as "1o5" or "ask Jo"."""
    words, count = _words(column, rows)
    return words if is_numeric(column, ~rows) and count < max(_ROWS_A_CATEGORY, _SHARE_OF_WORDS * rows.sum()) else []


def _words(column: Reading, rows: Mask) -> tuple[list[str], int]:
    """The different texts in these rows, and how many rows hold one."""
    codes, cells = column.source.column.codes, column.source.column.others
    if codes is None or column.kinds is None:
        return [], 0
    codes = codes[rows & (column.kinds == Kind.TEXT)]
    return [label(cells[code]) for code in np.unique(codes)], len(codes)


def are_labels(column: Reading, rows: Mask) -> bool:
    """Whether enough rows share each value for the column to be a category."""
    cells = {column.source.column.cell(row) for row in np.flatnonzero(rows).tolist()}
    return _are_groups(len(cells), int(rows.sum()))


def _role_of_a_mix(column: Reading, rows: Mask) -> ColumnRole | None:
    """Cylinders of 4, 6, 8 and "rotary". None for a slip, such as "1o5" or a lone "ask Jo"."""
    words, texts = _words(column, rows)
    if not words or any(character.isdigit() for word in words for character in word):
        return None
    numbers = column.values[rows & np.isfinite(column.values)]
    filled = len(numbers) + texts
    if len(np.unique(numbers)) + len(words) <= min(_MOST_LABELS, filled / _ROWS_A_LABEL):
        return ColumnRole.LABELS
    return ColumnRole.MIXED if texts >= max(_ROWS_A_CATEGORY, _SHARE_OF_WORDS * filled) else None


def _role_of_numbers(column: Reading, heading: str, rows: Mask) -> ColumnRole:
    numbers = column.values[rows & np.isfinite(column.values)]
    if column.kinds is not None and np.isin(column.kinds[rows], (Kind.TRUE, Kind.FALSE, Kind.ERROR)).any():
        return ColumnRole.PREDICTOR
    if not len(numbers):
        return ColumnRole.EMPTY
    if not heading:
        return ColumnRole.ROW_NUMBERS if _count_the_rows(numbers) else ColumnRole.UNHEADED
    if numbers.min() == numbers.max() and len(numbers) == rows.sum():
        return ColumnRole.CONSTANT
    if column.doubt or (numbers != np.floor(numbers)).any():
        return ColumnRole.PREDICTOR
    if np.isfinite(numbered_periods(numbers)).mean() > 0.9 and not _ID_HEADING.search(heading):
        return ColumnRole.PERIODS
    return _role_of_whole_numbers(numbers, heading)


def _role_of_whole_numbers(numbers: Floats, heading: str) -> ColumnRole:
    """Hours of 1, 2, 3, 4 and floor areas that all differ are predictors, so the heading must speak too."""
    distinct = len(np.unique(numbers))
    all_differ = distinct == len(numbers)
    are_groups = _are_groups(distinct, len(numbers))
    names = [heading, _SERIAL_HEADING.sub("", heading)] if are_groups else [heading]
    is_code = any(is_named_like_a_code(name, numbers) for name in names)
    if _ID_HEADING.search(heading) or (is_code and distinct > 2):
        return ColumnRole.GROUP_ID if are_groups else ColumnRole.ID
    if _CYCLE_HEADING.fullmatch(heading) and 2 < distinct <= min(12, len(numbers) / 2):
        return ColumnRole.CYCLE
    if all_differ and _ROW_NUMBER_HEADING.fullmatch(heading):
        return ColumnRole.ROW_NUMBERS
    if all_differ and _SERIAL_HEADING.search(heading):
        return ColumnRole.ID
    if len(numbers) >= _SURE_RUN and _count_the_rows(numbers) and not _TIME_HEADING.search(heading):
        return ColumnRole.ROW_NUMBERS
    return ColumnRole.PREDICTOR


def _count_the_rows(numbers: Floats) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ..., but for the few rows that have no y."""
    steps = np.diff(numbers)
    return bool(numbers[0] in (0, 1) and (steps > 0).all() and 10 * (steps == 1).sum() >= 9 * len(steps))


def _are_groups(distinct: int, filled: int) -> bool:
    """Whether enough rows share each value for its effect to be measured."""
    if distinct == filled > 2:
        return False
    return distinct <= _FEW_CATEGORIES or distinct <= min(_MOST_CATEGORIES, filled / _ROWS_A_CATEGORY)
