"""Fits the priors and the sharpness in xl_linreg/model/forecasting/weighting.py, and prints them.

They minimise the MASE on the even-numbered M3 series, cut at several points and added up to longer periods, and on
constructed series, which keep plain cases such as a noisy line right.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from benchmarks.forecast_series import Case, tuning_series
from xl_linreg.model.forecasting.averaging import fit_paths
from xl_linreg.model.forecasting.regression import Layout
from xl_linreg.model.forecasting.weighting import evidence_of, traits_of

LONGEST = 18
RIDGE = np.array([0.6e-4, *8 * [2.5e-4]])
CUTS = {1: (range(0, 19, 3), 9), 4: ((0, 7, 15), 14), 12: ((0, 17), 30)}
"""By season: how many periods earlier a series is also forecast from, and the least history that this may leave."""
SHAPES = ((1, 8, 40, 5), (4, 12, 60, 6), (12, 24, 200, 12), (12, 24, 200, 12), (7, 60, 400, 14))
"""Of constructed series: the season, the shortest and longest history, and the periods ahead."""


def versions(case: Case) -> Iterator[Case]:
    whole, ahead = np.append(case.past, case.future), len(case.future)
    earlier, least = CUTS[case.season]
    for end in (len(case.past) - periods for periods in earlier):
        if end >= least:
            yield Case(case.name, case.season, whole[:end], whole[end : end + ahead])
    for season, ahead in ((4, 8), (1, 4)):
        if (size := case.season // season) > 1 and len(whole) // size >= ahead + 7:
            sums = whole[len(whole) % size :].reshape(-1, size).sum(axis=1)
            yield Case(case.name, season, sums[:-ahead], sums[-ahead:])


def constructed() -> Iterator[Case]:
    """A level, a line, steady growth or an S-curve, with noise, and sometimes a season or a lasting jump."""
    random = np.random.default_rng(1)
    while True:
        season, shortest, longest, ahead = random.choice(SHAPES)
        length = random.integers(shortest, longest)
        time = np.arange(length + ahead)
        shocks = random.normal(0, np.exp(random.uniform(np.log(0.005), np.log(0.25))), len(time))
        path = shocks + random.choice([0, 0, 0, random.uniform(0.1, 0.5), 1]) * (np.cumsum(shocks) - shocks)
        path += random.choice([0, 0, -0.4, 1, 1, 1]) * np.exp(random.uniform(np.log(0.1), np.log(2.5))) * time / length
        path += (
            (random.random() < 0.12) * random.uniform(-0.5, 0.5) * (time >= random.integers(length // 2, length - 1))
        )
        wave = np.sin(2 * np.pi * time / season + random.uniform(0, 6)) + random.normal(0, 0.5, season)[time % season]
        season_effects = random.choice([0, 0.05, 0.2]) * wave * (season > 1)
        path += season_effects
        values = np.exp(path) if random.random() < 0.4 else 1 + path
        if random.random() < 0.25:
            middle, width = random.uniform(0.4, 1.1) * length, random.uniform(0.08, 0.25) * length
            values = np.exp(shocks + season_effects) * (0.06 + expit((time - middle) / width))
        if values.min() > 0.05:
            yield Case("constructed", int(season), values[:length], values[length:])


def summary_of(case: Case) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The traits, each model's evidence, and each model's errors, scaled so that their absolute sum is the MASE."""
    length, ahead, cycles = len(case.past), len(case.future), (case.season,) * (case.season > 1)
    steps = np.arange(1, ahead + 1)
    layout = Layout(np.ones(length, bool), cycles, steps, steps > 0, np.empty((length + ahead, 0)))
    paths = fit_paths(case.past[None], layout)
    errors = np.maximum(paths.means[0, ..., length:], 0) * paths.units[0] - case.future
    errors *= case.scaled_error(case.future + 1) / ahead
    errors *= 0.7 if case.season == 1 else 1  # their errors are larger, and would drown the rest
    errors *= 0.5 if case.name == "constructed" else 1
    padded = np.pad(errors, ((0, 0), (0, 0), (0, LONGEST - ahead)))
    return traits_of(paths.models, paths.responses[:, 1], layout)[0], evidence_of(paths.models, layout)[0], padded


def fit(cases: list[Case]) -> tuple[np.ndarray, float]:
    traits, evidence, errors = map(np.array, zip(*map(summary_of, cases)))

    def loss_and_gradient(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        priors = numbers[1:].reshape(-1, len(RIDGE))
        weights = softmax((traits @ priors.T)[:, None] + numbers[0] * evidence, axis=(1, 2))
        misses = np.einsum("csd,csdh->ch", weights, errors)
        by_model = np.einsum("csdh,ch->csd", errors, np.sign(misses))
        by_logit = weights * (by_model - np.abs(misses).sum(axis=1)[:, None, None]) / len(cases)
        gradient = np.append((by_logit * evidence).sum(), by_logit.sum(axis=1).T @ traits + 2 * RIDGE * priors)
        return np.abs(misses).sum() / len(cases) + (RIDGE * priors**2).sum(), gradient

    start = np.append(7, np.zeros(evidence.shape[2] * len(RIDGE)))
    numbers = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return numbers[1:].reshape(-1, len(RIDGE)), numbers[0]


if __name__ == "__main__":
    real = [version for case in tuning_series() for version in versions(case)]
    priors, sharpness = fit([*real, *islice(constructed(), 6000)])
    print(*(priors.round(1) + 0).tolist(), f"sharpness {sharpness:.1f}", sep="\n")
