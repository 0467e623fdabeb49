"""What one cell holds."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import IntEnum
from typing import Any

import numpy as np

from xl_linreg.errors import NA, CellError
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.inputs.values.text_dates import read_time
from xl_linreg.inputs.values.text_numbers import is_number, read_iso_date
from xl_linreg.wording import match_key

NUMBER_TYPES = (float, int, Decimal, np.floating, np.integer)
_MISSING_WORDS = frozenset(["", "na", "nan", "null"])
"""With any punctuation, as in "..", "n/a" and "(N.A.)"."""
_PUNCTUATION = re.compile(r"[\W_]+")


class Kind(IntEnum):
    NUMBER = 0
    DATE = 1
    TRUE = 2
    TEXT = 3
    ERROR = 4
    FALSE = 5
    MISSING_WORD = 6
    NOT_AVAILABLE = 7
    BLANK = 8


_WORDS = dict.fromkeys(_MISSING_WORDS, Kind.MISSING_WORD)
_WORDS |= {"": Kind.BLANK, "true": Kind.TRUE, "false": Kind.FALSE, "#n/a": Kind.NOT_AVAILABLE}


def as_float(number: Any) -> float:
    try:
        return float(number)
    except (OverflowError, ValueError):
        return math.inf


def read_cell(cell: object) -> tuple[Kind, float]:
    """A cell's kind, and its value where it has one. That of a number stored as text depends on its column."""
    if isinstance(cell, str):
        return _read_text(cell)
    if isinstance(cell, bool | np.bool_):
        return Kind.TRUE if cell else Kind.FALSE, math.nan
    if isinstance(cell, NUMBER_TYPES):
        value = as_float(cell)
        return Kind.BLANK if math.isnan(value) else Kind.NUMBER, value
    if cell is None:
        return Kind.BLANK, math.nan
    if isinstance(cell, CellError):
        return Kind.NOT_AVAILABLE if cell == NA else Kind.ERROR, math.nan
    if isinstance(cell, date | time | timedelta):
        return Kind.DATE, serial_day(cell)
    return Kind.TEXT, math.nan


def _read_text(cell: str) -> tuple[Kind, float]:
    if cell.isalpha():
        return _WORDS.get(cell.lower(), Kind.TEXT), math.nan
    if cell.isalnum() and cell[0].isalpha():  # such as "Q1", settled quickly
        return Kind.TEXT, math.nan
    if is_number(cell):
        return Kind.NUMBER, math.nan
    if moment := read_iso_date(cell):
        return Kind.DATE, serial_day(moment)
    if ":" in cell and not math.isnan(fraction := read_time(cell)):
        return Kind.NUMBER, fraction
    text = cell.strip().lower()
    # "#####" is a number that was too wide for its column when the file was saved, and not a gap.
    is_missing = _PUNCTUATION.sub("", text) in _MISSING_WORDS and not text.startswith("###")
    return _WORDS.get(text, Kind.MISSING_WORD if is_missing else Kind.TEXT), math.nan


def kind_of(cell: object) -> Kind:
    if type(cell) is float:
        return Kind.NUMBER if cell == cell else Kind.BLANK
    return read_cell(cell)[0]


def is_blank(cell: object) -> bool:
    return cell is None or (not cell.strip() if isinstance(cell, str) else isinstance(cell, float) and cell != cell)


def label(cell: object) -> str:
    """A cell as a heading or a category shows it."""
    if isinstance(cell, str):
        return " ".join(cell.split())
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, NUMBER_TYPES):
        return "" if is_blank(cell) else repr(as_float(cell) + 0.0).removesuffix(".0")
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def category_key(cell: object) -> str:
    """Cells with one key are one category. A date has its serial day's, which is how a spreadsheet passes it."""
    return match_key(label(serial_day(cell) if isinstance(cell, date) else cell))


def number_or_label(cell: object) -> float | str:
    """A group's name, as a result shows it."""
    return as_float(cell) if isinstance(cell, NUMBER_TYPES) and not isinstance(cell, bool) else label(cell)
