"""LINCOMPARE: candidate models, judged on rows that they have not seen."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from xl_linreg.building import build_problem
from xl_linreg.errors import InputError
from xl_linreg.inputs.options import DEFAULTS, Options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.scales import scale_for
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.spec import ModelSpec, SetOption, expressions_for
from xl_linreg.inputs.terms.rows import sample_for
from xl_linreg.model.arrays import Floats
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.losses import RMSE, Loss
from xl_linreg.model.resampling import Split
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.pipeline import options_for
from xl_linreg.problem import NO_INTERCEPT, Model, beyond_float
from xl_linreg.results.methods import method_of
from xl_linreg.results.table import LONGEST_TEXT, Table
from xl_linreg.search.auto import fit_as_asked, with_method_for_y
from xl_linreg.search.candidates import (
    Candidate,
    baseline,
    best_subsets,
    curves_and_logs,
    named_candidates,
    set_aside_unreadable,
    validation_cost,
    variation,
)
from xl_linreg.search.validation import predict_held_out, splits_for


class _Judged(NamedTuple):
    """From `terms` on, these are the table's columns."""

    candidate: Candidate
    losses: Floats | None = None
    """Of the held-out rows. None if the candidate could not be tested on them."""
    terms: float = math.nan
    r_squared: float = math.nan
    adjusted_r_squared: float = math.nan
    fit_score: float = math.nan
    validation_score: float = math.nan
    aic: float = math.nan
    bic: float = math.nan


class _Trial(NamedTuple):
    """What all candidates share."""

    sample: Sample
    splits: list[Split]
    loss: Loss
    budget: Budget
    held_out: Sample


def comparison_table(known_y: object, known_x: object, models: object, options: object, weights: object) -> Table:
    base = options_for("LINCOMPARE", options)
    sheet = read_sheet(known_y, known_x, weights, options=base)
    base = with_method_for_y(sheet, base)
    candidates = named_candidates(models, base, sheet)
    budget = Budget()
    set_aside_unreadable(candidates, sheet, budget)
    searches = not candidates
    expressions = expressions_for(sheet, base) if searches else [one for each in candidates for one in each.expressions]
    sample = sample_for(sheet, expressions, _reading_options(base, candidates))
    splits = splits_for(sample, base)
    if searches and base.is_auto:  # it is compared with the models that would be tried without it
        candidates = [variation(ModelSpec(base, sheet), SetOption("model", "auto"), expressions)]
        base = ModelSpec(base, sheet).edit(SetOption("model", None)).options
    if searches:
        candidates += curves_and_logs(sample, expressions, base)
    work = sum(validation_cost(candidate, sample, splits) for candidate in candidates)
    budget.require(work)
    if searches:
        candidates += best_subsets(sample, expressions, base, splits, budget, work, LONGEST_TEXT)
    method = _baseline_method(base, candidates)
    constants = [each for each in candidates if not each.expressions and not each.failed]
    if all(scale_for(each.options).is_relative for each in constants):  # the mean of ln y is no baseline for y
        candidates.append(baseline(base, method))

    trial = _Trial(sample, splits, method.loss, budget, sample.only(np.concatenate([each.held_out for each in splits])))
    ranked = sorted(_judge_all(candidates, trial), key=_rank)
    _mark_the_choice(ranked, trial)
    ranked[0].candidate.notes += sample.remarks()
    if splits[0].in_time_order and sample.time_index.remark:
        ranked[0].candidate.notes.append(sample.time_index.remark)
    scores = f"Fit {trial.loss.name}", f"Validation {trial.loss.name}"
    texts, notes = [each.candidate.text for each in ranked], [" ".join(each.candidate.notes) for each in ranked]
    headings = ("Model", "Terms", "R²", "Adjusted R²", *scores, "AIC", "BIC", "Note")
    return Table(headings, [texts, *np.array([each[2:] for each in ranked]).T, notes], labelled=True).showing(base.show)


def _reading_options(base: Options, candidates: list[Candidate]) -> Options:
    """All candidates use the same rows, read in one way: as the first that could be read does."""
    readable = sorted((each.options for each in candidates if not each.failed), key=lambda each: each.is_auto)
    for key in ("headings", "totals", "missing", "gaps", "time", "event"):
        if len({getattr(each, key) for each in readable if key in each.given or not each.is_auto}) > 1:
            raise InputError(
                f"The models differ in {key}=, but they must all be judged on the same rows.",
                f"Put {key}= in LINCOMPARE's own options.",
            )
    first = next((options for options in readable if options.method.family.is_chance), next(iter(readable), base))
    exposures = {each.exposure for each in readable if each.exposure}
    if len(exposures) > 1:
        raise InputError("The models differ in exposure=.", "Compare the models of one exposure at a time.")
    decimal = next(filter(None, (each.decimal for each in (base, *readable))), None)
    return replace(first, se=base.se, decimal=decimal, exposure=next(iter(exposures), base.exposure))


def _baseline_method(base: Options, candidates: list[Candidate]) -> Estimator:
    """Candidates that share a score of their own, such as log loss, are ranked by it. Any mixture is ranked by RMSE."""
    methods = [each.options.method for each in candidates if not each.failed] or [base.method]
    shared = methods[0].loss != RMSE and all(method.loss == methods[0].loss for method in methods)
    return base.method if base.exposure else methods[0] if shared else DEFAULTS.method


def _judge_all(candidates: list[Candidate], trial: _Trial) -> Iterator[_Judged]:
    """Nearly collinear data costs more than its size foretells. If the budget runs out, the work done still counts."""
    tested = False
    for candidate in candidates:
        try:
            judged = _judge(candidate, trial if candidate.expressions else trial._replace(budget=Budget()))
        except TooMuchWork:
            if not tested:
                raise
            candidate.notes.append("Not tested, because it would take too long. Compare it in a formula of its own.")
            judged = _Judged(candidate)
        tested |= judged.losses is not None and bool(candidate.expressions)
        yield judged


def _judge(candidate: Candidate, trial: _Trial) -> _Judged:
    if candidate.failed:
        return _Judged(candidate)
    sample, splits = trial.sample, trial.splits
    try:
        problem = build_problem(sample, candidate.expressions, replace(candidate.options, se=DEFAULTS.se), trial.budget)
        size = len(sample.y), len(problem.encoding.names)
        trial.budget.require(problem.estimator.validation_cost(*size, splits[0].in_time_order))
        model = fit_as_asked(problem, trial.budget)
        losses = _held_out_losses(candidate, model, trial)
    except (InputError, OverflowError) as error:
        candidate.fail(error if isinstance(error, InputError) else beyond_float())
        return _Judged(candidate)
    candidate.notes += _remarks(candidate, model)
    fit, loss, to_y_scale = model.fit, trial.loss, -2 * model.scale.log_jacobian(sample)
    own = model.errors_in_y_units() if loss == RMSE else loss.of_rows(sample.y, model.in_y_units(fit.linear_predictor))
    scores = loss.score(own, sample.weights), math.nan if losses is None else loss.score(losses, trial.held_out.weights)
    criteria = fit.aic + to_y_scale, fit.bic + to_y_scale
    return _Judged(candidate, losses, fit.model_df, fit.r_squared, fit.adjusted_r_squared, *scores, *criteria)


def _remarks(candidate: Candidate, model: Model) -> Iterator[str]:
    if name := method_of(model).r_squared_name:
        yield f"R² is {name}."
    elif model.is_lognormal:
        yield f"R² is on the {model.scale.name} scale."
    if not model.options.intercept:
        yield NO_INTERCEPT
    if not candidate.expressions:
        yield f"{'The mean alone' if model.estimator.loss == RMSE else 'No predictors'}: the baseline to beat."
    if len(candidate.text) > LONGEST_TEXT:
        yield "The model's text is too long for a cell, and is cut short."


def _held_out_losses(candidate: Candidate, model: Model, trial: _Trial) -> Floats | None:
    fewest = min(len(split.training) for split in trial.splits)
    if model.estimator.needs_full_rank and not model.choice and model.fit.rank > fewest:
        candidate.notes.append("Too few rows to test this many terms on rows held back.")
        return None
    predicted, models = [], {tuple(candidate.expressions): model}
    for terms, split in zip(map(tuple, candidate.per_split or repeat(candidate.expressions)), trial.splits):
        if terms not in models:
            problem = build_problem(trial.sample, terms, model.options, trial.budget, enough_rows=False)
            models[terms] = problem.fitted(trial.budget)
        try:
            predicted.append(predict_held_out(models[terms], terms, split, trial.budget))
        except InputError as error:
            candidate.notes.append(f"Not tested, since with some rows held back: {error.problem}")
            return None
    y, guesses = trial.held_out.y, np.concatenate(predicted)
    candidate.notes += method_of(model).comparison_remarks(y - guesses, trial.held_out.weights, trial.loss)
    return np.nan_to_num(trial.loss.of_rows(y, guesses), nan=np.inf, posinf=np.inf, neginf=-np.inf)


def _rank(judged: _Judged) -> tuple[bool, float, float]:
    """Scores that differ by rounding alone are a tie, which the simpler model wins."""
    if judged.losses is None:
        return judged.candidate.failed, math.inf, 0
    return False, float(f"{judged.validation_score:.11e}"), judged.terms


def _mark_the_choice(ranked: list[_Judged], trial: _Trial) -> None:
    best = ranked[0]
    if best.losses is None or not math.isfinite(best.validation_score):
        return
    rounding = 1e-12 * float(np.abs(trial.sample.y).max())
    highest = trial.loss.one_standard_error_above(best.losses, trial.held_out.weights) + rounding
    close = (each for each in ranked if each is best or each.validation_score <= highest)
    choice = min(close, key=lambda each: each.terms)
    choice.candidate.notes.insert(0, "Recommended: the simplest model within one standard error of the best.")
