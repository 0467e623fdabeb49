"""The median and other quantiles."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from xl_linreg.model.arrays import Floats, mean
from xl_linreg.model.distributions import two_sided_p
from xl_linreg.model.estimators.quantile import Quantile, QuantileFit
from xl_linreg.model.inference.diagnostics import Test
from xl_linreg.model.losses import Loss, pinball_losses
from xl_linreg.model.many_fits import FitSummaries
from xl_linreg.problem import Model, Problem
from xl_linreg.results.checks import unusual_rows
from xl_linreg.results.checks.advice import sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, Status, tested
from xl_linreg.results.checks.relationship import LOW_R_SQUARED, held_out_errors
from xl_linreg.results.methods.base import Method
from xl_linreg.results.table import Notes
from xl_linreg.wording import counted, figure, joined, percent, share_near_one

_NOT_UNIQUE = "The solution is not unique: other lines fit equally well, and this is the lowest of them."
_AMPLE = 50  # times the rows that a quantile needs; with so many, its own rows are as good a test as new ones


class QuantileMethod(Method):
    fit: QuantileFit

    @property
    def how_many(self) -> str:
        share = Fraction(self.fit.quantile).limit_denominator(100)
        if float(share) == self.fit.quantile and share.denominator in (4, 5, 10, 20, 100):
            return f"{counted(share.numerator, self.line)} in {share.denominator}"
        return f"{percent(self.fit.quantile, 6)} of {self.line}s"

    @property
    def prediction(self) -> str:
        return f"the median {self.y}" if self.fit.quantile == 0.5 else f"the {self.y} that covers {self.how_many}"

    def explained(self) -> str:
        against = f"one figure for all {self.line}s" if self.fit.design.intercept else "the fixed part alone"
        return (
            f"The model's errors are {share_near_one(self.fit.r_squared)} smaller than with {against}, "
            "by this method's own score (Koenker and Machado's R²)."
        )

    def accuracy(self) -> list[str]:
        if self.fit.quantile == 0.5:
            return [*super().accuracy(), f"It aims at the middle: {self.y} is as likely to be above it as below."]
        weighted = "" if self.fit.weights is None else ", by weight"
        return [
            f"A prediction is not an average: {self.y} should be at or below it in {self.how_many}.",
            f"In this data that holds for {percent(self.fit.share_covered)}{weighted}.",
        ]

    def fit_remarks(self) -> list[str]:
        rough = "" if self.fit.is_exact else _roughness(self.model, self.fit.count, self.fit.rank)
        return ["" if self.fit.is_unique else _NOT_UNIQUE, rough]

    def term_remarks(self) -> dict[int, str]:
        if not self.model.has_tests or self.fit.unmeasured is None:
            return {}
        why = "It rests on too few rows, or too many equal values, for a standard error at this quantile."
        return dict.fromkeys(np.flatnonzero(np.isnan(self.model.covariance.standard_errors())).tolist(), why)

    @classmethod
    def add_set_remarks(cls, notes: Notes, problem: Problem, fits: FitSummaries) -> None:
        ranks, not_unique = np.isfinite(fits.coefficients).sum(axis=1), set(fits.not_unique)
        unmeasured = (np.isnan(fits.standard_errors) & np.isfinite(fits.coefficients)).sum(axis=1)
        for at in np.flatnonzero(ranks).tolist():
            remarks = [
                notes[at] if ranks[at] < fits.coefficients.shape[1] else "",
                _NOT_UNIQUE if at in not_unique else "",
                "Too few rows, or too many equal values, leave some standard errors undefined."
                if unmeasured[at]
                else _roughness(problem, int(fits.counts[at]), int(ranks[at])),
            ]
            notes[at] = joined(*remarks)
        notes[0] = f"method={problem.estimator.name} gives no Standard error of the fit. {notes[0]}".rstrip()

    def why_no_interval(self) -> str:
        if self.model.options.interval == "mean" or self.model.has_no_spare_rows:
            return super().why_no_interval()
        return "A quantile has no prediction interval: predict a low and a high quantile, or use interval=mean."

    def comparison_remarks(self, errors: Floats, weights: Floats | None, ranked_by: Loss) -> Iterator[str]:
        model, fit = self.model, self.fit
        rounding = 1e-12 * mean(abs(model.sample.y))
        covered, loss = mean((errors <= rounding).astype(float), weights), model.estimator.loss
        yield f"It covered {percent(covered)} of the rows held back. R² is Koenker and Machado's."
        if ranked_by != loss:
            score = figure(loss.score(pinball_losses(errors, fit.quantile), weights), 4)
            yield (
                f"RMSE is no fair score for it, since it does not aim at the average. Its {loss.name} is {score}: "
                f"to rank by that, give every model method={model.estimator.name}."
            )

    def strength(self) -> tuple[str, bool]:
        return f"they remove {percent(self.fit.r_squared)} of the quantile loss", self.fit.r_squared < LOW_R_SQUARED / 2

    def unusual_rows(self) -> Iterator[Finding]:
        return unusual_rows.far_predictors(self.model)

    def own_findings(self) -> Iterator[Finding]:
        model, fit = self.model, self.fit
        needed, tail = _rows_needed(model, fit.rank), min(fit.quantile, 1 - fit.quantile)
        side = "above" if fit.quantile >= 0.5 else "below"
        expected = fit.count * tail
        size = f"Of {counted(fit.count, 'row')}, about {figure(expected, 2)} would lie {side} this quantile"
        if fit.count < needed:
            nearer = "ask for a quantile nearer 50%" if tail < 0.4 else ""
            advice = sentence(f"use {needed:,} rows or more", nearer, "use fewer terms" if fit.rank > 5 else "")
            yield Finding("Warning", Check.TAIL, f"{size}, which is too few to place it.", advice, expected)
        else:
            yield Finding("OK", Check.TAIL, f"{size}.", "", expected)
        held_out = held_out_errors(model) if 2 * fit.rank <= fit.count < _AMPLE * needed else None
        yield _coverage(model, fit, held_out)
        if not fit.is_unique:
            yield Finding("Note", Check.STABILITY, _NOT_UNIQUE)


def _rows_needed(problem: Problem, coefficients: int) -> int:
    assert isinstance(problem.estimator, Quantile)
    return problem.estimator.rows_needed(coefficients)


def _roughness(problem: Problem, rows: int, coefficients: int) -> str:
    if rows >= (needed := _rows_needed(problem, coefficients)):
        return ""
    return f"With under {needed:,} {problem.line}s, this quantile and its uncertainty are rough."


def _coverage(model: Model, fit: QuantileFit, held_out: Floats | None) -> Finding:
    """A row on the line may count on either side, so that a y with many equal values is no fault."""
    errors = fit.residuals if held_out is None else held_out
    rounding, aim = 1e-12 * mean(np.abs(fit.y)), fit.quantile
    below, covered = (mean((errors <= edge).astype(float), fit.weights) for edge in (-rounding, rounding))
    rows = "its own rows" if held_out is None else "the rows held back"
    found = f"The line covers {percent(covered)} of {rows}, and aims at {percent(aim, 6)}"
    if held_out is None:
        return Finding("OK", Check.COVERAGE, f"{found}.", "", covered)
    shares = fit.data.shares
    gap = min(max(aim, below), covered) - aim
    z = gap / math.sqrt(aim * (1 - aim) * float(shares @ shares))
    test = Test(covered, float(two_sided_p(z, math.inf)))
    if test.p >= SIGNIFICANT:
        return tested(model, "OK", Check.COVERAGE, found, "", test)
    status: Status = "Warning" if abs(gap) >= min(aim, 1 - aim) / 4 else "Note"
    advice = "Expect that rate on new cases. Add rows, or use fewer terms."
    return tested(model, status, Check.COVERAGE, found, advice, test)
