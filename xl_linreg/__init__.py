"""Linear regression as live worksheet functions.

`call` takes and gives cells. `linfit`, `linpredict` and the rest take and give pandas objects.
"""

import importlib
from typing import TYPE_CHECKING

from xl_linreg.errors import CellError, InputError

if TYPE_CHECKING:
    from xl_linreg.dispatch import call
    from xl_linreg.frames import *

__version__ = "0.3.0"
__all__ = [
    "CellError",
    "InputError",
    "call",
    "linbridge",
    "lincheck",
    "lincompare",
    "lindescent",
    "lindrivers",
    "linexplain",
    "linfit",
    "linfitby",
    "linforecast",
    "linpredict",
    "linrank",
    "linresid",
    "linroll",
    "linscore",
    "linsolve",
    "linstat",
    "linsummary",
    "rsquared",
]


def __getattr__(name: str) -> object:
    """Each door is imported on first use, so that a spreadsheet never waits for pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{'dispatch' if name == 'call' else 'frames'}"), name)
    return globals()[name]
