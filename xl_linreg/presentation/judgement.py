"""What a report or Analyse Table makes of a table: a regression, a forecast, or both."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import DECLARED, bracketed, read_options
from xl_linreg.inputs.options.declarations import SHARED_WITH_FORECASTS
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.spec import LeaveOut, ModelSpec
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
    reading: ModelSpec
    """It reads the cells as these do."""
    reasons: list[str]
    rules: list[str]
    """On the columns that are part of y, or made from it."""
    assumption: str = ""
    """Of a forecast that does without some predictors."""
    model: Model | None = None
    outlooks: Outlooks | None = None
    """Each on the cells that were judged, so that planning need not work it out again."""


def judge(rows: Rows, y_heading: str, given: str | None) -> Judgement:
    """Raises InputError as a formula on these cells would."""
    options = read_options(given)
    if keys := [key for key in ("total", "show", "view") if key in options.given]:
        problem = f"The option {keys[0]} shapes the table of one formula, and a report has several."
        raise InputError(problem, "Leave it out.")
    choices = choose_options(rows, y_heading, given)
    sheet, rules = choices.spec.sheet, list(choices.rules)
    if options.given.keys() & _OF_FORECASTS:
        outlooks = outlooks_of(sheet, asked := _forecast_options(choices, [*options.given]))
        return Judgement(None, asked, _reading(choices, outlooks), [], [], outlooks=outlooks)
    forecast, assumption, found = None, "", None
    has_drivers = bool(choices.others or choices.lists_terms or options.given.keys() - {*SHARED_WITH_FORECASTS})
    if choices.series and any(choices.series.time[0] in each.columns for each in choices.spec.expressions):
        try:
            forecast, assumption, found = _forecast(choices)
        except InputError as error:
            choices = choices.edited([], f"There is no forecast. {error.problem}")
    if found and not has_drivers:
        return Judgement(None, forecast, _reading(choices, found), list(choices.left_out), rules, outlooks=found)
    if found and len(found.groups) > _MOST_GROUPS_BESIDE_DRIVERS:  # a panel of people, rather than products
        forecast = found = None
    choices, model = with_best_model(choices)
    reasons = [*choices.left_out, *choices.reasons]
    return Judgement(choices.options, forecast, choices.spec, reasons, rules, assumption, model, found)


@np.errstate(all="ignore")
def outlooks_of(sheet: Sheet, options: str) -> Outlooks:
    return Outlooks(sheet, None, options_for("LINFORECAST", f"{options}; view=summary"))


def _forecast(choices: Choices) -> tuple[str, str, Outlooks]:
    """With the other predictors where closing rows give their future values, and otherwise from y's own past."""
    sheet = choices.spec.sheet
    options = _forecast_options(choices, [key for key in SHARED_WITH_FORECASTS if key != "terms"])
    names = [sheet.x[at].name for at in choices.others]
    found = outlooks_of(sheet, options)
    if names and len(found.table.blank.rows):
        with_terms = f"terms={' + '.join(map(bracketed, names))}; {options}"
        with suppress(InputError):  # they may lack those values
            return with_terms, "", outlooks_of(sheet, with_terms)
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


def _reading(choices: Choices, found: Outlooks) -> ModelSpec:
    """With only the columns that the forecast uses. Its groups may be too many for a category."""
    unused = {*range(len(choices.spec.sheet.x))} - found.table.columns | {*found.table.groups.columns}
    options = choices.spec.edit(*map(LeaveOut, unused)).to_text(SHARED_WITH_FORECASTS)
    return ModelSpec(read_options(options), choices.spec.sheet)
