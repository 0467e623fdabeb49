"""The pandas door: the worksheet functions on DataFrames, Series, arrays and lists.

Each docstring here says what the function returns and gives an example. `documented` adds the rest from the catalog.
"""

from collections.abc import Sequence
from typing import Any, Literal, Unpack, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xl_linreg.errors import NA, InputError
from xl_linreg.frames.conversion import by_name, evaluate, to_frame, to_pandas, with_time_index
from xl_linreg.frames.docstrings import documented
from xl_linreg.frames.keywords import Keywords
from xl_linreg.results.table import Grid

Data = pd.DataFrame | pd.Series | pd.Index | ArrayLike | Sequence[Any] | dict[Any, Any] | None
Text = str | None


@documented
def linfit(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each term.

    >>> linfit("Cost", jobs)["Coefficient"].round(2).to_dict()
    {'Intercept': 10.0, 'Hours': 96.0}
    """
    return to_frame(*evaluate("LINFIT", keywords, known_y, known_x, options, weights))


@documented
def linpredict(
    known_y: Data, known_x: Data, new_x: Data, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.Series | pd.DataFrame:
    """A Series on new_x's index; with `interval` or `show`, a DataFrame. new_x may also be a dict.

    >>> linpredict("Cost", jobs, {"Hours": [5, 6]}).round(2).tolist()
    [490.0, 586.0]
    """
    cases = by_name(new_x, known_x)
    return to_pandas(*evaluate("LINPREDICT", keywords, known_y, known_x, cases, options, weights))


@documented
def linforecast(
    known_y: Data, known_x: Data = None, ahead: Data = None, options: Text = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each period. An index of dates or periods gives the time.

    >>> sales = pd.Series([10, 12, 14, 16], pd.period_range("2026-01", periods=4, freq="M"))
    >>> linforecast(sales, ahead=2)["Forecast"].round(2).to_dict()
    {'2026-05': 18.0, '2026-06': 20.0}
    """
    times, cases = with_time_index(known_x, known_y), with_time_index(by_name(ahead, known_x), None)
    return to_frame(*evaluate("LINFORECAST", keywords, known_y, times, cases, options))


@documented
def linsolve(
    known_y: Data,
    known_x: Data,
    target: Data,
    others: Data = None,
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> pd.Series | pd.DataFrame:
    """A Series with a value for each target; with `interval` or `show`, a DataFrame. A lone target with no
    solution raises InputError, and one among several gives NaN. `others` may be a dict.

    >>> linsolve("Cost", jobs, [250, 490]).round(2).tolist()
    [2.5, 5.0]
    """
    solutions = evaluate("LINSOLVE", keywords, known_y, known_x, target, by_name(others, known_x), options, weights)
    return to_pandas(*solutions).replace(np.inf, np.nan)


@documented
def rsquared(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> float:
    """A float.

    >>> round(rsquared("Cost", jobs), 4)
    0.9931
    """
    return float(evaluate("RSQUARED", keywords, known_y, known_x, options, weights)[0])


@overload
def linstat(  # type: ignore[overload-overlap]
    known_y: Data,
    known_x: Data,
    statistic: str,
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> float | str: ...
@overload
def linstat(
    known_y: Data,
    known_x: Data,
    statistic: Sequence[str],
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> pd.Series: ...
@documented
def linstat(
    known_y: Data,
    known_x: Data,
    statistic: str | Sequence[str],
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> float | str | pd.Series:
    """One value for one name, or a Series for several. A figure that is undefined is NaN.

    >>> linstat("Cost", jobs, ["slope", "rss"]).round(2).to_dict()
    {'slope': 96.0, 'rss': 320.0}
    """
    names = [statistic] if isinstance(statistic, str) else list(statistic)
    grid: Grid = evaluate("LINSTAT", keywords, known_y, known_x, [names], options, weights)[0]
    values = []
    for value in grid.rows[0]:
        if isinstance(value, InputError) and value.error != NA:
            raise value
        values.append(np.nan if isinstance(value, InputError) else value)
    return values[0] if isinstance(statistic, str) else pd.Series(values, names)


@documented
def linsummary(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame of the report's cells, with no headings of its own.

    >>> linsummary("Cost", jobs).iloc[7, :2].tolist()
    ['Observations', 4]
    """
    return pd.DataFrame(evaluate("LINSUMMARY", keywords, known_y, known_x, options, weights)[0].rows)


@documented
def linresid(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame on the data's index.

    >>> linresid("Cost", jobs)["Residual"].round(2).tolist()
    [4.0, -12.0, 12.0, -4.0]
    """
    return to_frame(*evaluate("LINRESID", keywords, known_y, known_x, options, weights))


@documented
def lincheck(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each finding.

    >>> lincheck("Cost", jobs).set_index("Check").loc["Enough rows", "Status"]
    'Warning'
    """
    return to_frame(*evaluate("LINCHECK", keywords, known_y, known_x, options, weights))


@documented
def linexplain(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.Series:
    """A Series of sentences.

    >>> any("96" in sentence for sentence in linexplain("Cost", jobs))
    True
    """
    return to_frame(*evaluate("LINEXPLAIN", keywords, known_y, known_x, options, weights)).iloc[:, 0]


@documented
def linbridge(
    known_y: Data,
    known_x: Data,
    from_: Data = None,
    to: Data = None,
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> pd.DataFrame:
    """A DataFrame with a row for each step. A side may also be a dict. A figure that does not apply is NaN.

    >>> linbridge("Cost", jobs, {"Hours": 1}, {"Hours": 3})["Amount"].round(2).to_dict()
    {'Start': 106.0, 'Hours': 192.0, 'End': 298.0}
    """
    sides = (by_name(each, known_x) for each in (from_, to))
    return to_frame(*evaluate("LINBRIDGE", keywords, known_y, known_x, *sides, options, weights))


@documented
def lindrivers(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each driver, the largest first.

    >>> lindrivers("Cost", jobs.assign(Miles=[5, 9, 4, 7]))["Share"].round(3).to_dict()
    {'Hours': 0.996, 'Miles': 0.004}
    """
    return to_frame(*evaluate("LINDRIVERS", keywords, known_y, known_x, options, weights))


@documented
def lincompare(
    known_y: Data,
    known_x: Data = None,
    models: str | Sequence[str] | None = None,
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> pd.DataFrame:
    """A DataFrame with a row for each candidate, the best first.

    >>> lincompare("Cost", jobs, ["degree=1", "degree=2"]).index[0]
    'degree=1'
    """
    candidates = models if models is None or isinstance(models, str) else list(models)
    return to_frame(*evaluate("LINCOMPARE", keywords, known_y, known_x, candidates, options, weights))


@documented
def linfitby(
    known_y: Data, known_x: Data, groups: Data, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each group.

    >>> linfitby("Cost", jobs, ["a", "b", "a", "b"])["Intercept"].round(2).to_dict()
    {'a': 10.0, 'b': -10.0}
    """
    return to_frame(*evaluate("LINFITBY", keywords, known_y, known_x, groups, options, weights))


@documented
def linrank(
    known_y: Data, known_x: Data, groups: Data, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each group, highest first.

    >>> linrank("Cost", jobs, ["a", "b", "a", "b"])["Rows"].sum().item()
    4.0
    """
    return to_frame(*evaluate("LINRANK", keywords, known_y, known_x, groups, options, weights))


@documented
def linroll(
    known_y: Data,
    known_x: Data,
    window: int | Literal["expanding"],
    options: Text = None,
    weights: Data = None,
    **keywords: Unpack[Keywords],
) -> pd.DataFrame:
    """A DataFrame on the data's index. Rows before the first full window are NaN.

    >>> linroll("Cost", jobs, 3)["Hours"].round(2).tolist()
    [nan, nan, 100.0, 100.0]
    """
    return to_frame(*evaluate("LINROLL", keywords, known_y, known_x, window, options, weights))


@documented
def linscore(
    actual: Data, predicted: Data, options: Text = None, **keywords: Unpack[Keywords]
) -> pd.Series | pd.DataFrame:
    """A Series of scores, or with `bands` a DataFrame with a row for each band.

    >>> float(linscore(jobs["Cost"], 100 * jobs["Hours"])["MAE"])
    10.0
    """
    return to_pandas(*evaluate("LINSCORE", keywords, actual, predicted, options))


@documented
def lindescent(
    known_y: Data, known_x: Data = None, options: Text = None, weights: Data = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """A DataFrame with a row for each step. It warns if it stops short of the answer.

    >>> lindescent("Cost", jobs)["Hours"].round(2).tolist()[-1]
    96.0
    """
    return to_frame(*evaluate("LINDESCENT", keywords, known_y, known_x, options, weights))
