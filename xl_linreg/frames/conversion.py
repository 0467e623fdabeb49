"""From pandas objects to the columns that the functions read, and from their tables to DataFrames."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xl_linreg.catalog import Role
from xl_linreg.errors import REF, InputError
from xl_linreg.frames.keywords import Keywords, option_cell
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs import limits
from xl_linreg.inputs.ranges import Block, Column, as_rows, number_block, to_block, to_column
from xl_linreg.inputs.values.cells import Kind, kind_of, label
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.results.table import Table

_UNIX_EPOCH = serial_day(pd.Timestamp(0))


def evaluate(name: str, keywords: Keywords, *given: Any) -> tuple[Any, pd.Index | None]:
    """The function's result, and the index of the rows that it answers."""
    function = FUNCTIONS[name]
    arguments = dict(zip((parameter.name for parameter in function.parameters), given))
    roles = {parameter.name: parameter.role for parameter in function.parameters}
    for name, argument in arguments.items():
        if roles[name] is Role.DATA and isinstance(argument, dict):
            arguments[name] = _from_dict(argument, name)
    indexes = {name: data.index for name, data in arguments.items() if isinstance(data, pd.Series | pd.DataFrame)}
    _refuse_different_indexes({name: index for name, index in indexes.items() if roles[name] is Role.DATA})
    if keywords:
        pairs = [(key, option_cell(key, value)) for key, value in keywords.items()]
        arguments["options"] = [(arguments["options"], None), *pairs]
    for name in (name for name in roles if roles[name] is not Role.SETTINGS):
        # A lone value stands for a heading or a flag, except where it can only be data.
        is_data = name in ("known_x", "new_x", "target", "actual", "predicted")
        if arguments[name] is not None and (is_data or not pd.api.types.is_scalar(arguments[name])):
            arguments[name] = _block(arguments[name], name)
    cases = [name for name in ("new_x", "target", "others") if name in arguments]
    answered = [indexes[name] for name in cases or indexes if name in indexes]
    return function.evaluate(*arguments.values()), max(answered, key=len, default=None)


def _refuse_different_indexes(indexes: dict[str, pd.Index]) -> None:
    for (first_name, first), (name, index) in zip(indexes.items(), list(indexes.items())[1:]):
        if len(index) == len(first) and not index.equals(first):
            raise InputError(
                f"{first_name} and {name} have different indexes, so their rows may not belong together.",
                "Align them first, or pass .to_numpy() to pair them by position.",
                REF,
            )


def _from_dict(data: dict[Any, Any], name: str) -> pd.Series | pd.DataFrame:
    """Columns by heading, or one column's values by row."""
    _refuse_different_indexes({str(key): each.index for key, each in data.items() if isinstance(each, pd.Series)})
    try:
        return pd.DataFrame(data) if any(map(pd.api.types.is_list_like, data.values())) else pd.Series(data)
    except ValueError:
        raise InputError(f"The columns of {name} differ in length.", "Give each a value for every row.", REF) from None


def by_name(new_x: Any, known_x: Any) -> Any:
    """A dict, or a Series that is indexed by the predictors' names, is by name; so is a DataFrame."""
    if isinstance(new_x, dict):
        cases = _from_dict(new_x, "new_x")
        return cases if isinstance(cases, pd.DataFrame) else pd.DataFrame([new_x])
    if isinstance(new_x, pd.Series) and isinstance(known_x, pd.DataFrame) and new_x.name not in known_x.columns:
        named = [isinstance(each, str) and each in known_x.columns for each in new_x.index[:1000]]
        return new_x.to_frame().T.infer_objects() if any(named) else new_x
    return new_x


def with_time_index(data: Any, known_y: Any) -> Any:
    """An index of dates or periods becomes the first column. With no `data`, it is that of known_y."""
    index = getattr(known_y if data is None else data, "index", None)
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return data
    frame = pd.DataFrame(index=index) if data is None else pd.DataFrame(data)
    name = str(index.name or "Date")
    return frame if name in frame else frame.rename_axis(name).reset_index().set_axis(index)


def _block(data: Any, name: str) -> Block:
    """Headings count as the first row, so that a message names the same row as it does on a sheet."""
    if isinstance(data, list | tuple | range):
        return _list_block(data, name)
    if not isinstance(data, pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        data = np.ma.filled(data.astype(float), np.nan) if isinstance(data, np.ma.MaskedArray) else data
        data = np.atleast_1d(data)
        if data.ndim > 2:
            raise InputError(
                f"{name} has {data.ndim} dimensions.", "Give it one row per case, and a column per variable."
            )
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)
    limits.check_cells(*frame.shape)
    unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    headings = [] if unnamed else [label(heading) for heading in frame.columns]
    types = list(frame.dtypes)
    if all(each == np.float64 for each in types):
        block = number_block(frame.to_numpy(np.float64), headings, int(not unnamed))
    else:
        block = Block([_column(series) for _, series in frame.items()], len(frame), headings, int(not unnamed))
    if name not in ("known_x", "predicted") or isinstance(frame.index, pd.RangeIndex):
        return block
    levels = (frame.index.get_level_values(level) for level in range(frame.index.nlevels))
    return replace(block, row_labels=tuple(_column(pd.Series(each)) for each in levels if each.dtype.kind == "O"))


def _list_block(data: Sequence[Any], name: str) -> Block:
    nested = len(data) and isinstance(data[0], list | tuple | np.ndarray)
    rows = as_rows(data, name) if nested else [(cell,) for cell in data] or [(None,)]
    if {type(pd.NA), type(pd.NaT), np.datetime64} & set(map(type, chain.from_iterable(rows))):
        rows = [[_plain(cell) for cell in row] for row in rows]
    all_text = all(kind_of(cell) is Kind.TEXT for cell in rows[0])
    headed = all_text and len(rows) > 1 and any(kind_of(cell) <= Kind.DATE for cell in rows[1])
    return to_block(rows, int(headed), len(rows) - headed, 0 if headed else None)


def _plain(cell: Any) -> object:
    return None if pd.isna(cell) is True else pd.Timestamp(cell) if isinstance(cell, np.datetime64) else cell


def _column(series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if series.dtype.kind in "fiu":
        return Column(series.to_numpy(np.float64, na_value=np.nan))
    if series.dtype.kind == "M":
        days = (series.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
        return Column(days.to_numpy(np.float64, na_value=np.nan) + _UNIX_EPOCH, dates=True)
    if series.dtype == object:
        return to_column(series.where(series.notna(), None).tolist())
    codes, distinct = pd.factorize(series)
    categorical = isinstance(series.dtype, pd.CategoricalDtype)
    return Column(np.broadcast_to(np.nan, len(series)), codes, list(distinct), categorical=categorical)


def to_frame(table: Table, index: pd.Index | None) -> pd.DataFrame:
    if table.footnote:
        warnings.warn(table.footnote, stacklevel=3)
    headings, columns = list(table.headings), list(table.columns)
    if table.labelled:
        index = pd.Index(columns.pop(0), name=headings.pop(0))
    elif table.is_total:
        index = pd.Index(["Total"])
    elif table.beside is None or (index is not None and len(index) != len(columns[0])):
        index = None
    values = [_texts(each) if isinstance(each, np.ndarray) and each.dtype.kind == "O" else each for each in columns]
    frame = pd.DataFrame(dict(enumerate(values)), index, copy=False)
    frame.columns = pd.Index(headings)
    return frame


def to_pandas(table: Table, index: pd.Index | None) -> pd.Series | pd.DataFrame:
    return to_frame(table, index).iloc[:, 0] if table.bare else to_frame(table, index)


def _texts(notes: NDArray[np.object_]) -> pd.api.extensions.ExtensionArray:
    """In pandas' own type for text. Most notes are empty, so only the others are converted one by one."""
    filled = np.flatnonzero(notes.astype(bool))
    codes = np.zeros(len(notes), np.intp)
    codes[filled] = np.arange(1, len(filled) + 1)
    texts: pd.api.extensions.ExtensionArray = pd.Series(["", *notes[filled].tolist()]).array.take(codes)
    return texts
