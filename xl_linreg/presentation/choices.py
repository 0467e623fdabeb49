"""The options that a table gets when nobody gives any. Each is explained, and an option that was given wins."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.forecast.shape import SeriesShape, series_shape
from xl_linreg.inputs.options import Options, bracketed, read_options
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.reasons import Cause, Reason
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.sheet import Sheet, read_sheet
from xl_linreg.inputs.spec import AddTerms, Edit, LeaveOut, ModelSpec, SetOption, expressions_for
from xl_linreg.inputs.terms.focus import focus_expression
from xl_linreg.inputs.time.step import months_of
from xl_linreg.inputs.values.cells import Kind
from xl_linreg.inputs.values.columns import Numbers, is_numeric
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.inputs.values.outcomes import are_opposites
from xl_linreg.model.arrays import Mask
from xl_linreg.places import origin_of
from xl_linreg.presentation.column_roles import ColumnRole, are_labels, role_of, stray_words
from xl_linreg.results.checks.relations import exact_relation
from xl_linreg.wording import listing, match_key, percent, quoted, short

Roles = dict[int, ColumnRole]

_MOST_LOST_TO_GAPS = 0.1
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
_AS_CATEGORIES = (ColumnRole.GROUP_ID, ColumnRole.LABELS, ColumnRole.CYCLE)
_IN_USE = (ColumnRole.PREDICTOR, ColumnRole.PERIODS, *_AS_CATEGORIES)
_LONG_PERIOD = re.compile(r"(?i)year|yr|quarter|qtr")
_PERIOD = "(date|period|year|yr|quarter|qtr|month|mo|mnth|week|weekday|day|wday|dow)"
_ANY_PERIOD = re.compile(rf"(?i)((fiscal|calendar|{_PERIOD}.?of).?)?{_PERIOD}(.?(name|number|no))?")


class Choices(NamedTuple):
    spec: ModelSpec
    given: Options
    reasons: Sequence[str] = ()
    left_out: Sequence[str] = ()
    """The reasons for the columns that are left out, which hold for a forecast too."""
    rules: Sequence[str] = ()
    """Sentences on the columns that are part of y or made from it, with which a first page must open."""
    series: SeriesShape | None = None
    others: Sequence[int] = ()
    """The columns in use besides those that make the table a series."""

    @property
    def options(self) -> str:
        """The given options and the chosen ones, as one text."""
        return self.spec.to_text()

    def edited(self, edits: Sequence[Edit], *reasons: str) -> "Choices":
        return self._replace(spec=self.spec.edit(*edits), reasons=[*self.reasons, *reasons])

    def with_option(self, option: SetOption, why: str) -> "Choices":
        if option.key in self.given.given:
            return self
        # An option that was given and does not suit a chosen method is for the fit to refuse.
        spec = ModelSpec(read_options([[option.key, option.value]], self.spec.options), self.spec.sheet)
        return self._replace(spec=spec, reasons=[*self.reasons, f"{why} ({option.key}={option.value})."])

    @property
    def lists_terms(self) -> bool:
        """The user has named the predictors, and not merely left some out."""
        return self.given.terms is not None and not self.given.terms.lstrip().startswith("-")

    def has_chosen(self, key: str) -> bool:
        return key in self.spec.options.given and key not in self.given.given


@np.errstate(all="ignore")
def choose_options(rows: Rows, y_heading: str, given: str | None) -> Choices:
    """From the cells alone, with no fit. Raises InputError as a formula on these cells would."""
    options = read_options(given)
    sheet = read_sheet(y_heading, rows, options=options)
    choices = Choices(ModelSpec(options, sheet), options)
    two_values = f"{short(sheet.y.name)} has two values, so the model gives the chance of one"
    if _holds_two_texts(sheet, options):
        choices = choices.with_option(_LOGISTIC, two_values)
    y = read_column(sheet.y, options)
    has_y = np.isfinite(y.values) if y.kinds is None else y.kinds < Kind.MISSING_WORD
    roles = _roles(sheet, options, has_y)
    try:
        sample = _sample(choices, roles)
    except InputError:
        choices = _with_awkward_columns_mended(choices, roles, has_y)
        sample = _sample(choices, roles)
    if (choices := _with_chosen_gaps(choices, sample)).has_chosen("gaps"):
        sample = _sample(choices, roles)
    if len(np.unique(sample.y)) == 2 and not choices.has_chosen("method"):
        choices = choices.with_option(_LOGISTIC, two_values)
        sample = _sample(choices, roles)
    series = None if choices.spec.options.method.family.is_chance else _series(sample, choices.spec.options, roles)
    structure = [*series.time, *series.by] if series else []
    roles |= {at: ColumnRole.LABELS for at in structure if at in _left_out(roles)}
    roles |= dict.fromkeys(_repeating_the_time(sample, roles, structure), ColumnRole.REPEATS_TIME)
    choices = choices._replace(rules=_leave_out_parts_of_y(choices, sample, roles, structure), series=series)
    choices = _naming_the_event(_with_chosen_terms(choices, sample, roles), sample)
    used = {at for each in choices.spec.expressions for at in each.columns} - {*structure, sheet.y_column}
    return _naming_the_dates(choices._replace(others=sorted(used)), sample)


def _sample(choices: Choices, roles: Roles) -> Sample:
    unread = [LeaveOut(at) for at, role in roles.items() if role is not ColumnRole.PREDICTOR]
    return choices.spec.edit(*unread).sample()


def _in_use(roles: Roles) -> list[int]:
    return [at for at, role in roles.items() if role in _IN_USE]


def _left_out(roles: Roles) -> Roles:
    """A column with no role was named by the user, and so stays."""
    return {at: role for at, role in roles.items() if role not in _IN_USE}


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


def _roles(sheet: Sheet, given: Options, has_y: Mask) -> Roles:
    """Of each column that the given options leave open. A list of terms leaves none, and a focus always stays."""
    by_default = [item.factors[0][0].column for item in expressions_for(sheet, given) if not item.text]
    if not has_y.any():
        return {}
    roles = {at: role_of(read_column(sheet.x[at], given), sheet.block.headings[at], has_y) for at in by_default}
    if list(roles.values()) == [ColumnRole.ROW_NUMBERS] and sheet.block.headings[by_default[0]]:
        return {by_default[0]: ColumnRole.PREDICTOR}  # beside y alone, 1, 2, 3, ... is what y is to be fitted against
    focus = focus_expression(given.focus, sheet).columns if given.focus else ()
    return {at: role for at, role in roles.items() if at not in focus or role in _AS_CATEGORIES}


def _with_awkward_columns_mended(choices: Choices, roles: Roles, has_y: Mask) -> Choices:
    """Changes the role of each column that cannot be read alone. A fault in y, or a doubt about a row, still stops."""
    sheet, strays = choices.spec.sheet, list[str]()
    trusting = choices.spec.edit(SetOption("totals", "keep"), SetOption("doubts", "keep"), SetOption("focus", None))
    trusting.edit(SetOption("terms", "none")).sample()
    for at in [at for at, role in roles.items() if role is ColumnRole.PREDICTOR]:
        try:
            trusting.edit(SetOption("terms", _spelled(sheet, at))).sample()
        except InputError as error:
            column = read_column(sheet.x[at], trusting.options)
            if (words := stray_words(column, has_y)) and not choices.given.missing:
                strays += words
            elif are_labels(column, has_y) and not column.doubt:
                roles[at] = ColumnRole.LABELS
            elif len(_in_use(roles)) > 1:
                roles[at], choices = ColumnRole.UNREADABLE, choices.edited([], str(error).strip())
    why = f"Rows with {listing(list(map(quoted, strays)), 4, joiner='or')} in place of a number have a gap there"
    return choices.with_option(SetOption("missing", ", ".join(map(bracketed, strays))), why) if strays else choices


def _series(sample: Sample, options: Options, roles: Roles) -> SeriesShape | None:
    """A list of orders is none, since adding up its y, which may be a price, is for the user to ask."""
    if (shape := series_shape(sample.sheet, options)) and not shape.per:
        column = sample.columns.get((shape.time[0], False))
        is_bare = roles.get(shape.time[0]) is ColumnRole.ID or (isinstance(column, Numbers) and not column.dates)
        is_named = _ANY_PERIOD.search(sample.sheet.x[shape.time[0]].name) or options.time
        return None if is_bare and shape.period == "day" and not is_named else shape  # tickets near 45,000 are no days
    time = sample.time_index
    at = None if time.times is None else sample.sheet.find(time.name)
    if at is None or at in _left_out(roles) or not time.step.regular or len(sample.y) < _SHORTEST_SERIES:
        return None
    is_alone = set(_in_use(roles)) <= {at}
    return SeriesShape([at], time.step.period, [], None, "") if is_alone or time.step.follows_the_calendar else None


def _repeating_the_time(sample: Sample, roles: Roles, structure: list[int]) -> list[int]:
    """A Year or Quarter that follows from a date or a Month. In a series, any other column of the calendar."""
    sheet, in_use = sample.sheet, _in_use(roles)
    calendar = [at for at in in_use if _ANY_PERIOD.fullmatch(sheet.x[at].name)]
    if structure:
        return [at for at in calendar if at not in structure]

    def values(at: int) -> list[object]:
        if isinstance(column := sample.columns.get((at, False)), Numbers) and column.dates:
            return list(months_of(sample.take(column.values)))
        return list(map(sheet.x[at].column.cell, sample.sheet_rows(np.arange(len(sample.y))).tolist()))

    dates = [at for (at, _), column in sample.columns.items() if isinstance(column, Numbers) and column.dates]
    longer = {at: values(at) for at in in_use if _LONG_PERIOD.search(sheet.x[at].name) and at not in dates}
    finer = [values(at) for at in {*calendar, *dates}] if longer else []
    return [at for at, own in longer.items() if any(_follows_from(own, each) for each in finer)]


def _follows_from(coarse: list[object], fine: list[object]) -> bool:
    return len(set(coarse)) < len(set(fine)) == len(set(zip(coarse, fine))) < len(fine)


def _leave_out_parts_of_y(choices: Choices, sample: Sample, roles: Roles, structure: list[int]) -> list[str]:
    """Changes their roles, as long as some other column is left. Gives a sentence for each rule that was found."""
    sheet, rules = choices.spec.sheet, []
    y = short(sheet.y.name)

    def leave_out(columns: Sequence[int], rule: str) -> bool:
        rest = {*_in_use(roles)} - {*columns}
        if not (columns and rest and all(at in roles and at not in structure for at in columns)):
            return False
        roles.update(dict.fromkeys(columns, ColumnRole.PART_OF_Y))
        names = listing([sheet.x[at].name for at in columns], 4)
        rules.append(f"{rule} So this page leaves out {names}, and shows what the other columns explain.")
        return True

    made = [at for at in _in_use(roles) if sheet.y_column in _inputs_of(sheet, at)]
    leave_out(made, f"The sheet calculates {listing([sheet.x[at].name for at in made], 4)} from {y}.")

    def in_use() -> Sample:
        left_out = _left_out(roles)
        return sample._replace(columns={key: each for key, each in sample.columns.items() if key[0] not in left_out})

    while relation := exact_relation(in_use()):
        is_sum = len(relation.columns) > 1 and not relation.logs_x and np.allclose(np.abs(relation.amounts), 1, 0.001)
        is_set_by_formula = not is_sum and _inputs_of(sheet, sheet.y_column) >= set(relation.columns)
        if is_set_by_formula or not leave_out(relation.columns, relation.sentence(sheet)):
            break
    return rules


def _inputs_of(sheet: Sheet, at: int | None) -> set[int]:
    """The columns that a column's formulas read, where the host knows them."""
    origin = origin_of("known_x")
    if at is None or origin is None or origin.facts is None or sheet.across:
        return set()
    return {column - origin.area.left for column in origin.facts.columns_read(origin.area.left + at)}


def _with_chosen_terms(choices: Choices, sample: Sample, roles: Roles) -> Choices:
    sheet, left_out, reasons = sample.sheet, _left_out(roles), []
    for role in dict.fromkeys(left_out.values()):
        columns = [at for at in left_out if left_out[at] is role]
        names = [sheet.x[at].name if sheet.block.headings[at] else f"column {at + 1}" for at in columns]
        reasons.append(f"Left out {listing(names, 12)}: {role.value}.")
    replaced = {}
    for at, role in roles.items():
        name, spelled = short(sheet.x[at].name), _spelled(sheet, at)
        if role in _AS_CATEGORIES:
            replaced[at] = [f"category({spelled})"], f"{name} holds {role.value}, so each value has its own effect"
        elif role is ColumnRole.PERIODS:
            replaced[at] = [f"trend({spelled})"], f"{name} holds periods, so it is a trend"
    choices = choices._replace(left_out=reasons)
    if series := choices.series:
        replaced |= _trend_and_season(sample, roles, series)
        if not series.by:
            why = "The rows are a series, so the model is tested on later rows from earlier ones"
            choices = choices.with_option(SetOption("validate", "time"), why)
    edits: list[Edit] = [*map(LeaveOut, left_out), *(AddTerms(tuple(terms), at) for at, (terms, _) in replaced.items())]
    return choices.edited(edits, *(f"{why} ({' + '.join(terms)})." for terms, why in replaced.values()))


def _trend_and_season(sample: Sample, roles: Roles, series: SeriesShape) -> dict[int, tuple[list[str], str]]:
    """For a series' column of dates, with the reason."""
    at, column = series.time[0], sample.columns.get((series.time[0], False))
    is_dated = roles.get(at) is ColumnRole.PERIODS or (at in roles and isinstance(column, Numbers) and column.dates)
    if series.time[1:] or not is_dated:
        return {}
    name, source = _spelled(sample.sheet, at), sample.sheet.x[at]
    periods = len(set(map(source.column.cell, sample.sheet_rows(np.arange(len(sample.y))).tolist())))
    spare = min(periods, len(sample.y) - 2 * (len(_in_use(roles)) - 1))
    is_by_months = series.period in ("month", "quarter", "year") or roles[at] is ColumnRole.PERIODS
    seasons = [f"{season}({name})" for season, cycle in _SEASONS.get(series.period, ()) if spare >= 2 * cycle]
    why = f"{short(source.name)} runs by the {series.period}, so the model has a trend{' and a season' * bool(seasons)}"
    return {at: ([f"trend({name})" if is_by_months else name, *seasons], why)}


def _with_chosen_gaps(choices: Choices, sample: Sample) -> Choices:
    no_y = Reason(Cause.GAP, sample.sheet.y.name)
    lost = sum(len(rows) for why, rows in sample.left_out.items() if why.cause is Cause.GAP and why != no_y)
    if lost > _MOST_LOST_TO_GAPS * (lost + len(sample.y)):
        share = percent(lost / (lost + len(sample.y)), 2)
        why = f"Rows with gaps are kept, because dropping them would lose {share} of the data"
        return choices.with_option(SetOption("gaps", "keep"), why)
    return choices


def _naming_the_event(choices: Choices, sample: Sample) -> Choices:
    """The report's headings name the outcome, but its formulas need to be told."""
    other, event = sample.outcomes
    if not choices.spec.options.method.family.is_chance or are_opposites(other, event):
        return choices
    why = f"The chance is of {short(event)}, not {short(other)}"
    return choices.with_option(SetOption("event", bracketed(event)), why)


def _naming_the_dates(choices: Choices, sample: Sample) -> Choices:
    """A formula gets dates as bare numbers, so one that is a plain predictor would be shown as 45,294."""
    dated = [each for each in sample.columns.values() if isinstance(each, Numbers) and each.dates]
    is_named = sample.calendar_columns or any(not each.is_plain for each in choices.spec.expressions if choices.series)
    if is_named or not dated or dated[0].missing is not None:
        return choices
    return choices.with_option(SetOption("time", bracketed(dated[0].source.name)), "The table has a column of dates")
