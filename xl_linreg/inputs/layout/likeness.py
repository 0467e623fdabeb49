"""A row is fitted without a question only if it looks like one of its table's observations.

    Leeds       52    921.4
    York        47    860.2
    Last year  610  10250      a report's words, in another style, at the end, and far larger

No one sign is trusted, since Target is also a shop, and a last row may be the largest. A row gets points for its
labels (patterns.py), for its place and for its numbers, and three points put it in doubt. Nothing here drops a row.
"""

from collections.abc import Sequence

import numpy as np

from xl_linreg.inputs.layout.patterns import Labels, Sign
from xl_linreg.inputs.layout.rounding import common_step, last_decimals
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.values.cells import is_blank
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import quoted

_IN_DOUBT = 3
_LONGEST_BLOCK, _LONGEST_GROUP, _MANY_ROWS = 8, 12, (50, 150)
SUMMARY, DOUBTED, UNGROUPED, UNKNOWN, COUNTED = range(5)
"""How a row stands to the sheet's own totals. An ungrouped row is one of a few that no subtotal counts."""


@np.errstate(all="ignore")
def unlike_rows(amounts: Floats, rows: Ints, labels: Labels, standing: Ints) -> dict[int, str]:
    """The places among `rows` that are in doubt, each with the reason.

    `amounts` has the columns in use, y first. `labels` are of the rows that are neither summaries nor in doubt yet.
    """
    kept = np.flatnonzero(standing > DOUBTED)
    parents, amounts = _parents(amounts[:, :2]) if labels.are_free and len(rows) > 8 else [], amounts[kept]
    is_counted, has_words = standing[kept] == COUNTED, labels.points[1] > 0
    is_cut_off = _are_cut_off(rows, labels.naming, standing)[kept] & ~is_counted & (labels.are_free | has_words)
    for_standing = np.maximum(is_cut_off * (1 + has_words), standing[kept] == UNGROUPED)
    is_marked = labels.points.any(axis=0) | (for_standing > 0)
    # A row's place needs no explaining if a total counts it, a second label is ordinary, or the table is sorted.
    rises, has_x = np.diff(amounts, axis=0), amounts.shape[1] > 1
    is_sorted = bool(((rises <= 0).all(axis=0) | (rises >= 0).all(axis=0)).any())
    is_explained = is_counted | labels.is_vouched | is_sorted

    # Numbers count in a row that is marked already. Among free names, they alone can give an end row away.
    is_judged = is_marked.copy()
    is_judged[[0, -1]] |= labels.are_free & ~is_explained[[0, -1]]
    for_size = _of_size(amounts, is_judged) // (1 + is_sorted)
    for_numbers = _of_the_whole(amounts, labels, is_marked | (labels.are_free and not is_sorted and len(kept) > 8))
    if not is_sorted and (len(parents) > 2 or SUMMARY not in standing):
        for_numbers[np.isin(kept, parents) & ~is_counted] = _IN_DOUBT
    is_copy, is_mean = _echoes(np.nan_to_num(amounts), is_marked, is_counted)
    is_placed = _at_an_edge(is_marked | (for_size + for_numbers > 0) | ((is_copy | is_mean) & has_x), kept, standing)
    for_numbers = np.maximum(for_numbers, np.where(is_placed, for_size, for_size // 2))
    is_central = (np.abs(amounts - amounts.mean(axis=0)) < amounts.std(axis=0) / 4).all(axis=1)  # as an average is
    for_numbers += is_central & has_words & is_placed & (labels.are_free and has_x)
    for at in np.flatnonzero(is_copy | is_mean).tolist():
        is_loose = is_placed[at] and (not is_counted[at] or (amounts[at] == amounts[at - 1]).all())
        is_telling = is_loose or for_standing[at] > 0 or (labels.main[at] or None) in labels.main[:at]
        for_numbers[at] += 3 if is_mean[at] and is_mean.sum() > 1 else 1 + is_telling

    # A label's place counts only if all the rows with that sign are so placed.
    for_place = 1 * (is_placed & ((for_standing > 0) | ~is_marked))
    why = dict.fromkeys(np.flatnonzero(for_standing).tolist(), "it stands apart from the data")
    for column, sign in sorted(labels.signs, key=lambda each: (bool(each[0][each[1].rows[0]]), each[1].points)):
        if _is_arranged(sign, amounts, is_placed if sign.is_word or sign.points > 1 else is_placed & ~is_explained):
            np.maximum.at(for_place, sign.rows, sign.if_arranged - labels.points[int(sign.is_word), sign.rows])
        for at, text in ((at, column[at].strip()) for at in sign.rows):
            why[at] = f"it is labelled {quoted(text)}, unlike the data" if text else "it has no label, unlike the data"
    many = np.searchsorted(_MANY_ROWS, len(kept))  # among many rows, some have a few signs by chance
    for_place -= np.where(for_place, labels.are_free and many > 1, many)
    doubted = np.flatnonzero(labels.points.sum(axis=0) + for_standing + for_numbers + for_place >= _IN_DOUBT).tolist()
    return {int(kept[at]): why.get(at, "its figures look like a summary or a copy of other rows") for at in doubted}


def _are_cut_off(rows: Ints, naming: Sequence[Column], standing: Ints) -> Mask:
    """A few rows at an end, beyond an empty row, in a table that has no others."""
    gaps = (np.flatnonzero((np.diff(rows) > 1) & (standing[1:] > DOUBTED)) + 1).tolist()
    gaps = [at for at in gaps if any(all(is_blank(each.cell(rows[at] - up)) for each in naming) for up in (1, 2))]
    blocks = np.searchsorted(gaps, np.arange(len(rows)), "right")
    sizes = np.bincount(blocks)
    return np.asarray((blocks != sizes.argmax()) & (len(rows) - sizes.max() <= min(_LONGEST_BLOCK, len(rows) // 4)))


def _at_an_edge(is_odd: Mask, kept: Ints, standing: Ints) -> Mask:
    """Which of `kept` are odd, with only other such rows between them and an end of the table, or a total."""
    runs = np.cumsum(np.bincount(kept[~is_odd], minlength=len(standing)))
    return np.asarray(is_odd & np.isin(runs[kept], [0, runs[-1], *runs[standing == SUMMARY]]))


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


def _of_size(amounts: Floats, is_judged: Mask) -> Ints:
    """Up to two points for lying outside the range of the other rows, and one for a y with more decimals."""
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
    decimals = last_decimals(np.nan_to_num(amounts[:, 0]))
    is_finer = (decimals < decimals[is_usual].min()) & (np.count_nonzero(is_usual) > 4)
    return np.asarray((of_size + is_finer) * is_judged)


def _of_the_whole(amounts: Floats, labels: Labels, is_judged: Mask) -> Ints:
    """A total of rows that are not all shown is no less than the rest together, and a stale one is near to that."""
    shares, ranked = amounts / (np.nansum(amounts, axis=0) - amounts), np.sort(np.nan_to_num(amounts), axis=0)
    dwarfs = (amounts > np.maximum(2.2 * ranked[-2], [30 * common_step(each) for each in ranked.T])) & (len(ranked) > 5)
    misses = np.where(dwarfs, np.abs(shares - 1), np.inf)
    points = np.where((misses < 0.06).all(axis=1), 3, 2 * (dwarfs & (shares > 0.95)).all(axis=1)) * is_judged
    if labels.are_free or not labels.naming:  # at an end, a very near miss in one column needs no other sign
        points[[0, -1]] = np.where((misses[[0, -1]] < 0.015).any(axis=1), 3, points[[0, -1]])
    return np.asarray(points)


def _parents(amounts: Floats) -> list[int]:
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
            if len(found) > 1 + (not size) and size != 1 and (not size or 3 * left[0] <= cells[found[-1]][0]):
                return found
    return []


def _echoes(amounts: Floats, is_marked: Mask, is_counted: Mask) -> tuple[Mask, Mask]:
    """Rows that repeat other rows' figures, as a maximum does, and rows that are the mean of those next to them."""
    count, y, steps = len(amounts), amounts[:, 0], [common_step(cells) for cells in amounts.T]
    spans = 3 * np.ptp(np.sort(amounts, axis=0)[count // 4 : -(count // 4) or None], axis=0) / steps
    is_copy, is_mean = np.zeros((2, count), bool)
    if (distinct := len(set(y.tolist()))) < 0.75 * count or spans.prod() < 2000:  # too few digits to rule out chance
        return is_copy, is_mean
    if distinct < count:
        is_copy[:] = spans[0] > 12 * count
        for cells in amounts.T:
            _, first, which, counts = np.unique(cells, return_index=True, return_inverse=True, return_counts=True)
            is_copy &= (counts[which] > 1) & (is_marked | ((first[which] < range(count)) & ~is_marked[first[which]]))
    slack = 0.501 * last_decimals(amounts) + 1e-9 * np.abs(amounts)
    is_mean = (np.abs(amounts - amounts.mean(axis=0)) * count / (count - 1) <= slack).all(axis=1)
    sums, places = np.cumsum([0 * amounts[0], *amounts, np.nan * amounts[0]], axis=0), np.arange(count)[:, None]
    for start, way in ((places + 1, 1), (places, -1)) if spans.prod() > 5000 * count and len(spans) > 1 else ():
        sizes = way * np.arange(2, _LONGEST_GROUP + 1)
        means = (sums[np.clip(start + sizes, -1, count + 1)] - sums[start]) / sizes[:, None]
        is_mean |= (np.abs(means - amounts[:, None]) <= slack[:, None]).all(axis=2).any(axis=1)
    has_digits = np.abs(y) > 50 * steps[0]
    return is_copy & has_digits, is_mean & has_digits & ~is_counted
