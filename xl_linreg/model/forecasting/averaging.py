"""Averages the fitted models into means and ranges. Arrays have the axes (series, scale, model), then periods."""

import math
from dataclasses import dataclass

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.forecasting.candidates import TREND_COLUMNS, time_columns
from xl_linreg.model.forecasting.regression import Layout, Models, fit_models, shares_of
from xl_linreg.model.forecasting.smoothing import Filters

_KNEE = 0.002
"""Over the noise in ln y, this is how far ln y may rise past its highest value before growth goes on by amounts."""
_BEND = 0.5
"""This far above its centre in ln y, an upper bound goes on by amounts, so that a distant one is not absurd."""


@dataclass(frozen=True)
class Average:
    """A mean and a range for each past period given those before it, then for each step, then for the steps' total."""

    mean: Floats
    centres: Floats
    """This and the next two have a row for each scale: y over `units`, and the logarithm of that."""
    deviations: Floats
    shares: Floats
    units: Floats
    floor: float
    season: Floats
    parts: Floats
    """This and the last are by past period. There is a part, and an effect, for each predictor."""
    effects: Floats

    def interval(self, level: float, which: slice) -> tuple[Floats, Floats]:
        """The scales' bounds are averaged. Quantiles are logistic, since real errors have longer tails than normal."""
        quantile = math.log((1 + level) / (1 - level)) * math.sqrt(3) / math.pi
        bounds = self.centres[:, which] + np.array([-quantile, quantile])[:, None, None] * self.deviations[:, which]
        bounds[:, 1] = np.exp(_softened(bounds[:, 1], self.centres[1, which] + _BEND))
        lower, upper = np.maximum(self.units[which] * (self.shares[:, which] * bounds).sum(axis=1), self.floor)
        return np.minimum(lower, self.mean[which]), np.maximum(upper, self.mean[which])


def fit_average(values: Floats, layout: Layout) -> list[Average]:
    """`values` has a row for each series."""
    known, length = layout.known, len(layout.known)
    units, responses, has_logs = _responses(values, known)
    means = responses[..., known].mean(axis=-1, keepdims=True)
    centred = np.where(known, responses - means, 0)
    predictors, spreads = _standardised(layout.predictors, known)
    columns = time_columns(len(layout.known_with_future), layout.cycles)
    models, shares = fit_models(centred, has_logs, columns, predictors, layout)

    # The filters run again, over what the regressions leave, to find each model's baseline.
    design = np.hstack([columns[layout.periods], predictors])
    fitted = models.coefficients @ design.T
    drift, variances = _drift(centred[:, :, None] - fitted[..., :length], models.filters, layout)
    centres = means[:, :, None] + fitted + drift
    errors = (responses[:, :, None] - centres[..., :length])[..., known] / np.sqrt(variances[..., known])

    knees = responses[:, 1, known].max(axis=-1) + _KNEE / np.sqrt(models.noise[:, 1].mean(axis=-1) + 1e-30)
    centres[:, 1, :, length:] = _softened(centres[:, 1, :, length:], np.minimum(knees, 600)[:, None, None])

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
    weights = np.stack([np.broadcast_to(layout.in_total / count, future[:, 0].shape), shares_of(future[:, 1])], axis=1)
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
            mean[i],
            centres[i],
            deviations[i],
            np.repeat(shares[i, :, None], mean.shape[1], axis=1),
            unit * np.append(np.ones(len(design)), count),
            floors[i],
            unit * season[i],
            unit * parts[i],
            unit * effects[i] / spreads,
        )
        for i, unit in enumerate(units)
    ]


def _softened(logs: Floats, knee: Floats | float) -> Floats:
    """Bends logarithms above the knee, so that growth there goes on by amounts, and no longer by percentages."""
    bent: Floats = np.minimum(logs, knee) + np.log1p(np.maximum(logs - knee, 0))
    return bent


def _responses(values: Floats, known: Mask) -> tuple[Floats, Floats, Mask]:
    """y over a unit, and its logarithm. With the geometric mean as the unit, their likelihoods compare directly."""
    largest = np.abs(values[:, known]).max(axis=1)
    has_logs = values[:, known].min(axis=1) > 1e-12 * largest
    logs = np.log(np.where(has_logs[:, None] & known, values, 1))
    mean_logs = logs[:, known].mean(axis=1)
    units = np.where(has_logs, np.exp(mean_logs), largest)
    units[units == 0] = 1
    return units, np.stack([values / units[:, None], logs - mean_logs[:, None]], axis=1), has_logs


def _standardised(predictors: Floats, known: Mask) -> tuple[Floats, Floats]:
    """A predictor is measured from its mean, or from 0 where that is its lowest value, as for an event or a spend."""
    past = predictors[: len(known)][known]
    ranges = np.ptp(past, axis=0)
    spreads = np.where(ranges > 0, (past / np.where(ranges > 0, ranges, 1)).std(axis=0) * ranges, np.inf)
    origins = np.where(past.min(axis=0) == 0, 0, past.mean(axis=0))
    return np.nan_to_num((predictors - origins) / spreads), spreads


def _drift(residuals: Floats, filters: Filters, layout: Layout) -> tuple[Floats, Floats]:
    """Each model's prediction of its own residuals, for past periods and the steps; and the past errors' variances."""
    length = len(layout.known)
    flat = Filters(filters.parameters.reshape(5, -1), filters.cycle)
    variances = flat.error_variances(layout.known)
    blocks = flat.predict(residuals.reshape(-1, length).T[..., None], layout.known_with_future, variances)
    drift = np.concatenate([predictions[..., 0] for _, predictions in blocks])[layout.periods]
    return drift.T.reshape(*residuals.shape[:3], -1), variances.T.reshape(residuals.shape)


def _future_variances(models: Models, steps: Ints, weights: Floats) -> Floats:
    """Over the noise's variance, for each step and then their weighted sum: Σψ² from errors to come, and dᵀVd."""
    horizon = int(steps.max())
    response = models.filters.impulse_response(horizon)
    by_period = np.zeros((*weights.shape[:3], horizon))
    np.add.at(by_period.T, horizon - steps, weights.T)
    # An error's effect on the sum is ψ convolved with the weights, taken from the last period backwards.
    on_sum = np.fft.irfft(np.fft.rfft(response, 2 * horizon) * np.fft.rfft(by_period, 2 * horizon))[..., :horizon]
    to_come = np.concatenate([np.cumsum(response**2, axis=-1)[..., steps - 1], (on_sum**2).sum(-1)[..., None]], axis=-1)
    rows = np.concatenate([models.future, weights[..., None, :] @ models.future], axis=-2)
    variances: Floats = to_come + (rows @ models.covariance * rows).sum(axis=-1)
    return variances


def _components(
    models: Models, design: Floats, errors: Floats, centres: Floats, shares: Floats, layout: Layout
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
