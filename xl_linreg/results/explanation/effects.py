"""The sentences about one driver's effect."""

import numpy as np

from xl_linreg.inputs.terms.encoding import Term
from xl_linreg.inputs.terms.transform import NumericTransform
from xl_linreg.results.contrasts import Contrasts, Effect
from xl_linreg.results.explanation.comparisons import Comparison, Comparisons
from xl_linreg.results.methods.base import LONGEST_NAME, Method
from xl_linreg.results.table import LONGEST_TEXT
from xl_linreg.wording import figure, listing, percent, short

_MOST_PARAGRAPHS = 4
_MOST_CASES_TRIED = 12
NO_EFFECT = "The data cannot tell this from no effect."


class DriverEffects:
    def __init__(self, contrasts: Contrasts, wording: Method, driver: str, terms: list[Term]) -> None:
        self.contrasts, self.model, self.wording = contrasts, contrasts.model, wording
        self.driver, self.name, self.terms = driver, short(driver, LONGEST_NAME), terms
        self.columns = {column for term in terms for column in term.columns}
        self.partners = list(dict.fromkeys(other for term in terms for other in term.drivers if other != driver))
        """The drivers that it is multiplied by."""
        self.cases = Comparisons(contrasts, driver)
        self.comparisons = self.cases.all()

    def paragraphs(self, doubt: str, told: list[str]) -> list[list[str]]:
        """`doubt` says why the driver as a whole is unclear, if it is. `told` are the drivers described before."""
        partners, redundant = listing(self.partners, 2, longest=LONGEST_NAME), self.model.fit.redundant
        if self.partners and any(len(self.model.design.monomials[each]) > 1 for each in self.columns & {*redundant}):
            missing = "and the data lacks some of their combinations, so it has no one size"
            return [[f"The effect of {self.name} depends on {partners}, {missing}.", doubt]]
        if not self.comparisons:
            return [[f"The effect of {self.name} cannot be measured: {self._why_tied()}."]]
        curves: list[list[Comparison]] = []
        for comparison in self.comparisons:
            if comparison.continues:
                curves[-1].append(comparison)
            else:
                curves.append([comparison])
        paragraphs = [self._paragraph(each, "" if at else doubt) for at, each in enumerate(curves[:_MOST_PARAGRAPHS])]
        paragraphs[0] += [self._bend(), self._includes()]
        if len(curves) > _MOST_PARAGRAPHS:
            paragraphs[-1].append(f"LINFIT gives the other terms of {self.name}.")
        return paragraphs + [self._variation(other) for other in self.partners[:2] if other not in told]

    def _paragraph(self, stretches: list[Comparison], doubt: str) -> list[str]:
        """One text where a row can hold it, if need be without intervals, so that an effect stays with its doubt."""
        first, effects = stretches[0], [self.contrasts.effect(each.change) for each in stretches]
        is_one_effect = len(stretches) == 1
        doubt = doubt or (NO_EFFECT if is_one_effect and effects[0].could_be_zero else "")
        bare = [Effect(each.size) for each in effects]
        for shown in [bare] if first.is_extreme else [effects, bare]:
            sentences = [f"{first.words}, {self.wording.subject} {self._amount(shown[0])}{self._condition()}."]
            sentences += [f"{each.words}, it is {self._amount(size)}." for each, size in zip(stretches[1:], shown[1:])]
            if len(text := " ".join([*sentences, doubt]).strip()) <= LONGEST_TEXT:
                return [text, self._elasticity(first, effects[0]) if is_one_effect and not doubt else ""]
        return [f"{self.name} has no clear effect." if doubt else "", *sentences]

    def _amount(self, effect: Effect) -> str:
        """As in "98.06 higher (95% interval 92.82 to 103.3)", with enough digits to tell the bounds apart."""
        scale = self.model.scale
        apart = (more for more in range(5) if scale.effect(effect.lower, more) != scale.effect(effect.upper, more))
        more_digits = 0 if effect.could_be_zero else next(apart, 0)

        def directed(size: float, unit: str = "") -> str:
            return f"{scale.effect(size, more_digits)}{unit} {'lower' if size < 0 else 'higher'}"

        amount = directed(effect.size, scale.effect_unit) if effect.size else "no different"
        if not effect.lower < effect.upper:
            return amount
        if effect.could_be_zero:
            bounds = [directed(effect.lower), directed(effect.upper)]
        else:
            bounds = [scale.effect(each, more_digits) for each in sorted([effect.lower, effect.upper], key=abs)]
        return f"{amount} ({percent(self.model.options.level, 6)} interval {' to '.join(bounds)})"

    def _condition(self) -> str:
        if not self.partners:
            return ", other things equal" if len(self.model.encoding.terms) > len(self.terms) else ""
        names = listing(self.partners, 2, longest=LONGEST_NAME)
        others = Comparisons(self.contrasts, self.partners[0])
        if self.model.scale.effects_differ_by_row or all(each.is_flag(self.model.sample) for each in others.numeric):
            return f", over the data's mix of {names}"
        (predictor, at), *more = others.numeric.items()
        if more or self.partners[1:] or not predictor.is_identity or predictor.numbers_in(self.model.sample).dates:
            return f", at typical values of {names}"
        return f", with {names} at its average of {figure(self.contrasts.means[at])}"

    def _elasticity(self, comparison: Comparison, effect: Effect) -> str:
        (at, step), *more = comparison.change.steps.items()
        predictor = self.model.encoding.variables[at].predictor
        if more or not (self.model.scale.is_relative and isinstance(predictor, NumericTransform)):
            return ""
        return f"That is an elasticity of {figure(effect.size / step, 3)}." if predictor.is_relative else ""

    def _is_doubtful(self, terms: list[Term]) -> bool:
        columns = [column for term in terms for column in term.columns]
        if not columns or self.model.why_untested():
            return False
        return self.model.covariance.drop_test(columns).p > 1 - self.model.options.level

    def _bend(self) -> str:
        def bends(term: Term) -> bool:
            return any(
                isinstance(each, NumericTransform)
                and each.driver == self.driver
                and (power > 1 or (each.is_part_of_curve and each.breakpoints))
                for each, power in term.factors
            )

        is_doubtful = self._is_doubtful(list(filter(bends, self.terms)))
        return f"The bend in {self.name} could be chance." if is_doubtful else ""

    def _tied_drivers(self, columns: set[int]) -> str:
        others = {
            each for tie in self.contrasts.tied_columns(self.columns).items() if tie[0] in columns for each in tie[1]
        }
        names = [term.name for term in self.model.encoding.terms if not others.isdisjoint(term.columns)]
        return listing(names, 3, longest=LONGEST_NAME)

    def _why_tied(self) -> str:
        if others := self._tied_drivers(self.columns):
            return f"it cannot be told apart from {others}"
        if any(np.ptp(self.model.design.column(each)) for each in self.columns):
            return "its terms repeat each other"
        return f"it is the same in every {self.wording.line}"

    def _includes(self) -> str:
        """A number that is part of an exact combination also stands for the column that the fit dropped."""
        columns = {self.contrasts.column_of[at] for at in self.cases.numeric.values()}
        others = self._tied_drivers(columns - {*self.model.fit.redundant})
        return f"{self.name} is tied exactly to {others}, so the effect is not its alone." if others else ""

    def _variation(self, partner: str) -> list[str]:
        """How the first comparison's effect differs between low and high values of a driver that it is crossed with."""
        cases = Comparisons(self.contrasts, partner).low_and_high()
        opening = f"The effect of {self.name} varies with {short(partner, LONGEST_NAME)}"
        doubt = self._is_doubtful([term for term in self.terms if partner in term.drivers])
        opening += ", though that could be chance." if doubt else "."
        if not 2 <= len(cases) <= _MOST_CASES_TRIED:
            return [opening]
        first = self.comparisons[0]
        sizes = [(self.contrasts.effect(first.change, held).size, words) for words, held in cases]
        ends = [f"{self._amount(Effect(size))} where {words}" for size, words in (min(sizes), max(sizes))]
        return [opening, f"{first.words}, {self.wording.subject} {ends[0]}, and {ends[1]}."]
