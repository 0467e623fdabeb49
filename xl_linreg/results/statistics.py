"""LINSTAT and RSQUARED: single values by name."""

import math
from collections.abc import Callable, Iterable
from functools import cache, cached_property

import numpy as np

from xl_linreg.errors import NA, CellError, InputError
from xl_linreg.inputs.options import unbracketed
from xl_linreg.inputs.ranges import as_rows
from xl_linreg.inputs.values.cells import is_blank, label
from xl_linreg.model.arrays import Floats, mean, ratio, root_mean_square, square
from xl_linreg.model.families import LOG, LOGIT, Link
from xl_linreg.model.inference import diagnostics, influence
from xl_linreg.model.inference.covariance import Estimates
from xl_linreg.problem import Model
from xl_linreg.results import found_numbers
from xl_linreg.results.drivers import columns_by_driver, driver_shares, driver_test
from xl_linreg.results.effects.averages import AverageEffect, elasticity, named_effect
from xl_linreg.results.equations import equation, formula, read_inputs
from xl_linreg.results.methods.auto import describe_choice
from xl_linreg.results.table import Grid
from xl_linreg.wording import listing, match_key, nearest, quoted, short, term_key


def r_squared(model: Model) -> float:
    model.refuse_constant_y()
    return model.fit.r_squared


class _Lookup:
    """Works out what several statistics share once, and only if one of them is asked for."""

    def __init__(self, model: Model) -> None:
        self.model, self.fit, self.names = model, model.fit, model.encoding.names
        self.is_line = model.family.is_additive
        self.drivers = columns_by_driver(model.encoding)

    @cached_property
    def estimates(self) -> Estimates:
        return self.model.estimates()

    @cached_property
    def variance_inflation(self) -> Floats:
        return influence.variance_inflation(self.fit)

    def intercept(self) -> float:
        return float(self.fit.coefficients[0]) if self.fit.design.intercept else self.model.fixed_intercept or 0.0

    def slope(self) -> float:
        first = int(self.fit.design.intercept)
        if len(self.names) != first + 1:
            terms = f"the terms are {listing(self.names[first:], 3)}" if self.names[first:] else "it has none"
            problem = f"slope needs a model with one term, but {terms}."
            raise InputError(problem, "Name the term, as in coefficient:Hours.")
        return float(self.fit.coefficients[first])

    def multiple_r(self) -> float:
        """It is the correlation of y with its fit only where the sums of squares add up."""
        return math.nan if math.isnan(self.fit.explained_norm) else math.sqrt(self.fit.r_squared)

    def durbin_watson(self) -> float:
        return diagnostics.durbin_watson(self.fit, self.model.time_order) if self.is_line else math.nan

    def standardized(self, column: int) -> float:
        return influence.standardized_coefficient(self.fit, column) if self.is_line else math.nan

    def ratio(self, column: int, link: Link) -> float:
        """Of odds or of rates, whichever this link makes it."""
        return float(np.exp(self.fit.coefficients[column])) if self.model.family.link is link else math.nan

    def driver(self, name: str) -> str:
        names = list(self.drivers)
        if (at := _find(name, names)) is None:
            fix = nearest(name, names) if names else "List it in terms=."
            raise InputError(f"The model has no driver {quoted(name)}.", fix)
        return names[at]

    def column(self, term: str) -> int:
        if (at := _find(term, self.names)) is not None:
            return at
        problem, hint = f"The model has no term {quoted(term)}.", ""
        category = match_key(term.partition(":")[0])
        if values := [name for name in self.names if ": " in name and match_key(name.partition(":")[0]) == category]:
            problem += " Each value of a category is compared with the baseline, which has no term of its own."
            raise InputError(problem, nearest("", values, problem))
        if not any(self.model.sample.sheet.block.headings):
            hint = " To use your own names, include the heading row, as in Jobs[#All]."
        raise InputError(problem, nearest(term, self.names, problem + hint) + hint)

    def value(self, name: str) -> float | str:
        value = self._calculate(name)
        if isinstance(value, float) and math.isnan(value):
            problem = f"{quoted(name)} is not defined for this fit by {self.model.estimator.name}."
            raise InputError(problem, "Ask for another statistic, or see LINFIT's notes.", NA)
        return value

    def effect(self, term: str) -> AverageEffect:
        """Of a driver, or of one of its values as in "Zone: B". The heading, or the value, may itself hold a colon."""
        splits = [(term[:at], unbracketed(term[at + 1 :])) for at, letter in enumerate(term) if letter == ":"]
        known = [each for each in [(term, None), *splits] if _find(each[0], self.drivers) is not None]
        driver, value = (known or splits or [(term, None)])[0]
        return named_effect(self.model, self.driver(driver), value)

    def _calculate(self, name: str) -> float | str:
        kind, colon, term = name.partition(":")
        key = _statistic_key(kind)
        if key in _DEPEND_ON_THE_EVENT:
            self.model.require_event()
        if colon and key in found_numbers.STATISTICS:
            return found_numbers.term_number(self.model, key, unbracketed(term))
        is_only_a_driver = _find(term, self.drivers) is not None and _find(term, self.names) is None
        if colon and key in PER_DRIVER and (key not in _PER_TERM or is_only_a_driver):
            return PER_DRIVER[key](self, term)
        if colon and key in _PER_TERM:
            if self.model.fixed_intercept is not None and match_key(term) == "intercept":
                return self.intercept() if key == "coefficient" else math.nan
            return float(_PER_TERM[key](self, self.column(term)))
        if not colon and key in _WHOLE_MODEL:
            value = _WHOLE_MODEL[key](self)
            return value if isinstance(value, str) else float(value)
        if key in _PER_TERM:
            raise InputError(f"The statistic {kind} needs a term.", f"Write it as {kind}:{short(self.names[-1])}.")
        if key in PER_DRIVER:
            example = short(next(iter(self.drivers), "Hours"))
            raise InputError(f"The statistic {kind} needs a driver.", f"Write it as {kind}:{example}.")
        choices = [f"{each}:{term.strip()}" for each in (*PER_TERM, *PER_DRIVER)] if colon else WHOLE_MODEL
        problem = f"There is no statistic {quoted(name)}."
        raise InputError(problem, nearest(name, choices, problem))


def _find(wanted: str, names: Iterable[str]) -> int | None:
    for spelled in (match_key, term_key):
        keys = [spelled(name) for name in names]
        for key in (spelled(wanted), spelled(unbracketed(wanted))):
            if keys.count(key) == 1:
                return keys.index(key)
    return None


def _statistic_key(name: str) -> str:
    return "".join(match_key(name).replace("²", "2").replace("squared", "2").replace("-", "").replace("_", "").split())


WHOLE_MODEL: dict[str, Callable[[_Lookup], float | str]] = {
    "intercept": _Lookup.intercept,
    "slope": _Lookup.slope,
    "r2": lambda of: of.fit.r_squared,
    "adjusted r2": lambda of: of.fit.adjusted_r_squared,
    "predicted r2": lambda of: 1 - np.square(ratio(of.fit.press_norm, of.fit.total_norm)),
    "multiple r": _Lookup.multiple_r,
    "rss": lambda of: square(of.fit.residual_norm),
    "tss": lambda of: square(of.fit.total_norm),
    "ess": lambda of: square(of.fit.explained_norm),
    "standard error": lambda of: of.fit.standard_error,
    "rmse": lambda of: root_mean_square(of.model.errors_in_y_units(), of.fit.weights),
    "mae": lambda of: mean(np.abs(of.model.errors_in_y_units()), of.fit.weights),
    "press": lambda of: square(of.fit.press_norm),
    "f": lambda of: of.model.test().f,
    "f p-value": lambda of: of.model.test().p,
    "n": lambda of: of.fit.count,
    "df": lambda of: math.nan if math.isnan(of.fit.inference_df) else of.fit.residual_df,
    "rows left out": lambda of: of.model.sample.left_out_count,
    "aic": lambda of: of.fit.aic,
    "bic": lambda of: of.fit.bic,
    "durbin-watson": _Lookup.durbin_watson,
    "auc": lambda of: of.fit.auc,
    "deviance": lambda of: of.fit.residual_deviance,
    "dispersion": lambda of: of.fit.dispersion,
    "penalty": lambda of: of.fit.penalty,
    "model": lambda of: describe_choice(of.model) or listing(of.names, 20),
    "held-back error": lambda of: math.nan if of.model.choice is None else of.model.choice.error,
    "equation": lambda of: equation(of.model),
    "formula": lambda of: formula(of.model)(read_inputs(of.model)),
}
PER_TERM: dict[str, Callable[[_Lookup, int], float]] = {
    "coefficient": lambda of, column: of.fit.coefficients[column],
    "se": lambda of, column: of.estimates.standard_errors[column],
    "t": lambda of, column: of.estimates.t[column],
    "p": lambda of, column: of.estimates.p[column],
    "lower": lambda of, column: of.estimates.lower[column],
    "upper": lambda of, column: of.estimates.upper[column],
    "vif": lambda of, column: of.variance_inflation[column],
    "standardized": _Lookup.standardized,
    "odds ratio": lambda of, column: of.ratio(column, LOGIT),
    "rate ratio": lambda of, column: of.ratio(column, LOG),
}
PER_DRIVER: dict[str, Callable[[_Lookup, str], float]] = {
    "share": lambda of, name: driver_shares(of.model)[of.driver(name)],
    "effect": lambda of, name: of.effect(name).change.value.item(),
    "percent": lambda of, name: of.effect(name).percent(of.model).value,
    "elasticity": lambda of, name: elasticity(of.model, of.driver(name)),
    "f": lambda of, name: driver_test(of.model, of.drivers[of.driver(name)]).f,
    "p": lambda of, name: driver_test(of.model, of.drivers[of.driver(name)]).p,
}
_WHOLE_MODEL = {_statistic_key(name): find for name, find in WHOLE_MODEL.items()}
_PER_TERM = {_statistic_key(name): find for name, find in PER_TERM.items()}
_DEPEND_ON_THE_EVENT = {
    *("intercept", "slope", "formula", "coefficient", "t", "lower", "upper", "oddsratio"),
    *("effect", "percent", "elasticity"),
}


def statistic_grid(model: Model, statistic: object) -> Grid:
    names = as_rows(statistic, "statistic")
    value_of = cache(_Lookup(model).value)
    alone = len(names) == len(names[0]) == 1

    def answer(cell: object) -> float | str | InputError:
        if isinstance(cell, CellError):
            return InputError(f"statistic holds the error {cell}.", "Mend the cell that it comes from.", cell)
        if is_blank(cell):
            return InputError("No statistic is named.", 'Name one, such as "r2" or "slope".') if alone else ""
        try:
            return value_of(label(cell))
        except InputError as error:
            return error

    return Grid([[answer(cell) for cell in row] for row in names])
