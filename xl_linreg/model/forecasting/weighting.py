"""How much say each drift gets.

One-step errors tell little about which drift will hold for many steps. So the likelihood is tempered, and each drift's
prior depends on traits of the series, as in Montero-Manso, Athanasopoulos, Hyndman and Talagala (2020):

    ln weight = priors · traits + sharpness · evidence

For instance, a spurt lasts in a smooth series, while a noisy one returns to its level.
`python -m benchmarks.forecast_weights` fits the priors and the sharpness.
"""

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.forecasting.regression import Layout, Models

_PRIORS = np.array(  # a row for each drift, in the order of candidates.py
    [
        [1.8, -0.2, 0.5, -0.2, 0.3, -0.3, -0.5, -0.1, -0.3],
        [0.8, -0.1, 0.6, 0.2, 0.2, 0.0, -0.1, 0.0, -0.2],
        [0.4, -0.2, 0.0, -0.2, -0.4, 0.2, 0.3, 0.6, 0.5],
        [1.7, 0.5, -0.2, 0.0, -0.1, 1.1, 0.7, -0.4, -0.4],
        [-1.0, -0.2, 0.0, 0.1, 0.0, -0.1, 0.0, 0.0, 0.0],
        [-0.7, -0.2, 0.0, 0.1, 0.0, -0.1, 0.0, 0.0, 0.0],
        [0.0, 0.4, -0.2, 0.6, -0.5, -0.1, 0.1, 0.5, 0.4],
        [0.7, -1.7, 0.1, -0.1, 0.6, -1.0, -0.5, -0.3, -0.1],
        [-0.9, 0.7, -0.2, 0.6, 0.0, 0.9, -0.1, -0.7, 0.6],
        [-0.8, 0.9, 0.6, -0.4, 0.1, -0.8, -0.4, -0.4, -0.2],
        [-1.0, -0.3, 0.0, -0.3, -0.3, 1.8, 1.0, 0.2, -1.0],
        [-0.4, 0.6, -0.7, -0.3, -1.0, -0.6, -0.5, -0.2, 0.0],
        [-0.9, -0.2, -0.5, -0.1, 1.1, -1.0, 0.1, 0.7, 0.7],
        [0.2, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    ]
)
_SHARPNESS = 5.0
_FOR_RANGES = 0.2
"""The power of the likelihood that multiplies the weights of a range."""


def traits_of(models: Models, logs: Floats, layout: Layout) -> Floats:
    """A row for each series, whose ln y is in `logs`. Each trait stays in the range that the priors were fitted on."""
    series, count = np.arange(len(logs)), int(layout.known.sum())
    best = series, *np.unravel_index(models.likelihoods.reshape(len(logs), -1).argmax(axis=1), models.noise.shape[1:])
    misses = np.abs(models.errors[best][:, : len(layout.known)][:, layout.known]) + 1e-12
    recent = misses[:, -count // 3 :].mean(axis=1) / misses.mean(axis=1)
    traits = np.ones((len(logs), 9))
    traits[:, 1] = not layout.cycles
    traits[:, 2] = np.log(min(count, 200) / 40)  # the length
    traits[:, 3] = np.log(np.sqrt(models.noise[best]).clip(0.005, 0.4) / 0.05)  # the noise, as a share of y
    traits[:, 4] = np.log(recent.clip(0.3, 3))  # whether the errors have grown lately
    traits[:, 5] = np.minimum(np.ptp(logs[:, layout.known], axis=1), 3) - 0.8  # how many-fold y has varied
    traits[:, 6:] = _trend_traits(logs[:, layout.known], layout.cycles)
    return traits


def _trend_traits(logs: Floats, cycles: tuple[float, ...]) -> Floats:
    """How steady growth is, whether it is faster in the later half, and whether the last cycle is above the trend."""
    span = round(max((cycle for cycle in cycles if 2 * cycle <= logs.shape[1]), default=1))
    growth = logs[:, span:] - logs[:, :-span]
    usual, scatter = growth.mean(axis=1), growth.std(axis=1) + 1e-9
    rise = growth[:, growth.shape[1] // 2 :].mean(axis=1) - usual
    sums = np.cumsum(np.column_stack([np.zeros(len(logs)), growth]), axis=1)  # of each cycle, less that of the first
    time = np.arange(sums.shape[1]) - growth.shape[1] / 2
    off_trend = sums - sums.mean(axis=1, keepdims=True) - np.outer(sums @ time / (time @ time), time)
    ratios = [np.abs(usual) / scatter, 2 * rise / scatter, off_trend[:, -1] / (2 * off_trend.std(axis=1) + 1e-9)]
    traits: Floats = 1.5 * (np.tanh(ratios).T - [0.5, 0, 0])
    return traits


def evidence_of(models: Models, layout: Layout) -> Floats:
    """How far each log likelihood is below the series' best, for each period. A long series counts for a bit more."""
    count = int(layout.known.sum())
    evidence: Floats = (models.likelihoods - models.likelihoods.max(axis=(1, 2), keepdims=True)) / count
    return evidence * float((count / 40) ** 0.2)


def weights_of(models: Models, logs: Floats, layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Each scale's share, and the drifts' shares of a scale: in the mean, and in the range.

    A poor model can help a mean, but its large errors would only widen a range.
    """
    weights = (traits_of(models, logs, layout) @ _PRIORS.T)[:, None] + _SHARPNESS * evidence_of(models, layout)
    behind = models.likelihoods - models.likelihoods.max(axis=-1, keepdims=True)
    shares = _softmax(weights.reshape(len(weights), -1)).reshape(weights.shape).sum(axis=-1)
    return shares, _softmax(weights), _softmax(weights + _FOR_RANGES * behind)


def _softmax(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares
