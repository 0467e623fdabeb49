"""Fits every candidate model to a batch of series, on y and on ln y, and keeps those that deserve a say.

The series of a batch have the same columns and gaps, so those are filtered once. Arrays here have the axes
(series, scale, model), and then periods or columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.forecasting.candidates import ABSENT, FREE, LOG_SHARES, SHARES, candidates_for
from xl_linreg.model.forecasting.smoothing import Filters

_MODELS_KEPT = 16
_HOPELESS = 1.5
"""A kind of drift keeps 1/e of its share if its best log likelihood falls behind by this much for each period."""
_EVIDENCE = 2.0
"""A predictor is used only if its t² is above this."""


@dataclass(frozen=True)
class Layout:
    """What the series of a batch share."""

    known: Mask
    cycles: tuple[float, ...]
    steps: Ints
    in_total: Mask
    predictors: Floats
    """A row for each of `periods`."""

    @cached_property
    def periods(self) -> Ints:
        """Each past period, then each step's."""
        return np.append(np.arange(len(self.known)), len(self.known) - 1 + self.steps)

    @cached_property
    def known_with_future(self) -> Mask:
        return np.append(self.known, np.zeros(self.steps.max(), bool))


@dataclass(frozen=True)
class Models:
    """The models that were kept, which have equal weights within a scale."""

    filters: Filters
    coefficients: Floats
    covariance: Floats
    """Of the coefficients, over the noise's variance."""
    noise: Floats
    future: Floats
    """By step and column: what the filter does not foresee of the column."""


def shares_of(amounts: Floats) -> Floats:
    shares: Floats = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-300)
    return shares


def fit_models(
    responses: Floats, has_logs: Mask, columns: Floats, predictors: Floats, layout: Layout
) -> tuple[Models, Floats]:
    """The models to average over, and each scale's share."""
    candidates = candidates_for(layout.cycles)
    count, varying = int(layout.known.sum()), int(predictors.any(axis=0).sum())
    first, width = columns.shape[1], columns.shape[1] + predictors.shape[1]
    products, future, log_variances = _filtered_products(responses, columns, predictors, candidates.filters, layout)
    is_crowded = 2 * varying > count  # then the predictors must be shrunk from the start
    penalties = np.full((len(candidates.kinds), width), 1 if is_crowded else 1e-4, float)
    penalties[:, :first] = candidates.penalties
    penalties[-2:, first:] = FREE
    df = max(count - 1 - (0 if is_crowded else varying), 1)

    # ln likelihood = −½ (ln|XᵀX + Λ| − ln|Λ| + Σ ln variances + df · ln RSS), with β and σ integrated out.
    # One Cholesky factor gives |XᵀX + Λ| and every response's penalised RSS. Raising yᵀy only keeps it definite.
    squares = np.einsum("fii->fi", products)[candidates.filter_of]
    bordered = products[candidates.filter_of]
    np.einsum("cii->ci", bordered)[:] += np.hstack([penalties + 1e-14 * squares[:, :width], squares[:, width:] + 1])
    factor = np.linalg.cholesky(bordered)
    rounding = 1e-11 * squares[:, width:] + 1e-24
    rss = np.maximum(squares[:, width:] - np.einsum("crk,crk->cr", *[factor[:, width:, :width]] * 2), rounding)
    log_sizes = np.log(np.einsum("cii->ci", factor)[:, :width] ** 2 / penalties).sum(axis=1)
    likelihoods = -(log_sizes + log_variances[candidates.filter_of] + df * np.log(rss.T)) / 2
    likelihoods = likelihoods.reshape(len(responses), 2, -1)
    likelihoods[~has_logs, 1] = -1e30

    is_exact = (rss <= rounding).T.reshape(likelihoods.shape)
    is_exact[..., :-2] = is_exact[~has_logs, 1] = False
    is_exact[..., -2:] &= count >= np.maximum(2 * (np.array([2, first - 1]) + varying) - 2, 3 + varying)
    is_exact[..., -1] &= ~is_exact[..., -2].any(axis=1, keepdims=True)
    weights = _weights(likelihoods, candidates.kinds, layout)
    weights = np.where(is_exact.any(axis=(1, 2), keepdims=True), is_exact, weights)

    # Systematic resampling (Kitagawa, 1996) stands a few models of equal weight in for them all.
    marks = (np.arange(_MODELS_KEPT) + 0.5) / _MODELS_KEPT
    kept = (np.cumsum(shares_of(weights + 1e-200), axis=-1)[:, :, None] < marks[:, None]).sum(axis=-1)
    filter_of, response = candidates.filter_of[kept], width + np.arange(2 * len(kept)).reshape(-1, 2, 1)
    gram, moments = bordered[kept, :width, :width], products[filter_of, response, :width]
    covariance = np.asarray(np.linalg.inv(gram), float)
    noise = rss[kept, response - width] / max(df - 2, 1) * ~np.take_along_axis(is_exact, kept, axis=-1)
    coefficients = (covariance @ moments[..., None])[..., 0]
    if varying:
        extra = _relevance_penalties(coefficients[..., first:], covariance[..., first:, first:], noise)
        np.einsum("...ii->...i", gram)[..., first:] += extra
        covariance = np.asarray(np.linalg.inv(gram), float)
        coefficients = (covariance @ moments[..., None])[..., 0]
        coefficients[..., first:] *= extra < ABSENT
    models = Models(candidates.filters.take(filter_of), coefficients, covariance, noise, future[filter_of])
    return models, shares_of(weights.sum(axis=-1))


def _filtered_products(
    responses: Floats, columns: Floats, predictors: Floats, filters: Filters, layout: Layout
) -> tuple[Floats, Floats, Floats]:
    """For each filter: the cross-products of the errors in [X, y], X's errors at each step, and Σ ln variances."""
    length, width = len(layout.known), columns.shape[1] + predictors.shape[1]
    table = np.hstack([columns, np.zeros((len(columns), predictors.shape[1] + 2 * len(responses)))])
    table[:length, columns.shape[1] :] = np.hstack([predictors[:length], responses.reshape(-1, length).T])
    known, wanted = layout.known_with_future, layout.periods[length:]
    variances = filters.error_variances(known)
    weights = known[:, None] / np.sqrt(variances)
    products = np.zeros((variances.shape[1], table.shape[1], table.shape[1]))
    future = np.repeat(np.hstack([columns[wanted], predictors[length:]])[:, None], variances.shape[1], axis=1)
    for block, predictions in filters.predict(table[:, None], known, variances):
        inside = (block.start <= wanted) & (wanted < block.stop)
        future[inside] -= predictions[wanted[inside] - block.start, :, :width]
        predictions -= table[block, None]
        predictions *= weights[block, :, None]
        products += predictions.transpose(1, 2, 0) @ predictions.transpose(1, 0, 2)
    return products, future.transpose(1, 0, 2), np.log(variances[known]).sum(axis=0)


def _weights(likelihoods: Floats, kinds: Ints, layout: Layout) -> Floats:
    """Each kind of drift gets a fixed share, unless it is hopeless, and divides it by marginal likelihood.

    One-step errors say little about which kind will hold for many steps. With no season, nor about which scale will.
    """
    weights, axes = np.empty_like(likelihoods), (1, 2) if layout.cycles else (2,)
    behind = (likelihoods.max(axis=(1, 2), keepdims=True) - likelihoods) / (_HOPELESS * layout.known.sum())
    for kind, share in enumerate(SHARES):
        part = likelihoods[..., kinds == kind]
        within = np.exp(part - part.max(axis=axes, keepdims=True))
        within *= share * np.exp(-(behind[..., kinds == kind] ** 2)) / within.sum(axis=axes, keepdims=True)
        within[:, 1] *= 1 if layout.cycles else LOG_SHARES[kind]
        weights[..., kinds == kind] = within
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
