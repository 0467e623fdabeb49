"""The options as keywords of the pandas functions. A test holds them to the options' declarations."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

import pandas as pd

from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.values.cells import label


class Keywords(TypedDict, total=False):
    model: Literal["plain", "auto"]
    terms: str | Sequence[str]
    degree: int
    log: Literal["none", "y", "x", "both"]
    intercept: bool
    fixed_intercept: float
    method: str
    penalty: float | str
    positive: str | Sequence[str]
    event: str | float | bool
    exposure: str
    focus: str
    by: str | Sequence[str]
    per: Literal["day", "week", "month", "quarter", "year"]
    season: float | str | Sequence[float]
    holidays: str
    view: Literal["forecast", "history", "accuracy", "summary", "curve"]
    level: float | str
    interval: Literal["none", "prediction", "mean"]
    tried: str
    show: str | Sequence[str]
    se: str
    lags: int
    total: bool
    new_weight: float
    validate: Literal["folds", "time"]
    decimal: Literal[".", ","]
    headings: int | Literal["auto"]
    totals: Literal["auto", "keep", "drop", "proven"]
    doubts: Literal["auto", "keep", "drop"]
    dates: Literal["dmy", "mdy", "ymd"]
    missing: str | float | Sequence[str | float]
    time: str
    gaps: Literal["drop", "keep", "fill down"]
    bands: int
    inputs: str | Sequence[str]
    start: str | Sequence[float]
    rate: float
    steps: int


def option_cell(key: str, value: Any) -> object:
    if not pd.api.types.is_list_like(value):
        return value
    if key == "terms":
        return " + ".join(map(label, value)) or "none"
    return ", ".join(bracketed(label(each)) if key in ("show", "missing", "by") else label(each) for each in value)
