"""Putting the sample, and then new cases, on a timeline. A lag is only right if no period is repeated or skipped."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.reasons import NOT_DATA, Cause
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.time.columns import TimeColumn
from xl_linreg.inputs.time.index import Timeline, not_in_order
from xl_linreg.inputs.time.period_counts import shortest_period
from xl_linreg.inputs.time.step import Step
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import short


def find_timeline(sample: Sample) -> Timeline:
    """Rows with gaps keep their places. Raises InputError for a time that is repeated, absent or skipped."""
    is_data = np.ones(sample.sheet.block.height, bool)
    is_data[sample.left_out_for(*NOT_DATA)] = False
    groups = np.zeros(len(is_data), np.intp) if sample.groups is None else sample.groups.codes
    is_data &= groups >= 0
    if sample.time_index.follows_rows:
        return _in_order(sample, np.flatnonzero(is_data), groups, np.arange(len(is_data), dtype=float))
    if (column := _time_column(sample)) is None:
        return _in_sheet_order(sample, is_data, groups)

    sample.time_index.refuse_untimed(column)
    times = column.values
    is_data &= ~np.isnan(times)
    timeline = _in_order(sample, np.flatnonzero(is_data), groups, times)
    earlier, later = _neighbours(timeline)
    if (times[earlier] == times[later]).any():
        timeline = _in_order(sample, np.flatnonzero(is_data & _picked_out(sample)), groups, times)
        earlier, later = _neighbours(timeline)
    step = Step.of(times[earlier], times[later], column.dates)
    several = "" if sample.groups else " For several series, use LINFITBY; or name the right column with time=."
    _refuse_repeats(column.source, later, times[earlier], times[later], step, several)
    _refuse_missing_periods(column.source, later, times[earlier], times[later], step)
    ordered_by = column.name if (later < earlier).any() else ""
    return timeline._replace(column=column.at, times=times[timeline.rows], step=step, ordered_by=ordered_by)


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
            timeline = _in_order(sample, rows, groups, -places)._replace(ordered_by=count.source.name)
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


def _time_column(sample: Sample) -> TimeColumn | None:
    """Where no column settles the order, one with repeated times may show that the rows are not one series."""
    index = sample.time_index
    index.refuse_doubt()
    if index.column:  # a Month that goes by halves or thirds of a year is checked as a count
        return index.column if index.step.is_whole_months or not index.column.year else None
    for column in index.candidates:
        moves = index.moves(column)
        if not column.is_sure or not moves.any() or np.count_nonzero(~np.isnan(column.values)) < len(sample.y):
            continue  # such as one date for the whole export
        if (column.year or not column.dates) and not moves.all() and _has_shorter_periods(sample, column, moves):
            continue
        if index.moves(column, by_time=True).all() and (moves > 0).any() and (moves < 0).any():
            raise not_in_order(column)
        return column
    return None


def _has_shorter_periods(sample: Sample, years: TimeColumn, moves: Floats) -> bool:
    """A year repeats beside its weeks. It also does beside several stores, each of which is named once a year."""
    if shortest_period(sample.sheet) is not None:
        return bool((moves >= 0).all() or (moves <= 0).all())
    rows = np.flatnonzero(~np.isnan(years.values))
    texts = (source.column.codes[rows] for source in sample.sheet.x if source.column.codes is not None)
    names_series = any(
        np.unique(np.stack([years.values[rows], codes]), axis=1).shape[1] == len(rows) > 2 * len(set(codes))
        for codes in texts
    )
    return bool((moves >= 0).all()) and not names_series


def _distances(step: Step, earlier: Floats, later: Floats) -> Floats:
    """In periods where those are whole months. Days may be skipped, and lags then count rows."""
    return step.between(earlier, later) if step.is_whole_months else later - earlier


def _refuse_repeats(source: Source, rows: Ints, earlier: Floats, later: Floats, step: Step, advice: str) -> None:
    """`rows` are those of the `later` times."""
    steps = _distances(step, earlier, later)
    if (repeated := (np.round(steps) if step.is_whole_months else steps) == 0).any():
        at, period = int(repeated.argmax()), step.period if step.is_whole_months else "time"
        raise InputError(
            f"{source.place(int(rows[at]))} repeats the {period} {step.written(later[at])}, "
            f"but a lag or carry-over needs one {source.line} for each.",
            f"Merge or correct them.{advice}",
        )


def _refuse_missing_periods(source: Source, rows: Ints, earlier: Floats, later: Floats, step: Step) -> None:
    if step.is_whole_months and (skipped := np.round(_distances(step, earlier, later)) > 1).any():
        at = int(skipped.argmax())
        raise InputError(
            f"{source.place(int(rows[at]))} is {step.written(later[at])}, after {step.written(earlier[at])}, "
            f"so a {step.period} is missing and lags would slip.",
            f"Add a {source.line} for each missing {step.period}, with blanks for what is not known.",
        )


def timeline_remarks(timeline: Timeline, sample: Sample) -> Iterator[str]:
    if timeline.ordered_by:
        yield f"Lags follow the order of {short(timeline.ordered_by)}, and not that of the sheet."
    if timeline.column is None or timeline.times is None:
        return
    name, within = short(sample.sheet.x[timeline.column].name), timeline.positions[1:] > 0
    steps = np.diff(timeline.times)[within]
    if not timeline.step.is_whole_months and len(steps):
        usual = np.median(steps)
        longer = steps > 1.5 * usual
        if 0 < longer.mean() < 0.1:  # weekends are one step in five, and need no remark
            rows = sample.name_rows(np.sort(timeline.rows[1:][within][longer]), 3)
            yield f"{name} skips ahead at {rows}, but lags count {sample.sheet.y.line}s and not time."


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
    if _distances(step, earlier[:1], later[:1])[0] <= 0:
        raise InputError(
            f"{source.place(int(order[0]))} is {step.written(later[0])}, but with a lag or carry-over, new cases "
            f"follow on from the data, which ends at {step.written(last)}.",
            "Give later times. For the data's own rows, LINRESID gives the fitted values.",
        )
    _refuse_repeats(source, order, earlier, later, step, "")
    if (amiss := _is_not_one_period(timeline, earlier, later)).any():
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
    if (amiss := (_distances(step, last, given) <= 0) | _is_not_one_period(timeline, last, given)).any():
        at = int(amiss.argmax())
        raise InputError(
            f"{times.source.place(int(rows[at]))} is {step.written(given[at])}, but with a lag or carry-over the "
            f"answer is for {timeline.next_period}.",
            "Give that one. For later ones, try values with LINPREDICT.",
        )


def _is_not_one_period(timeline: Timeline, earlier: Floats, later: Floats) -> Mask:
    """An uneven series, such as working days, may pause for longer than it has before, but not by much."""
    times, step = timeline.times, timeline.step
    if times is None or len(times) < 2:
        return np.zeros(len(later), bool)
    usual, steps = _distances(step, times[:-1], times[1:]), _distances(step, earlier, later)
    is_even = step.is_whole_months or np.ptp(usual) == 0
    return np.asarray(np.abs(steps / np.median(usual) - 1) >= 0.5 if is_even else steps >= 2 * usual.max())
