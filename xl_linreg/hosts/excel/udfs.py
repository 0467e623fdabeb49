"""The worksheet functions as xlwings functions, for the Import Functions button of xlwings' own add-in."""

import inspect
from collections.abc import Callable
from typing import Any

import xlwings as xw

from xl_linreg.catalog import WorksheetFunction
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.excel.cells import MISSING_ARGUMENT, from_excel, to_excel
from xl_linreg.hosts.repeats import RepeatedCalls

_calls = RepeatedCalls()


def _declared(function: WorksheetFunction) -> Callable[..., Any]:
    def udf(*arguments: object) -> list[list[object]]:
        return to_excel(_calls.call(function.name, from_excel(arguments))[0])

    # Only the first argument is required, so that leaving out another gets our reason and not a bare #VALUE!.
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    first, *rest = (parameter.identifier for parameter in function.parameters)
    parameters = [
        inspect.Parameter(first, kind),
        *(inspect.Parameter(name, kind, default=MISSING_ARGUMENT) for name in rest),
    ]
    vars(udf)["__signature__"] = inspect.Signature(parameters)
    udf.__name__ = udf.__qualname__ = function.name
    udf.__doc__ = function.summary
    udf.__annotations__ = {}  # xlwings would take them for converters

    # "raw", because xlwings' converters turn error cells into blanks and flatten rows and columns alike.
    xw.func(category="Regression")(udf)
    for parameter in function.parameters:
        xw.arg(parameter.identifier, "raw", doc=parameter.help)(udf)
    xw.ret("raw")(udf)
    return udf


globals().update({name: _declared(function) for name, function in FUNCTIONS.items()})
