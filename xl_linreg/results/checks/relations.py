"""Is y simply calculated from some columns, or one of them from y? Values cannot tell which way round it is."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats
from xl_linreg.results.checks.advice import Advisor
from xl_linreg.results.checks.findings import Check, Finding
from xl_linreg.wording import figure, listing, percent, share_near_one, short

_NEARLY_PERFECT = 0.999
_MOST_UNEXPLAINED = 0.01  # of y's standard deviation, however coarsely y is rounded
_SINGLE_PRECISION = 2e-7  # in which many programs export their numbers
_ROWS_TRIED_FIRST, _MOST_COLUMNS, _SPARE_ROWS = 300, 100, 5


class Relation(NamedTuple):
    """y = constant + Σ amount × column in every row, to within the cells' rounding. Either side may be in logs."""

    columns: tuple[int, ...]
    """Of known_x."""
    amounts: tuple[float, ...]
    constant: float
    logs_y: bool
    logs_x: bool

    def sentence(self, sheet: Sheet) -> str:
        y, names = short(sheet.y.name), [short(sheet.x[at].name) for at in self.columns]
        amounts = [float(f"{amount:.4g}") for amount in self.amounts]
        if self.logs_x and self.logs_y and set(amounts) <= {1, -1} and len(names) <= 4:
            factors = "".join(f" {'×' if amount > 0 else '÷'} {name}" for amount, name in zip(amounts, names))
            return f"{y} is exactly {(figure(math.exp(self.constant)) + factors).removeprefix('1 × ')}."
        if len(names) == 1 and self.logs_x != self.logs_y:
            return f"{y} is exactly a log of {names[0]}." if self.logs_x else f"{names[0]} is exactly a log of {y}."
        if self.logs_x or self.logs_y or len(names) > 4:
            return f"{y} follows exactly from {listing(names, 4)}."
        is_multiple = len(names) == 1 and not self.constant and amounts[0] > 1
        if is_multiple and _digits(1 / self.amounts[0]) < _digits(amounts[0]):
            return f"{names[0]} is exactly {percent(1 / self.amounts[0], 4)} of {y}."
        parts = [(n, name if abs(n) == 1 else f"{figure(abs(n))} × {name}") for n, name in zip(amounts, names)]
        parts += [(self.constant, figure(abs(self.constant)))] if self.constant else []
        parts.sort(key=lambda part: part[0] < 0)
        total = "".join(f" {'+' if amount > 0 else '−'} {text}" for amount, text in parts)
        return f"{y} is exactly{total.removeprefix(' +')}."


def _digits(number: float) -> int:
    return len(f"{number:.3e}".partition("e")[0].rstrip("0"))


def exact_relation(sample: Sample) -> Relation | None:
    """Among the sample's columns of numbers. Rows with a gap are passed over, and so is a column with many gaps."""
    if len(np.unique(sample.y[:1000])) < _SPARE_ROWS:
        return None
    columns = {
        at: sample.take(each.values if each.missing is None else np.where(each.missing, np.nan, each.values))
        for (at, _), each in sample.columns.items()
        if isinstance(each, Numbers) and each is not sample.all_y
    }
    columns = {at: values for at, values in columns.items() if np.isnan(values).mean() <= 0.1}
    if not 0 < len(columns) <= _MOST_COLUMNS:
        return None
    table = np.array([sample.y, *columns.values()])
    table = table[:, ~np.isnan(table).any(axis=0)]
    spread = table[:, :: max(1, table.shape[1] // _ROWS_TRIED_FIRST)]
    for logs in product((False, True) if (table[0] > 0).all() else (False,), (False, True)):
        needed = [at for at in range(1, len(table)) if not logs[1] or (table[at] > 0).all()]
        if _exact_fit(spread[[0, *needed]], *logs) is None:
            continue
        for spare in needed[::-1]:
            fewer = [at for at in needed if at != spare]
            needed = needed if _exact_fit(spread[[0, *fewer]], *logs) is None else fewer
        if (found := _exact_fit(table[[0, *needed]], *logs)) is not None:
            places = tuple(list(columns)[at - 1] for at in needed)
            return Relation(places, tuple(found[1:].tolist()), float(found[0]), *logs)
    return None


def _exact_fit(table: Floats, logs_y: bool, logs_x: bool) -> Floats | None:
    """The constant, or 0 if rounding could hide it, and then the amounts. y is `table`'s first row."""
    if not 1 < len(table) <= table.shape[1] - _SPARE_ROWS:
        return None
    in_logs = np.array([logs_y] + [logs_x] * (len(table) - 1))[:, None]
    values = np.log(table, out=table.copy(), where=in_logs)
    rounding = np.array([[_rounding(each, is_y=not at)] for at, each in enumerate(table)])
    rounding = rounding + _SINGLE_PRECISION * np.abs(table)
    rounding = np.divide(rounding, table, out=rounding, where=in_logs)
    centres = values.mean(axis=1)
    centred = values - centres[:, None]
    sizes = np.abs(centred).max(axis=1).clip(1e-300)
    centred /= sizes[:, None]
    slopes = np.linalg.lstsq(centred[1:].T, centred[0], 1e-9)[0]
    errors, amounts = centred[0] - slopes @ centred[1:], slopes * sizes[0] / sizes[1:]
    allowed = rounding[0] + np.abs(amounts) @ rounding[1:]
    slack = float(allowed.mean())  # the fit itself is off by a share of the rounding
    is_within = (np.abs(errors) * sizes[0] <= allowed + slack).all()
    if not (is_within and errors.std() < _MOST_UNEXPLAINED * centred[0].std()):
        return None
    constant = centres[0] - amounts @ centres[1:]
    return np.append(constant if abs(constant) > 2 * slack else 0.0, amounts)


def _rounding(values: Floats, is_y: bool) -> float:
    """Half of the last decimal place. A column of few steps, such as 1 to 10, is taken to be exact."""
    for decimals in range(9):
        if (np.round(values, decimals) == values).all():
            return 0.5 / 10**decimals if is_y or np.ptp(values) * 10**decimals >= 1000 else 0.0
    return 0.0


def findings(advisor: Advisor) -> Iterator[Finding]:
    model, y, fit = advisor.model, advisor.model.y_name, advisor.model.fit
    if relation := exact_relation(model.sample):
        hides_others = not set(model.encoding.columns) <= set(relation.columns)
        advice = f"Unless this rule sets {y}, leave out what is part of it or made from it: that is no driver."
        finding = relation.sentence(model.sample.sheet)
        yield Finding("Warning" if hides_others else "Note", Check.EXACT, finding, advice)
    elif fit.r_squared >= _NEARLY_PERFECT and fit.design.intercept and not fit.is_exact and fit.residual_df > 0:
        finding = f"The fit is nearly perfect: R² is {share_near_one(fit.r_squared)}."
        advice = f"Check that no predictor is part of {y}, made from it, or recorded after it."
        yield Finding("Note", Check.EXACT, finding, advice, fit.r_squared)
