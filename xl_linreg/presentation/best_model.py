"""Acting on LINCHECK's advice, so that a report never advises a step that it could have tried."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.spec import AddTerms, LeaveOut, SetOption
from xl_linreg.model.work import TooMuchWork
from xl_linreg.pipeline import fit_model
from xl_linreg.presentation.choices import Choices
from xl_linreg.problem import Model
from xl_linreg.results.checks.dependence import AUTOCORRELATION
from xl_linreg.results.methods import findings_of
from xl_linreg.search.validation import held_back
from xl_linreg.wording import listing

_AUTO = SetOption("model", "auto")
_NAME_A_MODEL = {"model", "method", "degree", "log", "intercept", "fixed intercept", "positive", "se", "focus"}
"""Whoever gives one of these wants that model, or its intervals."""
_NEED_JUDGEMENT = (SetOption("method", "huber"), SetOption("method", "ridge"))
"""One would hide a typing error, and the other only steadies coefficients."""
_MOST_STEPS_TRIED, _FEW_ROWS = 4, 500


@np.errstate(all="ignore")
def with_best_model(choices: Choices, rows: Rows) -> Choices:
    """`model=auto` or a remedy where it clearly predicts better, and then standard errors that suit the rows."""
    is_open = not choices.lists_terms and _NAME_A_MODEL.isdisjoint(choices.given.given)
    model = _fitted(choices, rows) if choices.has_chosen("time") or len(rows) <= _FEW_ROWS else None
    if is_open and model:  # the search knows no seasons, and would follow them with kinks
        choices, model, _ = _with_remedies_tried(choices, model, rows, "Season")
    # The search holds back rows at random, which flatters any bend in a series. Nor should it bend to a typing error.
    has_slip = model and any((each.status, each.check) == ("Problem", "Outliers") for each in findings_of(model))
    tried = []
    if is_open and not choices.series and not has_slip:
        searched = choices.with_option(_AUTO, "A search found a model that predicts rows held back clearly better")
        if (found := _fitted(searched, rows)) and found.choice and not found.choice.is_plain:
            return searched
        tried = ["model=auto"]
    if not (model := model or _fitted(choices, rows)):
        return choices
    if is_open:
        choices, model, no_better = _with_remedies_tried(choices, model, rows)
        remark = f"Tried {listing([*tried, *no_better], 5)}, with no clear gain on rows held back."
        choices = choices.edited([], *[remark] * bool(no_better))
    for check, edit in _remedies(model):
        if isinstance(edit, SetOption) and edit.key == "se":
            allowing = choices.with_option(edit, f"The intervals allow for what the {check} check found")
            return allowing if _fitted(allowing, rows) else choices
    return choices


def _fitted(choices: Choices, rows: Rows) -> Model | None:
    """Any fault is for the report's own fit to tell."""
    try:
        return fit_model("LINCHECK", choices.spec.sheet.y.name, rows, choices.options, None)
    except (InputError, TooMuchWork):
        return None


def _remedies(model: Model) -> Iterator[tuple[str, SetOption | AddTerms]]:
    """Those of the checks that fail. Standard errors for groups or runs come first, as they cover uneven spread too."""
    failed = [each for each in findings_of(model) if each.status in ("Problem", "Warning")]
    for finding in sorted(failed, key=lambda each: each.check not in ("Groups", AUTOCORRELATION)):
        for edit in finding.remedies:
            is_lag = isinstance(edit, AddTerms) and finding.check == AUTOCORRELATION  # it changes what effects mean
            if not (is_lag or isinstance(edit, LeaveOut) or edit in _NEED_JUDGEMENT):
                yield finding.check, edit


def _with_remedies_tried(
    choices: Choices, model: Model, rows: Rows, only_for: str | None = None
) -> tuple[Choices, Model, list[str]]:
    """Also gives the steps that did no better. `only_for` names one check."""
    remedies = (edit for check, edit in _remedies(model) if only_for in (None, check))
    edits = dict.fromkeys(edit for edit in remedies if not (isinstance(edit, SetOption) and edit.key == "se"))
    no_better = []
    for edit in list(edits)[:_MOST_STEPS_TRIED]:
        step = f"{edit.key}={edit.value}" if isinstance(edit, SetOption) else " + ".join(edit.terms)
        attempt = choices.edited([edit], f"A check advised {step}, which predicts rows held back clearly better.")
        if (rival := _fitted(attempt, rows)) and _predicts_better(rival, model):
            choices, model = attempt, rival
        else:
            no_better.append(step)
    return choices, model, no_better


def _predicts_better(rival: Model, model: Model) -> bool:
    new, old = held_back(rival), held_back(model)
    if new is None or old is None or not np.array_equal(rival.sample.y, model.sample.y):
        return False
    loss, y = model.estimator.loss, model.sample.y[old.rows]
    return loss.is_clearly_lower(loss.of_rows(y, new.predicted), loss.of_rows(y, old.predicted), None)
