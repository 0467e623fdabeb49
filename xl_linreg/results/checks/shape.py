"""Does the data bend in a way that the model misses, and which term would follow it?"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.arrays import Floats, mean, root_mean_square
from xl_linreg.model.fit import Scores
from xl_linreg.model.inference import diagnostics
from xl_linreg.model.inference.diagnostics import Test
from xl_linreg.model.ordering import first_largest, largest_first
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advice, Advisor, advised, sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, matters, tested
from xl_linreg.wording import short

_HIGHEST_POWER_ADVISED = 4
_KINKS_TRIED = np.linspace(0.1, 0.9, 17)
_COST_OF_CHOOSING_A_KINK = 6  # in units of chi-squared: the best of many places fits some noise too
_COMPARE = "LINCOMPARE shows which predicts best."


def curvature(advisor: Advisor, scores: Scores) -> Iterator[Finding]:
    model, design = advisor.model, advisor.model.design
    smooth = (at for at, each in model.encoding.numeric.items() if not each.breakpoints)
    numeric = [at for at in smooth if not is_flag(design.variables[:, at])]
    tests = [diagnostics.curvature(scores, design.variables[:, at], _next_power(model, at)) for at in numeric]
    is_flat = abs(model.fit.r_squared) < 1e-12  # then the predictions differ by rounding alone
    if tests and len(model.encoding.predictors) > 1 and not is_flat:
        line = model.fit.linear_predictor - model.data.offset.of(design.variables)
        tests.append(diagnostics.curvature(scores, line, 2))
    if all(math.isnan(test.p) for test in tests):
        return
    tests = diagnostics.corrected(tests)
    large = [test if matters(scores, test) else diagnostics.UNTESTED for test in tests]
    is_large = any(test is not diagnostics.UNTESTED for test in large)
    best = diagnostics.strongest(large if is_large else tests)
    test = tests[best]
    if not test.p < SIGNIFICANT:
        yield tested(model, "OK", Check.CURVATURE, "No clear sign of curvature", "", test)
        return
    # A bend along one predictor bends the predictions too, and the predictor is the more useful thing to name.
    if best == len(numeric) and tests[own := diagnostics.strongest(large[:-1])].size >= test.size / 2:
        best = own if matters(scores, tests[own]) else best
    subject = "The log-odds curve" if model.family.is_chance else "The data curves"
    where = short(model.encoding.variables[numeric[best]].name) if best < len(numeric) else "the predictions"
    if not is_large:
        found = f"{subject} slightly along {where}"
        yield tested(model, "Note", Check.CURVATURE, found, sentence(advisor.rescale), test)
        return
    term = _best_bend(advisor, scores, numeric[best], tests[best]) if best < len(numeric) else _product(advisor, scores)
    advice = advised(sentence(advisor.rescale, term) or "Look for a predictor that is missing.", _COMPARE)
    found = f"{subject} along {where} in a way that the model misses"
    yield tested(model, "Warning", Check.CURVATURE, found, advice, test)


def _next_power(model: Model, variable: int) -> int:
    return 1 + max(monomial.count(variable) for monomial in model.design.monomials)


def _best_bend(advisor: Advisor, scores: Scores, at: int, power_test: Test) -> Advice | None:
    """The next power, unless a log or a kink follows the bend better."""
    model, predictor = advisor.model, advisor.model.encoding.numeric[at]
    values, power, name = model.design.variables[:, at], _next_power(model, at), bracketed(predictor.heading)
    has_kink = any(each.keyword == "kink" and each.column == predictor.column for each in model.encoding.predictors)
    gains: dict[str, float] = {}
    log = f"ln({name})"
    if power <= _HIGHEST_POWER_ADVISED and not has_kink:
        gains[f"{predictor.as_term}^{power}"] = power_test.size
    if predictor.is_identity and not predictor.numbers_in(model.sample).dates:
        if values.min() > 0:
            gains[log] = diagnostics.added_column(scores, scores.weighted(np.log(values))).size
        cost = _COST_OF_CHOOSING_A_KINK * (1 - power_test.size) / scores.misfit
        places = _kink_places(values)
        if len(places) and (kinks := diagnostics.gains_from_kinks(scores, values, places)).any():
            best = first_largest(kinks)
            gains[f"kink({name}, {label(float(places[best]))})"] = float(kinks[best]) - cost
    gains = {term: gain for term, gain in gains.items() if gain > 0}
    if not gains:
        return None
    term = list(gains)[first_largest(np.array(list(gains.values())))]
    brings_the_column = model.options.terms is None and predictor.is_identity and term != log
    return advisor.add_terms(term, predictor if brings_the_column else None)


def _kink_places(values: Floats) -> Floats:
    """Round numbers among the middle four fifths of the values."""
    ordered = np.sort(values)
    places = ordered[(_KINKS_TRIED * len(values)).astype(np.intp)].tolist()
    if not (span := places[-1] - places[0]):
        return np.empty(0)
    decimals = -math.floor(math.log10(span / 8))
    rounded = np.array(sorted({round(place, decimals) for place in places}))
    return np.asarray(rounded[(ordered[0] < rounded) & (rounded < ordered[-1])])


def _product(advisor: Advisor, scores: Scores) -> Advice | None:
    """The most useful product of two of the four variables with the largest effects."""
    model, design = advisor.model, advisor.model.design
    columns = {monomial[0]: column for column, monomial in enumerate(design.monomials) if len(monomial) == 1}
    predictors = [each.predictor for each in model.encoding.variables]
    usable = [at for at in columns if not ((each := predictors[at]).breakpoints or each.delay or each.marks_gaps)]

    def centred(at: int) -> Floats:
        return design.variables[:, at] - mean(design.variables[:, at])

    effects = np.array([abs(model.fit.coefficients[columns[at]]) * root_mean_square(centred(at)) for at in usable])
    chosen = sorted(usable[place] for place in largest_first(np.nan_to_num(effects))[:4])
    if not (pairs := list(combinations(chosen, 2))):
        return None
    tests = [diagnostics.added_shape(scores, centred(first) * centred(second)) for first, second in pairs]
    best = diagnostics.strongest(tests)
    term = "*".join(predictors[at].as_term for at in pairs[best])
    return advisor.add_terms(term) if tests[best].p < SIGNIFICANT else None
