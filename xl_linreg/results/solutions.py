"""LINSOLVE: the input at which the prediction reaches a target.

The curve is sampled on a grid that holds its turning points, so that each crossing of the target lies between two
neighbours and is then found exactly. The bounds are those of inverse prediction (Draper and Smith, Applied Regression
Analysis, section 3.2): the ends of the stretch around the solution in which the target is inside the interval.
A turning point is where the slope is 0, so its bounds come in the same way from the slope's interval (Fieller, 1954).
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.goals import read_goals
from xl_linreg.model.arrays import Floats, Ints, Mask, row_blocks
from xl_linreg.model.roots import Curves, find_maxima, find_roots
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model
from xl_linreg.results.methods import method_of
from xl_linreg.results.response_curve import ResponseCurve
from xl_linreg.results.table import Beside, Table, shown
from xl_linreg.wording import figure, joined, listing

HEADINGS = ("Solution", "Lower", "Upper", "Note")
_CELLS_AT_ONCE = 1_000_000


class _Answer(NamedTuple):
    value: float
    """Infinite where there is none, and NaN where the question is incomplete."""
    note: str = ""
    fix: str = ""
    is_ambiguous: bool = False


def solution_table(model: Model, target: object, others: object) -> Table:
    options = model.options
    goals = read_goals(target, others, model.sample, model.encoding, options)
    curve = ResponseCurve(model, goals.column, goals.others)
    wants_bounds = not {"Lower", "Upper"}.isdisjoint(shown(HEADINGS, options))
    width = len(model.encoding.names)
    curves = len(np.unique(goals.rows))
    Budget().require(len(curve.grid) * (len(goals.rows) * 3e-8 + curves * (1e-7 + 3e-8 * width + 1e-10 * width**2)))

    levels = np.array([model.scale.forward(target) for target in goals.targets.tolist()])
    answers: list[_Answer] = []
    bounds = np.full((2, len(levels)), np.nan)
    for part in row_blocks(len(levels), max(1, _CELLS_AT_ONCE // len(curve.grid) // (width if curves > 1 else 1))):
        rows = goals.rows[part]
        answers += _solve(curve, rows, levels[part], goals.targets[part])
        found, targets = np.array([each.value for each in answers[part]]), goals.targets[part]
        turns = np.isinf(targets) & ~np.isin(found, curve.breakpoints) & (not curve.is_seasonal)
        for interval, wanted in (curve.bounds, np.isfinite(targets)), (curve.bounds_of_slope, turns):
            if wants_bounds and wanted.any():
                goal = np.nan_to_num(targets[wanted], posinf=0.0, neginf=0.0)
                bounds[:, part][:, wanted] = _bounds(curve, interval, rows[wanted], goal, found[wanted])
    layout, solutions = goals.layout, np.array([each.value for each in answers])
    beside = Beside("target", layout.top, layout.top > 0, layout.across, goals.blank, layout.grid_width)
    if options.predicts_bare:
        solutions[[each.is_ambiguous for each in answers]] = np.inf
        if len(answers) == 1 and np.isinf(solutions[0]) and not layout.top:
            raise InputError(answers[0].note, answers[0].fix, NUM)
        return Table(HEADINGS[:1], [solutions], bare=True, beside=beside)
    has_bounds = np.isfinite(goals.targets) | ~np.isin(solutions, curve.breakpoints)  # a peak at a kink has none
    open_ended = np.isnan(bounds).any(axis=0) & has_bounds & wants_bounds
    notes = np.array([_note(model, *each) for each in zip(answers, open_ended)], object)
    return Table(HEADINGS, [solutions, *bounds, notes], beside=beside).showing(options.show)


def _note(model: Model, answer: _Answer, is_open_ended: bool) -> str:
    if not math.isfinite(answer.value):
        return joined(answer.note, answer.fix)
    timeline, fit = model.sample.timeline, model.fit
    note = answer.note if timeline is None else joined(f"It is for {timeline.next_period}.", answer.note)
    if not is_open_ended:
        return note
    needs_spread = model.options.interval != "mean" and model.family.is_additive
    if math.isnan(fit.sigma) or (needs_spread and math.isnan(fit.standard_error)):
        return joined(note, method_of(model).why_no_interval())
    return joined(note, "A bound is missing because the data cannot rule out any value on that side.")


def _sample(curve: ResponseCurve, rows: Ints) -> tuple[Floats, Floats]:
    """Inputs and values, each targets × grid. A point beside a turn moves onto it, so that no crossings hide there."""
    distinct, places = np.unique(rows, return_inverse=True)
    x = np.tile(curve.grid, (len(distinct), 1))
    values = curve.values(np.repeat(distinct, len(curve.grid)), x.ravel()).reshape(x.shape)
    rises = np.diff(values)
    rises[np.abs(rises) <= 1e-13 * np.abs(values[:, 1:])] = 0.0
    turns = (rises[:, :-1] * rises[:, 1:] < 0) & ~np.isin(curve.grid[1:-1], curve.breakpoints)
    if turns.any() and not curve.is_calendar:
        which, before = np.nonzero(turns)
        signs = np.sign(rises[which, before])
        peaks = find_maxima(curve.values, distinct[which], signs, x[which, before], x[which, before + 2])
        x[which, before + 1], values[which, before + 1] = peaks, curve.values(distinct[which], peaks)
    return x[places], values[places]


def _solve(curve: ResponseCurve, rows: Ints, levels: Floats, targets: Floats) -> list[_Answer]:
    grid, values = _sample(curve, rows)
    gaps = values - levels[:, None]
    # A target that the curve touches at a grid point, such as its peak, is reached there whatever the rounding.
    gaps[np.abs(gaps) <= 4e-16 * np.abs(levels[:, None])] = 0.0
    which, before = np.nonzero((gaps[:, :-1] * np.sign(gaps[:, 1:]) < 0) | (gaps[:, 1:] == 0))
    roots = grid[which, before + 1]
    is_jump = np.zeros(len(roots), bool)
    if not curve.is_seasonal:
        between = np.flatnonzero(gaps[which, before + 1] != 0)

        def gap(at: Ints, x: Floats) -> Floats:
            return curve.values(rows[at], x) - levels[at]

        cases, left = which[between], before[between]
        roots[between] = find_roots(gap, cases, grid[cases, left], roots[between])
        crossing = np.abs(gaps[cases, left] - gaps[cases, left + 1])
        is_jump[between] = np.isin(grid[cases, left], curve.breakpoints) & (
            np.abs(gap(cases, roots[between])) > 1e-6 * crossing + 1e-12 * np.abs(levels[cases])
        )
    starts = np.searchsorted(which, np.arange(len(rows) + 1)).tolist()
    answers = []
    for case, (start, end) in enumerate(pairwise(starts)):
        own, jumps = roots[start:end], is_jump[start:end]
        if np.isinf(targets[case]) and not np.isnan(values[case]).all():
            answers.append(_turning_point(curve, targets[case] > 0, grid[case], values[case]))
        elif len(own) > jumps.sum():
            answers.append(_choose(curve, own[~jumps].tolist()))
        else:
            answers.append(_unreachable(curve, float(targets[case]), float(levels[case]), values[case], own))
    return answers


def _choose(curve: ResponseCurve, roots: list[float]) -> _Answer:
    """The solution inside the data or nearest to it. Of several inside, the lowest."""
    span = curve.highest - curve.lowest or 1.0

    def distance(root: float) -> float:
        return float(f"{round(max(curve.lowest - root, root - curve.highest, 0.0) / span, 9):.9e}")

    best, *rest = sorted(roots, key=distance) if len(roots) > 1 else roots
    notes = []
    if distance(best):
        notes.append(f"{curve.name} {curve.write(best)} is outside the data ({curve.data}).")
    if curve.is_flag and min(abs(best), abs(best - 1)) > 1e-9:
        notes.append(f"{curve.name} is only ever 0 or 1, and neither meets the target exactly.")
    if curve.is_seasonal:
        notes.append("It is the day on which the prediction passes the target.")
    if not rest:
        return _Answer(best, " ".join(notes))
    others = listing([curve.write(root) for root in rest[:3]], 3, total=len(rest))
    if distance(rest[0]):
        return _Answer(best, " ".join([*notes, f"The target is also reached at {others}, further outside the data."]))
    note = f"The target is reached more than once inside the data: at {curve.write(best)}, and also at {others}."
    return _Answer(best, note, 'Add "show=Solution, Note" to the options to see the lowest with this note.', True)


def _turning_point(curve: ResponseCurve, is_peak: bool, x: Floats, values: Floats) -> _Answer:
    """The best one inside the data."""
    y, most = curve.model.y_name, "highest" if is_peak else "lowest"
    inside = (x >= curve.lowest) & (x <= curve.highest) & ~np.isnan(values)
    x, values, heights = x[inside], values[inside], values[inside] * (1 if is_peak else -1)
    moves = np.flatnonzero(np.abs(np.diff(heights)) > 1e-13 * np.abs(heights).max(initial=0.0))
    rises = np.diff(heights)[moves] > 0
    if not len(moves):
        return _Answer(np.inf, f"The prediction does not change with {curve.name}.", "Solve for another predictor.")
    turns = moves[:-1][rises[:-1] & ~rises[1:]] + 1
    edge = f"It is {most} at the edge, where {curve.name} is {curve.write(float(x[heights.argmax()]))}."
    if not len(turns):
        fix = "If the model is a straight line, allow a curve with degree=2."
        return _Answer(np.inf, f"{y} does not turn inside the data. {edge}", fix)
    best = turns[heights[turns].argmax()]
    note = "" if curve.unset else f"There {y} is {figure(float(curve.model.in_y_units(values[best])), 6)}."
    return _Answer(float(x[best]), joined(note, "" if np.isclose(heights[best], heights.max(), 1e-12, 0) else edge))


def _unreachable(curve: ResponseCurve, target: float, level: float, values: Floats, jumps: Floats) -> _Answer:
    model, y = curve.model, curve.model.y_name
    if np.isnan(target):
        return _Answer(np.nan, "The target is missing.")
    if np.isnan(level) and np.isfinite(target):
        allowed = "a chance between 0% and 100%" if model.family.is_chance else "above 0"
        return _Answer(np.inf, f"No prediction is {figure(target, 6)}.", f"Give a target that is {allowed}.")
    if np.isnan(values).all():
        earlier = "" if model.sample.timeline is None else ", and in the latest data for a gap that a lag needs"
        fix = f"Look in others for a gap or a new category{earlier}."
        return _Answer(np.nan, "The model cannot predict this case.", fix)
    if len(jumps):
        note = f"{y} jumps past {figure(target, 6)} where {curve.name} is {curve.write(float(jumps[0]))}."
        return _Answer(np.inf, note, "Choose a target on either side of the jump.")
    lowest, highest = float(np.nanmin(values)), float(np.nanmax(values))
    if highest - lowest <= 1e-12 * abs(highest):
        return _Answer(np.inf, f"The prediction does not change with {curve.name}.", "Solve for another predictor.")
    word, limit = ("most", highest) if level > highest else ("least", lowest)
    reach = figure(float(model.in_y_units(np.asarray(limit))), 6)
    when = "" if model.sample.timeline is None else f" in {model.sample.timeline.next_period}"
    note = f"No {curve.name} makes {y} {figure(target, 6)}{when}: the {word} that the model gives is {reach}."
    return _Answer(np.inf, note, "Choose a target within reach, or change the other predictors.")


def _bounds(curve: ResponseCurve, interval: Curves, rows: Ints, targets: Floats, solutions: Floats) -> Floats:
    """2 × targets: on each side of the solution, the nearest input at which the target leaves the interval."""

    def excess(at: Ints, x: Floats) -> Floats:
        lower, upper = interval(rows[at], x)
        return np.asarray(np.maximum(lower - targets[at], targets[at] - upper))

    grid = curve.grid
    distinct, places = np.unique(rows, return_inverse=True)
    sampled = interval(np.repeat(distinct, len(grid)), np.tile(grid, len(distinct)))
    lower, upper = sampled.reshape(2, len(distinct), -1)[:, places]
    outside: Mask = ((lower > targets[:, None]) | (upper < targets[:, None])) & np.isfinite(solutions[:, None])
    bounds = np.full((2, len(rows)), np.nan)
    for bound, side in zip(bounds, (-1, 1)):
        ordered = grid[::side]
        beyond = outside[:, ::side] & (side * ordered > side * solutions[:, None])
        cases = np.flatnonzero(beyond.any(axis=1))
        first = beyond[cases].argmax(axis=1)
        inner = side * np.maximum(side * ordered[np.maximum(first - 1, 0)], side * solutions[cases])
        bound[cases] = inner
        if not curve.is_seasonal:
            wide = excess(cases, inner) < 0
            bound[cases[wide]] = find_roots(excess, cases[wide], inner[wide], ordered[first[wide]])
    return bounds
