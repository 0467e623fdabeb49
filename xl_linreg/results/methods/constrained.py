"""Least squares within signs that `positive=` sets, and under a penalty: ridge, lasso and elastic net."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.estimators.nonnegative import NonNegative
from xl_linreg.model.estimators.penalised import Penalised, PenalisedFit
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.losses import Loss
from xl_linreg.model.many_fits import FitSummaries
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.problem import Model, Problem
from xl_linreg.results.checks import relationship
from xl_linreg.results.checks.findings import Check, Finding
from xl_linreg.results.methods.least_squares import LeastSquaresMethod, LineMethod
from xl_linreg.results.table import Notes
from xl_linreg.wording import figure, joined, listing

_HELD = "Held at 0: positive= keeps it from going negative."


class SignedMethod(LeastSquaresMethod):
    """Where no sign is wrong, the fit is least squares itself."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.is_least_squares = not model.fit.is_constrained

    def term_remarks(self) -> dict[int, str]:
        return dict.fromkeys(self.fit.held, _HELD)

    @classmethod
    def add_set_remarks(cls, notes: Notes, problem: Problem, fits: FitSummaries) -> None:
        assert isinstance(problem.estimator, NonNegative)
        remark = "Held at 0 here, so there are no standard errors"
        _name_zeros(notes, problem, fits, list(problem.estimator.positive), remark)

    def relationship(self) -> Iterator[Finding]:
        yield from super().relationship()
        yield from _signs(self.model)


class PenalisedMethod(LineMethod):
    fit: PenalisedFit

    @property
    def subject(self) -> str:
        return f"{self.prediction} is" if self.fit.penalty else super().subject

    def accuracy(self) -> list[str]:
        shrinks = f"The {self.model.estimator.name} method shrinks effects toward 0 to steady its predictions"
        return [*super().accuracy(), f"{shrinks}, so the true effects may be larger." if self.fit.penalty else ""]

    def fit_remarks(self) -> list[str]:
        how = "" if self.fit.tuning is None else ", chosen by cross-validation"
        return [f"The penalty is {figure(self.fit.penalty, 4)}{how}."]

    def term_remarks(self) -> dict[int, str]:
        remarks = dict.fromkeys(self.fit.zeros, "Set to 0 by the penalty.")
        remarks |= dict.fromkeys(self.fit.tied, "Set to 0 as it repeats other terms: using it would fit equally well.")
        remarks |= dict.fromkeys(self.fit.constant, "Set to 0: it is the same in every row.")
        return remarks | dict.fromkeys(self.fit.held, _HELD)

    @classmethod
    def add_set_remarks(cls, notes: Notes, problem: Problem, fits: FitSummaries) -> None:
        slopes = range(int(problem.design.intercept), len(problem.encoding.names))
        _name_zeros(notes, problem, fits, list(slopes), "At 0 here")
        super().add_set_remarks(notes, problem, fits)

    def comparison_remarks(self, errors: Floats, weights: Floats | None, ranked_by: Loss) -> Iterator[str]:
        if self.fit.tuning is not None:
            yield f"The penalty, {figure(self.fit.penalty, 4)}, is chosen anew without each row that is held back."

    def under_overlap(self) -> tuple[str, str]:
        assert isinstance(self.model.estimator, Penalised)
        if self.model.estimator.l1_share == 1:
            return "the lasso's choice among them is partly chance", "Use method=elastic net to keep them together."
        return "the penalty shares out their effect", "Read their effects together."

    def relationship(self) -> Iterator[Finding]:
        model, fit, tuning = self.model, self.fit, self.fit.tuning
        if fit.total_norm:
            error = relationship.held_out_rmse(model) if tuning is None else float(tuning.errors[tuning.best])
            yield from relationship.by_held_out_error(model, error)
            yield from _given_penalty(model, fit, error) if tuning is None else _chosen_penalty(fit)
        yield from _signs(model)


def _name_zeros(notes: Notes, problem: Problem, fits: FitSummaries, columns: list[int], remark: str) -> None:
    zeros = fits.coefficients[:, columns] == 0
    for at in np.flatnonzero(zeros.any(axis=1) & np.isnan(fits.standard_errors).all(axis=1)).tolist():
        terms = listing([problem.encoding.names[column] for column, is_zero in zip(columns, zeros[at]) if is_zero], 3)
        notes[at] = joined(notes[at] if np.isnan(fits.coefficients[at]).any() else "", f"{remark}: {terms}.")


def _signs(model: Model) -> Iterator[Finding]:
    fit = model.fit
    if fit.held:
        names = listing([model.encoding.names[column] for column in fit.held], 3)
        advice = "The data points to a negative effect, or to none. Look for an overlap, or a missing predictor."
        yield Finding("Note", Check.SIGNS, f"positive= holds {names} at 0.", advice, len(fit.held))


def _chosen_penalty(fit: PenalisedFit) -> Iterator[Finding]:
    assert fit.tuning is not None
    penalty, errors = f"The penalty, {figure(fit.penalty)},", fit.tuning.errors
    if fit.tuning.best == 0:
        finding = f"{penalty} is the largest tried: the best predictions make almost no use of the predictors."
        yield Finding("Note", Check.PENALTY, finding, "Look for other predictors.", fit.penalty)
    elif errors[-1] <= 1.001 * errors[fit.tuning.best] + 1e-6 * errors[0]:
        finding = f"{penalty} predicts no better than the smallest tried: shrinking does not help."
        advice = "Remove method=: least squares fits as well, and has p-values."
        has_room = fit.count > len(fit.design.monomials)
        yield Finding("Note", Check.PENALTY, finding, advice if has_room else "Try a smaller penalty=.", fit.penalty)
    else:
        yield Finding("OK", Check.PENALTY, f"{penalty} predicts better than larger and smaller ones.", "", fit.penalty)


def _given_penalty(model: Model, fit: PenalisedFit, error: float) -> Iterator[Finding]:
    assert isinstance(model.estimator, Penalised)
    if math.isnan(error):
        return
    try:
        best = replace(model.estimator, penalty=None).fit(fit.data, Budget(relationship.WORK_FOR_A_CHECK))
    except (FitFailure, TooMuchWork):
        return
    assert best.tuning is not None
    penalty, least = f"The penalty, {figure(fit.penalty)},", float(best.tuning.errors[best.tuning.best])
    if error > 1.1 * least:
        better = f"{figure(best.penalty, 3)} gives {figure(least, 3)}"
        finding = f"{penalty} gives an RMSE of {figure(error, 3)} on rows held back, where {better}."
        yield Finding("Warning", Check.PENALTY, finding, "Remove penalty=, and it is chosen for you.", fit.penalty)
    else:
        yield Finding("OK", Check.PENALTY, f"{penalty} predicts about as well as any.", "", fit.penalty)
