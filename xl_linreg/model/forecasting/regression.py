"""Fits each drift to a batch of series, on y and on ln y, with the season that suits it best.

The series of a batch have the same columns and gaps. Arrays here have the axes (series, scale, drift), and then
periods or columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.forecasting.candidates import ABSENT, FREE, candidates_for
from xl_linreg.model.forecasting.smoothing import Filters

_EVIDENCE = 2.0
"""A predictor is used only if its t² is above this."""
_HALF_WEIGHT = 15
"""A period counts half at this age, times the square root of the longest cycle."""
_TAILS = 2
"""The degrees of freedom of Student's t, whose weights keep one jump from setting the trend."""


@dataclass(frozen=True)
class Layout:
    """What the series of a batch share."""

    known: Mask
    cycles: tuple[float, ...]
    steps: Ints
    in_total: Mask
    predictors: Floats
    """A row for each of `periods`."""
    shift: int | None = None
    """A period at which the level moved for good, so that every filter follows it at once."""

    @cached_property
    def periods(self) -> Ints:
        """Each past period, then each step's."""
        return np.append(np.arange(len(self.known)), len(self.known) - 1 + self.steps)


@dataclass(frozen=True)
class Models:
    filters: Filters
    coefficients: Floats
    covariance: Floats
    """Of the coefficients, over the noise's variance."""
    noise: Floats
    likelihoods: Floats
    """Logarithms, which compare across scales."""
    errors: Floats
    """For each of the layout's periods: y less its prediction. Where y is not known it counts as 0."""
    variances: Floats
    """Of the past periods' errors, over the noise's variance."""
    future: Floats
    """By step and column: what the filter does not foresee of the column."""


def fit_models(responses: Floats, has_logs: Mask, design: Floats, layout: Layout) -> Models:
    """`design` has a row for each of the layout's periods, and ends with the predictors."""
    candidates, known = candidates_for(layout.cycles), layout.known
    width, first = design.shape[1], candidates.penalties.shape[1]
    count, varying = int(known.sum()), int(design[:, first:].any(axis=0).sum())
    variances = candidates.filters.error_variances(known)
    freed = np.where(np.arange(len(known)) == layout.shift, 1e12, 1)
    filtered = _filtered(responses, design, candidates.filters, variances * freed[:, None], layout)
    by_age = _age_weights(layout) / variances.T
    weights = by_age * (_jump_weights(responses[:, 1], layout) / freed)[:, None]
    past = filtered[:, :, : len(known)]
    products = (past * weights[..., None]).swapaxes(-1, -2) @ past

    is_crowded = 2 * varying > count  # then the predictors must be shrunk from the start
    penalties = np.full((len(candidates.filter_of), width), 1 if is_crowded else 1e-4, float)
    penalties[:, :first] = candidates.penalties
    penalties[-2:, first:] = FREE
    df = max(count - 1 - (0 if is_crowded else varying), 1)

    # ln likelihood = −½ (ln|XᵀX + Λ| − ln|Λ| + Σ ln variances + df · ln RSS), with β and σ integrated out.
    # One Cholesky factor gives |XᵀX + Λ| and both scales' penalised RSS. Raising yᵀy only keeps it definite.
    bordered = products[:, candidates.filter_of]
    diagonals = np.einsum("...ii->...i", bordered)
    squares = diagonals[..., width:].swapaxes(1, 2).copy()
    diagonals[..., :width] += penalties + 1e-14 * diagonals[..., :width]
    diagonals[..., width:] += diagonals[..., width:] + 1
    factor = np.linalg.cholesky(bordered)
    rounding = 1e-11 * squares + 1e-24
    rss = np.maximum(squares - np.einsum("scrk,scrk->src", *[factor[..., width:, :width]] * 2), rounding)
    sizes = np.log(np.einsum("...ii->...i", factor)[..., :width] ** 2 / penalties).sum(axis=-1)
    sizes += np.log(variances[known]).sum(axis=0)[candidates.filter_of]
    likelihoods = -(sizes[:, None] + df * np.log(rss)) / 2
    likelihoods[~has_logs, 1] = -1e30

    is_exact = (rss <= rounding)[..., -2:]
    is_exact[~has_logs, 1] = False
    is_exact &= count >= np.maximum(2 * (np.array([2, first]) + varying) - 2, 3 + varying)
    is_exact[..., 1] &= ~is_exact[..., 0].any(axis=1, keepdims=True)
    of_drift, fits_exactly = candidates.of_drift, is_exact.any(axis=-1, keepdims=True)
    kept = of_drift[np.arange(len(of_drift)), likelihoods[..., of_drift].argmax(axis=-1)]
    kept = np.where(fits_exactly, len(penalties) - 2 + is_exact[..., 1:], kept)

    series, scale = np.arange(len(kept))[:, None, None], np.arange(2)[:, None]
    gram, moments = bordered[series, kept, :width, :width], bordered[series, kept, width + scale, :width]
    covariance = np.asarray(np.linalg.inv(gram), float)
    coefficients = (covariance @ moments[..., None])[..., 0]
    rss, df = rss[series, scale, kept] * ~fits_exactly, max(df - 2, 1)
    if varying:
        extra = _relevance_penalties(coefficients[..., first:], covariance[..., first:, first:], rss / df)
        np.einsum("...ii->...i", gram)[..., first:] += extra
        covariance = np.asarray(np.linalg.inv(gram), float)
        coefficients = (covariance @ moments[..., None])[..., 0]
        coefficients[..., first:] *= extra < ABSENT

    filter_of = candidates.filter_of[kept]
    columns = filtered[series, filter_of, :, :width]
    errors = filtered[series, filter_of, :, width + scale] - (columns @ coefficients[..., None])[..., 0]
    rss += ((by_age - weights)[series, filter_of] * errors[..., : len(known)] ** 2).sum(axis=-1)  # jumps are noise too
    return Models(
        candidates.filters.take(filter_of),
        coefficients,
        covariance,
        np.maximum(rss, 0) / df,
        np.where(fits_exactly, 1e30, likelihoods[series, scale, kept]),
        errors,
        variances.T[filter_of],
        columns[..., len(known) :, :],
    )


def _filtered(responses: Floats, design: Floats, filters: Filters, variances: Floats, layout: Layout) -> Floats:
    """The errors of each filter in [X, y, ln y], as (series, filter, each of the layout's periods, column)."""
    length, width = len(layout.known), design.shape[1]
    known = np.append(layout.known, np.zeros(layout.steps.max(), bool))
    table = np.zeros((len(known), width + 2 * len(responses)))
    table[layout.periods, :width] = design
    table[:length, width:] = responses.reshape(-1, length).T
    errors = filters.errors(table, known, variances)
    errors[length : len(layout.periods)] = errors[layout.periods[length:]]
    errors = errors[: len(layout.periods)].swapaxes(0, 1)
    if len(responses) == 1:
        return errors[None]
    return np.array([errors[..., [*range(width), own, own + 1]] for own in range(width, table.shape[1], 2)])


def _age_weights(layout: Layout) -> Floats:
    """By past period, with a mean of 1 over the known ones."""
    ages = np.arange(len(layout.known))[::-1] / (_HALF_WEIGHT * max(layout.cycles, default=1) ** 0.5)
    weights: Floats = layout.known / (1 + ages)
    return weights / float(weights[layout.known].mean())


def _jump_weights(logs: Floats, layout: Layout) -> Floats:
    """By series and past period: (ν + 1)/(ν + z²), where z is the standardised growth. A season would hide it."""
    weights, follows = np.ones_like(logs), 1 + np.flatnonzero(layout.known[1:] & layout.known[:-1])
    if not layout.cycles and len(follows):
        growth = logs[:, follows] - logs[:, follows - 1]
        squares = (growth - growth.mean(axis=1, keepdims=True)) ** 2 + 1e-20
        weights[:, follows] = (_TAILS + 1) / (_TAILS + squares / squares.mean(axis=1, keepdims=True))
    return weights


def _relevance_penalties(estimates: Floats, covariance: Floats, noise: Floats) -> Floats:
    """A penalty for each predictor, by MacKay's (1992) iteration λ ← c·σ²·(1 − λ·V)/β², where c is `_EVIDENCE`.

    Alone, a predictor keeps 1 − c/t² of its effect. Of two that tell the same, one stays.
    """
    precision = np.linalg.inv(covariance)
    moments = precision @ estimates[..., None]
    penalties = np.zeros_like(estimates)
    for _ in range(12):
        inverse = np.linalg.inv(precision + penalties[..., None] * np.eye(estimates.shape[-1]))
        determined = 1 - penalties * np.einsum("...ii->...i", inverse)
        wanted = _EVIDENCE * noise[..., None] * determined / ((inverse @ moments)[..., 0] ** 2 + 1e-100)
        penalties = np.where(determined < 0.02, ABSENT, np.minimum(wanted, ABSENT))
    return penalties
