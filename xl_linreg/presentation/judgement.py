"""What a report or Analyse Table makes of a table: a regression, a forecast, or both."""

from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import DECLARED, bracketed, read_options
from xl_linreg.inputs.options.declarations import SHARED_WITH_FORECASTS
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.spec import LeaveOut
from xl_linreg.pipeline import options_for
from xl_linreg.presentation.best_model import with_best_model
from xl_linreg.presentation.choices import Choices, choose_options
from xl_linreg.problem import Model
from xl_linreg.results.forecast.outlook import Outlooks
from xl_linreg.wording import listing, short

_OF_FORECASTS = {key for key, option in DECLARED.items() if option.only_for}
_MOST_GROUPS_BESIDE_DRIVERS = 100


class Judgement(NamedTuple):
    regression: str | None
    """The options of each, or None where the table does not call for it."""
    forecast: str | None
    reading: str
    """Options under which a formula reads the cells as these do."""
    reasons: list[str]
    rules: list[str]
    """On the columns that are part of y, or made from it."""
    assumption: str = ""
    """Of a forecast that does without some predictors."""
    model: Model | None = None
    """The regression on the cells that were judged, so that planning need not fit it again."""


def judge(rows: Rows, y_heading: str, given: str | None) -> Judgement:
    """Raises InputError as a formula on these cells would."""
    options = read_options(given)
    if keys := [key for key in ("total", "show", "view") if key in options.given]:
        problem = f"The option {keys[0]} shapes the table of one formula, and a report has several."
        raise InputError(problem, "Leave it out.")
    choices = choose_options(rows, y_heading, given)
    rules = list(choices.rules)
    if options.given.keys() & _OF_FORECASTS:
        asked = _forecast_options(choices, [*options.given])
        return Judgement(None, asked, _reading(choices, outlooks_of(rows, y_heading, asked)), [], [])
    forecast, assumption, found = None, "", None
    has_drivers = bool(choices.others or choices.lists_terms or options.given.keys() - {*SHARED_WITH_FORECASTS})
    if choices.series and any(choices.series.time[0] in each.columns for each in choices.spec.expressions):
        try:
            forecast, assumption, found = _forecast(choices, rows)
        except InputError as error:
            choices = choices.edited([], f"There is no forecast. {error.problem}")
    if found and not has_drivers:
        return Judgement(None, forecast, _reading(choices, found), list(choices.left_out), rules)
    if found and len(found.groups) > _MOST_GROUPS_BESIDE_DRIVERS:  # a panel of people, rather than products
        forecast = None
    choices, model = with_best_model(choices, rows)
    reasons = [*choices.left_out, *choices.reasons]
    return Judgement(choices.options, forecast, choices.options, reasons, rules, assumption, model)


@np.errstate(all="ignore")
def outlooks_of(rows: Rows, y_heading: str, options: str) -> Outlooks:
    chosen = options_for("LINFORECAST", f"{options}; view=summary")
    return Outlooks(read_sheet(y_heading, rows, options=chosen), None, chosen)


def _forecast(choices: Choices, rows: Rows) -> tuple[str, str, Outlooks]:
    """With the other predictors where closing rows give their future values, and otherwise from y's own past."""
    sheet = choices.spec.sheet
    options = _forecast_options(choices, [key for key in SHARED_WITH_FORECASTS if key != "terms"])
    names = [sheet.x[at].name for at in choices.others]
    found = outlooks_of(rows, sheet.y.name, options)
    if names and len(found.table.blank.rows):
        with_terms = f"terms={' + '.join(map(bracketed, names))}; {options}"
        try:
            return with_terms, "", outlooks_of(rows, sheet.y.name, with_terms)
        except InputError:
            pass  # they lack those values
    they = "carry on as they have" if names[1:] else "carries on as it has"
    assumption = f"It comes from past {short(sheet.y.name)} alone, so it assumes that {listing(names, 3)} {they}."
    return options, assumption if names else "", found


def _forecast_options(choices: Choices, keys: list[str]) -> str:
    """Those of `keys` that were given, the time, since a formula gets dates as bare numbers, and any groups."""
    given, series = choices.given.given, choices.series
    chosen = {key: given[key] for key in keys if key in given}
    if choices.has_chosen("missing"):
        chosen["missing"] = choices.spec.options.given["missing"]
    if time := bracketed(choices.spec.sheet.x[series.time[0]].name) if series else choices.spec.options.time:
        chosen.setdefault("time", time)
    groups = [series.options] if series and series.by and not {"by", "per"} & chosen.keys() else []
    return "; ".join([*groups, *(f"{key}={value}" for key, value in chosen.items())])


def _reading(choices: Choices, found: Outlooks) -> str:
    """With only the columns that the forecast uses. Its groups may be too many for a category."""
    unused = {*range(len(choices.spec.sheet.x))} - found.table.columns | {*found.table.groups.columns}
    return choices.spec.edit(*map(LeaveOut, unused)).to_text(SHARED_WITH_FORECASTS)
