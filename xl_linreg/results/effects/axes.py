"""The values that a driver can take, in the sheet's own terms, and the scenario for each of them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform, is_flag
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.results.case_notes import written
from xl_linreg.results.effects.scenarios import Cases, Scenario, Scenarios, Setting
from xl_linreg.results.estimate import Estimate, predict
from xl_linreg.wording import short

_ROWS_OF_A_COMMON_VALUE = 10


def names_in_words(encoding: Encoding) -> dict[str, str]:
    """For sentences, of drivers that are named like a formula: month(Date) is "the month"."""
    calendar, names = [each for each in encoding.predictors if each.read_as == "dates"], {}
    for each in calendar:
        is_alone = all(other.driver == each.driver for other in calendar if other.keyword == each.keyword)
        names[each.driver] = f"the {each.keyword}" if is_alone else f"the {each.keyword} of {short(each.heading, 24)}"
    for each in encoding.predictors:  # beside "the month", a bare "Month" would not say that it means step(Month)
        is_step = all(other.keyword == "step" for other in encoding.predictors if other.driver == each.driver)
        if is_step and any(other.column == each.column for other in calendar):
            names[each.driver] = f"the step in {short(each.heading, 24)}"
    return names


def axis_of(scenarios: Scenarios, driver: str) -> "Axis":
    for predictor in scenarios.model.encoding.categorical:
        if predictor.driver == driver:
            return CategoryAxis(scenarios, driver, predictor)
    return NumberAxis(scenarios, driver)


class _Axis:
    def __init__(self, scenarios: Scenarios, driver: str) -> None:
        self.scenarios, self.model, self.driver = scenarios, scenarios.model, driver
        self.terms = [term for term in self.model.encoding.terms if driver in term.drivers]
        self.columns = {column for term in self.terms for column in term.columns}
        self.partners = list(dict.fromkeys(other for term in self.terms for other in term.drivers if other != driver))
        """The drivers that it is multiplied by."""
        self.name = names_in_words(self.model.encoding).get(driver) or short(driver)

    @property
    def is_searched(self) -> bool:
        """A search chose its kinks and products, and the user did not."""
        return bool(self.model.encoding.offered)

    @property
    def lacks_combinations(self) -> bool:
        """It is crossed with a driver, and no row shows what some pair of their values does."""
        monomials = self.model.design.monomials
        return bool(self.partners) and any(len(monomials[at]) > 1 for at in self.columns & {*self.model.fit.redundant})

    @property
    def holds_earlier_y(self) -> bool:
        """This driver's effect is the first period's."""
        is_own = any(each.reads_y for each in self.scenarios.places[self.driver])
        return self.scenarios.holds_earlier_y and not is_own

    def ties_of(self, places: Iterable[int]) -> dict[int, set[int]]:
        return self.scenarios.ties(self.scenarios.columns(places))

    def tied_terms(self, ties: dict[int, set[int]]) -> list[str]:
        """The names of the other drivers' terms in these ties."""
        others = set().union(*ties.values()) - self.columns
        return [term.name for term in self.model.encoding.terms if not others.isdisjoint(term.columns)]


class CategoryAxis(_Axis):
    """A category takes along whatever it settles in every row, as a month does its quarter."""

    def __init__(self, scenarios: Scenarios, driver: str, predictor: CategoricalTransform) -> None:
        super().__init__(scenarios, driver)
        self.predictor, self.labels, self.codes = predictor, predictor.labels, predictor.codes_in(self.model.sample)
        variables, example = self.model.design.variables, np.zeros(len(self.labels), np.intp)
        rows = np.flatnonzero(self.codes >= 0)  # model=auto gives very rare values no category of their own
        example[self.codes[rows]] = rows
        tied = set().union(self.columns, *scenarios.ties(self.columns).values())
        self.places = list(scenarios.places[driver][predictor])
        self.followers: list[str] = []
        for other, own in ((each, own) for places in scenarios.places.values() for each, own in places.items()):
            is_tied = other != predictor and any(scenarios.column_of.get(at) in tied for at in own)
            if is_tied and (variables[:, own] == variables[example][:, own][self.codes]).all():
                self.places += own
                self.followers += [] if other.driver in (driver, *self.followers) else [other.driver]
        self._values = variables[example][:, self.places]
        """Categories × places."""

    @cached_property
    def comparable(self) -> list[int]:
        """The categories that differ from the baseline in no column that is tied to another driver's."""
        tied = set().union(*self.ties_of(self.places).values())
        stuck = self._values[:, [self.scenarios.column_of[at] in tied for at in self.places]]
        found: list[int] = np.flatnonzero((stuck == stuck[0]).all(axis=1)).tolist()
        return found

    @cached_property
    def common(self) -> list[int]:
        """The comparable ones without the rare ones, whose levels are mostly noise."""
        counts = np.bincount(self.codes[self.codes >= 0])
        common = [each for each in self.comparable if counts[each] >= min(_ROWS_OF_A_COMMON_VALUE, counts.mean() / 4)]
        return common if len(common) > 1 else self.comparable

    def at(self, category: int) -> Scenario:
        return Scenario(self._setting(category), echo=None if self.echoes is None else self.echoes[category])

    def levels(self, categories: list[int]) -> Floats:
        """As `Scenarios.levels`."""
        levels = self.scenarios.levels(self._setting(categories))
        return levels if self.echoes is None else levels + self.echoes.value[categories]

    def _setting(self, categories: int | list[int] | slice) -> Setting:
        return dict(zip(self.places, self._values[categories].T))

    @cached_property
    def echoes(self) -> Estimate | None:
        """For a season beside a lag of y: what each value gains from those before it, once the pattern has settled."""
        feedback = self.scenarios.feedback
        if feedback is None or (cycle := self._whole_cycles()) is None:
            return None
        direct = predict(self.model, self.scenarios.typical.given(self._setting(slice(None))))
        counts = np.bincount(cycle, minlength=len(self.labels))
        direct -= direct.sum(counts / len(cycle))
        means = (cycle[:, None] == np.arange(len(counts))) / counts
        return feedback.around_a_cycle(direct[cycle]).sum(means) - direct

    def _whole_cycles(self) -> Ints | None:
        """Its values along the timeline, if they come round in turn at about even intervals."""
        sample, count = self.model.sample, len(self.labels)
        assert sample.timeline is not None
        codes = self.predictor.codes(sample.columns[self.predictor.key])[sample.timeline.rows]
        codes = codes[codes >= 0]
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        starts = starts[1:] if len(starts) > count + 1 else starts  # the first run may have been cut short
        turns, lengths = codes[starts], starts[count:] - starts[:-count]
        if not len(lengths) or (turns[count:] != turns[:-count]).any() or np.ptp(lengths) > lengths.mean() / 5:
            return codes if self.predictor.read_as == "dates" else None
        return codes[starts[0] : starts[::count][-1]]


class NumberAxis(_Axis):
    """Its values are the column's own, but a trend's are months."""

    def __init__(self, scenarios: Scenarios, driver: str) -> None:
        super().__init__(scenarios, driver)
        sample, places = self.model.sample, scenarios.places[driver]
        numbers = {each: places[each][0] for each in self.model.encoding.numbers if each in places}
        self.markers = {each: at for each, at in numbers.items() if each.marks_gaps}
        self.forms = {each: at for each, at in numbers.items() if not each.marks_gaps}
        """The transforms of its amount, and their variables."""
        self.first = next(iter(self.forms or self.markers))  # a search may keep only the marker
        self.column = self.first.numbers_in(sample)
        self.is_trend = self.first.read_as == "dates"
        self.jumps = {each: at for each, at in self.forms.items() if each.breakpoints and each.is_flag(sample)}
        self.slopes = {each: at for each, at in self.forms.items() if each not in self.jumps}
        self.kinks = sorted(point for each in self.slopes for point in each.breakpoints)
        self.delayed = [each for each in self.forms if each.uses_other_rows]
        self.delays = sorted({each.delay for each in self.forms})
        self.are_dates = self.column.dates or self.first.column in sample.calendar_columns

    def write(self, shown: float) -> str:
        return written(shown, self.are_dates)

    @cached_property
    def values(self) -> Floats:
        """In the rows used. A column that is only lagged may have gaps."""
        return self.first.in_sample(self.model.sample) if self.is_trend else self.model.sample.take(self.column.values)

    @cached_property
    def known(self) -> Floats:
        """Those that are no gaps, filled or not."""
        missing = self.column.missing
        known = self.values if missing is None else self.values[~self.model.sample.take(missing)]
        return known if len(known) else self.column.values[~np.isnan(self.column.values)]

    def shown(self, value: Floats) -> Floats:
        """Values as the sheet has them."""
        if not self.is_trend:
            return value
        months, rows = np.unique(self.values, return_index=True)
        return np.asarray(np.interp(value, months, self.model.sample.take(self.column.values)[rows]))

    @cached_property
    def is_flag(self) -> bool:
        """It is only 0 or 1, and the model has a value at both."""
        return is_flag(self.known) and not self.is_trend and bool(np.isfinite(self.variables_at(0.0)).all())

    @cached_property
    def is_bent(self) -> bool:
        """It is multiplied by itself."""
        own, monomials = set(self.forms.values()), self.model.design.monomials
        return any(sum(at in own for at in monomials[each]) > 1 for each in self.columns - {*self.model.fit.redundant})

    @property
    def is_straight(self) -> bool:
        """The same amount more of it, or the same share, has the same effect at any level."""
        shifts = {each.shift_in_log for each in self.forms}
        are_plain = all(each.is_identity or each.delay or each.shift_in_log == 0 for each in self.forms)
        is_carried = any(each.uses_other_rows and not each.delay for each in self.forms)
        return are_plain and shifts in ({None}, {0.0}) and not (self.is_bent or self.is_flag or is_carried)

    @cached_property
    def ties(self) -> dict[int, set[int]]:
        return self.ties_of(self.forms.values())

    @cached_property
    def is_measurable(self) -> bool:
        """It varies, and any tie can be kept by another number's following it. The fit has dropped that number."""
        own, encoding = self.scenarios.columns(self.forms.values()), self.model.encoding
        dropped = [encoding.variables[at].category for column in self.ties for at in encoding.monomials[column]]
        varies = bool(np.ptp(self.known)) and not own <= {*self.model.fit.redundant}
        return varies and own.isdisjoint(self.ties) and max(dropped, default=-1) < 0

    def at(self, value: Floats | float) -> Scenario:
        """The column has long been at this value."""
        return Scenario(self._encoded(self.forms, value), lasts=not self.first.reads_y)

    def variables_at(self, value: Floats | float) -> Floats:
        """Forms × values."""
        return np.array([*self._encoded(self.forms, value).values()])

    def on_slopes_at(self, value: Floats | float) -> Scenario:
        """As `at`, but it crosses no jump."""
        return Scenario(self._encoded(self.slopes, value))

    def after_a_pulse(self, level: float, pulse: float, delay: int) -> Scenario:
        """It has long been at `level`, but was `pulse` above that in the one period so many back."""
        setting = {}
        for each, at in self.forms.items():
            path = self._cells(np.array([level + pulse, *[level] * delay]))
            setting[at] = each.after_long_at(level).apply(path)[-1]
        return Scenario(setting, lasts=False)

    def moved(self, cases: Cases, amount: Floats | float, factor: float = 1.0) -> Scenario:
        """In each of these rows it is `factor` times its own value plus `amount`, and always has been."""
        setting = {}
        for each, at in self.slopes.items():
            levels = self.values if self.is_trend else each.levels_in(self.model.sample)
            setting[at] = self._steady(each, levels[cases.rows] * factor + amount)
        return Scenario(setting, lasts=not self.first.reads_y)

    def _encoded(self, forms: dict[NumericTransform, int], value: Floats | float) -> Setting:
        return {at: self._steady(each, np.atleast_1d(value)) for each, at in forms.items()}

    def _steady(self, form: NumericTransform, values: Floats) -> Floats:
        return values if self.is_trend else form.steady(self._cells(values))

    def _cells(self, values: Floats) -> Numbers:
        return self.column._replace(values=values, missing=None)

    def grid(self, tail: float, count: int) -> Floats:
        """Values of the data at which the model has a prediction, without this share at each end if any are left."""
        grid = np.unique(np.quantile(self.known, np.linspace(tail, 1 - tail, count), method="inverted_cdf"))
        if len(grid) == 1:
            grid = np.union1d(grid, [self.known.min(), self.known.max()])
        return np.asarray(grid[np.isfinite(self.variables_at(grid)).all(axis=0)])


Axis = CategoryAxis | NumberAxis
