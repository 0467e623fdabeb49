"""What a chart shows. Its series differ by marker or dash as well as by colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import DATE, GREY, INK, MONTH, RULE

_BLUE, _RED, _ORANGE, _GREEN = "#2F6DB5", "#D00000", "#C96A00", "#2E7D32"
# Ticks fall on multiples of their step, counted from 1900. With this month they keep to its first days.
DAYS_IN_A_MONTH = 365.3 / 12
_MOST_TICKS = 6


@dataclass(frozen=True)
class Stroke:
    """How a series is drawn. Sizes are in points, and 0 means no marker, or no line."""

    colour: str
    marker_size: int = 0
    line_width: float = 0
    dash: str = "solid"
    marker: str = "circle"


POINTS = Stroke(_BLUE, 6)
SMALL_POINTS = Stroke(_BLUE, 3)
RED_POINT = Stroke(_RED, 12, marker="diamond")
JOINED_POINTS = Stroke(_BLUE, 4, 1)
LINE = Stroke(INK, line_width=1.75)
FORECAST_LINE = Stroke(_ORANGE, line_width=2.25)
LIMIT = Stroke(GREY, line_width=1, dash="dash")
DASHED = Stroke(_ORANGE, line_width=1.75, dash="long_dash")
DOTTED = Stroke(_GREEN, line_width=1.75, dash="square_dot")
BARS, GREY_BARS, RISE, FALL, UNSEEN = Stroke(_BLUE), Stroke(RULE), Stroke(_GREEN), Stroke(_ORANGE), Stroke("")


@dataclass(frozen=True)
class Series:
    """In an XY chart keep text, even "", out of `x`: Excel would plot against 1, 2, 3 instead."""

    name: str
    x: Region
    y: Region
    stroke: Stroke = POINTS
    in_legend: bool = True


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    x_format: str = "General"
    y_format: str = "General"
    log_y: bool = False
    x_step: float | None = None
    """The distance between ticks, where the application's own choice would not suit."""
    x_least: float | None = None
    """Where the x axis starts, likewise."""
    most: float | None = None
    """Where both axes end, likewise."""
    kind: Literal["xy", "bars", "columns"] = "xy"
    """Labelled horizontal bars have the first on top, and columns are stacked. Each series' `x` then holds names."""


def band(name: str, x: Region, lower: Region, upper: Region) -> list[Series]:
    """An interval's two limits, under one legend entry."""
    return [Series(name, x, lower, LIMIT), Series(f"{name}, upper limit", x, upper, LIMIT, in_legend=False)]


def forecast_series(past: Region, ahead: Region) -> list[Series]:
    """Each has a column of times and one of values. `ahead` may have two more, for its range."""
    times = ahead.column(0)
    return [
        Series("Actual", past.column(0), past.column(1), JOINED_POINTS),
        Series("Forecast", times, ahead.column(1), FORECAST_LINE),
        *(band("Range", times, ahead.column(2), ahead.column(3)) if ahead.width > 2 else []),
    ]


def along_dates(chart: Chart, least: float, most: float) -> Chart:
    """The chart with an x axis that suits the serial days from `least` to `most`."""
    months = (most - least) / DAYS_IN_A_MONTH
    steps = [step for step in (1, 2, 3, 6, 12, 24, 60, 120, 240) if months / step <= _MOST_TICKS]
    if months < 3 or not steps:
        return replace(chart, x_format=DATE.number_format)
    step = steps[0] * DAYS_IN_A_MONTH
    start = math.floor(least / step) * step if least < 0.85 * most else None  # or the axis would start in 1900
    return replace(chart, x_format=MONTH.number_format, x_step=step, x_least=start)
