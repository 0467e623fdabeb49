"""Each option, declared once: how it is read, what the manual says, and where it applies."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import readers
from xl_linreg.inputs.options.readers import StandardErrors
from xl_linreg.model import families
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.wording import listing


class Option(NamedTuple):
    read: Callable[[str, str], object]
    values: str
    """For the manual, the default first."""
    meaning: str
    used_by: tuple[str, ...] = ()
    """For an option that only shapes some functions' output. The other functions ignore it."""
    refused_by: Mapping[str, str] = MappingProxyType({})
    """The functions for which it has no meaning, each with the reason."""
    suits: Callable[[Estimator], bool] = lambda method: True
    """The methods for which it has a meaning."""
    unsuited: str = ""
    """Why it has none for the other methods."""
    always_suits: tuple[object, ...] = ()
    """Values, besides the default, that suit every method."""
    only_for: tuple[str, ...] = ()
    """For an option that every other function refuses."""

    def allows(self, value: object, method: Estimator) -> bool:
        return self.suits(method) or value in self.always_suits


def _option(default: object, read: Callable[[str, str], object], values: str, meaning: str, **scope: Any) -> Any:
    """A field of `Options`. `scope` is the other fields of `Option`."""
    return field(default=default, metadata={"option": Option(read, values, meaning, **scope)})


_ONLY_LEAST_SQUARES = {
    "LINDESCENT": "it descends to the plain least-squares answer",
    "LINSUMMARY": "it is the Analysis ToolPak's least-squares report",
    "LINRANK": "it ranks by differences in the average, from least squares",
}
_FORECASTS = ("LINFORECAST",)
_VIEWS = {"LINFORECAST": ["history", "accuracy", "summary"], "LINEXPLAIN": ["summary", "curve"]}
_PERIODS = ("day", "week", "month", "quarter", "year")
_READING = ("headings", "totals", "doubts", "missing", "gaps", "time", "decimal", "dates")
SHARED_WITH_FORECASTS = ("terms", "level", *_READING, "show")
_WITH_INTERVALS = ("LINPREDICT", "LINSOLVE")


@dataclass(frozen=True)
class Options:
    # The model
    model: str = _option(
        "plain",
        readers.one_of("plain", "auto", automatic="auto"),
        "`plain`, `auto`",
        "`auto` [searches](methods.md#let-it-choose) for the scale, kinks and interactions that predict best.",
        refused_by=_ONLY_LEAST_SQUARES | dict.fromkeys(("LINFITBY", "LINROLL"), "all its fits share one model"),
    )
    terms: str | None = _option(
        None, readers.as_text, "every column", "[Which columns to use](#terms), and how: `terms=Hours + Type`."
    )
    degree: int = _option(
        1, readers.degree, "`1`, up to `20`", "`2` or more fits a curve to each numeric predictor but 0/1 flags."
    )
    log: str = _option(
        "none",
        readers.one_of("none", "y", "x", "both", no="none"),
        "`none`, `y`, `x`, `both`",
        "[Effects in percent](#logs), by taking the log of y, or of each numeric predictor but 0/1 flags.",
        suits=lambda method: method.family.is_additive,
        unsuited="that method has a scale of its own for y, though log=x works",
        always_suits=("x",),
    )
    intercept: bool = _option(
        True, readers.yes_or_no, "`yes`, `no`", "With `no` the line passes through zero, and R² is measured about zero."
    )
    fixed_intercept: float | None = _option(
        None,
        readers.any_number,
        "none; a number",
        "Holds the line at this value of y where x is 0, like a chart trendline's Set Intercept.",
        suits=lambda method: method.family.is_additive,
        unsuited="that method fits a curve, and not a line in y's own units",
    )
    method: Estimator = _option(  # noqa: RUF009
        LEAST_SQUARES,
        readers.method,
        ", ".join(f"`{name}`" for name in ESTIMATORS).replace("quantile", "quantile(90%)"),
        "How the line is chosen: see [Which method?](methods.md)",
        refused_by=_ONLY_LEAST_SQUARES,
    )
    penalty: float | None = _option(
        None,
        readers.penalty,
        "chosen for you; a number",
        "How hard the coefficients are pulled toward 0.",
        suits=lambda method: method.takes_penalty,
        unsuited="only ridge, lasso and elastic net have a penalty",
    )
    positive: tuple[str, ...] = _option(
        (),
        readers.term_names,
        "`none`, `all`; some terms",
        "Coefficients that may not be negative: `positive=TV, Radio`. `all` is every numeric predictor.",
        refused_by=_ONLY_LEAST_SQUARES,
        suits=lambda method: method.takes_signs,
        unsuited="signs can be set only for least squares, ridge, lasso and elastic net",
    )
    event: str | None = _option(
        None,
        readers.as_name,
        "1, TRUE or Yes; either value of y",
        "The outcome whose chance is predicted: `event=Churned`.",
        suits=lambda method: method.family.is_chance,
        unsuited="only method=logistic models the chance of an outcome",
    )
    focus: str | None = _option(
        None,
        readers.as_text,
        "none; a column, or `After*Pilot`",
        "The effect that LINEXPLAIN leads with. It is added to the terms if they lack it.",
    )
    exposure: str | None = _option(
        None,
        readers.as_name,
        "none; a column",
        "The column that y is [a rate of](methods.md#counts-and-rates): `exposure=Policies`. New cases need it.",
        suits=lambda method: method.family.link is families.LOG,
        unsuited="only method=poisson models a rate",
    )

    # Forecasting
    by: tuple[str, ...] = _option(
        (), readers.as_list, "none; columns", "Forecasts each group: `by=Product`.", only_for=_FORECASTS
    )
    per: str | None = _option(
        None,
        readers.one_of(*_PERIODS, daily="day", **{f"{each}ly": each for each in _PERIODS[1:]}),
        "none; " + ", ".join(f"`{each}`" for each in _PERIODS),
        "Adds up a list of orders into periods first.",
        only_for=_FORECASTS,
    )
    season: tuple[float, ...] | None = _option(
        None, readers.cycles, "from the dates; `none`; a number", "The periods in a cycle.", only_for=_FORECASTS
    )
    holidays: str | None = _option(
        None, readers.as_text, "none; `US`, `GB-SCT`", "Allows for public holidays.", only_for=_FORECASTS
    )
    view: str = _option(
        "forecast",
        readers.one_of("forecast", "history", "accuracy", "summary", "curve"),
        "`forecast`, `history`, `accuracy`, `summary`, `curve`",
        "[What LINFORECAST shows](forecasting.md#can-i-trust-it). LINEXPLAIN takes `summary` and `curve`.",
        only_for=(*_FORECASTS, "LINEXPLAIN"),
    )

    # Uncertainty
    level: float = _option(0.95, readers.level, "`95%`", "How sure an interval is. `0.9`, `90` and `90%` are the same.")
    se: StandardErrors = _option(  # noqa: RUF009
        StandardErrors(),
        readers.standard_errors,
        "`classic`, `robust`, `hac`, `cluster(Store)`",
        "How [the uncertainty of the effects](#standard-errors) is measured.",
        refused_by={"LINRANK": "its intervals already allow for the rows of a group being alike"},
        suits=lambda method: method.has_inference,
        unsuited="that method has no standard errors of this kind",
    )
    lags: int | None = _option(
        None, readers.whole_number(0), "from the data; a number", "How many rows back `se=hac` looks."
    )

    # Reading the cells
    headings: int | None = _option(
        None, readers.headings, "`auto`; a number", "How many rows at the top of the ranges are not data; `0` for none."
    )
    totals: str = _option(
        "auto",
        readers.one_of("auto", "keep", "drop", "proven"),
        "`auto`, `keep`, `drop`, `proven`",
        "With `keep` every row is data. A row in doubt is left out by `drop`, and fitted by `proven`.",
    )
    doubts: str = _option(
        "auto",
        readers.one_of("auto", "keep", "drop"),
        "`auto`, `keep`, `drop`",
        "Fits or leaves out the other rows in doubt: closing zeros, and codes such as 9999.",
    )
    missing: tuple[str, ...] = _option(
        (), readers.as_list, "none", "Further values that mark a gap: `missing=-200, TBC`."
    )
    gaps: str | None = _option(
        None,
        readers.one_of("drop", "keep", "fill down"),
        "`drop`, `keep`, `fill down`",
        "What a gap in a predictor does. `drop` leaves its row out; [`keep`](#gaps) uses the row; "
        "`fill down` repeats the category above.",
    )
    time: str | None = _option(
        None, readers.as_text, "from the data; a column; `rows`", "What puts the rows in time order."
    )
    decimal: str | None = _option(
        None, readers.decimal, "from the cells; `.`, `,`", "The decimal mark of numbers stored as text."
    )
    dates: str | None = _option(
        None,
        readers.one_of("dmy", "mdy", "ymd"),
        "from the cells; `dmy`, `mdy`, `ymd`",
        "The order of day, month and year in dates stored as text.",
    )

    # The shape of a result
    show: str | None = _option(
        None, readers.as_text, "every column", "Picks and orders a table's columns: `show=Lower, Upper`."
    )
    interval: str = _option(
        "none",
        readers.one_of("none", "prediction", "mean", no="none", confidence="mean"),
        "`none`, `prediction`, `mean`",
        "Adds [a likely range](#intervals): for one new case, or for the average of such cases.",
        used_by=_WITH_INTERVALS,
    )
    tried: str | None = _option(
        None,
        readers.as_text,
        "none; `log=y`",
        "Steps that did not help, and are not to be advised, with a spaced bar between them. A report fills it in.",
        used_by=("LINCHECK",),
    )
    total: bool = _option(
        False,
        readers.yes_or_no,
        "`no`, `yes`",
        "Gives [the sum of the new cases](#totals-of-predictions) in one row, with its own interval.",
        used_by=("LINPREDICT", "LINBRIDGE", *_FORECASTS),
        suits=lambda method: method.loss.predicts_mean,
        unsuited="a sum of medians or quantiles is not the median or quantile of the total",
    )
    new_weight: float | None = _option(
        None,
        readers.positive_number,
        "none",
        "The weight of a new case, which a prediction interval needs if there are [weights](#weights).",
        used_by=_WITH_INTERVALS,
    )
    validate: str = _option(
        "folds",
        readers.one_of("folds", "time"),
        "`folds`, `time`",
        "Which rows are held back: each tenth in turn, or the later half, predicted from earlier rows.",
        used_by=("LINCOMPARE",),
    )
    bands: int | None = _option(
        None, readers.whole_number(2), "none; a number", "Gives a gains table of so many bands.", used_by=("LINSCORE",)
    )
    inputs: str | None = _option(
        None, readers.as_text, "none", "The cells that `formula` refers to: `inputs=B2, C2`.", used_by=("LINSTAT",)
    )
    start: str | None = _option(
        None, readers.as_text, "zeros", "The first guess, a number per term: `start=2, 0.5`.", used_by=("LINDESCENT",)
    )
    rate: float | None = _option(
        None, readers.positive_number, "from the data", "The size of each step.", used_by=("LINDESCENT",)
    )
    steps: int | None = _option(
        None, readers.steps, "as many as it takes", "How many steps to take, up to 10,000.", used_by=("LINDESCENT",)
    )

    given: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The text of each option that was given, by its key."""

    def unsuited_to(self, method: Estimator) -> list[str]:
        """The keys of the model's options that would have no meaning with this method."""
        return [key for key, option, value in self.changed() if not option.used_by and not option.allows(value, method)]

    @property
    def is_auto(self) -> bool:
        return self.model == "auto"

    @property
    def logs_x(self) -> bool:
        """Whether y is logged is for `scales.scale_for` to say."""
        return self.log in ("x", "both")

    def changed(self) -> Iterator[tuple[str, Option, object]]:
        """The key, declaration and value of each option that is not at its default."""
        for (key, option), value, default in zip(DECLARED.items(), vars(self).values(), vars(DEFAULTS).values()):
            if value != default:
                yield key, option, value

    @property
    def predicts_bare(self) -> bool:
        """LINPREDICT gives numbers alone, and no table."""
        return self.interval == "none" and self.show is None

    @cached_property
    def model_key(self) -> str:
        """The same for two sets of options only if they give the same fit. It leaves out those that shape a result."""
        shaping = {"show", "level", "view"} | {key for key, option in DECLARED.items() if option.used_by}
        settled = sorted(self.given.keys() - shaping) if self.is_auto else []  # a default that is given binds a search
        return repr([*(value for key, value in zip(DECLARED, vars(self).values()) if key not in shaping), *settled])


DEFAULTS = Options()
DECLARED: dict[str, Option] = {
    each.name.replace("_", " "): each.metadata["option"] for each in fields(Options) if each.metadata
}


def refuse_meaningless_pairs(options: Options, function: str) -> None:
    """An option that changes the model is never ignored: where it has no meaning, it is an error."""
    if options is DEFAULTS:
        return
    for key, option, value in options.changed():
        if option.used_by and function not in option.used_by:
            continue
        if option.only_for and function not in option.only_for:
            fix = "It goes in terms=, as in terms=trend(Date) + month(Date)." if key == "season" else f"Remove {key}=."
            raise InputError(f"{key}= is an option of {option.only_for[0]}, and not of {function}.", fix)
        if key == "view" and value not in _VIEWS[function]:
            raise InputError(f"{function} has no view={value}.", f"Use {listing(_VIEWS[function], joiner='or')}.")
        if function in _FORECASTS and not (option.only_for or option.used_by or key in SHARED_WITH_FORECASTS):
            raise InputError(f"{function} cannot use this {key}=, because it chooses its own model.", f"Remove {key}=.")
        if function in option.refused_by:
            raise InputError(
                f"{function} cannot use this {key}=, because {option.refused_by[function]}.",
                f"Remove {key}= from its options, or use LINFIT.",
            )
        if not option.allows(value, options.method):
            raise InputError(
                f"This {key}= has no meaning with method={options.method.name}: {option.unsuited}.",
                f"Remove {key}=, or change the method.",
            )
    if options.fixed_intercept is not None and not options.intercept:
        raise InputError("The options hold both intercept=no and a fixed intercept.", "Keep one of them.")
