"""LINBRIDGE: the difference between two cases, or two sets of cases, split among the drivers."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.terms.transform import CategoricalTransform, Predictor
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import mean
from xl_linreg.model.ordering import ranking
from xl_linreg.problem import Model
from xl_linreg.results.bridge.amounts import bridge_amounts, shares_of
from xl_linreg.results.bridge.parts import Product
from xl_linreg.results.bridge.sides import Side, read_sides
from xl_linreg.results.case_notes import data_range, why_no_bounds
from xl_linreg.results.case_totals import is_lognormal, smearing
from xl_linreg.results.estimate import Estimate
from xl_linreg.results.table import Table, Values
from xl_linreg.wording import counted, joined, listing, short

HEADINGS = ("Step", "Amount", "Lower", "Upper", "From", "To", "Per unit", "Note")


class Step(NamedTuple):
    """One row. NaN is a figure that does not apply."""

    name: str
    amount: float
    lower: float = math.nan
    upper: float = math.nan
    start: float = math.nan
    end: float = math.nan
    per_unit: float = math.nan
    note: str = ""


def bridge_table(model: Model, start: object, end: object) -> Table:
    names, *figures, notes = zip(*Bridge(model, *read_sides(model, start, end)).steps())
    columns: list[Values] = [list(names), *(np.array(each, float) for each in figures), list(notes)]
    return Table(HEADINGS, columns, labelled=True, gaps_are_blank=True).showing(model.options.show)


class Bridge:
    def __init__(self, model: Model, start: Side, end: Side) -> None:
        self.model, self.sides, self.amounts = model, (start, end), bridge_amounts(model, start, end)
        self.shares = shares_of(model, start, end), shares_of(model, end, start)
        counts = [int(side.counted.sum()) for side in self.sides]
        self.counts = counts if start.given is None and end.given is None else [max(counts)] * 2
        self.multiples = self.counts if model.options.total else [1, 1]
        """What turns each side's average into the figure shown."""
        self.rounding = 1e-13 * max(abs(each.value.item()) for each in self.amounts[:2])

    def steps(self) -> list[Step]:
        (before, after, amounts), (start, end) = self.amounts, self.sides
        amounts = dict(amounts)
        opening_stock = amounts.pop(((),), before * 0.0)
        middle = [self._of_a_driver(*each) for each in amounts.items() if len(each[0]) == 1]
        crossed = [self._step(_name(product), amount) for product, amount in amounts.items() if len(product) > 1]
        middle += [each._replace(note="What is left after each one's own step.") for each in crossed if each.amount]
        clipped = self._step("Limits", after - sum(self.amounts.steps.values(), before))
        if self.model.choice and abs(clipped.amount) > 1e3 * self.rounding * self.multiples[1]:
            middle.append(clipped._replace(note="model=auto keeps a prediction from going far beyond the data's y."))
        if start.y is None or end.y is None:
            before += opening_stock
            ends = [self._step("Start", before, side=0), self._step("End", after)]
            last, average = [], before.value.item()
        else:
            average, actual_end = (float(shares @ y) for shares, y in zip(self.shares, (start.y, end.y)))
            ends = [Step("Start", average * self.multiples[0]), Step("End", actual_end * self.multiples[1])]
            explained = after - before - opening_stock
            rest = self._step("Unexplained", explained.through(actual_end - average - explained.value, -1.0))
            is_picked = any(each.column in start.picked_by | end.picked_by for each in self.model.encoding.predictors)
            is_nothing = abs(rest.amount) <= 1e3 * self.rounding * self.multiples[1]
            last = [] if is_picked and is_nothing else [rest._replace(note="What no driver accounts for.")]
        if more := self.multiples[1] - self.multiples[0]:
            middle.append(
                Step("Number of rows", more * average, start=self.counts[0], end=self.counts[1], per_unit=average)
            )
        first, final = (each._replace(note=self._about(side)) for side, each in enumerate(ends))
        return [first, *(middle[at] for at in ranking(np.abs([each.amount for each in middle]))), *last, final]

    def _step(self, name: str, amount: Estimate, side: int = 1) -> Step:
        model, value = self.model, amount.value.item()
        also = value * smearing(model)[1] if model.options.total and is_lognormal(model) else 0.0
        margin = math.nan if model.why_untested() else amount.margins(model, also).item()
        value, margin = (0.0 if abs(each) <= self.rounding else each * self.multiples[side] for each in (value, margin))
        return Step(name, value, value - margin, value + margin)

    def _of_a_driver(self, product: Product, amount: Estimate) -> Step:
        step, (drivers,) = self._step(_name(product), amount), product
        predictor = next(each for each in self.model.encoding.predictors if each.driver == drivers[0])
        if len(drivers) > 1:
            return step._replace(note="These are tied exactly, so only their sum can be known.")
        if predictor.reads_y:
            return step._replace(note="" if step.amount else "What carries on through it is in each driver's own step.")
        notes = [self._remark(predictor)]
        if isinstance(predictor, CategoricalTransform):
            return step._replace(note=joined(self._categories(predictor), *notes))
        start, end = (self._average(predictor, side) for side in (0, 1))
        has_changed = abs(end - start) > 1e-12 * max(abs(start), abs(end))
        per_unit = step.amount / ((end - start) * self.multiples[1]) if has_changed else math.nan
        notes += ["From and To count its months."] if predictor.read_as == "dates" else [self._outside(predictor)]
        return step._replace(start=start, end=end, per_unit=per_unit, note=joined(*notes))

    def _average(self, predictor: Predictor, side: int) -> float:
        column, shares = self.sides[side].columns[predictor.key], self.shares[side]
        assert isinstance(column, Numbers)
        values = predictor.apply(column) if predictor.read_as == "dates" else column.values  # type: ignore[union-attr]
        known = ~np.isnan(values) & (shares > 0)
        return mean(values[known], shares[known]) if known.any() else math.nan

    def _categories(self, predictor: CategoricalTransform) -> str:
        codes = [np.unique(predictor.codes(side.columns[predictor.key])[side.counted]) for side in self.sides]
        start, end = (
            short(predictor.labels[each[0]]) if len(each) == 1 and each[0] >= 0 else "a mix" for each in codes
        )
        return "" if start == end else f"From {start} to {end}."

    def _remark(self, predictor: Predictor) -> str:
        if all(predictor.column in side.picked_by for side in self.sides) and predictor.driver == predictor.heading:
            return "The gap that the other drivers do not explain."
        return ""

    def _outside(self, predictor: Predictor) -> str:
        lowest, highest, write = data_range(predictor, self.model)
        for side in self.sides:
            column = side.columns[predictor.key]
            assert isinstance(column, Numbers)
            if len(beyond := column.values[side.counted & ((column.values < lowest) | (column.values > highest))]):
                return f"{write(beyond[0])} is outside the data ({write(lowest)} to {write(highest)})."
        return ""

    def _about(self, at: int) -> str:
        """The note beside Start or End."""
        model, side, count = self.model, self.sides[at], self.counts[at]
        is_applied = side.given is not None and side.predicted is None
        rows = self.sides[1 - at] if is_applied else side
        count = int(rows.counted.sum()) if not model.options.total else count
        cases = counted(count, model.sample.sheet.y.line if rows.is_data else "case")
        cases += f" where {short(rows.pick, 60)}" if rows.pick else ""
        if is_applied:
            cases += (
                f", with {listing([model.sample.sheet.x[each].name for each in sorted(side.given or ())], 3)} as given"
            )
        is_actual = all(each.y is not None for each in self.sides)
        what = "total" if model.options.total else "average" if count > 1 else "value"
        notes = [f"The {'actual' if is_actual else 'predicted'} {what} of {cases}."]
        notes.append(f"The model leaves out {side.left_out:,} more." if side.left_out else "")
        if not at:
            notes.append(model.scale.remark(model.sample) if model.family.is_chance else "")
            notes.append(why_no_bounds(model) if model.why_untested() and not model.fit.is_exact else "")
        return joined(*notes)


def _name(product: Product) -> str:
    return " × ".join(listing(group, 3) if len(group) > 1 else group[0] for group in product)
