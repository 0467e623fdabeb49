"""The rows that a model uses, and why the others are left out."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.doubts import find_doubts, refuse_doubtful_totals
from xl_linreg.inputs.facts import workbook_facts
from xl_linreg.inputs.layout.merged_labels import read_categories, with_merged_years
from xl_linreg.inputs.layout.outcome_counts import find_outcome_counts
from xl_linreg.inputs.layout.patterns import naming_columns
from xl_linreg.inputs.layout.tables import refuse_second_table
from xl_linreg.inputs.layout.totals import Totals, find_totals
from xl_linreg.inputs.options import DEFAULTS, Options, unbracketed
from xl_linreg.inputs.ranges import Column, Source
from xl_linreg.inputs.reasons import Cause, Reason
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.time.index import TimeIndex, Timeline
from xl_linreg.inputs.values import suspects
from xl_linreg.inputs.values.cells import Kind
from xl_linreg.inputs.values.columns import Categories, Numbers, as_numbers, as_times, is_numeric
from xl_linreg.inputs.values.conversion import Reading, read_column
from xl_linreg.inputs.values.outcomes import NO_OUTCOMES, as_outcomes, holds_shares, refuse_two_texts
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import counted, figure

ColumnKey = tuple[int, bool]
"""A column of known_x, and whether `category()` was asked for."""
Columns = dict[ColumnKey, Numbers | Categories]
ReadAs = Literal["either", "numbers", "dates", "categories"]


class ColumnRequest(NamedTuple):
    """A column of known_x that the model needs, and how to read it. "either" lets its cells decide."""

    column: int
    read_as: ReadAs
    allows_gaps: bool = False
    """An empty cell does not by itself leave its row out."""

    @property
    def key(self) -> ColumnKey:
        return self.column, self.read_as == "categories"


class Sample(NamedTuple):
    sheet: Sheet
    y: Floats
    weights: Floats | None
    columns: Columns
    """Every row of the sheet, used or not."""
    groups: Categories | None
    used: Ints | None
    """None where every row is."""
    left_out: dict[Reason, Ints]
    """The rows that are left out, by reason."""
    readings: dict[int | None, Reading]
    """Of y and the columns in use, by their place in known_x."""
    set_aside: Mask | None
    """The rows that are not data at all: further headings, totals, and notes below the last y."""
    calendar_columns: list[int]
    """The columns of known_x that a calendar term uses."""
    time_index: TimeIndex
    outcomes: tuple[str, str]
    """For a y of two values: the one that is 0, and the event, which is 1."""
    all_y: Numbers
    """Every row of the sheet, used or not."""
    timeline: Timeline | None = None
    """Where a term looks back in time."""
    term_remarks: tuple[str, ...] = ()

    @property
    def left_out_count(self) -> int:
        return self.sheet.block.height - len(self.y)

    def left_out_for(self, *causes: Cause) -> Ints:
        """The rows of the sheet that are left out for any of these causes, in order."""
        found = [rows for reason, rows in self.left_out.items() if reason.cause in causes]
        return np.sort(np.concatenate([np.empty(0, np.intp), *found]))

    def take(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.used is None else values[self.used]

    def sheet_rows(self, rows: Any) -> Any:
        return rows if self.used is None else self.used[rows]

    def only(self, rows: Ints) -> "Sample":
        """With just these of its rows in use."""
        weights = None if self.weights is None else self.weights[rows]
        return self._replace(y=self.y[rows], weights=weights, used=self.sheet_rows(rows))

    def in_time_order(self) -> Ints:
        """Places among the rows in use, earliest first."""
        order = self.time_index.order
        return np.arange(len(self.y)) if order is None else np.argsort(self.take(np.argsort(order)))

    def require_rows(self) -> None:
        if not len(self.y):
            problem = f"No {self.sheet.y.line} can be used. {self.describe_left_out() or 'The ranges hold no data.'}"
            raise InputError(problem, "Fill in the gaps, or leave out a column that is empty.", NUM)

    def name_rows(self, sheet_rows: Ints | list[int], most: int = 5) -> str:
        return self.sheet.y.name_rows(sheet_rows, most)

    def remarks(self) -> list[str]:
        """What a reader must know about how the rows were read."""
        remarks = [self.describe_left_out()] if self.left_out else []
        remarks += self.term_remarks
        return remarks + self.sheet.heading_remarks()

    def amounts(self) -> list[Numbers]:
        """y, and the other columns of numbers that are not dates."""
        return [self.all_y, *(column for column in _amounts(self.columns) if column is not self.all_y)]

    def describe_left_out(self) -> str:
        if not self.left_out:
            return ""
        commonest = sorted(self.left_out.items(), key=lambda item: -len(item[1]))[:3]
        reasons = [f"{self.name_rows(rows, 3)} ({reason})" for reason, rows in commonest]
        more = "; and others" if len(self.left_out) > 3 else ""
        count = sum(map(len, self.left_out.values()))
        return f"{counted(count, self.sheet.y.line)} left out: {'; '.join(reasons)}{more}."


def read_sample(sheet: Sheet, requested: Iterable[ColumnRequest], options: Options = DEFAULTS) -> Sample:
    def read(source: Source) -> Reading:
        reading = read_column(source, options)
        if sheet.headings_within:
            return reading.without(np.arange(len(reading.values)) < sheet.headings_within, Kind.BLANK)
        return reading

    requests = dict.fromkeys(requested)
    y = read(sheet.y)
    readings: dict[int | None, Reading] = {at: read(sheet.x[at]) for at in {each.column for each in requests}}
    others = [source for at, source in enumerate(sheet.x) if at != sheet.y_column and not sheet.x_omitted]
    refuse_second_table(y, others)
    weights_read = read(sheet.weights) if sheet.weights else None
    amounts = dict.fromkeys(each.column for each in requests if each.read_as in ("either", "numbers"))
    searched = [y, *(readings[at] for at in amounts if not sheet.x_omitted), *filter(None, [weights_read])]
    way = (
        *amounts,
        frozenset(readings),
        options.method.family.is_chance,
        options.missing,
        options.decimal,
        options.dates,
    )
    if options.totals != "keep" and way not in sheet.totals:
        sheet.totals[way] = _find_totals(sheet, searched, [*readings.values()], others, read, options)
    totals = Totals({}, {}) if options.totals == "keep" else sheet.totals[way]
    if options.totals == "proven":
        totals = Totals(totals.rows, {})
    not_data = totals.rows
    if totals.doubtful or sheet.headings_within:
        headings = dict.fromkeys(range(sheet.headings_within), Cause.HEADINGS)
        not_data = headings | not_data | dict.fromkeys(totals.doubtful, Cause.DROPPED)
    set_aside = _set_aside(y, not_data)

    y_numbers, outcomes = _read_y(y, set_aside, options, sheet.weights is not None)
    columns: Columns = {}
    calendar = list(dict.fromkeys(each.column for each in requests if each.read_as == "dates"))
    for request in requests:
        if request.column in calendar and request.read_as != "categories":
            columns[request.key] = as_times(readings[request.column], set_aside)
        elif request.read_as != "either" or request.key not in columns:
            columns[request.key] = _read_predictor(readings[request.column], request.read_as, y, set_aside, options)
    weights = _read_weights(weights_read, set_aside) if weights_read else None
    groups = read_categories(read(sheet.groups), y, set_aside, options) if sheet.groups else None
    needed = [columns[each.key] for each in requests if not each.allows_gaps]
    in_use = [column for column in (y_numbers, *needed, weights, groups) if column]
    if totals.doubtful and options.totals == "auto":
        refuse_doubtful_totals(totals, y.values, in_use)
        not_data = {row: cause for row, cause in not_data.items() if row not in totals.doubtful}  # they have gaps

    reasons = [(Reason(Cause.GAP, each.source.name), each.missing) for each in in_use if each.missing is not None]
    if weights and not weights.values.all():
        reasons.append((Reason(Cause.ZERO_WEIGHT), weights.values == 0))
    used, left_out = _leave_out(sheet.block.height, not_data, reasons) if reasons or not_data else (None, {})
    while options.doubts != "keep" and (doubt := next(find_doubts(y_numbers, _amounts(columns), used), None)):
        if options.doubts == "auto":
            raise doubt.error
        # The cells are emptied too, so that no lag reads them.
        is_doubtful = np.isin(np.arange(sheet.block.height), doubt.rows)
        emptied = doubt.column._replace(values=np.where(is_doubtful, np.nan, doubt.column.values))
        y_numbers = emptied if doubt.column is y_numbers else y_numbers
        columns = {key: emptied if column is doubt.column else column for key, column in columns.items()}
        reasons.append((Reason(Cause.DOUBT), is_doubtful))
        used, left_out = _leave_out(sheet.block.height, not_data, reasons)
    rows = slice(None) if used is None else used
    time_index = TimeIndex(
        sheet, options, next(iter(calendar), None), used, set_aside, groups.codes if groups else None
    )
    at = sheet.find(unbracketed(options.time)) if options.time else None
    if at is not None and isinstance(times := columns.get((at, False)), Numbers):
        columns[at, False] = times._replace(dates=times.dates or time_index.dates)  # so sentences show them as dates
    return Sample(
        sheet,
        y_numbers.values[rows],
        weights.values[rows] if weights else None,
        columns,
        groups,
        used,
        left_out,
        {**readings, sheet.y_column: y},
        set_aside,
        calendar,
        time_index,
        outcomes,
        y_numbers,
    )


def _amounts(columns: Columns) -> list[Numbers]:
    return [column for column in columns.values() if isinstance(column, Numbers) and not column.dates]


def _find_totals(
    sheet: Sheet,
    in_use: list[Reading],
    modelled: list[Reading],
    others: list[Source],
    read: Callable[[Source], Reading],
    options: Options,
) -> Totals:
    """Every column is evidence, used or not, so that all models of one sheet have the same totals."""
    y, amounts = (
        in_use[0],
        [each.source for each in in_use[1:] if each.source.complete or not np.isnan(each.values).all()],
    )
    known, doubtful, labels, derived = workbook_facts([y.source, *amounts], [*others, *filter(None, [sheet.groups])])
    if options.method.family.is_chance and y.kinds is not None and (counts := find_outcome_counts(y)):
        return Totals(dict.fromkeys(known, Cause.TOTAL) | counts, {})
    columns = [source.column for source in others]
    for source in (sheet.weights, sheet.groups):
        if source and not any(source.column is each for each in columns):
            columns.append(source.column)

    def values_of(column: Column) -> Floats:
        return read(Source("", column, 0)).values

    columns += [*sheet.block.row_labels, *labels]
    in_model = [*(each.source for each in (*in_use, *modelled)), *filter(None, [sheet.groups])]
    naming = naming_columns(columns, [source.column for source in in_model])
    found = find_totals(in_use, columns, values_of, known, naming)
    # A row that is unlike the data, and is also calculated from it, is no observation.
    rows = found.rows | dict.fromkeys(sorted(derived.intersection(found.doubtful)), Cause.SUMMARY)
    doubtful = {row: why for row, why in doubtful.items() if not np.isnan(y.values[row])}
    return Totals(rows, {row: why for row, why in sorted((found.doubtful | doubtful).items()) if row not in rows})


def _set_aside(y: Reading, not_data: dict[int, Cause]) -> Mask | None:
    """Rows whose other cells are not judged: those that are not data, and notes below the last y."""
    ends_early = len(y.values) and y.values[-1] != y.values[-1]
    if not not_data and not ends_early:
        return None
    is_empty = np.isnan(y.values) if y.kinds is None else y.kinds == Kind.BLANK
    set_aside = np.logical_and.accumulate(is_empty[::-1])[::-1]
    if y.kinds is not None and len(numbers := np.flatnonzero(y.kinds <= Kind.DATE)):
        below = y.kinds[numbers[-1] + 1 :]
        if len(below) and below[0] == Kind.BLANK:  # past an empty row, a text under y is a note too
            set_aside[numbers[-1] + 1 :] = True
    set_aside[list(not_data)] = True
    return np.asarray(set_aside)


def _read_y(y: Reading, set_aside: Mask | None, options: Options, has_trials: bool) -> tuple[Numbers, tuple[str, str]]:
    is_share = has_trials and options.method.family.is_chance and options.event is None and holds_shares(y, set_aside)
    if options.method.family.is_chance and not is_share:
        return as_outcomes(y, set_aside, options.event)
    refuse_two_texts(y, set_aside)
    # With no TRUE, a y of FALSE alone is a filter that matched nothing.
    flag = None if y.kinds is None or (y.kinds == Kind.TRUE).any() else False
    return as_numbers(y, set_aside, flag), NO_OUTCOMES


def _read_predictor(
    column: Reading, read_as: ReadAs, y: Reading, set_aside: Mask | None, options: Options
) -> Numbers | Categories:
    if read_as == "categories" or (read_as == "either" and column.source.column.categorical):
        return read_categories(column, y, set_aside, options)
    if read_as != "either":
        return as_numbers(column, set_aside)
    if is_numeric(column, set_aside):
        numbers = as_numbers(with_merged_years(column, y, set_aside, options), set_aside, could_be_category=True)
        suspects.refuse_periods_as_numbers(numbers, set_aside)
        return numbers
    categories = read_categories(column, y, set_aside, options)
    suspects.refuse_unlikely_categories(categories, allows_names=options.is_auto)
    return categories


def _read_weights(column: Reading, set_aside: Mask | None) -> Numbers:
    weights = as_numbers(column, set_aside)
    if (negative := weights.values < 0).any():
        row = int(negative.argmax())
        raise InputError(
            f"{weights.source.place(row)} is a negative weight, {figure(weights.values[row])}.",
            f"Use a weight above 0, or 0 to leave the {weights.source.line} out.",
            NUM,
        )
    return weights


def _leave_out(
    height: int, totals: dict[int, Cause], reasons: list[tuple[Reason, Mask]]
) -> tuple[Ints, dict[Reason, Ints]]:
    """Each row is reported under the first reason that applies to it."""
    kept = np.ones(height, bool)
    kept[list(totals)] = False
    left_out = {
        Reason(kind): np.array(sorted(row for row in totals if totals[row] == kind))
        for kind in dict.fromkeys(totals.values())
    }
    for reason, applies in reasons:
        if len(rows := np.flatnonzero(applies & kept)):
            left_out[reason] = np.union1d(left_out[reason], rows) if reason in left_out else rows
            kept[rows] = False
    return np.flatnonzero(kept), left_out
