"""Putting the sample, and then new cases, on a timeline. A lag is only right if no period is repeated or uncounted."""

from dataclasses import replace

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.reasons import NOT_DATA, Cause
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.time.columns import TimeColumn
from xl_linreg.inputs.time.index import TimeIndex, Timeline, not_in_order
from xl_linreg.inputs.time.periods import numbered_rows, time_column
from xl_linreg.inputs.time.step import Step
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import short


def on_a_timeline(sample: Sample, allows_skips: bool = True) -> Sample:
    """Rows with gaps keep their places. Raises InputError for a time that is repeated or absent, or a missing month."""
    index, is_data = sample.time_index, np.ones(sample.sheet.block.height, bool)
    is_data[sample.left_out_for(*NOT_DATA)] = False
    is_data &= True if index.groups is None else index.groups >= 0
    index.refuse_doubt()
    try:
        column, timeline = _one_row_a_period(sample, index, is_data)
    except InputError:  # A filter such as IF(Store="A", Sales), or weights of 0, may pick one series out of several.
        is_data &= ~np.isnan(sample.all_y.values)
        is_data[sample.left_out_for(Cause.ZERO_WEIGHT)] = False
        column, timeline = _one_row_a_period(sample, replace(index, set_aside=~is_data), is_data)

    rows, step, name, line = timeline.rows, timeline.step, short(column.name), sample.sheet.y.line
    follows = np.flatnonzero(timeline.positions)
    earlier, later = rows[follows - 1], rows[follows]
    is_skip, remarks = np.diff(timeline.positions)[follows - 1] > 1, []
    if is_skip.any() and (step.is_whole_months or not allows_skips):
        raise _missing_period(column, int(earlier[is_skip][0]), int(later[is_skip][0]), step)
    if (later < earlier).any():
        remarks.append(f"Lags follow the order of {name}, and not that of the sheet.")
    if is_skip.any():
        where = sample.name_rows(np.sort(later[is_skip]), 3)
        remarks.append(f"{name} skips ahead at {where}, so a lag that falls in between has no value.")
    if (is_after_holiday := timeline.passes_holidays(column.values[earlier], column.values[later])).any():
        where = sample.name_rows(np.sort(later[is_after_holiday]), 3)
        remarks.append(f"Lags pass over the days that are missing before {where}, as holidays.")
    if timeline.opening is None:
        remarks.append(f"{name} is not evenly spaced, so lags count {line}s and not time.")
    return sample._replace(timeline=timeline, term_remarks=(*sample.term_remarks, *remarks))


def _one_row_a_period(sample: Sample, index: TimeIndex, is_data: Mask) -> tuple[TimeColumn, Timeline]:
    several = "" if sample.groups else " For several series, use LINFITBY."
    if column := _time_column(index, len(sample.y)):
        index.refuse_untimed(column)
    else:
        if not (index.follows_rows or index.count or sample.groups):
            _refuse_stacked_series(sample, is_data)
        advice = f"Add any that is missing, or name a column that gives the order with time=.{several}"
        source = index.count.source if index.count else sample.sheet.y._replace(name=index.name)
        column = TimeColumn(source, numbered_rows(index, is_data, advice), False, None)

    groups = np.zeros(len(is_data), np.intp) if index.groups is None else index.groups
    rows = np.flatnonzero(is_data & ~np.isnan(column.values))
    rows = rows[np.lexsort((column.values[rows], groups[rows]))]
    last_with_y = np.full(groups.max(initial=0) + 1, -1)
    has_y = np.flatnonzero(~np.isnan(sample.all_y.values[rows]))
    np.maximum.at(last_with_y, groups[rows[has_y]], has_y)
    rows = rows[np.arange(len(rows)) <= last_with_y[groups[rows]]]

    times, firsts = column.values[rows], np.searchsorted(groups[rows], groups[rows])
    follows = np.flatnonzero(np.arange(len(rows)) > firsts)
    earlier, later = times[follows - 1], times[follows]
    count = index.count if column is not index.column else None  # numbered days may skip weekends, as dates do
    counts_days = count is not None and count.unit.name == "day" and count.source is column.source
    usual = Step.of(earlier, later, column.dates or counts_days)
    step = usual.with_closed_days(times)
    _refuse_repeats(column.source, rows[follows], earlier, later, step, f" Or name another column with time=.{several}")
    places = np.unique(np.round(step.between(times[-1:], times)).clip(-1e12, 1e12).astype(np.intp))
    opening = step.opening(places, least_turns=1) if usual.working_days else step.opening(places)
    timeline, moves = Timeline(rows, firsts, column.at, times, step, opening), np.ones(len(rows), np.intp)
    moves[follows] = np.minimum(timeline.periods_between(earlier, later), len(rows))  # no lag is longer
    moves[follows[timeline.passes_holidays(earlier, later)]] = 1
    if np.median(moves) > 1 and not step.is_whole_months:
        timeline, moves = timeline._replace(opening=None), np.ones_like(moves)
    if column is not index.column and not column.dates and (column.at is None or index.count):
        timeline = timeline._replace(column=None, times=None)  # a count may start again, so it cannot place new cases
    return column, timeline._replace(positions=moves.cumsum() - moves.cumsum()[firsts])


def _time_column(index: TimeIndex, rows_in_use: int) -> TimeColumn | None:
    """A forecast's, but a lag has other predictors, so a column that settles no order may be one of those."""
    column = time_column(index, [])
    if column is None or column is index.column or column.year:
        return column
    moves, is_count = index.moves(column), index.count and index.count.source is column.source and not column.dates
    if np.count_nonzero(~np.isnan(column.values)) < rows_in_use or _is_year_of_shorter_periods(index, column, moves):
        return None
    if index.moves(column, by_time=True).all() and (moves > 0).any() and (moves < 0).any():
        if is_count:
            return None
        raise not_in_order(column)
    return column


def _is_year_of_shorter_periods(index: TimeIndex, years: TimeColumn, moves: Floats) -> bool:
    """A year repeats down its months. It also does beside several stores, each of which is named once a year."""
    repeats = not (years.dates or moves.all() or (moves < 0).any())
    return repeats and not (index.panel and index.sheet.x[index.panel.columns[0]].column.codes is not None)


def _refuse_stacked_series(sample: Sample, is_data: Mask) -> None:
    """Names that each fill one block of the same length, as twelve rows of store A above twelve of B do."""
    for source in sample.sheet.x:
        if source.column.codes is None or source is sample.sheet.y:
            continue
        names, lines = source.column.codes[is_data], f"{source.line}s"
        starts = np.flatnonzero(np.diff(names, prepend=-2))
        lengths = np.diff(starts, append=len(names))
        if len(set(names[starts])) == len(starts) > 1 and names.min() >= 0 and lengths.max() == lengths.min() > 3:
            raise InputError(
                f"Each {short(source.name)} has its own block of {lines}, so a lag would cross between them.",
                f"For several series, use LINFITBY. For one, name a column that numbers the {lines} with time=.",
            )


def _refuse_repeats(source: Source, rows: Ints, earlier: Floats, later: Floats, step: Step, advice: str) -> None:
    """`rows` are those of the `later` times."""
    if (repeated := np.round(step.between(earlier, later)) == 0 if step.is_whole_months else later == earlier).any():
        at, period = int(repeated.argmax()), step.period if step.is_whole_months else "time"
        raise InputError(
            f"{source.place(int(rows[at]))} repeats the {period} {step.written(later[at])}, "
            f"but a lag or carry-over needs one {source.line} for each.",
            f"Merge or correct them.{advice}",
        )


def _missing_period(column: TimeColumn, before: int, row: int, step: Step) -> InputError:
    source, period = column.source, step.period
    cells = (step.written(column.values[at]) if column.dates else label(source.column.cell(at)) for at in (row, before))
    by_rows = "" if step.is_whole_months else f' Or sort the oldest first and add "time=rows", to count {source.line}s.'
    return InputError(
        f"{source.place(row)} is {', after '.join(cells)}, "
        f"so {'an' if period == 'hour' else 'a'} {period} is missing and lags would slip.",
        f"Add a {source.line} for each missing {period}, with blanks for what is not known.{by_rows}",
    )


def order_of_new_cases(timeline: Timeline, times: Numbers | None, blank: Mask) -> Ints:
    """The new cases as the periods after the data, earliest first. With no times, that is top to bottom."""
    if times is None or timeline.times is None or np.isnan(times.values).all():
        return np.arange(np.flatnonzero(~blank).max(initial=-1) + 1)
    source, step, last = times.source, timeline.step, timeline.times[-1]
    if (untimed := np.isnan(times.values) & ~blank).any():
        raise InputError(f"{source.place(int(untimed.argmax()))} has no time, so its lags are unknown.", "Fill it in.")
    order = np.argsort(times.values, kind="stable")[: np.count_nonzero(~np.isnan(times.values))]
    later = times.values[order]
    earlier = np.concatenate([[last], later[:-1]])
    if step.between(earlier, later)[0] <= 0:
        raise InputError(
            f"{source.place(int(order[0]))} is {step.written(later[0])}, but with a lag or carry-over, new cases "
            f"follow on from the data, which ends at {step.written(last)}.",
            "Give later times. For the data's own rows, LINRESID gives the fitted values.",
        )
    _refuse_repeats(source, order, earlier, later, step, "")
    if (amiss := ~timeline.is_next_period(earlier, later)).any():
        at = int(amiss.argmax())
        raise InputError(
            f"{source.place(int(order[at]))} is {step.written(later[at])}, after {step.written(earlier[at])}, "
            "but with a lag or carry-over each period builds on the one before.",
            "Put every period after the data in one range, spaced as the data is, in one formula.",
        )
    return order


def refuse_all_but_next_period(timeline: Timeline, times: Numbers) -> None:
    """For cases that are alternatives, as LINSOLVE's are. One with no time passes."""
    assert timeline.times is not None
    rows, step = np.flatnonzero(~np.isnan(times.values)), timeline.step
    last, given = np.full(len(rows), timeline.times[-1]), times.values[rows]
    if (amiss := ~timeline.is_next_period(last, given)).any():
        at = int(amiss.argmax())
        raise InputError(
            f"{times.source.place(int(rows[at]))} is {step.written(given[at])}, but with a lag or carry-over the "
            f"answer is for {timeline.next_period}.",
            "Give that one. For later ones, try values with LINPREDICT.",
        )
