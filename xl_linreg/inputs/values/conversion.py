"""Converting a column's texts together, since one cell settles how another is read: "1,200" beside "3,600.5"."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from xl_linreg.context import holding
from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options, bracketed, option_number
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.values.cells import Kind, category_key, label, read_cell
from xl_linreg.inputs.values.dates import calendar_days, from_serial_day
from xl_linreg.inputs.values.text_dates import ORDERS, TextDates, read_dates
from xl_linreg.inputs.values.text_numbers import TextNumbers, read_exported_dates, read_numbers
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import listing, quoted, short

_REAL_DATES = "Enter them as real dates, or year first, as in 2025-01-31."
_TERM_IN_MONTHS = re.compile(r"\s*[0-9]{1,3} ?M\s*")


class Notation(NamedTuple):
    """How a column writes its texts, where that is known. New cases are read in the same way."""

    decimal: str | None = None
    date_order: str | None = None


UNKNOWN = Notation()
_of_the_file = ContextVar("notation", default=UNKNOWN)


def shared_notation(columns: Iterable[Sequence[str]]) -> Notation:
    """What these columns' texts show of their one writer: 1661.67 in one says what 25,881 means in the next."""
    marks, orders = set(), set()
    for texts in columns:
        numbers = read_numbers(texts)
        fits_point, fits_comma = ~np.isnan(numbers.with_point), ~np.isnan(numbers.with_comma)
        if 2 * np.count_nonzero(fits_point | fits_comma) > len(texts):
            marks |= {"." if fits else "," for fits in fits_point[fits_point != fits_comma]}
        elif (dates := read_dates(texts)) and len(dates.orders) == 1:
            orders.add(dates.orders[0])
    return Notation(*(found.pop() if len(found) == 1 else None for found in (marks, orders)))


def written_in(notation: Notation) -> AbstractContextManager[None]:
    """Within this block, `notation` settles what neither an option nor a column's own cells do."""
    return holding(_of_the_file, notation)


class Reading(NamedTuple):
    """A column's cells converted as far as they go. Nothing is refused yet, because a totals row may be set aside."""

    source: Source
    values: Floats
    kinds: Ints | None = None
    """None where every cell is a number or is empty."""
    notation: Notation = UNKNOWN
    doubt: InputError | None = None
    """Why the numbers or dates that are stored as text cannot be trusted."""

    def kinds_without(self, set_aside: Mask | None) -> Ints:
        """Each cell's kind, with the rows that are set aside as blanks."""
        kinds = self.kinds
        if kinds is None:
            kinds = np.where(np.isnan(self.values), int(Kind.BLANK), int(Kind.NUMBER))
        return kinds if set_aside is None else np.where(set_aside, int(Kind.BLANK), kinds)

    def without(self, rows: Mask, kind: Kind) -> "Reading":
        """The same column, with no value in these rows."""
        return self._replace(
            source=self.source._replace(complete=False),
            values=np.where(rows, np.nan, self.values),
            kinds=np.where(rows, int(kind), self.kinds_without(None)),
        )


def read_column(source: Source, options: Options, fallback: Notation = UNKNOWN) -> Reading:
    column = source.column
    if column.codes is None or not column.others:
        reading = Reading(source, column.numbers)
    else:
        reading = _convert(source, column.codes, options, _of_the_file.get() if fallback == UNKNOWN else fallback)
    if options.missing and (declared := np.isin(reading.values, list(map(option_number, options.missing)))).any():
        return reading.without(declared, Kind.NOT_AVAILABLE)
    return reading


def _convert(source: Source, codes: Ints, options: Options, fallback: Notation) -> Reading:
    column = source.column
    cells = column.others
    if declared := set(map(category_key, options.missing)):
        cells = ["#N/A" if category_key(cell) in declared else cell for cell in cells]
    texts = [cell if isinstance(cell, str) else "" for cell in cells]
    numbers = read_numbers(texts)
    decimal, doubt = _decimal_mark(source, numbers, options.decimal, fallback.decimal)
    values = numbers.with_comma if decimal == "," else numbers.with_point
    kinds = np.full(len(values), int(Kind.NUMBER))
    date_order = None
    if len(rest := np.flatnonzero(np.isnan(numbers.with_point) & np.isnan(numbers.with_comma))):
        kinds[rest], values[rest] = int(Kind.DATE), read_exported_dates([texts[code] for code in rest.tolist()])
        rest = rest[np.isnan(values[rest])]
    if len(rest):
        kinds[rest], values[rest] = zip(*(read_cell(cells[code]) for code in rest.tolist()))
        doubt = doubt or _mixed_times(source, texts, rest[kinds[rest] == Kind.NUMBER])
        unread = rest[kinds[rest] == Kind.TEXT]
        if dates := read_dates([texts[code] for code in unread.tolist()], options.dates, fallback.date_order):
            doubt = doubt or _unclear_dates(source, dates, unread, values[kinds == Kind.DATE])
            values[unread], kinds[unread] = dates.days, np.where(np.isnan(dates.days), int(Kind.TEXT), int(Kind.DATE))
            date_order = dates.orders[0] if len(dates.orders) == 1 else None
    is_other = codes >= 0
    converted = np.where(is_other, values[codes], column.numbers)
    if options.doubts != "keep" and not doubt:
        doubt = _months_or_millions(source, texts, converted)
    if numbers.percents.any():
        doubt = doubt or _mixed_scales(source, converted, is_other & numbers.percents[codes])
    plain = np.where(np.isnan(column.numbers), int(Kind.BLANK), int(Kind.NUMBER))
    return Reading(source, converted, np.where(is_other, kinds[codes], plain), Notation(decimal, date_order), doubt)


def _holds(source: Source, code: int) -> str:
    row = int(np.argmax(source.column.codes == code))
    return f"{source.place(row)} holds {quoted(label(source.column.others[code]))}"


def _clash(source: Source, one: int, other: int, what: str) -> InputError:
    return InputError(
        f"{_holds(source, other)}, but another cell holds {quoted(label(source.column.others[one]))}.",
        f"Use one {what} in the whole column.",
    )


def _first(applies: Mask) -> int | None:
    return int(applies.argmax()) if applies.any() else None


def _decimal_mark(
    source: Source, texts: TextNumbers, chosen: str | None, fallback: str | None
) -> tuple[str | None, InputError | None]:
    """The mark that the option or the column's own cells settle, or the reason that they do not."""
    if len(texts.currencies) > 1:
        one, other, *_ = texts.currencies.values()
        return chosen, _clash(source, one, other, "currency")
    fits_point, fits_comma = ~np.isnan(texts.with_point), ~np.isnan(texts.with_comma)
    needs_point, needs_comma = _first(fits_point & ~fits_comma), _first(fits_comma & ~fits_point)
    if chosen and (misfit := needs_comma if chosen == "." else needs_point) is not None:
        return chosen, InputError(
            f'{_holds(source, misfit)}, which is not a number when the decimal mark is "{chosen}".',
            "Retype it, or change decimal= in the options.",
        )
    if needs_point is not None and needs_comma is not None:
        return ".", _clash(source, min(needs_point, needs_comma), max(needs_point, needs_comma), "decimal mark")
    mark = chosen or ("." if needs_point is not None else "," if needs_comma is not None else fallback)
    if mark is None and (unsure := _first(fits_point & (texts.with_point != texts.with_comma))) is not None:
        either = f"{label(texts.with_point[unsure])} or {label(texts.with_comma[unsure])}"
        return None, InputError(
            f"{_holds(source, unsure)}, which could be {either}.", 'Add "decimal=." or "decimal=," to the options.'
        )
    return mark, None


def _months_or_millions(source: Source, texts: list[str], values: Floats) -> InputError | None:
    """3M, 6M, 12M and 24M are the terms of loans more often than amounts."""
    if not any(texts) or not all(_TERM_IN_MONTHS.fullmatch(text) for text in texts if text):
        return None
    months = values[~np.isnan(values)] / 1e6
    if not ((months == 1) | (months == 2) | (months % 3 == 0)).all():
        return None
    return InputError(
        f"{_holds(source, texts.index(max(texts)))}, which could be months or millions.",
        f'Remove the M, or write category({short(bracketed(source.name))}) in terms=. For millions, add "doubts=keep".',
    )


def _mixed_times(source: Source, texts: list[str], times: Ints) -> InputError | None:
    """Beside "1:02:10", "58:30" is minutes and seconds, though alone it would be hours and minutes."""
    by_colons = {texts[code].count(":"): code for code in reversed(times.tolist())}
    return _clash(source, by_colons[2], by_colons[1], "form of time") if {1, 2} <= by_colons.keys() else None


def _mixed_scales(source: Source, values: Floats, is_percent: Mask) -> InputError | None:
    """Beside "5%" and "20%", 0.15 fits, but 15 has lost its sign and would be read as 1500%."""
    sizes = np.abs(values)
    plain, percents = sizes[~is_percent & (sizes > 0)], sizes[is_percent & (sizes > 0)]
    if not len(plain) or not len(percents):
        return None
    if np.median(plain) <= 10 * np.median(percents) and plain.max() <= max(1, 10 * percents.max()):
        return None
    row = int(np.argmax(~is_percent & (sizes == plain.max())))
    example = quoted(label(source.column.cell(int(is_percent.argmax()))))
    return InputError(
        f"{source.place(row)} holds {label(values[row])}, but another cell holds {example}.",
        "Write every number in the column with %, or every one without.",
    )


def _unclear_dates(source: Source, dates: TextDates, codes: Ints, real_dates: Floats) -> InputError | None:
    """`codes` are the places of the texts among the column's other cells."""
    if dates.unfit is not None:
        return InputError(
            f"{_holds(source, codes[dates.unfit])}, but other dates are {ORDERS[dates.orders[0]]}.", _REAL_DATES
        )
    if dates.rival is not None:
        at, other_day = dates.rival
        one, other = (from_serial_day(day) for day in (dates.days[at], other_day))
        swapped = "day and month" if one.year == other.year else "day and year"
        return InputError(
            f"{_holds(source, codes[at])}, which could be {one.day} {one:%b %Y} or {other.day} {other:%b %Y}: "
            f"{swapped} could be swapped.",
            f"Add {listing([f'dates={order}' for order in dates.orders], joiner='or')} to the options.",
        )
    # A spreadsheet that expects the other order converts 02/01/2024 wrongly, and leaves 13/01/2024 as text.
    converted = np.append(real_dates, source.column.numbers[~np.isnan(source.column.numbers)])
    is_date = ~np.isnan(dates.days)
    left_as_text = len(dates.orders) < 3 and _day_of_month(dates.days[is_date]).min() > 12
    if left_as_text and len(converted) and _day_of_month(converted).max() <= 12:
        return InputError(
            f"{_holds(source, codes[is_date.argmax()])} as text among real dates, whose day and month may have "
            "been swapped.",
            "Import the column again with its order of day and month, or type it year first, as in 2025-01-31.",
        )
    return None


def _day_of_month(serials: Floats) -> Ints:
    days = calendar_days(serials)
    return np.asarray((days - days.astype("datetime64[M]")).astype(np.intp) + 1)
