"""The options that a table gets when nobody gives any. Each is explained, and an option that was given wins."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xl_linreg.dispatch import reason
from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options, bracketed, read_options
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.reasons import Cause, Reason
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.sheet import Sheet, read_sheet
from xl_linreg.inputs.spec import AddTerms, Edit, LeaveOut, ModelSpec, SetOption, expressions_for
from xl_linreg.inputs.time.step import Step
from xl_linreg.inputs.values.cells import Kind
from xl_linreg.inputs.values.columns import Numbers, is_numeric
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.inputs.values.outcomes import are_opposites
from xl_linreg.model.failures import FitFailure, Separation
from xl_linreg.model.work import Budget
from xl_linreg.pipeline import read_problem
from xl_linreg.presentation.column_roles import ColumnRole, role_of
from xl_linreg.presentation.related_rows import dependence_of
from xl_linreg.wording import listing, match_key, percent, short

_MOST_LOST_TO_GAPS = 0.1
_MOST_SEPARATING_COLUMNS = 5
_SHORTEST_SERIES = 8
_LOGISTIC = SetOption("method", "logistic")
# For each period, the seasons that it can show, with the rows in one cycle. A season needs two cycles.
_SEASONS = {
    "month": [("month", 12)],
    "quarter": [("quarter", 4)],
    "week": [("month", 52)],
    "day": [("weekday", 7), ("month", 365)],
    "working day": [("weekday", 5), ("month", 260)],
}
_LEFT_OUT = (
    ColumnRole.ROW_NUMBERS,
    ColumnRole.ID,
    ColumnRole.NAMES,
    ColumnRole.UNHEADED,
    ColumnRole.CONSTANT,
    ColumnRole.EMPTY,
    ColumnRole.SEPARATING,
    ColumnRole.MIXED,
)
_NO_PLAIN_TERM = (ColumnRole.PERIODS, ColumnRole.LABELS)


class Choices(NamedTuple):
    spec: ModelSpec
    reasons: list[str]
    given: Options

    @property
    def options(self) -> str:
        """The given options and the chosen ones, as one text."""
        return self.spec.to_text()

    def edited(self, edits: Sequence[Edit], *reasons: str) -> "Choices":
        return Choices(self.spec.edit(*edits), [*self.reasons, *reasons], self.given)

    def with_option(self, option: SetOption, why: str) -> "Choices":
        if option.key in self.given.given:
            return self
        # An option that was given and does not suit a chosen method is for the fit to refuse.
        options = read_options([[option.key, option.value]], self.spec.options)
        reasons = [*self.reasons, f"{why} ({option.key}={option.value})."]
        return Choices(ModelSpec(options, self.spec.sheet), reasons, self.given)

    def has_chosen(self, key: str) -> bool:
        return key in self.spec.options.given and key not in self.given.given


def choose_options(rows: Rows, y_heading: str, given: str | None) -> Choices:
    """Raises InputError as a formula on these cells would."""
    options = read_options(given)
    sheet = read_sheet(y_heading, rows, options=options)
    choices = Choices(ModelSpec(options, sheet), [], options)
    two_values = f"{short(sheet.y.name)} has two values, so the model gives the chance of one"
    has_two_texts = _holds_two_texts(sheet, options)
    if has_two_texts:
        choices = choices.with_option(_LOGISTIC, two_values)
    roles = _roles(sheet, options)
    unread = [LeaveOut(at) for at, role in roles.items() if role in (*_LEFT_OUT, *_NO_PLAIN_TERM)]
    with np.errstate(all="ignore"):
        sample = choices.spec.edit(*unread).sample()
    choices = _with_chosen_gaps(choices, sample)
    choices = _with_chosen_method(choices, sample, roles, rows, two_values if not has_two_texts else "")
    choices = _naming_the_dates(_naming_the_event(choices, unread), sample)
    return _allowing_for_related_rows(choices, sample, roles, rows)


def _naming_the_dates(choices: Choices, sample: Sample) -> Choices:
    """A formula gets dates as bare numbers, so one that is a plain predictor would be shown as 45,294."""
    dated = [each for each in sample.columns.values() if isinstance(each, Numbers) and each.dates]
    is_named = sample.calendar_columns or choices.has_chosen("validate")
    if is_named or not dated or dated[0].missing is not None:
        return choices
    return choices.with_option(SetOption("time", bracketed(dated[0].source.name)), "The table has a column of dates")


def _naming_the_event(choices: Choices, unread: Sequence[Edit]) -> Choices:
    """The report's headings name the outcome, but its formulas need to be told."""
    if not choices.spec.options.method.family.is_chance:
        return choices
    with np.errstate(all="ignore"):
        other, event = choices.spec.edit(*unread).sample().outcomes
    if are_opposites(other, event):
        return choices
    return choices.with_option(
        SetOption("event", bracketed(event)), f"The chance is of {short(event)}, not {short(other)}"
    )


def _with_chosen_method(
    choices: Choices, sample: Sample, roles: dict[int, ColumnRole], rows: Rows, why: str
) -> Choices:
    """`why` is the reason to give if y turns out to be two numbers. It is empty where y is two texts."""
    as_a_line = _with_chosen_terms(choices, sample, roles)
    if len(np.unique(sample.y)) != 2:
        return as_a_line
    if why:
        choices = choices.with_option(_LOGISTIC, why)
    if not choices.has_chosen("method"):
        return as_a_line
    logistic = _without_separation(choices, sample, roles, rows)
    if why and (refusal := reason("LINSTAT", sample.sheet.y.name, rows, "n", logistic.options)):
        return as_a_line.edited([], f"Fitted a straight line, because method=logistic cannot be used: {refusal}")
    return logistic


def _allowing_for_related_rows(choices: Choices, sample: Sample, roles: dict[int, ColumnRole], rows: Rows) -> Choices:
    """Intervals are far too narrow if rows that share an ID, or follow each other in time, count as independent."""
    sheet, is_series = sample.sheet, choices.has_chosen("validate")
    labels = [at for at, role in roles.items() if role in (ColumnRole.ID, ColumnRole.NAMES) and _repeats(sample, at)]
    if not labels and not is_series:
        return choices
    found = dependence_of(sheet.y.name, rows, choices.options)
    for at in labels:
        if (cluster := SetOption("se", f"cluster({_spelled(sheet, at)})")) in found.remedies:
            why = f"Rows with the same {short(sheet.x[at].name)} are alike, so the intervals allow for that"
            choices = choices.with_option(cluster, why)
    if not is_series or not found.has_runs:
        return choices
    if sum(role not in _LEFT_OUT for role in roles.values()) == 1:
        if (log := SetOption("log", "y")) in found.remedies:  # a lag alone would carry a high December into January
            why = f"{short(sheet.y.name)} moves by percentages rather than by fixed amounts"
            choices = choices.with_option(log, why)
            found = dependence_of(sheet.y.name, rows, choices.options)
        return _with_lags(choices, rows) if found.has_runs else choices
    if (hac := SetOption("se", "hac")) in found.remedies:  # a lag of y would change what the other effects mean
        return choices.with_option(hac, "Each period's error follows the one before, so the intervals allow for that")
    return choices


def _repeats(sample: Sample, at: int) -> bool:
    column = sample.sheet.x[at].column
    values = column.numbers if column.codes is None else column.codes
    return 2 * len(np.unique(sample.take(values))) <= len(sample.y)


def _with_lags(choices: Choices, rows: Rows) -> Choices:
    """One, or two if it takes two to end the runs. None if the series allows none, as when a month is missing."""
    y, why = choices.spec.sheet.y.name, "High and low periods come in runs, so each forecast builds on those before"
    both = f"lag({bracketed(y)})", f"lag({bracketed(y)}, 2)"
    tries = [choices.edited([AddTerms(lags)], f"{why} ({' + '.join(lags)}).") for lags in (both[:1], both)]
    allowed = [each for each in tries if not reason("LINSTAT", y, rows, "n", each.options)]
    enough = [each for each in allowed if not dependence_of(y, rows, each.options).has_runs]
    return (enough or allowed or [choices])[0]


def _without_separation(choices: Choices, sample: Sample, roles: dict[int, ColumnRole], rows: Rows) -> Choices:
    """In a real table some rare category often has one outcome only, and then no logistic model exists with it."""
    fewer = dict(roles)
    for _ in range(_MOST_SEPARATING_COLUMNS + 1):
        attempt = _with_chosen_terms(choices, sample, fewer)
        columns = _separating_columns(sample.sheet.y.name, rows, attempt.options)
        if not columns:
            return attempt
        in_use = [at for at, role in fewer.items() if role not in _LEFT_OUT]
        # Where many columns do it together, there are too few rows, and no one column is to blame.
        if len(columns) > 2 or columns[0] not in in_use or len(in_use) == 1:
            break
        fewer[columns[0]] = ColumnRole.SEPARATING
    return _with_chosen_terms(choices, sample, roles)


def _separating_columns(y_heading: str, rows: Rows, options: str) -> list[int]:
    """The columns that foretell y without fail, the one with the fewest terms first."""
    with suppress(InputError, FitFailure), np.errstate(all="ignore"):  # any other fault is for the fit itself to report
        problem = read_problem("LINFIT", y_heading, rows, options, None)
        try:
            problem.estimator.fit(problem.data, Budget())
        except Separation as separation:
            terms = [term for term in problem.encoding.terms if not set(term.columns).isdisjoint(separation.columns)]
            terms.sort(key=lambda term: len(term.columns))
            return list(dict.fromkeys(predictor.column for term in terms for predictor, _ in term.factors))
    return []


def _spelled(sheet: Sheet, at: int) -> str:
    return bracketed(sheet.x[at].name)


def _holds_two_texts(sheet: Sheet, given: Options) -> bool:
    """Two texts fill nearly all of y. The fit names any stray third one."""
    y = read_column(sheet.y, given)
    codes = sheet.y.column.codes
    if is_numeric(y, None) or codes is None:
        return False
    keys = np.array([match_key(str(cell)) for cell in sheet.y.column.others])
    counts = np.sort(np.unique(keys[codes[y.kinds == Kind.TEXT]], return_counts=True)[1])
    return bool(len(counts) > 1 and counts[-2:].sum() >= 0.9 * counts.sum())


def _roles(sheet: Sheet, given: Options) -> dict[int, ColumnRole]:
    """Of each column that the given options leave open. A list of terms leaves none."""
    by_default = [item.factors[0][0].column for item in expressions_for(sheet, given) if not item.text]
    y = read_column(sheet.y, given)
    has_y = np.isfinite(y.values) if y.kinds is None else y.kinds < Kind.MISSING_WORD
    if not has_y.any():
        return {}
    roles = {at: role_of(read_column(sheet.x[at], given), sheet.block.headings[at], has_y) for at in by_default}
    if list(roles.values()) == [ColumnRole.ROW_NUMBERS] and sheet.block.headings[by_default[0]]:
        return {by_default[0]: ColumnRole.PREDICTOR}  # beside y alone, 1, 2, 3, ... is what y is to be fitted against
    return roles


def _with_chosen_terms(choices: Choices, sample: Sample, roles: dict[int, ColumnRole]) -> Choices:
    sheet, reasons = sample.sheet, []
    left_out = {at: role for at, role in roles.items() if role in _LEFT_OUT}
    for role in dict.fromkeys(left_out.values()):
        names = [
            sheet.x[at].name if sheet.block.headings[at] else f"column {at + 1}"
            for at in left_out
            if left_out[at] is role
        ]
        reasons.append(f"Left out {listing(names, 12)}: {role.value}.")
    replaced = {}
    for at, role in roles.items():
        name = short(sheet.x[at].name)
        if role in (ColumnRole.GROUP_ID, ColumnRole.LABELS):
            replaced[at] = (
                [f"category({_spelled(sheet, at)})"],
                f"{name} holds {role.value}, so each value has its own effect",
            )
        elif role is ColumnRole.PERIODS:
            replaced[at] = [f"trend({_spelled(sheet, at)})"], f"{name} holds periods, so it is a trend"
    choices = choices.edited([], *reasons)
    if (series := _series_terms(sample, roles)) is not None:
        why = "The rows are a series, so the model is tested on later rows from earlier ones"
        choices = choices.with_option(SetOption("validate", "time"), why)
        replaced |= series
    edits: list[Edit] = [*map(LeaveOut, left_out), *(AddTerms(tuple(terms), at) for at, (terms, _) in replaced.items())]
    return choices.edited(edits, *(f"{why} ({' + '.join(terms)})." for terms, why in replaced.values()))


def _series_terms(sample: Sample, roles: dict[int, ColumnRole]) -> dict[int, tuple[list[str], str]] | None:
    """A trend and seasons for the column that gives a regular series its time, with the reason. None if it is none."""
    order, sheet = sample.time_index, sample.sheet
    at = None if order.times is None else sheet.find(order.name)
    if order.times is None or at is None or roles.get(at) in _LEFT_OUT:
        return None
    rhythm = order.step
    if not rhythm.regular or len(sample.y) < _SHORTEST_SERIES:
        return None
    others = sum(role not in _LEFT_OUT for role in roles.values()) - 1
    if others > 0 and not rhythm.follows_the_calendar:  # jobs that happen to be two days apart
        return None
    if roles.get(at) not in (ColumnRole.PREDICTOR, ColumnRole.PERIODS) or not order.dates:
        return {}
    name = _spelled(sheet, at)
    trend = f"trend({name})" if rhythm.unit == "month" or roles[at] is ColumnRole.PERIODS else name
    seasons = [f"{season}({name})" for season in _seasons(rhythm, len(sample.y) - 2 * others)]
    parts = "a trend and a season" if seasons else "a trend"
    return {at: ([trend, *seasons], f"{short(order.name)} has one row a {rhythm.period}, so the model has {parts}")}


def _seasons(rhythm: Step, rows: int) -> list[str]:
    return [season for season, cycle in _SEASONS.get(rhythm.period, ()) if rows >= 2 * cycle]


def _with_chosen_gaps(choices: Choices, sample: Sample) -> Choices:
    no_y = Reason(Cause.GAP, sample.sheet.y.name)
    lost = sum(len(rows) for why, rows in sample.left_out.items() if why.cause is Cause.GAP and why != no_y)
    if lost > _MOST_LOST_TO_GAPS * (lost + len(sample.y)):
        share = percent(lost / (lost + len(sample.y)), 2)
        why = f"Rows with gaps are kept, because dropping them would lose {share} of the data"
        return choices.with_option(SetOption("gaps", "keep"), why)
    return choices
