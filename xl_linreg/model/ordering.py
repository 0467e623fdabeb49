"""Orders in which values that differ by rounding alone are a tie, which the first of them wins on every host."""

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask

_RELATIVE_TIE = 1e-9


def first_largest(values: Floats) -> int:
    """The place of the largest of values that are 0 or more."""
    return int(np.argmax(values >= values.max() * (1 - _RELATIVE_TIE)))


def largest_first(values: Floats) -> Ints:
    """For values that are 0 or more, each with digits of its own: a tie is judged against the larger of the two."""
    order = np.argsort(-values)
    ordered = values[order]
    return _ties_in_own_order(order, ordered[1:] < ordered[:-1] * (1 - _RELATIVE_TIE))


def ranking(parts: Floats) -> list[int]:
    """Largest first, for parts that carry the rounding of their whole: a tie is judged against their sum."""
    order = np.argsort(-parts)
    ranked: list[int] = _ties_in_own_order(order, -np.diff(parts[order]) > 1e-10 * np.abs(parts).sum()).tolist()
    return ranked


def smallest_first(values: Floats, count: int) -> Ints:
    """The places of the `count` least values, which are near 1 in size."""
    order = np.argsort(values)[:count]
    return _ties_in_own_order(order, np.diff(values[order]) > 1e-11)


def _ties_in_own_order(order: Ints, differs: Mask) -> Ints:
    """`differs` says whether each entry of `order` is clear of the next. Only the tied entries are sorted again."""
    if differs.all():
        return order
    starts_run, ends_run = np.append(True, differs), np.append(differs, True)
    tied = np.flatnonzero(~(starts_run & ends_run))
    order[tied] = order[tied][np.lexsort((order[tied], np.cumsum(starts_run[tied])))]
    return order


def equal_bands(values: Floats, weights: Floats, count: int) -> Ints:
    """Each row's band, from 0 for the lowest values. Equal values share a band, so there may be fewer than `count`."""
    _, ranks = np.unique(values, return_inverse=True)
    totals = np.bincount(ranks, weights)
    places = np.floor(count * (np.cumsum(totals) - totals / 2) / totals.sum() + 1e-9)
    return np.asarray(np.unique(np.minimum(places, count - 1), return_inverse=True)[1][ranks])
