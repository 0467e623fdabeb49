"""Which cases to compare in order to show a driver's effect, and the words for each comparison."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform, is_flag
from xl_linreg.model.arrays import Floats
from xl_linreg.model.ordering import ranking
from xl_linreg.results.case_notes import data_range
from xl_linreg.results.contrasts import Change, Contrasts, Setting
from xl_linreg.results.methods.base import LONGEST_NAME
from xl_linreg.wording import figure, short

_MOST_VALUES_LISTED = 4
_ROWS_OF_A_COMMON_VALUE = 10
_POINTS_ON_A_CURVE = 181
_SMALLEST_EFFECT = 0.005  # half a percent, or half a percentage point


class Comparison(NamedTuple):
    words: str
    """Opens a sentence, as in "For each 1 more in Hours"."""
    change: Change
    is_extreme: bool = False
    """The two cases were picked for being furthest apart, so an interval for their gap would mislead."""
    continues: bool = False
    """It is the next stretch of the same curve as the comparison before."""


class Comparisons:
    """For one driver. Variables are known by their places in the design."""

    def __init__(self, contrasts: Contrasts, driver: str) -> None:
        self.contrasts, self.model, self.driver = contrasts, contrasts.model, driver
        self.places = contrasts.places(driver)
        self.numeric = {each: at for each, (at, *_) in self.places.items() if isinstance(each, NumericTransform)}

    def all(self) -> list[Comparison]:
        """The one that says most comes first."""
        own, redundant = set(self.numeric.values()), self.model.fit.redundant
        products = [[at for at in each if at in own] for each in self.model.design.monomials]
        bent = {at for column, each in enumerate(products) if len(each) > 1 and column not in redundant for at in each}
        live = self._measurable()
        found = self._long_run(live)
        if self._cannot_move_alone(live):
            shift = self.contrasts.shift(self.driver)
            found.append(
                Comparison(f"In a period when {short(self.driver, LONGEST_NAME)} is {shift.words}", shift.at_once)
            )
            live = {each: at for each, at in live.items() if each.marks_gaps}
        curve = [
            each for each, at in live.items() if not each.uses_other_rows and (each.is_part_of_curve or at in bent)
        ]
        if len(curve) == 1 and live[curve[0]] not in bent:
            curve = []
        found += self._curve(curve, bool(bent)) if curve else []
        for predictor in self.places:
            if isinstance(predictor, CategoricalTransform):
                found += self._categories(predictor)
            elif predictor in live and predictor not in curve:
                found += self._along([predictor]) if live[predictor] in bent else [self._one_step(predictor)]
        return found

    @staticmethod
    def _cannot_move_alone(forms: dict[NumericTransform, int]) -> bool:
        """A carry-over holds its column's current and earlier values, so no other form can change while it stays."""
        amounts = [each for each in forms if not each.marks_gaps]
        return len(amounts) > 1 and any(each.uses_other_rows and each.uses_own_row for each in amounts)

    def _measurable(self) -> dict[NumericTransform, int]:
        """Its numbers, but for those that the fit dropped or that repeat its own categories, as in x + category(x)."""
        column_of = self.contrasts.column_of
        categories = {column_of[at] for each, own in self.places.items() if each not in self.numeric for at in own}
        lost = set(self.model.fit.redundant).union(*self.contrasts.tied_columns(categories).values())
        return {each: at for each, at in self.numeric.items() if column_of[at] not in lost}

    def low_and_high(self) -> list[tuple[str, Setting]]:
        """Cases that show how another driver's effect varies with this one: its quartiles, or its categories."""
        predictor = next(iter(self.places))
        if isinstance(predictor, CategoricalTransform):
            common, _ = self._common_categories(predictor)
            return [(predictor.describe(each), self.contrasts.category(predictor, each)) for each in common]
        name, values, write = self._axis(predictor)
        forms = (
            [predictor] if predictor.uses_other_rows else [each for each in self.numeric if not each.uses_other_rows]
        )
        points = _ends(values, 0.25)
        return [(f"{name} is {write(point)}", each) for point, each in zip(points, self._at(forms, points))]

    def _values(self, predictor: NumericTransform) -> Floats:
        return self.model.design.variables[:, self.numeric[predictor]]

    def _step(self, predictor: NumericTransform) -> tuple[float, str]:
        """The transform's own, or a power of ten where that would make the effect too small to read."""
        at, values, column = self.numeric[predictor], self._values(predictor), predictor.numbers_in(self.model.sample)
        step, words = predictor.typical_step(values, column)
        widest = float(np.ptp(values)) / 5
        if not predictor.is_identity or column.dates or 10 * step > widest:
            return step, words
        slope = abs(self.contrasts.effect(Change({}, {at: step})).size) / step
        while 0 < slope * step < _SMALLEST_EFFECT and 10 * step <= widest:
            step *= 10
        return step, f"For each {figure(step)} more in {short(predictor.name)}"

    def _one_step(self, predictor: NumericTransform) -> Comparison:
        at, (step, words) = self.numeric[predictor], self._step(predictor)
        return Comparison(words, Change({at: 0.0} if is_flag(self._values(predictor)) else {}, {at: step}))

    def _curve(self, forms: list[NumericTransform], has_products: bool) -> list[Comparison]:
        """A line with kinks has one slope between each two of them. Any other curve is taken in stretches."""
        line, *kinks = sorted(forms, key=lambda each: each.breakpoints)
        if has_products or self.model.scale.effects_differ_by_row or line.breakpoints or not kinks[0].breakpoints:
            return self._along(forms)
        (step, words), write = self._step(line), self._axis(line)[2]
        points = [write(kink.breakpoints[0]) for kink in kinks]
        stretches = [f"{words} up to {points[0]}"]
        stretches += [f"From {start} to {end}" for start, end in pairwise(points)] + [f"Beyond {points[-1]}"]
        places = [self.numeric[each] for each in (line, *kinks)]
        return [
            Comparison(stretch, Change({}, dict.fromkeys(places[: at + 1], step)), continues=at > 0)
            for at, stretch in enumerate(stretches)
        ]

    def _along(self, forms: list[NumericTransform]) -> list[Comparison]:
        """Over the middle 90% of the data, split at its kinks, or else where it turns, or else at the median."""
        name, values, write = self._axis(forms[0])
        low, high = _ends(values, 0.05)
        middles = sorted({point for each in forms for point in each.breakpoints})
        if middles and not low < middles[0] <= middles[-1] < high:
            low, high = _ends(values, 0.0)
        if not middles:
            grid = np.unique(np.quantile(values, np.linspace(0.05, 0.95, _POINTS_ON_A_CURVE), method="inverted_cdf"))
            rises = np.diff(self.contrasts.levels(self._at(forms, grid))) > 0
            turns = grid[1:-1][rises[1:] != rises[:-1]]
            middles = turns[:3].tolist() or [float(np.quantile(values, 0.5, method="inverted_cdf"))]
        points = np.unique([low, *middles, high])
        settings, found = self._at(forms, points), []
        for at in range(len(points) - 1):
            stretch = f"{write(points[at])} to {write(points[at + 1])}"
            words = f"From {stretch}" if at else f"As {name} goes from {stretch}"
            found.append(Comparison(words, Change.between(settings[at], settings[at + 1]), continues=at > 0))
        return found

    def _axis(self, predictor: NumericTransform) -> tuple[str, Floats, Callable[[float], str]]:
        """What a curve runs along, its values, and how to write one: the sheet's column, unless it looks back."""
        if predictor.uses_other_rows:
            return short(predictor.name), self._values(predictor), figure
        cells = self.model.sample.take(predictor.numbers_in(self.model.sample).values)
        return short(predictor.heading, LONGEST_NAME), cells, data_range(predictor, self.model)[2]

    def _at(self, forms: list[NumericTransform], points: Floats) -> list[Setting]:
        """These forms' variables at each point of their axis."""
        values = [points if each.uses_other_rows else self._applied(each, points) for each in forms]
        return [dict(zip([self.numeric[each] for each in forms], point)) for point in np.transpose(values).tolist()]

    def _applied(self, predictor: NumericTransform, cells: Floats) -> Floats:
        return predictor.apply(predictor.numbers_in(self.model.sample)._replace(values=cells, missing=None))

    def _long_run(self, measurable: dict[NumericTransform, int]) -> list[Comparison]:
        """A change that lasts, once every lag and carry-over has caught up with it. A lag of y would add to it."""
        delayed = [each for each in measurable if each.uses_other_rows and not each.marks_gaps]
        if not delayed or any(each.reads_y for each in self.model.encoding.predictors):
            return []
        shift = self.contrasts.shift(self.driver)
        change = shift.in_the_long_run
        if len(self.numeric) == 1 and (delayed[0].is_relative or math.isclose(sum(change.steps.values()), shift.size)):
            return []  # the term's own sentence gives the same figure
        return [Comparison(f"In the long run, with {short(self.driver, LONGEST_NAME)} kept {shift.words}", change)]

    def _common_categories(self, predictor: CategoricalTransform) -> tuple[list[int], str]:
        """Those that can be compared, without the rare ones, whose levels are mostly noise; and a name for them."""
        model, own = self.model, {self.contrasts.column_of[at]: at for at in self.places[predictor]}
        tied = self.contrasts.tied_columns(set(own))
        lost = {model.encoding.variables[own[column]].category for column in tied}
        comparable = [each for each in range(len(predictor.keys)) if each not in lost]
        counts = np.bincount(predictor.codes_in(model.sample))
        common = [each for each in comparable if counts[each] >= min(_ROWS_OF_A_COMMON_VALUE, counts.mean() / 4)]
        if 1 < len(common) < len(comparable):
            return common, "common values"
        return comparable, "comparable values" if lost else "values"

    def _categories(self, predictor: CategoricalTransform) -> list[Comparison]:
        common, kind = self._common_categories(predictor)
        settings = {each: self.contrasts.category(predictor, each) for each in common}
        labels = [short(label, LONGEST_NAME) for label in predictor.labels]
        found = []
        if len(common) > 2:
            levels = self.contrasts.levels(list(settings.values()))
            highest, *_, lowest = (common[at] for at in ranking(levels - levels.min()))
            words = f"Where {predictor.subject} is {labels[highest]} (the highest of {len(common)} {kind})"
            change = Change.between(settings[lowest], settings[highest])
            found.append(Comparison(f"{words} rather than {labels[lowest]} (the lowest)", change, is_extreme=True))
        if len(common) == 2 or (len(common) <= _MOST_VALUES_LISTED and len(self.model.encoding.terms) <= 3):
            for each in common[1:]:
                words = f"Where {predictor.subject} is {labels[each]} rather than {labels[common[0]]}"
                found.append(Comparison(words, Change.between(settings[common[0]], settings[each])))
        return found


def _ends(values: Floats, tail: float) -> Floats:
    """The values that cut off this share at each end or, if those are equal, the lowest and the highest."""
    ends = np.quantile(values, [tail, 1 - tail], method="inverted_cdf")
    return ends if ends[0] < ends[1] else np.array([values.min(), values.max()])
