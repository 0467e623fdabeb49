"""A row is fitted without a question only if it looks like one of its table's observations.

    Leeds       52    921.4
    York        47    860.2
    Last year  610  10250      a report's words, in another style, at the end, and far larger

No one sign is trusted, since Target is also a shop, and a last row may be the largest. A row gets points for its
labels (patterns.py), for its place and for its numbers, and three points put it in doubt. Nothing here drops a row.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from xl_linreg.inputs.layout.patterns import Sign, are_free_names, read_labels
from xl_linreg.inputs.layout.rounding import common_step, last_decimals
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.values.cells import is_blank
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import quoted

_IN_DOUBT = 3
_LONGEST_BLOCK, _LONGEST_GROUP, _MANY_ROWS = 8, 12, (50, 150)
SUMMARY, DOUBTED, UNGROUPED, UNKNOWN, COUNTED = range(5)
"""How a row stands to the sheet's own totals. An ungrouped row is one of a few that no subtotal counts."""


def unlike_rows(amounts: Floats, rows: Ints, naming: Sequence[Column], standing: Ints) -> Iterator[tuple[int, str]]:
    """The places among `rows` that are in doubt, each with the reason. `amounts` has the columns in use, y first."""
    kept = np.flatnonzero(standing > DOUBTED)
    if len(kept) < 3 or not naming:
        return
    main, signs, is_named_as_data = read_labels(naming, rows[kept], rows)
    is_free, is_counted = are_free_names(main), standing[kept] == COUNTED
    if not (signs or is_free or UNGROUPED in standing):
        return
    of_labels = np.zeros((2, len(kept)), int)
    for _, sign in signs:
        np.maximum.at(of_labels[int(sign.is_word)], sign.rows, sign.points)
    is_cut_off = _are_cut_off(rows, naming, standing)[kept] & ~is_counted & (is_free | (of_labels[1] > 0))
    of_place = np.maximum(2 * is_cut_off, standing[kept] == UNGROUPED)
    is_marked, is_vouched = of_labels.any(axis=0) | (of_place > 0), is_counted | is_named_as_data

    amounts, is_judged = amounts[kept], is_marked.copy()
    is_judged[[0, -1]] |= is_free & ~is_vouched[[0, -1]]  # among free names, only its numbers can give a row away
    of_numbers = np.maximum(_of_size(amounts, is_judged, is_marked), _of_the_whole(amounts) * (is_marked | is_free))
    is_copy, is_mean = _echoes(np.nan_to_num(amounts), is_marked)
    can_tell = is_free and amounts.shape[1] > 1
    is_placed = _at_an_edge(is_marked | (of_numbers > 0) | ((is_copy | is_mean) & can_tell), kept, standing == SUMMARY)
    is_central = (np.abs(amounts - amounts.mean(axis=0)) < amounts.std(axis=0) / 3).all(axis=1)
    of_numbers += is_central & is_marked & is_placed & can_tell  # as a weighted average is
    for at in np.flatnonzero(is_copy | is_mean).tolist():
        of_numbers[at] += 3 if is_mean[at] and is_mean.sum() > 1 else 1 + (is_placed[at] or main[at] in main[:at])

    for_place, texts = 1 * (is_placed & ((of_place > 0) | ~is_marked)), dict[int, str]()
    for column, sign in sorted(signs, key=lambda each: each[1].points):
        if _is_arranged(sign, amounts, is_placed if sign.is_word or sign.points > 1 else is_placed & ~is_vouched):
            np.maximum.at(for_place, sign.rows, sign.if_arranged - sign.points)
        texts |= {at: column[at].strip() for at in sign.rows if column[at] or at not in texts}
    many = np.searchsorted(_MANY_ROWS, len(kept))  # among many rows, some have a few signs by chance
    for_place -= np.where(for_place, is_free and many > 1, many)
    for at in np.flatnonzero(of_labels.sum(axis=0) + of_place + for_place + of_numbers >= _IN_DOUBT).tolist():
        if at in texts:
            why = f"it is labelled {quoted(texts[at])}, unlike the data" if texts[at] else "it lacks a label"
        else:
            why = "it stands apart from the data" if of_place[at] else "its figures are like a summary's"
        yield int(kept[at]), why


def _are_cut_off(rows: Ints, naming: Sequence[Column], standing: Ints) -> Mask:
    """A few rows at an end, beyond an empty row, in a table that has no others."""
    count, found = len(rows), np.zeros(len(rows), bool)
    most = min(_LONGEST_BLOCK, count // 4)
    for at in (np.flatnonzero((np.diff(rows) > 1) & (standing[1:] > DOUBTED)) + 1).tolist():
        if any(all(is_blank(each.cell(row)) for each in naming) for row in range(rows[at - 1] + 1, rows[at])[:3]):
            if most < at < count - most:
                return np.zeros(count, bool)
            found[slice(at) if at <= most else slice(at, None)] = True
    return found


def _at_an_edge(is_odd: Mask, kept: Ints, is_summary: Mask) -> Mask:
    """Which of `kept` are odd, with only other such rows between them and an end of the table, or a total."""
    runs = np.cumsum(np.bincount(kept[~is_odd], minlength=len(is_summary)))
    return np.asarray(is_odd & np.isin(runs[kept], [0, runs[-1], *runs[is_summary]]))


def _is_arranged(sign: Sign, amounts: Floats, is_placed: Mask) -> bool:
    """At an edge, at even steps through the table, or each at the end of a group that it could summarise."""
    rows, count = np.array(sign.rows), len(amounts)
    if is_placed[rows].all() and (sign.is_word or len(rows) <= _LONGEST_BLOCK):
        return True
    together = int(np.count_nonzero(rows - rows[0] == np.arange(len(rows))))
    if together == len(rows):
        return sign.is_word and together > 3
    steps = rows[together:] - rows[:-together]
    if steps.min() == steps.max() and len(rows) // together + 1 >= count // steps[0] and len(rows) > 2:
        return True
    groups = np.split(amounts, rows) if rows[0] == 0 else np.split(amounts[::-1], count - 1 - rows[::-1])
    if len(groups[0]) or not all(2 < len(group) < 0.8 * count for group in groups[together:]):
        return False
    pairs = [(group[0, :2], group[1:, :2]) for group in groups[together:]]
    fits = [((abs(own - rest.mean(axis=0)) < rest.std(axis=0)) | (own > rest.max(axis=0))).all() for own, rest in pairs]
    return bool(np.mean(fits) > 0.7)


def _of_size(amounts: Floats, is_judged: Mask, is_marked: Mask) -> Ints:
    """Up to two points for lying outside the range of the other rows, and more for finer or much rounder figures."""
    is_usual = ~is_judged if np.count_nonzero(~is_judged) > 2 else np.ones(len(amounts), bool)
    points = []
    for cells in (*amounts.T, *(amounts[:, 0] / x for x in amounts.T[1:2])):
        usual, sizes = cells[is_usual & np.isfinite(cells)], np.log(np.abs(np.where(cells == 0, np.nan, cells)))
        known = sizes[is_usual & np.isfinite(sizes)]
        if len(known) > 2 and (span := np.ptp(known) * max(1, 8 / len(known))):
            beyond = np.maximum(sizes - known.max(), (known.min() - sizes) * (usual.min() > 0))
            is_far = (beyond > max(0.4, span / 3)) | ((cells <= 0) & (usual.min() > usual.max() / 50))
            points.append(1 * is_far + (beyond > max(1.2, span)))
    of_size = np.sort(points, axis=0)[-2:][0] if points else 0  # a report's line is unusual in two columns
    is_sorted = ((rises := np.diff(amounts, axis=0)) <= 0).all(axis=0).any() or (rises >= 0).all(axis=0).any()
    decimals = last_decimals(np.nan_to_num(amounts[:, 0]))
    is_finer = (decimals < decimals[is_usual].min()) & (np.count_nonzero(is_usual) > 4)
    steps = np.array([common_step(np.nan_to_num(cells[is_usual])) for cells in amounts.T])
    zeros = np.sum([(amounts % np.maximum(steps * 10**power, 1) == 0) & (amounts != 0) for power in (1, 2, 3)], axis=0)
    of_digits = np.maximum(is_finer, zeros.all(axis=1) * np.clip(zeros.sum(axis=1) - 2, 0, 2))
    if is_sorted:  # then the ends are unusual by design
        return np.asarray((of_size // 2 + of_digits) * is_marked)
    return np.asarray((of_size + of_digits) * is_judged)


def _of_the_whole(amounts: Floats) -> Ints:
    """A total of rows that are not all shown is no less than the rest together, and a stale one is near to that."""
    shares = amounts / (np.nansum(amounts, axis=0) - amounts)
    dwarfs = (amounts > 2.2 * np.sort(np.nan_to_num(amounts), axis=0)[-2]) & (len(amounts) > 5)
    is_whole, misses = (dwarfs & (shares > 0.95)).all(axis=1), np.where(dwarfs, np.abs(shares - 1), np.inf)
    return np.where((misses < 0.06).all(axis=1) | (misses < 0.005).any(axis=1), 3, 2 * is_whole)


def _echoes(amounts: Floats, is_marked: Mask) -> tuple[Mask, Mask]:
    """Rows that repeat other rows' figures, as a maximum does, and rows that are the mean of those next to them."""
    count, y, steps = len(amounts), amounts[:, 0], [common_step(cells) for cells in amounts.T]
    spans, is_copy, is_mean = np.ptp(amounts, axis=0) / steps, *np.zeros((2, count), bool)
    if (distinct := len(set(y.tolist()))) < 0.75 * count or spans.prod() < 2000:  # too few digits to rule out chance
        return is_copy, is_mean
    if distinct < count:
        is_copy = (np.abs(y) > 50 * steps[0]) & (spans.prod() > 20 * count**2)
        for cells in amounts.T:
            _, first, which, counts = np.unique(cells, return_index=True, return_inverse=True, return_counts=True)
            is_copy &= (counts[which] > 1) & (is_marked | (first[which] < np.arange(count)))
    slack = 0.501 * last_decimals(amounts) + 1e-9 * np.abs(amounts)
    is_mean = (np.abs(amounts - amounts.mean(axis=0)) * count / (count - 1) <= slack).all(axis=1)
    sums, places = np.cumsum(np.vstack([0 * amounts[0], amounts]), axis=0), np.arange(count)[:, None]
    for start, way in ((places + 1, 1), (places, -1)) if spans.prod() > 5000 * count and len(spans) > 1 else ():
        sizes = way * np.arange(2, _LONGEST_GROUP + 1)
        means = (sums[np.clip(start + sizes, 0, count)] - sums[start]) / sizes[:, None]
        is_mean |= (np.abs(means - amounts[:, None]) <= slack[:, None]).all(axis=2).any(axis=1)
    return is_copy, is_mean
