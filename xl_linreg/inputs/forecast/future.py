"""What a forecast is asked for: a count of periods, future dates, or a table of future cases."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import REF, CellError, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.forecast.calendar import Calendar
from xl_linreg.inputs.new_cases import empty_rows
from xl_linreg.inputs.options import Options, option_number
from xl_linreg.inputs.ranges import Block, Source, as_rows, filled_height, to_block, transposed
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.time.columns import SERIAL_DAYS, from_years_and_months
from xl_linreg.inputs.time.period_counts import counts_in
from xl_linreg.inputs.time.step import YEARS
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.inputs.values.columns import as_numbers, as_times
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.wording import counted, listing, quoted


class FutureRows(NamedTuple):
    """The rows of `ahead`, or those of the data that have no y."""

    sources: dict[int, Source]
    """By their place in known_x."""
    filled: Mask
    times: Floats | None
    """None where the rows are simply the next periods."""


def read_count(ahead: object, calendar: Calendar) -> int | None:
    """None unless `ahead` is one cell that holds a number of periods."""
    if ahead is None or isinstance(ahead, Block) or len(rows := as_rows(ahead, "ahead")) * len(rows[0]) > 1:
        return None
    if isinstance(cell := rows[0][0], CellError):
        raise InputError(f"ahead is the error {cell}.", "Mend the cell that it comes from.", cell)
    count = option_number(label(cell)) if kind_of(cell) is not Kind.DATE else np.nan
    times_start = SERIAL_DAYS[0] if calendar.step.dates else YEARS[0] if calendar.step.unit == "year" else np.inf
    if np.isnan(count) or count >= times_start or (calendar.period == "year" and count >= YEARS[0]):
        return None
    if count < 1 or count % 1:
        raise InputError(f"ahead is {quoted(label(cell))}.", "Give a whole number of periods, such as 12, or dates.")
    return int(limits.check_ahead(np.array([count]))[0])


def read_future(
    ahead: object, sheet: Sheet, calendar: Calendar, by: list[int], predictors: list[int], options: Options
) -> FutureRows | None:
    """None where `ahead` is empty. With no headings, its columns are those in use, in the sheet's order."""
    block, line = (ahead, "row") if isinstance(ahead, Block) else _as_block(ahead, sheet, len(predictors))
    filled = ~empty_rows(block.columns, block.height)
    if not filled.any():
        return None
    timed, width = calendar.columns(sheet), len(block.columns)
    found: Sequence[int | None] = [sheet.find(heading) for heading in block.headings]
    if not any(at is not None for at in found):
        every = range(len(sheet.x))
        layouts = [predictors, timed + predictors, timed + by + predictors, set(every) - {sheet.y_column}, every]
        found = next((sorted(set(each)) for each in layouts if len(set(each)) == width), [])
    if width == 1 and not predictors:
        found = [-1]  # the times, whatever their heading
    if not found:
        names = [sheet.x[at].name for at in sorted({*timed, *predictors})]
        raise InputError(
            f"ahead has {counted(width, 'column')}, and no headings that known_x has.",
            f"Give it {listing(names, 4) or 'one column of periods'}, with headings.",
            REF,
        )
    sources = {
        at: Source(sheet.x[at].name if at >= 0 else "ahead", each, block.top, line, argument="ahead", at=place)
        for place, (at, each) in enumerate(zip(found, block.columns))
        if at is not None
    }
    given = [sources[at] for at in (-1, *timed) if at in sources]
    return FutureRows(sources, filled, _times(given, filled, calendar, options) if given else None)


def _as_block(ahead: object, sheet: Sheet, predictors: int) -> tuple[Block, str]:
    rows = as_rows(ahead, "ahead")
    is_one_line = len(rows) == 1 and not predictors
    across = is_one_line or (sheet.across and (len(rows[0]) > 1 or predictors > 1))
    rows = transposed(rows) if across else rows
    texts = [label(cell) for cell in rows[0] if kind_of(cell) is Kind.TEXT and not is_blank(cell)]
    over_a_time = len(rows) > 1 and len(rows[0]) == 1 and any(not any(map(str.isdigit, text)) for text in texts)
    top = int(over_a_time or any(sheet.find(text) is not None for text in texts))
    return to_block(rows, top, max(filled_height(rows) - top, 0), 0 if top else None), "column" if across else "row"


def _times(given: Sequence[Source], filled: Mask, calendar: Calendar, options: Options) -> Floats:
    column, source = calendar.column, given[-1]
    if column and column.year and len(given) > 1 and calendar.step.unit == "month":
        year, count = given if given[0].name == column.year.name else given[::-1]
        years, months = as_numbers(read_column(year, options)).values, (counts_in(count) - 1) * column.months_in_a_count
        times = from_years_and_months(years, months, column.first_month)
    else:
        times = as_times(read_column(source, options)).values
        if calendar.step.dates:  # a year stands for its first day
            is_year = (times >= YEARS[0]) & (times <= YEARS[1])
            times = np.where(is_year, from_years_and_months(times // 1, np.round(times % 1 * 12)), times)
    if (wrong := filled & ~(np.abs(times) < 1e7)).any():
        raise InputError(
            f"{source.place(int(wrong.argmax()))} has no time.", "Give a date, or a period such as 2027-01."
        )
    return times
