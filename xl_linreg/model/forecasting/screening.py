"""Finds the periods that would mislead a fit: those before a launch, on near-empty days, or of a passing upset."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xl_linreg.model.arrays import Floats, Mask

_ODD = 6.0
"""In robust standard deviations."""


class Upsets(NamedTuple):
    odd: Mask
    """The periods of those that have passed."""
    lasting: int = 0
    """How many closing periods follow a sudden shift in the level."""


def robust_deviation(values: Floats) -> float:
    return 1.4826 * float(_medians(np.abs(values)))


def _medians(values: Floats) -> Floats:
    """Of a vector or of each row, over those that are not NaN. np.nanmedian takes ten times as long."""
    ordered, counts = np.sort(values), np.isfinite(values).sum(axis=-1)
    rows = [np.arange(len(counts))] if counts.ndim else []
    medians: Floats = (ordered[*rows, (counts - 1) // 2] + ordered[*rows, counts // 2]) / 2
    return medians


def first_period(values: Floats) -> int:
    """Opening zeros are before a launch, if so long a run of them is unlikely at the rate of zeros afterwards."""
    known = np.flatnonzero(np.isfinite(values))
    zeros = min(int(np.argmax(values[known] != 0)), len(known) - 3)
    is_launch = zeros > 0 and np.mean(values[known[zeros:]] == 0) ** zeros < 0.01
    return int(known[zeros if is_launch else 0])


def quiet_periods(values: Floats, cycle: int) -> Mask:
    """Periods under a tenth of their cycle's mean, at places in the cycle where the last three were so, or both.

    There are none if such periods are common enough elsewhere to line up by chance, as they are in sparse counts.
    """
    padding = -len(values) % cycle
    table = np.concatenate([np.full(padding, np.nan), values]).reshape(-1, cycle)
    known = np.isfinite(table)
    is_low = 10 * np.abs(table) * known.sum(axis=1, keepdims=True) < np.nansum(table, axis=1, keepdims=True)
    runs = is_low[-3:].sum(axis=0)
    lately = (runs >= 2) & (is_low | ~known)[-3:].all(axis=0)
    lately &= ((is_low[:, ~lately].sum() + 0.5) / (known[:, ~lately].sum() + 1)) ** runs < 0.003
    quiet: Mask = (is_low & lately).ravel()[padding:]
    return quiet


def upsets(values: Floats, cycle: float) -> Upsets:
    """One or two sudden upsets, such as a typing error, a lockdown or a lost customer.

    A period's distance is from a running median, with the usual season if that is nearer. A run of distant periods is
    odd if it far outdoes the third largest run. Upsets that keep coming are part of the series, and of its ranges.
    """
    odd = np.zeros(len(values), bool)
    lag, typical = round(cycle), float(_medians(values))
    apart = lag if np.isfinite(values[lag:] - values[:-lag]).sum() >= 8 else 1
    if np.isfinite(values[apart:] - values[:-apart]).sum() < 8 or typical == 0:
        return Upsets(odd)
    scaled = values / abs(typical)
    if not (values < 0).any():  # the shift keeps a 0 finite, and no surprise among small counts
        scaled = np.log(scaled + 0.05 + (0 if (values % 1 > 0).any() else 3 / typical))
    reach = min(max(2 * lag, 5), 14)
    edge = np.full(reach, np.nan)
    middle = _medians(sliding_window_view(np.concatenate([edge, scaled, edge]), 2 * reach + 1))
    distances = scaled - middle
    if lag > 1:
        time = np.arange(len(values))
        turns, places = (time // cycle).astype(int), (time % cycle).astype(int)
        table = np.full((lag + 1, turns[-1] + 1), np.nan)
        table[places, turns] = distances
        adjusted = distances - _medians(table)[places]
        is_lone_spike = (np.isfinite(table).sum(axis=1)[places] == 1) & (values > 4 * abs(typical))  # not yet a season
        is_seasonal = _recur(distances, cycle)
        distances = np.where((np.abs(adjusted) < np.abs(distances)) & ~is_lone_spike, adjusted, distances)
        distances[is_seasonal] = 0
    changes = scaled[apart:] - scaled[:-apart]
    noise = max(robust_deviation(changes - _medians(changes)) / np.sqrt(2), 1e-4)
    distances = np.where(np.isnan(distances), 0, distances) / noise
    least = _ODD + reach * abs(float(_medians(changes))) / apart / noise  # near an end, the median trails a trend
    if np.abs(distances).max() < least:
        return Upsets(odd)

    signs = np.sign(distances) * (np.abs(distances) > 2.5)
    starts = np.flatnonzero(np.diff(signs, prepend=2))
    peaks = np.maximum.reduceat(np.abs(distances), starts)
    third = np.sort(np.append(peaks, [0, 0]))[-3]
    for run in np.flatnonzero(peaks > max(least, 2 * third)):
        start, stop = np.append(starts, len(values))[run : run + 2]
        if stop == len(values) and abs(distances[-1]) < peaks[run] / 2:  # the last period is back near the rest
            stop -= 1
        around = slice(max(start - 1, 0), stop + 1)
        path = distances[around] + middle[around] / noise
        if stop == len(values):  # it has not passed
            is_shift = start > 0 and stop - start > 1 and abs(path[1] - path[0]) > 0.7 * peaks[run]
            return Upsets(odd, len(values) - int(start) if is_shift else 0)
        net_change = path[-1] - path[0] if start else 0
        odd[start:stop] = np.abs(np.diff(path)).max() > peaks[run] / 2 > abs(net_change)
    return Upsets(odd)


def _recur(distances: Floats, cycle: float) -> Mask:
    """A year is no whole number of weeks, so a yearly spike comes again after either 52 or 53."""
    found = np.zeros(len(distances), bool)
    for lag in (int(cycle), int(cycle) + 1) if cycle % 1 else ():
        earlier, later = distances[:-lag], distances[lag:]
        are_alike = 3 * np.abs(later - earlier) < np.abs(later + earlier)  # within a factor of 2
        found[:-lag] |= are_alike
        found[lag:] |= are_alike
    return found
