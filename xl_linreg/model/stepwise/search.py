"""Forward selection of hinges and products, as in MARS (Friedman, 1991), and then removal of what adds nothing."""

import math
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from xl_linreg.model.estimators.irls import Likelihood
from xl_linreg.model.stepwise.features import FEWEST_ROWS, Factor, Feature, Features
from xl_linreg.model.stepwise.ridge import UNSHRUNK, Ridge, fit_ridge
from xl_linreg.model.work import Budget

# A score test's χ² must pass these. There are far more products than hinges to choose among.
_HINGE_THRESHOLD, _PRODUCT_THRESHOLD = 6.0, 14.0
_FIRST_MARGIN = 4.0  # on top of 2 ln m, which is about the largest χ² that chance gives among m candidates
_ROBUST_SHARE = 0.3  # of the threshold, which the same test must pass with White's variance
_TO_KEEP_PLAIN, _TO_KEEP_ADDED = 1.0, 4.0
_MOST_ADDED, _ROWS_FOR_EACH = 20, 15
_MOST_FACTORS = 28
_TWINS = 0.9995  # a correlation. Below it a second column can still help, as a credit rating does beside the limit


class Found(NamedTuple):
    features: list[Feature]
    fit: Ridge


def fitted(
    table: Features, features: list[Feature], response: Likelihood, budget: Budget, start: Ridge | None
) -> Found:
    groups = [_group(table, feature) for feature in features]
    return Found(features, fit_ridge(table.standardized(features)[0], groups, response, budget, start))


def _group(table: Features, feature: Feature) -> Hashable:
    """The features that share a penalty."""
    first = feature[0]
    if len(feature) > 1 or first.side:
        return "products" if len(feature) > 1 else "hinges"
    if not table.terms[first.term].may_shrink:
        return UNSHRUNK
    return first.term if table.is_level(first) else "numbers"


def search(table: Features, response: Likelihood, budget: Budget) -> Found:
    """Hinges come first, so that a product does not stand in for a curve. A twin must earn its place as they do."""
    found = fitted(table, table.plain(), response, budget, None)
    if twins := _twins(table, found):
        found = fitted(table, [each for each in found.features if each not in twins], response, budget, found.fit)
    hinges, plain_count = list(table.hinges()), len(found.features)
    most = min(_MOST_ADDED, table.count // _ROWS_FOR_EACH)
    for stage in range(3):
        added = len(found.features) - plain_count
        absent = {each[0].term for each in twins if each not in found.features}
        candidates = twins + [each for each in hinges if each[0].term not in absent]
        candidates += _products(table, found) if stage else []
        candidates = [each for each in candidates if each not in found.features]
        room = most - added if stage == 2 else (most - added + 1) // 2
        if chosen := _forward(table, found.fit, candidates, room, not added, budget):
            found = fitted(table, found.features + chosen, response, budget, found.fit)
        elif stage:
            break
    return found


def _twins(table: Features, plain: Found) -> list[Feature]:
    """The numbers that all but repeat one with a larger effect. Shrinkage would split one effect between the two."""
    terms = [table.terms[factor.term] for (factor,) in plain.features]
    places = [at for at, term in enumerate(terms) if term.may_bend and term.may_drop]
    numbers, effects = [plain.features[at] for at in places], np.abs(plain.fit.coefficients[1:][places])
    values = table.standardized(numbers)[0]
    correlations = np.abs(values @ values.T) / table.count
    kept: list[int] = []
    for at in np.argsort(-effects.round(3), kind="stable").tolist():
        if not (correlations[at, kept] >= _TWINS).any():
            kept.append(at)
    return [each for at, each in enumerate(numbers) if at not in kept]


def _products(table: Features, found: Found) -> list[Feature]:
    """Of the factors with the largest effects. Each term's largest comes before any term's second."""
    effects = np.abs(found.fit.coefficients[1:]) * found.fit.weighted[1:].std(axis=1)
    by_term: dict[int, list[Factor]] = {}
    for at in np.argsort(-effects, kind="stable").tolist():
        factor, *others = found.features[at]
        if not others and table.terms[factor.term].may_cross:
            by_term.setdefault(factor.term, []).append(factor)
    ranks = {factor: at + 3 * place for at, own in enumerate(by_term.values()) for place, factor in enumerate(own)}
    factors = sorted(sorted(ranks, key=ranks.__getitem__)[:_MOST_FACTORS])
    if not factors:
        return []
    present = np.array([table.values(factor) != 0 for factor in factors], np.float32)
    shared = present @ present.T
    pairs = combinations(enumerate(factors), 2)
    return [(a, b) for (i, a), (j, b) in pairs if a.term != b.term and shared[i, j] >= FEWEST_ROWS]


def _forward(
    table: Features, fit: Ridge, candidates: Sequence[Feature], room: int, is_first: bool, budget: Budget
) -> list[Feature]:
    """The candidates whose score tests pass, each allowing for those before it (modified Gram-Schmidt).

    The first addition to the plain model must pass a test that allows for the number of candidates.
    """
    if not candidates or room <= 0:
        return []
    budget.spend(table.count * len(candidates) * (4e-9 + 4e-11 * len(fit.coefficients)))
    columns = table.for_screening(candidates, fit.roots)
    overlaps = (columns @ fit.weighted.T.astype(np.float32)).astype(float)
    projections = overlaps @ fit.inverse
    lengths = np.vecdot(columns, columns) - np.vecdot(overlaps, projections) + 1.0  # as if with a penalty of 1
    residuals, leverage = fit.residuals, fit.leverage
    scores = columns @ residuals.astype(np.float32)
    directions, loadings = np.empty((0, table.count)), np.empty((0, len(candidates)))
    needed = np.array([_HINGE_THRESHOLD if len(each) == 1 else _PRODUCT_THRESHOLD for each in candidates])
    chosen: list[Feature] = []
    for _ in range(3 * room):
        least = 2 * math.log(len(candidates)) + _FIRST_MARGIN if is_first and not chosen else 0.0
        share_left = 1.0 if fit.dispersion == 1 else (residuals @ residuals) / (fit.residuals @ fit.residuals)
        excess = scores**2 / np.maximum(lengths, 1.0) / (fit.dispersion * share_left) - np.maximum(needed, least)
        best = int(excess.argmax())
        if not excess[best] > 0 or len(chosen) == room:
            break
        threshold, needed[best] = max(needed[best], least), math.inf
        length = math.sqrt(lengths[best])
        direction = (columns[best] - projections[best] @ fit.weighted - loadings[:, best] @ directions) / length
        step = scores[best] / length
        # By White's variance too, or a few large errors would pass for a pattern.
        if step**2 < _ROBUST_SHARE * threshold * (direction**2 @ (residuals / (1 - leverage)) ** 2):
            continue
        loading = columns @ direction.astype(np.float32)
        residuals, leverage = residuals - step * direction, np.minimum(leverage + direction**2, 0.999)
        scores, lengths = scores - step * loading, lengths - loading**2
        directions, loadings = np.vstack([directions, direction]), np.vstack([loadings, loading])
        chosen.append(candidates[best])
    return chosen


def pruned(table: Features, found: Found, response: Likelihood, budget: Budget) -> Found:
    """Without the weakest terms, one at a time, while losing one costs less than its effective size foretells."""
    fit = found.fit
    coefficients, inverse = fit.coefficients.copy(), fit.inverse.copy()
    penalties = np.array([0, *(fit.penalties[_group(table, each)] for each in found.features)])
    blocks: dict[Feature, list[int]] = {}
    for at, feature in enumerate(found.features, 1):
        is_plain = len(feature) == 1 and not feature[0].side
        blocks.setdefault((Factor(feature[0].term, 0),) if is_plain else feature, []).append(at)

    def is_needed(key: Feature) -> bool:
        if len(key) > 1 or key[0].side:
            return any(key[0] in other for other in blocks if len(key) < len(other))
        users = sum(any(factor.term == key[0].term for factor in other) for other in blocks)
        return users > 1 or not table.terms[key[0].term].may_drop

    def worth(block: list[int]) -> float:
        """Wald's χ² for each effective coefficient."""
        own = inverse[block][:, block]
        effective = max(len(block) - penalties[block] @ own.diagonal(), 1.0)
        return float(coefficients[block] @ np.linalg.solve(own, coefficients[block])) / fit.dispersion / effective

    for key in sorted(blocks, key=lambda key: worth(blocks[key])):
        threshold = _TO_KEEP_ADDED if len(key) > 1 or key[0].side else _TO_KEEP_PLAIN
        if worth(block := blocks[key]) < threshold and not is_needed(key):
            sweep = np.linalg.solve(inverse[block][:, block], inverse[block]).T
            coefficients -= sweep @ coefficients[block]
            inverse -= sweep @ inverse[block]
            del blocks[key]
    kept = [found.features[at - 1] for block in blocks.values() for at in block]
    if len(kept) == len(found.features):
        return found
    return pruned(table, fitted(table, kept, response, budget, fit), response, budget)
