"""Numbers and dates that are stored as text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.values.dates import day_zero
from xl_linreg.model.arrays import Floats, Mask

_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪₫₴₦₱฿]"
_SPACES = " \u00a0\u202f\u2009"
_DRESSED = re.compile(
    rf"\s*+(?P<sign>[-+−–])?\s*+(?P<before>{_CURRENCY})?\s*+"
    rf"(?P<open>\()?(?P<late_sign>[-+−–])?(?P<inside>{_CURRENCY})?\s*+"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’{_SPACES}]*[0-9.,])?)(?P<exponent>[eE][-+]?[0-9]{{1,3}})?"
    rf"(?P<suffix> ?(?:[kKMB]|[bB]n|[mM]n)|m)?\s*+(?P<after>%|{_CURRENCY})?(?P<close>\))?(?P<trailing_sign>-)?\s*+"
)
_ACCOUNTING_ZERO = re.compile(rf"\s*+(?:(?P<before>{_CURRENCY})\s*+[-−–—]|[-−–—]\s*+(?P<after>{_CURRENCY}))\s*+")
_THOUSANDS = re.compile(rf"\s*+\(?(?:{_CURRENCY}) ?000(?:[,.]000)?\)?\s*+")
_POWERS = {"": 0, "k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9}
_AS_ONES = bytes.maketrans(b"23456789", b"11111111")


def _digits(decimal: str, grouping: str) -> re.Pattern[str]:
    """Groups of three, or India's twos and then three, with one separator throughout."""
    grouped = rf"[1-9][0-9]{{0,2}}([{grouping}'’{_SPACES}])(?:(?:[0-9]{{3}}\1)*|(?:[0-9]{{2}}\1)*)[0-9]{{3}}"
    return re.compile(rf"(?:{grouped}|[0-9]*)(?:[{decimal}][0-9]*)?")


_WITH_POINT, _WITH_COMMA = _digits(".", ","), _digits(",", ".")
_AS_POINT, _AS_COMMA = str.maketrans("", "", f",'’{_SPACES}"), str.maketrans(",", ".", f".'’{_SPACES}")
_ISO_DATE = re.compile(r"([0-9]{4})([-/])([0-9]{1,2})(?:\2([0-9]{1,2})(?:[T ]([0-9]{2}:.*))?)?")
_FULL_ISO_DATE = re.compile(r"(?!0000)[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?")
_LONGEST_NUMBER = 256

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?\.?"
_DATE_LIKE = re.compile(
    rf"\d{{1,4}}([-/.]) ?\d{{1,2}}\1 ?\d{{1,4}}\b.*|\d{{1,2}}[-/]\d{{4}}|\d{{1,2}}:\d\d.*|q[1-4][-/ ]?\d{{2,4}}"
    rf"|\d{{4}}[-/ ]?[qw]\d\d?|(?:[a-z]+, )?(?:\d{{1,4}}\w{{0,2}}[-/. ]*{_MONTH}|{_MONTH}[-/ ']*\d)[-/., \d:]*",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(
    rf"[-+~<>]?(?:{_CURRENCY})? ?\d[\d.,]* ?(?:[^\W\d_]|°)[^\d\s]{{0,11}}(?: [^\d\s]{{1,6}})?[23]?"
    r"|[A-Z]{3} \d+[.,][\d.,]+|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR) ?\d+"
)


class TextNumbers(NamedTuple):
    """Each text's value under each decimal mark: NaN where that mark makes no sense of it, or it is no number."""

    with_point: Floats
    with_comma: Floats
    currencies: dict[str, int]
    """Each currency sign, with the place of a text that has it."""
    percents: Mask


class _Shape(NamedTuple):
    """How to read every text that differs from another only in its digits from 1 to 9."""

    digits: slice
    exponent: slice
    sign: int
    power: int
    """Of ten: -2 for a percentage, 3 for 45K."""
    marks: tuple[bool, bool]
    """Whether the digits make sense with a decimal point, and with a decimal comma."""
    currency: str


def _shape(text: str) -> _Shape | None:
    return _read_shape(text.encode(errors="replace").translate(_AS_ONES)) if len(text) < _LONGEST_NUMBER else None


@lru_cache(maxsize=1024)
def _read_shape(with_ones: bytes) -> _Shape | None:
    text = with_ones.decode()
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        return _Shape(slice(0), slice(0), 1, 0, (True, True), zero["before"] or zero["after"])
    parts = _DRESSED.fullmatch(text)
    if not parts or _THOUSANDS.fullmatch(text):  # $000 is a unit
        return None
    sign, before, opened, late_sign, inside, digits, exponent, suffix, after, closed, trailing_sign = parts.groups("")
    signs = sign + late_sign + opened + trailing_sign
    if len(signs) > 1 or bool(opened) != bool(closed) or bool(before) + bool(inside) + bool(after) > 1:
        return None
    marks = bool(_WITH_POINT.fullmatch(digits)), bool(_WITH_COMMA.fullmatch(digits))
    places = slice(*parts.span("digits")), slice(*parts.span("exponent"))
    currency = before + inside + after.strip("%")
    if suffix and (exponent or after == "%" or (suffix == "m" and not currency)):  # "5m" may be metres or minutes
        return None
    power = -2 if after == "%" else _POWERS[suffix.strip().lower()]
    return _Shape(*places, 1 if signs in "+" else -1, power, marks, currency) if any(marks) else None


def is_number(text: str) -> bool:
    return _shape(text) is not None


def has_suffix(text: str) -> bool:
    """As in 45K, 1.2M and 3B, which may also be a name or a code."""
    shape = _shape(text)
    return shape is not None and shape.power > 0


def read_numbers(texts: Sequence[str]) -> TextNumbers:
    """A column has few shapes, so the grammar runs once for each, and its texts are converted together."""
    found = TextNumbers(np.full(len(texts), np.nan), np.full(len(texts), np.nan), {}, np.zeros(len(texts), bool))
    alike = defaultdict[bytes, list[int]](list)
    for at, text in enumerate(texts):
        alike[text.encode(errors="replace").translate(_AS_ONES)].append(at)
    for places in alike.values():
        if not (shape := _shape(texts[places[0]])):
            continue
        digits, exponent = shape.digits, shape.exponent
        found.percents[places] = shape.power < 0
        if shape.power:  # it moves the exponent, so that "12.3%" is the very number that 0.123 is
            numbers = [f"{texts[at][digits]}e{int(texts[at][exponent][1:] or 0) + shape.power}" for at in places]
        else:
            numbers = [texts[at][digits] + texts[at][exponent] or "0" for at in places]
        for values, fits, as_python in zip(found[:2], shape.marks, (_AS_POINT, _AS_COMMA)):
            if fits:
                values[places] = shape.sign * np.array(
                    list(map(float, ";".join(numbers).translate(as_python).split(";")))
                )
        if shape.currency:
            found.currencies.setdefault(shape.currency, places[0])
    return found


def read_iso_date(text: str) -> datetime | None:
    """Year first, which is the only order that cannot be misread. A month alone is its first day."""
    parts = _ISO_DATE.fullmatch(text.strip())
    if not parts or (not parts[4] and (parts[2] != "-" or len(parts[3]) != 2)):
        return None
    try:
        day = date(int(parts[1]), int(parts[3]), int(parts[4] or 1))
        return datetime.combine(day, time.fromisoformat(parts[5] or "00:00"), tzinfo=None)
    except ValueError:
        return None


def read_exported_dates(texts: Sequence[str]) -> Floats:
    """The serial days of texts such as "2025-01-31 14:30:00", which differ in every row of an export, all at once.

    NaN leaves a text to `read_iso_date`. That is every text, if one of them is no day or time that exists.
    """
    full = [text if _FULL_ISO_DATE.fullmatch(text) else "NaT" for text in texts]
    if full.count("NaT") < len(full):
        with suppress(ValueError):
            elapsed = np.array(full, "datetime64[s]") - np.datetime64(day_zero(), "s")
            return np.asarray(elapsed / np.timedelta64(1, "D"))
    return np.full(len(texts), np.nan)


def looks_like_date(text: str) -> bool:
    return len(text) < _LONGEST_NUMBER and bool(_DATE_LIKE.fullmatch(text.strip()))


def unit_of(text: str) -> str:
    """The "kg" of "5 kg". Empty if the text is not a number with a unit; 1st and 2nd are not."""
    if len(text) >= _LONGEST_NUMBER or not _WITH_UNIT.fullmatch(text.strip()):
        return ""
    unit = re.sub(r"[-+~<>\d.,\s]", "", text).lower()
    return "" if unit in ("st", "nd", "rd", "th") else unit
