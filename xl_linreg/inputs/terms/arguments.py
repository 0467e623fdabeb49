"""The numbers and dates that are typed inside a term, as in kink(Hours, 8) or step(Date, 2025-07-01)."""

import math
import re
from datetime import date

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import option_number
from xl_linreg.inputs.values.dates import named_period, serial_day
from xl_linreg.wording import quoted

_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_YEAR_FIRST = re.compile(r"([12][0-9]{3})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")


def plain_number(text: str) -> float:
    """NaN if it is not one number. A decimal comma is a point, but "4, 8" is two numbers."""
    text = text.strip()
    if _THOUSANDS_OR_DECIMAL.fullmatch(text):
        raise InputError(
            f"In a term, {quoted(text)} could be {text.replace(',', '')} or {text.replace(',', '.')}.",
            "Write it in one of those two ways.",
        )
    if re.search(r"[0-9,]\s+[0-9,]", text):
        return math.nan
    return option_number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def number_after_comma(text: str) -> float:
    """In kink(Hours,4,8), where no comma has a space, the second comma is no more a decimal mark than the first."""
    if "," in text and not text[0].isspace() and not text.startswith("0,"):
        return math.nan
    return plain_number(text)


def typed_date(text: str) -> float:
    """The serial day of a date with its year first, or of the start of a period such as "2025 Q3". Else NaN."""
    text = text.strip().strip("\"'")
    if parts := _YEAR_FIRST.fullmatch(text):
        try:
            return serial_day(date(*map(int, parts.groups())))
        except ValueError:
            return math.nan
    return named_period(text)
