"""The linear predictor η of new cases, with what its errors depend on.

Most models take each case alone. With a lag or a carry-over the cases are the periods after the data, and with a lag of
y each rests on the predictions before it, so that errors pass from one period to the next.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.new_cases import NewCases, rows_of
from xl_linreg.inputs.terms.lags import Lag
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.inference import autoregression
from xl_linreg.problem import Model
from xl_linreg.results.estimate import Estimate, gradients_of
from xl_linreg.search.beyond_the_data import added_variance

MOST_PERIODS_AHEAD = 10_000
_LONGEST_LAG_OF_AN_OUTCOME = 12


class Predicted:
    """Cases whose errors are independent, but for the coefficients that they share. Each array follows new_x."""

    def __init__(self, model: Model, variables: Floats, wanted: Mask) -> None:
        self.model, self.fit = model, model.fit
        self.complete: Mask = ~np.isnan(variables).any(axis=1) & wanted
        """The cases that have every value."""
        self.variables = variables
        """Cases × variables. An incomplete case holds a row of the data, so that no NaN reaches the solver."""
        variables[~self.complete] = model.design.variables[0]
        self.known: Mask = self.complete & self.fit.determines(variables)
        eta = self.fit.predict(variables)
        self.eta: Floats = np.where(self.known, np.where(np.isnan(eta), np.inf, eta), np.nan)

    @property
    def values(self) -> Floats:
        """In y's units."""
        return self.model.within_limits(self.model.in_y_units(self.eta))

    @cached_property
    def coordinates(self) -> Floats:
        """k × cases: the gradients, were each case's variables all known."""
        return gradients_of(self.model, self.variables)

    @cached_property
    def gradients(self) -> Floats:
        """k × cases: how each η moves with the fit's components."""
        return self.coordinates

    @property
    def scatter(self) -> Floats:
        """The variance of each case about its η, in multiples of one row's."""
        return np.ones(len(self.eta))

    def scatter_of_sum(self, amounts: Floats) -> float:
        """The same for Σ amountᵢ × caseᵢ."""
        return float(amounts @ amounts)

    def variance_of_count(self, chances: Floats) -> float:
        """For a y of two values: of the number of events, were the coefficients known."""
        return float(chances @ (1 - chances))

    @property
    def estimate(self) -> Estimate:
        """Of each η."""
        return Estimate(self.eta, self.gradients)

    @property
    def noise(self) -> Floats:
        """Of one new row at each η: on η's scale if the family is additive, and else in y's units."""
        model = self.model
        spread = self.fit.standard_error if model.family.is_additive else np.sqrt(model.noise_variance(self.eta))
        return spread * np.ones(len(self.eta)) / (1.0 if np.isnan(spread).all() else math.sqrt(new_weight(model)))

    def bounds(self) -> Floats:
        """2 × cases, in y's units: the interval that the options ask for. One 0 or 1 has one only for its chance."""
        model, estimate = self.model, self.estimate
        if model.band:
            of_fit = self.gradients[: self.fit.rank].T  # the errors held back already include those of any search
            widening = np.sqrt(self.scatter / new_weight(model) + np.vecdot(of_fit, of_fit))
            return np.maximum(model.band.edges(self.values, model.options.level, widening), model.floor)
        is_outcome = model.options.interval != "mean" and not model.has_two_values
        noise = self.noise * np.sqrt(self.scatter) if is_outcome else 0.0
        if is_outcome and not model.family.is_additive:
            return np.array(estimate.in_y_units(model).bounds(model, noise))
        return np.maximum(model.in_y_units(np.array(estimate.bounds(model, noise))), model.floor)


class _ByChosenModel(Predicted):
    """Under `model=auto`, cases after the data's last date, or of a new category, share a further error."""

    def __init__(self, model: Model, variables: Floats, cases: NewCases) -> None:
        super().__init__(model, variables, ~cases.blank)
        self._columns = cases.columns

    @cached_property
    def scatter(self) -> Floats:
        return np.ones(len(self.eta)) + added_variance(self.model, self._columns)

    def scatter_of_sum(self, amounts: Floats) -> float:
        return float(amounts @ amounts + (amounts @ np.sqrt(self.scatter - 1)) ** 2)


class _BuiltOnPredictions(Predicted):
    """Each lag of y that reaches beyond the data takes the earlier prediction (Hamilton, 1994, section 4.2)."""

    def __init__(self, model: Model, variables: Floats, order: Ints, lags: dict[int, Lag]) -> None:
        self.order, self.lags = order, lags
        self.periods_back = [lag.delay for lag in lags.values()]
        path = np.full(len(order), np.nan)
        stride = min(self.periods_back)  # so many periods need nothing from each other
        for start in range(0, len(order), stride):
            periods = np.arange(start, min(start + stride, len(order)))
            for at, lag in lags.items():
                fed = periods[periods >= lag.delay]
                variables[order[fed], at] = lag.finished(model.in_y_units(path[fed - lag.delay]))
            path[periods] = Predicted(model, variables[order[periods]], np.ones(len(periods), bool)).eta
        super().__init__(model, variables, np.isin(np.arange(len(variables)), order))

    @cached_property
    def _slopes(self) -> Floats:
        """Periods × lags: ∂ηₜ/∂ηₜ₋ₗ. It is the lag's coefficient, unless the lag is in a power or a product."""
        model, variables, path = self.model, self.variables[self.order], self.eta[self.order]
        nudge = 1e-5 * (float(np.ptp(self.fit.y)) or 1.0)
        slopes = np.zeros((len(path), len(self.lags)))
        for column, (at, lag) in enumerate(self.lags.items()):
            sides = []
            for change in (nudge, -nudge):
                moved = variables[lag.delay :].copy()
                moved[:, at] = lag.finished(model.in_y_units(path[: -lag.delay] + change))
                sides.append(self.fit.predict(np.where(np.isfinite(moved), moved, variables[lag.delay :])))
            slopes[lag.delay :, column] = (sides[0] - sides[1]) / (2 * nudge)
        return slopes

    @cached_property
    def gradients(self) -> Floats:
        gradients = self.coordinates.copy()
        gradients[:, self.order] = autoregression.carried_forward(
            self.coordinates[:, self.order].T, self._slopes, self.periods_back
        ).T
        return gradients

    @cached_property
    def scatter(self) -> Floats:
        scatter = np.ones(len(self.eta))
        scatter[self.order] = autoregression.error_variances(self._slopes, self.periods_back)
        return scatter

    def scatter_of_sum(self, amounts: Floats) -> float:
        reach = autoregression.carried_back(amounts[self.order], self._slopes, self.periods_back)
        return float(reach @ reach)


class _BuiltOnOutcomes(Predicted):
    """A lag of a y of two values is 0 or 1, never a chance. So each chance is averaged over the possible outcomes."""

    def __init__(self, model: Model, variables: Floats, order: Ints, lags: dict[int, Lag]) -> None:
        memory = max(lag.delay for lag in lags.values())
        if memory > _LONGEST_LAG_OF_AN_OUTCOME or len(order) << memory > 100 * MOST_PERIODS_AHEAD:
            raise InputError(
                "There are too many possible runs of outcomes to average over with so long a lag of y.",
                f"Use a lag of {_LONGEST_LAG_OF_AN_OUTCOME} or less, or predict fewer periods ahead.",
                NUM,
            )
        states = np.arange(2**memory)
        chain = autoregression.OutcomeChain(memory, len(gradients_of(model, model.design.variables[:1])))
        eta, known = np.full(len(variables), np.nan), np.zeros(len(variables), bool)
        self.gradients = np.zeros((chain.width, len(variables)))
        for period, case in enumerate(order.tolist()):
            possible = np.tile(variables[case], (len(states), 1))
            for at, lag in lags.items():
                if period >= lag.delay:
                    possible[:, at] = lag.finished((states >> (lag.delay - 1) & 1).astype(float))
            variables[case] = possible[0]
            each = Predicted(model, possible, np.ones(len(states), bool))
            chance, gradient = chain.advance(model.in_y_units(each.eta), each.coordinates.T)
            known[case] = not np.isnan(chance)
            if known[case]:
                eta[case] = np.log(chance) - np.log1p(-chance)
                self.gradients[:, case] = gradient / (chance * (1 - chance) or 1.0)
        super().__init__(model, variables, known)
        self.eta, self.known, self._count_variance = eta, known, chain.count_variance

    def variance_of_count(self, chances: Floats) -> float:
        return self._count_variance


def predict_cases(model: Model, cases: NewCases) -> Predicted:
    encoding, count = model.encoding, len(cases.blank)
    if cases.order is None:
        variables = encoding.encode(cases.columns, count)
        is_tested = model.choice is not None and model.choice.held_back is not None and not model.family.is_chance
        return _ByChosenModel(model, variables, cases) if is_tested else Predicted(model, variables, ~cases.blank)
    order = cases.order
    variables = np.full((count, len(encoding.variables)), np.nan)
    variables[order] = encoding.encode(rows_of(cases.columns, order), len(order))
    lags = {at: lag for at, lag in model.encoding.lags_of_y.items() if lag.delay < len(order)}
    if not lags:
        return Predicted(model, variables, ~cases.blank)
    _refuse_to_go_so_far(model, len(order), list(lags.values()))
    return (_BuiltOnOutcomes if model.has_two_values else _BuiltOnPredictions)(model, variables, order, lags)


def new_weight(model: Model) -> float:
    weights, given = model.fit.weights, model.options.new_weight
    if weights is not None and given is None and (weights != 1).any():  # weights of 0 and 1 only filter
        raise InputError(
            "With weights, a prediction interval depends on the weight of the new row.",
            'Add it to the options, as in "new weight=1", or use interval=mean.',
        )
    return 1.0 if weights is None or given is None else given


def _refuse_to_go_so_far(model: Model, periods: int, lags: Sequence[Lag]) -> None:
    if not model.estimator.loss.predicts_centre:
        nearest = min(lag.delay for lag in lags)
        raise InputError(
            f"With a lag of y, method={model.estimator.name} cannot look more than {nearest} ahead: a quantile that "
            "is built on earlier quantiles is no longer that quantile.",
            "Give fewer new cases, or use least squares with interval=prediction.",
        )
    if periods > MOST_PERIODS_AHEAD or max(lag.delay for lag in lags) > MOST_PERIODS_AHEAD // 5:
        raise InputError(
            f"With a lag of y, the limit is {MOST_PERIODS_AHEAD:,} new cases, and {MOST_PERIODS_AHEAD // 5:,} for a "
            "lag that they reach.",
            "Predict fewer periods ahead.",
            NUM,
        )
