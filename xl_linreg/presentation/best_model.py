"""Acting on LINCHECK's advice, so that a report never advises a step that it could have tried."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.spec import Edit, LeaveOut, SetOption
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
_MOST_STEPS_TRIED = 4


@np.errstate(all="ignore")
def with_best_model(choices: Choices, rows: Rows) -> Choices:
    """`model=auto` or a remedy where it clearly predicts better, and then standard errors that suit the rows."""
    is_open = not choices.lists_terms and _NAME_A_MODEL.isdisjoint(choices.given.given)
    if is_open:
        searched = choices.with_option(_AUTO, "A search found a model that predicts rows held back clearly better")
        model = _fitted(searched, rows)
        if model and model.choice and not model.choice.is_plain:
            return searched
    if not (model := _fitted(choices, rows)):
        return choices
    if is_open:
        choices, model = _with_remedies_tried(choices, model, rows)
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


def _remedies(model: Model) -> Iterator[tuple[str, Edit]]:
    """Those of the checks that fail. Standard errors for groups or runs come first, as they cover uneven spread too."""
    failed = [each for each in findings_of(model) if each.status in ("Problem", "Warning")]
    for finding in sorted(failed, key=lambda each: each.check not in ("Groups", AUTOCORRELATION)):
        for edit in finding.remedies:
            is_lag = finding.check == AUTOCORRELATION and not isinstance(edit, SetOption)
            if not is_lag and not isinstance(edit, LeaveOut):  # either would change what the other effects mean
                yield finding.check, edit


def _with_remedies_tried(choices: Choices, model: Model, rows: Rows) -> tuple[Choices, Model]:
    edits = dict.fromkeys(
        edit for _, edit in _remedies(model) if not (isinstance(edit, SetOption) and edit.key == "se")
    )
    no_better = []
    for edit in list(edits)[:_MOST_STEPS_TRIED]:
        step = f"{edit.key}={edit.value}" if isinstance(edit, SetOption) else " + ".join(edit.terms)
        attempt = choices.edited([edit], f"A check advised {step}, which predicts rows held back clearly better.")
        if (rival := _fitted(attempt, rows)) and _predicts_better(rival, model):
            choices, model = attempt, rival
        else:
            no_better.append(step)
    tried = f"Tried {listing(['model=auto', *no_better], 5)}: none predicts rows held back clearly better."
    return choices.edited([], *[tried] * bool(no_better)), model


def _predicts_better(rival: Model, model: Model) -> bool:
    new, old = held_back(rival), held_back(model)
    if new is None or old is None or not np.array_equal(rival.sample.y, model.sample.y):
        return False
    loss, y = model.estimator.loss, model.sample.y[old.rows]
    return loss.is_clearly_lower(loss.of_rows(y, new.predicted), loss.of_rows(y, old.predicted), None)
