"""The drivers in order of importance: a paragraph for each of the first few, and shared sentences for the rest."""

import math
import re
from enum import Enum
from functools import cached_property

import numpy as np

from xl_linreg.model.inference.covariance import WaldTest
from xl_linreg.problem import Model
from xl_linreg.results.drivers import columns_by_driver
from xl_linreg.results.effects.axes import axis_of, names_in_words
from xl_linreg.results.effects.focus import focus_drivers
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.explanation.effects import NO_EFFECT, EffectSentences
from xl_linreg.results.explanation.order import order_drivers
from xl_linreg.results.methods.base import LONGEST_NAME, Method
from xl_linreg.results.overlap import Overlap
from xl_linreg.results.table import LONGEST_TEXT
from xl_linreg.wording import capitalised, listing, percent, short

_ALWAYS_DESCRIBED = 3
_MOST_DESCRIBED = 6
_MOST_NAMED_NEXT = 3
_CLOSE_SHARES = 0.9  # a second driver with this much of the first's share is about as important
_SLIGHT_SHARE = 0.02
_SEASON = re.compile(r"(?i)(month|quarter|weekday)\b")


class _Standing(Enum):
    """What can be said of a driver with no paragraph of its own, with the sentence that lists such drivers."""

    SMALL = "Smaller, but with a clear effect: {}."
    UNTESTED = "Also in the model: {}."
    HIDDEN = "Overlap hides any effect of {}."
    UNCLEAR = "No clear effect, once the others are allowed for: {}."
    TIED = "No separate effect can be found for a column that repeats others exactly or never varies: {}."
    HELD = "Held at 0, as positive= allows no negative effect: {}."
    ZEROED = "Set to 0 by the penalty, so the model does without them: {}."


class Drivers:
    def __init__(self, model: Model, wording: Method, in_full: bool = False) -> None:
        self.model, self.wording, self.scenarios = model, wording, Scenarios(model)
        self.columns = columns_by_driver(model.encoding)
        self.names, self.shares = order_drivers(self.scenarios, list(self.columns), in_full)
        self.in_use = [name for name in self.names if model.fit.coefficients[self.columns[name]].any()]
        """Without those whose coefficients are all 0."""
        self.focus = focus_drivers(model)
        self._in_words = names_in_words(model.encoding)
        self._described = [name for at, name in enumerate(self.in_use) if self._has_own_paragraph(name, at)]

    def paragraphs(self) -> list[list[str]]:
        return self.effects() + self._shared(self.names)

    def hidden_by_overlap(self) -> list[str]:
        """The paragraph on the leading drivers whose effects their overlap hides, if there are any."""
        if not self.model.has_tests and self._repeating:
            name, partners = next(iter(self._repeating.items()))
            names = listing([short(self._written(each), 30) for each in (name, *partners[:2])])
            return [f"{names} largely go together, so read their shares as one."]
        hidden = [name for name in self.names[:_MOST_DESCRIBED] if self._standing(name) is _Standing.HIDDEN]
        return next(iter(self._shared(hidden)), [])

    def effects(self, in_brief: bool = False) -> list[list[str]]:
        """The first is the finding. Empty for a model with no predictors.

        `in_brief` gives each driver one paragraph, and a series' season none unless it leads: with drivers that follow
        the season held equal, its highest month is not the peak that a reader knows.
        """
        if not self.names:
            return []
        described, paragraphs = self._described, []
        if in_brief and self.model.options.validate == "time":
            described = described[:1] + [name for name in described[1:] if not _SEASON.match(name)]
        if in_brief and not self.model.has_tests:  # no interval would show that these figures are mostly noise
            slight = {name for name, share in zip(self.names, self.shares) if share < _SLIGHT_SHARE}
            described = described[:1] + [name for name in described[1:] if name not in {*slight, *self._repeating}]
        for name in described:
            sentences = EffectSentences(axis_of(self.scenarios, name), self.wording, in_brief)
            if name not in self.focus or not sentences.is_one_figure:
                own = sentences.paragraphs(self._doubt(name), told=described[: described.index(name)])
                paragraphs += own[:1] if in_brief else own
        if not described:
            paragraphs = [[f"No predictor moves {self.wording.prediction}: every effect in it is 0."]]
        elif len(self.names) > 1 and self.model.fit.total_norm != 0 and not self.focus:
            lead = self._lead()
            if len(lead) + len(paragraphs[0][0]) < LONGEST_TEXT:  # if not, the next row names the top driver
                paragraphs[0].insert(0, lead)
        return paragraphs

    def _has_own_paragraph(self, name: str, place: int) -> bool:
        """The figure for an unclear effect is mostly noise, so it is given only where there is little else to say."""
        if place == 0 or len(self.names) <= _ALWAYS_DESCRIBED:
            return True
        return place < _MOST_DESCRIBED and self._standing(name) in (_Standing.SMALL, _Standing.UNTESTED, _Standing.TIED)

    def _shared(self, names: list[str]) -> list[list[str]]:
        """A paragraph for each standing, of those that have none of their own."""
        standings = {name: self._standing(name) for name in names if name not in (*self._described, *self.focus)}
        paragraphs = []
        for standing in _Standing:
            if members := [name for name, each in standings.items() if each is standing]:
                reason = self._overlap_of(members[0]) if standing is _Standing.HIDDEN else ""
                written = [self._written(each) for each in members]
                tries = (standing.value.format(listing(written, most)) for most in range(8, 0, -1))
                paragraphs.append([next(each for each in tries if len(each) + len(reason) < LONGEST_TEXT), reason])
        return paragraphs

    def _overlap_of(self, name: str) -> str:
        partners = listing([short(self._written(each), 20) for each in self._hidden_by(name)], 3)
        return f"The data on {short(self._written(name), 20)} largely repeats {partners}: together they clearly matter."

    def next_in_order(self) -> list[str]:
        if len(self.names) < 2 or self.model.fit.total_norm == 0:
            return []
        if len(self.in_use) < 2:
            return [f"The model uses {len(self.in_use) or 'none'} of the {len(self.names):,} drivers."]
        named = self.in_use[: 1 + _MOST_NAMED_NEXT]
        first, *others = map(self._written, named)
        if self.shares:
            share = {name: whole_percent(each) for name, each in zip(self.names, self.shares)}
            others = [f"{other} ({share[name]})" for other, name in zip(others, named[1:])]
            opening = f"Of what the model explains, {first} accounts for {share[named[0]]}, followed by"
        else:
            opening = f"By its part in the predictions, {first} comes first, followed by"
        sentence = f"{opening} {listing(others, total=len(self.in_use) - 1)}."
        unclear = [self._written(name) for name in named[1:] if self._is_unclear([name]) and not self._hidden_by(name)]
        doubt = f"The data shows no clear effect of {listing(unclear, joiner='or')} alone."
        return [sentence, doubt] if unclear and len(sentence) + len(doubt) < LONGEST_TEXT else [sentence]

    def _lead(self) -> str:
        first = self._written(self.in_use[0])
        if self.in_use[0] in self._in_words:  # a heading keeps its own case
            first = capitalised(first)
        if all(self._is_unclear([name]) for name in self.names) and self._is_unclear(self.names):
            return "No driver has a clear effect."
        if self.shares and self.shares[1] > _CLOSE_SHARES * self.shares[0]:
            return f"{first} and {self._written(self.names[1])} matter most."
        return f"{first} matters most."

    def _written(self, driver: str) -> str:
        return self._in_words.get(driver) or short(driver, LONGEST_NAME)

    def _test(self, names: list[str]) -> WaldTest:
        """Of dropping these drivers together."""
        columns = tuple(sorted({column for name in names for column in self.columns[name]}))
        if not self.model.has_tests:
            return WaldTest(math.nan, len(columns), math.nan)
        return self.model.once(f"test of {columns}", lambda: self.model.test(columns))

    def _is_clear(self, names: list[str]) -> bool:
        return self._test(names).p <= 1 - self.model.options.level

    def _is_unclear(self, names: list[str]) -> bool:
        return self._test(names).p > 1 - self.model.options.level

    @cached_property
    def _overlap(self) -> Overlap:
        return Overlap(self.scenarios)

    @cached_property
    def _repeating(self) -> dict[str, list[str]]:
        """The leading drivers that overlap with others of them."""
        leading = self.in_use[:_MOST_DESCRIBED] if self.in_use[1:] else []
        partners = {name: [each for each in self._overlap.hiding(name) if each in leading] for name in leading}
        mutual = {name: [each for each in others if name in partners[each]] for name, others in partners.items()}
        return {name: others for name, others in mutual.items() if others}

    def _hidden_by(self, name: str) -> list[str]:
        """For an unclear driver: those that it overlaps with, if as a group they clearly matter."""
        partners = self._overlap.hiding(name) if len(self.names) > 1 else []
        return partners if partners and self._is_clear([name, *partners]) else []

    def _doubt(self, name: str) -> str:
        if not self._is_unclear([name]):
            return ""
        if len(self.names) < 2 or not (partners := self._overlap.hiding(name)):
            return NO_EFFECT
        others = listing([self._written(each) for each in partners], 2, longest=20)
        if self._hidden_by(name):
            return f"Overlap with {others} hides its own effect, but together they matter."
        return f"The data cannot tell this from no effect: it overlaps with {others}."

    def _standing(self, name: str) -> _Standing:
        fit, columns = self.model.fit, self.columns[name]
        if name not in self.in_use:
            if not any(np.ptp(self.model.design.column(each)) for each in columns):
                return _Standing.TIED
            if not fit.is_constrained:
                return _Standing.UNCLEAR
            return _Standing.HELD if set(columns) <= set(fit.held) else _Standing.ZEROED
        if all(column in fit.redundant for column in columns) or not self._test([name]).df:
            return _Standing.TIED
        if not self._is_unclear([name]):
            return _Standing.SMALL if self._is_clear([name]) else _Standing.UNTESTED
        return _Standing.HIDDEN if self._hidden_by(name) else _Standing.UNCLEAR


def whole_percent(share: float) -> str:
    return "under 1%" if share < 0.005 else "over 99%" if share > 0.995 else percent(round(share, 2))
