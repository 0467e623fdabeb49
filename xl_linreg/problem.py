"""A model before and after it is fitted, together with the sheet that it came from. Every result is made of these."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from xl_linreg.errors import NA, NUM, InputError
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.sample import ColumnKey, Sample
from xl_linreg.inputs.scales import Scale
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.inputs.terms.found_numbers import Found
from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.outcomes import NO_OUTCOMES, require_event
from xl_linreg.model.arrays import Floats, Ints, are_whole
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.searched import Choice
from xl_linreg.model.failures import FitFailure, NotConverged, OneOutcome, Separation
from xl_linreg.model.families import Family
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.covariance import Covariance, Estimates, WaldTest
from xl_linreg.model.inference.profile import after_search, allowing_for_search
from xl_linreg.model.stepwise.band import Band
from xl_linreg.model.work import Budget
from xl_linreg.wording import figure, joined, listing, short

Result = TypeVar("Result")
NO_INTERCEPT = "There is no intercept, so R² is measured about zero."
_FEW_CLUSTERS = 10


@dataclass(frozen=True)
class Problem:
    """A model that is ready to be fitted."""

    sample: Sample
    options: Options
    encoding: Encoding
    scale: Scale
    estimator: Estimator
    data: Data
    found: tuple[Found, ...] = field(default=(), kw_only=True)
    """The numbers that terms such as kink(Hours) left to be found."""

    @property
    def family(self) -> Family:
        return self.estimator.family

    @property
    def fixed_intercept(self) -> float | None:
        """On the scale of the fit. It is part of the offset, and the design then has no intercept."""
        return None if self.options.fixed_intercept is None else self.data.offset.constant

    @property
    def has_two_values(self) -> bool:
        """Each y is one of two outcomes, and the model is of their chance."""
        return self.family.is_chance and self.sample.outcomes != NO_OUTCOMES

    @property
    def design(self) -> Design:
        return self.data.design

    @property
    def y_name(self) -> str:
        """For a sentence."""
        return short(self.sample.sheet.y.name)

    @property
    def line(self) -> str:
        """What one case is on the sheet: "row", or "column" where the data runs across."""
        return self.sample.sheet.y.line

    @property
    def response_name(self) -> str:
        return self.scale.response_name(self.sample)

    @property
    def is_lognormal(self) -> bool:
        """The line is fitted to the log of each y, so a prediction is a median."""
        return self.family.is_additive and not self.scale.is_linear

    @property
    def is_line_through_outcomes(self) -> bool:
        """y is only 0 and 1, but the method does not model a chance."""
        return self.family.is_additive and is_flag(self.sample.y) and bool(np.ptp(self.sample.y))

    @cached_property
    def time_order(self) -> Ints:
        return self.sample.in_time_order()

    @cached_property
    def column_ranges(self) -> dict[ColumnKey, tuple[float, float]]:
        """The lowest and highest value of each column of numbers, in the rows used and in any that a lag reaches."""
        sample, ranges = self.sample, {}
        lagged = {each.key for each in self.encoding.predictors if each.uses_other_rows}
        for key, column in sample.columns.items():
            if isinstance(column, Numbers):
                timeline = sample.timeline if key in lagged else None
                values = column.values[timeline.rows] if timeline else sample.take(column.values)
                ranges[key] = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        return ranges

    def in_y_units(self, eta: Floats) -> Floats:
        """The prediction for a value of the fit's linear predictor."""
        return self.scale.inverse(eta)

    def note(self, *more: str, of_the_method: bool = True) -> str:
        """What a reader must know about the method, the rows, the scale and the intercept, followed by `more`."""
        sample = self.sample
        method, scale = (self.estimator.description, self.scale.remark(sample)) if of_the_method else ("", "")
        remarks = [method, *sample.remarks(), scale]
        if self.is_line_through_outcomes:
            remarks.append(f"{self.y_name} is only 0 or 1: method=logistic keeps predictions between them.")
        if self.options.fixed_intercept is not None:
            remarks.append(
                f"The intercept is fixed, so R² is measured about {figure(self.options.fixed_intercept, 6)}."
            )
        elif not self.options.intercept:
            remarks.append(NO_INTERCEPT if self.family.is_additive else "There is no intercept.")
        if self.options.se.covariance.uses_time:
            remarks.append(sample.time_index.remark)
        return joined(*remarks, self.few_clusters_remark, *more)

    @property
    def few_clusters_remark(self) -> str:
        if 0 < (count := self.data.cluster_count) < _FEW_CLUSTERS:
            return f"With only {count} clusters, the standard errors are rough."
        return ""

    def require_event(self) -> None:
        require_event(self.sample.sheet.y.name, self.sample.outcomes, self.options.event)

    def fitted(self, budget: Budget) -> "Model":
        try:
            fit = self.estimator.fit(self.data, budget)
        except FitFailure as failure:
            raise self.explain(failure) from None
        return Model(
            self.sample, self.options, self.encoding, self.scale, self.estimator, self.data, fit, found=self.found
        )

    def explain(self, failure: FitFailure) -> InputError:
        y, line = self.y_name, self.line
        if isinstance(failure, Separation):
            return self._separation(failure.columns)
        if isinstance(failure, OneOutcome):
            wanted = "of both outcomes" if self.family.is_chance else "in which something happened"
            return InputError(f"{y} is the same in every {line} used.", f"Include {line}s {wanted}.", NUM)
        if isinstance(failure, NotConverged):
            return InputError(
                f"method={self.estimator.name} did not settle on an answer for this data.",
                f"Use fewer terms, merge small categories, or look for extreme {line}s with LINCHECK.",
                NUM,
            )
        return beyond_float()

    def _separation(self, columns: list[int]) -> InputError:
        terms = [term for term in self.encoding.terms if any(column in term.columns for column in columns)]
        headings = list(dict.fromkeys(predictor.heading for term in terms for predictor, _ in term.factors))
        names = [self.encoding.names[columns[0]]] if len(columns) == 1 else headings or ["The model"]
        leave_out = (
            f"Leave it out with terms=-{short(bracketed(headings[0]))}" if len(headings) == 1 else "Use fewer terms"
        )
        y = self.sample.sheet.y
        foretold = f"{short(y.name)} without fail in some or all"
        if not self.family.is_chance:
            foretold = f"that {short(y.name)} is 0 in some"
        return InputError(
            f"{listing(names, 3)} {'foretells' if len(names) == 1 else 'together foretell'} {foretold} {y.line}s "
            "(separation), so the effect has no finite size.",
            f"{leave_out}, merge small categories, or add data.",
            NUM,
        )


@dataclass(frozen=True)
class Model(Problem):
    """A fitted model."""

    fit: Fit
    choice: Choice | None = field(default=None, kw_only=True)
    """Under `model=auto`."""
    _worked_out: dict[tuple[str, float], Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, name: str, work: Callable[[], Result]) -> Result:
        """What `work` gives at this confidence level, kept for the other formulas that share the fit."""
        if (key := (name, self.options.level)) not in self._worked_out:
            self._worked_out[key] = work()
        return cast(Result, self._worked_out[key])

    @cached_property
    def _covariance_of_fit(self) -> Covariance:
        options = self.options
        if options.se.covariance.uses_time and options.lags is not None and options.lags >= self.fit.count:
            raise InputError(
                f"The option lags must be below the number of rows, {self.fit.count:,}.", "Use fewer lags.", NUM
            )
        return options.se.covariance.of(self.fit, options.lags)

    @cached_property
    def covariance(self) -> Covariance:
        """The one that `se=` chooses, widened for each number that was searched for."""
        covariance = self._covariance_of_fit
        for each in self.found:
            added = self._errors_from_found_numbers[each.column]
            covariance = allowing_for_search(covariance, each.column, each.profile.path_length, added)
        return covariance

    @cached_property
    def _errors_from_found_numbers(self) -> Floats:
        """What their uncertainty adds to each coefficient's standard error."""
        shifts = [each.coefficient_errors for each in self.found]
        errors = np.zeros(len(self.encoding.names))
        errors[: len(errors) - self.encoding.nuisance_count] = np.linalg.norm(shifts, axis=0)
        return errors

    def shown_with(self, options: Options) -> "Model":
        """The same fit, and all that it has worked out so far, under options with the same `model_key`."""
        model = copy.copy(self)
        vars(model)["options"] = replace(options, method=self.options.method) if options.is_auto else options
        return model

    @property
    def band(self) -> Band | None:
        """Where the range that is asked for comes from errors on rows held back."""
        return self.choice.band if self.choice and self.options.interval != "mean" else None

    @property
    def limits(self) -> tuple[float, float]:
        """On predictions in y's units, which `model=auto` keeps from the absurd."""
        return self.choice.limits if self.choice else (-math.inf, math.inf)

    @property
    def floor(self) -> float:
        """Of any range. It is 0 where `model=auto` has seen no y below that."""
        return 0.0 if self.limits[0] >= 0 else -math.inf

    def within_limits(self, values: Floats) -> Floats:
        return values if self.choice is None else np.clip(values, *self.limits)

    def estimates(self, level: float | None = None) -> Estimates:
        added = self._errors_from_found_numbers if self.found else None
        return self.covariance.estimates(level or self.options.level, added)

    def test(self, columns: Sequence[int] | None = None) -> WaldTest:
        """Of dropping these columns, or else all but the intercept."""
        covariance = self._covariance_of_fit
        test = covariance.overall_test() if columns is None else covariance.drop_test(columns)
        length = sum(each.profile.path_length for each in self.found if columns is None or each.column in columns)
        return after_search(test, covariance.df, length) if length and test.p > 0 else test

    def errors_in_y_units(self) -> Floats:
        errors, y = self.scale.errors(self.sample, self.fit), self.sample.y
        return np.clip(errors, y - self.choice.limits[1], y - self.choice.limits[0]) if self.choice else errors

    def noise_variance(self, eta: Floats) -> Floats:
        """Of a new row of weight 1 about its mean, in y's units, for a family that is not additive."""
        return self.fit.dispersion * self.family.variance(self.family.link.inverse(eta))

    def outcome_range(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """For a family that is not additive: where a new y, or a total, with this mean and variance should fall."""
        step = 1 / (self.options.new_weight or 1.0) if self.family.is_chance else float(are_whole(self.fit.y))
        lower, upper = self.family.outcome_range(mean, variance, self.options.level, self.fit.inference_df, step)
        return lower, upper

    def why_redundant(self, column: int) -> str:
        names = [self.encoding.names[each] for each in self.fit.redundant[column]]
        if not names:
            return "is 0 in every row"
        if not any(self.design.monomials[each] for each in self.fit.redundant[column]):
            return "is the same in every row, like the Intercept"
        return f"is an exact combination of {listing(names, 4)}"

    @property
    def gives_p_values(self) -> bool:
        """As far as the method goes. The data may still leave none, as `why_untested` says."""
        return self.estimator.has_inference and not self.fit.is_constrained

    @property
    def has_no_spare_rows(self) -> bool:
        """With which to measure the scatter. Counts and shares can do without, since their family gives it."""
        return not self.fit.residual_df and math.isnan(self.fit.sigma)

    def refuse_constant_y(self) -> None:
        if self.fit.total_norm == 0:
            problem = f"{short(self.response_name)} is the same in every row, so there is no variation to explain."
            raise InputError(problem, "Check that y is the right column.", NA)

    @property
    def has_tests(self) -> bool:
        return self.gives_p_values and not (self.fit.is_exact or math.isnan(self.fit.sigma))

    def why_untested(self, statistic: str = "t") -> str:
        """Why no coefficient has a t or a p-value, or "" if they have."""
        if not self.estimator.has_inference:
            return f"{self.estimator.option} gives no standard errors, p-values or intervals."
        if self.fit.is_constrained:
            return "With a term held at 0, there are no standard errors: leave that term out to get them."
        if self.has_no_spare_rows:
            return "There are only as many rows as coefficients, so the uncertainty cannot be measured."
        if self.fit.is_exact:
            return f"The fit is exact, so {statistic} and p are undefined."
        return "" if self.has_tests else "Too many rows lie exactly on the fit for the uncertainty to be measured."


def beyond_float() -> InputError:
    return InputError(
        "The numbers are too large or too small to fit: a result would lie beyond 1E+308 or 1E-308.",
        "Change the columns' units, such as to millions.",
        NUM,
    )
