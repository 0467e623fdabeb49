"""A row is fitted without a question only if it looks like one of its table's observations.

    Leeds       52    921.4
    York        47    860.2
    Last year  610  10250      a report's words, in another style, at the end, and far larger

No one sign is trusted, since Target is also a shop, and a last row may be the largest. A row gets points for its
labels (patterns.py), for its place and for its numbers, and three points put it in doubt. Nothing here drops a row.
"""

import numpy as np

from xl_linreg.inputs.layout.chance import Chance
from xl_linreg.inputs.layout.patterns import ENOUGH, STRONG, WEAK, Labels, Sign
from xl_linreg.inputs.layout.rounding import common_step, last_decimals
from xl_linreg.inputs.values.cells import is_blank
from xl_linreg.model.arrays import Floats, Ints, Mask

_LONGEST_BLOCK, _LONGEST_GROUP, _MANY_ROWS = 8, 12, (50, 150)
_MOST_ROWS_COMBINED, _MOST_SUMS, _UNLIKELY = 60, 20_000, 0.002
SUMMARY, DOUBTED, UNGROUPED, UNKNOWN, COUNTED = range(5)
"""How a row stands to the sheet's own totals. An ungrouped row is one of a few that no subtotal counts."""


@np.errstate(all="ignore")
def unlike_rows(all_amounts: Floats, rows: Ints, labels: Labels, standing: Ints) -> dict[int, str]:
    """The places among `rows` that are in doubt, each with the reason.

    `all_amounts` has the columns in use, y first. `labels` are of the rows that are neither summaries nor in doubt yet.
    """
    kept = np.flatnonzero(standing > DOUBTED)
    amounts, is_counted = all_amounts[kept], standing[kept] == COUNTED
    rises, is_end = np.diff(amounts, axis=0), (kept == kept[0]) | (kept == kept[-1])
    is_sorted = bool(((rises <= 0).all(axis=0) | (rises >= 0).all(axis=0)).any())
    is_explained = is_counted | is_sorted | labels.has_ordinary_second_label  # such a row's place is no sign
    for_labels, for_standing = labels.points.sum(axis=0), _for_standing(rows, labels, standing, kept)
    is_marked = for_labels + for_standing > 0

    # Size and inexact sums count in a row that is marked already. Among free names, they alone can give a row away.
    may_hide = labels.are_free and not is_sorted and len(kept) > 8
    for_size = _for_size(amounts, is_marked | (is_end & labels.are_free & ~is_explained)) // (2 if is_sorted else 1)
    misses = _misses_as_grand_total(amounts)  # one that is out of date is near in every column, or very near in one
    is_sum = (misses < 0.06).all(axis=1) & (is_marked | may_hide)
    is_sum |= (misses < 0.015).any(axis=1) & is_end & (labels.are_free or not labels.naming)
    if may_hide:
        is_sum |= np.isin(kept, _parents(all_amounts[:, :2], 3 if SUMMARY in standing else 2)) & ~is_counted
    is_sum[exact_sums := [at for at in scattered_sums(amounts) if not is_counted[at]]] = True

    # Size, copies and means count for more at an edge of the table.
    is_copy, is_mean = _copies_and_means(np.nan_to_num(amounts), is_marked, is_counted)
    is_odd = is_marked | is_sum | (for_size > 0) | ((is_copy | is_mean) & (amounts.shape[1] > 1))
    is_at_edge = _at_an_edge(is_odd, kept, standing)
    for_numbers = np.where(is_sum, ENOUGH, np.where(is_at_edge, for_size, for_size // 2))
    for at in np.flatnonzero(is_copy | is_mean).tolist():
        repeats_a_label = labels.main[at] and labels.main[at] in labels.main[:at]
        is_telling = (is_at_edge[at] and not is_counted[at]) or for_standing[at] or repeats_a_label
        for_numbers[at] += ENOUGH if is_mean[at] and is_mean.sum() > 1 else STRONG if is_telling else WEAK
    for_place = _for_place(labels, amounts, is_at_edge, is_explained, stands_apart=for_standing > 0)

    why = dict.fromkeys(np.flatnonzero(for_standing).tolist(), "it stands apart from the data") | labels.reasons
    why |= dict.fromkeys(exact_sums, "its figures are the sums of some other rows")
    doubted = np.flatnonzero(for_labels + for_standing + for_numbers + for_place >= ENOUGH).tolist()
    return {int(kept[at]): why.get(at, "its figures look like a summary or a copy of other rows") for at in doubted}


def _for_place(labels: Labels, amounts: Floats, is_at_edge: Mask, is_explained: Mask, stands_apart: Mask) -> Ints:
    """For being at an edge. An odd label's place counts only if all the rows with that sign are so arranged."""
    points = WEAK * (is_at_edge & (stands_apart | ~labels.points.any(axis=0)))
    for sign in labels.signs:
        if _is_arranged(sign, amounts, is_at_edge & (~is_explained | sign.is_word | (sign.points > WEAK))):
            np.maximum.at(points, sign.rows, sign.if_arranged - labels.points[int(sign.is_word), sign.rows])
    many = np.searchsorted(_MANY_ROWS, len(amounts))  # among many rows, some have a few signs by chance
    return np.asarray(points - np.where(points, labels.are_free and many > 1, many))


def _for_standing(rows: Ints, labels: Labels, standing: Ints, kept: Ints) -> Ints:
    """For being outside every subtotal, or one of a few rows at an end, beyond the table's only empty row."""
    gaps = (np.flatnonzero((np.diff(rows) > 1) & (standing[1:] > DOUBTED)) + 1).tolist()
    gaps = [
        at for at in gaps if any(all(is_blank(each.cell(rows[at] - up)) for each in labels.naming) for up in (1, 2))
    ]
    blocks = np.searchsorted(gaps, np.arange(len(rows)), "right")
    sizes = np.bincount(blocks)
    is_cut_off = (blocks != sizes.argmax()) & (len(rows) - sizes.max() <= min(_LONGEST_BLOCK, len(rows) // 4))
    points = (is_cut_off & (standing != COUNTED))[kept] * np.where(labels.points[1], STRONG, WEAK * labels.are_free)
    return np.asarray(np.maximum(points, WEAK * (standing[kept] == UNGROUPED)))


def _at_an_edge(is_odd: Mask, kept: Ints, standing: Ints) -> Mask:
    """Which of `kept` are odd, with only other such rows between them and an end of the table, or a total."""
    runs = np.cumsum(np.bincount(kept[~is_odd], minlength=len(standing)))
    return np.asarray(is_odd & np.isin(runs[kept], [0, runs[-1], *runs[standing == SUMMARY]]))


def _is_arranged(sign: Sign, amounts: Floats, is_at_edge: Mask) -> bool:
    """At an edge, at even steps through the table, or each at the end of a group that it could summarise."""
    rows, count = np.array(sign.rows), len(amounts)
    if is_at_edge[rows].all() and (sign.is_word or len(rows) <= _LONGEST_BLOCK):
        return True
    if (together := int(np.count_nonzero(rows - rows[0] == np.arange(len(rows))))) == len(rows):
        return False
    steps = rows[together:] - rows[:-together]
    if steps.min() == steps.max() and len(rows) // together + 1 >= count // steps[0] and len(rows) > 2:
        return True
    groups = np.split(amounts, rows) if rows[0] == 0 else np.split(amounts[::-1], count - 1 - rows[::-1])
    if len(groups[0]) or not all(2 < len(group) < 0.8 * count for group in groups[together:]):
        return False
    pairs = [(group[0, :2], group[1:, :2]) for group in groups[together:]]
    fits = [((abs(own - rest.mean(axis=0)) < rest.std(axis=0)) | (own > rest.max(axis=0))).all() for own, rest in pairs]
    return bool(np.mean(fits) > 0.7)


def _for_size(amounts: Floats, is_judged: Mask) -> Ints:
    """Up to two points for lying outside the range of the other rows, in two of y, the predictors and y ÷ x."""
    is_usual = ~is_judged if np.count_nonzero(~is_judged) > 2 else np.ones(len(amounts), bool)
    points = []
    for cells in (*amounts.T, *(amounts[:, 0] / x for x in amounts.T[1:2])):
        usual, sizes = cells[is_usual & np.isfinite(cells)], np.log(np.abs(np.where(cells == 0, np.nan, cells)))
        known = sizes[is_usual & np.isfinite(sizes)]
        if len(known) > 2 and (span := np.ptp(known) * max(1, 8 / len(known))):
            beyond = np.maximum(sizes - known.max(), (known.min() - sizes) * (usual.min() > 0))
            is_far = (beyond > max(0.4, span / 3)) | ((cells <= 0) & (usual.min() > usual.max() / 50))
            points.append(WEAK * is_far + WEAK * (beyond > max(1.2, span)))
    return np.asarray(is_judged * (np.sort(points, axis=0)[-2:][0] if points else 0))


def _misses_as_grand_total(amounts: Floats) -> Floats:
    """By what share each cell misses the sum of the rest of its column. Infinite unless it dwarfs them."""
    shares, ranked = amounts / (np.nansum(amounts, axis=0) - amounts), np.sort(np.nan_to_num(amounts), axis=0)
    dwarfs = (amounts > np.maximum(2.2 * ranked[-2], [30 * common_step(each) for each in ranked.T])) & (len(ranked) > 5)
    return np.where(dwarfs, np.abs(shares - 1), np.inf)


def scattered_sums(amounts: Floats) -> list[int]:
    """Large rows whose y and x are exactly the sums of the same few rows, wherever those stand."""
    rows = np.flatnonzero((amounts[:, :2] > 0).all(axis=1))
    if amounts.shape[1] < 2 or not 4 < len(rows) <= _MOST_ROWS_COMBINED:
        return []
    y, x = amounts[rows, :2].T
    if len(set(np.log(y / x).round(3).tolist())) < 0.75 * len(rows):  # at a few fixed prices, y adds up if x does
        return []
    pairs, sums, limit = y + 1j * x, np.zeros(1, complex), 1.001 * y.max()  # as complex numbers, both add up at once
    for pair in (distinct := np.unique(pairs)[::-1]):
        sums = np.concatenate([sums, sums[sums.real <= limit - pair.real] + pair])
        if len(sums) > _MOST_SUMS:  # the largest rows would equal one of so many sums by chance
            sums = sums[sums.real <= (limit := np.median(sums.real))]
    found, largest = [], distinct[:_LONGEST_BLOCK, None]
    for pair in largest[(np.abs(sums - largest) < 1e-12 * np.abs(largest)).sum(axis=1) > 1, 0]:  # one is the row itself
        # How many sums would fall by chance on this step of y, and then on this step of x.
        near = sums[(0.8 * pair.real <= sums.real) & (sums.real <= 1.001 * pair.real)]
        scatter = np.std(near.imag - near.real * pair.imag / pair.real)
        if len(near) * Chance(y).grid / (0.2 * pair.real) / max(1, 2.5 * scatter / Chance(x).grid) < _UNLIKELY:
            found += rows[pairs == pair].tolist()
    return found


def _parents(amounts: Floats, fewest: int) -> list[int]:
    """Rows that each hold somewhat more than the group beside them, from end to end, as if small parts are hidden."""
    cells, count = np.nan_to_num(amounts).tolist(), len(amounts)
    for order in (range(count), range(1, count), range(count)[::-1], range(count - 1)[::-1]):  # less a grand total
        found, left, size = [order[0]], cells[order[0]], 0
        for at in order[1:]:
            if all(0 < part <= rest + whole / 20 for part, rest, whole in zip(cells[at], left, cells[found[-1]])):
                left, size = [rest - part for part, rest in zip(cells[at], left)], size + 1
            elif size < 2 or 3 * left[0] > cells[found[-1]][0]:
                break
            else:
                found, left, size = [*found, at], cells[at], 0
        else:
            is_complete = not size or (size > 1 and 3 * left[0] <= cells[found[-1]][0])
            if is_complete and len(found) >= (fewest if size else 3):
                return found
    return []


def _copies_and_means(amounts: Floats, is_marked: Mask, is_counted: Mask) -> tuple[Mask, Mask]:
    """Rows that repeat other rows' figures, as a maximum does, and rows that are the mean of those next to them."""
    count, y, steps = len(amounts), amounts[:, 0], [common_step(cells) for cells in amounts.T]
    spans = 3 * np.ptp(np.sort(amounts, axis=0)[count // 4 : -(count // 4) or None], axis=0) / steps
    is_copy, is_mean = np.zeros((2, count), bool)
    if (distinct := len(set(y.tolist()))) < 0.75 * count or spans.prod() < 2000:  # too few digits to rule out chance
        return is_copy, is_mean
    if distinct < count and spans[0] > 12 * count:
        is_copy[:] = True
        for cells in amounts.T:
            _, first, which, counts = np.unique(cells, return_index=True, return_inverse=True, return_counts=True)
            is_copy &= (counts[which] > 1) & (is_marked | ((first[which] < range(count)) & ~is_marked[first[which]]))
        is_extreme = (amounts == amounts.max(axis=0)).all(axis=1) | (amounts == amounts.min(axis=0)).all(axis=1)
        for at in np.flatnonzero(is_copy & (is_counted | ~(is_marked | is_extreme))):  # only a statistic mixes rows
            is_copy[at] = (amounts == amounts[at]).all(axis=1).sum() > 1
    slack = 0.501 * last_decimals(amounts) + 1e-9 * np.abs(amounts)
    is_mean = (np.abs(amounts - amounts.mean(axis=0)) * count / (count - 1) <= slack).all(axis=1)
    is_tried = (spans.prod() > 5000 * np.where(is_marked, 1, count)) & (len(spans) > 1)
    sums, places = np.cumsum([0 * amounts[0], *amounts, np.nan * amounts[0]], axis=0), np.arange(count)[:, None]
    for start, way in ((places + 1, 1), (places, -1)) if is_tried.any() else ():
        sizes = way * np.arange(2, _LONGEST_GROUP + 1)
        means = (sums[np.clip(start + sizes, -1, count + 1)] - sums[start]) / sizes[:, None]
        is_mean |= is_tried & (np.abs(means - amounts[:, None]) <= slack[:, None]).all(axis=2).any(axis=1)
    has_digits = np.abs(y) > 50 * steps[0]
    return is_copy & has_digits, is_mean & has_digits & ~is_counted
