"""From series to forecasts: which periods are fitted, in which batches, and what the result says."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask, row_blocks
from xl_linreg.model.forecasting import screening
from xl_linreg.model.forecasting.averaging import Average, fit_average
from xl_linreg.model.forecasting.candidates import harmonics
from xl_linreg.model.forecasting.regression import Layout
from xl_linreg.model.forecasting.screening import Upsets

_BATCH_CELLS, _MOST_CELLS = 20_000, 1_000_000
"""Periods times columns, in a batch of series and in any one. Each takes about 500 bytes."""
_FAR = 0.999
"""The level of the range beyond which a last period is doubted."""


@dataclass(frozen=True)
class Series:
    values: Floats
    """One for each period of a regular grid, with NaN for a gap. At least three are known."""
    steps: Ints
    """The periods wanted: 1 is the one after the last of `values`."""
    cycles: tuple[float, ...] = ()
    """The lengths of at most two, the shorter first. One that is longer than the history is ignored."""
    predictors: Floats | None = None
    """A row for each of `values`, then for each of `steps`."""
    keep_last: bool = False
    """Whether to fit the last period, however far it is from its range."""


@dataclass(frozen=True)
class History:
    """Each past period as expected from those before it, which is baseline + season + parts. NaN before a launch."""

    expected: Floats
    lower: Floats
    upper: Floats
    baseline: Floats
    season: Floats
    parts: Floats
    unusual: Mask


@dataclass(frozen=True)
class Forecast:
    series: Series
    start: int
    """The first period that was used."""
    set_aside: Mask
    """The odd periods that were not fitted. The last period is one if it was far from its range."""
    _average: Average

    @property
    def _past(self) -> slice:
        return slice(len(self.series.values) - self.start)

    @property
    def mean(self) -> Floats:
        return self._average.mean[self._past.stop : -1]

    @property
    def effects(self) -> Floats:
        """For one more of each predictor, in y's units. It is 0 for one that has shown no clear effect."""
        return self._average.effects

    @property
    def unfinished(self) -> bool:
        """Whether the last period was left out as far too low."""
        return bool(self.set_aside[-1] and self.series.values[-1] < self._average.mean[self._past][-1])

    def interval(self, level: float) -> tuple[Floats, Floats]:
        return self._average.interval(level, slice(self._past.stop, -1))

    def total(self, level: float) -> tuple[float, float, float]:
        """The sum over the steps, and its range."""
        lower, upper = self._average.interval(level, slice(-1, None))
        return float(self._average.mean[-1]), float(lower[0]), float(upper[0])

    def history(self, level: float) -> History:
        average, season, parts = self._average, self._average.season, self._average.parts
        expected, actual = average.mean[self._past], self.series.values[self.start :]
        lower, upper = average.interval(0.995, self._past)
        rounding = 1e-5 * np.abs(expected).max()
        unusual = self.set_aside.copy()
        unusual[self.start :] |= (actual < lower - rounding) | (actual > upper + rounding)
        columns = [expected, *average.interval(level, self._past), expected - season - parts.sum(axis=1), season]
        table = np.pad(np.column_stack([*columns, parts]), ((self.start, 0), (0, 0)), constant_values=np.nan)
        return History(table[:, 0], table[:, 1], table[:, 2], table[:, 3], table[:, 4], table[:, 5:], unusual)


def cost(series: Series) -> float:
    """In the units of `work.Budget`. It is infinite for a series that would take too much memory."""
    periods, columns = _size(series)
    if periods * columns > _MOST_CELLS:
        return np.inf
    is_batched = series.predictors is None and np.isfinite(series.values).all()
    return (4e-4 if is_batched else 2e-3) + 8e-7 * periods * columns + 4e-8 * columns**3


def _size(series: Series) -> tuple[int, int]:
    predictors = 0 if series.predictors is None else series.predictors.shape[1]
    return len(series.values) + int(series.steps.max()), 4 + len(harmonics(series.cycles)) + predictors


def forecast_all(all_series: Sequence[Series]) -> list[Forecast]:
    """Each series is fitted whole, then with its upsets allowed for, then without a last period that is in doubt."""
    forecasts = _fit(all_series, [Upsets(np.zeros(len(series.values), bool)) for series in all_series])

    upsets = list(map(_upsets, forecasts))
    upset = [i for i, each in enumerate(upsets) if each.lasting or each.odd.any()]
    for i, forecast in zip(upset, _fit([all_series[i] for i in upset], [upsets[i] for i in upset])):
        forecasts[i] = forecast

    doubted = [i for i, forecast in enumerate(forecasts) if _may_end_oddly(forecast)]
    without_last = [upsets[i]._replace(odd=np.append(upsets[i].odd[:-1], True)) for i in doubted]
    for i, forecast in zip(doubted, _fit([all_series[i] for i in doubted], without_last)):
        if _ends_oddly(forecast):
            forecasts[i] = forecast
    return forecasts


def total_of_all(forecasts: Sequence[Forecast], level: float) -> tuple[float, float, float]:
    """The sum of the totals of series that end in the same period, and its range.

    The range is as wide as that of a forecast of their summed history, which moves as they do together.
    """
    total = float(sum(forecast.mean.sum() for forecast in forecasts))
    summed = np.zeros(max(len(forecast.series.values) for forecast in forecasts))
    seen = np.zeros(len(summed), bool)
    for forecast in forecasts:
        values = _without_predictors(forecast, fill=True)
        summed[-len(values) :] += values
        seen[-len(values) :] |= np.isfinite(forecast.series.values[forecast.start :])
    series = replace(forecasts[0].series, values=np.where(seen, summed, np.nan), predictors=None, keep_last=True)
    centre, lower, upper = forecast_all([series])[0].total(level)
    floor = min(forecast._average.floor for forecast in forecasts)
    return total, max(total + lower - centre, floor), total + upper - centre


def _without_predictors(forecast: Forecast, fill: bool = False) -> Floats:
    """The values from the start, less the predictors' parts. `fill` gives unfitted periods their expected values."""
    values = forecast.series.values[forecast.start :]
    if fill:
        unfitted = np.isnan(values) | forecast.set_aside[forecast.start :]
        values = np.where(unfitted, forecast._average.mean[forecast._past], values)
    rest: Floats = np.maximum(values - forecast._average.parts.sum(axis=1), forecast._average.floor)
    return rest


def _upsets(forecast: Forecast) -> Upsets:
    series, values = forecast.series, _without_predictors(forecast)
    cycles = _usable(series.cycles, len(values))
    values[_quiet(series.values[forecast.start :], cycles)] = np.nan
    odd, lasting = screening.upsets(values, cycles[0] if cycles else 1)
    odd = np.concatenate([np.zeros(forecast.start, bool), odd])
    if series.predictors is not None:  # a rare event's own periods are all that there is to learn its effect from
        happened = series.predictors[: len(odd)] != 0
        odd &= ~happened[:, happened.mean(axis=0) < 0.25].any(axis=1)
    return Upsets(odd, lasting)


def _may_end_oddly(forecast: Forecast) -> bool:
    """A quick test, which is lenient since the last period has drawn this fit towards itself."""
    actual, expected = forecast.series.values[forecast.start :], forecast._average.mean[forecast._past]
    is_near = not (actual[-1] < 0.95 * expected[-1] or actual[-1] > 1.4 * expected[-1])
    if is_near or forecast.series.keep_last or expected[-1] <= 0 or np.isfinite(actual).sum() < 5:
        return False
    usual = min(2.5 * screening.robust_deviation(actual - expected), 0.4 * expected[-1])
    return bool(abs(actual[-1] - expected[-1]) > usual)


def _ends_oddly(forecast: Forecast) -> bool:
    """Whether the last period, which was not fitted, is far outside its range, after one that was not."""
    average, last_two = forecast._average, slice(forecast._past.stop - 2, forecast._past.stop)
    lower, upper = average.interval(_FAR, last_two)
    actual, expected = forecast.series.values[-2:], average.mean[last_two]
    is_far = (actual < np.minimum(lower, 0.8 * expected)) | (actual > np.maximum(2 * upper - expected, 5 * expected))
    return bool(is_far[1] and not is_far[0] and expected[1] > 0 and screening.robust_deviation(forecast.series.values))


def _usable(cycles: tuple[float, ...], length: int) -> tuple[float, ...]:
    return tuple(cycle for cycle in cycles if 2 <= cycle <= length)


def _quiet(values: Floats, cycles: tuple[float, ...]) -> Mask:
    if cycles and cycles[0] % 1 == 0 and 10 * np.fmin.reduce(values) < np.fmax.reduce(values):
        return screening.quiet_periods(values, int(cycles[0]))
    return np.zeros(len(values), bool)


def _fit(all_series: Sequence[Series], upsets: Sequence[Upsets]) -> list[Forecast]:
    batches: dict[tuple[object, ...], list[tuple[int, int, Mask]]] = defaultdict(list)
    layouts: dict[tuple[object, ...], Layout] = {}
    for i, (series, (left_out, lasting)) in enumerate(zip(all_series, upsets)):
        start = screening.first_period(series.values)
        values = np.where(left_out, np.nan, series.values)[start:]
        cycles = _usable(series.cycles, len(values))
        quiet = _quiet(values, cycles)
        in_total = np.ones(len(series.steps), bool)
        if quiet.any():
            in_total = ~np.isin((len(values) - 1 + series.steps) % cycles[0], np.flatnonzero(quiet) % cycles[0])
        rows = len(series.values) + len(series.steps)
        predictors = (np.empty((rows, 0)) if series.predictors is None else series.predictors)[start:]
        known = np.isfinite(values) & ~quiet
        arrays = (known, series.steps, in_total, predictors)
        key: tuple[object, ...] = (cycles, lasting, *(array.tobytes() for array in arrays))
        layouts[key] = Layout(
            known, cycles, series.steps, in_total, predictors, len(known) - lasting if lasting else None
        )
        batches[key].append((i, start, quiet))

    forecasts = {}
    for key, members in batches.items():
        periods, columns = _size(all_series[members[0][0]])
        for block in row_blocks(len(members), 1 + _BATCH_CELLS // (periods * columns)):
            values = np.array([all_series[i].values[start:] for i, start, _ in members[block]], float)
            for (i, start, quiet), average in zip(members[block], fit_average(values, layouts[key])):
                if quiet.any():
                    _forecast_quiet_periods(average, all_series[i].values[start:], quiet, layouts[key])
                forecasts[i] = Forecast(all_series[i], start, upsets[i].odd, average)
    return [forecasts[i] for i in range(len(all_series))]


def _forecast_quiet_periods(average: Average, values: Floats, quiet: Mask, layout: Layout) -> None:
    """A near-empty place in the cycle shares neither the trend nor the noise of the rest. It gets its recent mean."""
    length = len(values)
    places = layout.periods % layout.cycles[0]
    is_quiet = np.concatenate([quiet, ~layout.in_total])
    before = average.mean[:length].copy()
    for place in np.unique(places[:length][quiet]):
        recent = values[quiet & (places[:length] == place)][-12:] / average.units[0]
        which = np.flatnonzero(is_quiet & (places == place))
        average.shares[:, which] = [[1], [0]]
        average.centres[0, which], average.mean[which] = recent.mean(), recent.mean() * average.units[0]
        average.deviations[0, which] = recent.std(ddof=1) * np.sqrt(1 + 1 / len(recent))
    average.season[:] += average.mean[:length] - before + quiet * average.parts.sum(axis=1)
    average.parts[quiet] = 0

    steps = length + np.flatnonzero(~layout.in_total)
    added = average.mean[steps].sum()
    average.mean[-1] += added
    average.centres[:, -1] += added / average.units[-1], np.log1p(added / (average.mean[-1] - added or np.inf))
    if not layout.in_total.any():
        average.shares[:, -1], average.deviations[0, -1] = [1, 0], np.linalg.norm(average.deviations[0, steps])
