"""The sentences about one driver's effect, and about `focus=`."""

import math

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.terms.encoding import Term
from xl_linreg.problem import Model
from xl_linreg.results.effects.axes import Axis, CategoryAxis, NumberAxis, axis_of, names_in_words
from xl_linreg.results.effects.contrasts import Contrast, Effect, Kind, contrasts_on, measure
from xl_linreg.results.effects.focus import FocusEffect, focus_effects
from xl_linreg.results.effects.scenarios import Setting
from xl_linreg.results.estimate import Bounded
from xl_linreg.results.explanation import phrases
from xl_linreg.results.methods.base import LONGEST_NAME, Method
from xl_linreg.results.table import LONGEST_TEXT
from xl_linreg.wording import figure, listing, percent, short

_MOST_PARAGRAPHS = 4
_MOST_CASES_TRIED = 12
NO_EFFECT = "The data cannot tell this from no effect."


class EffectSentences:
    def __init__(self, axis: Axis, wording: Method, in_brief: bool = False) -> None:
        self.axis, self.scenarios, self.model, self.wording = axis, axis.scenarios, axis.model, wording
        self.name, self.contrasts = short(axis.driver, LONGEST_NAME), contrasts_on(axis)
        self.in_brief = in_brief
        self.is_one_figure = len(self.contrasts) <= 1 and not axis.partners

    def paragraphs(self, doubt: str, told: list[str]) -> list[list[str]]:
        """`doubt` says why the driver as a whole is unclear, if it is. `told` are the drivers described before."""
        if self.axis.lacks_combinations:
            partners = listing(self.axis.partners, 2, longest=LONGEST_NAME)
            missing = "and the data lacks some of their combinations, so it has no one size"
            return [[f"The effect of {self.name} depends on {partners}, {missing}.", doubt]]
        if not self.contrasts:
            return [[f"The effect of {self.name} cannot be measured: {self._why_tied()}."]]
        curves: list[list[Contrast]] = []
        for contrast in self.contrasts:
            if contrast.continues:
                curves[-1].append(contrast)
            else:
                curves.append([contrast])
        paragraphs = [self._paragraph(each, "" if at else doubt) for at, each in enumerate(curves[:_MOST_PARAGRAPHS])]
        paragraphs[0] += [self._bend(), self._includes()]
        if len(curves) > _MOST_PARAGRAPHS:
            paragraphs[-1].append(f"LINFIT gives the other terms of {self.name}.")
        return paragraphs + [self._variation(other) for other in self.axis.partners[:2] if other not in told]

    def _paragraph(self, stretches: list[Contrast], doubt: str) -> list[str]:
        """One text where a row can hold it, if need be without intervals, so that an effect stays with its doubt."""
        first, *others = effects = [measure(self.scenarios, each) for each in stretches]
        doubt = doubt or (NO_EFFECT if not others and first.size.could_be_zero and math.isnan(first.at_once) else "")
        openings = [phrases.opening(self.axis, each) for each in stretches]
        bare = [Bounded(each.size.value) for each in effects]
        for sizes in [bare] if stretches[0].kind is Kind.EXTREMES else [[each.size for each in effects], bare]:
            sentences = [f"{openings[0]}, {self.wording.subject} {self._amount(sizes[0])}{self._condition(first)}."]
            sentences += [f"{words}, it is {self._amount(size)}." for words, size in zip(openings[1:], sizes[1:])]
            if len(text := " ".join([*sentences, doubt]).strip()) <= LONGEST_TEXT:
                return [text, *(() if others or doubt else (self._elasticity(first), self._at_once(first)))]
        return [f"{self.name} has no clear effect." if doubt else "", *sentences]

    def _amount(self, size: Bounded) -> str:
        if self.model.scale.is_relative and size.value >= math.log(phrases.LEAST_MULTIPLE):
            return phrases.multiple(Bounded(*np.exp(size)), self.model.options.level)
        return phrases.amount(size, self.model.scale.effect, self.model.options.level, self.model.scale.effect_unit)

    def _is_delayed(self, effect: Effect) -> bool:
        """A lag of y adds to it. A trend has always been under way, so it has no first period."""
        return not math.isnan(effect.at_once) and not (isinstance(self.axis, NumberAxis) and self.axis.is_trend)

    def _at_once(self, effect: Effect) -> str:
        return f"In the first period it is {self._amount(Bounded(effect.at_once))}." if self._is_delayed(effect) else ""

    def _condition(self, effect: Effect) -> str:
        when, partners = " in the long run" if self._is_delayed(effect) else "", self.axis.partners
        if self.axis.holds_earlier_y:
            when = f" for the same earlier {self.wording.y}"
        if not partners or (self.in_brief and self.axis.is_searched):
            return f"{when}, other things equal" if len(self.scenarios.places) > 1 else when
        in_words, other = names_in_words(self.model.encoding), axis_of(self.scenarios, partners[0])
        names = listing([in_words.get(each, each) for each in partners], 2, longest=LONGEST_NAME)
        is_mixed = self.model.scale.effects_differ_by_row
        if is_mixed or isinstance(other, CategoryAxis) or other.is_flag or not other.slopes:
            return f"{when}, over the data's mix of {names}"
        if len(other.forms) > 1 or partners[1:] or not other.first.is_identity or other.are_dates:
            return f"{when}, at typical values of {names}"
        average = self.scenarios.typical.variables[0, other.forms[other.first]]
        return f"{when}, with {names} at its average of {figure(average)}"

    def _elasticity(self, effect: Effect) -> str:
        if effect.contrast.log_shift != 0 or not self.model.scale.is_relative:
            return ""
        return f"That is an elasticity of {figure(effect.size.value / math.log(1.01), 3)}."

    def _is_doubtful(self, terms: list[Term]) -> bool:
        columns = [column for term in terms for column in term.columns]
        if not columns or not self.model.has_tests:
            return False
        return self.model.test(columns).p > 1 - self.model.options.level

    def _bend(self) -> str:
        forms = self.axis.slopes if isinstance(self.axis, NumberAxis) else {}
        bends = [
            term
            for term in self.axis.terms
            if any(each in forms and (each.breakpoints or power > 1) for each, power in term.factors)
        ]
        return f"The bend in {self.name} could be chance." if self._is_doubtful(bends) else ""

    def _why_tied(self) -> str:
        if others := self.axis.tied_terms(self.scenarios.ties(self.axis.columns)):
            return f"it cannot be told apart from {listing(others, 3, longest=LONGEST_NAME)}"
        if any(np.ptp(self.model.design.column(each)) for each in self.axis.columns):
            return "its terms repeat each other"
        return f"it is the same in every {self.wording.line}"

    def _includes(self) -> str:
        """What moves with it, since the data never has one without the other."""
        axis = self.axis
        others = axis.followers if isinstance(axis, CategoryAxis) else axis.tied_terms(axis.ties)
        names = listing(others, 3, longest=LONGEST_NAME)
        return f"{self.name} is tied exactly to {names}, so the effect is not its alone." if others else ""

    def _variation(self, partner: str) -> list[str]:
        """How the first effect differs between low and high values of a driver that it is crossed with."""
        cases = _low_and_high(axis_of(self.scenarios, partner))
        opening = f"The effect of {self.name} varies with {short(partner, LONGEST_NAME)}"
        doubt = self._is_doubtful([term for term in self.axis.terms if partner in term.drivers])
        opening += ", though that could be chance." if doubt else "."
        if not 2 <= len(cases) <= _MOST_CASES_TRIED:
            return [opening]
        first = self.contrasts[0]
        sizes = [(measure(self.scenarios, first, held).size.value, words) for words, held in cases]
        if len({self._amount(Bounded(size)) for size, _ in sizes}) == 1:
            return [opening]
        ends = [f"{self._amount(Bounded(size))} where {words}" for size, words in (min(sizes), max(sizes))]
        return [opening, f"{phrases.opening(self.axis, first)}, {self.wording.subject} {ends[0]}, and {ends[1]}."]


def _low_and_high(axis: Axis) -> list[tuple[str, Setting]]:
    """Its categories or its quartiles, each in words and encoded."""
    if isinstance(axis, CategoryAxis):
        return [(f"{axis.name} is {short(axis.labels[each])}", axis.at(each).setting) for each in axis.common]
    if not axis.forms:
        return []
    ends, name = axis.grid(0.25 if axis.slopes else 0.0, 2), short(axis.first.heading, LONGEST_NAME)
    verb = "has long been" if axis.delayed else "is"
    words = [f"{name} {verb} {axis.write(shown)}" for shown in axis.shown(ends)]
    return list(zip(words, (axis.at(each).setting for each in ends)))


def focus_paragraphs(model: Model, wording: Method) -> list[list[str]]:
    try:
        return [_focus_paragraph(model, wording, effect) for effect in focus_effects(model)]
    except InputError as error:
        if error.error != NA:
            raise
        return [[error.problem, error.fix]]


def _focus_paragraph(model: Model, wording: Method, focus: FocusEffect) -> list[str]:
    scale, level, compared = model.scale, model.options.level, list(focus.contrasts.items())
    scenarios, change, share = compared[0][0].scenarios, focus.change, focus.percent

    def in_y_units(size: Bounded) -> str:
        write = scale.effect if scale.effects_differ_by_row else lambda value, more: figure(abs(value), 4 + more)
        return phrases.amount(size, write, level, scale.effect_unit)

    size = in_y_units(change)
    if 1 + share.value >= phrases.LEAST_MULTIPLE:
        size += f", or {phrases.multiple(Bounded(*np.add(1, share)), None)}"
    elif change.value and not math.isnan(share.value):
        size += f", or {phrases.amount(share, lambda value, more: percent(abs(value), 3 + more), None)}"
    is_delayed = any(each.uses_other_rows for axis, _ in compared for each in scenarios.places[axis.driver])
    if is_delayed or scenarios.feedback:
        size += " in the long run"
    has_others = len(scenarios.places) > len(compared)
    raw = in_y_units(Bounded(focus.raw)) if (has_others or not scale.is_linear) and not math.isnan(focus.raw) else ""
    if len(compared) == 1:
        finding = f"{phrases.opening(*compared[0])}, {wording.subject} {size}{', other things equal' * has_others}."
    else:
        both = " and ".join(phrases.new_value(*each) for each in compared)
        finding = f"By the difference in differences, {wording.subject} {size} where {both}."
    doubt = NO_EFFECT if change.could_be_zero else ""
    compared_raw = "it" if model.estimator.loss.predicts_mean else "the average"
    return [finding, doubt, raw and f"Before allowing for anything else, {compared_raw} is {raw}."]
