"""Putting the sample, and then new cases, on a timeline. A lag is only right if no period is repeated or skipped."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.layout.period_counts import shortest_period
from xl_linreg.inputs.layout.time_order import DATE_HEADING, SERIAL_DAYS, not_in_order, times_in
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.reasons import NOT_DATA, Cause
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.timeline import YEARS, Clock, Timeline
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers, as_times
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import short

_OWN_ORDER = "Lags follow the order of {}, and not that of the sheet."


def find_timeline(sample: Sample, options: Options) -> Timeline:
    """Rows with gaps keep their places. Raises InputError for a time that is repeated, absent or skipped."""
    is_data = np.ones(sample.sheet.block.height, bool)
    is_data[sample.left_out_for(*NOT_DATA)] = False
    groups = np.zeros(len(is_data), np.intp) if sample.groups is None else sample.groups.codes
    is_data &= groups >= 0
    found = _time_column(sample, options, is_data, groups)
    if found is None:
        return _in_sheet_order(sample, is_data, groups)

    at, column = found
    times = column.values
    used = sample.take(np.arange(len(times)))
    if len(untimed := used[np.isnan(times[used])]):
        raise InputError(
            f"{column.source.place(int(untimed[0]))} has no time, so its lags are unknown.",
            f"Fill it in, or clear its {short(sample.sheet.y.name)} to leave the {column.source.line} out.",
        )
    is_data &= ~np.isnan(times)
    timeline = _in_order(sample, np.flatnonzero(is_data), groups, times)
    earlier, later = _neighbours(timeline)
    if (times[earlier] == times[later]).any():
        timeline = _in_order(sample, np.flatnonzero(is_data & _picked_out(sample)), groups, times)
        earlier, later = _neighbours(timeline)
    clock = Clock.of(times[earlier], times[later], column.dates)
    several = "" if sample.groups else " For several series, use LINFITBY; or name the right column with time=."
    _refuse_repeats(column.source, later, times[earlier], times[later], clock, several)
    _refuse_missing_periods(column.source, later, times[earlier], times[later], clock)
    return timeline._replace(column=at, times=times[timeline.rows], clock=clock)


def _picked_out(sample: Sample) -> Mask:
    """Where the rows are not one series, a filter such as IF(Store="A", Sales), or weights of 0, may leave one."""
    has_y = ~np.isnan(sample.all_y.values)
    has_y[sample.left_out_for(Cause.ZERO_WEIGHT)] = False
    return has_y


def _in_sheet_order(sample: Sample, is_data: Mask, groups: Ints) -> Timeline:
    """From the top or, where a count such as Week falls, from the bottom. The count must bear the order out."""
    places = np.arange(len(is_data), dtype=float)
    if (count := shortest_period(sample.sheet)) is None:
        if sample.groups is None and _stacked_by(sample, is_data) is not None:
            is_data = is_data & _picked_out(sample)
            _refuse_stacked_series(sample, is_data)
        return _in_order(sample, np.flatnonzero(is_data), groups, places)
    for rows in (np.flatnonzero(is_data), np.flatnonzero(is_data & _picked_out(sample))):
        timeline = _in_order(sample, rows, groups, places)
        if count.runs_from(*_neighbours(timeline)[::-1]):
            timeline = _in_order(sample, rows, groups, -places)._replace(reversed_by=count.source.name)
        earlier, later = _neighbours(timeline)
        if not (breaks := count.breaks(earlier, later)).any():
            return timeline
    source, unit, at = count.source, count.unit.name, int(breaks.argmax())
    before, cell = (short(label(source.column.cell(int(each[at])))) for each in (earlier, later))
    several = "" if sample.groups else " For several series, use LINFITBY."
    raise InputError(
        f"{source.place(int(later[at]))} is {cell}, after {before}, but a lag or carry-over needs each {unit} once, "
        "in order.",
        f"Add any that is missing, or name a column that gives the order with time=.{several}",
    )


def _stacked_by(sample: Sample, is_data: Mask) -> Source | None:
    """A column of names that each fill one block of the same length, as twelve rows of store A above twelve of B do."""
    for source in sample.sheet.x:
        if source.column.codes is not None and source is not sample.sheet.y:
            names = source.column.codes[is_data]
            starts = np.flatnonzero(np.diff(names, prepend=-2))
            lengths = np.diff(starts, append=len(names))
            if len(set(names[starts])) == len(starts) > 1 and names.min() >= 0 and lengths.max() == lengths.min() > 3:
                return source
    return None


def _refuse_stacked_series(sample: Sample, is_data: Mask) -> None:
    if (source := _stacked_by(sample, is_data)) is not None:
        raise InputError(
            f"Each {short(source.name)} has its own block of {source.line}s, so a lag would cross between them.",
            f"For several series, use LINFITBY. For one, name a column that numbers the {source.line}s with time=.",
        )


def _in_order(sample: Sample, rows: Ints, groups: Ints, times: Floats) -> Timeline:
    rows = rows[np.lexsort((times[rows], groups[rows]))]
    last_with_y = np.full(groups.max(initial=0) + 1, -1)
    has_y = np.flatnonzero(~np.isnan(sample.all_y.values[rows]))
    np.maximum.at(last_with_y, groups[rows[has_y]], has_y)
    rows = rows[np.arange(len(rows)) <= last_with_y[groups[rows]]]
    return Timeline(rows, np.arange(len(rows)) - np.searchsorted(groups[rows], groups[rows]))


def _neighbours(timeline: Timeline) -> tuple[Ints, Ints]:
    later = np.flatnonzero(timeline.positions)
    return timeline.rows[later - 1], timeline.rows[later]


def _time_column(sample: Sample, options: Options, is_data: Mask, groups: Ints) -> tuple[int, Numbers] | None:
    sheet, order = sample.sheet, sample.time_order
    if order.times is not None:
        at = next(at for at, source in enumerate(sheet.x) if source.name == order.name)
        return at, as_times(read_column(sheet.x[at], options), sample.set_aside)._replace(dates=order.dates)
    # No column runs strictly one way. One may within each group, or it may show that the rows are not one series.
    rows = np.flatnonzero(is_data)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    for at, source in enumerate(sheet.x):
        column = None if at == sheet.y_column else _as_dates_or_years(source, sample, options)
        if column is None:
            continue
        timed = rows[~np.isnan(column.values[rows])]
        steps = np.diff(column.values[timed])[np.diff(groups[timed]) == 0]
        if not steps.any():
            continue  # one date for the whole export
        if not column.dates and not steps.all() and _has_shorter_periods(sample, column.values, timed, steps):
            continue
        is_unique = len(np.unique(np.stack([groups[timed], column.values[timed]]), axis=1)[0]) == len(timed)
        if is_unique and (steps > 0).any() and (steps < 0).any():
            raise not_in_order(source.name, source.line)
        return at, column
    return None


def _has_shorter_periods(sample: Sample, years: Floats, rows: Ints, steps: Floats) -> bool:
    """A year repeats beside its months. It also does beside several stores, each of which is named once a year."""
    if shortest_period(sample.sheet) is not None:
        return bool((steps >= 0).all() or (steps <= 0).all())
    texts = (source.column.codes[rows] for source in sample.sheet.x if source.column.codes is not None)
    names_series = any(
        np.unique(np.stack([years[rows], codes]), axis=1).shape[1] == len(rows) > 2 * len(set(codes)) for codes in texts
    )
    return bool((steps >= 0).all()) and not names_series


def _as_dates_or_years(source: Source, sample: Sample, options: Options) -> Numbers | None:
    if (column := times_in(source, options, sample.set_aside)) is None:
        return None
    known = column.values[~np.isnan(column.values)]
    if len(known) < len(sample.y):
        return None
    if column.dates:
        return column
    if DATE_HEADING.fullmatch(source.name) and len(known):
        for (lowest, highest), dates in ((YEARS, False), (SERIAL_DAYS, True)):
            if lowest <= known.min() and known.max() <= highest:
                return column._replace(dates=dates)
    return None


def _refuse_repeats(source: Source, rows: Ints, earlier: Floats, later: Floats, clock: Clock, advice: str) -> None:
    """`rows` are those of the `later` times."""
    steps = clock.steps(earlier, later)
    if (repeated := (np.round(steps) if clock.months else steps) == 0).any():
        at = int(repeated.argmax())
        raise InputError(
            f"{source.place(int(rows[at]))} repeats the {clock.period} {clock.written(later[at])}, "
            f"but a lag or carry-over needs one {source.line} for each.",
            f"Merge or correct them.{advice}",
        )


def _refuse_missing_periods(source: Source, rows: Ints, earlier: Floats, later: Floats, clock: Clock) -> None:
    if clock.months and (skipped := np.round(clock.steps(earlier, later)) > 1).any():
        at = int(skipped.argmax())
        raise InputError(
            f"{source.place(int(rows[at]))} is {clock.written(later[at])}, after {clock.written(earlier[at])}, "
            f"so a {clock.period} is missing and lags would slip.",
            f"Add a {source.line} for each missing {clock.period}, with blanks for what is not known.",
        )


def timeline_remarks(timeline: Timeline, sample: Sample) -> Iterator[str]:
    if timeline.reversed_by:
        yield _OWN_ORDER.format(short(timeline.reversed_by))
    if timeline.column is None or timeline.times is None:
        return
    name, within = short(sample.sheet.x[timeline.column].name), timeline.positions[1:] > 0
    if (np.diff(timeline.rows)[within] < 0).any():
        yield _OWN_ORDER.format(name)
    steps = np.diff(timeline.times)[within]
    if not timeline.clock.months and len(steps):
        usual = np.median(steps)
        longer = steps > 1.5 * usual
        if 0 < longer.mean() < 0.1:  # weekends are one step in five, and need no remark
            rows = sample.name_rows(np.sort(timeline.rows[1:][within][longer]), 3)
            yield f"{name} skips ahead at {rows}, but lags count {sample.sheet.y.line}s and not time."


def order_of_new_cases(timeline: Timeline, times: Numbers | None, blank: Mask) -> Ints:
    """The new cases as the periods after the data, earliest first. With no times, that is top to bottom."""
    if times is None or timeline.times is None or np.isnan(times.values).all():
        return np.arange(np.flatnonzero(~blank).max(initial=-1) + 1)
    source, clock, last = times.source, timeline.clock, timeline.times[-1]
    if (untimed := np.isnan(times.values) & ~blank).any():
        raise InputError(f"{source.place(int(untimed.argmax()))} has no time, so its lags are unknown.", "Fill it in.")
    order = np.argsort(times.values, kind="stable")[: np.count_nonzero(~np.isnan(times.values))]
    later = times.values[order]
    earlier = np.concatenate([[last], later[:-1]])
    if clock.steps(earlier[:1], later[:1])[0] <= 0:
        raise InputError(
            f"{source.place(int(order[0]))} is {clock.written(later[0])}, but with a lag or carry-over, new cases "
            f"follow on from the data, which ends at {clock.written(last)}.",
            "Give later times. For the data's own rows, LINRESID gives the fitted values.",
        )
    _refuse_repeats(source, order, earlier, later, clock, "")
    if (amiss := _is_not_one_period(timeline, earlier, later)).any():
        at = int(amiss.argmax())
        raise InputError(
            f"{source.place(int(order[at]))} is {clock.written(later[at])}, after {clock.written(earlier[at])}, "
            "but with a lag or carry-over each period builds on the one before.",
            "Put every period after the data in new_x, spaced as the data is, in one formula.",
        )
    return order


def refuse_all_but_next_period(timeline: Timeline, times: Numbers) -> None:
    """For cases that are alternatives, as LINSOLVE's are. One with no time passes."""
    assert timeline.times is not None
    rows, clock = np.flatnonzero(~np.isnan(times.values)), timeline.clock
    last, given = np.full(len(rows), timeline.times[-1]), times.values[rows]
    if (amiss := (clock.steps(last, given) <= 0) | _is_not_one_period(timeline, last, given)).any():
        at = int(amiss.argmax())
        raise InputError(
            f"{times.source.place(int(rows[at]))} is {clock.written(given[at])}, but with a lag or carry-over the "
            f"answer is for {timeline.next_period}.",
            "Give that one. For later ones, try values with LINPREDICT.",
        )


def _is_not_one_period(timeline: Timeline, earlier: Floats, later: Floats) -> Mask:
    """An uneven series, such as working days, may pause for longer than it has before, but not by much."""
    times, clock = timeline.times, timeline.clock
    if times is None or len(times) < 2:
        return np.zeros(len(later), bool)
    usual, steps = clock.steps(times[:-1], times[1:]), clock.steps(earlier, later)
    is_even = bool(clock.months) or np.ptp(usual) == 0
    return np.asarray(np.abs(steps / np.median(usual) - 1) >= 0.5 if is_even else steps >= 2 * usual.max())
