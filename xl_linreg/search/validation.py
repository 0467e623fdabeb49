"""Predicting rows that are held back, by a model that has learnt nothing from them."""

from collections.abc import Sequence

import numpy as np

from xl_linreg.building import build_problem
from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.spec import expressions_for
from xl_linreg.inputs.terms.parser import Expression
from xl_linreg.model import resampling
from xl_linreg.model.arrays import Floats
from xl_linreg.model.estimators.searched import HeldBack
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.resampling import Split
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.problem import Model
from xl_linreg.search.auto import fit_as_asked
from xl_linreg.search.folds import predict_rows, training_sample


def splits_for(sample: Sample, options: Options) -> list[Split]:
    """Those that `validate=` asks for."""
    sample.require_rows()
    if len(sample.y) < 3:
        raise InputError(f"There are too few usable {sample.sheet.y.line}s to hold any back.", "Add more data.", NUM)
    if options.validate == "folds":
        return resampling.folds(len(sample.y))
    sample.time_index.require_order()
    return resampling.later_half(sample.in_time_order())


def held_back(model: Model) -> HeldBack | None:
    """The search's own test under `model=auto`, and otherwise LINCOMPARE's. None if it fails, or would take long."""
    if model.choice and model.choice.held_back:
        return model.choice.held_back
    expressions, budget = expressions_for(model.sample.sheet, model.options), Budget()
    try:
        splits = splits_for(model.sample, model.options)
        predicted = np.concatenate([predict_held_out(model, expressions, split, budget) for split in splits])
    except (InputError, TooMuchWork):
        return None
    rows = np.concatenate([split.held_out for split in splits])
    return HeldBack(rows, predicted) if np.isfinite(predicted).all() else None


def predict_held_out(model: Model, expressions: Sequence[Expression], split: Split, budget: Budget) -> Floats:
    """In y's units. `model` is the fit of `expressions` to all rows. Raises InputError if the fold has no fit."""
    has_fills = any(model.sample.columns[key].missing is not None for key in model.encoding.gap_fills)
    try:
        if model.options.is_auto or has_fills or model.found:  # the design itself has learnt from all the rows
            return _predict_afresh(model, expressions, split, budget)
        return model.in_y_units(resampling.predict_held_out(model.estimator, model.fit, split, budget))
    except FitFailure as failure:
        raise model.explain(failure) from None


def _predict_afresh(model: Model, expressions: Sequence[Expression], split: Split, budget: Budget) -> Floats:
    training = training_sample(model.sample, split, model.options)
    own = build_problem(training, expressions, model.options, budget, enough_rows=False)
    if model.options.is_auto:
        return predict_rows(fit_as_asked(own, budget), model.sample, split.held_out)
    design = own.encoding.design(model.sample._replace(columns=training.columns))
    # A category that the training rows lack counts for 0, as it does in the whole design.
    data = model.data._replace(design=design._replace(variables=np.nan_to_num(design.variables)))
    return own.in_y_units(resampling.predict_by_refitting(own.estimator, data, split, budget))
