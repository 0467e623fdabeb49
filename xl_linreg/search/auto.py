"""`model=auto`: the plain model, unless one with kinks, products and shrinkage clearly predicts better."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from xl_linreg.building import build_problem
from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.spec import ModelSpec, SetOption, expressions_for
from xl_linreg.inputs.terms.rows import sample_for
from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.model import families
from xl_linreg.model.arrays import Floats, Ints, root_mean_square
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.estimators.searched import Choice, HeldBack
from xl_linreg.model.families import Family
from xl_linreg.model.resampling import Split
from xl_linreg.model.stepwise.band import Band
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem
from xl_linreg.search.folds import predict_rows, training_sample
from xl_linreg.search.stepwise import Stepwise, is_shrinkable

_LOGISTIC = ESTIMATORS["logistic"]
_FOLDS = 5
_ENOUGH_HELD_BACK = 1_000
_FEWEST_ROWS = 20
_ROWS_FOR_A_BAND = 100
_LOG_MUST_GAIN = 0.99
_ROOM_FOR_PRODUCTS, _ROOM_FOR_LOGS = 3.0, 1.0  # beyond y's range, in multiples of it


def with_method_for_y(sheet: Sheet, options: Options) -> Options:
    """Under `model=auto`, a y of two values is logistic, unless the options say otherwise."""
    if not options.is_auto or "method" in options.given or options.unsuited_to(_LOGISTIC):
        return options
    numbers = sheet.y.column.numbers[:100]
    if len(np.unique(numbers)) <= 10:  # a few totals or gaps may stand among the two
        logistic = ModelSpec(options, sheet).edit(SetOption("method", _LOGISTIC.name)).options
        with suppress(InputError):
            y = sample_for(sheet, [], logistic).y
            # In a handful of rows, any amount may happen to have two values.
            if is_flag(y) and (len(y) >= 10 or is_flag(numbers[~np.isnan(numbers)]) or np.isnan(numbers).all()):
                return logistic
    return options


def fit_as_asked(problem: Problem, budget: Budget) -> Model:
    """The problem's own fit, or under `model=auto` the best model that starts from it."""
    return _best_model(problem, budget) if problem.options.is_auto else problem.fitted(budget)


def _best_model(problem: Problem, budget: Budget) -> Model:
    sample, options = problem.sample, problem.options
    if not np.ptp(sample.y) or not problem.encoding.terms:
        return replace(problem.fitted(budget), choice=Choice(True))
    plain = _usable_fit(problem, budget)
    if plain and (len(sample.y) < _FEWEST_ROWS or plain.fit.is_exact):
        return replace(plain, choice=Choice(True, limits=_limits(plain, True)))
    best, *others = (Stepwise(problem, family, budget) for family in _families(problem))
    best = next((each for each in others if _size(each) < _LOG_MUST_GAIN * _size(best)), best)
    searched = best.model()

    splits = _splits(len(sample.y))
    rows = np.concatenate([split.held_out for split in splits])
    y, weights, loss = sample.y[rows], None if sample.weights is None else sample.weights[rows], options.method.loss
    predicted, plainly = np.hstack([predict_fold(problem, split, best.family, bool(plain), budget) for split in splits])
    losses, plain_losses = loss.of_rows(y, predicted), loss.of_rows(y, plainly)
    is_plain = plain is not None and not loss.is_clearly_lower(losses, plain_losses, weights)
    model, predicted = (plain, plainly) if plain and is_plain else (searched, predicted)
    scores = [loss.score(each, weights) for each in (loss.of_rows(y, predicted), plain_losses)]
    error, plain_error = (score if math.isfinite(score) else math.nan for score in scores)
    needs_band = not model.family.is_chance and loss.predicts_centre and (not is_plain or len(y) >= _ROWS_FOR_A_BAND)
    errors = (y - predicted) * (1.0 if weights is None else np.sqrt(weights))
    band = Band.of(predicted, errors) if needs_band and math.isfinite(error) else None
    held_back = HeldBack(rows, predicted) if math.isfinite(error) else None
    return replace(model, choice=Choice(is_plain, error, plain_error, band, _limits(model, is_plain), held_back))


def _usable_fit(problem: Problem, budget: Budget) -> Model | None:
    """None if the plain model has no fit, as under separation, or would leave some new cases undetermined."""
    if families.PROPORTIONAL in _families(problem)[:1]:  # under log=y the plain model predicts medians
        return None
    if len(problem.sample.y) < len(problem.encoding.names) and problem.estimator.needs_full_rank:
        return None
    try:
        model = problem.fitted(budget)
    except InputError:
        return None
    return None if model.fit.redundant else model


def _families(problem: Problem) -> list[Family]:
    """The scales to try. On the log scale it is y's mean that is modelled, so that predictions add up."""
    if not (is_shrinkable(problem) and problem.family.is_additive) or problem.sample.y.min() < 0:
        return [problem.family]
    if problem.scale.is_relative:
        return [families.PROPORTIONAL]
    is_settled = "log" in problem.options.given or problem.encoding.uses_other_rows
    return [problem.family] if is_settled else [problem.family, families.PROPORTIONAL]


def _size(search: Stepwise) -> float:
    """RMSE alone rests on a few rows where errors have long tails, so the mean absolute error counts too."""
    errors = search.left_out_errors
    return math.sqrt(root_mean_square(errors)) * math.sqrt(np.abs(errors).mean())


def _splits(count: int) -> list[Split]:
    """Each fifth of the rows in turn, until enough are held back. The golden ratio mixes them, as data may cycle."""
    order: Ints = np.argsort(np.arange(count) * (math.sqrt(5) - 1) / 2 % 1, kind="stable")
    parts = np.array_split(order, min(_FOLDS, count))[: math.ceil(_FOLDS * _ENOUGH_HELD_BACK / count)]
    return [Split(np.setdiff1d(order, part), np.sort(part)) for part in parts]


def predict_fold(problem: Problem, split: Split, family: Family, has_plain: bool, budget: Budget) -> Floats:
    """One fold's predictions by a fresh search, and by the plain model. NaN where it has no such fit."""
    sample, options, predicted = problem.sample, problem.options, np.full((2, len(split.held_out)), np.nan)
    training, expressions = training_sample(sample, split, options), expressions_for(sample.sheet, options)
    try:
        own = build_problem(training, expressions, options, budget, enough_rows=False)
    except InputError:
        return predicted
    for is_plain in (False, True) if has_plain else (False,):
        with suppress(InputError):
            model = own.fitted(budget) if is_plain else Stepwise(own, family, budget).model()
            model = replace(model, choice=Choice(is_plain, limits=_limits(model, is_plain)))
            predicted[int(is_plain)] = predict_rows(model, sample, split.held_out)
    return predicted


def _limits(model: Model, is_plain: bool) -> tuple[float, float]:
    """A line goes on for ever, though not below 0 if y never was. A product or a log can explode, and so is held."""
    lowest, highest = float(model.sample.y.min()), float(model.sample.y.max())
    can_explode = any(len(term.factors) > 1 for term in model.encoding.terms)
    can_explode |= not model.scale.is_linear and len({each.column for each in model.encoding.predictors}) > 2
    is_held = can_explode and not is_plain and model.encoding.exposure is None and not model.family.is_chance
    ranges = _ROOM_FOR_PRODUCTS if model.scale.is_linear else _ROOM_FOR_LOGS
    room = ranges * (highest - lowest) if is_held else math.inf
    return max(lowest - room, 0.0 if lowest >= 0 else -math.inf), highest + room
