"""The evidence that one row summarises one run of data. evidence.py has the chances that it is made of."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.layout import evidence
from xl_linreg.inputs.layout.evidence import agrees
from xl_linreg.inputs.layout.labels import Label
from xl_linreg.inputs.reasons import Cause
from xl_linreg.model.arrays import Floats, Ints, Mask

COST = 0.5
"""Each summary row must earn this much evidence, since there are many places where one might turn up."""
_BREAK_IN_PATTERN = 0.8
_MOST_FOR_A_COPY = 2.0
_NEAR_THE_SUM_ANYWAY = -1.5
_MOST_FOR_A_STATISTIC = 3.0
_STALE_TOTAL, _STALE_TOTAL_OF_TOTALS = -0.7, -2.5
_MOST_ROWS_MISSED = 3


class Figures(NamedTuple):
    """The n rows that have a y, in the direction of the search."""

    y: Floats
    others: Floats
    """The other numeric columns, for every row of the sheet: their sums also count the rows with no y."""
    rows: Ints
    """The row of `others` for each y."""
    labels: dict[int, Label]
    breaks_pattern: Mask

    def backwards(self) -> "Figures":
        labels = {len(self.y) - 1 - at: label for at, label in self.labels.items()}
        rows = len(self.others) - 1 - self.rows[::-1]
        return Figures(self.y[::-1], self.others[::-1], rows, labels, self.breaks_pattern[::-1])


class Run(NamedTuple):
    """The data that a row may summarise."""

    y: Floats
    others: Floats
    y_beside_others: Floats
    """With 0 in the rows that have no y."""
    has_subtotals: bool
    is_repeat: bool
    """It is one row, or has been summed already. Either way a copy of the row above would pass for its total."""


def _to_eight_digits(value: float) -> float:
    """Sums are compared to nine digits, so values that differ only beyond these are ties."""
    return float(f"{value:.7e}")


class Scorer:
    """Each `as_` method gives the evidence of a row's numbers, or None if the row is no such thing."""

    def __init__(self, figures: Figures) -> None:
        self.figures, self.n = figures, len(figures.y)
        self.y: list[float] = figures.y.tolist()
        self.step = evidence.common_step(figures.y)
        self.counts = Counter(map(_to_eight_digits, self.y))
        tied_pairs = sum(count * (count - 1) for each, count in self.counts.items() if each and count > 2)
        self.chance_of_a_tie = tied_pairs / self.n**2

    def as_total(self, row: int, run: Run) -> float | None:
        value, is_labelled = self.y[row], row in self.figures.labels
        adds_up = evidence.is_sum(value, run.y)
        if not adds_up and (run.is_repeat or not self.may_be_stale(row, float(run.y.sum()))):
            return None
        signs = [evidence.of_other_column(*each, run.y_beside_others) for each in self._other_columns(row, run)]
        support = sum(sign for sign in signs if sign > 0)
        # Among zeros there may be a subtotal of 0, which the other columns' sums leave out.
        may_hide_subtotal = self.is_distinctive(value) and ((run.y[1:] == 0) & (run.y[:-1] == 0)).any()
        against = 0.0 if may_hide_subtotal else min([0.0, *signs])
        if run.is_repeat:
            return against
        if not value:  # y says nothing, so other totals must carry this one
            return min(support, COST) + against
        if evidence.is_series(self.y, row):  # y would add up in any case
            return max(support + against, 0.0) if is_labelled or support > 2 * COST else None
        if not adds_up:
            return self._as_stale_total(row, run)
        if np.count_nonzero(run.y) == 1:  # 0, 71.5, 0 and then 71.5
            of_y = min(math.log10(abs(value) / self.step), _MOST_FOR_A_COPY) if self.is_distinctive(value) else 0.0
        else:
            of_y = evidence.of_sum(value, run.y) + (0.0 if run.has_subtotals else evidence.of_size(value, run.y))
        if evidence.roughly_doubles(self.y, row):
            of_y += _NEAR_THE_SUM_ANYWAY
        return min(max(of_y, 0.0), self._rarity(value, run)) + support + against

    def is_distinctive(self, value: float) -> bool:
        """Unlike a small count, it is unlikely to come twice by chance."""
        return abs(value) > 10 * self.step

    def may_be_stale(self, row: int, total: float) -> bool:
        """y may have been edited or filtered since it was summed, or the sum may have missed some rows."""
        return (row in self.figures.labels or row == self.n - 1) and total != 0 and self.y[row] / total > 0.5

    def as_statistic(self, row: int, run: Run, unused: dict[str, float]) -> tuple[Cause, float] | None:
        """Takes the statistic that the row holds out of `unused`."""
        roundings = {"mean": 2}  # its own, and that of the values
        name = next((name for name, each in unused.items() if agrees(self.y[row], each, roundings.get(name, 1))), None)
        if name is None:
            return None
        del unused[name]
        strength = evidence.of_mean(self.y[row], run.y) if name in ("mean", "deviation") else 0.0
        if name != "mean" and len(np.unique(run.y)) == len(run.y) > 4:  # where no two rows tie, a tie is telling
            strength += 0.7
        signs = [0.0]
        for value, column in self._other_columns(row, run):
            if not math.isnan(value) and len(parts := column[~np.isnan(column)]) > 1:
                signs.append(0.6 if agrees(value, evidence.statistics_of(parts)[name]) else -0.3)
        kind = Cause.MEANS if name == "mean" else Cause.SUMMARY
        return kind, min(strength, _MOST_FOR_A_STATISTIC) + max(signs) + min(signs)

    def of_wording(self, row: int, kind: Cause) -> float:
        """A label that many rows share may be a category, so it earns nothing until all of them have been seen."""
        label = self.figures.labels.get(row)
        if label and (strength := evidence.of_label(label, kind)):
            return COST if label.may_be_category else strength
        return _BREAK_IN_PATTERN if self.figures.breaks_pattern[row] else 0.0

    def _other_columns(self, row: int, run: Run) -> Iterator[tuple[float, Floats]]:
        return zip(self.figures.others[self.figures.rows[row]].tolist(), run.others.T)

    def _rarity(self, value: float, run: Run) -> float:
        """A sum is no rarer than the column shows: in 1, 2, 3, 6, 1, 2, 3, 6, ... a 6 is one row in four."""
        copies = self.counts[_to_eight_digits(value)] - 1
        chance = copies / self.n if copies > 1 else 0.0
        if abs(value) <= np.abs(run.y).max():  # a running sum of profits and losses passes many values
            chance = max(chance, self.chance_of_a_tie * math.sqrt(len(run.y)))
        return -math.log10(min(chance, 1.0)) if chance else math.inf

    def _as_stale_total(self, row: int, run: Run) -> float | None:
        """y does not add up, but another column does, or y does without the run's last rows."""
        value = self.y[row]
        if len(run.y) < 3 or abs(value) <= np.abs(run.y).max():
            return None
        size = evidence.of_size(value, run.y)
        proofs = [
            evidence.of_sum(other, parts) + min(size, evidence.of_size(other, parts))
            for other, column in self._other_columns(row, run)
            if other and len(parts := column[~np.isnan(column)]) > 2 and evidence.is_sum(other, parts)
        ]
        # Rows that were typed just above a total are often missing from its SUM.
        most_missed = 0 if run.has_subtotals else min(_MOST_ROWS_MISSED, len(run.y) - 4)
        for missed in range(1, most_missed + 1):
            parts = run.y[:-missed]
            if agrees(value, float(parts.sum())):
                is_summary = any(agrees(float(run.y[-1]), each) for each in evidence.statistics_of(parts).values())
                proofs += [] if is_summary else [evidence.of_sum(value, parts) + size]
        if not proofs:
            return None
        return max(proofs) + 0.5 * (len(proofs) - 1) + (_STALE_TOTAL_OF_TOTALS if run.has_subtotals else _STALE_TOTAL)
