"""What can be advised for the model in use: never what is on already, and never what its data or method refuses."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed, in_place_of
from xl_linreg.inputs.spec import AddTerms, Edit, LeaveOut, ModelSpec, SetOption
from xl_linreg.inputs.terms.parser import spelled
from xl_linreg.inputs.terms.series import on_a_timeline
from xl_linreg.inputs.terms.transform import Predictor
from xl_linreg.model.arrays import Ints
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.fit import Scores
from xl_linreg.model.inference.diagnostics import gain_from_log
from xl_linreg.problem import Model
from xl_linreg.wording import capitalised, joined, listing, short

_LONGEST_TERMS = 70
_MOST_CATEGORIES = 50


class Advice(NamedTuple):
    """Words for a reader, and the edits of the model that they offer. Code reads only the edits."""

    text: str
    edits: tuple[Edit, ...] = ()
    tried: tuple[str, ...] = ()
    """The steps that it passes over, because `tried=` lists them."""


def sentence(*steps: Advice | str | None, lead: str = "") -> Advice | None:
    """The clauses that apply, as alternatives after any `lead`: "Try log=y, or add rows." None if none applies."""
    if not (clauses := [text for step in steps if (text := advised(step).text)]):
        return advised(*steps) if any(steps) else None
    text = f"{', '.join(clauses[:-1])}, or {clauses[-1]}" if clauses[1:] else clauses[0]
    return advised(*steps)._replace(text=f"{lead} {text}." if lead else f"{capitalised(text)}.")


def advised(*sentences: Advice | str | None) -> Advice:
    """Several sentences as one piece of advice."""
    texts, edits, tried = zip(*(each if isinstance(each, Advice) else Advice(each or "") for each in sentences))
    return Advice(joined(*texts), sum(edits, ()), sum(tried, ()))


def step_of(edit: Edit) -> str:
    """As `tried=` lists it. Leaving a column out is no such step."""
    if isinstance(edit, SetOption):
        return f"{edit.key}={edit.value or 'none'}"
    return " + ".join(edit.terms) if isinstance(edit, AddTerms) else ""


@dataclass
class Advisor:
    """Each remedy is a step for `sentence`, and is None where it does not apply."""

    model: Model
    scores: Scores | None
    is_plain: bool = False
    """The fit is plain least squares, so advice may name another method."""
    under_overlap: tuple[str, str] | None = None
    """For a method that copes with overlapping predictors: what it does with them, and advice."""

    def remedy(self, edit: Edit, clause: str) -> Advice:
        tried = map(str.strip, self.model.options.tried.split(" | ")) if self.model.options.tried else ()
        return Advice("", tried=(step_of(edit),)) if step_of(edit) in tried else Advice(clause, (edit,))

    @cached_property
    def is_line_through_two_values(self) -> bool:
        """In a handful of rows, any column may happen to have two values."""
        model, y = self.model, self.model.sample.y
        if not model.family.is_additive or len(set(y[:20].tolist())) > 2:
            return False
        return model.is_line_through_outcomes or (len(y) >= 10 and len(np.unique(y)) == 2)

    @cached_property
    def spec(self) -> ModelSpec:
        return ModelSpec(self.model.options, self.model.sample.sheet)

    @cached_property
    def rescale(self) -> Advice | None:
        """Taking the log of y, or no longer taking it, where that fits clearly better."""
        model, y = self.model, self.model.sample.y
        has_a_log = model.family.is_additive and model.design.intercept and y.min() > 0
        if self.scores is None or not has_a_log or self.is_line_through_two_values:
            return None
        gain, clear = gain_from_log(self.scores, y), max(3.0, 0.02 * len(y))
        if model.scale.is_relative:
            # A logged lag of y suits only the logged y, so the comparison would be unfair.
            is_worse = gain < -clear and not any(each.reads_y for each in model.encoding.predictors)
            edit = SetOption("log", "x" if model.options.logs_x else None)
            return self.remedy(edit, f"try {model.y_name} without its log") if is_worse else None
        log = "both" if model.options.logs_x else "y"
        return self.remedy(SetOption("log", log), f"try log={log}") if gain > clear else None

    def method(self, name: str, clause: str) -> Advice:
        """The {} of `clause` becomes, say, "method=ridge (without se=)", which names what the method would refuse."""
        refused = [f"{key}=" for key in self.model.options.unsuited_to(ESTIMATORS[name])]
        option = f"method={name} (without {listing(refused)})" if refused else f"method={name}"
        return self.remedy(SetOption("method", name), clause.format(option))

    def standard_errors(self, kind: str) -> Advice | None:
        verb = "add" if self.model.options.se.covariance.is_classic else "use"
        clause = f"{verb} se={kind} for sound standard errors"
        return self.remedy(SetOption("se", kind), clause) if self.model.has_tests else None

    def _is_listed(self, predictor: Predictor) -> bool:
        return any(each.text and predictor.column in each.columns for each in self.spec.expressions)

    def add_terms(self, terms: str, instead_of: Predictor | None = None) -> Advice:
        """With no terms= yet, writing only the new term would drop every other predictor."""
        edit = AddTerms((terms,), None if instead_of is None else instead_of.column)
        if self.model.options.terms is not None:
            if instead_of is None or not self._is_listed(instead_of):
                return self.remedy(edit, f"add {terms} to terms=")
            return self.remedy(edit, f"use {terms} for {short(instead_of.heading)} in terms=")
        kept = [spelled(each, self.spec.sheet) for each in self.spec.expressions if each.columns != {edit.instead_of}]
        if len(whole := " + ".join([*kept, terms])) <= _LONGEST_TERMS:
            return self.remedy(edit, f"write terms={whole}")
        if instead_of is not None:
            return self.remedy(edit, f"write {in_place_of(_written(instead_of.heading), terms)}")
        return self.remedy(edit, f"list the predictors in terms=, with {terms}")

    def as_category(self, heading: str, codes: Ints, instead_of: Predictor | None = None) -> Advice | None:
        """`codes` numbers its values from 0. A value whose y is always at one bound would be separation."""
        counts, family, y = np.bincount(codes), self.model.family, self.model.fit.y
        separates = any((np.bincount(codes, y == bound) == counts).any() for bound in (family.lowest, family.highest))
        if separates or len(counts) > min(_MOST_CATEGORIES, len(codes) // 3):
            return None
        return self.add_terms(f"category({bracketed(heading)})", instead_of)

    def leave_out(self, heading: str) -> Advice:
        predictor = next(each for each in self.model.encoding.predictors if each.heading == heading)
        edit = LeaveOut(predictor.column)
        if self.model.options.terms is None:
            return self.remedy(edit, f"leave it out with terms=-{_written(heading)}")
        if self._is_listed(predictor):
            return self.remedy(edit, f"take {short(heading)} out of terms=")
        return self.remedy(edit, f"add -{_written(heading)} to terms=")

    def lag_of_y(self) -> Advice | None:
        """The first lag that is not in the model. A series with a repeated or skipped period can have none."""
        model = self.model
        used = {each.delay for each in model.encoding.predictors if each.reads_y}
        if not model.family.is_additive or {1, 2} <= used:
            return None
        try:
            on_a_timeline(model.sample)
        except InputError:
            return None
        name = bracketed(model.sample.sheet.y.name)
        return self.add_terms(f"lag({name}, 2)" if 1 in used else f"lag({name})")


def _written(heading: str) -> str:
    """As terms= must spell it."""
    return short(bracketed(heading), 60)
