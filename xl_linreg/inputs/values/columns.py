"""Reading a column as numbers or as categories."""

import math
import re
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, CellError, InputError
from xl_linreg.inputs.options import bracketed, in_place_of
from xl_linreg.inputs.ranges import Column, Source
from xl_linreg.inputs.values.cells import Kind, category_key, label
from xl_linreg.inputs.values.conversion import UNKNOWN, Notation, Reading
from xl_linreg.inputs.values.dates import from_serial_day, named_period, numbered_periods
from xl_linreg.inputs.values.text_numbers import has_suffix, looks_like_date
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import counted, quoted, short

_MOST_MISSING_WORDS = 10  # with more different texts than this, missing= is no way out
_NO_ANSWER = re.compile(r"\s*[.?*…]+\s*")
_SEVERAL, _MOST_NOTES = 3, 20
_LATEST_SERIAL_DAY = 110_000


class Numbers(NamedTuple):
    source: Source
    values: Floats
    missing: Mask | None
    notation: Notation = UNKNOWN
    dates: bool = False
    periods: bool = False
    """Some cells are periods, such as 202401 or "2024 Q1", which a plain formula would not take for dates."""


class Categories(NamedTuple):
    source: Source
    codes: Ints
    """Each cell's place among the sorted categories, or −1."""
    missing: Mask | None
    keys: list[str]
    cells: list[object]
    """The first spelling of each."""


def _refuse_errors(source: Source, kinds: Ints) -> None:
    if (errors := kinds == Kind.ERROR).any():
        row = int(errors.argmax())
        error = source.column.cell(row)
        assert isinstance(error, CellError)
        raise InputError(
            f"{source.place(row)} holds the error {short(str(error))}.",
            f"Mend that cell, or clear it to leave the {source.line} out.",
            error,
        )


def is_numeric(reading: Reading, set_aside: Mask | None) -> bool:
    """At least half of the filled cells convert, or several different numbers stand beside one repeated text."""
    if reading.kinds is None:
        return True
    column, kinds = reading.source.column, reading.kinds_without(set_aside)
    counts = np.bincount(kinds, minlength=len(Kind))
    if not counts[Kind.NUMBER] + counts[Kind.DATE] + counts[Kind.TRUE] + counts[Kind.FALSE]:
        # With nothing else beside them, marks such as +, ++ and +++ are categories.
        return not counts[Kind.TEXT] and len(_texts(column, kinds == Kind.MISSING_WORD)) < 2
    if not counts[Kind.TEXT]:
        return True
    is_number = kinds <= Kind.DATE
    words = len(set(map(category_key, _texts(column, kinds == Kind.TEXT))))
    if counts[Kind.NUMBER] and np.isnan(column.numbers[is_number]).all():
        texts = _texts(column, is_number)
        if len(texts) <= 2 * words and all(map(has_suffix, texts)):  # 4K and 8K are codes beside HD
            return False
    if is_number.sum() + counts[Kind.TRUE] >= counts[Kind.TEXT]:
        return True
    return words == 1 and len(np.unique(reading.values[is_number])) >= _SEVERAL


def _texts(column: Column, rows: Mask) -> list[str]:
    """The different texts in these rows."""
    codes = [] if column.codes is None else np.flatnonzero(np.bincount(column.codes[rows] + 1)[1:]).tolist()
    return [cell for code in codes if isinstance(cell := column.others[code], str)]


def as_numbers(
    reading: Reading, set_aside: Mask | None = None, flag: bool | None = None, could_be_category: bool = False
) -> Numbers:
    """`flag` says whether TRUE and FALSE are 1 and 0. By default they are where the column holds no number."""
    source, values = reading.source, reading.values
    if source.complete:
        return Numbers(source, values, None)
    dates = source.column.dates
    if reading.kinds is not None:
        kinds = reading.kinds_without(set_aside)
        _refuse_errors(source, kinds)
        if reading.doubt:
            raise reading.doubt
        if flag or (flag is None and not (kinds <= Kind.DATE).any()):
            values = np.where(kinds == Kind.TRUE, 1.0, np.where(kinds == Kind.FALSE, 0.0, values))
        if (wrong := ((kinds == Kind.TEXT) | (kinds == Kind.TRUE)) & np.isnan(values)).any():
            raise _not_a_number(source, wrong, could_be_category)
        dates |= bool((kinds == Kind.DATE).any())
    missing = ~np.isfinite(values)
    if not missing.any():
        return Numbers(source, values, None, reading.notation, dates)
    if np.isinf(values[missing]).any():
        place = source.place(int(np.isinf(values).argmax()))
        raise InputError(
            f"{place} is infinite.", f"Type a number, or clear the cell to leave the {source.line} out.", NUM
        )
    return Numbers(source, values, missing, reading.notation, dates)


def as_times(reading: Reading, set_aside: Mask | None = None) -> Numbers:
    """As `as_numbers`, but a period such as 202401, 20240131 or "2024 Q1" is the serial day on which it starts."""
    column, values, kinds = reading.source.column, reading.values, reading.kinds
    starts = np.full(len(values), np.nan) if column.dates else numbered_periods(values)
    strays = np.isnan(starts) & (values > _LATEST_SERIAL_DAY)
    if (strays if set_aside is None else strays & ~set_aside).sum() > len(values) // 10:  # a counter that passes 202401
        starts[:] = np.nan
    if kinds is not None and column.codes is not None and (is_text := kinds == Kind.TEXT).any():
        named = np.full(len(column.others), np.nan)
        for code in np.unique(column.codes[is_text]).tolist():
            named[code] = named_period(cell) if isinstance(cell := column.others[code], str) else math.nan
        starts[is_text] = named[column.codes[is_text]]
    is_period = ~np.isnan(starts)
    if not is_period.any():
        return as_numbers(reading, set_aside)
    kinds = None if kinds is None else np.where(is_period, int(Kind.DATE), kinds)
    converted = reading._replace(values=np.where(is_period, starts, values), kinds=kinds)
    return as_numbers(converted, set_aside)._replace(dates=True, periods=True)


def _not_a_number(source: Source, wrong: Mask, could_be_category: bool) -> InputError:
    row, codes = int(wrong.argmax()), source.column.codes
    assert codes is not None
    cell, others = source.column.cell(row), int(np.count_nonzero(codes[wrong] == codes[row])) - 1
    held = f"the text {quoted(cell)}" if isinstance(cell, str) else short(label(cell))
    text = short(label(cell))
    option = f"missing=[{text.replace(']', ']]')}]" if re.search(r"[,;\[]", text) else f"missing={text}"
    if others:
        held += f", as {'does' if others == 1 else 'do'} {counted(others, 'other cell')}: {others + 1:,} in all"
        fix = f'Type numbers, or add "{option}" to the options to leave those {source.line}s out.'
        if could_be_category:
            name = short(bracketed(source.name))
            fix += f" If they are all labels, write {in_place_of(name, f'category({name})')}."
    else:
        fix = f'Type a number, or clear the cell or add "{option}" to leave the {source.line} out.'
    last = len(wrong) - int(wrong[::-1].argmax())
    if looks_like_date(text):
        fix = "Enter it as a real date, or year first, as in 2025-01-31."
    elif source.top and last <= min(_MOST_NOTES, len(wrong) / 2) and _are_notes(source, wrong):
        notes = f'If all down to {source.name_rows([last - 1])} are notes, add "headings={source.top + last}".'
        fix = f'{notes} Otherwise type numbers, or add "{option}".'
    elif len(np.unique(codes[wrong])) > _MOST_MISSING_WORDS:
        fix = f"{counted(int(wrong.sum()) - 1, 'other cell')} hold text too. Type numbers, or use another column."
    elif source.top + row == 0:
        fix = "If it is a heading, include the headings in every range. " + fix
    return InputError(f"{source.place(row)} holds {held}.", fix)


def _are_notes(source: Source, wrong: Mask) -> bool:
    """As under a statistics office's headings: a note above these texts was skipped, or they differ."""
    return source.top > 1 or len({source.column.cell(row) for row in np.flatnonzero(wrong).tolist()}) > 1


def as_categories(reading: Reading, set_aside: Mask | None = None) -> Categories:
    source, column = reading.source, reading.source.column
    kinds = reading.kinds_without(set_aside)
    _refuse_errors(source, kinds)
    missing = kinds >= Kind.NOT_AVAILABLE
    cells: list[object] = list(column.others)
    if column.codes is not None and (is_mark := kinds == Kind.MISSING_WORD).any() and (kinds == Kind.TEXT).any():
        # Among words, "?" and ".." are gaps. NA may be North America, and a dash may mean none.
        missing |= is_mark & np.array([bool(_NO_ANSWER.fullmatch(label(cell))) for cell in cells])[column.codes]
    codes = np.full(len(kinds), -1) if column.codes is None else np.where(missing, -1, column.codes)
    if (is_number := (codes < 0) & ~missing).any():
        numbers, places = _distinct(column.numbers[is_number])
        codes[is_number] = places + len(cells)
        cells += map(from_serial_day, numbers.tolist()) if column.dates else numbers.tolist()
    present = np.flatnonzero(np.bincount(codes + 1, minlength=1)[1:]).tolist()
    key_of = {code: category_key(cells[code]) for code in present}
    spelling = {key_of[code]: cells[code] for code in reversed(present)}
    keys = sorted(spelling, key=_sort_order)
    place = {key: at for at, key in enumerate(keys)}
    renumbered = np.full(len(cells) + 1, -1)
    renumbered[present] = [place[key] for key in key_of.values()]
    return Categories(source, renumbered[codes], missing if missing.any() else None, keys, [spelling[k] for k in keys])


def _distinct(numbers: Floats) -> tuple[Floats, Ints]:
    """The distinct numbers, and each number's place among them. Small whole codes need no sort."""
    lowest = numbers.min()
    if (
        numbers.max() - lowest < len(numbers)
        and ((steps := (numbers - lowest).astype(np.intp)) + lowest == numbers).all()
    ):
        present = np.bincount(steps) > 0
        return np.flatnonzero(present) + lowest, (np.cumsum(present) - 1)[steps]
    return np.unique(numbers, return_inverse=True)


def _sort_order(key: str) -> tuple[bool, float, str]:
    """Numbers by size, then text by letter."""
    try:
        number = float(key)
    except ValueError:
        number = math.nan
    return (False, number, key) if math.isfinite(number) else (True, 0.0, key)
