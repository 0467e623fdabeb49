"""The size of an effect: the difference between the predictions for two cases that differ in one driver alone."""

import math
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.terms.transform import NumericTransform, Predictor, is_flag
from xl_linreg.model.arrays import Floats, mean
from xl_linreg.model.design import Data
from xl_linreg.problem import Model
from xl_linreg.wording import figure

Setting = Mapping[int, float]
"""Values for some of the design's variables, by their places."""
AS_THEY_ARE: Setting = MappingProxyType({})

_MOST_CELLS = 500_000
_LEAST_ROWS = 2_000


class Change(NamedTuple):
    """Variables are set to `start`, and then `steps` are added to them."""

    start: Setting
    steps: Setting

    @classmethod
    def between(cls, start: Setting, end: Setting) -> "Change":
        return cls(start, {at: end[at] - value for at, value in start.items()})


class Shift(NamedTuple):
    """A column that has long been at its usual level moves to a new one, and all of its terms follow."""

    words: str
    """The new level, as in "1 above its average"."""
    size: float
    """In the column's own units."""
    at_once: Change
    in_the_long_run: Change
    """Once every lag and carry-over has caught up."""


class Effect(NamedTuple):
    """In the units that `Scale.effect` puts into words. The bounds are NaN where there is no interval."""

    size: float
    lower: float = math.nan
    upper: float = math.nan

    @property
    def could_be_zero(self) -> bool:
        return self.lower < 0 < self.upper


class Contrasts:
    """Other variables are at their means or, where the scale makes an effect differ by row, as each row has them."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def some_rows(self) -> Data:
        """All of the data, or a seeded random part of a large table."""
        data = self.model.data
        most = max(_LEAST_ROWS, _MOST_CELLS // len(data.design.monomials))
        if len(data.y) <= most:
            return data
        return data.rows(np.sort(np.random.RandomState(0).randint(len(data.y), size=most)))

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.model.data.shares @ self.model.design.variables)

    @cached_property
    def in_products(self) -> set[int]:
        return {at for monomial in self.model.design.monomials if len(monomial) > 1 for at in monomial}

    @cached_property
    def column_of(self) -> dict[int, int]:
        """Each variable's own column of the design."""
        return {each[0]: column for column, each in enumerate(self.model.design.monomials) if len(each) == 1}

    def places(self, driver: str) -> dict[Predictor, list[int]]:
        """The driver's predictors, each with its variables."""
        return self._places[driver]

    @cached_property
    def _places(self) -> dict[str, dict[Predictor, list[int]]]:
        places: dict[str, dict[Predictor, list[int]]] = {}
        for at, (predictor, _) in enumerate(self.model.encoding.variables):
            places.setdefault(predictor.driver, {}).setdefault(predictor, []).append(at)
        return places

    def category(self, predictor: Predictor, category: int) -> Setting:
        variables = self.model.encoding.variables
        return {at: float(variables[at].category == category) for at in self.places(predictor.driver)[predictor]}

    def tied_columns(self, own: set[int]) -> dict[int, set[int]]:
        """Each of these columns that is in an exact combination with other columns, and those others."""
        design, tied = self.model.design, dict[int, set[int]]()
        for column, members in self.model.fit.redundant.items():
            tie = {each for each in (column, *members) if design.monomials[each]}
            if others := tie - own:
                for each in tie & own:
                    tied.setdefault(each, set()).update(others)
        return tied

    def cells_over_time(self, driver: str) -> tuple[NumericTransform, Floats]:
        """For a driver with a lag or a carry-over: the first of those, and its column's known values."""
        sample = self.model.sample
        first = next(each for each in self._amounts(driver) if each.uses_other_rows)
        column = first.numbers_in(sample)
        cells = sample.take(column.values)
        known = cells if column.missing is None else cells[~sample.take(column.missing)]
        return first, known if len(known) else column.values[~np.isnan(column.values)]

    def after_long_at(self, driver: str, earlier: float, now: float) -> Setting:
        """The driver's variables when its column is at `now`, having always been at `earlier`."""
        setting = {}
        for predictor, at in self._amounts(driver).items():
            cell = predictor.numbers_in(self.model.sample)._replace(values=np.array([now]), missing=None)
            setting[at] = float(predictor.after_long_at(earlier).apply_to_each(cell)[0])
        return setting

    def _amounts(self, driver: str) -> dict[NumericTransform, int]:
        places = self.places(driver).items()
        return {each: own[0] for each, own in places if isinstance(each, NumericTransform) and not each.marks_gaps}

    def shift(self, driver: str) -> Shift:
        first, cells = self.cells_over_time(driver)
        start, size = mean(cells), NumericTransform.typical_step(first, cells, first.numbers_in(self.model.sample))[0]
        words = f"{figure(size)} above its average"
        has_value_at_zero = np.isfinite([*self.after_long_at(driver, 0.0, 0.0).values()]).all()
        if is_flag(cells) and has_value_at_zero:
            start, size, words = 0.0, 1.0, "at 1 rather than 0"
        elif first.is_relative or is_flag(cells):
            size, words = start / 100, "1% above its average"
        before, end = self.after_long_at(driver, start, start), start + size
        at_once, settled = (Change.between(before, self.after_long_at(driver, each, end)) for each in (start, end))
        return Shift(words, size, at_once, settled)

    def levels(self, settings: list[Setting]) -> Floats:
        """The linear predictor under each setting, with every other variable at its mean."""
        cases = np.tile(self.means, (len(settings), 1))
        for case, setting in zip(cases, settings):
            case[list(setting)] = list(setting.values())
        return self.model.fit.predict(cases)

    def effect(self, change: Change, held: Setting = AS_THEY_ARE) -> Effect:
        """Σ sᵢ (g(ηᵢ′) − g(ηᵢ)) over the cases with shares s, where g is `Scale.compared`.

        The interval is by the delta method, whose gradient is Σ sᵢ (g′(ηᵢ′) cᵢ′ − g′(ηᵢ) cᵢ) for coordinates c.
        """
        model, scale, fit = self.model, self.model.scale, self.model.fit
        moved = [at for at, step in change.steps.items() if step]
        if not scale.effects_differ_by_row and len(moved) == 1 and moved[0] not in self.in_products:
            return self._multiple_of_coefficient(self.column_of[moved[0]], change.steps[moved[0]])
        before, shares = self.means[None].copy(), np.ones(1)
        if scale.effects_differ_by_row:
            before, shares = self.some_rows.design.variables.copy(), self.some_rows.shares
        for at, value in {**held, **change.start}.items():
            before[:, at] = value
        after = before.copy()
        after[:, list(change.steps)] += list(change.steps.values())
        (start, start_slopes), (end, end_slopes) = (scale.compared(fit.predict(cases)) for cases in (before, after))
        size = float(shares @ (end - start))
        size = size if abs(size) > self.rounding else 0.0
        if model.why_untested():
            return Effect(size)
        gradient = fit.coordinates_of(after) @ (shares * end_slopes)
        gradient -= fit.coordinates_of(before) @ (shares * start_slopes)
        covariance = model.covariance
        margin = covariance.standard_errors_of(gradient[None])[0] * covariance.critical_value(model.options.level)
        return Effect(size, size - float(margin), size + float(margin))

    @cached_property
    def _coefficients(self) -> Floats:
        """Columns × 3: each coefficient and its bounds."""
        found = self.model.estimates()
        return np.column_stack([found.coefficients, found.lower, found.upper])

    def _multiple_of_coefficient(self, column: int, step: float) -> Effect:
        """This keeps the digits that a difference of two large predictions would lose."""
        size, *bounds = (self._coefficients[column] * step).tolist()
        rounding = self.rounding * abs(step)
        return Effect(size if abs(size) * np.ptp(self.model.design.column(column)) > rounding else 0.0, *sorted(bounds))

    @cached_property
    def rounding(self) -> float:
        """A change in the linear predictor below this is 0 on paper, as in a balanced experiment."""
        return 1e-13 * float(np.ptp(self.model.data.y))
