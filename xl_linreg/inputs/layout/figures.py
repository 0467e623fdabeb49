"""A sheet's numbers, and the evidence that one row summarises some others.

Evidence is counted in powers of ten (see chance.py). Independent signs add, and one that speaks for data is negative.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.layout.chance import Chance
from xl_linreg.inputs.layout.rounding import ROUNDING, agrees, is_sum, last_decimals
from xl_linreg.inputs.reasons import Cause
from xl_linreg.model.arrays import Floats, Ints, Mask

SURE, IN_DOUBT = 2.9, 2.2

_PLAIN_LABEL, _OTHER_LABEL, _BREAK_IN_PATTERN = 3.0, 1.8, 0.8
_MORE_DECIMALS, _AMONG_THE_PARTS, _BEYOND_THE_PARTS = 0.7, -0.3, -1.0
_Y_IS_SOMETHING_ELSE = -1.0
_MOST_FOR_A_COPY, _MOST_FOR_A_MEAN = 2.0, 3.0


class Statistic(NamedTuple):
    cause: Cause
    of: Callable[[Floats], float]
    cost: float
    """The evidence that such a row must earn, since there are many places where one might turn up."""
    most: float = math.inf
    """The most that one column can earn. A maximum is a copy of another row, and data has copies too."""


SUM = Statistic(Cause.TOTAL, np.add.reduce, 0.5)
MEAN = Statistic(Cause.MEANS, lambda parts: np.add.reduce(parts) / len(parts), 1.5, _MOST_FOR_A_MEAN)
STATISTICS = (
    SUM,
    MEAN,
    Statistic(Cause.SUMMARY, len, 1.5),
    Statistic(Cause.SUMMARY, lambda parts: parts.std(ddof=len(parts) > 1), 1.5, _MOST_FOR_A_MEAN),
    *(Statistic(Cause.SUMMARY, of, 1.5, 1.2) for of in (np.max, np.min, np.median)),
)


class Summary(NamedTuple):
    row: int
    statistic: Statistic
    parts: Ints
    """The rows that it summarises."""
    evidence: float
    support: float
    """The part of the evidence that does not come from y."""
    agreeing: list[int]
    """The columns that hold the statistic."""
    is_clear: bool
    """If not, one column adds up while another is of a total's size and does not."""


class Figures:
    """The rows that hold a number. The first column is y, and the first `searched` columns are those in use."""

    def __init__(self, values: Floats, searched: int, labels: dict[int, bool], is_odd: Mask) -> None:
        """`labels` has the rows with a report's words, and whether those are plain, as Total is, or may be a name."""
        self.values, self.searched, self.labels, self.is_odd = values, searched, labels, is_odd
        self.chances = [Chance(column) for column in values.T]
        self.amounts = np.nan_to_num(values[:, :searched])
        self._decimals = last_decimals(self.amounts)

    def may_equal(self, rows: Ints | int, targets: Floats, counts: Ints | int) -> Mask:
        """A quick `agrees`, for many rows or runs at once, in each column in use."""
        cells = self.values[rows, : self.searched]
        slack = np.minimum(ROUNDING * np.abs(cells), np.sqrt(counts)[..., None] * self._decimals[rows])
        return np.asarray(np.abs(cells - targets) <= 1.001 * slack + 1e-9 * np.abs(cells) + 1e-12)

    def summary(self, row: int, statistic: Statistic, parts: Ints) -> Summary | None:
        """None unless the row holds that statistic of `parts` in some column in use."""
        block, signs = self.values[parts], [0.0] * self.values.shape[1]
        matched: list[int] = []
        is_contradicted = False
        for at, value in enumerate(self.values[row].tolist()):
            if at == self.searched and not matched:
                break
            known = block[:, at][~np.isnan(block[:, at])]
            if math.isnan(value) or not len(known):
                continue
            target = float(statistic.of(known))
            if is_sum(value, target, known) if statistic is SUM else agrees(value, target, 1 + (statistic is MEAN)):
                surprise = min(self.chances[at].surprise(row, abs(value - target)), statistic.most)
                if statistic is not SUM and value == known.min() == known.max():  # a constant is its own mean
                    surprise = 0.0
                signs[at] = min(surprise, self._most_for(at, known, block, matched))
                matched.append(at)
            elif at == 0 and statistic is not SUM:
                return None
            else:
                signs[at] = self._of_other_cell(row, at, known) + (_Y_IS_SOMETHING_ELSE if at == 0 else 0.0)
                is_contradicted |= at < self.searched and abs(value) > 2 * np.abs(known).max()
        if not matched:
            return None
        # The columns of a wide table move together, so each further one that agrees counts for less.
        ranked = sorted(signs[1:], reverse=True)
        support = sum(sign if sign < 0 else sign / max(rank, 1) for rank, sign in enumerate(ranked))
        wording = self.of_wording(row, signs[0] + support)
        is_clear = not is_contradicted or len(matched) > 1 or wording >= _PLAIN_LABEL
        support += wording
        return Summary(row, statistic, parts, signs[0] + support - statistic.cost, support, matched, is_clear)

    def _most_for(self, at: int, known: Floats, block: Floats, matched: list[int]) -> float:
        """Some agreements are no coincidence: a copy of one row, or a column in proportion to one that agrees."""
        if np.count_nonzero(np.abs(known) > ROUNDING * np.abs(known).max()) < 2:
            return _MOST_FOR_A_COPY if len(known) > 1 else 0.0
        if not matched:
            return math.inf
        own, first = np.nan_to_num(block[:, [at, matched[0]]]).T
        scatter = np.abs(own - first * (own.sum() / (first.sum() or math.inf))).sum()
        return math.log10(1 + 2 * scatter / self.chances[at].step) + 0.3

    def _of_other_cell(self, row: int, at: int, known: Floats) -> float:
        """Beside a sum, a price or a rate is a mean, perhaps a weighted one. The next date of a series is not."""
        value, chance = self.values.item(row, at), self.chances[at]
        if not known.min() <= value <= known.max():
            return _BEYOND_THE_PARTS
        if known.min() < known.max() and agrees(value, mean := MEAN.of(known)):
            return min(chance.surprise(row, abs(value - mean)), 2.0) + _AMONG_THE_PARTS
        is_finer = chance.is_rounded and abs(math.remainder(value, chance.step)) > chance.step / 100
        return _MORE_DECIMALS if is_finer else _AMONG_THE_PARTS

    def of_wording(self, row: int, of_numbers: float = 0.0) -> float:
        """A label that may be a name or a category counts for no more than the row's numbers do."""
        if row not in self.labels:
            return _BREAK_IN_PATTERN * bool(self.is_odd[row])
        return _PLAIN_LABEL if self.labels[row] else max(min(_OTHER_LABEL, of_numbers), _BREAK_IN_PATTERN)
