"""The list of worksheet functions, from which every host, help text and reference page is built."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.model.work import TooMuchWork
from xl_linreg.places import Origin
from xl_linreg.problem import beyond_float
from xl_linreg.results.table import Result

Body = TypeVar("Body", bound=Callable[..., Any])


class Role(StrEnum):
    """What a parameter's cells are, which tells a host how to gather them. It follows the help in `Annotated`."""

    DATA = "data"  # lines up with known_y, row for row
    SETTINGS = "settings"  # texts such as options, among which FALSE is a value like any other
    VALUES = "values"  # anything else, such as new cases


@dataclass(frozen=True)
class Parameter:
    name: str
    optional: bool
    help: str
    role: Role = Role.VALUES

    @property
    def identifier(self) -> str:
        """For generated code: Python reserves `from`, and VBA `to`."""
        return f"{self.name}_" if self.name in ("from", "to") else self.name


@dataclass(frozen=True)
class WorksheetFunction:
    name: str
    summary: str
    details: str
    parameters: tuple[Parameter, ...]
    example: str
    body: Callable[..., Result]
    shows_reason: Callable[..., bool]
    """Given the arguments: is there room for a reason beside an error?"""

    @property
    def signature(self) -> str:
        names = (f"[{parameter.name}]" if parameter.optional else parameter.name for parameter in self.parameters)
        return f"{self.name}({', '.join(names)})"

    def origins(self, of_arguments: Iterable[Origin | None]) -> dict[str, Origin]:
        """By parameter, for `origins_known`. Settings have no rows to name, and one cell of data is only a heading."""
        return {
            parameter.name: origin
            for parameter, origin in zip(self.parameters, of_arguments)
            if origin and (parameter.role is Role.VALUES or (parameter.role is Role.DATA and not origin.area.is_cell))
        }

    def evaluate(self, *arguments: object) -> Result:
        """What both doors call. Whatever the input is to blame for is raised as an InputError."""
        try:
            # NaN and infinity are values here: each stage checks for them, and a cell shows them as errors.
            with np.errstate(all="ignore"):
                return self.body(*arguments)
        except OverflowError:
            raise beyond_float() from None
        except TooMuchWork:
            raise InputError(
                f"{self.name} would hold the sheet for more than about half a minute.",
                "Give it fewer rows, predictors, models or groups.",
                NUM,
            ) from None
        except MemoryError:
            raise InputError("There is not enough memory for this model.", "Use fewer rows or terms.", NUM) from None


FUNCTIONS: dict[str, WorksheetFunction] = {}


def worksheet_function(example: str, shows_reason: Callable[..., bool] = lambda *_: True) -> Callable[[Body], Body]:
    """Declare a function. Its docstring's first paragraph, and each parameter's `Annotated` text, are its help."""

    def declare(body: Body) -> Body:
        summary, _, details = (inspect.getdoc(body) or "").partition("\n\n")
        parameters = tuple(
            Parameter(name.rstrip("_"), parameter.default is None, *parameter.annotation.__metadata__)
            for name, parameter in inspect.signature(body).parameters.items()
        )
        name = body.__name__.upper()
        FUNCTIONS[name] = WorksheetFunction(
            name, " ".join(summary.split()), details, parameters, example, body, shows_reason
        )
        return body

    return declare
