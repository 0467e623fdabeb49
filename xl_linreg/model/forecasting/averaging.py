"""Fits every candidate model to a batch of series, on y and on ln y, and averages their forecasts.

The series of a batch have the same columns and gaps, so those are filtered once. Arrays here have the axes
(series, scale, model), and then periods or columns.
"""

from dataclasses import dataclass

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.forecasting.candidates import (
    ABSENT,
    FREE,
    LOG_SHARES,
    SHARES,
    TREND_COLUMNS,
    candidates_for,
    time_columns,
)
from xl_linreg.model.forecasting.distribution import Distribution, softened
from xl_linreg.model.forecasting.smoothing import Filters

_MODELS_KEPT = 16
_HOPELESS = 1.5
"""A kind of drift keeps 1/e of its share if its best log likelihood falls behind by this much for each period."""
_EVIDENCE = 2.0
"""A predictor is used only if its t² is above this."""
_KNEE = 0.002


@dataclass(frozen=True)
class Layout:
    """What the series of a batch share."""

    known: Mask
    cycles: tuple[float, ...]
    steps: Ints
    in_total: Mask
    predictors: Floats
    """For each past period, then each step."""


@dataclass(frozen=True)
class Average:
    distribution: Distribution
    """Of each past period given those before it, then of each step, then of the steps' total."""
    season: Floats
    parts: Floats
    effects: Floats


@dataclass(frozen=True)
class _Models:
    """The models that were kept, which have equal weights within a scale."""

    filters: Filters
    coefficients: Floats
    covariance: Floats
    """Of the coefficients, over the noise's variance."""
    noise: Floats
    future: Floats
    """By step and column: what the filter does not foresee of the column."""


def fit_average(values: Floats, layout: Layout) -> list[Average]:
    """`values` has a row for each series."""
    known, length = layout.known, len(layout.known)
    units, responses, has_logs = _responses(values, known)
    means = responses[..., known].mean(axis=-1, keepdims=True)
    centred = np.where(known, responses - means, 0)
    predictors, spreads = _standardised(layout.predictors, known)
    columns = time_columns(length + int(layout.steps.max()), layout.cycles)
    models, shares = _fit_models(centred, has_logs, columns, predictors, layout)

    # The filters run again, over what the regressions leave, to find each model's baseline.
    design = np.hstack([columns[np.r_[:length, length - 1 + layout.steps]], predictors])
    fitted = models.coefficients @ design.T
    drift, variances = _drift(centred[:, :, None] - fitted[..., :length], models.filters, layout)
    centres = means[:, :, None] + fitted + drift
    errors = (responses[:, :, None] - centres[..., :length])[..., known] / np.sqrt(variances[..., known])

    # Growth by percentages ends near the highest value so far, or far beyond it if the series has very little noise.
    knees = responses[:, 1, known].max(axis=-1) + _KNEE / np.sqrt(models.noise[:, 1].mean(axis=-1) + 1e-30)
    centres[:, 1, :, length:] = softened(centres[:, 1, :, length:], np.minimum(knees, 600)[:, None, None])

    # exp of a mean logarithm is too low for a mean. Duan's (1983) factor mends that, but overdoes it where a fit is
    # noisy, so it is held to Snowdon's (1991) ratio, which makes the past's predictions add up to the past.
    duan = np.exp(errors[:, 1] - errors[:, 1].mean(axis=-1, keepdims=True)).mean(axis=-1)
    snowdon = np.exp(responses[:, 1:]) @ known / (np.exp(centres[:, 1, :, :length]) @ known)
    smearing = np.minimum(duan, snowdon)[..., None]
    floors = np.where((values[:, known] >= 0).all(axis=1), 0, -np.inf)
    paths = np.stack([centres[:, 0], np.exp(centres[:, 1]) * smearing], axis=1)
    mean = np.maximum((shares[..., None] * paths.mean(axis=2)).sum(axis=1), floors[:, None]) * units[:, None]

    # The total goes as the average of its periods, so that it has their scale.
    count = max(layout.in_total.sum(), 1)
    future = paths[..., length:] * layout.in_total
    weights = np.stack([np.broadcast_to(layout.in_total / count, future[:, 0].shape), _shares_of(future[:, 1])], axis=1)
    skew = smearing ** (weights[:, 1] ** 2).sum(axis=-1, keepdims=True)
    totals = np.maximum(future, floors[:, None, None, None]).sum(axis=-1, keepdims=True) / count
    totals[:, 1] = np.log(totals[:, 1] / skew + 1e-300)
    centres = np.concatenate([centres, totals], axis=-1)
    variances = np.concatenate([variances, _future_variances(models, layout.steps, weights)], axis=-1)
    deviations = np.sqrt((models.noise[..., None] * variances).mean(axis=2) + centres.var(axis=2))
    mean = np.column_stack([mean, mean[:, length:] @ layout.in_total])
    centres = centres.mean(axis=2)

    season, parts, effects = _components(models, design[:length], errors, centres[..., :length], shares, layout)
    return [
        Average(
            Distribution(
                mean[i],
                centres[i],
                deviations[i],
                np.repeat(shares[i, :, None], mean.shape[1], axis=1),
                unit * np.append(np.ones(len(design)), count),
                floors[i],
            ),
            unit * season[i],
            unit * parts[i],
            unit * effects[i] / spreads,
        )
        for i, unit in enumerate(units)
    ]


def _shares_of(amounts: Floats) -> Floats:
    shares: Floats = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-300)
    return shares


def _responses(values: Floats, known: Mask) -> tuple[Floats, Floats, Mask]:
    """y over a unit, and its logarithm. With the geometric mean as the unit, their likelihoods compare directly."""
    has_logs = (values[:, known] > 1e-30 * values[:, known].max(axis=1, keepdims=True)).all(axis=1)
    has_logs &= values[:, known].min(axis=1) > 0
    logs = np.log(np.where(has_logs[:, None] & known, values, 1))
    mean_logs = logs[:, known].mean(axis=1)
    units = np.where(has_logs, np.exp(mean_logs), np.abs(values[:, known]).max(axis=1))
    units[units == 0] = 1
    return units, np.stack([values / units[:, None], logs - mean_logs[:, None]], axis=1), has_logs


def _standardised(predictors: Floats, known: Mask) -> tuple[Floats, Floats]:
    """A predictor is measured from its mean, or from 0 where that is its lowest value, as for an event or a spend."""
    past = predictors[: len(known)][known]
    ranges = np.ptp(past, axis=0)
    spreads = np.where(ranges > 0, (past / np.where(ranges > 0, ranges, 1)).std(axis=0) * ranges, np.inf)
    origins = np.where(past.min(axis=0) == 0, 0, past.mean(axis=0))
    return np.nan_to_num((predictors - origins) / spreads), spreads


def _fit_models(
    responses: Floats, has_logs: Mask, columns: Floats, predictors: Floats, layout: Layout
) -> tuple[_Models, Floats]:
    """The models to average over, and each scale's share."""
    candidates = candidates_for(layout.cycles)
    count, varying = int(layout.known.sum()), int(predictors.any(axis=0).sum())
    first, width = columns.shape[1], columns.shape[1] + predictors.shape[1]
    products, future, log_variances = _filtered_products(responses, columns, predictors, candidates.filters, layout)
    is_crowded = 2 * varying > count  # then the predictors must be shrunk from the start
    penalties = np.pad(candidates.penalties, ((0, 0), (0, width - first)), constant_values=1 if is_crowded else 1e-4)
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
    kept = (np.cumsum(_shares_of(weights + 1e-200), axis=-1)[:, :, None] < marks[:, None]).sum(axis=-1)
    filter_of, response = candidates.filter_of[kept], width + np.arange(2 * len(kept)).reshape(-1, 2, 1)
    gram, moments = bordered[kept, :width, :width], products[filter_of, response, :width]
    covariance = np.linalg.inv(gram)
    noise = rss[kept, response - width] / max(df - 2, 1) * ~np.take_along_axis(is_exact, kept, axis=-1)
    coefficients = (covariance @ moments[..., None])[..., 0]
    if varying:
        extra = _relevance_penalties(coefficients[..., first:], covariance[..., first:, first:], noise)
        np.einsum("...ii->...i", gram)[..., first:] += extra
        covariance = np.linalg.inv(gram)
        coefficients = (covariance @ moments[..., None])[..., 0]
        coefficients[..., first:] *= extra < ABSENT
    models = _Models(candidates.filters.take(filter_of), coefficients, covariance, noise, future[filter_of])
    return models, _shares_of(weights.sum(axis=-1))


def _filtered_products(
    responses: Floats, columns: Floats, predictors: Floats, filters: Filters, layout: Layout
) -> tuple[Floats, Floats, Floats]:
    """For each filter: the cross-products of the errors in [X, y], X's errors at each step, and Σ ln variances."""
    length, width = len(layout.known), columns.shape[1] + predictors.shape[1]
    table = np.pad(columns, ((0, 0), (0, predictors.shape[1] + 2 * len(responses))))
    table[:length, columns.shape[1] :] = np.hstack([predictors[:length], responses.reshape(-1, length).T])
    known, wanted = np.pad(layout.known, (0, len(table) - length)), length - 1 + layout.steps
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


def _drift(residuals: Floats, filters: Filters, layout: Layout) -> tuple[Floats, Floats]:
    """Each model's prediction of its own residuals, for past periods and the steps; and the past errors' variances."""
    length = len(layout.known)
    flat = Filters(filters.parameters.reshape(5, -1), filters.cycle)
    after = (0, int(layout.steps.max()))
    values = np.pad(residuals.reshape(-1, length).T, (after, (0, 0)))[..., None]
    variances = flat.error_variances(layout.known)
    blocks = flat.predict(values, np.pad(layout.known, after), variances)
    drift = np.concatenate([predictions[..., 0] for _, predictions in blocks])[
        np.r_[:length, length - 1 + layout.steps]
    ]
    return drift.T.reshape(*residuals.shape[:3], -1), variances.T.reshape(residuals.shape)


def _future_variances(models: _Models, steps: Ints, weights: Floats) -> Floats:
    """Over the noise's variance, for each step and then their weighted sum: Σψ² from errors to come, and dᵀVd."""
    horizon = int(steps.max())
    response = models.filters.impulse_response(horizon)
    by_period = np.zeros((*weights.shape[:3], horizon))
    np.add.at(by_period, (..., horizon - steps), weights)
    # An error's effect on the sum is ψ convolved with the weights, taken from the last period backwards.
    on_sum = np.fft.irfft(np.fft.rfft(response, 2 * horizon) * np.fft.rfft(by_period, 2 * horizon))[..., :horizon]
    to_come = np.concatenate([np.cumsum(response**2, axis=-1)[..., steps - 1], (on_sum**2).sum(-1)[..., None]], axis=-1)
    rows = np.concatenate([models.future, weights[..., None, :] @ models.future], axis=-2)
    variances: Floats = to_come + (rows @ models.covariance * rows).sum(axis=-1)
    return variances


def _components(
    models: _Models, design: Floats, errors: Floats, centres: Floats, shares: Floats, layout: Layout
) -> tuple[Floats, Floats, Floats]:
    """By past period, the season and each predictor's part; and the predictors' effects. All are in y over its unit."""
    length, cycle, first = len(design), models.filters.cycle, design.shape[1] - layout.predictors.shape[1]
    coefficients = models.coefficients.mean(axis=2)
    updates = np.zeros((*shares.shape, (length // cycle + 2) * cycle))
    updates[..., cycle + np.flatnonzero(layout.known)] = (models.filters.parameters[2, ..., None] * errors).mean(axis=2)
    changes = np.cumsum(updates.reshape(*shares.shape, -1, cycle), axis=2)
    changes -= changes.mean(axis=-1, keepdims=True)
    season = coefficients[..., TREND_COLUMNS:first] @ design[:, TREND_COLUMNS:first].T
    season += changes.reshape(updates.shape)[..., :length]
    parts = coefficients[:, :, None, first:] * design[:, first:]

    # On the log scale, each gets its share of the way from the baseline, by the slope of exp's chord.
    way = season[:, 1] + parts[:, 1].sum(axis=-1)
    way[way == 0] = 1e-300
    slopes = shares[..., None] * np.stack([np.ones_like(way), np.exp(centres[:, 1]) * -np.expm1(-way) / way], axis=1)
    effects = (slopes.mean(axis=-1, keepdims=True) * coefficients[..., first:]).sum(axis=1)
    return (slopes * season).sum(axis=1), (slopes[..., None] * parts).sum(axis=1), effects
