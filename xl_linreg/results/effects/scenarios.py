"""What the model predicts for some cases when one driver is changed, and the others are left as they are."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.terms.transform import Predictor
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.problem import Model
from xl_linreg.results.effects.feedback import Feedback
from xl_linreg.results.estimate import Estimate, predict

Setting = Mapping[int, Floats | float]
"""Values for some of the design's variables, by their places: one for all cases, or one for each."""
AS_THEY_ARE: Setting = MappingProxyType({})

_MOST_CELLS = 500_000
_LEAST_ROWS = 2_000


class Cases(NamedTuple):
    variables: Floats
    shares: Floats
    """Each one's share in an average."""
    rows: Ints | slice
    """Which of the rows in use they are."""

    def given(self, setting: Setting) -> Floats:
        """A single case is repeated for each of a setting's values."""
        count = max([len(self.variables), *map(np.size, setting.values())])
        variables = np.broadcast_to(self.variables, (count, self.variables.shape[1])).copy(order="F")
        for at, values in setting.items():
            variables[:, at] = values
        return variables


class Scenario(NamedTuple):
    """One value of a driver, encoded. An `Axis` makes it."""

    setting: Setting
    lasts: bool = True
    """It holds for good, so that it also acts through any lags of y."""
    echo: Estimate | None = None
    """For a season, which never holds for good: what the seasons before it add through those lags."""


class Scenarios:
    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def all_rows(self) -> Cases:
        return Cases(self.model.design.variables, self.model.data.shares, slice(None))

    @cached_property
    def some_rows(self) -> Cases:
        """All of the data, or a seeded random part of a large table."""
        data = self.model.data
        most = max(_LEAST_ROWS, _MOST_CELLS // len(data.design.monomials))
        if len(data.y) <= most:
            return self.all_rows
        rows = np.sort(np.random.RandomState(0).randint(len(data.y), size=most))
        return Cases(data.design.variables[rows], data.rows(rows).shares, rows)

    @cached_property
    def typical(self) -> Cases:
        """One case, with each variable at its mean."""
        return Cases((self.all_rows.shares @ self.all_rows.variables)[None], np.ones(1), slice(0))

    @cached_property
    def feedback(self) -> Feedback | None:
        """None too where a change never settles."""
        feedback = Feedback.of(self.model)
        return feedback if feedback and feedback.settles else None

    @cached_property
    def holds_earlier_y(self) -> bool:
        """y has a lag through which no lasting effect can be worked out, so each effect is its first period's."""
        return bool(self.model.encoding.lags_of_y) and not self.feedback

    def eta(self, cases: Cases, scenario: Scenario, held: Setting = AS_THEY_ARE) -> Estimate:
        """The linear predictor of each case. `held` sets other drivers."""
        at_once = predict(self.model, cases.given({**held, **scenario.setting}))
        if scenario.echo is not None:
            return at_once + scenario.echo
        if not (self.feedback and scenario.lasts):
            return at_once
        before = predict(self.model, cases.given(held))
        return before + (at_once - before) * self.feedback.gain

    def average(self, cases: Cases, scenario: Scenario, held: Setting = AS_THEY_ARE) -> Estimate:
        """The average prediction, in y's units."""
        return self.eta(cases, scenario, held).in_y_units(self.model).sum(cases.shares)

    def levels(self, setting: Setting) -> Floats:
        """The typical case's linear predictor at each of a setting's values, for where only their order matters.

        A chance whose driver is crossed with another may go the other way on average, so it is averaged over rows.
        """
        model, typical, own = self.model, self.typical.given(setting), set(setting)
        is_crossed = any(own & set(each) and set(each) - own for each in model.design.monomials)
        if not (is_crossed and model.scale.effects_differ_by_row):
            return model.fit.predict(typical)
        rows = self.some_rows
        changed = (rows.given({at: case[at] for at in own}) for case in typical)
        return np.array([rows.shares @ model.in_y_units(model.fit.predict(each)) for each in changed])

    @cached_property
    def rounding(self) -> float:
        """A change in the linear predictor below this is 0 on paper, as in a balanced experiment."""
        fit = self.model.fit
        return 1e-13 * min(float(np.ptp(fit.y)), fit.size_of_eta) + 1e-15 * fit.size_of_eta

    @cached_property
    def column_of(self) -> dict[int, int]:
        """Each variable's own column of the design."""
        return {each[0]: column for column, each in enumerate(self.model.design.monomials) if len(each) == 1}

    @cached_property
    def places(self) -> dict[str, dict[Predictor, list[int]]]:
        """Each driver's predictors, each with its variables."""
        places: dict[str, dict[Predictor, list[int]]] = {}
        for at, (predictor, _) in enumerate(self.model.encoding.variables):
            if not predictor.is_nuisance:
                places.setdefault(predictor.driver, {}).setdefault(predictor, []).append(at)
        return places

    def columns(self, places: Iterable[int]) -> set[int]:
        """Of these variables. An exposure has none."""
        return {self.column_of[at] for at in places if at in self.column_of}

    def ties(self, columns: set[int]) -> dict[int, set[int]]:
        """The exact combinations of some of these columns with others, each under the column that the fit dropped."""
        monomials, redundant = self.model.design.monomials, self.model.fit.redundant
        ties = {at: {each for each in (at, *members) if monomials[each]} for at, members in redundant.items()}
        return {dropped: tie for dropped, tie in ties.items() if tie & columns and tie - columns}
