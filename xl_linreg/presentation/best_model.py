"""Acting on LINCHECK's advice, so that a report never advises a step that it could have tried."""

from collections.abc import Iterator
from typing import TypeGuard

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.spec import AddTerms, Edit, LeaveOut, SetOption
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.pipeline import options_for, problem_on
from xl_linreg.presentation.choices import Choices
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import step_of
from xl_linreg.results.checks.findings import Check, Finding
from xl_linreg.results.methods import findings_of
from xl_linreg.search.auto import fit_as_asked
from xl_linreg.search.validation import held_back

_AUTO = SetOption("model", "auto")
_NAME_A_MODEL = {"model", "method", "degree", "log", "intercept", "fixed intercept", "positive", "se", "focus"}
"""Whoever gives one of these wants that model, or its intervals."""
_NEED_JUDGEMENT = (SetOption("method", "huber"), SetOption("method", "ridge"))
"""One would hide a typing error, and the other the intervals. Where they help, they stay as advice."""
_MOST_STEPS_TRIED, _FEW_ROWS = 8, 500


@np.errstate(all="ignore")
def with_best_model(choices: Choices) -> tuple[Choices, Model | None]:
    """`model=auto` or a remedy where it clearly predicts better, and then standard errors that suit the rows."""
    is_open = not choices.lists_terms and _NAME_A_MODEL.isdisjoint(choices.given.given)
    model = _fitted(choices) if choices.has_chosen("time") or choices.spec.sheet.block.height < _FEW_ROWS else None
    if is_open and model:  # the search knows no seasons, and would follow them with kinks
        choices, model, _ = _with_remedies_tried(choices, model, Check.SEASON)
    # The search holds back rows at random, which flatters any bend in a series. Nor should it bend to a typing error.
    has_slip = model and any((each.status, each.check) == ("Problem", Check.OUTLIERS) for each in findings_of(model))
    if is_open and not choices.series and not has_slip:
        searched = choices.with_option(_AUTO, "A search found a model that predicts rows held back clearly better")
        if (found := _fitted(searched)) and found.choice and not found.choice.is_plain:
            return searched, found
    if not (model := model or _fitted(choices)):
        return _despite_separation(choices) if choices.has_chosen("method") else (choices, None)
    if is_open:
        choices, model, no_better = _with_remedies_tried(choices, model)
        if no_better:
            why = "Some steps that a check advised predict rows held back no better"
            choices = choices.with_option(SetOption("tried", " | ".join(no_better)), why)
    for finding, edit in _remedies(model):
        if _sets_errors(edit) and finding.status != "Note":
            allowing = choices.with_option(edit, f"The intervals allow for what the {finding.check.value} check found")
            return (allowing, found) if (found := _fitted(allowing)) else (choices, model)
    return choices, model


def _despite_separation(choices: Choices) -> tuple[Choices, Model | None]:
    """A straight line keeps every term, but needs a y of numbers. The search shrinks each effect to a finite size."""
    why = "That model has no answer, as when a column foretells the outcome without fail, so {} stands in"
    line = choices.edited([SetOption(key, None) for key in ("method", "event") if choices.has_chosen(key)])
    line = line.with_option(SetOption("tried", "method=logistic"), why.format("a straight line"))
    for attempt in (line, choices.with_option(_AUTO, why.format("one with smaller effects"))):
        if model := _fitted(attempt):
            return attempt, model
    return choices, None


def _fitted(choices: Choices) -> Model | None:
    """Any fault is for the report's own fit to tell."""
    try:
        return fit_as_asked(problem_on(choices.spec.sheet, options_for("LINCHECK", choices.options)), Budget())
    except (InputError, TooMuchWork):
        return None


def _remedies(model: Model) -> Iterator[tuple[Finding, Edit]]:
    """Standard errors for groups or runs come first, as they cover uneven spread too."""
    for finding in sorted(findings_of(model), key=lambda each: each.check not in (Check.GROUPS, Check.AUTOCORRELATION)):
        for edit in finding.remedies:
            is_lag = isinstance(edit, AddTerms) and finding.check is Check.AUTOCORRELATION
            if not (is_lag or isinstance(edit, LeaveOut)):  # either changes what effects mean
                yield finding, edit


def _sets_errors(edit: Edit) -> TypeGuard[SetOption]:
    return isinstance(edit, SetOption) and edit.key == "se"


def _with_remedies_tried(
    choices: Choices, model: Model, only_for: Check | None = None
) -> tuple[Choices, Model, list[str]]:
    """A step that is taken may bring new advice. Also gives the steps that did no better. `only_for` names a check."""
    seen, no_better = list[Edit](), []
    for _ in range(_MOST_STEPS_TRIED):
        advised = (edit for finding, edit in _remedies(model) if only_for in (None, finding.check))
        if (edit := next((each for each in advised if each not in seen and not _sets_errors(each)), None)) is None:
            break
        seen.append(edit)
        attempt = choices.edited([edit], f"As a check advised, {step_of(edit)} predicts rows held back clearly better.")
        rival = _fitted(attempt)
        if rival and not (np.array_equal(rival.sample.y, model.sample.y) and held_back(model)):
            continue  # there are no common rows to judge it on
        if not (rival and _predicts_better(rival, model)):
            no_better.append(step_of(edit))
        elif edit not in _NEED_JUDGEMENT:
            choices, model = attempt, rival
    return choices, model, no_better


def _predicts_better(rival: Model, model: Model) -> bool:
    new, old = held_back(rival), held_back(model)
    if new is None or old is None:
        return False
    loss, y = model.estimator.loss, model.sample.y[old.rows]
    return loss.is_clearly_lower(loss.of_rows(y, new.predicted), loss.of_rows(y, old.predicted), None)
