"""LINRANK: the groups in order of how far they beat what the predictors lead one to expect."""

import numpy as np

from xl_linreg.building import build_problem
from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.values.cells import number_or_label
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.distributions import critical_t
from xl_linreg.model.inference.random_intercept import GroupEffects, RandomIntercept
from xl_linreg.model.work import Budget, least_squares_cost
from xl_linreg.problem import Problem
from xl_linreg.results.many_fits import groups_of
from xl_linreg.results.table import Table, no_notes
from xl_linreg.wording import joined, short

_HEADINGS = ("Group", "Rank", "Rows", "Actual", "Expected", "Raw difference", "Difference", "Lower", "Upper", "Note")
_IN_LOGS = "With log=y, Actual and Expected are geometric means, and each difference is a share: 0.05 is 5% more."


def rank_table(problem: Problem) -> Table:
    if problem.sample.sheet.x_omitted and problem.options.terms is None:  # the order of the rows is no predictor here
        problem = build_problem(problem.sample, [], problem.options)
    sample, data, groups = problem.sample, problem.data, groups_of(problem)
    counts = np.bincount(sample.take(groups.codes), minlength=len(groups.keys))
    present, codes = np.flatnonzero(counts), (np.cumsum(counts > 0) - 1)[sample.take(groups.codes)]
    effects = _effects(problem, codes, len(present))

    actual = data.offset.constant + np.bincount(codes, data.shares * data.y) / np.bincount(codes, data.shares)
    margin = critical_t(problem.options.level, len(present) - 1) * effects.errors
    lower, upper = effects.shrunk - margin, effects.shrunk + margin
    if is_chance := not effects.p_value < 1 - problem.options.level:  # every difference may then be 0
        lower, upper = np.minimum(lower, 0.0), np.maximum(upper, 0.0)
    differences = np.array([effects.raw, effects.shrunk, lower, upper])
    ranks = np.where(np.isnan(margin), np.nan, _ranks(effects.shrunk))
    figures = np.full((7, len(counts)), np.nan)
    figures[:, present] = [
        ranks,
        *problem.in_y_units(np.array([actual, actual - effects.raw])),
        *(np.expm1(differences) if problem.scale.is_relative else differences),
    ]

    notes = no_notes(len(counts))
    notes[figures[-2] > 0], notes[figures[-1] < 0] = "Clearly above expected.", "Clearly below expected."
    notes[counts == 0] = f"Not ranked: it has no usable {sample.sheet.y.line}s."
    order = np.lexsort((-figures[3], figures[0]))
    verdict = "The groups differ no more than chance would make them"
    if np.isnan(margin).all():
        notes[order[0]] = f"{verdict}, so there is nothing to rank."
    elif is_chance:
        notes[order[0]] = f"{verdict}, so the ranks mean little."
    notes[order[0]] = joined(notes[order[0]], _IN_LOGS if problem.scale.is_relative else "", *sample.remarks())

    labels, (ranks, *rest) = [number_or_label(groups.cells[at]) for at in order], figures[:, order]
    columns = [labels, ranks, counts[order].astype(float), *rest, notes[order]]
    return Table(_HEADINGS, columns, labelled=True).showing(problem.options.show)


def _effects(problem: Problem, codes: Ints, count: int) -> GroupEffects:
    name, line = short(groups_of(problem).source.name), problem.line
    if count < 2:
        raise InputError(f"{name} is the same in every {line} used.", "Give a column with at least two groups.", NUM)
    budget = Budget()
    budget.spend(100 * least_squares_cost(count, len(problem.design.monomials)))
    model = RandomIntercept(problem.fitted(budget).fit, codes)
    if model.within_df < 1:
        raise InputError(
            f"There are too few {line}s for each {name} to tell a real difference from luck.",
            f"Give several {line}s for each, such as one a month. With one each, LINRESID shows who beats the line.",
            NUM,
        )
    if model.between_df < 1:
        raise InputError(
            f"The predictors already tell each {name} from the others, so no difference is left to rank.",
            f"Leave {name} out of the terms, and any column that only names it or describes it.",
            NUM,
        )
    return model.effects()


def _ranks(values: Floats) -> Floats:
    """1 for the highest. Those that differ by rounding alone share a rank."""
    higher = len(values) - np.searchsorted(np.sort(values), values + 1e-9 * np.abs(values).max(), side="right")
    return np.asarray(higher + 1, float)
