"""LINBRIDGE: the difference between two cases, or two sets of cases, split among the drivers."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform
from xl_linreg.model.arrays import mean
from xl_linreg.model.ordering import ranking
from xl_linreg.problem import Model
from xl_linreg.results.bridge.amounts import bridge_amounts, shares_of
from xl_linreg.results.bridge.parts import Product
from xl_linreg.results.bridge.sides import Side, read_sides
from xl_linreg.results.case_notes import DataRange
from xl_linreg.results.case_totals import refuse_a_sum_of_shares, smearing
from xl_linreg.results.estimate import Estimate
from xl_linreg.results.methods import method_of
from xl_linreg.results.table import Table, Values
from xl_linreg.wording import counted, joined, listing, short

HEADINGS = ("Step", "Amount", "Lower", "Upper", "From", "To", "Per unit", "Note")
_OPENING_STOCK: Product = ((),)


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
    if model.options.total:
        refuse_a_sum_of_shares(model)
    names, *figures, notes = zip(*Bridge(model, *read_sides(model, start, end)).steps())
    columns: list[Values] = [list(names), *(np.array(each, float) for each in figures), list(notes)]
    return Table(HEADINGS, columns, labelled=True, gaps_are_blank=True).showing(model.options.show)


class Bridge:
    def __init__(self, model: Model, start: Side, end: Side) -> None:
        self.model, self.sides, self.amounts = model, (start, end), bridge_amounts(model, start, end)
        self.shares = shares_of(model, start, end), shares_of(model, end, start)
        counts = [int(side.counted.sum()) if model.options.total else 1 for side in self.sides]
        self.multiples = counts if start.given is None and end.given is None else [max(counts)] * 2
        """What turns each side's average into the figure shown."""
        self.rounding = 1e-13 * max(abs(each.value.item()) for each in self.amounts[:2])

    def steps(self) -> list[Step]:
        start, *unexplained, end = self._ends()
        steps = {product: amount for product, amount in self.amounts.steps.items() if product != _OPENING_STOCK}
        middle = [self._of_a_driver(product, amount) for product, amount in steps.items() if len(product) == 1]
        crossed = [self._step(_name(product), amount) for product, amount in steps.items() if len(product) > 1]
        middle += [each._replace(note="What is left after each one's own step.") for each in crossed if each.amount]
        clipped = self._step("Limits", self.amounts.end - sum(self.amounts.steps.values(), self.amounts.start))
        if np.isfinite(self.model.limits).any() and not self._is_rounding(clipped):
            middle.append(clipped._replace(note="model=auto keeps a prediction from going far beyond the data's y."))
        if more := self.multiples[1] - self.multiples[0]:
            average, (before, after) = start.amount / self.multiples[0], self.multiples
            middle.append(Step("Number of rows", more * average, start=before, end=after, per_unit=average))
        by_size = [middle[at] for at in ranking(np.abs([each.amount for each in middle]))]
        return [start._replace(note=self._about(0)), *by_size, *unexplained, end._replace(note=self._about(1))]

    def _ends(self) -> list[Step]:
        """Start, Unexplained if there is any, and End."""
        (before, after, steps), (start, end) = self.amounts, self.sides
        before += steps.get(_OPENING_STOCK, before * 0.0)
        if start.y is None or end.y is None:
            return [self._step("Start", before, side=0), self._step("End", after)]
        first, last = (float(shares @ y) for shares, y in zip(self.shares, (start.y, end.y)))
        explained = after - before
        rest = self._step("Unexplained", explained.through(last - first - explained.value, -1.0))
        is_picked = any(each.column in start.picked_by | end.picked_by for each in self.model.encoding.predictors)
        between = [] if is_picked and self._is_rounding(rest) else [rest._replace(note="What no driver accounts for.")]
        return [Step("Start", first * self.multiples[0]), *between, Step("End", last * self.multiples[1])]

    def _is_rounding(self, step: Step) -> bool:
        """For a step that is a remainder, in which all the others' rounding gathers."""
        return abs(step.amount) <= 1e3 * self.rounding * self.multiples[1]

    def _step(self, name: str, amount: Estimate, side: int = 1) -> Step:
        model, value = self.model, amount.value.item()
        also = value * smearing(model)[1] if model.options.total and model.is_lognormal else 0.0
        margin = amount.margins(model, also=also).item() if model.has_tests else math.nan
        value, margin = (0.0 if abs(each) <= self.rounding else each * self.multiples[side] for each in (value, margin))
        return Step(name, value, value - margin, value + margin)

    def _of_a_driver(self, product: Product, amount: Estimate) -> Step:
        step, (drivers,) = self._step(_name(product), amount), product
        categories = [each for each in self.model.encoding.categorical if each.driver in drivers]
        numbers = [each for each in self.model.encoding.numbers if each.driver in drivers]
        predictor = (categories or numbers)[0]
        if len(drivers) > 1:
            return step._replace(note="These are tied exactly, so only their sum can be known.")
        if predictor.reads_y:
            return step._replace(note="" if step.amount else "What carries on through it is in each driver's own step.")
        picks = all(predictor.column in side.picked_by for side in self.sides) and predictor.driver == predictor.heading
        notes = ["The gap that the other drivers do not explain." if picks and step.amount else ""]
        if categories:
            return step._replace(note=joined(self._categories(categories[0]), *notes))
        start, end = (self._average(numbers[0], side) for side in (0, 1))
        has_changed = abs(end - start) > 1e-12 * max(abs(start), abs(end))
        per_unit = step.amount / ((end - start) * self.multiples[1]) if has_changed else math.nan
        notes += ["From and To count its months."] if predictor.read_as == "dates" else [self._outside(numbers[0])]
        return step._replace(start=start, end=end, per_unit=per_unit, note=joined(*notes))

    def _average(self, predictor: NumericTransform, side: int) -> float:
        column, shares = predictor.numbers_among(self.sides[side].columns), self.shares[side]
        values = predictor.apply(column) if predictor.read_as == "dates" else column.values
        known = ~np.isnan(values) & (shares > 0)
        return mean(values[known], shares[known]) if known.any() else math.nan

    def _categories(self, predictor: CategoricalTransform) -> str:
        codes = [np.unique(predictor.codes(side.columns[predictor.key])[side.counted]) for side in self.sides]
        labels = predictor.labels
        start, end = (short(labels[each[0]]) if len(each) == 1 and each[0] >= 0 else "a mix" for each in codes)
        return "" if start == end else f"From {start} to {end}."

    def _outside(self, predictor: NumericTransform) -> str:
        data = DataRange.of(predictor, self.model)
        values = np.concatenate([predictor.numbers_among(side.columns).values[side.counted] for side in self.sides])
        return data.remark(beyond[0]) if len(beyond := values[data.excludes(values)]) else ""

    def _about(self, at: int) -> str:
        """The note beside Start or End."""
        model, side = self.model, self.sides[at]
        rows = self.sides[1 - at] if side.is_applied else side
        count = max(int(rows.counted.sum()), self.multiples[at])
        cases = counted(count, model.line if rows.is_data else "case")
        cases += f" where {short(rows.pick, 60)}" if rows.pick else ""
        if side.is_applied:
            names = [model.sample.sheet.x[each].name for each in sorted(side.given or ())]
            cases += f", with {listing(names, 3)} as given"
        is_actual = all(each.y is not None for each in self.sides)
        what = "total" if model.options.total else "average" if count > 1 else "value"
        notes = [f"The {'actual' if is_actual else 'predicted'} {what} of {cases}."]
        notes.append(f"The model leaves out {side.left_out:,} more." if side.left_out else "")
        if not at:
            notes.append(model.scale.remark(model.sample) if model.family.is_chance else "")
            notes.append("" if model.has_tests or model.fit.is_exact else method_of(model).why_no_interval())
        return joined(*notes)


def _name(product: Product) -> str:
    return " × ".join(listing(group, 3) if len(group) > 1 else group[0] for group in product)
