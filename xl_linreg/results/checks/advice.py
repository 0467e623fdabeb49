"""What can be advised for the model in use: never what is on already, and never what its data or method refuses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.terms.lags import Lag
from xl_linreg.inputs.terms.series import find_timeline
from xl_linreg.inputs.terms.transform import Predictor
from xl_linreg.model.arrays import Ints
from xl_linreg.model.diagnostics import Scores, gain_from_log
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.estimators.least_squares import LeastSquaresFit
from xl_linreg.problem import Model
from xl_linreg.wording import listing, match_key, short

_LONGEST_TERMS = 70
_MOST_CATEGORIES = 50


def written(heading: str) -> str:
    """A heading as terms= must spell it."""
    return short(bracketed(heading), 60)


def either(*choices: str) -> str:
    """The steps that apply, as alternatives: "try log=y, or add rows"."""
    *first, last = [each for each in choices if each] or [""]
    return f"{', '.join(first)}, or {last}" if first else last


def sentence(*choices: str) -> str:
    """`either`, as a sentence. Empty if no step applies."""
    text = either(*choices)
    return f"{text[0].upper()}{text[1:]}." if text else ""


@dataclass
class Advisor:
    """Each piece of advice is a clause for `sentence`, and is empty where it does not apply."""

    model: Model
    scores: Scores | None

    @property
    def y_name(self) -> str:
        return short(self.model.sample.sheet.y.name)

    @cached_property
    def is_line_through_two_values(self) -> bool:
        """In a handful of rows, any column may happen to have two values."""
        model, y = self.model, self.model.sample.y
        if model.estimator.binary or len(set(y[:20].tolist())) > 2:
            return False
        return model.is_line_through_outcomes or (len(y) >= 10 and len(np.unique(y)) == 2)

    @cached_property
    def rescale(self) -> str:
        """Taking the log of y, or no longer taking it, where that fits clearly better."""
        model, y = self.model, self.model.sample.y
        if self.scores is None or model.estimator.binary or not model.design.intercept or y.min() <= 0:
            return ""
        if self.is_line_through_two_values:
            return ""
        gain, clear = gain_from_log(self.scores, y), max(3.0, 0.02 * len(y))
        if model.scale.is_relative:
            # A logged lag of y suits only the logged y, so the comparison would be unfair.
            is_worse = gain < -clear and not any(each.reads_y for each in model.encoding.predictors)
            return f"try {self.y_name} without its log" if is_worse else ""
        return f"try log={'both' if model.options.logs_x else 'y'}" if gain > clear else ""

    def method(self, name: str) -> str:
        """As in "method=ridge (without se=)", which names the options that it would refuse."""
        method, options = ESTIMATORS[name], self.model.options
        refused = [
            f"{key}="
            for key, option, value in options.changed()
            if not option.used_by and not option.allows(value, method)
        ]
        return f"method={name} (without {listing(refused)})" if refused else f"method={name}"

    @property
    def is_least_squares(self) -> bool:
        return isinstance(self.model.fit, LeastSquaresFit)

    @property
    def has_standard_errors(self) -> bool:
        return not self.model.why_untested()

    def standard_errors(self, kind: str) -> str:
        if not self.has_standard_errors:
            return ""
        return f"{'add' if self.model.options.se.covariance.is_classic else 'use'} se={kind} for sound standard errors"

    def add_terms(self, terms: str, instead_of: Predictor | None = None) -> str:
        """With no terms= yet, writing only the new term would drop every other predictor."""
        if (given := self.model.options.terms) is not None:
            if instead_of is None or match_key(instead_of.heading) not in match_key(given):
                return f"add {terms} to terms="
            return f"use {terms} for {short(instead_of.heading)} in terms="
        headings = dict.fromkeys(each.heading for each in self.model.encoding.predictors)
        kept = [bracketed(heading) for heading in headings if instead_of is None or heading != instead_of.heading]
        if len(whole := " + ".join([*kept, terms])) <= _LONGEST_TERMS:
            return f"write terms={whole}"
        if instead_of is not None:
            return f"write terms=-{written(instead_of.heading)} + {terms}"
        return f"list the predictors in terms=, with {terms}"

    def as_category(self, heading: str, codes: Ints, instead_of: Predictor | None = None) -> str:
        """`codes` numbers its values from 0. Under logistic, a value with only one outcome would be separation."""
        counts, events = np.bincount(codes), np.bincount(codes, self.model.fit.y)
        separates = self.model.estimator.binary and ((events == 0) | (events == counts)).any()
        if separates or len(counts) > min(_MOST_CATEGORIES, len(codes) // 3):
            return ""
        return self.add_terms(f"category({written(heading)})", instead_of)

    def leave_out(self, heading: str) -> str:
        terms = self.model.options.terms
        if terms is None:
            return f"leave it out with terms=-{written(heading)}"
        if match_key(heading) in match_key(terms):
            return f"take {short(heading)} out of terms="
        return f"add -{written(heading)} to terms="

    def has_term(self, kind: type) -> bool:
        return any(isinstance(each, kind) for each in self.model.encoding.predictors)

    def lag_of_y(self) -> str:
        """The first lag that is not in the model. A series with a repeated or skipped period can have none."""
        model = self.model
        used = {each.periods for each in model.encoding.predictors if isinstance(each, Lag) and each.reads_y}
        if model.estimator.binary or {1, 2} <= used:
            return ""
        try:
            find_timeline(model.sample)
        except InputError:
            return ""
        name = written(model.sample.sheet.y.name)
        return self.add_terms(f"lag({name}, 2)" if 1 in used else f"lag({name})")
