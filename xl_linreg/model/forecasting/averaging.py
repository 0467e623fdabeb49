"""Averages the fitted models into means and ranges. Arrays have the axes (series, scale, model), then periods."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.forecasting.candidates import TREND_COLUMNS, time_columns
from xl_linreg.model.forecasting.regression import Layout, Models, fit_models
from xl_linreg.model.forecasting.weighting import weights_of

_KNEE = 0.008
"""Over the scatter of ln y round steady growth, how far ln y may pass its latest peak before it grows by amounts."""
_ENOUGH_ERRORS = 20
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
    surprises: Floats
    """The sizes of the past errors over their deviations, in order."""
    floor: float
    season: Floats
    parts: Floats
    """This and the last are by past period. There is a part, and an effect, for each predictor."""
    effects: Floats

    def interval(self, level: float, which: slice) -> tuple[Floats, Floats]:
        """The scales' bounds are averaged.

        The quantile is logistic, since real errors have longer tails than normal. It gives way to that of the series'
        own errors, the more of them lie beyond it.
        """
        logistic = math.log((1 + level) / (1 - level)) * math.sqrt(3) / math.pi
        own, beyond = self.surprises[int(level * len(self.surprises))], (1 - level) * len(self.surprises)
        quantile = logistic + (own - logistic) * beyond / (beyond + _ENOUGH_ERRORS)
        bounds = self.centres[:, which] + np.array([-quantile, quantile])[:, None, None] * self.deviations[:, which]
        bounds[:, 1] = np.exp(_softened(bounds[:, 1], self.centres[1, which] + _BEND))
        lower, upper = np.maximum(self.units[which] * (self.shares[:, which] * bounds).sum(axis=1), self.floor)
        return np.minimum(lower, self.mean[which]), np.maximum(upper, self.mean[which])


@dataclass(frozen=True)
class Paths:
    """What each model predicts, for each of the layout's periods."""

    models: Models
    units: Floats
    responses: Floats
    design: Floats
    spreads: Floats
    """Of the predictors, which are standardised in `design`."""
    centres: Floats
    """On the model's own scale."""
    smearing: Floats
    """What exp of a centre on the log scale is multiplied by to give a mean."""

    @cached_property
    def means(self) -> Floats:
        """In `units`."""
        return np.stack([self.centres[:, 0], np.exp(self.centres[:, 1]) * self.smearing], axis=1)


def fit_paths(values: Floats, layout: Layout) -> Paths:
    """`values` has a row for each series."""
    known, length = layout.known, len(layout.known)
    units, responses, has_logs = _responses(values, known)
    means = responses[..., known].mean(axis=-1, keepdims=True)
    centred = np.where(known, responses - means, 0)
    predictors, spreads = _standardised(layout.predictors, known)
    design = np.hstack([time_columns(layout.periods, layout.cycles), predictors])
    models = fit_models(centred, has_logs, design, layout)
    centres = means[:, :, None] - models.errors
    centres[..., :length] += centred[:, :, None]

    lately = responses[:, 1, known][:, -math.ceil(max(layout.cycles, default=1)) :]
    knees = lately.max(axis=-1) + _KNEE / np.sqrt(models.noise[:, 1, -1] + 1e-30)
    centres[:, 1, :, length:] = _softened(centres[:, 1, :, length:], np.minimum(knees, 600)[:, None, None])

    # exp of a mean logarithm is too low for a mean. Duan's (1983) factor mends that, but overdoes it where a fit is
    # noisy, so it is held to Snowdon's (1991) ratio, which makes the past's predictions add up to the past.
    errors = (models.errors[:, 1, :, :length] / np.sqrt(models.variances[:, 1]))[..., known]
    duan = np.exp(errors - errors.mean(axis=-1, keepdims=True)).mean(axis=-1)
    snowdon = np.exp(responses[:, 1:]) @ known / (np.exp(centres[:, 1, :, :length]) @ known)
    return Paths(models, units, responses, design, spreads, centres, np.minimum(duan, snowdon)[..., None])


def fit_average(values: Floats, layout: Layout) -> list[Average]:
    paths, length = fit_paths(values, layout), len(layout.known)
    models = paths.models
    shares, in_mean, in_range = weights_of(models, paths.responses[:, 1], layout)

    def averaged(by_model: Floats) -> Floats:
        return (in_mean[:, :, None] @ by_model)[:, :, 0]

    floors = np.where((values[:, layout.known] >= 0).all(axis=1), 0, -np.inf)
    mean = np.maximum((shares[..., None] * averaged(paths.means)).sum(axis=1), floors[:, None]) * paths.units[:, None]
    mean = np.column_stack([mean, mean[:, length:] @ layout.in_total])

    # The total goes as the average of its periods, so that it has their scale.
    count = max(layout.in_total.sum(), 1)
    future = paths.means[..., length:] * layout.in_total
    in_total = _shares_of(future)
    in_total[:, 0] = layout.in_total / count
    totals = np.maximum(future, floors[:, None, None, None]).sum(axis=-1, keepdims=True) / count
    totals[:, 1] = np.log(totals[:, 1] / paths.smearing ** (in_total[:, 1] ** 2).sum(axis=-1, keepdims=True) + 1e-300)
    each = np.concatenate([paths.centres, totals], axis=-1)
    variances = np.concatenate([models.variances, _future_variances(models, layout.steps, in_total)], axis=-1)
    centres = averaged(each)
    squares = models.noise[..., None] * variances + (each - centres[:, :, None]) ** 2
    deviations = np.sqrt(in_range[:, :, None] @ squares)[:, :, 0]
    surprises = np.abs(paths.responses - centres[..., :length]) / (deviations[..., :length] + 1e-9)
    surprises = np.sort((shares[:, None] @ np.minimum(surprises, 10))[:, 0, layout.known])

    season, parts, effects = _components(paths, averaged, centres[..., :length], shares, layout)
    return [
        Average(
            mean[i],
            centres[i],
            deviations[i],
            np.repeat(shares[i, :, None], mean.shape[1], axis=1),
            unit * np.append(np.ones(len(layout.periods)), count),
            surprises[i],
            floors[i],
            unit * season[i],
            unit * parts[i],
            unit * effects[i] / paths.spreads,
        )
        for i, unit in enumerate(paths.units)
    ]


def _shares_of(amounts: Floats) -> Floats:
    shares: Floats = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-300)
    return shares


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
    units = np.where(has_logs, np.exp(mean_logs), np.abs(values[:, known]).mean(axis=1))
    units[units == 0] = 1
    return units, np.stack([values / units[:, None], logs - mean_logs[:, None]], axis=1), has_logs


def _standardised(predictors: Floats, known: Mask) -> tuple[Floats, Floats]:
    """A predictor is measured from its mean, or from 0 where that is its lowest value, as for an event or a spend."""
    if not predictors.size:
        return predictors, np.empty(0)
    past = predictors[: len(known)][known]
    ranges = np.ptp(past, axis=0)
    spreads = np.where(ranges > 0, (past / np.where(ranges > 0, ranges, 1)).std(axis=0) * ranges, np.inf)
    origins = np.where(past.min(axis=0) == 0, 0, past.mean(axis=0))
    return np.nan_to_num((predictors - origins) / spreads), spreads


def _future_variances(models: Models, steps: Ints, weights: Floats) -> Floats:
    """Over the noise's variance, for each step and then their weighted sum: Σψ² from errors to come, and dᵀVd."""
    horizon = int(steps.max())
    response = models.filters.impulse_response(horizon)
    by_period = np.zeros((*weights.shape[:3], horizon))
    by_period[..., horizon - steps] = weights
    # An error's effect on the sum is ψ convolved with the weights, taken from the last period backwards.
    on_sum = np.fft.irfft(np.fft.rfft([response, by_period], 2 * horizon).prod(axis=0))[..., :horizon]
    to_come = np.concatenate([np.cumsum(response**2, axis=-1)[..., steps - 1], (on_sum**2).sum(-1)[..., None]], axis=-1)
    rows = np.concatenate([models.future, weights[..., None, :] @ models.future], axis=-2)
    variances: Floats = to_come + (rows @ models.covariance * rows).sum(axis=-1)
    return variances


def _components(
    paths: Paths, averaged: Callable[[Floats], Floats], centres: Floats, shares: Floats, layout: Layout
) -> tuple[Floats, Floats, Floats]:
    """By past period, the season and each predictor's part; and the predictors' effects. All are in y over its unit."""
    models, length = paths.models, len(layout.known)
    design, cycle, first = paths.design[:length], models.filters.cycle, paths.design.shape[1] - len(paths.spreads)
    coefficients, news = averaged(models.coefficients), models.errors[..., :length] * layout.known / models.variances
    updates = np.zeros((*shares.shape, (length // cycle + 2) * cycle))
    updates[..., cycle : cycle + length] = averaged(models.filters.parameters[2, ..., None] * news)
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
