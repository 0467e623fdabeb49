"""The text that `help()` shows for a pandas function, in numpydoc's layout."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from xl_linreg.functions import FUNCTIONS

Function = TypeVar("Function", bound=Callable[..., Any])

_EXAMPLE_DATA = """>>> import pandas as pd
>>> jobs = pd.DataFrame({"Hours": [1, 2, 3, 4], "Cost": [110, 190, 310, 390]})"""
_KEYWORDS = 'The options as keywords, such as degree=2 or se="robust". A space in a key is an underscore.'


def documented(function: Function) -> Function:
    """Build a full docstring from the catalog's entry and the function's own, which holds its result and an example."""
    entry = FUNCTIONS[function.__name__.upper()]
    result, _, example = (inspect.getdoc(function) or "").partition("\n\n")
    parameters = dict(zip(inspect.signature(function).parameters, (each.help for each in entry.parameters)))
    parameters |= {"options": 'Option text, such as "degree=2; level=90%".', "**keywords": _KEYWORDS}
    sections = {
        "Parameters": "\n".join(f"{name}\n{textwrap.indent(text, '    ')}" for name, text in parameters.items()),
        "Returns": result,
        "Raises": "InputError\n    Where a worksheet shows an error for the whole result. It says what to do.",
        "Notes": f"From the manual, where #N/A stands for NaN. Its figures are those of this formula on its own data:\n"
        f"{entry.example}\n\n{entry.details}",
        "Examples": f"{_EXAMPLE_DATA}\n{example}",
    }
    parts = (f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items())
    function.__doc__ = "\n\n".join([entry.summary, *parts])
    return function
