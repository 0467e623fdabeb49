"""Holding rows out, and predicting them from the rest."""

from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.base import FOLDS, Estimator
from xl_linreg.model.fit import Fit
from xl_linreg.model.work import Budget


class Split(NamedTuple):
    training: Ints
    held_out: Ints
    in_time_order: bool = False
    """The two together are in time order, and each held-out row also learns from the held-out rows before it."""


def folds(count: int) -> list[Split]:
    """Every tenth row is in one fold, so the folds need no random numbers."""
    rows = np.arange(count)
    return [Split(rows[rows % FOLDS != fold], rows[fold::FOLDS]) for fold in range(min(FOLDS, count))]


def later_half(time_order: Ints) -> list[Split]:
    """The later half of the rows, in ten stretches."""
    stretches = np.array_split(np.arange(len(time_order) // 2, len(time_order)), FOLDS)
    return [Split(time_order[: places[0]], time_order[places], True) for places in stretches if len(places)]


def predict_held_out(estimator: Estimator, fit: Fit, split: Split, budget: Budget) -> Floats:
    """`fit` is of all rows. A term that the training rows cannot estimate, as of an absent category, counts for 0."""
    predicted = None if split.in_time_order else estimator.predict_without(fit, split.held_out, budget)
    return predict_by_refitting(estimator, fit.data, split, budget) if predicted is None else predicted


def predict_by_refitting(estimator: Estimator, data: Data, split: Split, budget: Budget) -> Floats:
    if split.in_time_order:
        ordered = data.rows(np.concatenate([split.training, split.held_out]))
        return estimator.predict_one_step_ahead(ordered, range(len(split.training), len(ordered.y)), budget)
    return estimator.fit(data.rows(split.training), budget).predict(data.design.variables[split.held_out])
