"""One figure for a driver: the change in the average prediction over the rows used, in y's own units."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.values.cells import category_key
from xl_linreg.model.arrays import Floats
from xl_linreg.problem import Model
from xl_linreg.results.effects.axes import Axis, CategoryAxis, NumberAxis, axis_of
from xl_linreg.results.effects.contrasts import Contrast, Kind, between
from xl_linreg.results.effects.scenarios import AS_THEY_ARE, Scenario, Scenarios
from xl_linreg.results.estimate import Bounded, Estimate
from xl_linreg.wording import listing, nearest, quoted, short


class AverageEffect(NamedTuple):
    change: Estimate
    start: Estimate
    """The average prediction that it is a change from."""
    is_slope: bool = False

    def percent(self, model: Model) -> Bounded:
        """The change as a share of the start. The interval of a ratio is taken on its log, where it has one."""
        if not self.start.value.item() > 0:
            return Bounded(math.nan)
        share = self.change / self.start
        if self.is_slope or model.scale.is_linear:
            return share.bounded(model)
        return Bounded(*np.expm1(share.through(np.log1p(share.value), 1 / (1 + share.value)).bounded(model)).tolist())


def named_effect(model: Model, driver: str, value: str | None = None) -> AverageEffect:
    """Between a driver's two values, or from a category's baseline to `value`; or else for each unit of a number."""
    axis = measurable(axis_of(Scenarios(model), driver))
    if value is None and (contrast := two_values(axis)):
        return average_change(axis, contrast)
    if isinstance(axis, NumberAxis):
        if value is not None:
            raise InputError(f"{short(driver)} is a number, so it has no value to name.", "Leave that part out.")
        return average_slope(axis)
    if value is None:
        problem = f"{short(driver)} has {len(axis.labels):,} values, so it has no one effect."
        raise InputError(problem, f"Name one of them, as in effect:{short(driver)}: {short(axis.labels[-1])}.")
    keys = [category_key(each) for each in axis.labels]
    if category_key(value) not in keys:
        problem = f"{short(driver)} has no value {quoted(value)} in the rows used."
        raise InputError(problem, nearest(value, axis.labels, problem))
    if (category := keys.index(category_key(value))) not in axis.comparable:
        raise _tied(axis)
    return average_change(axis, between(axis, 0, category))


def elasticity(model: Model, driver: str) -> float:
    axis = measurable(axis_of(Scenarios(model), driver))
    if not isinstance(axis, NumberAxis) or axis.is_flag or axis.are_dates:
        problem = f"{short(driver)} is not an amount, so 1% more of it has no meaning."
        raise InputError(problem, f"Ask for percent:{short(driver)}.", NA)
    return average_slope(axis, log_shift=0.0).percent(model).value


def measurable(axis: Axis) -> Axis:
    """Raises InputError where the driver has no one lasting effect."""
    driver, y = axis.driver, axis.model.y_name
    if axis.lacks_combinations:
        problem = f"The data lacks some combinations of {short(driver)} and {listing(axis.partners, 2)}."
        raise InputError(problem, "Merge small categories, or take their product out of terms=.", NA)
    if not (axis.is_measurable if isinstance(axis, NumberAxis) else len(axis.comparable) > 1):
        raise _tied(axis)
    if axis.holds_earlier_y:
        raise InputError(
            f"Through the earlier {y}, a change never settles or differs from case to case, so it has no lasting size.",
            f"LINEXPLAIN gives the first period's effect. Or leave the lag of {y} out.",
            NA,
        )
    return axis


def _tied(axis: Axis) -> InputError:
    others = listing(axis.tied_terms(axis.scenarios.ties(axis.columns)), 2)
    why = f"cannot be told apart from {others}" if others else "never varies apart from its own other terms"
    return InputError(f"{short(axis.driver)} {why}, so its effect cannot be measured.", "See LINFIT's notes.", NA)


def two_values(axis: Axis, at_jump: bool = False) -> Contrast | None:
    """From the baseline to the other value, if it has just two. `at_jump` takes a step's, whatever slopes it has."""
    if isinstance(axis, CategoryAxis):
        return between(axis, 0, 1) if len(axis.labels) == 2 else None
    if len(axis.jumps) == 1 and (at_jump or not axis.slopes):
        ((jump, at),) = axis.jumps.items()
        return Contrast(Kind.JUMP, Scenario({at: 0.0}), Scenario({at: 1.0}), end=jump.breakpoints[0])
    low, high = axis.known.min(), axis.known.max()
    if axis.is_trend or not np.isin(axis.known, [low, high]).all() or not np.isfinite(axis.variables_at(low)).all():
        return None
    return Contrast(Kind.VALUES, axis.at(low), axis.at(high), axis.write(low), axis.write(high))


def average_change(axis: Axis, contrast: Contrast) -> AverageEffect:
    start, end = (axis.scenarios.average(axis.scenarios.all_rows, each) for each in (contrast.before, contrast.after))
    return AverageEffect(end - start, start)


def average_slope(axis: NumberAxis, log_shift: float | None = None) -> AverageEffect:
    """By the column or, with `log_shift`, by ln(column + log_shift). Both derivatives are central differences.

    The first gives the direction in which each row's variables move. The second goes far enough along it that
    rounding in the predictions does not matter.
    """
    scenarios, rows = axis.scenarios, axis.scenarios.all_rows
    if not axis.slopes:
        problem = f"{short(axis.driver)} acts only through its steps, so it has no one effect."
        raise InputError(problem, "LINEXPLAIN gives each step.", NA)
    if log_shift is None:
        sizes = np.abs(axis.known)
        nudge = max(1e-6 * min(np.ptp(axis.known), sizes[sizes > 0].min()), 2.0**-36 * sizes.max())
        nudge = 2.0 ** math.ceil(math.log2(nudge))  # adding a power of two seldom rounds
        down, up = (axis.moved(rows, each) for each in (-nudge, nudge))
    else:
        nudge = 2.0**-17
        down, up = (axis.moved(rows, each * log_shift, 1 + each) for each in (-nudge, nudge))
    places = list(up.setting)
    own = rows.variables[:, places].T
    direction = np.array([np.subtract(up.setting[at], down.setting[at]) for at in places]) / (2 * nudge)
    if log_shift is not None:
        direction[:, np.isnan(direction).any(axis=0) & (axis.values + log_shift == 0)] = 0.0
    if not np.isfinite(direction).all():
        problem = f"The curve of {short(axis.driver)} is vertical at some of its values, so it has no average slope."
        raise InputError(problem, f"Ask for elasticity:{short(axis.driver)}, or see LINEXPLAIN.", NA)
    speed = (np.abs(direction) / np.maximum(np.ptp(own, axis=1), 1e-300)[:, None]).max(axis=0)
    reach = 1e-5 / np.where(speed > 0, speed, 1.0)
    start, end = (
        scenarios.eta(rows, up._replace(setting=dict(zip(places, own + side * reach * direction)))) for side in (-1, 1)
    )
    slopes = (end.in_y_units(axis.model) - start.in_y_units(axis.model)) * (0.5 / reach)
    return AverageEffect(slopes.sum(rows.shares), scenarios.average(rows, Scenario(AS_THEY_ARE)), is_slope=True)


def effect_curve(axis: NumberAxis, points: int = 25) -> tuple[Floats, Floats]:
    """Partial dependence (Friedman, 2001): values across the data and through each kink, and the average prediction."""
    scenarios, model = axis.scenarios, axis.model
    jumps = [each.breakpoints[0] for each in axis.jumps]
    grid = np.union1d(axis.grid(0.0, points), [*axis.kinks, *jumps, *np.nextafter(jumps, -np.inf)])
    adds_up = model.scale.is_linear and all(len(each) <= 1 for each in model.design.monomials)
    rows = scenarios.typical if adds_up else scenarios.some_rows
    return axis.shown(grid), np.concatenate([scenarios.average(rows, axis.at(each)).value for each in grid])
